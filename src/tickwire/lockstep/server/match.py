"""One match on the server: the true state, and the orders of the ticks around it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickwire.bulk import Broadcast
from tickwire.lockstep.run import Encoded, Run, Step
from tickwire.session import Peer


@dataclass(eq=False)
class Accepted:
    """A command that has passed its checks, and has no tick yet."""

    player: int
    data: bytes
    block: Broadcast | None
    latest_at: float
    """When it stops waiting for its block to spread."""
    peer: Peer | None
    serial: int


class Match:
    def __init__(self, number: int, run: Run) -> None:
        self.number, self.run = number, run
        self.sealed = 0
        """The orders of ticks up to this are final."""
        self.last_ordered = 0
        self.waiting: list[Accepted] = []
        self._orders: dict[int, list[Encoded]] = {}

    def seal(self, tick: int, now: float) -> list[Accepted]:
        """Give that tick to what is ready, in the order of arrival. No command passes another of its player's."""
        if tick <= self.sealed:
            return []
        ready: list[Accepted] = []
        waiting, self.waiting, held = self.waiting, [], set()
        for command in waiting:
            if command.block is not None and command.block.pending and now < command.latest_at:
                held.add(command.player)
            (self.waiting if command.player in held else ready).append(command)
        self.sealed = tick
        if ready:
            self._orders[tick], self.last_ordered = [(command.player, command.data) for command in ready], tick
        return ready

    def step(self, guard: Callable[..., Any]) -> Step:
        step = self.run.step(self._orders.get(self.run.tick + 1, ()), guard)
        oldest = self.run.history.since(step.tick - self.run.history.max_ticks - self.run.rules.hash_every)
        while self._orders and (tick := next(iter(self._orders))) <= (oldest.tick if oldest else step.tick):
            del self._orders[tick]
        return step

    def orders_after(self, tick: int) -> list[tuple[int, list[Encoded]]]:
        return [entry for entry in self._orders.items() if entry[0] > tick]
