"""A client's copy of the world. Whatever receives the server's word fills it, and prediction runs ahead in it."""

from __future__ import annotations

from typing import Any

from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.world import rows
from tickwire.world.accessors import attach
from tickwire.world.actor import Actor, Role
from tickwire.world.catalog import Catalog
from tickwire.world.clock import Beat
from tickwire.world.interfaces import PredictionHooks
from tickwire.world.player import Player
from tickwire.world.predictors import predictors_of
from tickwire.world.storage.layout import BY_EVERYONE, BY_NOBODY, EXACT_PREDICTORS, OWNER_SHIFT, POSSESSED
from tickwire.world.storage.table import Handle
from tickwire.world.store import A, Store


class ClientStore(Store):
    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object) -> None:
        super().__init__(catalog, limits, guard, seed, is_server=False)
        self.prediction = PredictionHooks()
        self.local_ids: dict[int, int] = {}
        """Player ids, by local number."""
        self.owned: dict[Actor, None] = {}
        """Those that have any owner, which are few enough to search."""
        self.message_tick = 0
        """The tick in which the server made the call, the message or the despawn that is being applied."""
        self.beat = Beat()

    @property
    def world_tick(self) -> int:
        return self.beat.tick_at(self.tick)

    @property
    def is_paused(self) -> bool:
        return self.beat.is_paused

    def mine(self, cls: type[A], local: int) -> A | None:
        self.catalog.numbers_under(cls)
        own = self.local_ids.get(local)
        owned = [a for a in self.owned if a.__handle__.link >> OWNER_SHIFT == own and isinstance(a, cls)]
        return min(owned, key=lambda a: (not a.__handle__.link & POSSESSED, a.id < 0, a.id), default=None)

    def local_of(self, actor: Actor) -> int | None:
        """The local number of the actor's owner, if that is one of this client's players."""
        owner_id = actor.__handle__.link >> OWNER_SHIFT
        for local, id in self.local_ids.items():
            if id == owner_id:
                return local
        return None

    def role_of(self, actor: Actor) -> Role:
        handle = actor.__handle__
        is_own = (handle.link & POSSESSED or handle.seed) and self.local_of(actor) is not None
        return Role.AUTONOMOUS if is_own or handle.id < 0 else Role.SIMULATED

    def predictors_of(self, handle: Handle) -> int:
        """A client is told only of what it predicts itself, and infers the rest from the class."""
        exact, table = handle.spec.layout.exact, handle.table
        if exact is None or table is None or handle.id < 0:
            return predictors_of(handle, handle.id < 0)
        if told := table.history.newest(handle.place)[1][exact.first + EXACT_PREDICTORS]:
            return int(told)
        inferred = predictors_of(handle, False)
        return BY_NOBODY if inferred == BY_EVERYONE or self.local_of(handle.actor) is not None else inferred

    # What predicted code asks.

    def spawn(self, actor: A, owner: Player | None, parent: Actor | None) -> A:
        self.has_authority("world.spawn")
        self.check_new(actor)
        actor.__handle__.store = self  # Even if it never gets a row, the code that spawned it may go on using it.
        spawned = self.prediction.spawn(actor, owner if parent is None else parent.owner)
        if parent is not None and spawned.alive and parent.id > 0:
            self._reparent(spawned, parent.id)
        return spawned

    def despawn(self, actor: Actor) -> None:
        self.has_authority("world.despawn")
        self.prediction.despawn(actor)

    def teleport(self, actor: Actor) -> None:
        self.has_authority("teleport")
        self.prediction.teleport(actor)

    # What fills it.

    def rename(self, actor: Actor, id: int) -> None:
        """A predicted spawn has an id below 0 until the server's arrives."""
        if self.actors.pop(actor.id, None) is not None:
            self.actors[id] = actor
        actor.__handle__.id, self.table_for(actor).by_age = id, None

    def present(self, actor: Actor) -> None:
        """Give a row to an actor that holds its own values: a predicted one, or one that was withdrawn."""
        handle, table = actor.__handle__, self.table_for(actor)
        self.views.expire(table)
        attach(table, actor)
        self.actors[handle.id] = actor
        self.set_link(actor, handle.link, handle.parent_id)

    def withdraw(self, actor: Actor) -> None:
        """Take an actor's row away. It keeps its history."""
        rows.withdraw(self, actor)

    def unlink(self, actor: Actor) -> None:
        self.owned.pop(actor, None)
        self._reparent(actor, 0)

    def set_link(self, actor: Actor, link: int, parent_id: int) -> None:
        actor.__handle__.link = link
        if link >> OWNER_SHIFT and actor.alive:
            self.owned[actor] = None
        elif self.owned:
            self.owned.pop(actor, None)
        if parent_id != actor.__handle__.parent_id:
            self._reparent(actor, parent_id)

    def hold(self, handle: Handle, parts: int) -> None:
        """From now on, the server's updates leave exactly these parts of an actor to whoever predicts it."""
        handle.held = parts

    def add_player(self, id: int, name: str) -> Player:
        player = self.players[id] = Player(id, name, self)
        return player

    def restate_player(self, id: int, name: str, is_connected: bool) -> None:
        if id in self.players:
            handle = self.players[id].__handle__
            handle.name, handle.is_connected = name, is_connected

    def remove_player(self, id: int) -> Player | None:
        player = self.players.pop(id, None)
        if player is not None:
            player.__handle__.end()
        return player


class Lookup:
    """Resolves references as a client can, and remembers what it was asked."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.asked: list[tuple[bool, int]] = []
        """Whether each is a player, and its id."""
        self.missed = False
        self.has_named = False
        """Whether it has given an id out."""

    def id_of(self, target: Any) -> int:
        if not target.alive or target.id < 0:
            return 0
        if (store := target.__handle__.store) is not self.store and store.has_ended():
            return 0  # From before a rejoin, perhaps to another match.
        self.has_named = True
        id: int = target.id
        return id

    def find(self, id: int, is_player: bool) -> Any:
        self.asked.append((is_player, id))
        found = (self.store.players if is_player else self.store.actors).get(id)
        self.missed |= found is None
        return found
