"""`Client`: one program's connection to a game."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeVar, TypeVarTuple, overload

from tickwire.errors import LimitError, UsageError
from tickwire.game import Game, blueprint_of
from tickwire.kernels import say_if_interpreted
from tickwire.prediction import Prediction
from tickwire.protocol import Cause, Reason
from tickwire.relay.address import dial_code, with_options
from tickwire.replication import Replication
from tickwire.schema import Input, Message, check_message_size
from tickwire.session import ChildLeft, ClientHalf, ClientSession, Clock, Credentials, Event, LinkStats, Service
from tickwire.session.control import MAX_CHILDREN
from tickwire.session.service import check_local
from tickwire.session.wishes import NewMatch, QuickMatch, wish_of
from tickwire.spelling import SpellChecked
from tickwire.transport import Network, Platform
from tickwire.transport.platform import client_platform
from tickwire.world import Actor, Player, World

A = TypeVar("A", bound=Actor)
C = TypeVar("C", bound=ClientHalf)
T = TypeVar("T", bound=Event | Message)
Ts = TypeVarTuple("Ts")
UNSEEN_S = 0.5
MAX_UNSEEN_EVENTS = 100_000


class LocalPlayer(SpellChecked):
    """One player at this machine. A `Client` is the first; `Client.add_player` makes more, for split screen."""

    __synonyms__ = {"input": "controls", "inputs": "controls"}

    def __init__(self, session: ClientSession, local: int) -> None:
        self.session = session
        """What services are given. A game has no need of it."""
        self.local = local
        self._has_left = False
        """If so, `local` may be another player's by now."""
        self._replication = session.service(Replication)
        self._prediction = session.service(Prediction)

    @property
    def world(self) -> World:
        """All the players at one machine share it."""
        return self._replication.world

    @property
    def player(self) -> Player | None:
        """None until joined, and after a child has left."""
        return None if self._has_left else self._replication.replica.locals.get(self.local)

    @property
    def controls(self) -> Input | None:
        """Set it each frame. It holds until it is set again, except for `press` fields, which count in one tick.

        A `press` field that is set counts in the next tick, even if it is unset before then. A tick has one input, so
        presses of one field between two ticks count as one, with the last value. Where each must count, send a running
        total in a plain `int` field, and act when it passes the highest so far.

        When an input is missing, the server repeats the last one without its presses. After `Prediction.repeat_s`, it
        uses the input's defaults.

        An input with a press that reaches the server up to a second late still runs, whole, with the aim and the view
        that it was made with. It takes one tick from the present input, whose own presses then run late. It waits while
        the present input presses every field that it does, so a shot goes before a `press` that is set in every tick.
        """
        return None if self._has_left else self._prediction.controller(self.local).controls

    @controls.setter
    def controls(self, controls: Input | None) -> None:
        if not self._has_left:
            if isinstance(controls, Input) and controls.__kind__.recursive:
                check_message_size(controls.__kind__, controls, self.session.limits, to_server=True, reliable=False)
            self._prediction.controller(self.local).set(controls)

    def mine(self, cls: type[A]) -> A | None:
        """As `world.mine`, for this player."""
        return None if self._has_left else self._replication.store.mine(cls, self.local)

    def send(self, message: Message, reliable: bool = True) -> None:
        """It arrives at the game's `on_message`. Before the join, reliable ones wait for it."""
        if self._has_left:
            raise UsageError("this split-screen player has left; add_player makes a new one")
        self._replication.calls.send_message(self.local, message, reliable)


class Child(LocalPlayer):
    """A split-screen player."""

    def leave(self) -> None:
        """Give up this seat, after what it has sent since it joined. The event `ChildLeft` follows."""
        if not self._has_left:
            self.session.log_out(self.local)


