"""A connection that asks a server things without joining its game."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import msgspec

from tickwire.beacon import wire
from tickwire.beacon.requests import A, Request
from tickwire.errors import ConfigError, FieldTypeError, LimitError, ProtocolError, Refused, TickwireError, UsageError
from tickwire.protocol import Reason
from tickwire.relay.address import dial_code
from tickwire.schema import pack
from tickwire.session import (
    ClientHalf,
    ClientSession,
    NewMatch,
    QuickMatch,
    RateLimit,
    Reply,
    RequestFailed,
    ServerHalf,
    Service,
    control,
)
from tickwire.session.dialer import first_hop
from tickwire.transport import Network, Platform, Url
from tickwire.transport.platform import client_platform
from tickwire.transport.waiting import wait

T = TypeVar("T")
_decode = msgspec.msgpack.Decoder(wire.Answer).decode


class _Asker(ClientHalf):
    def __init__(self, session: ClientSession, code: str | None) -> None:
        self._session, self._code = session, code
        self._serials = itertools.count()
        self._rate = RateLimit(wire.QUESTIONS_PER_S, wire.QUESTION_BURST, session.now)
        self._unsent: dict[int, bytes] = {}
        self._unanswered: dict[int, tuple[Reply[Any], Callable[[Any], Any]]] = {}
        self._asked_at = session.now

    def ask(self, question: Callable[[int], wire.Question], read: Callable[[Any], T]) -> Reply[T]:
        if len(self._unanswered) >= wire.MAX_UNANSWERED:
            raise LimitError(f"{len(self._unanswered)} requests are unanswered, which is the most; update the beacon")
        serial, reply = next(self._serials), Reply[T]()
        self._unsent[serial], self._unanswered[serial] = pack(question(serial)), (reply, read)
        if self._session.reason is not None:
            self.on_disconnect()
        return reply

    def on_connect(self) -> None:
        session = self._session
        if session.challenge and session.channels and wire.CHANNEL.name not in session.channels.named:
            session.close(Reason(f"{session.challenge.game} is running, but has no Beacon() among its services"))
        elif self._code is not None:
            session.send(control.SESSION.name, control.encode(control.Visit(self._code)))

    def send(self) -> None:
        session = self._session
        if not (session.connected and session.channels and wire.CHANNEL.name in session.channels.named):
            return
        if self._code is not None and session.code is None:
            return  # A question could overtake the visit, and be answered by the entrance.
        if not self._unanswered and session.now - self._asked_at > session.limits.login_s / 3:
            self.ask(wire.AskStatus, lambda value: None)  # A server closes a silent connection that holds no seat.
        while self._unsent and self._rate.allow(session.now):
            serial = next(iter(self._unsent))
            data, limit = self._unsent.pop(serial), session.limits.before_login_bytes
            if len(data) > limit:
                error = LimitError(f"the request is {len(data)} bytes, over the limit before_login_bytes={limit}")
                self._settle(serial, None, error)
            else:
                session.send(wire.CHANNEL.name, data)
                self._asked_at = session.now

    def on_message(self, channel: str, data: bytes) -> None:
        try:
            answer = _decode(data)
            read = self._unanswered[answer.serial][1]
            error = None if answer.refusal is None else (wire.NoRoom if answer.no_room else Refused)(answer.refusal)
            failed = error if answer.failure is None else RequestFailed(answer.failure)
            value = read(answer.value) if failed is None else None
        except (msgspec.DecodeError, KeyError, RecursionError, ValueError, TypeError, OverflowError) as fault:
            raise ProtocolError(f"sent a malformed answer: {fault}") from None
        self._settle(answer.serial, value, failed)

    def on_disconnect(self) -> None:
        while self._unanswered:
            self._settle(next(iter(self._unanswered)), None, RequestFailed(self._session.reason))

    def _settle(self, serial: int, value: Any, error: TickwireError | None) -> None:
        self._unsent.pop(serial, None)
        self._unanswered.pop(serial)[0].settle(value, error, self._session.guard)


class _Asking(Service[ServerHalf, _Asker]):
    name = "beacon"
    channels = (wire.CHANNEL,)

    def __init__(self, code: str | None) -> None:
        self._code = code

    def client(self, session: ClientSession) -> _Asker:
        return _Asker(session, self._code)


class BeaconClient:
    """It needs none of the game's code, holds no seat and is sent no actors.

    Each request returns a `Reply` at once. Call `update` from a frame loop, or `wait` in a script.

    On a `MatchServer`, `code` leads to that match's beacon, and a wrong one counts towards `wrong_codes_per_min`. A
    match does not sleep while such a beacon is connected or a seat is reserved.

    A request may be at most `Limits.before_login_bytes`. It sends 20 a second after a burst of 100, and can have 100
    unanswered; the server closes a peer that sends far more. Beacons count towards `Limits.pending_connections`, and
    make way for newcomers. It does not reconnect, so seats that were reserved just as the link was lost are held until
    they lapse.

    A reply raises `RequestFailed` if the connection ended, the server has no beacon, or the game's code raised.
    """

    def __init__(
        self,
        url: str,
        *,
        code: str | None = None,
        secret: str = "",
        clock: Callable[[], float] | None = None,
        network: Network | None = None,
        platform: Platform | None = None,
    ) -> None:
        """`secret` is for a server that lets only its matchmaker reserve. Pin that server's key in `url`.

        With a `code`, it talks to that match of a `MatchServer`, and not to the whole server. With a
        relay's URL, the code is the host's or a match's.
        """
        url, code = dial_code(url, code)
        code = wire.where(None, code).code
        if not isinstance(secret, str):
            raise FieldTypeError(f"secret must be a str, not {type(secret).__name__}")
        platform = platform or client_platform(clock)
        if secret:
            first_hop(Url.parse(url), platform).check_proved("the secret")
        platform.conditions.set(network)
        self._secret = secret
        self._session = ClientSession(None, url, platform, None)
        self._session.start([_Asking(code)])
        self._asker = self._session.service(_Asking)

    @property
    def reason(self) -> Reason | None:
        """Why the connection ended, once it has."""
        return self._session.reason

    @property
    def game(self) -> str | None:
        """The name of the server's game class, once it has answered. Even a server with no beacon tells this."""
        return self._session.challenge.game if self._session.challenge else None

    @property
    def ping_ms(self) -> float:
        """The smoothed round trip; 0 until the server has answered."""
        return self._session.stats.rtt_ms

    def status(self) -> Reply[wire.Status]:
        def read(value: Any) -> wire.Status:
            return msgspec.structs.replace(msgspec.convert(value, wire.Status), ping_ms=self.ping_ms)

        return self._asker.ask(wire.AskStatus, read)

    def matches(
        self,
        settings: Mapping[str, Any] | None = None,
        *,
        only_free: bool = False,
        after: str = "",
        limit: int = wire.MAX_PAGE_MATCHES,
    ) -> Reply[wire.Page]:
        """A page of a `MatchServer`'s public matches that have these settings. `after` takes the last page's `next`.

        A page ends after 50 matches, 16 KiB, or a search through 500. A match with over 2 KiB of `details` is listed
        without them. With 2,000 matches, a new one may take a second to appear, and the totals in the status may be as
        old.
        """
        if type(limit) is not int or not 1 <= limit <= wire.MAX_PAGE_MATCHES:
            raise ConfigError(f"limit must be from 1 to {wire.MAX_PAGE_MATCHES}, not {limit!r}")
        if not isinstance(after, str) or len(after) > control.MAX_CODE_LENGTH:
            raise ConfigError(f"after= takes a page's next, which is None after the last page, not {after!r:.80}")
        wanted = dict(QuickMatch(settings=settings or {}).settings)
        return self._asker.ask(
            lambda n: wire.ListMatches(n, wanted, bool(only_free), after, limit),
            lambda value: msgspec.convert(value, wire.Page),
        )

    def load(self) -> Reply[wire.Load]:
        """How full a `MatchServer` is, and which kinds of match wait for players. It needs the `secret`."""
        return self._asker.ask(lambda n: wire.AskLoad(n, self._secret), lambda value: msgspec.convert(value, wire.Load))

    def reserve(
        self,
        size: int = 1,
        team: str | None = None,
        token: str = "",
        *,
        match: NewMatch | QuickMatch | None = None,
        code: str | None = None,
    ) -> Reply[wire.Reservation]:
        """Seats for a whole party on one team, or `Refused` and none. They outlast this connection.

        On a `MatchServer`, `match` or `code` says where; by default it is a quick match. Only a holder of the `secret`
        starts a match, and may choose its map.

        Without a `team`, the party gets the one with the most room. The reply raises `NoRoom` if the party does not fit
        now, the match is not open, or the server is draining. It raises a plain `Refused` if the party can never fit,
        the team is unknown, or `on_reserve`, which is given the `token`, said no.

        A quick match is the fullest open public one that fits, or else a new one, and the party does not wait in the
        game's `on_queue`. A match that `NewMatch` starts ends if its seats lapse unclaimed. The holder of the secret is
        exempt from the limits for one address, so a backend must itself limit the codes that its users try. Without the
        secret, each match's own rules apply, and a stranger's share of seats is for all the matches together.
        """
        party, where = wire.party(size, team, token), wire.where(match, code)
        if token:
            self._session.dialer.url.check_proved("a token")
        return self._asker.ask(
            lambda n: wire.Reserve(n, party, self._secret, where),
            lambda value: msgspec.convert(value, wire.Reservation),
        )

    def cancel(self, reservation: wire.Reservation | str) -> Reply[int]:
        """Free the seats that are not yet claimed, and tell how many. It takes the reservation or its `key`."""
        key = reservation.key if isinstance(reservation, wire.Reservation) else reservation
        if not isinstance(key, str):
            raise FieldTypeError(f"cancel takes a Reservation or its key, not {type(key).__name__}")
        return self._asker.ask(lambda n: wire.Cancel(n, key), lambda value: msgspec.convert(value, int))

    def ask(self, request: Request[A]) -> Reply[A]:
        """Make one of the game's own requests. It fails, with its name, if the two sides declare it differently."""
        if not isinstance(request, Request):
            raise FieldTypeError(f"ask takes a tickwire.beacon.Request, not {request!r:.80}")
        parts = type(request).__name__, request.__fingerprint__, request.__kind__.to_wire(request)
        return self._asker.ask(lambda n: wire.Ask(n, *parts), request.__answer__.from_wire)

    def update(self) -> None:
        """Send and receive. It never blocks."""
        self._session.update()

    def wait(self, reply: Reply[T], timeout_s: float = 15.0) -> T:
        """Block until the reply is here, and return its result. The server must be running elsewhere."""
        if not self._session.platform.has_udp:
            raise UsageError("wait would freeze the page; call update in each frame until reply.done()")
        give_up_at = self._session.platform.clock() + timeout_s
        self.update()
        while not reply.done():
            if self._session.now >= give_up_at:
                dialer = self._session.dialer
                silence = f"no answer from {str(dialer.url).partition('#')[0]} in {timeout_s:g} s"
                raise RequestFailed(silence if dialer.guest is None else dialer.why_silent)
            wait([self._session.dialer.transport], 0.002)
            self.update()
        return reply.result()

    def close(self) -> None:
        """Requests that are still unanswered fail. Closing twice is safe."""
        self._session.close(Reason("the beacon was closed"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
