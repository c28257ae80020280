"""`Game`: what a game declares, and the rules that its server runs."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from tickwire.calls.declaring import call_of
from tickwire.calls.handlers import handler_names
from tickwire.errors import DeclarationError, Refused, UsageError
from tickwire.logs import get_logger
from tickwire.prediction import Prediction
from tickwire.protocol import Cause, Reason
from tickwire.replication import Replication
from tickwire.saves import Saved, freeze, note_class_variables
from tickwire.schema import Message
from tickwire.schema.mistakes import refuse_async, refuse_misspelt_hooks, refuse_options_in_body
from tickwire.session import Blueprint, Clock, Login, Seat, ServerHalf, ServerSession, Service
from tickwire.world import Actor, Catalog, Player, World

S = TypeVar("S", bound=ServerHalf)
MAX_TICK_RATE = 1000
log = get_logger("tickwire")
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


class Game:
    """Subclass it, list what travels, and override the hooks that you need. Hooks run on the server alone.

    A subclass adds to the `actors`, `messages` and `services` of its base; a service replaces one of the same name.
    One that adds nothing is the same game on the wire, so it is the place for rules that clients must not ship.
    """

    __blueprint__: ClassVar[Blueprint] = Blueprint("Game", 30, 64, ())
    __declared__: ClassVar[tuple[Sequence[Any], Sequence[Any], Sequence[Service[Any, Any]]]] = (), (), ()
    __handlers__: ClassVar[Mapping[type[Message], Sequence[str]]] = {}
    __rules__: Rules | None = None

    def __init_subclass__(
        cls,
        actors: Sequence[type[Actor]] = (),
        messages: Sequence[type[Message]] = (),
        services: Sequence[Service[Any, Any]] = (),
        tick_rate: float | None = None,
        max_players: int | None = None,
        **unknown: None,
    ) -> None:
        name = cls.__name__
        if unknown:
            known = "actors, messages, services, tick_rate, max_players"
            raise DeclarationError(f"{name}: {min(unknown)}= is not an option of a game; there are {known}")
        _check_body(cls)
        tick_rate = cls.__blueprint__.tick_rate if tick_rate is None else tick_rate
        max_players = cls.__blueprint__.max_players if max_players is None else max_players
        if type(tick_rate) not in (int, float) or not 0 < tick_rate <= MAX_TICK_RATE:
            raise DeclarationError(f"{name}: tick_rate must be above 0 and at most {MAX_TICK_RATE}, not {tick_rate!r}")
        if type(max_players) is not int or max_players < 1:
            raise DeclarationError(f"{name}: max_players must be a positive whole number, not {max_players!r}")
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
        cls.__blueprint__ = Blueprint(name, rate, max_players, (Clock(), replication, prediction, *others))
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
        """
        _rules_of(self).change_map(name, dict(settings or {}), set(keep))

    def save(self) -> bytes:
        """As `Server.save`, for the game's own code."""
        return freeze(_rules_of(self).session)()

    @classmethod
    def load_map(cls, name: str) -> Any:
        """Runs on both sides; the result is `world.map`. On a client it may return a future, or be `async`."""
        return None

    def on_start(self) -> None:
        """The map is loaded and nobody has joined it: when the server starts, and after each `change_map`."""

    def on_restore(self) -> None:
        """In place of `on_start`, when the server starts from a save. The world is back, and its players are away."""

    def on_migrate(self, saved: Saved) -> None:
        """An actor or a struct in the save no longer fits the game. Edit `saved.values`, or call `saved.drop()`."""

    def on_login(self, login: Login) -> Any:
        """Raise `Refused("why")` to turn someone away. It may be `async`, or return a future.

        The result is `player.data`.
        """

    def on_join(self, player: Player) -> None:
        """The player has loaded the map. If this raises, they are closed; raise `Refused("why")` to say why."""

    def on_tick(self, dt: float) -> None:
        """After this tick's calls, `simulate` and `step`, and before anything is sent."""

    def on_message(self, player: Player, message: Message) -> None:
        """A client sent one of the game's `messages`, and no method marked `@tickwire.on_message` takes it."""

    def on_disconnect(self, player: Player) -> None:
        """The player's link is down. Their seat and actors are held until `on_resume` or `on_leave`."""

    def on_resume(self, player: Player) -> None:
        """The player is back: after an outage, or on a server that was started from a save."""

    def on_leave(self, player: Player) -> None:
        """The player is gone for good. Afterwards, the actors that they still own despawn."""

    def on_drain(self, seconds: float) -> None:
        """`tickwire serve` was told to stop. Nobody new gets in, and it closes within `seconds`: warn the players."""

    def on_close(self) -> None:
        """The server is closing. `on_leave` has run for everyone, but the players and their actors are still there."""


