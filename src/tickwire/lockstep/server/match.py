"""One match on the server: the true state, and the orders of the ticks around it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tickwire.bulk import Outcome, Transfer
from tickwire.lockstep.run import Encoded, Run, Step
from tickwire.session import Peer


@dataclass(eq=False)
class Accepted:
    """A command that has passed its checks, and has no tick yet."""

    player: int
    data: bytes
    peer: Peer | None
    serial: int
    block: int | None = None
    transfers: Sequence[Transfer] = ()
    """Of its block, to those who play."""
    latest_at: float = 0.0
    """When it stops waiting for them."""

    def is_ready(self, now: float) -> bool:
        return now >= self.latest_at or all(transfer.outcome is not Outcome.PENDING for transfer in self.transfers)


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
            if not command.is_ready(now):
                held.add(command.player)
            (self.waiting if command.player in held else ready).append(command)
        self.sealed = tick
        if ready:
            self._orders[tick], self.last_ordered = [(command.player, command.data) for command in ready], tick
        return ready

    def step(self, guard: Callable[..., Any]) -> Step:
        step = self.run.step(self._orders.get(self.run.tick + 1, ()), guard)
        oldest = self.run.history.oldest_tick
        while self._orders and (tick := next(iter(self._orders))) <= oldest:
            del self._orders[tick]
        return step

    def orders_after(self, tick: int) -> list[tuple[int, list[Encoded]]]:
        return [entry for entry in self._orders.items() if entry[0] > tick]
