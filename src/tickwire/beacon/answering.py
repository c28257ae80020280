"""What every beacon does on the server: it reads questions, holds each asker to its limits, and answers."""

from __future__ import annotations

import hmac
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from tickwire.beacon import wire
from tickwire.beacon.requests import Request
from tickwire.errors import ConfigError, DeclarationError, FieldError, ProtocolError, Refused
from tickwire.schema import Struct, pack
from tickwire.session import Peer, RateLimit, RequestFailed, ServerHalf, ServerSession
from tickwire.transport.coroutines import AnyFuture

if TYPE_CHECKING:
    from tickwire.beacon.service import Beacon

R = TypeVar("R", bound=Request[Any])
_decode = msgspec.msgpack.Decoder(wire.AnyQuestion).decode


class Work(NamedTuple):
    """What a question has set going."""

    result: Any
    """It may be a coroutine or a future."""
    finish: Callable[[Any], Any] = lambda result: result
    """Turns the result into the answer."""
    release: Callable[[], None] = lambda: None
    """Called when the wait is over, however it ends, and before `finish`."""
    undo: Callable[[], None] = lambda: None
    """Called last, if it was refused, failed or was abandoned."""


@dataclass
class _Pending:
    serial: int
    future: AnyFuture
    work: Work


class Answering(ServerHalf, ABC):
    checks_logins = False

    def __init__(self, session: ServerSession, settings: Beacon, entrance: Answering | None = None) -> None:
        """One of many matches has an `entrance`, which speaks for the whole server."""
        self.details: dict[str, Any] = {}
        """Plain data that goes out with every status."""
        self.on_reserve: Callable[[wire.Party], Any] | None = None
        """Asked before each reservation. It may raise `Refused`, and may be `async` or return a future."""
        self.overloaded = False
        """For the status. `tickwire serve` keeps it true to life."""
        self._session, self._settings, self._whole = session, settings, entrance or self
        self._name: str | None = None
        self._secret: str | None = None
        self._draining = False
        self._held: Counter[str | None] = Counter() if entrance is None else entrance._held
        """The whole server's reserved seats, by the stranger who holds them."""
        self._given: dict[str, str] = {}
        """What the next server is given anew, and so is not saved."""
        self._handlers: dict[str, tuple[type[Request[Any]], Callable[[Any], Any]]] = {}
        self._rates: dict[Peer, RateLimit] = {}
        self._pending: dict[Peer, list[_Pending]] = {}
        self._counts: Counter[str] = Counter() if entrance is None else entrance._counts
        self._counts.update(dict.fromkeys(("answered", "refused", "failed", "lapsed"), 0))

    @property
    def name(self) -> str:
        """This server's name in a list of servers. One of many matches has its server's until it is given one."""
        own = self._whole._name if self._name is None else self._name
        return self._session.blueprint.name if own is None else own

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @property
    def secret(self) -> str | None:
        """If set, only a `BeaconClient` that was given it may reserve. A `MatchServer`'s holds for every match."""
        return self._whole._secret or self._secret

    @secret.setter
    def secret(self, secret: str | None) -> None:
        if secret is not None and not (isinstance(secret, str) and secret.strip()):
            raise ConfigError("a beacon's secret must be a str that is not empty, or anyone could reserve")
        self._secret = secret

    def configure(self, name: str | None = None, secret: str | None = None) -> None:
        """Set what comes from the server's config. Unlike what the game sets, it stays out of saves."""
        for setting, value in (("name", name), ("secret", secret)):
            if value:
                setattr(self, setting, value)
                self._given[setting] = value

    def answer(self, request: type[R], handler: Callable[[R], Struct | Awaitable[Struct] | Future[Any]]) -> None:
        """Have `handler` answer a class of request. It may raise `Refused`, and may be `async` or return a future.

        Any other exception is logged, and the asker learns only that the server failed.
        """
        if not (isinstance(request, type) and issubclass(request, Request)):
            raise DeclarationError(f"answer takes a subclass of tickwire.beacon.Request, not {request!r}")
        self._handlers[request.__name__] = request, handler

    @property
    @abstractmethod
    def status(self) -> wire.Status:
        """What an asker is told now."""

    @property
    @abstractmethod
    def reserved(self) -> int:
        """Seats that are promised and not yet claimed."""

    def cancel(self, reservation: wire.Reservation) -> int:
        """Free its unclaimed seats, and tell how many."""
        return self._cancel(reservation.key)

    @abstractmethod
    def _cancel(self, key: str) -> int: ...

    @abstractmethod
    def _begin_reserving(self, peer: Peer, question: wire.Reserve) -> Work: ...

    def _tell_of_matches(self, peer: Peer, question: wire.ListMatches | wire.AskLoad) -> object:
        raise RequestFailed("this is the beacon of a single match, which knows of no others")

    def _holds_secret(self, shown: str) -> bool:
        return self.secret is not None and hmac.compare_digest(shown.encode(), self.secret.encode())

    def _check_asker(self, question: wire.Reserve) -> None:
        if not self._settings.reservations:
            raise Refused("this server takes no reservations; its game needs a Beacon(), or it a reserve_secret")
        if self.secret is not None and not self._holds_secret(question.secret):
            raise Refused("only this server's matchmaker may reserve seats")

    def _check_running(self) -> None:
        if self._whole._draining:
            raise wire.NoRoom("the server is shutting down")

    def on_drain(self, seconds: float) -> None:
        self._draining = True

    def on_disconnect(self, peer: Peer) -> None:
        self._rates.pop(peer, None)
        for pending in self._pending.pop(peer, ()):
            pending.future.cancel()
            pending.work.release()
            pending.work.undo()

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        session = self._session
        if peer not in self._rates:
            # More patient than the client's own limit, because an outage delivers its questions all at once.
            self._rates[peer] = RateLimit(wire.QUESTIONS_PER_S, 4 * wire.QUESTION_BURST, session.now)
        if not self._rates[peer].allow(session.now) or len(self._pending.get(peer, ())) >= wire.MAX_UNANSWERED:
            raise ProtocolError("asked the beacon too much")
        session.intake.count_values(peer, channel, data)
        try:
            question = _decode(data)
        except (msgspec.DecodeError, RecursionError, ValueError, TypeError, OverflowError) as error:
            raise ProtocolError(f"sent the beacon a malformed question: {error}") from None
        if not peer.seats:
            peer.deadline = session.now + session.limits.login_s
        try:
            work = self._begin(peer, question)
            pending = _Pending(question.serial, session.platform.coroutines.future_of(work.result), work)
        except Exception as error:
            self._tell_error(peer, question.serial, error)
            return
        if pending.future.done():
            self._tell(peer, pending)
        else:
            self._pending.setdefault(peer, []).append(pending)

    def _begin(self, peer: Peer, question: wire.AnyQuestion) -> Work:
        match question:
            case wire.AskStatus():
                return Work(self.status)
            case wire.Reserve():
                return self._begin_reserving(peer, question)
            case wire.Cancel(key=key):
                return Work(self._cancel(key))
            case wire.ListMatches() | wire.AskLoad():
                return Work(self._tell_of_matches(peer, question))
        if question.name not in self._handlers:
            raise RequestFailed(f"the server does not answer {question.name!r:.80}")
        request, handler = self._handlers[question.name]
        if question.fingerprint != request.__fingerprint__:
            raise RequestFailed(f"{request.__name__} or its answer is declared differently on the server")
        try:
            value = request.__kind__.from_wire(question.request)
        except FieldError as error:
            raise RequestFailed(str(error)) from None
        return Work(handler(value), lambda answer: request.__answer__.to_wire(request.__answer__.check(answer)))

    def receive(self) -> None:
        for peer, waiting in list(self._pending.items()):
            for pending in [pending for pending in waiting if pending.future.done()]:
                waiting.remove(pending)
                self._tell(peer, pending)
            if not waiting:
                del self._pending[peer]

    def _tell(self, peer: Peer, pending: _Pending) -> None:
        pending.work.release()
        try:
            if pending.future.cancelled():
                raise RequestFailed("the server gave up on the request")
            value = pending.work.finish(pending.future.result())
            peer.send(wire.CHANNEL.name, pack(wire.Answer(pending.serial, value)))
            self._counts["answered"] += 1
        except Exception as error:
            pending.work.undo()
            self._tell_error(peer, pending.serial, error)

    def _tell_error(self, peer: Peer, serial: int, error: Exception) -> None:
        if isinstance(error, Refused):
            answer = wire.Answer(serial, refusal=str(error) or "refused", no_room=isinstance(error, wire.NoRoom))
        elif isinstance(error, RequestFailed):
            answer = wire.Answer(serial, failure=str(error))
        else:
            self._session.guard.report(error, "a beacon's request")
            answer = wire.Answer(serial, failure="the server failed while answering")
        self._counts["failed" if answer.refusal is None else "refused"] += 1
        peer.send(wire.CHANNEL.name, pack(answer))

    def stats(self) -> dict[str, Any]:
        """Questions are counted for the whole server."""
        return {"reserved": self.reserved, **(self._counts if self._whole is self else {})}
