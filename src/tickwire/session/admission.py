"""A login's way to a seat: a probe of its namesakes, the services' vetoes, the game's say, and the search for room."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tickwire.errors import Refused, refuse_false
from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.session import control
from tickwire.session.control import SESSION
from tickwire.session.peer import Login, Peer
from tickwire.session.probe import Probe
from tickwire.transport.coroutines import AnyFuture

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

_FULL = Reason("the server is full", Cause.FULL)
_log = get_logger("tickwire.session")


@dataclass
class _Application:
    login: Login
    probe: Probe
    verdict: AnyFuture | None = None
    """The game's, once it has been asked."""


class Admission:
    def __init__(self, session: ServerSession, admit: Callable[[Login], Any]) -> None:
        """`admit` is the game's say: it raises `Refused`, or returns the seat's data or a future of it."""
        self._session, self._seating, self._admit = session, session.seating, admit
        self._undecided: dict[tuple[Peer, int], _Application] = {}

    def is_deciding(self, peer: Peer, local: int) -> bool:
        return (peer, local) in self._undecided

    def begin(self, login: Login) -> None:
        application = self._undecided[login.peer, login.local] = _Application(login, Probe(login, self._session.now))
        self._advance(application)

    def withdraw(self, peer: Peer, local: int) -> None:
        self._refuse(self._abandon(self._undecided[peer, local]), Reason("left"))

    def poll(self) -> None:
        for application in list(self._undecided.values()):
            self._advance(application)

    def _abandon(self, application: _Application) -> Login:
        if application.verdict is not None:
            application.verdict.cancel()
        del self._undecided[application.login.peer, application.login.local]
        return application.login

    def _advance(self, application: _Application) -> None:
        login = application.login
        if login.peer.closing is not None or (login.local and 0 not in login.peer.seats):
            self._abandon(application)
            return
        try:
            is_seated = self._decide(application)
        except Refused as refusal:
            self._refuse(login, Reason(str(refusal) or "refused", Cause.REFUSED))
        except Exception as error:
            self._session.guard.report(error, "on_login")
            self._refuse(login, Reason("the server failed while checking the login", Cause.ERROR))
        else:
            if is_seated is None:
                return
            if not is_seated:
                self._refuse(login, _FULL)
        del self._undecided[login.peer, login.local]

    def _decide(self, application: _Application) -> bool | None:
        """Whether there was a seat, or None while that is open."""
        login, session = application.login, self._session
        if application.verdict is None:
            if not application.probe.poll(session.now):
                return None
            for half in session.halves.all:
                half.on_login(login)
            if not (self._seating.anyone_may_return() or self._seating.has_room(login)):
                return False
            application.verdict = session.platform.coroutines.future_of(self._admit(login))
        if not application.verdict.done():
            return None
        if application.verdict.cancelled():
            raise Refused("the login was cancelled")
        data = application.verdict.result()
        refuse_false(data, "on_login")
        if (promised := login.was_to_replace) is not None and login.returning is not promised:
            raise Refused("the seat that this login was to take over is no longer free; try again")
        return self._seating.seat(login, data)

    def _refuse(self, login: Login, reason: Reason) -> None:
        _log.info("refused %.64r: %.200s", login.name, reason)
        if login.local == 0:
            login.peer.close(reason)
        else:
            login.peer.send(SESSION.name, control.encode(control.Unseated(login.local, reason.cause, str(reason))))
