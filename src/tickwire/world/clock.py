"""The world's count of ticks, which stands still in a pause while the network's count goes on."""

from __future__ import annotations

from typing import NamedTuple


class Beat(NamedTuple):
    """How the two counts stand to each other, as a client is told."""

    is_paused: bool = False
    world_tick: int = 0
    network_tick: int = 0
    """The network's tick after which the world had run `world_tick`."""

    def tick_at(self, network_tick: int) -> int:
        return self.world_tick if self.is_paused else self.world_tick + network_tick - self.network_tick

    def agrees_with(self, newer: Beat) -> bool:
        return self.is_paused == newer.is_paused and self.tick_at(newer.network_tick) == newer.world_tick


class WorldClock:
    """The server's. Each of the world's ticks runs once, wherever in a tick the game pauses or goes on."""

    __slots__ = ("_has_run", "is_paused", "tick")

    def __init__(self) -> None:
        self.tick = 0
        self.is_paused = False
        self._has_run = True

    @property
    def last_run(self) -> int:
        return self.tick if self._has_run else self.tick - 1

    def restore(self, tick: int, is_paused: bool) -> None:
        self.tick, self.is_paused = tick, is_paused

    def begin(self, elapsed_ticks: int) -> None:
        """At the start of a network tick, before calls run."""
        if not self.is_paused:
            self.tick, self._has_run = self.last_run + elapsed_ticks, False

    def run(self) -> bool:
        """After the calls, which may have paused it or ended a pause. Return whether the world moves."""
        self.tick, self._has_run = self.last_run + (not self.is_paused), True
        return not self.is_paused
