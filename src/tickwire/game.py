"""`Game`: what a game declares, and the rules that its server runs."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tickwire.calls.declaring import call_of
from tickwire.calls.handlers import handler_names
from tickwire.errors import DeclarationError, UsageError
from tickwire.matches import Match, Queue
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.saves import Saved, freeze
from tickwire.schema import Message
from tickwire.schema.mistakes import refuse_async, refuse_misspelt_hooks, refuse_options_in_body
from tickwire.session import Blueprint, Clock, Login, ServerHalf, Service
from tickwire.session.control import MAX_VERSION_LENGTH
from tickwire.world import Actor, Catalog, Player, World

if TYPE_CHECKING:
    from tickwire.rules import Rules

S = TypeVar("S", bound=ServerHalf)
G = TypeVar("G", bound="Game")
MAX_TICK_RATE = 1000
_MAY_BE_ASYNC = "on_login", "on_enqueue"
_SYNONYMS = {
    name: hook
    for hook, names in {
        "on_start": "on_init on_create on_begin on_map on_map_loaded",
        "on_restore": "on_load on_loaded on_restored",
        "on_login": "on_auth on_authenticate",
        "on_join": "on_connect on_connected on_player_join on_player_joined",
        "on_tick": "on_update on_step",
        "on_resume": "on_reconnect on_reconnected",
        "on_leave": "on_left on_quit on_player_leave on_player_left",
        "on_close": "on_stop on_shutdown on_dispose",
    }.items()
    for name in names.split()
}
"""What other libraries, or tickwire's events, call the hooks."""


class _OwnMatch:
    """Unlike a property, it gives way to a game that has a `self.match` of its own."""

    def __get__(self, game: G | None, owner: type) -> Match[G]:
        match: Any = self if game is None else _rules_of(game).match
        return match  # type: ignore[no-any-return]


