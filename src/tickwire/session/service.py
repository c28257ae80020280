"""The seam for features. A feature is a `Service`, with a half on the server and a half on each client."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tickwire.errors import DeclarationError, ProtocolError, UsageError
from tickwire.protocol import ChannelSpec
from tickwire.schema import fingerprint
from tickwire.schema.records import describing_samples
from tickwire.session.events import Event

if TYPE_CHECKING:
    from tickwire.session.client import ClientSession
    from tickwire.session.peer import Login, Peer, Seat
    from tickwire.session.promises import Guest
    from tickwire.session.server import ServerSession

MAX_CHANNELS = 250
_REGULAR_HOOKS = ("receive", "input", "simulate", "idle", "settle", "capture", "send")


class Half:
    """What both halves have. Halves are called in the order of their services; when something ends, in reverse."""

    def on_start(self) -> None:
        """Every half exists now, so this is the place to look up another service."""

    def receive(self) -> None:
        """Once an update, after what arrived was handed out. What is sent here leaves in the same update."""

    def on_map(self) -> None:
        """The session's `map_name` and `map` are new."""

    def on_close(self) -> None:
        """The server or client is closing. What is sent here is still delivered."""

    def stats(self) -> Mapping[str, Any]:
        """Figures for `stats.services`, as JSON."""
        return {}


class ServerHalf(Half):
    """A service's part on the server. On a `MatchServer`, `Service.server` makes one for each match.

    `receive` is called in each update. Each tick then has the phases `input`, `simulate` (in a pause, `idle`),
    `settle`, `capture` and `send`. A player comes by `on_connect`, `on_login`, `on_seat` and `on_join`, and goes by
    `on_leave` and `on_disconnect`.

    Every half finishes one phase before any starts the next. Halves are called in the order of their services, and in
    reverse when something ends.
    """

    serves_spectators = False
    """Whether it hears of spectators' seats and messages too. It hears of their logins in any case."""
    is_woken_by_messages = True
    """False if `on_message` leaves nothing for a tick to do."""

    @property
    def may_sleep(self) -> bool:
        """Whether `receive` and a tick's phases have nothing to do, until a client's message or `session.wake()`.

        While every half says so and the world is still, one of many matches skips them.

        A half that overrides one of those hooks keeps its match awake, unless it overrides this too.
        """
        return all(getattr(type(self), hook) is getattr(ServerHalf, hook) for hook in _REGULAR_HOOKS)

    def on_connect(self, peer: Peer) -> None:
        """A peer passed the hello. It holds no seat yet, and may never ask for one."""

    def on_login(self, login: Login) -> None:
        """Raise `Refused` to veto. The game is asked afterwards, and may refuse too."""

    @property
    def checks_logins(self) -> bool:
        """Whether it may turn a login away for who it is. If any half does, strangers cannot reserve seats.

        A half that overrides `on_login` counts as checking. If yours turns nobody away for who they are, set this to
        False.
        """
        return type(self).on_login is not ServerHalf.on_login

    def reserved_seats(self, login: Login) -> int:
        """How many of the free seats this login may not take. Raise `Refused` if it may take none, and say why."""
        return 0

    @property
    def held_seats(self) -> int:
        """How many of the free seats it keeps for players who have yet to log in."""
        return 0

    def on_seat(self, seat: Seat) -> None:
        """A login succeeded, or with `seat.absentee` a player from a save is back. The client is loading the map."""

    def on_join(self, seat: Seat) -> None:
        """The client has loaded the map. This happens again after each change of map."""

    def on_suspend(self, seat: Seat) -> None:
        """The link is down. The seat is held, and reliable messages queue up for it."""

    def on_resume(self, seat: Seat) -> None:
        """The link is back. If the player restarted their program, `seat.peer` is a new one that knows nothing."""

    def on_leave(self, seat: Seat) -> None:
        """The seat is free. It may never have joined."""

    def on_no_show(self, guest: Guest) -> None:
        """A player who was grouped or moved here will not join. The game sees them come and go, without a seat."""

    def on_rematch(self, heir: ServerSession, ids: Mapping[int, int]) -> None:
        """Everyone goes to a new match that takes over this one's code. `ids` has each player's new id by the old."""

    def on_disconnect(self, peer: Peer) -> None:
        """The peer is gone for good, and its seats have left or moved."""

    def on_drain(self, seconds: float) -> None:
        """The server takes nobody new, and closes within `seconds`."""

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        """A message on one of the service's channels. Raise `ProtocolError` to close the peer."""
        raise ProtocolError(f"sent a message on {channel}, which only the server may do")

    def on_small_messages(self, peer: Peer, channel: str, messages: list[bytes]) -> bool:
        """Take several at once, none large enough for `count_values`; or return False to get each by `on_message`."""
        return False

    def save(self) -> Any:
        """What a save must hold of this service beyond its actors, or None. It may be anything that a game can save.

        It is called between ticks, and is copied at once. Raise `SaveError` if something cannot be saved.
        """
        return None

    def restore(self, state: Any) -> None:
        """The world has been read from a save, and `on_start` follows. `state` is what `save` gave, or None."""

    def differences(self, client: ClientSession) -> Iterable[str]:
        """For `assert_converged`: a line for each way in which this service is wrong on a client in this process."""
        return ()

    # The phases of a tick, in order. Every half finishes one before any starts the next.

    def input(self) -> None:
        """Act on what players sent."""

    def simulate(self) -> None:
        """Advance the world by `tick_s`."""

    def idle(self) -> None:
        """In place of `simulate`, while the world is paused."""

    def settle(self) -> None:
        """Follow what the game has done. This is the last chance to write a field that goes out in this tick."""

    def capture(self) -> None:
        """Take note of the world. No game code runs from here on."""

    def send(self) -> None:
        """Tell the clients."""


