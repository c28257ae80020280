"""The inputs that a player made before hearing of a pause. They fill the ticks after it, until they hear of its end."""

from __future__ import annotations

import bisect
from typing import NamedTuple

from tickwire.prediction.wire import Lag
from tickwire.schema import Input


class Entry(NamedTuple):
    run_tick: int
    """Its tick in a count that leaves out the paused ones."""
    controls: Input
    lag: Lag
    made_for: int
    """The tick under which it was sent."""


class Deferred:
    def __init__(self, most_ticks: int) -> None:
        self.entries: list[Entry] = []
        self.pause = range(0)
        """The ticks of the last one."""
        self._most_ticks = most_ticks
        self._paused_ticks = 0
        self._had_gap = False
        """Whether a tick since the pause has had no input. After a short pause, inputs from before it come first."""

    def sit_out(self, first: int, last: int) -> None:
        self.pause = range(self.pause.start if self.pause and first == self.pause.stop else first, last + 1)
        self._paused_ticks, self._had_gap = self._paused_ticks + last + 1 - first, False

    def add(self, tick: int, controls: Input, lag: Lag) -> None:
        """For a tick in the last pause, or before it."""
        if tick < self.pause.start + self._most_ticks and len(self.entries) < 2 * self._most_ticks:
            run_tick = tick - self._paused_ticks + len(self.pause)
            bisect.insort(self.entries, Entry(run_tick, controls, lag, tick), key=lambda entry: entry.run_tick)

    def fill(self, tick: int) -> Entry | None:
        """For a tick without an input of its own."""
        self._had_gap = True
        is_due = self.entries and self.entries[0].run_tick + self._paused_ticks <= tick
        return self.entries.pop(0) if is_due else None

    def overtaken(self, tick: int) -> list[Entry]:
        """For a tick with an input of its own: those for which no tick will be left."""
        if not (self._had_gap or tick > self.pause.stop + self._most_ticks):
            return []
        entries, self.entries = self.entries, []
        return entries