class Game:
    """Subclass it, list what travels, and override the hooks that you need. Hooks run on the server alone.

    A subclass adds to the `actors`, `messages` and `services` of its base; a service replaces one of the same name.
    One that adds nothing is the same game on the wire, so it is the place for rules that clients must not ship.

    `max_players` is 64 by default. `max_spectators` is 16 for a match of a `MatchServer`, and 0 on a `Server`. A client
    whose `version` differs from the server's is refused with `Cause.VERSION`, before anything else is compared.
    """

    __blueprint__: ClassVar[Blueprint] = Blueprint("Game", 30, 64, ())
    __declared__: ClassVar[tuple[Sequence[Any], Sequence[Any], Sequence[Service[Any, Any]]]] = (), (), ()
    __handlers__: ClassVar[Mapping[type[Message], Sequence[str]]] = {}
    __rules__: Rules | None = None
    match = _OwnMatch()
    """This game's `Match`: its code, its door, and the way to another. It exists from `on_start` on."""

    def __init_subclass__(
        cls,
        actors: Sequence[type[Actor]] = (),
        messages: Sequence[type[Message]] = (),
        services: Sequence[Service[Any, Any]] = (),
        tick_rate: float | None = None,
        max_players: int | None = None,
        max_spectators: int | None = None,
        version: str | None = None,
        **unknown: None,
    ) -> None:
        name = cls.__name__
        if unknown:
            known = "actors, messages, services, tick_rate, max_players, max_spectators, version"
            raise DeclarationError(f"{name}: {min(unknown)}= is not an option of a game; there are {known}")
        _check_body(cls)
        tick_rate = cls.__blueprint__.tick_rate if tick_rate is None else tick_rate
        max_players = cls.__blueprint__.max_players if max_players is None else max_players
        if type(tick_rate) not in (int, float) or not 0 < tick_rate <= MAX_TICK_RATE:
            raise DeclarationError(f"{name}: tick_rate must be above 0 and at most {MAX_TICK_RATE}, not {tick_rate!r}")
        if type(max_players) is not int or max_players < 1:
            raise DeclarationError(f"{name}: max_players must be a positive whole number, not {max_players!r}")
        max_spectators = cls.__blueprint__.max_spectators if max_spectators is None else max_spectators
        version = cls.__blueprint__.version if version is None else version
        if max_spectators is not None and (type(max_spectators) is not int or max_spectators < 0):
            raise DeclarationError(f"{name}: max_spectators must be a whole number, or 0, not {max_spectators!r}")
        if not (isinstance(version, str) and len(version) <= MAX_VERSION_LENGTH and version.isprintable()):
            raise DeclarationError(f'{name}: version takes a short str, as in version="1.1", not {version!r:.80}')
        for option, listed in (("actors", actors), ("messages", messages), ("services", services)):
            if not isinstance(listed, (list, tuple)):
                raise DeclarationError(f"{name}: {option}= takes a list, not {listed!r}")
        for service in services:
            if not isinstance(service, Service):
                hint = f"; write {service.__name__}()" if isinstance(service, type) else ""
                raise DeclarationError(f"{name}: {service!r} in services=[...] is not a Service{hint}")
        base_actors, base_messages, base_services = cls.__declared__
        replaced = {service.name for service in services}
        actors, messages = [*base_actors, *actors], [*base_messages, *messages]
        services = [*(service for service in base_services if service.name not in replaced), *services]
        cls.__declared__ = actors, messages, services
        prediction = next((service for service in services if isinstance(service, Prediction)), Prediction())
        replication = Replication(Catalog(name, actors, messages, tick_rate, prediction.history_s))
        cls.__handlers__ = handler_names(cls, messages)
        others = [service for service in services if service is not prediction]
        declared = {service.name for service in others}
        needed = {need.name: need for service in others for need in service.needs() if need.name not in declared}
        others = [*needed.values(), *others]
        rate = int(tick_rate) if tick_rate == math.floor(tick_rate) else tick_rate
        everything = (Clock(), replication, prediction, *others)
        cls.__blueprint__ = Blueprint(name, rate, max_players, everything, version, max_spectators)
        for actor in actors:
            if missing := set(actor.__needs__) - {service.name for service in others}:
                raise DeclarationError(f"{name}: {actor.__name__} needs the {min(missing)} service in services=[...]")
        for service in others:
            service.check(cls.__blueprint__)

    @property
    def world(self) -> World:
        """It exists from `on_start` on."""
        return _rules_of(self).world

    def service(self, cls: type[Service[S, Any]]) -> S:
        """The server half of one of the game's services."""
        return _rules_of(self).session.service(cls)

    def change_map(self, name: str, settings: Mapping[str, Any] | None = None, keep: Iterable[Actor] = ()) -> None:
        """Move everyone to another map, on the same connections.

        Timers are cancelled, and every actor but those in `keep` despawns. Then `on_start` runs again, and `on_join`
        for each player once they have loaded.

        On a client, a kept actor is left out of `world.drawn` until the picture has its place on the new map. The
        server sends that place once the client has loaded the map, and the actor's fields and `smoothed` then move
        together.
        """
        _rules_of(self).change_map(name, dict(settings or {}), set(keep))

    def save(self) -> bytes:
        """As `Server.save`, for the game's own code.

        Call it from a call, a timer or `on_tick`. What that function does afterwards is not in the save, so a repeating
        timer should set its next turn first.
        """
        return freeze(_rules_of(self).session)()

    @classmethod
    def load_map(cls, name: str) -> Any:
        """Runs on both sides; the result is `world.map`. On a client it may return a future, or be `async`."""
        return None

    @classmethod
    def on_enqueue(cls, login: Login) -> Any:
        """In a game with `on_queue`, before a quick match begins to wait. It may be `async`, and raise `Refused`.

        The result, such as the player's skill, is `waiter.data`.

        Join tokens are checked before this hook. If `on_login` sets `login.identity`, set the same here, so that a
        player who restarts gets their seat and not a place in the queue. If you do not, a `Simulation` raises, and a
        server logs it once.
        """

    @classmethod
    def on_queue(cls, queue: Queue) -> None:
        """Override it to group the quick matches of a `MatchServer` by your own rule, with `queue.seat`.

        It runs five times a second while anyone waits.
        """

    def on_start(self) -> None:
        """The map is loaded and nobody has joined it: when the server starts, and after each `change_map`."""

    def on_restore(self) -> None:
        """In place of `on_start`, when the server starts from a save. The world is back, and its players are away.

        Each actor's `on_restore` has already run. No `__init__` but the game's runs, so a plain attribute that is newer
        than the save is not set. Set it here, or give it a default in the body of a class that is not an actor's.

        A restored player's seat is held for `Limits.resume_s`. After that, they stay in the world but no longer count
        towards `max_players`. A kick or a move that was pending at the save is carried out now, with `on_leave`. A
        client whose player is kicked while it is away is told the reason when it finds the server.
        """

    def on_migrate(self, saved: Saved) -> None:
        """An actor or a struct in the save no longer fits the game. Edit `saved.values`, or call `saved.drop()`.

        Dataclasses come here too. When a class variable in the save of a `MatchServer` no longer fits, this runs on a
        game that has no world.
        """

    def on_login(self, login: Login) -> Any:
        """Raise `Refused("why")` to turn someone away. It may be `async`, or return a future.

        The result is `player.data`.

        `on_join` comes at least a round trip later. A newcomer who leaves while loading reaches no further hook, unless
        they were moved, grouped or in a party.

        On a `MatchServer`, each match decides for itself. If one refuses a quick match, up to three more are asked, and
        then a new one, whose answer is final.
        """

    def on_join(self, player: Player) -> None:
        """The player has loaded the map. If this raises, they are closed; raise `Refused("why")` to say why.

        One who was grouped or moved here and never arrives comes too, not `connected`, and leaves at once.

        After a crash, that happens once their seat is no longer held, which takes 40 s by default.
        """

    def on_spectate(self, spectator: Player) -> None:
        """In place of `on_join`, for a spectator. Give them a `viewpoint` or `groups` here, if they need any.

        `on_login` has run for them, with `login.is_spectator` set, and no other hook does. They need a `viewpoint` in a
        game that uses `relevant_within`. `send`, `kick` and `world.show` work as for a player. A spectator has no pawn,
        and is not in `world.players`.
        """

    def on_tick(self, dt: float) -> None:
        """After this tick's calls, `simulate` and `step`, and before anything is sent."""

    def on_message(self, player: Player, message: Message) -> None:
        """A client sent one of the game's `messages`, and no method marked `@tickwire.on_message` takes it."""

    def on_disconnect(self, player: Player) -> None:
        """The player's link is down. Their seat and actors are held until `on_resume` or `on_leave`."""

    def on_resume(self, player: Player) -> None:
        """The player is back: after an outage, or on a server that was started from a save."""

    def on_leave(self, player: Player) -> None:
        """The player is gone for good. Afterwards, the actors that they still own despawn.

        It runs for everyone at a plain `close()`, and for nobody when the server closes to restart from a save.
        """

    def on_drain(self, seconds: float) -> None:
        """`tickwire serve` was told to stop. Nobody new gets in, and it closes within `seconds`: warn the players."""

    def on_close(self) -> None:
        """The server is closing. The players and their actors are still there.

        `on_leave` has run for everyone, unless the server closes to restart from a save. The game then goes on in the
        next server, so release files and connections here, but record no result.
        """


