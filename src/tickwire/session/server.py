"""The server's loop: receive, run the ticks that are due, send."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from tickwire.errors import ConfigError, ProtocolError, UsageError
from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.logs import get_logger
from tickwire.protocol import KeyPair, Reason
from tickwire.schema.nesting import client_nesting
from tickwire.session import control
from tickwire.session.admission import Admission
from tickwire.session.control import CONTROL, SESSION
from tickwire.session.gate import Gate
from tickwire.session.intake import Intake
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.reception import Reception
from tickwire.session.seating import Seating
from tickwire.session.service import Blueprint, Halves, S, ServerHalf, Service
from tickwire.session.stats import ServerStats
from tickwire.transport import Platform, Url
from tickwire.transport.waiting import Waker

CATCH_UP_S = 0.25
"""A server further behind than this skips tick numbers, so that a slow tick cannot snowball."""
SKIP_LOG_S = 30.0
LINGER_S = 1.0
_log = get_logger("tickwire.session")
_TICK_PHASES = ("input", "simulate", "capture", "send")


class ServerSession:
    """What a service's server half is given."""

    def __init__(
        self,
        blueprint: Blueprint,
        urls: Sequence[str],
        platform: Platform,
        limits: Limits,
        secret_key: bytes | None,
        admit: Callable[[Login], Any],
        load_map: Callable[[str], Any],
    ) -> None:
        self.blueprint, self.platform, self.limits = blueprint, platform, limits
        self.tick_s = 1 / blueprint.tick_rate
        self.tick = 0
        """Tick n is due n * tick_s after the start. During a tick this is its number, and afterwards still."""
        self.now = self.started_at = platform.clock()
        """The clock's reading at the start of this update."""
        self.map_name = ""
        self.map: Any = None
        self.settings: dict[str, Any] = {}
        self.closed = False
        self.guard = Guard(platform.strict)
        self.halves: Halves[ServerHalf] = Halves()
        self._load_map = load_map
        self.may_simulate: Callable[[], bool] = lambda: True
        """Asked once in each tick. It says no while the world is paused."""
        self.secret_key = secret_key or platform.entropy(32)
        self.keeps_own_key = secret_key is None
        """Whether nothing else keeps the key, so that a save must."""
        key = KeyPair(self.secret_key)
        self.public_key = key.public
        self.key_is_new = secret_key is None
        """Whether the key was made for this run, so that no earlier run can have had it."""
        with ExitStack() as on_failure:
            transports = []
            for url in urls:
                transports.append(platform.listen(Url.parse(url)))
                on_failure.callback(transports[-1].close)
            on_failure.pop_all()
        specs = [CONTROL, SESSION, *blueprint.channels]
        self.gate = Gate(transports, key, specs, limits, self.tick_s, platform.entropy, self.now)
        self.wakers: list[Waker] = list(transports)
        """What `Server.run` waits on between updates. A service with sockets of its own adds to it."""
        self.drops = self.gate.drops
        self.seating = Seating(self)
        self._admission = Admission(self, admit)
        self.intake = Intake(self, Reception(self, self._admission).on_message)
        self.phase_s = dict.fromkeys(("receive", *_TICK_PHASES, "flush"), 0.0)
        """Time spent since the start, by phase."""
        self._ticks = self.skipped_ticks = 0
        self._skips_logged_at = -math.inf
        self._updating = False
        self._close_requested: Reason | None = None

    def start(
        self,
        local_services: Sequence[Service[Any, Any]],
        map_name: str,
        settings: dict[str, Any],
        restore: Callable[[], None] | None = None,
    ) -> None:
        """Make the halves and start them. An error here is raised, because nobody is playing yet."""
        self.started_at = self.now - self.tick * self.tick_s
        try:
            self._set_map(map_name, settings)
            for service in (*self.blueprint.services, *local_services):
                self.halves.add(service, service.server(self))
            if restore is not None:
                restore()
                self.seating.is_restored = True
            for half in self.halves.all:
                half.on_start()
        except BaseException:
            for half in reversed(self.halves.all):
                self.guard(half.on_close)
            self._release()
            raise
        self.now = self.platform.clock()
        self.started_at = self.now - self.tick * self.tick_s
        if restore is not None:
            self.seating.absentees.held_until = self.now + self.limits.resume_s

    @property
    def time_s(self) -> float:
        """The shared clock, which clients estimate: seconds since the start."""
        return self.now - self.started_at

    @property
    def urls(self) -> list[str]:
        return [transport.url for transport in self.gate.transports]

    @property
    def peers(self) -> list[Peer]:
        return [peer for peer in self.gate.peers.values() if peer.nonce and peer.closing is None]

    @property
    def seats(self) -> dict[int, Seat]:
        return self.seating.seats

    def service(self, cls: type[Service[S, Any]]) -> S:
        half: S = self.halves.find(cls)
        return half

    def announce(self, hook: str, *arguments: Any, reverse: bool = False) -> None:
        halves = self.halves.having(hook)
        for half in reversed(halves) if reverse else halves:
            try:
                getattr(half, hook)(*arguments)
            except Exception as error:
                self.guard.report(error, f"{type(half).__name__}.{hook}")

    def change_map(self, name: str, settings: dict[str, Any]) -> None:
        """Load a map here, then on every client. If loading raises, nothing has changed."""
        self._set_map(name, settings)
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
            self.map = self._load_map(name)
        except Exception as error:
            error.add_note(f"in load_map({name!r})" + ("" if name else "; name a map with Server(map=...)"))
            raise
        self.map_name, self.settings = name, dict(settings)

    def flush(self, peer: Peer) -> None:
        """Send what is queued for one peer now, not at the end of the update."""
        self.gate.flush(peer, self.now)

    def next_due(self) -> float:
        """When `update` has work even if nothing arrives."""
        next_tick = self.started_at + (self.tick + 1) * self.tick_s
        return min([next_tick, *(waker.next_due() for waker in self.wakers)])

    def update(self) -> int:
        """Return how many ticks ran."""
        if self.closed or self._updating:
            raise UsageError("the server is closed" if self.closed else "update() was called from inside an update")
        self._updating = True
        try:
            ticks = self._update()
        finally:
            self._updating = False
        if self._close_requested is not None:
            self.close(self._close_requested)
        self.guard.raise_pending()
        return ticks

    def _update(self) -> int:
        self._lap_at = self.platform.clock()
        self.now = max(self._lap_at, self.now)
        for peer in self.gate.receive(self.now):
            self.hand_out(peer)
        for peer in self.intake.held_back():
            self.intake.hand_out(peer)
        self.platform.coroutines.step()
        self._admission.poll()
        for peer in self.gate.waiting_room.take_pushed_out():
            self.seating.push_out(peer)
        self.announce("receive")
        self._lap("receive")
        due = math.floor(self.time_s / self.tick_s + 1e-4) - self.tick
        skipped = max(due - math.ceil(CATCH_UP_S / self.tick_s), 0)
        self.tick += skipped
        self.skipped_ticks += skipped
        if skipped and self.now >= self._skips_logged_at + SKIP_LOG_S:
            self._skips_logged_at = self.now
            _log.warning(
                "the server fell %.2f s behind, and skipped %d ticks (%d in all); something blocks it or is too slow",
                *(due * self.tick_s, skipped, self.skipped_ticks),
            )
        ran = 0
        # When ticks are slow, catching up would keep the server from receiving and sending.
        while ran < due - skipped and (not ran or self._lap_at - self.now < 2 * self.tick_s):
            self._run_tick(_TICK_PHASES)
            self.seating.sweep()
            ran += 1
        self.gate.send(self.now)
        self._lap("flush")
        return ran

    def _run_tick(self, phases: Sequence[str]) -> None:
        self.tick += 1
        self._ticks += 1
        for phase in phases:
            if phase == "capture":
                self.announce("settle")  # Timed as a part of it.
            # Calls and messages from clients are decoded in the input phase.
            outer = client_nesting.set(self.limits.nesting if phase == "input" else None)
            try:
                self.announce("idle" if phase == "simulate" and not self.may_simulate() else phase)
            finally:
                client_nesting.reset(outer)
            self._lap(phase)

    def _lap(self, phase: str) -> None:
        began, self._lap_at = self._lap_at, self.platform.clock()
        self.phase_s[phase] += self._lap_at - began

    def hand_out(self, peer: Peer) -> None:
        """Give a peer's mail to the services. One that fills the mailroom without a datagram calls this itself."""
        self.intake.hand_out(peer)

    def close(self, reason: Reason) -> None:
        if self.closed:
            return
        if self._updating:
            self._close_requested = reason
            return
        self.closed = True
        self.gate.accepting = False
        self.now = self._lap_at = max(self.platform.clock(), self.now)
        self._run_tick(("capture", "send"))
        for peer in list(self.gate.peers.values()):
            self.seating.dismiss(peer, reason)
        self.announce("on_close", reverse=True)
        slowest_s = max((peer.connection.recovery.rtt.smoothed_s for peer in self.gate.peers.values()), default=0.0)
        self.platform.linger(self._say_goodbye, min(0.05 + 6 * slowest_s, LINGER_S), self._release)
        self.guard.raise_pending()

    def abandon(self) -> None:
        """End as a crash would: nothing more is sent, and no hook runs."""
        self.closed = True
        self.gate.peers.clear()
        self._release()

    def _say_goodbye(self, now: float) -> bool:
        self.now = now
        for peer in self.gate.receive(now):
            peer.channels.mailroom.inbox.clear()
        self.gate.send(now)
        return not all(peer.connection.finished for peer in self.gate.peers.values())

    def _release(self) -> None:
        for peer in self.gate.peers.values():
            if not peer.connection.finished:
                peer.transport.send(peer.connection.last_words(self.now), peer.connection.path.address, self.now)
        for transport in self.gate.transports:
            transport.close()
        self.platform.close()

    @property
    def stats(self) -> ServerStats:
        return ServerStats(
            connections=len(self.gate.peers),
            players=len(self.seats),
            bytes_sent=self.gate.bytes_sent,
            bytes_received=self.gate.bytes_received,
            ticks=self._ticks,
            skipped_ticks=self.skipped_ticks,
            phase_ms={phase: spent_s * 1000 for phase, spent_s in self.phase_s.items()},
            drops=self.drops.copy(),
            failures=self.guard.failures,
            services=self.halves.stats(),
        )
