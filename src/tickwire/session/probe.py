"""Tells a player who has restarted their game from a second player with the same name and password."""

from __future__ import annotations

from tickwire.protocol.wire import PING
from tickwire.session.peer import Login, Peer

INTERVAL_S = 0.1
LAST_WORDS_S = 1.0
"""What a program sent before it crashed may arrive this long, and a round trip, after the new login."""
SILENCE_S = 4.0
"""A running client is heard more often than this, even while it loads and only calls `keep_alive`."""


def ping(peer: Peer, now: float) -> None:
    peer.transport.send(peer.connection.seal_alone(bytearray([PING]), now), peer.connection.path.address, now)


class Probe:
    """Pings the links of a login's namesakes, and notes in the login each that does not answer."""

    def __init__(self, login: Login, now: float) -> None:
        self._login, self._ping_at = login, now
        self._began_at: dict[Peer, float] = {}
        self._undecided: list[Peer] = []
        if (login.namesakes() or login.guest) and not login.local:
            login.peer.deadline += 2 * SILENCE_S

    def poll(self, now: float) -> bool:
        """True once each has answered or stayed silent."""
        # Meanwhile the seat may have gone to an earlier restart, which has died as well.
        for seat in self._login.namesakes():
            if seat.peer not in self._began_at:
                self._began_at[seat.peer] = now
                self._undecided.append(seat.peer)
        self._undecided = [peer for peer in self._undecided if not self._is_decided(peer, now)]
        if now >= self._ping_at:
            self._ping_at = now + INTERVAL_S
            for peer in self._undecided:
                ping(peer, now)
        # A namesake who is on the way from another match has no link to ping, and is given time to arrive.
        guest = None if self._login.is_vouched_for else self._login.guest
        return not self._undecided and (guest is None or guest.is_vouched_for or now >= guest.heard_at + SILENCE_S)

    def _is_decided(self, peer: Peer, now: float) -> bool:
        connection, login = peer.connection, self._login
        # Two running programs cannot send from one port.
        lost_its_port = (
            peer.transport is login.peer.transport and connection.path.address == login.peer.connection.path.address
        )
        if lost_its_port or now - connection.heard_at >= min(SILENCE_S, connection.timeout_s / 2):
            login.silent[peer] = connection.heard_at
            return True
        last_words_at = self._began_at[peer] + LAST_WORDS_S + connection.recovery.rtt.smoothed_s
        return connection.reason is not None or connection.heard_at > last_words_at
