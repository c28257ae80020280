"""How a hosted server ends: by a drain, or by standing empty."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tickwire import logs
from tickwire.errors import Refused
from tickwire.hosting.occupancy import beacon_of, expects_players, matches_of, players_of
from tickwire.protocol import Cause, Reason
from tickwire.session import ClientHalf, Login, ServerHalf, ServerSession, Service

log = logs.get_logger("tickwire.hosting")


class LifecycleServer(ServerHalf):
    """`server.service(Lifecycle)`."""

    checks_logins = False

    def __init__(self, session: ServerSession, drain_s: float, idle_s: float | None) -> None:
        self.idle_s = idle_s
        """How long the server may stand empty, or None for ever. It can be changed at any time."""
        self.draining: str | None = None
        """The reason, once `drain` was called."""
        self.is_restarting = False
        """Whether the game is saved as it closes. A drain then closes at once, and its players ride through."""
        self._session, self._drain_s = session, drain_s
        self._closes_at: float | None = None
        self._warned: set[ServerSession] = set()
        self._used_at = -math.inf

    def on_start(self) -> None:
        self._beacon = beacon_of(self._session)

    def drain(self, reason: str = "the server is shutting down") -> None:
        """Take nobody new, and close once the players have left or `drain_s` is over. They are told the reason.

        Any thread, and a signal handler, may call this.
        """
        if self.draining is None:
            self.draining = reason

    def on_login(self, login: Login) -> None:
        if self.draining is not None:
            raise Refused(self.draining)

    def receive(self) -> None:
        session = self._session
        if self.draining is not None and self.is_restarting:
            session.close(Reason(self.draining, Cause.TIMEOUT))  # Whoever left in a drain would not be in the save.
        elif self.draining is not None:
            self._keep_draining(self.draining)
        elif self.idle_s is None or self._is_in_use():
            self._used_at = session.now
        elif session.now - max(self._used_at, session.started_at) >= self.idle_s:
            log.info("closing: empty for %g s", self.idle_s)
            session.close(Reason(f"the {'server' if session.usher else 'match'} stood empty", Cause.SHUTDOWN))

    def _is_in_use(self) -> bool:
        session = self._session
        return bool(session.seating.taken or len(session.endpoint.matches) or expects_players(session, self._beacon))

    def _keep_draining(self, reason: str) -> None:
        session = self._session
        if self._closes_at is None:
            self._closes_at = session.now + self._drain_s
            log.info("draining %d players for up to %g s: %s", players_of(session), self._drain_s, reason)
            self._warned = set(matches_of(session))
            session.announce("on_drain", self._drain_s)  # At an entrance, the matchmaker passes it on.
        self._warn_new_matches(max(self._closes_at - session.now, 0.0))
        if not players_of(session) or session.now >= self._closes_at:
            session.close(Reason(reason, Cause.SHUTDOWN))

    def _warn_new_matches(self, left_s: float) -> None:
        """A rematch may begin during a drain. It is told once its players are there to hear of it."""
        for match in [match for match in matches_of(self._session) if match not in self._warned]:
            if match.seats and not match.seating.promises.until and all(seat.joins for seat in match.seats.values()):
                self._warned.add(match)
                match.wake()
                match.announce("on_drain", left_s)

    def stats(self) -> dict[str, bool]:
        return {"draining": self.draining is not None}


@dataclass(frozen=True, kw_only=True)
class Lifecycle(Service[LifecycleServer, ClientHalf]):
    """A local service. `drain_s` is how long players may stay in a drain; after `idle_s` empty, the server closes.

    A `MatchServer` is empty while it has no match, and nobody waits for one.

    `server.service(Lifecycle).drain(reason)` starts a drain, in which logins and reservations are refused. At its end,
    each client gets `Disconnected` with the reason and `Cause.SHUTDOWN`, unless the server keeps a save.

    On a `MatchServer`, every match's `on_drain` runs, and those who wait in a queue are turned away. A rematch may
    still begin. Its `on_drain` runs once its players have joined, with the seconds that are left.
    """

    drain_s: float = 5.0
    idle_s: float | None = None

    name = "lifecycle"
    is_shared = True

    def server(self, session: ServerSession) -> LifecycleServer:
        return LifecycleServer(session, self.drain_s, self.idle_s)
