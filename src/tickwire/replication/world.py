"""`World`: the actors and players of a game, as one side knows them."""

from __future__ import annotations

import heapq
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from random import Random
from typing import Any, NoReturn, TypeVar, overload

import numpy as np

from tickwire.errors import ConfigError, FieldError, FieldTypeError, UsageError
from tickwire.limits import Limits
from tickwire.replication.dice import Dice
from tickwire.replication.model.actor import Actor, Role
from tickwire.replication.model.calls import Call
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.storage.columns import Columns
from tickwire.replication.storage.layout import OWNER_SHIFT, Part
from tickwire.replication.storage.table import Access, Table
from tickwire.schema import Message
from tickwire.schema.numbers import EnumKind
from tickwire.session import Guard

A = TypeVar("A", bound=Actor)


class Timer:
    """What `world.after` returns."""

    def __init__(self, callback: Callable[[], object] | None) -> None:
        self._callback = callback

    def cancel(self) -> None:
        """Cancelling it again, or after it has run, does nothing."""
        self._callback = None


class World:
    """On the server it is the truth. On a client it is what that client has been sent, and is read-only."""

    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object, is_server: bool) -> None:
        self.is_server = is_server
        self.tick = 0
        """The tick being run. On a client, the one being predicted."""
        self.map: Any = None
        """What the game's `load_map` returned."""
        self.map_name = ""
        self.settings: Mapping[str, Any] = {}
        """What the server gave along with the map."""
        self.random: Random = Dice(repr(seed).encode())
        """It repeats in a `Simulation`, but no player can foretell it. Each side has its own, so predict without it."""
        self.replaying = False
        """True while a client runs `simulate` again for ticks that it has shown, or a replay seeks. Skip effects."""
        self.caller: Player | None = None
        """Inside a server RPC, who called it."""
        self.extras: dict[type, Any] = {}
        """Where a service leaves what its actor classes need to find, under a class of its own."""
        self._catalog, self._guard = catalog, guard
        self._access = Access(is_server, limits)
        self._tables = [Table(spec.layout, n, catalog.depth, self._access) for n, spec in enumerate(catalog.specs)]
        self._actors: dict[int, Actor] = {}
        self._players: dict[int, Player] = {}
        self._children: dict[int, dict[Actor, None]] = {}
        self._columns: dict[tuple[int, bool | None], Columns] = {}
        self._timers: list[tuple[int, int, Timer]] = []
        self._timer_order = itertools.count()

    @overload
    def get(self, id: int) -> Actor | None: ...
    @overload
    def get(self, id: int, cls: type[A]) -> A | None: ...
    def get(self, id: int, cls: type[Actor] = Actor) -> Actor | None:
        """The actor with this id, or None if this side has none of that class."""
        actor = self._actors.get(id)
        return actor if isinstance(actor, cls) else None

    @overload
    def all(self) -> list[Actor]: ...
    @overload
    def all(self, cls: type[A]) -> list[A]: ...
    def all(self, cls: type[Actor] = Actor) -> list[Any]:
        """A snapshot of the actors of a class and its subclasses. A despawn can change their order."""
        actors: list[Any] = []
        for number in self._catalog.numbers_under(cls):
            actors += self._tables[number].actors
        return actors

    def one(self, cls: type[A]) -> A:
        """The only actor of a class, such as the scoreboard. Raises if there is not exactly one."""
        actors = self.all(cls)
        if len(actors) != 1:
            raise UsageError(f"expected one {cls.__name__}, but this world has {len(actors)}")
        return actors[0]

    def mine(self, cls: type[A]) -> A | None:
        """On a client: its player's actor of this class, or None. Of several, the one it controls, else the oldest."""
        raise UsageError("the server has no player of its own; use world.owned_by(player, cls)")

    def owned_by(self, player: Player, cls: type[A]) -> list[A]:
        """Oldest first."""
        owned = [actor for actor in self.all(cls) if actor._link >> OWNER_SHIFT == player.id]
        return sorted(owned, key=lambda actor: actor.id)

    def columns(self, cls: type[Actor]) -> Columns:
        """NumPy views of the fields of exactly this class, writable on the server, until the next spawn or despawn."""
        return self._columns_of(self._catalog.number_of(cls), self.is_server)

    def smoothed(self, cls: type[Actor]) -> Columns:
        """As `columns`, with what `actor.smoothed` would give: for drawing thousands. Call it again each frame."""
        return self._columns_of(self._catalog.number_of(cls), False)

    @property
    def players(self) -> list[Player]:
        """Those who have joined, oldest first."""
        return list(self._players.values())

    def player(self, id: int) -> Player | None:
        """The player with this id, or None."""
        return self._players.get(id)

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Run `callback` in the first tick that is at least this much later. A change of map cancels it."""
        if not (isinstance(seconds, (int, float)) and 0 <= seconds < math.inf and callable(callback)):
            raise ConfigError(f"world.after takes a number of seconds and a callback, not {seconds!r} and {callback!r}")
        if inspect.iscoroutinefunction(callback):
            raise ConfigError("world.after cannot run an async function; start a task from a plain one")
        if self._access.predicting:  # The server runs the same line.
            return Timer(None)
        timer = Timer(callback)
        due = self.tick + max(math.ceil(seconds * self._catalog.tick_rate - 1e-9), 1)
        heapq.heappush(self._timers, (due, next(self._timer_order), timer))
        return timer

    # For the server, and in part for predicted code.

    @property
    def game(self) -> Any:
        """The server's `Game`."""
        self._refuse("world.game")

    def spawn(self, actor: A, owner: Player | None = None, *, parent: Actor | None = None) -> A:
        """Put a new actor into the world and return it. With `parent`, it is a sub-object of that actor."""
        self._refuse("world.spawn")

    @overload
    def spawn_many(self, actors: Iterable[A], /, owner: Player | None = None) -> list[A]: ...
    @overload
    def spawn_many(self, actors: type[A], count: int, /, owner: Player | None = None, **columns: Any) -> list[A]: ...
    def spawn_many(self, actors: Any, /, *more: Any, **named: Any) -> list[Any]:
        """Spawn some actors; or `count` of a class, with an array or one value for each field named."""
        self._refuse("world.spawn_many")

    def despawn(self, actor: Actor) -> None:
        """Remove an actor and its sub-objects. Removing it again does nothing."""
        self._refuse("world.despawn")

    def despawn_many(self, actors: Iterable[Actor | int]) -> None:
        """Actors or their ids, so that `despawn_many(columns.id[dead])` works."""
        for actor in list(actors):
            if isinstance(actor, (bool, np.bool_)):
                raise FieldTypeError("despawn_many got a mask; write despawn_many(columns.id[mask])")
            target = actor if isinstance(actor, Actor) else self.get(int(actor))
            if target is not None:
                self.despawn(target)

    def show(self, actor: Actor, player: Player) -> None:
        """Make a player see an actor, whatever the rules say."""
        self._override(actor, player, True)

    def hide(self, actor: Actor, player: Player) -> None:
        """Keep an actor from a player, even from its owner."""
        self._override(actor, player, False)

    def reset_visibility(self, actor: Actor, player: Player) -> None:
        """Undo `show` or `hide`."""
        self._override(actor, player, None)

    def possess(self, player: Player, actor: Actor | None) -> None:
        """Send a player's controls to this actor, which becomes theirs; or, with None, nowhere."""
        self._refuse("world.possess")

    def rewind(self, player: Player | None) -> AbstractContextManager[None]:
        """Inside the `with`, other actors' `smooth` fields are where this player saw them when they acted."""
        self._refuse("world.rewind")

    def broadcast(self, message: Message, reliable: bool = True) -> None:
        """`player.send` to everyone."""
        self._refuse("world.broadcast")

    # What actors call.

    def _refuse(self, what: str) -> NoReturn:
        raise UsageError(f"{what} is for the server; a client asks for it through a server RPC or a message")

    def _has_authority(self, what: str) -> bool:
        """False in predicted code, whose twin on the server will do it."""
        if not self.is_server and not self._access.predicting:
            self._refuse(what)
        return self.is_server

    def _override(self, actor: Actor, player: Player, shown: bool | None) -> None:
        self._has_authority("showing and hiding")

    def _set_owner(self, actor: Actor, player: Player | None) -> None:
        self._has_authority("an actor's owner")

    def _set_parent(self, actor: Actor, parent: Actor | None) -> None:
        self._has_authority("an actor's parent")

    def _teleport(self, actor: Actor) -> None:
        self._has_authority("teleport")

    def _configure(self, actor: Actor, flush: bool = True) -> None:
        pass

    def _children_of(self, actor: Actor) -> list[Actor]:
        return list(self._children.get(actor.id, ()))

    def _role_of(self, actor: Actor) -> Role:
        return Role.AUTHORITY

    def _smoothed(self, actor: A) -> A:
        return actor

    def _invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        self._refuse(call.label)

    # What the two sides share.

    def _table_for(self, actor: Actor) -> Table:
        if not isinstance(actor, Actor):
            hint = f"; write {actor.__name__}()" if isinstance(actor, type) else ""
            raise FieldTypeError(f"expected an actor, not {actor!r}{hint}")
        return self._tables[self._catalog.number_of(type(actor))]

    @staticmethod
    def _unpack_many(actors: Any, more: tuple[Any, ...], named: dict[str, Any]) -> tuple[list[Any], Player | None]:
        if not isinstance(actors, type):
            return list(actors), _owner_argument(*more, **named)
        count, *rest = more or (named.pop("count", None),)
        owner = rest[0] if rest else named.pop("owner", None)
        return _from_columns(actors, count, named), owner

    def _columns_of(self, number: int, writable: bool) -> Columns:
        if (number, writable) not in self._columns:
            self._columns[number, writable] = Columns(self._tables[number], writable)
        return self._columns[number, writable]

    def _lend_columns(self, number: int, source: Callable[[Part], Any]) -> Columns:
        """Read-only columns with other values than the live ones. They take the place of the last such."""
        self._columns[number, None] = Columns(self._tables[number], False, source)
        return self._columns[number, None]

    def _expire_columns(self) -> None:
        while self._columns:
            self._columns.popitem()[1]._expire()

    def _reparent(self, actor: Actor, parent_id: int) -> None:
        if actor._parent_id:
            siblings = self._children.get(actor._parent_id, {})
            siblings.pop(actor, None)
            if not siblings:
                self._children.pop(actor._parent_id, None)
        if parent_id:
            self._children.setdefault(parent_id, {})[actor] = None
        actor._parent_id = parent_id

    def _run_timers(self) -> None:
        while self._timers and self._timers[0][0] <= self.tick:
            callback = heapq.heappop(self._timers)[2]._callback
            if callback is not None:
                self._guard(callback)


def _owner_argument(owner: Player | None = None) -> Player | None:
    return owner


def _from_columns(cls: type[A], count: Any, columns: dict[str, Any]) -> list[A]:
    if not isinstance(count, (int, np.integer)) or count < 0:
        raise FieldTypeError(f"spawn_many({cls.__name__}, count) needs a whole number of actors, not {count!r}")
    lists = {}
    for name, values in columns.items():
        part = cls.__spec__.layout.by_name.get(name)
        # One value for a vector is itself a sequence.
        depth = 1 if part is None or part.object >= 0 or part.size == 1 else 2
        per_actor = isinstance(values, (list, np.ndarray)) if depth == 1 else np.ndim(values) == depth
        if per_actor and len(values) != count:
            raise FieldError(f"spawn_many got {len(values)} values of {cls.__name__}.{name} for {count} actors")
        if isinstance(values, np.ndarray) and part and isinstance(part.kind, EnumKind) and values.dtype.kind in "iu":
            values = [part.kind.from_wire(code) for code in values.tolist()]  # As a column holds them.
        lists[name] = (values.tolist() if isinstance(values, np.ndarray) else values) if per_actor else [values] * count
    return [cls(**{name: values[row] for name, values in lists.items()}) for row in range(count)]
