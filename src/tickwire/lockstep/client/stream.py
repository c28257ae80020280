"""What a client has been told about the ticks that it has not run or verified yet."""

from __future__ import annotations

from collections.abc import Sequence

from tickwire.errors import ProtocolError
from tickwire.limits import MIB
from tickwire.lockstep import wire
from tickwire.lockstep.run import Encoded

MAX_BLOCK_BYTES = 1024 * MIB
MAX_TICKS = 1_000_000
UNCLAIMED_S = 60.0


class Blocks:
    """They arrive before or after their references, and some are for ticks that this client never runs."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[bytes, float]] = {}

    def add(self, id: int, data: bytes, now: float) -> None:
        self._held[id] = data, now
        while sum(len(held) for held, _ in self._held.values()) > MAX_BLOCK_BYTES and len(self._held) > 1:
            del self._held[next(iter(self._held))]

    def take(self, orders: Sequence[tuple[int, wire.Body]]) -> list[Encoded] | None:
        """The orders with their blocks in place, or None if one is missing."""
        if any(isinstance(body, int) and body not in self._held for _, body in orders):
            return None
        filled = [(player, self._held[body][0] if isinstance(body, int) else body) for player, body in orders]
        for _, body in orders:
            if isinstance(body, int):
                self._held.pop(body, None)
        return filled

    def expire(self, now: float) -> None:
        """For a client that is up to date, so that a block this old can have no reference to come."""
        while self._held and now - self._held[oldest := next(iter(self._held))][1] > UNCLAIMED_S:
            del self._held[oldest]


class Stream:
    def __init__(self, sealed: int, blocks: Blocks) -> None:
        self._blocks = blocks
        self.sealed = sealed
        """The orders of all ticks up to this are known."""
        self.hashes: dict[int, int] = {}
        self._orders: dict[int, Sequence[tuple[int, wire.Body]]] = {}
        self._ordered = sealed
        """The reliable stream has been read as far as this tick's orders."""
        self._restarted_at = 0
        self._beat: wire.Beat | None = None

    def add(self, message: wire.Orders | wire.Hash | wire.Beat) -> None:
        if isinstance(message, wire.Hash):
            self.hashes[message.tick] = message.hash
        elif isinstance(message, wire.Beat):
            self._beat = message
        elif message.tick <= self.sealed:
            raise ProtocolError(f"sent orders for tick {message.tick} after it had sealed tick {self.sealed}")
        else:
            if message.tick > self._restarted_at:
                self._orders.setdefault(message.tick, message.orders)
            self.sealed = self._ordered = message.tick
        if len(self.hashes) + len(self._orders) > MAX_TICKS:
            raise ProtocolError(f"sent {MAX_TICKS} ticks that this client could not run")
        if (beat := self._beat) is not None and beat.sealed - beat.quiet <= self._ordered:
            self.sealed = max(self.sealed, beat.sealed)

    def take(self, tick: int) -> list[Encoded] | None:
        """A sealed tick's orders, or None while a block of it is missing."""
        if (orders := self._blocks.take(self._orders.get(tick, ()))) is not None:
            self._orders.pop(tick, None)
        return orders

    def restart(self, tick: int, sync: wire.Sync) -> None:
        """Go on from a snapshot of that tick, which may have overtaken the stream."""
        self._restarted_at = tick
        self._orders = {at: orders for at, orders in self._orders.items() if at > tick} | dict(sync.orders)
        self.hashes = {at: value for at, value in self.hashes.items() if at > tick}