class Client(LocalPlayer):
    """It starts connecting at once, and does all its work in `update`.

    `name`, `token` and `options` go to `Game.on_login`. `net_speed_bytes_s` caps the state that the server sends.

    On a `MatchServer` it asks for a quick match, unless it is given a `match` or a `code`. With `spectate` it only
    watches, and has no `player`.

    With a relay's URL it needs the host's `code`. `direct=False` keeps it on the relay, which hides its address.
    `map_port=True` is as for `Server`.

    To host from a player's machine, make a `Server` and a `Client` in one process, and update both in each frame. A
    connection follows a change of the client's address by itself.

    A spectator that gives no `code` watches the fullest public match.
    """

    def __init__(
        self,
        game: type[Game],
        url: str,
        *,
        name: str = "",
        token: str = "",
        options: Mapping[str, Any] | None = None,
        match: NewMatch | QuickMatch | None = None,
        code: str | None = None,
        spectate: bool = False,
        clock: Callable[[], float] | None = None,
        network: Network | None = None,
        services: Sequence[Service[Any, Any]] = (),
        net_speed_bytes_s: int | None = None,
        direct: bool = True,
        map_port: bool = False,
        platform: Platform | None = None,
    ) -> None:
        url, code = dial_code(with_options([url], direct, map_port)[0], code)
        blueprint, credentials = blueprint_of(game), Credentials.of(name, token, options)
        credentials = dataclasses.replace(credentials, wish=wish_of(match, code, spectate))
        check_local(services)
        platform = platform or client_platform(clock)
        if platform.has_udp:  # A page has no kernels.
            say_if_interpreted()
        platform.conditions.set(network)
        session = ClientSession(blueprint, url, platform, credentials, game.load_map, net_speed_bytes_s)
        session.start(services)
        super().__init__(session, 0)
        self._children: dict[int, Child] = {}
        self._undelivered: list[Event] = []
        self._updated_at = math.inf
        self.on(ChildLeft, self._forget_child)
        platform.watch_over(
            self._update_unseen, lambda is_unloading: session.leave_page() if is_unloading else self.close()
        )

    @property
    def connected(self) -> bool:
        """False before the server has answered, during an outage, and after the end."""
        return self.session.connected

    @property
    def reason(self) -> Reason | None:
        """Why it ended, once it has."""
        return self.session.reason

    @property
    def code(self) -> str | None:
        """What friends type to join it, through a relay or on a `MatchServer`. None until it has a seat."""
        session, guest = self.session, self.session.dialer.guest
        return session.code or (guest.relay.code if guest is not None and session.player_ids else None)

    @property
    def spectating(self) -> bool:
        """Whether it is a spectator, and the match has arrived in its `world`."""
        return self._replication.is_watching and self.reason is None

    @property
    def progress(self) -> float:
        """For a loading screen: how much of what this client should see has arrived, from 0 to 1."""
        return self._replication.progress

    @property
    def server_time_s(self) -> float:
        """The estimate of the match's clock: the seconds that it has run, pauses included. It is 0 until known.

        On a `MatchServer`, each match has its own. It goes backwards only at a move to another match, or a restore.
        """
        return self.session.service(Clock).time_s

    @property
    def stats(self) -> LinkStats:
        """The link's figures, and each service's."""
        return self.session.stats

    @property
    def network(self) -> Network | None:
        """An emulated network for this client's link. It can be changed at any time."""
        return self.session.platform.conditions.default

    @network.setter
    def network(self, network: Network | None) -> None:
        self.session.platform.conditions.set(network)

    def service(self, cls: type[Service[Any, C]]) -> C:
        """The client half of a service."""
        return self.session.service(cls)

    @overload
    def on(self, what: type[T], handler: Callable[[T], object], *, drawn: bool = False) -> None: ...
    @overload
    def on(self, what: Callable[[*Ts], None], handler: Callable[[*Ts], object], *, drawn: bool = False) -> None: ...
    def on(self, what: Any, handler: Callable[..., object], *, drawn: bool = False) -> None:
        """Call `handler` during `update`: with the actor and arguments of an RPC, or with an event or message.

        With `drawn`, an RPC, a message, `Spawned` or `Despawned` waits until `world.drawn` shows that moment.

        An RPC always comes from the server, and is sent again if it is lost. So even a drawn RPC can trail the picture,
        and find its actor further on. Pass the place of an effect as an argument.
        """
        self._replication.replica.calls.on(what, handler, drawn)

    def on_change(self, cls: type[A], field: str, handler: Callable[[A, Any], object], *, drawn: bool = False) -> None:
        """Call `handler(actor, old)` when the server changes a field; with `drawn`, when the picture shows that.

        With `drawn`, it follows the prediction of a predicted actor, and the field reads as that change left it, unless
        it is a list, a dict or a set.
        """
        self._replication.replica.publisher.listen(cls, field, handler, drawn)
        if drawn:
            self._prediction.watch_predicted_fields()

    def add_player(self, name: str = "", token: str = "", options: Mapping[str, Any] | None = None) -> Child:
        """Log in another player on this connection, for split screen. `Joined` or `ChildLeft` follows.

        A client can add four. The server sees each as an ordinary player, with their own viewpoint. The shared `world`
        holds what any of them may see, and `update` serves them all. When the first player leaves, they all do.

        On a `MatchServer`, those who are added before the first `update` get seats together with the client.
        """
        if self.session.is_spectator:
            raise UsageError("a spectator's client takes no players")
        local = next((n for n in range(1, MAX_CHILDREN + 1) if n not in self._children), None)
        if local is None:
            raise LimitError(f"a connection holds at most {MAX_CHILDREN} split-screen players beside its own")
        self.session.log_in(local, Credentials.of(name, token, options))
        self._children[local] = Child(self.session, local)
        return self._children[local]

    def _forget_child(self, event: ChildLeft) -> None:
        if event.local in self._children:
            self._children.pop(event.local)._has_left = True

    def update(self) -> list[Event]:
        """Receive, predict and send. Call it once a frame; it never blocks. Returns what has happened since."""
        self._update()
        self._updated_at = self.session.now
        events, self._undelivered = self._undelivered, []
        return events

    def _update(self) -> None:
        events = self.session.update()
        self._replication.replica.calls.deliver(events)
        self._undelivered += events
        self.session.guard.raise_pending()

    def _update_unseen(self) -> None:
        """So that a hidden tab keeps its seat, whatever its loop waits for. The events wait for the next `update`."""
        now = self.session.platform.clock()
        if now - self._updated_at > UNSEEN_S and now - self.session.now > UNSEEN_S / 10:
            self._update()
            if len(self._undelivered) > MAX_UNSEEN_EVENTS:
                self.session.close(Reason("the game was left in the background for too long", Cause.TOO_SLOW))

    def keep_alive(self) -> None:
        """Call this every second or so from code that blocks for longer than the timeout, such as a level load."""
        self.session.keep_alive()

    def close(self, reason: str = "the player left") -> None:
        """Deliver what is queued and the reason, then free the socket. Closing twice is safe."""
        self.session.close(Reason(reason, Cause.CLOSED))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
