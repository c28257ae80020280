"""Which players are fit to host, and which bodies they have."""

from __future__ import annotations

import math
from collections.abc import Container

from tickwire.authority import wire
from tickwire.authority.fitness import Fitness
from tickwire.authority.settings import Settings
from tickwire.replication import Replication
from tickwire.replication.server.view import PlayerView, view_of
from tickwire.schema import pack
from tickwire.session import Peer, ServerSession
from tickwire.world import Actor, Player

DRAIN_S, STRAIN_S = 6.0, 60.0
"""A thin link has a good ping until it has uploads to carry. So if a host's ping falls by half within the first of
these times after it is relieved, it is scored by the ping that it had as a host, for the second."""


class Roster:
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._settings, self._session = settings, session
        self._replication = session.service(Replication)
        self._fitness: dict[Peer, Fitness] = {}
        self._relieved: dict[Peer, tuple[float, float]] = {}
        """When it last lost a vehicle, and its longest round trip since."""

    def handle_beat(self, peer: Peer, beat: wire.Beat) -> None:
        now = self._session.time_s
        if peer not in self._fitness:
            self._fitness[peer] = Fitness(self._settings, self._session.tick_s, now)
        peer.send(wire.ANSWERS.name, pack(self._fitness[peer].handle_beat(beat, now)))

    def judge(self, hosts: Container[Peer], dt: float) -> dict[Peer, str]:
        """Bring everyone's fitness up to date. Return the hosts that have failed, and how."""
        now, failed = self._session.time_s, {}
        for peer, fitness in self._fitness.items():
            if not peer.loaded:
                fitness.excuse(now)
            elif (fault := fitness.judge(now, dt)) is not None and peer in hosts:
                failed[peer] = fault
        for peer, (at, strained_s) in list(self._relieved.items()):
            if now - at > STRAIN_S or (now - at > DRAIN_S and rtt_s(peer) > strained_s / 2):
                del self._relieved[peer]
            elif rtt_s(peer) > strained_s:  # The measure lags behind the queue, so its peak comes after the relief.
                self._relieved[peer] = at, rtt_s(peer)
        return failed

    def pardon(self) -> None:
        for fitness in self._fitness.values():
            fitness.pardon()

    def relieve(self, peer: Peer) -> None:
        self._relieved[peer] = self._session.time_s, self.ping_s(peer)

    def ping_s(self, peer: Peer) -> float:
        """The round trip to expect of it as a host."""
        return max(rtt_s(peer), self._relieved[peer][1] if peer in self._relieved else 0.0)

    def bench(self, peer: Peer) -> None:
        if peer in self._fitness:
            self._fitness[peer].fail(self._session.time_s)

    def forget(self, peer: Peer) -> None:
        self._fitness.pop(peer, None)

    def peer_of(self, player_id: int) -> Peer | None:
        """None for a stand-in, and for a player who has left."""
        seat = self._session.seats.get(player_id)
        return None if seat is None else seat.peer

    def fit(self) -> dict[int, Peer]:
        """By player id."""
        peers = {peer for peer, fitness in self._fitness.items() if fitness.is_fit and _is_playing(peer)}
        return {
            id: seat.peer
            for id, seat in self._session.seats.items()
            if seat.peer in peers and self._replication.player_of(seat) is not None
        }

    def has(self, peer: Peer, actor: Actor) -> bool:
        """Whether the client has the actor and is told where it is, as of the last update that it was sent."""
        player = player_on(peer)
        return player is not None and self._replication.holds(peer, actor) and player.is_sent_position(actor)

    def anyone_has(self, actor: Actor) -> bool:
        return any(map(_is_playing, self._replication.holders_of(actor)))


def player_on(peer: Peer) -> PlayerView | None:
    """Any of them, since the players of one client see the same."""
    for seat in peer.seats.values():
        if seat.player is not None:
            return view_of(seat.player)
    return None


def _is_playing(peer: Peer) -> bool:
    return peer.connected and peer.loaded and peer.closing is None


def rtt_s(peer: Peer) -> float:
    return peer.connection.recovery.rtt.smoothed_s


def distance_to(player: Player, point: tuple[float, ...]) -> float:
    """From the nearest of the player's viewpoints, or else from their pawn."""
    places = [getattr(eye, "position", None) if isinstance(eye, Actor) else eye for eye in player.viewpoints]
    places = places or [getattr(player.pawn, "position", None)]
    return min([math.dist((*at, 0.0)[:3], point) for at in places if isinstance(at, tuple)], default=math.inf)
