"""When a command is due. Walkers live by the world's time, which stands still in a pause."""

from collections import deque
from collections.abc import Iterator
from typing import TypeVar

from tickwire.motion.commands import Command
from tickwire.motion.settings import Settings
from tickwire.world.clock import Beat

WRAP_MS = 2**32

_Time = TypeVar("_Time", int, float)


def since(now_ms: _Time, then_ms: _Time) -> _Time:
    """`now_ms - then_ms` on a clock that wraps at 32 bits."""
    return (now_ms - then_ms + WRAP_MS // 2) % WRAP_MS - WRAP_MS // 2


def world_time_ms(beat: Beat, network_ms: float, tick_s: float) -> float:
    """The world's time at a moment on the shared clock. Up to a pause, that is right only with the beat before it."""
    if beat.is_paused:
        return round(beat.world_tick * tick_s * 1000)
    return network_ms - (beat.network_tick - beat.world_tick) * tick_s * 1000


class CommandQueue:
    """One character's commands, first in, first out.

    Each is put off by the character's average delay, so commands keep the spacing that they were given with.
    """

    def __init__(self, settings: Settings) -> None:
        self.gap_ms = 0
        self._settings = settings
        self._entries: deque[tuple[int, Command]] = deque()

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Command]:
        return (command for _, command in self._entries)

    @property
    def head(self) -> Command:
        return self._entries[0][1]

    def push(self, command: Command, now_ms: float) -> Command | None:
        """Returns the oldest command if it had to make room."""
        weight = self._settings.gap_percent
        total = (100 - weight) * self.gap_ms + weight * since(int(now_ms), command.time_ms)
        self.gap_ms = total // 100 if total >= 0 else -(-total // 100)
        self._entries.append((command.time_ms + self.gap_ms, command))
        return self.pop() if len(self._entries) > self._settings.queue_commands else None

    def overdue_ms(self, now_ms: float) -> float | None:
        """How long the head has been due, or None if nothing is."""
        if not self._entries:
            return None
        overdue_ms = since(now_ms, self._entries[0][0])
        if overdue_ms >= 0:
            return overdue_ms
        # A time far in the future comes from a clock that jumped, and would hold up everything behind it.
        valve_ms = self._settings.valve_ms
        return 0 if valve_ms is not None and -overdue_ms > valve_ms else None

    def pop(self) -> Command:
        return self._entries.popleft()[1]

    def clear(self) -> None:
        self._entries.clear()
