"""The server's view of a client, and of the players that it holds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tickwire.protocol import BacklogError, Cause, Channels, Connection, Reason
from tickwire.session.account import Account
from tickwire.session.control import Wish
from tickwire.session.rate import call_limit
from tickwire.session.stats import LinkStats
from tickwire.transport import Transport

if TYPE_CHECKING:
    from tickwire.session.absentees import Absentee
    from tickwire.session.promises import Guest
    from tickwire.session.seating import Seating
    from tickwire.session.server import ServerSession


class Peer:
    """One client program. It lasts through outages: a resume gives it a new `connection` and keeps its channels."""

    # A server visits every peer several times a tick, and with slots each visit waits for memory once less.
    __slots__ = (
        "__dict__", "__weakref__", "account", "calls", "channels", "closing", "connected", "connection", "deadline",
        "held_until", "is_spectator", "loaded", "net_speed_bytes_s", "nonce", "seats", "session", "ticket", "transport",
    )  # fmt: skip

    def __init__(self, connection: Connection, transport: Transport, session: ServerSession, now: float) -> None:
        self.session = session
        """That of its match, or of the entrance."""
        self.connection = connection
        self.transport = transport
        self.channels: Channels = connection.channels
        limits = connection.mailroom.limits
        self.seats: dict[int, Seat] = {}
        """By the client's own numbering: 0, then its split-screen children."""
        self.connected = True
        """False during an outage, and after the end."""
        self.loaded = False
        """Whether it has loaded the current map."""
        self.net_speed_bytes_s = limits.net_speed_bytes_s
        self.calls = call_limit(limits, now, is_server=True)
        self.account = Account()
        self.closing: Reason | None = None
        self.deadline = now + limits.login_s
        """For the login or the loading of a map."""
        self.held_until = 0.0
        self.nonce = b""
        """Set once the hello has passed."""
        self.owes_hello = False
        """Whether it was greeted on its handshake's hint, so that its hello is still to come."""
        self.ticket = b""
        self.former_ticket = b""
        """What it showed on coming from another match, or from before a restart."""
        self.has_applied = False
        """Whether it has sent its own player's login."""
        self.is_spectator = False
        self.is_delivering = False
        """Whether it has been moved, and is kept until it has received the last that its old match sent."""
        self.is_dismissed = False
        """Whether all that is left of it is its goodbye."""

    @property
    def is_introduced(self) -> bool:
        """Whether its session's services know of it."""
        return bool(self.nonce) and not self.is_dismissed

    def send(self, channel: str, data: bytes) -> None:
        """Raises `LimitError` for an oversized message. A peer that cannot keep up is closed instead."""
        try:
            self.channels.named[channel].send(data)
        except BacklogError as error:
            self.close(Reason(f"too slow: {error}", Cause.TOO_SLOW))

    def close(self, reason: Reason) -> None:
        """End it for good after the current or next tick, so that what the game has sent still arrives."""
        if self.closing is None:
            self.closing = reason
            self.session.wake()

    @property
    def stats(self) -> LinkStats:
        return LinkStats.of(self.connection, path=self.transport.path_to(self.connection.path.address))


