"""`World`: the actors and players of a game, as one side knows them."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from random import Random
from typing import TYPE_CHECKING, Any, Self, TypeVar, TypeVarTuple, overload

import numpy as np

from tickwire import collector
from tickwire.errors import ConfigError, FieldError, FieldTypeError, UsageError
from tickwire.schema import Message
from tickwire.schema.numbers import EnumKind
from tickwire.spelling import SpellChecked
from tickwire.world import batches
from tickwire.world.actor import Actor
from tickwire.world.columns import Columns
from tickwire.world.player import Player
from tickwire.world.timers import Timer

if TYPE_CHECKING:
    from tickwire.world.store import Store

A = TypeVar("A", bound=Actor)
Ts = TypeVarTuple("Ts")


class World(SpellChecked):
    """On the server it is the truth. On a client it is what that client has been sent, and is read-only."""

    def __init__(self, store: Store) -> None:
        self.__store__ = store

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def is_server(self) -> bool:
        store = self.__store__
        if store.is_server and store.call.actor is not None:
            store.call.note_question(sys._getframe(1))  # noqa: SLF001
        return store.is_server

    @property
    def tick(self) -> int:
        """The tick being run. On a client, the one being predicted. It stands still while the world is paused."""
        return self.__store__.world_tick

    @property
    def paused(self) -> bool:
        """The server may set it. `simulate`, `step`, timers, `on_tick` and prediction stop; calls and messages run.

        Fields that calls write are still sent, and players come and go. A button that is pressed after a client has
        heard of the pause does nothing.

        A client hears of a pause when it has already predicted a round trip past it, and hears of the end just as late.
        So the inputs that it made before it heard, up to a second's worth, run in the first ticks after the pause.
        Until then, what they spawned stands still, and what they despawned stays away. A drawn `on_change` that they
        caused is neither undone nor repeated. The link's delay also has these effects:

        - Predicted fields show the server's values in a pause. So a predicted actor glides back by a round trip's
          motion, in twice `correction_s`, and forward again at the end. If it ends on the way, its drawn `Despawned`
          waits for it.
        - A client that hears of the end late, through loss, has no inputs for some ticks. The server repeats its last
          one from before the pause, for up to a quarter of a second.
        - A shot that waited, and is judged in `simulate`, finds its target as the pause left it. Only a predicted
          `step` rewinds across a pause, so a projectile that has hit on its shooter's screen still counts.
        - Inputs that waited come after newer ones if the pause was shorter than a round trip. They are dropped if the
          pawn is teleported or replaced meanwhile.
        """
        return self.__store__.is_paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        if not isinstance(paused, (bool, np.bool_)):
            raise FieldTypeError(f"world.paused takes True or False, not {paused!r}")
        self.__store__.pause(bool(paused))

    @property
    def map(self) -> Any:
        """What the game's `load_map` returned."""
        return self.__store__.map

    @map.setter
    def map(self, map: Any) -> None:
        self.__store__.map = map

    @property
    def map_name(self) -> str:
        return self.__store__.map_name

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the server gave along with the map. Editing it, or anything in it, raises `UsageError`."""
        return self.__store__.settings

    @property
    def random(self) -> Random:
        """It repeats in a `Simulation`. No player can foretell it, except in lines that their client predicts.

        Whoever predicts an actor can foretell its rolls, but no others. A roll under `if world.is_server` stays secret,
        as do those in `on_tick`, timers and RPCs.
        """
        store = self.__store__
        return store.random if store.call.actor is None else store.call.dice

    @random.setter
    def random(self, random: Random) -> None:
        self.__store__.random = random

    @property
    def replaying(self) -> bool:
        """True while a client runs `simulate` again for ticks that it has shown, or a replay seeks. Skip effects."""
        return self.__store__.replaying

    @property
    def caller(self) -> Player | None:
        """Inside a server RPC, who called it."""
        return self.__store__.caller

    @property
    def extras(self) -> dict[type, Any]:
        """Where a service leaves what its actor classes need to find, under a class of its own."""
        return self.__store__.extras

    @overload
    def get(self, id: int) -> Actor | None: ...
    @overload
    def get(self, id: int, cls: type[A]) -> A | None: ...
    def get(self, id: int, cls: type[Actor] = Actor) -> Actor | None:
        """The actor with this id, or None if this side has none of that class."""
        actor = self.__store__.actors.get(id)
        return actor if isinstance(actor, cls) else None

    @overload
    def all(self) -> list[Actor]: ...
    @overload
    def all(self, cls: type[A]) -> list[A]: ...
    def all(self, cls: type[Actor] = Actor) -> list[Any]:
        """A snapshot of the actors of a class and its subclasses. A despawn can change their order."""
        actors: list[Any] = []
        for number in self.__store__.catalog.numbers_under(cls):
            actors += self.__store__.actors_of(number)
        return actors

    @overload
    def drawn(self) -> list[Actor]: ...
    @overload
    def drawn(self, cls: type[A]) -> list[A]: ...
    def drawn(self, cls: type[Actor] = Actor) -> list[Any]:
        """What to draw in this frame: each actor from its spawn to its despawn on its own timeline, and `smoothed`.

        An item equals its actor, also as the key of a dict. So does its `type()`, though not by `is`. Its `smooth`
        fields are interpolated in your own properties and methods too, and angles go the short way round. Other fields
        are the newest, and an actor that a field refers to is the actor itself. `copy.copy` of an item is an unspawned
        actor that stays where the item was drawn.

        An actor that the client does not predict appears here a little after it enters `all`, and stays until its
        picture has reached the place where it ended. That delay adapts to jitter, to loss and to the actor's update
        rate. When updates are late all the same, the actor waits where it was last known to be, and then catches up
        without a jump. Across lost updates, it is drawn going straight. One whose spawn was lost appears late, where it
        has got to by then.
        """
        return self.__store__.picture.drawn(cls)

    def one(self, cls: type[A]) -> A:
        """The only actor of a class, such as the scoreboard. Raises if there is not exactly one."""
        actors = self.all(cls)
        if len(actors) != 1:
            raise UsageError(f"expected one {cls.__name__}, but this world has {len(actors)}")
        return actors[0]

    def mine(self, cls: type[A]) -> A | None:
        """On a client: its player's actor of this class, or None. Of several, the one it controls, else the oldest."""
        return self.__store__.mine(cls, 0)

    def owned_by(self, player: Player, cls: type[A]) -> list[A]:
        """Oldest first."""
        return sorted(self.__store__.owned_by(player, cls), key=lambda actor: actor.id)

    def columns(self, cls: type[Actor]) -> Columns:
        """NumPy views of the fields of exactly this class, writable on the server, until one spawns or despawns."""
        store, number = self.__store__, self.__store__.catalog.number_of(cls)
        if store.call.actor is not None:
            store.in_row_order.add(number)
        return store.views.columns(number, store.is_server)

    def smoothed(self, cls: type[Actor]) -> Columns:
        """As `columns`, with what `actor.smoothed` would give: for drawing thousands. Call it again each frame."""
        return self.__store__.picture.smoothed_columns(self.__store__.catalog.number_of(cls))

    @property
    def players(self) -> list[Player]:
        """Those who have joined, oldest first."""
        return list(self.__store__.players.values())

    def player(self, id: int) -> Player | None:
        """The player with this id, or None."""
        return self.__store__.players.get(id)

    def after(self, seconds: float, callback: Callable[[*Ts], object], *arguments: *Ts) -> Timer:
        """Run `callback(*arguments)` in the first tick that is at least this much later. A change of map cancels it."""
        if not (isinstance(seconds, (int, float)) and 0 <= seconds < math.inf and callable(callback)):
            raise ConfigError(f"world.after takes a number of seconds and a callback, not {seconds!r} and {callback!r}")
        if inspect.iscoroutinefunction(callback):
            raise ConfigError("world.after cannot run an async function; start a task from a plain one")
        store = self.__store__
        if store.access.predicting:  # The server runs the same line.
            return Timer()
        due = self.tick + max(math.ceil(seconds * store.catalog.tick_rate - 1e-9), 1)
        return store.timers.add(due, (callback, *arguments))

    # For the server, and in part for predicted code.

    @property
    def game(self) -> Any:
        """The server's `Game`."""
        return self.__store__.game

    def spawn(self, actor: A, owner: Player | None = None, *, parent: Actor | None = None) -> A:
        """Put a new actor into the world and return it. With `parent`, it is a sub-object of that actor.

        In predicted code on a client, the actor appears at once, with a negative id. A round trip later, the same
        object becomes the server's actor, or is withdrawn if the server made none. Give it `predicted` fields and a
        `step` to move it ahead. Outside the player's own `simulate`, a spawn that would move without being predicted is
        left to the server.

        If the input reaches the server late, so does the spawn. The actor then stays that far ahead on its player's
        screen, so a shot flies once and ends once. After a second, it slows by a quarter until it is in step. If a
        correction moves it along with its spawner's teleport, or to the player's new pawn, it jumps there.
        """
        return self.__store__.spawn(actor, owner, parent)

    @overload
    def spawn_many(self, actors: Iterable[A], /, owner: Player | None = None) -> list[A]: ...
    @overload
    def spawn_many(self, actors: type[A], count: int, /, owner: Player | None = None, **columns: Any) -> list[A]: ...
    def spawn_many(self, actors: Any, /, *more: Any, **named: Any) -> list[Any]:
        """Spawn some actors; or `count` of a class, with an array or one value for each field named."""
        store = self.__store__
        if not isinstance(actors, type):
            return store.spawn_many(list(actors), _owner_argument(*more, **named))
        count, *rest = more or (named.pop("count", None),)
        owner = rest[0] if rest else named.pop("owner", None)
        columns = _columns_among(actors, count, named)
        with collector.put_off(count):
            is_plain = count > 1 and owner is None and store.is_server and store.call.actor is None
            if not (is_plain and batches.may_copy(actors, named, columns)):
                return store.spawn_many(_made(actors, count, named, columns), owner)
            model: Actor = _made(actors, 1, named, {name: values[:1] for name, values in columns.items()})[0]
            store.spawn(model, None, None)
            return [model, *batches.copy(store, model, count - 1, {name: each[1:] for name, each in columns.items()})]

    def despawn(self, actor: Actor) -> None:
        """Remove an actor and its sub-objects. Removing it again does nothing.

        In predicted code on a client, any actor but a walker or a rigid body goes at once. It comes back a round trip
        later if the server keeps it.
        """
        self.__store__.despawn(actor)

    def despawn_many(self, actors: Iterable[Actor | int]) -> None:
        """Actors or their ids, so that `despawn_many(columns.id[dead])` works."""

        def despawn_one(actor: Any) -> None:
            if isinstance(actor, (bool, np.bool_)):
                raise FieldTypeError("despawn_many got a mask; write despawn_many(columns.id[mask])")
            target = actor if isinstance(actor, Actor) else self.get(int(actor))
            if target is not None:
                self.despawn(target)

        targets = actors.tolist() if isinstance(actors, np.ndarray) else list(actors)
        with collector.put_off(len(targets)):
            if self.__store__.is_server and targets:
                batches.despawn_all(self.__store__, targets, despawn_one)
            else:
                for target in targets:
                    despawn_one(target)

    def show(self, actor: Actor, player: Player) -> None:
        """Make a player see an actor, whatever the rules say."""
        self.__store__.override(actor, player, True)

    def hide(self, actor: Actor, player: Player) -> None:
        """Keep an actor from a player, even from its owner."""
        self.__store__.override(actor, player, False)

    def reset_visibility(self, actor: Actor, player: Player) -> None:
        """Undo `show` or `hide`."""
        self.__store__.override(actor, player, None)

    def possess(self, player: Player, actor: Actor | None) -> None:
        """Send a player's controls to this actor, which becomes theirs; or, with None, nowhere."""
        self.__store__.possess(player, actor)

    def rewind(self, player: Player | None) -> AbstractContextManager[None]:
        """Inside the `with`, other actors' `smooth` fields are where this player saw them when they acted.

        It works in `simulate`, in `step` and in a server RPC, and moves walkers too. A client that predicts the code
        sees the same places, even while a target is drawn waiting for lost updates or catching up. A push such as `+=`
        is applied to where the target is now. An assignment that does not start from the field's own value stands as it
        is.

        A predicted target is drawn between its last two ticks, and a rewind in `simulate` puts it there. An RPC can
        reach the server before that target has got as far as its picture. While a correction of the target fades, it is
        judged where it is known to have been, not where it is drawn. These are not rewound:

        - The player's pawn, their sub-objects, and what they predict of their own that has no `step`.
        - Other predicted actors, outside `simulate` and RPCs. A projectile's `step` meets them on its own timeline.
        - Rigid bodies, which are drawn in the present.
        - Fields that are not `smooth`. A despawned actor does not come back, and a new one is not hidden.
        - Anything from before a teleport. A shot at the place where a player died misses once they have respawned.
        - Anything from before a pause, except in a predicted `step`, which leaves the paused ticks out of its count.

        A rewind allows for ticks of which nothing arrived. If a tick takes several datagrams and only some are lost,
        the actors in those are judged as if they had come.

        The client says which moment it saw, so a cheat can choose any within `Prediction.max_rewind_s`, or more for
        walkers. It cannot simulate more time than has passed.
        """
        return self.__store__.rewind(player)

    def broadcast(self, message: Message, reliable: bool = True) -> None:
        """`player.send` to everyone."""
        if self.__store__.has_authority("world.broadcast"):
            self.__store__.messenger.send(None, message, reliable)


