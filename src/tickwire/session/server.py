"""One match on a server: its peers, its seats, its services and its ticks."""

from __future__ import annotations

import functools
import hmac
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Protocol

from tickwire.collector import stopped_s
from tickwire.errors import ConfigError, ProtocolError
from tickwire.logs import get_logger
from tickwire.protocol import Reason
from tickwire.schema.nesting import client_nesting
from tickwire.session import control
from tickwire.session.admission import Admission
from tickwire.session.departures import Departures
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.reception import Reception, Usher
from tickwire.session.schedule import HOGGING_S
from tickwire.session.seating import Seating
from tickwire.session.service import Halves, S, ServerHalf, Service
from tickwire.session.stats import ServerStats
from tickwire.transport.waiting import Waker
from tickwire.world.read_only import read_only

if TYPE_CHECKING:
    from tickwire.session.endpoint import Endpoint

CATCH_UP_S = 0.25
"""A server further behind than this skips tick numbers, so that a slow tick cannot snowball."""
SKIP_LOG_S = 30.0
_log = get_logger("tickwire.session")
_TICK_PHASES = ("input", "simulate", "capture", "send")


class Lull(Protocol):
    """Stands in for every half while a match sleeps."""

    def is_stirred(self) -> bool:
        """Whether the world has changed, or a client is owed something."""

    def pass_tick(self, tick: int) -> bool:
        """Move the world's clock on. Return whether `run_game` has anything to do."""

    def run_game(self) -> None:
        """Run the timers and `on_tick`, and look for edits that went unnoticed."""


