"""A server's sockets, its key and its loop: receive, run the ticks that are due, send."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from tickwire.errors import ConfigError, UsageError
from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.protocol import Cause, KeyPair, Reason
from tickwire.relay.host import HostTransport
from tickwire.session.control import CONTROL, SESSION
from tickwire.session.gate import Gate
from tickwire.session.intake import Intake
from tickwire.session.peer import Peer
from tickwire.session.schedule import Schedule
from tickwire.session.service import Blueprint
from tickwire.session.tickets import Tickets
from tickwire.session.versions import hello_of
from tickwire.transport import Platform, Transport, Url
from tickwire.transport.waiting import Waker

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

LINGER_S = 1.0
POLL_S = 0.05
"""How often a connection with something under way is asked for acks and resends, even at a low tick rate."""
IDLE_POLL_S = 1.0
"""How often the others are asked for keep-alives, and whether they have timed out."""


class Endpoint:
    """Every connection begins in the `entrance` session. A `Server` has no other, and its game runs there.

    A `MatchServer` has no game there, and a session for each match in `matches`.
    """

    entrance: ServerSession

    def __init__(
        self, blueprint: Blueprint, urls: Sequence[str], platform: Platform, limits: Limits, secret_key: bytes | None
    ) -> None:
        self.blueprint, self.platform, self.limits = blueprint, platform, limits
        self.now = platform.clock()
        self.guard = Guard(platform.strict)
        self.secret_key = secret_key or platform.entropy(32)
        self.keeps_own_key = secret_key is None
        """Whether nothing else keeps the key, so that a save must."""
        self.key_is_new = secret_key is None
        """Whether the key was made for this run, so that no earlier run can have had it."""
        key = KeyPair(self.secret_key)
        self.public_key = key.public
        self.host: HostTransport | None = None
        """The way to its relay, if it has one."""
        with ExitStack() as on_failure:
            transports: list[Transport] = []
            for url in map(Url.parse, urls):
                transports += self._use_relay(url, key) if url.scheme == "relay" else [platform.listen(url)]
                on_failure.callback(transports[-1].close)
            on_failure.pop_all()
        specs, tick_s = [CONTROL, SESSION, *blueprint.channels], 1 / blueprint.tick_rate
        self.gate = Gate(transports, key, specs, limits, tick_s, platform.entropy, hello_of(blueprint), self.now)
        self.intake = Intake(self)
        self.tickets: Tickets[Peer] = Tickets(platform.entropy)
        self.salt = platform.entropy(16)
        """For the digests of identities."""
        self.matches = Schedule(tick_s, platform.clock, self.now)
        self.host_lingers_s = 0.0
        """How long a player on this machine keeps their seat after they have left."""
        self.is_updating = self.has_updated = False
        self.on_release: list[Callable[[], None]] = []
        """What frees the ports of services, however the server ends."""
        self._told_code: str | None = None
        self.is_restarting = False
        """Whether it has closed with the word that clients should wait for a server that is started from a save."""
        self.is_in_last_tick = False
        """Whether the entrance has closed, but every match is still whole and can be saved."""
        self._endings: dict[ServerSession, Reason] = {}
        self._poll_at = self._idle_poll_at = self.now

    def _use_relay(self, url: Url, key: KeyPair) -> list[Transport]:
        if self.host is not None:
            raise ConfigError("a server has one code, so it takes one relay")
        self.host = HostTransport(url, self.platform, key, self.blueprint.name)
        return [self.platform.impaired_by_peer(each) for each in (self.host, self.host.pages)]

    @property
    def code(self) -> str | None:
        """What its relay has given it."""
        return None if self.host is None else self.host.code

    def open(self, entrance: ServerSession) -> None:
        self.entrance = self.gate.entrance = entrance

    @property
    def wakers(self) -> list[Waker]:
        """What to wait on between updates."""
        sessions = (self.entrance, *self.matches.watchful)
        return [*self.gate.transports, *(waker for session in sessions for waker in session.wakers)]

    def next_due(self) -> float:
        """When `update` has work even if nothing arrives."""
        return min([self.entrance.next_tick_at, self.matches.next_due(), *(waker.next_due() for waker in self.wakers)])

    def update(self) -> int:
        """Return how many ticks the entrance ran."""
        if self.entrance.closed:
            raise UsageError("the server is closed")
        if self.is_updating:
            raise UsageError("update() was called from inside an update")
        self.is_updating = self.has_updated = True
        try:
            ticks = self._update()
        finally:
            self.is_updating = False
        self._carry_out_endings()
        self.guard.raise_pending()
        return ticks

    def _update(self) -> int:
        gate, entrance, began = self.gate, self.entrance, self.platform.clock()
        self.now = entrance.now = now = max(began, self.now)
        if self.host is not None and entrance.usher is not None:
            self._follow_relay(self.host)
        for peer in gate.receive(now):
            self.intake.hand_out(peer)
        for peer in self.intake.held_back():
            self.intake.hand_out(peer)
        if self.platform.coroutines.is_used:
            self.guard.timed(self.platform.coroutines.step, name="the game's async handlers")
        for peer in gate.waiting_room.take_pushed_out():
            peer.session.departures.push_out(peer)
        ticks = entrance.step(began)
        if entrance.usher is None:
            gate.send_in_turns(list(gate.peers.values()), now)
        else:
            self._run_matches(ticks > 0)
        gate.forget_addresses()
        entrance.lap("flush")
        return ticks

    def _follow_relay(self, host: HostTransport) -> None:
        """A match's code begins with the server's. So clients wait for that, unless the relay is in trouble."""
        self.gate.accepting = host.code is not None or host.trouble is not None
        if host.code != self._told_code:
            self._told_code = host.code
            for session in (each for each in self.matches if each.whole_code != each.code):
                for peer in (each for each in session.peers if each.seats):
                    session.seating.tell_placed(peer)

    def _run_matches(self, has_ticked: bool) -> None:
        """Only what may have something to say is asked, so that a match costs nothing while it sleeps."""
        gate, now = self.gate, self.now
        gate.send([peer for peer in gate.heard if peer in peer.session.members], now)
        self.matches.run(now)
        self.entrance.lap("simulate")
        if now >= self._idle_poll_at:
            self._idle_poll_at = now + min(IDLE_POLL_S, self.limits.timeout_s / 8) - 1e-6
            gate.send(list(gate.peers.values()), now)
        if now >= self._poll_at:
            self._poll_at = now + POLL_S - 1e-6
            gate.send_unsettled(now)
        if has_ticked:
            gate.send(list(self.entrance.members), now)

    def end(self, session: ServerSession, reason: Reason) -> None:
        """Close a match or, with the entrance, the server. Inside an update, this happens at its end."""
        if not session.closed:
            self._endings.setdefault(session, reason)
            if not self.is_updating:
                self._carry_out_endings()
                self.guard.raise_pending()

    def _carry_out_endings(self) -> None:
        self.is_updating = True  # The last hooks of one match may close another.
        try:
            while self._endings:
                session = next(iter(self._endings))
                reason = self._endings.pop(session)
                self.now = max(self.platform.clock(), self.now)
                if session is self.entrance and not session.closed:
                    self._close(reason)
                elif not session.closed:
                    session.run_last_tick()
                    session.wind_up(reason)
        finally:
            self.is_updating = False

    def _close(self, reason: Reason) -> None:
        self.gate.accepting = False
        self.is_restarting = reason.cause is Cause.TIMEOUT
        self.is_in_last_tick = True
        self.entrance.run_last_tick()
        self.is_in_last_tick = False
        for session in list(self.matches):
            session.run_last_tick()
            session.wind_up(reason)
        self.entrance.wind_up(reason)
        slowest_s = max((peer.connection.recovery.rtt.smoothed_s for peer in self.gate.peers.values()), default=0.0)
        self.platform.linger(self._say_goodbye, min(0.05 + 6 * slowest_s, LINGER_S), self.release)

    def abandon(self) -> None:
        """End as a crash would: nothing more is sent, and no hook runs."""
        for session in (self.entrance, *self.matches):
            session.closed = True
        self.gate.peers.clear()
        for transport in self.gate.transports:
            transport.abandon()
        self.release()

    def _say_goodbye(self, now: float) -> bool:
        self.now = self.entrance.now = now
        for peer in self.gate.receive(now):
            peer.channels.mailroom.inbox.clear()
        self.gate.send_in_turns(list(self.gate.peers.values()), now)
        return not all(peer.connection.finished for peer in self.gate.peers.values())

    def release(self) -> None:
        for peer in self.gate.peers.values():
            if not peer.connection.finished:
                peer.transport.send(peer.connection.last_words(self.now), peer.connection.path.address, self.now)
        for transport in self.gate.transports:
            transport.close()
        for release in self.on_release:
            release()
        self.platform.close()