def _check_body(cls: type[Game]) -> None:
    # The other options are likely names for a game's own lists.
    refuse_options_in_body(cls, ("tick_rate", "max_players"))
    refuse_async(cls, [name for name in vars(Game) if name.startswith("on_") and name != "on_login"])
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


def _is_overridden(game: Game, hook: str) -> bool:
    return getattr(getattr(game, hook), "__func__", None) is not getattr(Game, hook)


def _handlers_of(game: Game) -> dict[type[Any], list[Callable[[Player, Message], object]]]:
    """For each class of message that clients may send."""
    marked = game.__handlers__
    takes_the_rest = not marked or (
        _is_overridden(game, "on_message") and not any("on_message" in names for names in marked.values())
    )
    names = {cls: ["on_message"] for cls in game.__declared__[1] if takes_the_rest} | dict(marked)
    return {cls: [getattr(game, name) for name in each] for cls, each in names.items()}


class Rules(ServerHalf):
    """Calls a game's hooks. As the last half, it finds every service ready, and is first to hear of an ending."""

    def __init__(self, game: Game, session: ServerSession) -> None:
        self._game, self.session = game, session
        self._replication = session.service(Replication)
        self.store, self.world = self._replication.store, self._replication.world
        self._started = self._hinted = self._is_restored = False
        game.__rules__, self.store.rules = self, game
        note_class_variables(self.store)
        self._replication.calls.handlers = _handlers_of(game)
        self._replication.on_seatless_leave = lambda player: session.guard(game.on_leave, player)

    @property
    def checks_logins(self) -> bool:
        return _is_overridden(self._game, "on_login")

    def on_start(self) -> None:
        self._started = True
        if not self._is_restored:
            self._game.on_start()
            return
        for actor in list(self.store.actors.values()):
            if actor.alive:
                actor.on_restore()
        self._game.on_restore()

    def restore(self, state: None) -> None:
        self._is_restored = True

    def change_map(self, name: str, settings: dict[str, Any], keep: set[Actor]) -> None:
        self.session.change_map(name, settings)
        self.store.timers.clear()
        self.world.despawn_many([actor for actor in self.world.all() if actor not in keep and actor.net.parent is None])
        for actor in self.world.all():  # Wherever the game puts it in the new map, it did not go there.
            actor.net.teleport()
        self._game.on_start()
        for player in self._replication.stand_ins:
            self.session.guard(self._game.on_join, player)

    def _tell(self, hook: Any, seat: Seat) -> None:
        if (player := self._replication.player_of(seat)) is not None:
            self.session.guard(hook, player)

    def on_join(self, seat: Seat) -> None:
        if (player := self._replication.player_of(seat)) is None:
            return
        if seat.absentee is not None:
            self.session.guard(self._game.on_resume, player)
            if seat.absentee.map_serial == seat.map_serial:
                return
        for actor in player.__handle__.owned:  # Kept from the last map, it is about to be put in its place.
            actor.net.teleport()
        try:
            self._game.on_join(player)
        except Refused as refusal:
            seat.kick(Reason(str(refusal) or "refused", Cause.REFUSED))
        except Exception as error:  # Half set up, the player would sit in a game that does not work.
            self.session.guard.report(error, f"{type(self._game).__name__}.on_join")
            seat.kick(Reason("the server failed while setting this player up", Cause.ERROR))
        handle = player.__handle__
        is_blind = handle.chosen_viewpoints is None and not handle.viewpoints and self.store.catalog.uses_distance
        if is_blind and not self._hinted and any(actor.__spec__.layout.position for actor in handle.owned):
            self._hinted = True
            log.warning("%r has no pawn and no viewpoint, so sees nothing that has relevant_within; set one", player)

    def on_suspend(self, seat: Seat) -> None:
        self._tell(self._game.on_disconnect, seat)

    def on_resume(self, seat: Seat) -> None:
        self._tell(self._game.on_resume, seat)

    def on_leave(self, seat: Seat) -> None:
        self._tell(self._game.on_leave, seat)

    def on_drain(self, seconds: float) -> None:
        self._game.on_drain(seconds)

    def simulate(self) -> None:
        self.store.run_timers()
        self.session.guard(self._game.on_tick, self.session.tick_s)

    def on_close(self) -> None:
        if self._started:
            self.session.guard(self._game.on_close)


class RulesService(Service[Rules, Any]):
    name = "rules"

    def __init__(self, game: Game) -> None:
        self._game = game

    def server(self, session: ServerSession) -> Rules:
        return Rules(self._game, session)
