"""Answers beacons, and keeps reserved seats from everyone without their ticket."""

from __future__ import annotations

import hmac
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from tickwire.beacon import wire
from tickwire.beacon.ledger import Ledger
from tickwire.beacon.requests import Request
from tickwire.errors import ConfigError, DeclarationError, FieldError, ProtocolError, Refused, SaveError, refuse_false
from tickwire.schema import Struct, pack
from tickwire.session import Login, Peer, RateLimit, RequestFailed, Seat, ServerHalf, ServerSession
from tickwire.session.callbacks import is_the_games
from tickwire.session.credentials import TICKET_OPTION
from tickwire.transport.coroutines import AnyFuture
from tickwire.transport.hosts import origin_of

if TYPE_CHECKING:
    from tickwire.beacon.service import Beacon

R = TypeVar("R", bound=Request[Any])
_USED = "the reservation's ticket has been used"
_decode = msgspec.msgpack.Decoder(wire.AnyQuestion).decode


@dataclass
class _Pending:
    """A question that waits for the game's code. `finish` turns what that returned into the answer."""

    serial: int
    future: AnyFuture
    finish: Callable[[Any], Any]


class BeaconServer(ServerHalf):
    """`server.service(Beacon)`."""

    checks_logins = False

    def __init__(self, session: ServerSession, settings: Beacon) -> None:
        self.name = session.blueprint.name
        """This server's name in a list of servers."""
        self.details: dict[str, Any] = {}
        """Plain data that goes out with every status."""
        self.on_reserve: Callable[[wire.Party], Any] | None = None
        """Asked before each reservation. It may raise `Refused`, and may be `async` or return a future."""
        self._secret: str | None = None
        self.overloaded = False
        """For the status. `tickwire serve` keeps it true to life."""
        self._session, self._settings, self._draining = session, settings, False
        self._ledger = Ledger(session, settings.teams)
        self._given: dict[str, str] = {"name": self.name}
        """What the next server is given anew, and so is not saved."""
        self._handlers: dict[str, tuple[type[Request[Any]], Callable[[Any], Any]]] = {}
        self._rates: dict[Peer, RateLimit] = {}
        self._pending: dict[Peer, list[_Pending]] = {}
        self._counts = Counter(dict.fromkeys(("answered", "refused", "failed", "lapsed"), 0))

    @property
    def secret(self) -> str | None:
        """If set, only a `BeaconClient` that was given it may reserve."""
        return self._secret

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
        """Have `handler` answer a class of request. It may raise `Refused`, and may be `async` or return a future."""
        if not (isinstance(request, type) and issubclass(request, Request)):
            raise DeclarationError(f"answer takes a subclass of tickwire.beacon.Request, not {request!r}")
        self._handlers[request.__name__] = request, handler

    @property
    def status(self) -> wire.Status:
        session, ledger = self._session, self._ledger
        return wire.Status(
            name=self.name,
            game=session.blueprint.name,
            map=session.map_name,
            players=session.seating.taken,
            max_players=session.blueprint.max_players,
            reserved=ledger.reserved,
            teams={team: min(free, ledger.free) for team, free in ledger.free_by_team().items()},
            details=self.details,
            draining=self._draining,
            overloaded=self.overloaded,
        )

    @property
    def reserved(self) -> int:
        """Seats that are promised and not yet claimed."""
        return self._ledger.reserved

    held_seats = reserved

    def reserve(self, size: int = 1, team: str | None = None, token: str = "") -> wire.Reservation:
        """Reserve from the server's own code. Raises `Refused` if there is no room."""
        return self._reserve(wire.party(size, team, token))

    def _reserve(self, party: wire.Party, stranger: str | None = None) -> wire.Reservation:
        if self._draining:
            raise wire.NoRoom("the server is shutting down")
        return self._ledger.reserve(party, self._session.now, self._settings.lapse_s, stranger)

    def _reserve_unless_no(self, party: wire.Party, verdict: object) -> wire.Reservation:
        refuse_false(verdict, "on_reserve")
        return self._reserve(party)

    def cancel(self, reservation: wire.Reservation) -> int:
        """Free its unclaimed seats, and tell how many."""
        return self._ledger.cancel(reservation.key)

    def team_of(self, player: Any) -> str | None:
        """The reserved team; for a player who came without a ticket, the one that had the most room."""
        return self._ledger.team_by_player.get(player.id)

    def party_of(self, player: Any) -> wire.Party | None:
        """The same object for all who reserved together, and None for a player who came without a ticket."""
        return self._ledger.party_of(player.id)

    def move(self, player: Any, team: str) -> None:
        """Change a player's team. Raises `Refused` if its seats are taken or promised."""
        self._ledger.move(player.id, team)

    def save(self) -> dict[str, Any] | None:
        """None if it has nothing to keep, so that a game which declares no beacon can be restored without one."""
        state = self._ledger.save(self._session.now) | {
            "name": None if self.name == self._given["name"] else self.name,
            "secret": None if self.secret == self._given.get("secret") else self.secret,
            "details": self.details,
            "handlers": [{"request": cls, "handler": f} for cls, f in self._handlers.values() if is_the_games(f)],
        }
        state = {name: value for name, value in state.items() if value}
        if self.on_reserve is not None and is_the_games(self.on_reserve):
            state["on_reserve"] = self.on_reserve
        return state or None

    def restore(self, state: dict[str, Any] | None) -> None:
        if state is None:
            return
        self._ledger.restore(state, self._session.now)
        self.name, self.secret = state.get("name", self.name), state.get("secret")
        self.details, self.on_reserve = state.get("details", {}), state.get("on_reserve")
        if "on_reserve" in state and self.on_reserve is None:
            raise SaveError("the beacon's on_reserve cannot be restored, and without it anyone could reserve")
        for each in state.get("handlers", ()):
            self.answer(each["request"], each["handler"])

    def on_login(self, login: Login) -> None:
        ticket = login.options.get(TICKET_OPTION)
        if ticket is None:
            if self._settings.reservation_required:
                raise Refused("this server takes only players with a reservation")
            return
        place = self._ledger.claim(ticket)
        # A player who restarts may show the same ticket, and is then known by the identity of their login.
        seat = self._session.seats.get(place.player_id or 0)
        if seat is not None and seat.login.identity is None:
            raise Refused(_USED)
        login.former_id = place.player_id or 0

    def reserved_seats(self, login: Login) -> int:
        ticket = login.options.get(TICKET_OPTION)
        if ticket is None:
            return self._ledger.reserved
        # It may have been used, or have lapsed, while the game was deciding.
        if (player_id := self._ledger.claim(ticket).player_id) is not None:
            if login.absentee is None or login.absentee.id != player_id:
                raise Refused(_USED)
            return self._ledger.reserved
        return self._ledger.reserved - 1

    def on_seat(self, seat: Seat) -> None:
        self._ledger.seat(seat.id, self._ledger.find(seat.login.options.get(TICKET_OPTION)))

    on_resume = on_seat

    def on_leave(self, seat: Seat) -> None:
        if seat.id not in self._session.seating.absentees.by_id:
            self._ledger.unseat(seat.id)

    def on_drain(self, seconds: float) -> None:
        self._draining = True

    def on_disconnect(self, peer: Peer) -> None:
        self._rates.pop(peer, None)
        for pending in self._pending.pop(peer, ()):
            pending.future.cancel()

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
            result, finish = self._begin(peer, question)
            pending = _Pending(question.serial, session.platform.coroutines.future_of(result), finish)
        except Exception as error:
            self._tell_error(peer, question.serial, error)
            return
        if pending.future.done():
            self._tell(peer, pending)
        else:
            self._pending.setdefault(peer, []).append(pending)

    def _begin(self, peer: Peer, question: wire.AnyQuestion) -> tuple[Any, Callable[[Any], Any]]:
        match question:
            case wire.AskStatus():
                return None, lambda _: self.status
            case wire.Reserve(party=party, secret=secret):
                return self._begin_reserving(peer, party, secret)
            case wire.Cancel(key=key):
                return key, self._ledger.cancel
        if question.name not in self._handlers:
            raise RequestFailed(f"the server does not answer {question.name!r:.80}")
        request, handler = self._handlers[question.name]
        if question.fingerprint != request.__fingerprint__:
            raise RequestFailed(f"{request.__name__} or its answer is declared differently on the server")
        try:
            value = request.__kind__.from_wire(question.request)
        except FieldError as error:
            raise RequestFailed(str(error)) from None
        return handler(value), lambda answer: request.__answer__.to_wire(request.__answer__.check(answer))

    def _begin_reserving(self, peer: Peer, party: wire.Party, secret: str) -> tuple[Any, Callable[[Any], Any]]:
        if not self._settings.reservations:
            raise Refused("this server takes no reservations; its game needs a Beacon(), or it a reserve_secret")
        if self.secret is not None and not hmac.compare_digest(secret.encode(), self.secret.encode()):
            raise Refused("only this server's matchmaker may reserve seats")
        if self.on_reserve is not None:
            return self.on_reserve(party), lambda verdict: self._reserve_unless_no(party, verdict)
        if self.secret is not None:
            return party, self._reserve
        if self._session.checks_logins:
            raise Refused(
                "this server checks who logs in, so a stranger cannot reserve seats; "
                "it needs a reserve_secret or an on_reserve"
            )
        return party, lambda party: self._reserve(party, str(origin_of(peer.connection.path.address)))

    def receive(self) -> None:
        self._counts["lapsed"] += self._ledger.lapse(self._session.now)
        for peer, waiting in list(self._pending.items()):
            for pending in [pending for pending in waiting if pending.future.done()]:
                waiting.remove(pending)
                self._tell(peer, pending)
            if not waiting:
                del self._pending[peer]

    def _tell(self, peer: Peer, pending: _Pending) -> None:
        try:
            if pending.future.cancelled():
                raise RequestFailed("the server gave up on the request")
            peer.send(wire.CHANNEL.name, pack(wire.Answer(pending.serial, pending.finish(pending.future.result()))))
            self._counts["answered"] += 1
        except Exception as error:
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
        return {"reserved": self._ledger.reserved, **self._counts}