def _owner_argument(owner: Player | None = None) -> Player | None:
    return owner


def _columns_among(cls: type[A], count: Any, named: dict[str, Any]) -> dict[str, Any]:
    """Those that have a value for each actor."""
    if not isinstance(count, (int, np.integer)) or count < 0:
        raise FieldTypeError(f"spawn_many({cls.__name__}, count) needs a whole number of actors, not {count!r}")
    columns = {}
    for name, values in named.items():
        part = cls.__spec__.layout.by_name.get(name)
        # One value for a vector is itself a sequence.
        is_scalar = part is None or part.object >= 0 or part.size == 1
        if isinstance(values, (list, np.ndarray)) if is_scalar else np.ndim(values) == 2:
            if len(values) != count:
                raise FieldError(f"spawn_many got {len(values)} values of {cls.__name__}.{name} for {count} actors")
            columns[name] = values
    return columns


def _made(cls: type[A], count: int, named: dict[str, Any], columns: dict[str, Any]) -> list[A]:
    lists = {}
    for name, given in named.items():
        part, values = cls.__spec__.layout.by_name.get(name), columns.get(name, given)
        if isinstance(values, np.ndarray) and part and isinstance(part.kind, EnumKind) and values.dtype.kind in "iu":
            values = [part.kind.from_wire(code) for code in values.tolist()]  # As a column holds them.
        if name not in columns:
            values = [values] * count
        elif isinstance(values, np.ndarray):
            values = values.tolist()
        # One value for all is a value for each.
        lists[name] = list(map(part.kind.check, values)) if part is not None and part.kind.mutable else values
    return [cls(**{name: values[row] for name, values in lists.items()}) for row in range(count)]
