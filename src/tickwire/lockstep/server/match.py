"""One match on the server: the true state, the commands that wait, and the orders of recent ticks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tickwire.bulk import Outcome, Transfer
from tickwire.lockstep import wire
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
        self.last_ordered = 0
        """The last tick that had orders."""
        self.waiting: list[Accepted] = []
        self.backlog: Counter[int] = Counter()
        """By player: the weight of what has been added since the last tick."""
        self.last_block = 0
        self._orders: dict[int, list[Encoded]] = {}

    def add(self, command: Accepted, weight: int = 1) -> None:
        self.waiting.append(command)
        self.backlog[command.player] += weight

    def take_ready(self, now: float) -> list[Accepted]:
        """The commands of the next tick, in the order of arrival. No command passes another of its player's."""
        ready: list[Accepted] = []
        self.backlog.clear()
        waiting, self.waiting, held = self.waiting, [], set()
        for command in waiting:
            if not command.is_ready(now):
                held.add(command.player)
            (self.waiting if command.player in held else ready).append(command)
        return ready

    def release(self, player: int) -> None:
        """Stop holding that player's commands back."""
        for command in self.waiting:
            if command.player == player:
                command.transfers = ()

    def step(self, commands: Sequence[Accepted], guard: Callable[..., Any]) -> Step:
        orders = [(command.player, command.data) for command in commands]
        if orders:
            self.last_ordered = self.run.tick + 1
            self._orders[self.last_ordered] = orders
        step = self.run.step(orders, guard)
        oldest = self.run.history.oldest_tick
        while self._orders and (tick := next(iter(self._orders))) <= oldest:
            del self._orders[tick]
        return step

    def sync(self, epoch: int, tick: int) -> wire.Sync:
        """What a client needs beside the snapshot of that tick."""
        orders = [entry for entry in self._orders.items() if entry[0] > tick]
        blocks = [(command.block, command.data) for command in self.waiting if command.block]
        return wire.Sync(epoch, orders, blocks, self.last_block)
