"""What the worlds of a server and of a client are both made of."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from random import Random
from typing import Any, NoReturn, TypeVar

from tickwire.errors import FieldTypeError, UsageError
from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.world.actor import Actor, Role
from tickwire.world.catalog import Catalog
from tickwire.world.clock import Beat
from tickwire.world.columns import Views
from tickwire.world.dice import Dice
from tickwire.world.interfaces import Messenger, PictureHooks, Rewinder
from tickwire.world.player import Player
from tickwire.world.predicted_call import PredictedCall
from tickwire.world.read_only import ReadOnlyDict
from tickwire.world.storage.layout import OWNER_SHIFT
from tickwire.world.storage.table import Access, Handle, Table
from tickwire.world.timers import Timers
from tickwire.world.world import World

A = TypeVar("A", bound=Actor)


def age_rank(id: int) -> int:
    """Predicted spawns have ids from -1 down, and are younger than all that the server has sent."""
    return id if id > 0 else (1 << 62) - id


class Store:
    """What is for the server alone raises here, or does nothing in predicted code, whose twin on the server does it."""

    beat: Beat

    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object, is_server: bool) -> None:
        self.catalog, self.guard, self.is_server = catalog, guard, is_server
        self.access = Access(is_server, limits)
        self.tables = [Table(spec.layout, n, catalog.depth, self.access) for n, spec in enumerate(catalog.specs)]
        """By the class's number."""
        self.views = Views(self.tables, guard)
        self.actors: dict[int, Actor] = {}
        self.players: dict[int, Player] = {}
        """By id, oldest first."""
        self.tick = 0
        """The network's, which stamps every state. The game sees `world_tick`."""
        self.timers = Timers()
        self.random: Random = Dice(repr(seed).encode())
        self.map: Any = None
        self.map_name = ""
        self.settings: dict[str, Any] = ReadOnlyDict()
        self.has_ended: Callable[[], bool] = lambda: False
        """Whether it is that of a closed client, whose actors are left only to be drawn."""
        self.replaying = False
        self.caller: Player | None = None
        self.extras: dict[type, Any] = {}
        self.call = PredictedCall(self)
        self.messenger, self.rewinder, self.picture = Messenger(), Rewinder(), PictureHooks(self)
        self.in_row_order: set[int] = set()
        """The classes whose columns predicted code has asked for, which `world.all` must then line up with."""
        self.world = World(self)
        self.children: dict[int, dict[Actor, None]] = {}

    def table_for(self, actor: Actor) -> Table:
        number = self.catalog.numbers.get(type(actor))
        if number is not None:
            return self.tables[number]
        if not isinstance(actor, Actor):
            hint = f"; write {actor.__name__}()" if isinstance(actor, type) else ""
            raise FieldTypeError(f"expected an actor, not {actor!r}{hint}")
        return self.tables[self.catalog.number_of(actor.__class__)]

    def check_new(self, actor: Actor) -> Table:
        table, handle = self.table_for(actor), actor.__handle__
        if handle is None or handle.id:
            raise UsageError(
                f"{actor!r} {'has not run Actor.__init__' if handle is None else 'was spawned before; make a new one'}"
            )
        return table

    def owner_of(self, handle: Handle) -> Player | None:
        return self.players.get(handle.link >> OWNER_SHIFT)

    def owned_by(self, player: Player, cls: type[A]) -> list[A]:
        return [actor for actor in self.world.all(cls) if actor.__handle__.link >> OWNER_SHIFT == player.id]

    def children_of(self, handle: Handle) -> list[Actor]:
        return list(self.children.get(handle.id, ()))

    def actors_of(self, number: int) -> list[Actor]:
        """Rows are in another order on each side. So predicted code gets the actors that it can touch oldest first."""
        table = self.tables[number]
        if self.call.actor is None or not table.layout.predicted or number in self.in_row_order:
            return table.actors
        return self.oldest_first(table)

    def oldest_first(self, table: Table) -> list[Actor]:
        if table.by_age is None:
            table.by_age = sorted(table.actors, key=lambda actor: age_rank(actor.__handle__.id))
        by_age: list[Actor] = table.by_age
        return by_age

    def rewind(self, player: Player | None) -> AbstractContextManager[None]:
        if not (self.is_server or self.access.predicting):
            raise UsageError(
                "on a client, world.rewind is for simulate and step; elsewhere world.drawn gives what the player sees"
            )
        return nullcontext() if player is None else self.rewinder.rewind(player)

    def run_timers(self) -> None:
        for call in self.timers.take_due(self.world_tick):
            self.guard(*call)

    def has_authority(self, what: str) -> bool:
        if not self.is_server and not self.access.predicting:
            self.refuse(what)
        return self.is_server

    def refuse(self, what: str) -> NoReturn:
        raise UsageError(f"{what} is for the server; a client asks for it through a server RPC or a message")

    def _reparent(self, actor: Actor, parent_id: int) -> None:
        handle = actor.__handle__
        if handle.parent_id:
            siblings = self.children.get(handle.parent_id, {})
            siblings.pop(actor, None)
            if not siblings:
                self.children.pop(handle.parent_id, None)
        if parent_id:
            self.children.setdefault(parent_id, {})[actor] = None
        handle.parent_id = parent_id

    # Where the sides differ.

    @property
    def world_tick(self) -> int:
        raise NotImplementedError

    @property
    def is_paused(self) -> bool:
        raise NotImplementedError

    def pause(self, is_paused: bool) -> None:
        self.has_authority("world.paused")

    @property
    def game(self) -> Any:
        self.refuse("world.game")

    def mine(self, cls: type[A], local: int) -> A | None:
        raise UsageError("the server has no player of its own; use world.owned_by(player, cls)")

    def role_of(self, actor: Actor) -> Role:
        return Role.AUTHORITY

    def predictors_of(self, handle: Handle) -> int:
        raise NotImplementedError

    def spawn(self, actor: A, owner: Player | None, parent: Actor | None) -> A:
        self.refuse("world.spawn")

    def spawn_many(self, actors: list[A], owner: Player | None) -> list[A]:
        self.has_authority("world.spawn_many")
        return [self.spawn(actor, owner, None) for actor in actors]

    def despawn(self, actor: Actor) -> None:
        self.refuse("world.despawn")

    def possess(self, player: Player, actor: Actor | None) -> None:
        self.has_authority("world.possess")

    def override(self, actor: Actor, player: Player, shown: bool | None) -> None:
        self.has_authority("showing and hiding")

    def set_owner(self, actor: Actor, player: Player | None) -> None:
        self.has_authority("an actor's owner")

    def set_parent(self, actor: Actor, parent: Actor | None) -> None:
        self.has_authority("an actor's parent")

    def teleport(self, actor: Actor) -> None:
        self.has_authority("teleport")

    def configure(self, handle: Handle, flush: bool = True) -> None:
        """Its options have changed. It must be flushed if its link has, or who gets which field."""
