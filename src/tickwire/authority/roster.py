"""Which players are fit to host."""

from __future__ import annotations

import math

from tickwire.authority.settings import Settings
from tickwire.replication import Actor, Player, Replication
from tickwire.session import Peer, ServerSession


class Roster:
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._settings, self._session = settings, session
        self._replication = session.service(Replication)
        self._heard_at: dict[Peer, float] = {}
        self._benched_until: dict[Peer, float] = {}

    def hear(self, peer: Peer) -> None:
        self._heard_at[peer] = self._session.now

    def bench(self, peer: Peer) -> None:
        self._benched_until[peer] = self._session.now + self._settings.bench_s

    def forget(self, peer: Peer) -> None:
        self._heard_at.pop(peer, None)
        self._benched_until.pop(peer, None)

    def peer_of(self, player_id: int) -> Peer | None:
        """None for a stand-in, and for a player who has left."""
        seat = self._session.seats.get(player_id)
        return None if seat is None else seat.peer

    def is_running(self, peer: Peer) -> bool:
        silence_s = self._session.now - self._heard_at.get(peer, -math.inf)
        return peer.connected and peer.loaded and peer.closing is None and silence_s <= self._settings.quiet_s

    def fit(self) -> dict[int, Peer]:
        """By player id."""
        now = self._session.now
        return {
            id: seat.peer
            for id, seat in self._session.seats.items()
            if self.is_running(seat.peer)
            and now >= self._benched_until.get(seat.peer, -math.inf)
            and self._replication.player_of(seat) is not None
        }

    def has(self, peer: Peer, actor: Actor) -> bool:
        return self._replication.holds(peer, actor)


def rtt_s(peer: Peer) -> float:
    return peer.connection.recovery.rtt.smoothed_s


def distance_to(player: Player, point: tuple[float, ...]) -> float:
    """From the nearest of the player's viewpoints, or else from their pawn."""
    places = [getattr(eye, "position", None) if isinstance(eye, Actor) else eye for eye in player.viewpoints]
    places = places or [getattr(player.pawn, "position", None)]
    return min([math.dist((*at, 0.0)[:3], point) for at in places if isinstance(at, tuple)], default=math.inf)
