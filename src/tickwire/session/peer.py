"""The server's view of a client, and of the players that it holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tickwire.protocol import BacklogError, Cause, Channels, Connection, Reason
from tickwire.session.rate import RateLimit, call_limit
from tickwire.session.stats import LinkStats
from tickwire.transport import Transport


class Peer:
    """One client program. It lasts through outages: a resume gives it a new `connection` and keeps its channels."""

    # A server visits every peer several times a tick, and with slots each visit waits for memory once less.
    __slots__ = (
        "__dict__", "__weakref__", "calls", "channels", "closing", "connected", "connection", "deadline", "held_until",
        "loaded", "messages", "net_speed_bytes_s", "nonce", "seats", "ticket", "transport",
    )  # fmt: skip

    def __init__(self, connection: Connection, transport: Transport, now: float) -> None:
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
        self.messages: RateLimit | None = None
        """For all its channels together, from its first message on."""
        self.closing: Reason | None = None
        self.deadline = now + limits.login_s
        """For the login or the loading of a map."""
        self.held_until = 0.0
        self.nonce = b""
        """Set once the hello has passed."""
        self.ticket = b""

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

    @property
    def stats(self) -> LinkStats:
        return LinkStats.of(self.connection)


@dataclass(eq=False)
class Login:
    """A request for a seat. Everything in it but `address` is the client's own claim."""

    name: str
    token: str
    options: dict[str, Any]
    peer: Peer = field(repr=False)
    local: int = 0
    """0, or the number of a split-screen child."""
    identity: Any = None
    """Who this is. A login with the identity of a held seat takes that seat over, even on a full server.

    It starts as `(name, token)`, or as None if either is empty. `on_login` may set it, say to an account id.
    """

    seats: Mapping[int, Seat] = field(default_factory=dict, repr=False)

    @property
    def held_seat(self) -> Seat | None:
        """The seat that this login would take over, as its `identity` is now."""
        held = (s for s in self.seats.values() if s.login.identity == self.identity and s.peer is not self.peer)
        return None if self.identity is None else next((seat for seat in held if not seat.leaving), None)

    @property
    def returning(self) -> Any:
        """The `Player` that this login would take over, as after a restart of their program; or None for a stranger."""
        return self.held_seat and self.held_seat.player

    @property
    def address(self) -> Any:
        return self.peer.connection.path.address


@dataclass(eq=False)
class Seat:
    """One player's place in the game."""

    id: int
    """Counts up from 1, and is never reused."""
    login: Login
    data: Any
    """What the game's `on_login` returned."""
    joins: int = 0
    """How many maps it has joined."""
    map_serial: int = -1
    suspended: bool = False
    leaving: Reason | None = None
    player: Any = None
    """The game's `Player`, once the seat has joined: for services that cannot import replication."""

    @property
    def peer(self) -> Peer:
        return self.login.peer

    @property
    def name(self) -> str:
        return self.login.name

    def kick(self, reason: Reason) -> None:
        """A child leaves alone. The first player takes the whole connection along."""
        if self.login.local == 0:
            self.peer.close(reason)
        elif self.leaving is None:
            self.leaving = reason