class ClientHalf(Half):
    """A service's part on a client. Each update has the phases `receive`, `simulate` and `send`."""

    def on_connect(self) -> None:
        """The server answered the hello, so channels exist. Until `on_seat`, only `before_login` ones may be used."""

    def on_clock(self, time_s: float) -> None:
        """The server has told its time: with `on_connect`, or later if it first had to find a match."""

    def on_seat(self, local: int, player_id: int) -> None:
        """A login succeeded. `local` is 0 for the client's own player, and counts up for split screen."""

    def on_leave(self, local: int) -> None:
        """A split-screen player was refused or removed."""

    def on_suspend(self) -> None:
        """The link is down, and the client is reconnecting."""

    def on_resume(self) -> None:
        """The link is back, with every reliable channel where it left off."""

    def on_restore(self) -> None:
        """In place of `on_resume`: the server restarted from a save, or the client was moved to another match.

        Forget all that came from it. The channels are new, and `on_connect`, `on_map` and `on_seat` follow.
        """

    def on_disconnect(self) -> None:
        """The session is over."""

    def on_message(self, channel: str, data: bytes) -> None:
        """A message on one of the service's channels. Raise `ProtocolError` to close the connection."""

    def simulate(self) -> None:
        """Once an update, after `receive`."""

    def send(self) -> None:
        """Once an update, last."""


S = TypeVar("S", bound=ServerHalf, covariant=True)
C = TypeVar("C", bound=ClientHalf, covariant=True)


class Service(Generic[S, C]):
    """A feature's settings. It keeps no state, because one object serves every server and client of a game.

    One that speaks on the wire is declared on the game class, so that both sides have it. A local one, which has
    no channels, may instead be given to a `Server` or a `Client`.
    """

    name: str
    channels: Sequence[ChannelSpec] = ()
    """Their names are shared by all services, so start them with the service's name."""
    optional = False
    """Whether clients can do without it. It then stays out of the fingerprint, and may be given to a `Server`."""
    is_shared = False
    """Whether a `MatchServer` runs one half for all its matches, at the entrance, and not one in each.

    That half has no world. It sees each login before a match is chosen, and the seats of every match. `game.service`
    finds it. What it saves must be plain data.
    """

    def describe(self) -> dict[str, Any]:
        """What both sides must agree on, as JSON. It enters the fingerprint."""
        return {}

    def needs(self) -> Sequence[Service[Any, Any]]:
        """Services that are added before this one, with these settings, unless the game declares its own."""
        return ()

    def check(self, blueprint: Blueprint) -> None:
        """Raise `DeclarationError` if it does not fit the game that it is declared on."""

    def replay(self, world: Any, time_s: Callable[[], float]) -> Callable[[bool], Iterable[Event]] | None:
        """A replay is about to play in `world`, with no halves. `time_s` gives the server's time that it shows.

        It may return a function to be called as the replay moves. That is told whether the move was a seek, and
        returns events for the game.
        """
        return None

    def server(self, session: ServerSession) -> S | None:
        """Make the server's half, if it has one."""
        return None

    def entrance(self, session: ServerSession) -> ServerHalf | None:
        """Make its half at the entrance of a `MatchServer`, where there is no world.

        That half sees each login before a match is chosen, and hears of the seats of every match.
        """
        return self.server(session) if self.is_shared else None

    def client(self, session: ClientSession) -> C | None:
        """Make a client's half, if it has one."""
        return None