class ServerSession:
    """What a service's server half is given."""

    # All that the schedule reads of a match that sleeps, in one place in memory.
    __slots__ = ("__dict__", "__weakref__", "catch_up_ticks", "is_asleep", "lull", "now", "started_at", "tick")

    def __init__(
        self, endpoint: Endpoint, admit: Callable[[Login], Any], load_map: Callable[[str], Any], code: str = ""
    ) -> None:
        self.endpoint = endpoint
        self.blueprint, self.platform, self.limits = endpoint.blueprint, endpoint.platform, endpoint.limits
        self.gate, self.intake, self.drops = endpoint.gate, endpoint.intake, endpoint.gate.drops
        self.secret_key, self.public_key = endpoint.secret_key, endpoint.public_key
        self.keeps_own_key = endpoint.keeps_own_key and not code
        """Whether its save must hold the server's key."""
        self.code = code
        """The match's, on a `MatchServer`."""
        self.is_private = False
        self.tick_s = 1 / self.blueprint.tick_rate
        self.tick = 0
        """Tick n is due n * tick_s after the start. During a tick this is its number, and afterwards still."""
        self.now = self.started_at = self.platform.clock()
        """The clock's reading at the start of this update."""
        self.map_name = ""
        self.map: Any = None
        self.settings: dict[str, Any] = {}
        self.closed = False
        self.guard = endpoint.guard.within(lambda: f"in the match {self.label}") if code else endpoint.guard
        self.halves: Halves[ServerHalf] = Halves()
        self._load_map = load_map
        self.may_simulate: Callable[[], bool] = lambda: True
        """Asked once in each tick. It says no while the world is paused."""
        self.before_tick: Callable[[float], None] | None = None
        """For the inspector. It is given the time as each tick begins, even in a sleep if the game has work in it."""
        self.timed_halves: dict[int, str] = {}
        """For the inspector: by `id`, the halves whose time it wants to know, and under which name."""
        self.lull: Lull | None = None
        self.is_asleep = False
        self.usher: Usher | None = None
        """At the entrance of a `MatchServer`: what takes each login to a match."""
        self.wakers: list[Waker] = []
        """What `Server.run` waits on between updates. A service with sockets of its own adds to it as it starts."""
        self.members: dict[Peer, None] = {}
        """All its connections, even those that have not said hello or are saying goodbye."""
        self.seating = Seating(self)
        self.departures = Departures(self)
        self.admission = Admission(self, functools.partial(self.guard.timed, admit))
        self.reception = Reception(self)
        self.phase_s = dict.fromkeys(("receive", *_TICK_PHASES, "flush"), 0.0)
        """Time spent since the start, by phase."""
        self.dozed_s = 0.0
        """And the time that its timers and `on_tick` have taken while it slept."""
        self._first_tick = self.skipped_ticks = 0
        self.catch_up_ticks = math.ceil(CATCH_UP_S / self.tick_s)
        self._lap_at = self.now
        self._skips_logged_at = self.rests_until = -math.inf

    def start(
        self,
        services: Iterable[tuple[Service[Any, Any], Callable[[ServerSession], ServerHalf | None]]],
        map_name: str,
        settings: dict[str, Any],
        restore: Callable[[], None] | None = None,
    ) -> None:
        """Make the halves and start them. An error here is raised, because nobody is playing yet."""
        self.started_at, self._first_tick = self.now - self.tick * self.tick_s, self.tick
        try:
            self._set_map(map_name, settings)
            for service, make in services:
                self.halves.add(service, make(self))
            if restore is not None:
                restore()
                self.seating.is_restored = True
            for half in self.halves.all:
                half.on_start()
        except BaseException:
            self.abort()
            raise

    def abort(self) -> None:
        """End one that nobody has played in."""
        self.closed = True
        for half in reversed(self.halves.all):
            self.guard(half.on_close)

    def start_clock(self) -> None:
        """Once everything has loaded, so that loading costs no ticks."""
        self.now = self.platform.clock()
        self.started_at = self.now - self.tick * self.tick_s
        if self.seating.is_restored:
            self.seating.absentees.held_until = self.now + self.limits.resume_s

    @property
    def whole_code(self) -> str:
        """What players type. Behind a relay it begins with the server's code, which may have come after the match's."""
        first = self.endpoint.code or ""
        return first + self.code.removeprefix(first)

    @property
    def time_s(self) -> float:
        """The shared clock, which clients estimate: seconds since the start."""
        return self.now - self.started_at

    @property
    def label(self) -> str:
        """Names a match in logs and files: by its code, unless that would let their readers into a private one."""
        if not self.is_private:
            return self.code
        return f"private-{hmac.digest(self.endpoint.salt, self.code.encode(), 'sha256')[:8].hex()}"

    @property
    def next_tick_at(self) -> float:
        return self.started_at + (self.tick + 1) * self.tick_s

    @property
    def urls(self) -> list[str]:
        return [transport.url for transport in self.gate.transports]

    @property
    def peers(self) -> list[Peer]:
        return [peer for peer in self.members if peer.nonce and peer.closing is None]

    @property
    def seats(self) -> dict[int, Seat]:
        """The players', by id. Spectators are not among them."""
        return self.seating.seats

    @property
    def checks_logins(self) -> bool:
        """Whether a login may be turned away for who it is."""
        return any(half.checks_logins for session in (self, self.endpoint.entrance) for half in session.halves.all)

    def service(self, cls: type[Service[S, Any]]) -> S:
        half: S = (self.endpoint.entrance if cls.is_shared else self).halves.find(cls)
        return half

    def announce(self, hook: str, *arguments: Any, reverse: bool = False) -> None:
        halves = self.halves.having(hook)
        for half in reversed(halves) if reverse else halves:
            try:
                if self.timed_halves and id(half) in self.timed_halves:
                    self.guard.timed(getattr(half, hook), *arguments, name=self.timed_halves[id(half)])
                else:
                    getattr(half, hook)(*arguments)
            except Exception as error:
                self.guard.report(error, f"{type(half).__name__}.{hook}")

    def announce_seat(self, hook: str, seat: Seat, reverse: bool = False) -> None:
        """The entrance hears of the seats of every match."""
        halves = [half for each in dict.fromkeys((self.endpoint.entrance, self)) for half in each.halves.having(hook)]
        for half in reversed(halves) if reverse else halves:
            if half.serves_spectators or not seat.is_spectator:
                self.guard(getattr(half, hook), seat)

    def adopt(self, peer: Peer) -> None:
        """Take over a peer that holds no seat from the session that has it."""
        former = peer.session
        if former is self:
            return
        del former.members[peer]
        if peer.is_introduced:
            former.announce("on_disconnect", peer, reverse=True)
        peer.session, self.members[peer] = self, None
        self.wake()
        if peer.is_introduced:
            self.announce("on_connect", peer)

    def change_map(self, name: str, settings: dict[str, Any]) -> None:
        """Load a map here, then on every client. If loading raises, nothing has changed."""
        self._set_map(name, settings)
        self.wake()
        self.seating.change_map()
        self.announce("on_map")

    def _set_map(self, name: str, settings: dict[str, Any]) -> None:
        try:
            control.decode(control.encode(control.Map(0, name, settings)))
        except (TypeError, OverflowError, ProtocolError) as error:
            raise ConfigError(
                f"a map's name must be a str, and its settings plain data with str keys: {error}"
            ) from None
        try:
            self.map = self.guard.timed(self._load_map, name)
        except Exception as error:
            error.add_note(f"in load_map({name!r})" + ("" if name else "; name a map with Server(map=...)"))
            raise
        self.map_name, self.settings = name, read_only(dict(settings))

    def flush(self, peer: Peer) -> None:
        """Send what is queued for one peer now, not at the end of the update."""
        self.gate.flush(peer, self.now)

    def hand_out(self, peer: Peer) -> None:
        """Give a peer's mail to the services. One that fills the mailroom without a datagram calls this itself."""
        self.intake.hand_out(peer)

    def step(self, began: float) -> int:
        """Run the ticks that are due, and return how many. The time since `began` counts as receiving."""
        self._lap_at = began
        if self.admission.undecided:
            self.admission.poll()
        self.announce("receive")
        self.lap("receive")
        due, ran = self._skip_what_is_overdue(), 0
        # When ticks are slow, catching up would keep the server from receiving and sending.
        patience_s = min(2 * self.tick_s, HOGGING_S if self.code else math.inf)
        while ran < due and (not ran or self._lap_at - began < patience_s):
            self.tick += 1
            if self.before_tick is not None:
                self.before_tick(self._lap_at)
            self._run_phases(_TICK_PHASES)
            self.departures.sweep()
            ran += 1
        return ran

    def _skip_what_is_overdue(self) -> int:
        """Return how many ticks are due after that."""
        due = math.floor((self.now - self.started_at) / self.tick_s + 1e-4) - self.tick
        if (skipped := due - self.catch_up_ticks) <= 0:
            return due
        self.tick += skipped
        self.skipped_ticks += skipped
        # When the whole server is behind, its entrance says so for all the matches.
        teller = self if self.rests_until > self.now - CATCH_UP_S else self.endpoint.entrance
        if teller is self and self.now >= self._skips_logged_at + SKIP_LOG_S:
            self._skips_logged_at = self.now
            collected_s = stopped_s(self.platform.clock, self.now - due * self.tick_s)
            _log.warning(
                "%s fell %.2f s behind, and skipped %d ticks (%d in all); %s",
                *(f"the match {self.label}" if self.code else "the server", due * self.tick_s, skipped),
                self.skipped_ticks,
                f"Python's garbage collector stopped it for {collected_s:.2f} s"
                if 2 * collected_s > due * self.tick_s
                else "something blocks it or is too slow",
            )
        return due - skipped

    def _run_phases(self, phases: Iterable[str]) -> None:
        for phase in phases:
            if phase == "input":
                outer = client_nesting.set(self.limits.nesting)  # Calls and messages from clients are decoded here.
                try:
                    self.announce(phase)
                finally:
                    client_nesting.reset(outer)
            elif phase == "capture":
                self.announce("settle")  # Timed as a part of it.
                self.announce(phase)
            else:
                self.announce("idle" if phase == "simulate" and not self.may_simulate() else phase)
            self.lap(phase)

    def lap(self, phase: str) -> None:
        """Count the time since the last lap towards a phase."""
        began, self._lap_at = self._lap_at, self.platform.clock()
        self.phase_s[phase] += self._lap_at - began

    # As one of many matches.

    def take_turn(self, now: float, began: float) -> None:
        self.now, self.is_asleep = now, False
        has_ticked = self.step(began)
        self.gate.send_in_turns(list(self.members), now)
        self.lap("flush")
        if has_ticked and self.lull is not None and not self.lull.is_stirred() and not self.admission.undecided:
            self.is_asleep = self.departures.is_settled() and self.halves.may_sleep()

    def finish_tick(self) -> None:
        """Wake in the middle of a tick, since the game has done something."""
        self.is_asleep, self._lap_at = False, self.platform.clock()
        self._run_phases(("capture", "send"))
        self.departures.sweep()
        self.gate.send_in_turns(list(self.members), self.now)

    def wake_for_message(self) -> None:
        """It needs a turn before its next tick only if a half may answer in `receive`."""
        self.is_asleep = False
        if self.halves.having("receive"):
            self.wake()

    def wake(self) -> None:
        """A half that `may_sleep` calls this when it is given work by anything but a client's message."""
        self.is_asleep, self.now = False, max(self.now, self.endpoint.now)
        if self.code and not self.closed:
            self.endpoint.matches.stirred[self] = None

    # The end.

    def close(self, reason: Reason) -> None:
        """End the match; on a `Server`, or at the entrance, the server. Inside an update, this happens at its end."""
        self.endpoint.end(self, reason)

    def run_last_tick(self) -> None:
        self.closed = True
        self.now, self._lap_at = self.endpoint.now, self.platform.clock()
        self.tick += 1
        self._run_phases(("capture", "send"))

    def wind_up(self, reason: Reason) -> None:
        self.admission.refuse_all(reason)
        for peer in list(self.members):
            self.departures.dismiss(peer, reason)
        for absentee in self.seating.absentees.by_id.values():
            self.seating.tickets.note_revoked(absentee.ticket, reason)
        self.announce("on_close", reverse=True)
        self.endpoint.matches.discard(self)

    @property
    def stats(self) -> ServerStats:
        """At the entrance of a `MatchServer`, the players are those of every match."""
        matches = self.endpoint.matches if self.usher else ()
        return ServerStats(
            connections=len(self.members if self.code else self.gate.peers),
            players=len(self.seats) + sum(len(match.seats) for match in matches),
            bytes_sent=self.gate.bytes_sent,
            bytes_received=self.gate.bytes_received,
            ticks=self.tick - self._first_tick - self.skipped_ticks,
            skipped_ticks=self.skipped_ticks,
            phase_ms={phase: spent_s * 1000 for phase, spent_s in self.phase_s.items()},
            drops=self.drops.copy(),
            failures=self.guard.failures,
            services=self.halves.stats(),
        )
