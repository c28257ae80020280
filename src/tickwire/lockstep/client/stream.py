"""What a client has been told about the ticks that it has not run or verified yet."""

from __future__ import annotations

from collections.abc import Sequence

from tickwire.errors import ProtocolError
from tickwire.limits import MIB
from tickwire.lockstep import wire
from tickwire.lockstep.run import Encoded

MAX_BLOCK_BYTES = 1024 * MIB
MAX_TICKS = 1_000_000


class Blocks:
    """They arrive before or after their references, and are held until their tick or the next snapshot."""

    def __init__(self) -> None:
        self._held: dict[int, bytes] = {}
        self._size_bytes = self._last_stale = 0

    def add(self, id: int, data: bytes) -> None:
        if id > self._last_stale:
            self._hold(id, data)

    def restart(self, last_stale: int, inlined: Sequence[tuple[int, bytes]] = ()) -> None:
        """Of the blocks up to that id, only those that came with the snapshot are still wanted."""
        self._last_stale = max(self._last_stale, last_stale)
        for id in [id for id in self._held if id <= self._last_stale]:
            self._release(id)
        for id, data in inlined:
            self._hold(id, data)

    def _hold(self, id: int, data: bytes) -> None:
        self._release(id)
        self._held[id] = data
        self._size_bytes += len(data)
        while self._size_bytes > MAX_BLOCK_BYTES and len(self._held) > 1:
            self._release(next(iter(self._held)))

    def _release(self, id: int) -> None:
        self._size_bytes -= len(self._held.pop(id, b""))

    def take(self, orders: Sequence[tuple[int, wire.Body]]) -> list[Encoded] | None:
        """The orders with their blocks in place, or None if one is missing."""
        if any(isinstance(body, int) and body not in self._held for _, body in orders):
            return None
        filled = [(player, self._held[body] if isinstance(body, int) else body) for player, body in orders]
        for _, body in orders:
            if isinstance(body, int):
                self._release(body)
        return filled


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

    def end(self, tick: int) -> int:
        """The match ended on that tick, and no more blocks will come. Return the last tick that can be run."""
        self.sealed = tick
        for at in sorted(self._orders):
            if (orders := self._blocks.take(self._orders[at])) is None:
                return at - 1
            self._orders[at] = orders
        return tick

    def restart(self, tick: int, sync: wire.Sync) -> None:
        """Go on from a snapshot of that tick, which may have overtaken the stream."""
        self._restarted_at = tick
        self._blocks.restart(sync.last_block, sync.blocks)
        self._orders = {at: orders for at, orders in self._orders.items() if at > tick} | dict(sync.orders)
        self.hashes = {at: value for at, value in self.hashes.items() if at > tick}
