"""The connections that hold no seat, and which of them makes way when there are `pending_connections`."""

from __future__ import annotations

from collections.abc import Hashable

from tickwire.session.peer import Peer
from tickwire.transport import Address
from tickwire.transport.hosts import origin_of

LOGIN_GRACE_S = 3.0
SHARES = 16


class WaitingRoom:
    """One origin may use all the room while nobody else wants it, but it is sure only of its share."""

    def __init__(self, size: int) -> None:
        self._size, self._share = size, max(size // SHARES, 1)
        self._origins: dict[Peer, Hashable] = {}
        """Oldest first."""
        self._came: dict[Hashable, dict[Peer, float]] = {}
        """By origin: when each came, oldest first."""
        self._pushed_out: list[Peer] = []

    def has_place(self, address: Address, now: float) -> bool:
        return len(self._origins) < self._size or self._who_makes_way(origin_of(address), now) is not None

    def enter(self, peer: Peer, now: float) -> None:
        origin = origin_of(peer.connection.path.address)
        if len(self._origins) >= self._size and (other := self._who_makes_way(origin, now)) is not None:
            self.leave(other)
            self._pushed_out.append(other)
        self._origins[peer] = origin
        self._came.setdefault(origin, {})[peer] = now

    def leave(self, peer: Peer) -> None:
        if peer in self._origins:
            origin = self._origins.pop(peer)
            del self._came[origin][peer]
            if not self._came[origin]:
                del self._came[origin]

    def take_pushed_out(self) -> list[Peer]:
        peers, self._pushed_out = self._pushed_out, []
        return peers

    def _who_makes_way(self, origin: Hashable, now: float) -> Peer | None:
        own = self._came.get(origin, {})
        if len(own) >= self._share:
            oldest = next(iter(own))
        elif len(largest := max(self._came.values(), key=len)) > self._share:
            return next(iter(largest))
        else:
            oldest = next(iter(self._origins))
        # In a rush, clients retry their handshakes, which is better than pushing out those who are logging in.
        return oldest if self._came[self._origins[oldest]][oldest] <= now - LOGIN_GRACE_S else None