def _check_body(cls: type[Game]) -> None:
    # The other options are likely names for a game's own lists.
    refuse_options_in_body(cls, ("tick_rate", "max_players"))
    refuse_async(cls, [name for name in vars(Game) if name.startswith("on_") and name not in _MAY_BE_ASYNC])
    refuse_misspelt_hooks(cls, [name for name in vars(Game) if name.startswith(("on_", "load_"))], _SYNONYMS)
    if inspect.isfunction(vars(cls).get("load_map")):
        raise DeclarationError(f"{cls.__name__}.load_map runs on clients too, so it needs @classmethod")
    for name, value in vars(cls).items():
        if inspect.isfunction(value) and call_of(value):
            raise DeclarationError(f"{cls.__name__}.{name}: an RPC belongs on an actor; a game has on_message")


def blueprint_of(cls: object) -> Blueprint:
    if not (isinstance(cls, type) and issubclass(cls, Game)) or cls is Game:
        hint = f"; pass the class {type(cls).__name__} itself" if isinstance(cls, Game) else ""
        raise UsageError(f"expected a subclass of tickwire.Game, not {cls!r}{hint}")
    return cls.__blueprint__


def _rules_of(game: Game) -> Rules:
    if game.__rules__ is None:
        raise UsageError(f"this {type(game).__name__} has no world until a Server runs it; start things in on_start")
    return game.__rules__