class Login:
    """A request for a seat. Everything in it but `address` is the client's own claim."""

    name: str
    token: str
    options: dict[str, Any]

    def __init__(self, name: str, token: str, options: dict[str, Any], peer: Peer, local: int, wish: Wish) -> None:
        self.name = name
        self.token = token
        self.options = options
        self.peer = peer
        self.local = local
        """0, or the number of a split-screen child."""
        self.wish = wish
        self.is_screened = False
        """Whether the services at the entrance have had their say."""
        self.is_invited = False
        """Whether it gets in although the match is not open."""
        self.is_awaited = False
        """Whether it was grouped with others or moved, so that its match must be told if it never joins."""
        self.only_returns = False
        """Whether it may do nothing but take back a seat."""
        self.party: str | None = None
        self.former_ids: list[int] = []
        """Its ids in the matches that it came from, one of which its client has until the welcome arrives."""
        self.before_seat: Callable[[], bool] = lambda: True
        """For the matchmaker. It may raise `Refused`, or return False to be asked again later."""
        self.on_verdict: Callable[[Reason | None], bool] = lambda refusal: False
        """For the matchmaker. If it returns True for a refusal, the client is not told."""
        self.silent: dict[Peer, float] = {}
        """The namesakes that did not answer a probe, and when each was last heard."""
        self.former_id: int | None = None
        """For a service that knows which player this was before, or with 0 that it is a new one."""
        self.was_to_replace: Any = None
        """The player that the game was told of, by `returning`."""
        self.is_vouched_for = False
        """Whether the server set its identity."""
        self.claimed = (name, token) if name and token else None
        self._identity: Any = self.claimed

    def __repr__(self) -> str:
        return f"Login(name={self.name!r}, local={self.local})"

    @property
    def _seating(self) -> Seating:
        return self.peer.session.seating

    @property
    def is_spectator(self) -> bool:
        """Whether it asks only to watch."""
        return self.wish.spectate

    @property
    def identity(self) -> Any:
        """Who this is. `on_login` may set it, say to an account id; a held seat with that identity is then taken over
        at once, even on a full server.

        Until then it is `(name, token)`, or None if either is empty. Since players may share both, that takes over only
        a seat whose link does not answer.

        A client that is still running when its seat is taken over is closed with `Cause.REPLACED`. With the default
        identity, the old link must have been silent for four seconds; if it answers, this login gets a seat of its own.
        The seats of split-screen players are held in the same way.

        Players who share a password cannot be told apart while one of them is away, unless they show the tickets of
        their reservations. Where that matters, give each a token of their own, or set this to None, which gives no seat
        back after a restart. A page that is reloaded needs no identity, because it shows the ticket of its seat.

        After a restore from a save, a player who had no identity is recognised by name, unless that name is empty or
        `on_login` set their identity to None. If a shared password changes, saved players become strangers, unless
        `on_login` sets this to `login.name`. On a `MatchServer`, a name alone never leads to a match.
        """
        return self._identity

    @identity.setter
    def identity(self, identity: Any) -> None:
        self._identity, self.is_vouched_for, self.was_to_replace = identity, True, None
        if (seat := self.peer.seats.get(self.local)) is not None:
            self._seating.identities.file(seat)

    def namesakes(self) -> list[Seat]:
        """The seats with the same identity that may yet be someone else's."""
        return [seat for seat in self._alike() if not self._may_take(seat)]

    @property
    def held_seat(self) -> Seat | None:
        """The seat that this login would take over, as its `identity` is now."""
        return next(filter(self._may_take, self._alike()), None)

    def _alike(self) -> list[Seat]:
        if self._identity is None or self.is_spectator:
            return []
        alike = self._seating.identities.seats_of(self._identity)
        return [seat for seat in alike if seat.peer is not self.peer and not seat.is_ending]

    def _may_take(self, seat: Seat) -> bool:
        connection = seat.peer.connection
        is_silent = connection.reason is not None or self.silent.get(seat.peer) == connection.heard_at
        return self.is_vouched_for or seat.login.is_vouched_for or (is_silent and self.former_id in (None, seat.id))

    @property
    def absentee(self) -> Absentee | None:
        """The player from a save that this login would become."""
        if self.is_spectator:
            return None
        # The game may have begun to set identities since the save.
        known = self._seating.absentees.known_as((self._identity, self.claimed), self.name)
        waiting = (each for each in known if each.id not in self._seating.seats)
        return next((each for each in waiting if self.is_vouched_for or self.former_id in (None, each.id)), None)

    @property
    def guest(self) -> Guest | None:
        """The player on the way from another match whom this login would become, since their program has restarted."""
        guests = () if self.is_spectator else self._seating.promises.known_as(self._identity)
        return next(iter(guests), None)

    @property
    def returning(self) -> Any:
        """The `Player` that this login would take over, after either side has restarted; or None for a stranger."""
        seat = self.held_seat
        former = self.absentee if seat is None else seat.absentee or seat
        self.was_to_replace = None if former is None else former.player
        return self.was_to_replace

    @property
    def address(self) -> Any:
        """A pair of the client's IP address and its port, or what stands for them."""
        return self.peer.transport.shown(self.peer.connection.path.address)


@dataclass(eq=False)
class Seat:
    """One player's place in the game, or a spectator's."""

    id: int
    """Counts up from 1, and is never reused."""
    login: Login
    data: Any = field(repr=False)
    """What the game's `on_login` returned."""
    joins: int = 0
    """How many maps it has joined."""
    map_serial: int = -1
    suspended: bool = False
    leaving: Reason | None = None
    absentee: Absentee | None = None
    """The player from a save who has taken it, until they have joined."""
    player: Any = None
    """The game's `Player`, once the seat has joined: for services that cannot import replication."""

    cancel_move: Callable[[], None] | None = None
    """Set while it is about to go to another match."""

    @property
    def is_ending(self) -> bool:
        return self.leaving is not None or self.peer.closing is not None

    @property
    def peer(self) -> Peer:
        return self.login.peer

    @property
    def name(self) -> str:
        return self.login.name

    @property
    def is_spectator(self) -> bool:
        return self.login.is_spectator

    def kick(self, reason: Reason) -> None:
        """A child leaves alone. The first player takes the whole connection along. It overrules a move."""
        for seat in (self,) if self.login.local else self.peer.seats.values():
            if seat.cancel_move is not None and seat.leaving is None:
                seat.cancel_move()
                seat.cancel_move = None
                self.peer.closing = self.peer.closing if self.login.local else None
        if self.login.local == 0:
            self.peer.close(reason)
        elif self.leaving is None:
            self.leaving = reason
            self.peer.session.wake()
