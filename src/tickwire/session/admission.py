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

_REFUSALS: Any = Cause.FULL, Cause.LIMIT, Cause.NO_MATCH
_log = get_logger("tickwire.session")


@dataclass
class _Application:
    login: Login
    probe: Probe
    verdict: AnyFuture | None = None
    """The game's, once it has been asked."""


def refusal_of(error: Refused) -> Reason:
    """A `Refused` that was given a `Reason` keeps a cause that says more."""
    cause: Any = getattr(next(iter(error.args), None), "cause", None)
    return Reason(str(error) or "refused", cause if cause in _REFUSALS else Cause.REFUSED)


class Admission:
    def __init__(self, session: ServerSession, admit: Callable[[Login], Any]) -> None:
        """`admit` is the game's say: it raises `Refused`, or returns the seat's data or a future of it."""
        self._session, self._seating, self._admit = session, session.seating, admit
        self.undecided: dict[tuple[Peer, int], _Application] = {}

    def begin(self, login: Login) -> None:
        application = self.undecided[login.peer, login.local] = _Application(login, Probe(login, self._session.now))
        self._advance(application)

    def withdraw(self, peer: Peer, local: int) -> None:
        self._conclude(self.undecided[peer, local], Reason("left"))

    def refuse_all(self, reason: Reason) -> None:
        while self.undecided:
            self._conclude(next(iter(self.undecided.values())), reason)

    def poll(self) -> None:
        for application in list(self.undecided.values()):
            self._advance(application)

    def screen(self, login: Login) -> None:
        """Let the services at the entrance have their say, once. Raises `Refused`."""
        if not login.is_screened:
            login.is_screened = True
            for half in self._session.endpoint.entrance.halves.all:
                half.on_login(login)

    def refusal_for(self, error: Exception, hook: str) -> Reason:
        if isinstance(error, Refused):
            return refusal_of(error)
        self._session.guard.report(error, hook)
        return Reason("the server failed while checking the login", Cause.ERROR)

    def _advance(self, application: _Application) -> None:
        login = application.login
        if login.peer.closing is not None or (login.local and 0 not in login.peer.seats):
            self._conclude(application, Reason("left"), is_heard=False)
            return
        try:
            is_seated = self._decide(application)
        except Exception as error:
            self._conclude(application, self.refusal_for(error, "on_login"))
        else:
            if is_seated is not None:
                self._conclude(application, None if is_seated else self._seating.why_no_room(login))

    def _decide(self, application: _Application) -> bool | None:
        """Whether there was a seat, or None while that is open."""
        login, session = application.login, self._session
        if application.verdict is None:
            if not application.probe.poll(session.now):
                return None
            self.screen(login)
            for half in session.halves.all if session.code else ():
                half.on_login(login)
            if not (self._seating.may_return(login) or self._seating.has_room(login)):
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
        return self._seating.seat(login, data) if login.before_seat() else None

    def _conclude(self, application: _Application, refusal: Reason | None, is_heard: bool = True) -> None:
        login = application.login
        if application.verdict is not None:
            application.verdict.cancel()
        del self.undecided[login.peer, login.local]
        self._seating.promises.withdraw((login.peer, login.local))
        if not login.on_verdict(refusal) and refusal is not None and is_heard:
            refuse(login, refusal)


def refuse(login: Login, reason: Reason) -> None:
    _log.info("refused %.64r: %.200s", login.name, reason)
    if login.local == 0:
        login.peer.close(reason)
    else:
        login.peer.send(SESSION.name, control.encode(control.Unseated(login.local, reason.cause, str(reason))))