@dataclass(frozen=True)
class Blueprint:
    """All that a session needs to know of a game."""

    name: str
    tick_rate: float
    max_players: int
    services: Sequence[Service[Any, Any]]
    version: str = ""
    max_spectators: int | None = None

    def __post_init__(self) -> None:
        for what, names in (
            ("service", [service.name for service in self.services]),
            ("channel", [channel.name for channel in self.channels]),
        ):
            if twice := [name for name in names if names.count(name) > 1]:
                raise DeclarationError(f"{self.name} has the {what} {twice[0]!r} twice")
        if len(self.channels) > MAX_CHANNELS:
            raise DeclarationError(f"{self.name} has {len(self.channels)} channels; the most is {MAX_CHANNELS}")

    @cached_property
    def channels(self) -> list[ChannelSpec]:
        return [channel for service in self.services for channel in service.channels]

    @cached_property
    def description(self) -> dict[str, Any]:
        return self._describe()

    @cached_property
    def description_for_learners(self) -> dict[str, Any]:
        """For a client that has no declarations, such as a page, and so cannot call a `default_factory`."""
        with describing_samples():
            return self._describe()

    def _describe(self) -> dict[str, Any]:
        return {
            "tick_rate": self.tick_rate,
            "services": {s.name: s.describe() for s in self.services if not s.optional},
        }

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.description)


H = TypeVar("H", bound=Half)


class Halves(Generic[H]):
    """The running halves on one side, in order."""

    def __init__(self) -> None:
        self.all: list[H] = []
        self.by_channel: dict[str, H] = {}
        self._services: list[Service[Any, Any]] = []
        self._having: dict[str, list[H]] = {}

    def add(self, service: Service[Any, Any], half: H | None) -> None:
        if half is not None:
            self.all.append(half)
            self._having.clear()
            self._services.append(service)
            self.by_channel.update({channel.name: half for channel in service.channels})

    def having(self, hook: str) -> list[H]:
        """Those that override a hook of a server's half."""
        if hook not in self._having:
            nothing = getattr(ServerHalf, hook)
            self._having[hook] = [
                half for half in self.all if getattr(getattr(half, hook), "__func__", 0) is not nothing
            ]
        return self._having[hook]

    def may_sleep(self) -> bool:
        if "may_sleep" not in self._having:
            halves: list[Any] = self.all
            self._having["may_sleep"] = [
                h for h in halves if type(h).may_sleep is not ServerHalf.may_sleep or not h.may_sleep
            ]
        doubtful: list[Any] = self._having["may_sleep"]
        return all(half.may_sleep for half in doubtful)

    def find(self, cls: type[Service[Any, Any]]) -> Any:
        for service, half in zip(self._services, self.all, strict=True):
            if isinstance(service, cls):
                return half
        raise UsageError(f"{cls.__name__} is not running here; add {cls.__name__}() to services=[...]")

    def by_name(self) -> dict[str, H]:
        return {service.name: half for service, half in zip(self._services, self.all, strict=True)}

    def stats(self) -> dict[str, Mapping[str, Any]]:
        return {name: half.stats() for name, half in self.by_name().items()}


def check_local(services: Sequence[Service[Any, Any]]) -> None:
    for service in services:
        if not isinstance(service, Service):
            raise DeclarationError(f"services= takes Service objects, not {service!r}")
        if service.channels and not service.optional:
            name = type(service).__name__
            raise DeclarationError(f"{name} speaks on the wire, so declare it on the game: services=[{name}(...)]")
