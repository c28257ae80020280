"""The truth of a game: spawning, owning, possessing, and who is shown what."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from tickwire.errors import ConfigError, FieldError, FieldTypeError, UsageError
from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.schema import check_field_size
from tickwire.schema.atoms import StrKind
from tickwire.world import rows
from tickwire.world.accessors import detach
from tickwire.world.actor import Actor
from tickwire.world.catalog import Catalog
from tickwire.world.clock import Beat, WorldClock
from tickwire.world.collections.auditor import Auditor
from tickwire.world.interfaces import Replicator
from tickwire.world.player import Player, PlayerHandle
from tickwire.world.predictors import Predictors
from tickwire.world.storage import layout
from tickwire.world.storage.layout import OWNER_SHIFT
from tickwire.world.storage.table import Handle, Table
from tickwire.world.store import A, Store

_TELEPORTS = layout.TELEPORT_MASK << layout.TELEPORT_SHIFT
_NAME = StrKind("Player.name", 64)


class ServerStore(Store):
    __slots__ = ("is_touched", "tick")  # All that is read of a match that sleeps.

    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object) -> None:
        super().__init__(catalog, limits, guard, seed, is_server=True)
        self.replicator = Replicator()
        self.predictors = Predictors(self)
        self.rules: Any = None
        """The `Game`."""
        self.clock = WorldClock()
        self.last_id = 0
        self.leaving_id = -1
        """Of the player whose actors are going because they have left."""
        self.is_touched = False
        """Set when something may have to be sent although no actor has changed. A sleeping match looks at it."""
        self.spectators: dict[int, Player] = {}
        """By id. No client and no save is told of them."""
        self._auditor = Auditor(self.tables, self.access)
        self.overriders: dict[Handle, dict[PlayerHandle, None]] = {}

    @property
    def game(self) -> Any:
        return self.rules

    @property
    def world_tick(self) -> int:
        return self.clock.tick

    @property
    def is_paused(self) -> bool:
        return self.clock.is_paused

    def pause(self, is_paused: bool) -> None:
        self.clock.is_paused = is_paused

    @property
    def beat(self) -> Beat:  # type: ignore[override]
        return Beat(self.clock.is_paused, self.clock.last_run, self.tick)

    def begin_tick(self, tick: int) -> None:
        self.clock.begin(tick - self.tick)
        self.tick = tick

    def find_hidden_edits(self) -> None:
        """Once a tick, when the game has had its turn."""
        self._auditor.run(self.tick)
        self.views.check_kept()

    # Actors.

    def check_new(self, actor: Actor) -> Table:
        self.replicator.check_population_may_change()
        table = Store.check_new(self, actor)
        for part in table.layout.object_parts:
            if part.kind.has_length:
                check_field_size(part.kind, getattr(actor, part.name), self.access.limits)
        return table

    def spawn(self, actor: A, owner: Player | None, parent: Actor | None) -> A:
        table = self.check_new(actor)
        player = None if owner is None else self.handle_of(owner)
        if parent is not None:
            self.check_alive(parent, "be a parent")
            if owner is not None and owner is not parent.owner:
                raise UsageError(f"{actor!r} is a sub-object, so it has its parent's owner")
            player = None if parent.owner is None else parent.owner.__handle__
        self.last_id += 1
        if table.layout.predicted and self.call.is_shared():
            self.predictors.legacies[self.last_id] = self.call.legacy(table.number)
        self.enter(actor, table, self.last_id, 0 if parent is None else parent.id, player)
        if type(actor).on_spawn is not Actor.on_spawn:
            self.call.aside(self.guard, actor.on_spawn)
        return actor

    def enter(self, actor: Actor, table: Table, id: int, parent_id: int, owner: PlayerHandle | None) -> None:
        """A spawn with no checks, and with none of the game's code."""
        rows.enter(self, table, actor, id)
        if parent_id:
            self._reparent(actor, parent_id)
        self.replicator.on_spawn(actor.__handle__)
        if owner is None:
            rows.configure(self, actor.__handle__, True)
        else:
            self._give(actor, owner)

    def entomb(self, actor: Actor, id: int) -> None:
        """Make a new actor one that has despawned, for a save that still refers to it."""
        actor.__handle__.id, actor.__handle__.store = id, self

    def sort_actors(self) -> None:
        """Oldest first, after they were entered in another order."""
        by_age = sorted(self.actors.items())
        self.actors.clear()
        self.actors.update(by_age)

    def spawn_many(self, actors: list[A], owner: Player | None) -> list[A]:
        tables = [self.check_new(actor) for actor in actors]  # All or nothing.
        if len(set(map(id, actors))) < len(actors):
            raise UsageError("spawn_many was given the same actor twice")
        if actors:
            self.views.expire(tables[0])
            tables[0].reserve(tables.count(tables[0]))
        return [self.spawn(actor, owner, None) for actor in actors]

    def despawn(self, actor: Actor) -> None:
        self.replicator.check_population_may_change()
        table, handle = self.table_for(actor), actor.__handle__
        if handle is None or handle.store is not self:
            raise UsageError(f"{actor!r} is not in this world")
        while handle.id in self.children:  # Their hooks may give it more.
            self.despawn(next(iter(self.children[handle.id])))
        if handle.table is None:
            return
        if table.has_views:
            self.views.expire(table)
        if self.access.rewind is not None:
            self.access.rewind.release(handle)
        self.replicator.on_despawning(handle)
        for player in self.overriders.pop(handle, ()):
            del player.overrides[handle]
            self.replicator.on_override(player, handle, None)
        detach(actor)
        del self.actors[handle.id]
        self.predictors.legacies.pop(handle.id, None)
        if handle.parent_id:
            self._reparent(actor, 0)
        if handle.link >> OWNER_SHIFT and (owner := self.owner_of(handle)) is not None:
            self._disown(actor, owner.__handle__)
        self.replicator.on_despawn(handle, table)
        if type(actor).on_despawn is not Actor.on_despawn:
            self.call.aside(self.guard, actor.on_despawn)

    def check_alive(self, actor: Actor, purpose: str) -> None:
        self.table_for(actor)
        if self.actors.get(actor.id) is not actor:
            raise UsageError(f"{actor!r} is not in this world, so it cannot {purpose}")

    def set_parent(self, actor: Actor, parent: Actor | None) -> None:
        self.check_alive(actor, "change its parent")
        if parent is not None:
            self.check_alive(parent, "be a parent")
            line: list[Actor] = [actor, parent]
            while line[-1] is not actor and (above := line[-1].net.parent) is not None:
                line.append(above)
            if line[-1] is actor:
                raise ConfigError(f"these parents would form a cycle: {' -> '.join(map(repr, line))}")
        self._reparent(actor, 0 if parent is None else parent.id)
        owner = (actor if parent is None else parent).owner
        self._give(actor, None if owner is None else owner.__handle__)
        for player in (*self.players.values(), *self.spectators.values()):
            self.replicator.on_focus(player.__handle__)

    def teleport(self, actor: Actor) -> None:
        handle, table = actor.__handle__, self.table_for(actor)
        handle.link = handle.link & ~_TELEPORTS | handle.link + (1 << layout.TELEPORT_SHIFT) & _TELEPORTS
        table.set_word(handle, 0, handle.link)
        table.mark(handle, True)

    def configure(self, handle: Handle, flush: bool = True) -> None:
        rows.configure(self, handle, flush)

    def predictors_of(self, handle: Handle) -> int:
        return self.predictors.of(handle)

    # Players.

    def add_player(self, id: int, name: str) -> Player:
        player = self.players[id] = Player(id, name, self)
        return player

    def add_spectator(self, id: int, name: str) -> Player:
        spectator = self.spectators[id] = Player(id, name, self)
        return spectator

    def rename_player(self, player: PlayerHandle, name: str) -> None:
        player.name = _NAME.check(name)
        self._restate(player)

    def _restate(self, player: PlayerHandle) -> None:
        if player.id not in self.spectators:
            self.replicator.on_status(player)

    def set_connected(self, player: PlayerHandle, is_connected: bool) -> None:
        player.is_connected = is_connected
        self._restate(player)

    def remove_player(self, player: PlayerHandle) -> None:
        former, self.leaving_id = self.leaving_id, player.id
        try:
            while player.owned:
                self.despawn(next(iter(player.owned)))
        finally:
            self.leaving_id = former
        for handle in list(player.overrides):
            self._override(handle, player, None)
        del (self.spectators if player.id in self.spectators else self.players)[player.id]
        player.end()

    def handle_of(self, player: Player, may_watch: bool = False) -> PlayerHandle:
        if not (isinstance(player, Player) and player.__handle__.store.is_server):
            copy = "that is a client's copy, so use world.player(its.id)"
            advice = copy if isinstance(player, Player) else "to tie two actors, use parent="
            raise FieldTypeError(f"expected a Player of this server, not {player!r}; {advice}")
        if self.spectators.get(player.id) is player:
            if not may_watch:
                raise UsageError(f"{player!r} is a spectator, who can own and control nothing")
        elif self.players.get(player.id) is not player:
            raise UsageError(f"{player!r} is not in this game")
        return player.__handle__

    def owned_by(self, player: Player, cls: type[A]) -> list[A]:
        has_left = isinstance(player, Player) and player.__handle__.store is self and not player.alive
        return [] if has_left else [actor for actor in self.handle_of(player, True).owned if isinstance(actor, cls)]

    def set_owner(self, actor: Actor, player: Player | None) -> None:
        self.check_alive(actor, "change its owner")
        if actor.__handle__.parent_id:
            raise UsageError(f"{actor!r} is a sub-object, so it has its parent's owner")
        self._give(actor, None if player is None else self.handle_of(player))

    def possess(self, player: Player, actor: Actor | None) -> None:
        handle = self.handle_of(player)
        if actor is not None:
            self.check_alive(actor, "be possessed")
            if actor.__spec__.controls is None:
                raise UsageError(f"{type(actor).__name__} has no simulate method, so it cannot be possessed")
            if actor.owner is not player:
                self.set_owner(actor, player)
        handle.is_idle = actor is None
        self._control(handle, actor)

    def override(self, actor: Actor, player: Player, shown: bool | None) -> None:
        self.check_alive(actor, "be shown or hidden")
        self._override(actor.__handle__, self.handle_of(player, True), shown)

    def _override(self, handle: Handle, player: PlayerHandle, shown: bool | None) -> None:
        if shown is not None:
            player.overrides[handle] = shown
            self.overriders.setdefault(handle, {})[player] = None
        elif player.overrides.pop(handle, None) is not None:
            del self.overriders[handle][player]
        self.replicator.on_override(player, handle, shown)

    def look_from(self, player: PlayerHandle, viewpoints: Iterable[Any] | None) -> None:
        """With None, from their pawn."""
        player.chosen_viewpoints = None if viewpoints is None else tuple(map(self._checked_viewpoint, viewpoints))
        self.replicator.on_focus(player)

    def _checked_viewpoint(self, viewpoint: Any) -> Any:
        if isinstance(viewpoint, Actor):
            # Without a position it is no mistake until some class needs one.
            if viewpoint.__spec__.layout.position is None and self.catalog.uses_distance:
                raise ConfigError(
                    f"{type(viewpoint).__name__} has no vector field `position`, so it cannot be a viewpoint"
                )
            if viewpoint.__handle__ is None or viewpoint.__handle__.store not in (None, self):
                raise UsageError(f"{viewpoint!r} is not in this world, so it cannot be a viewpoint")
            return viewpoint
        try:
            point = tuple(float(component) for component in viewpoint)
        except (TypeError, ValueError):
            point = ()
        if len(point) not in (2, 3) or not all(map(math.isfinite, point)) or isinstance(viewpoint, (str, bytes)):
            raise FieldError(f"a viewpoint is an actor or a point of 2 or 3 finite numbers, not {viewpoint!r}")
        return point

    def _give(self, actor: Actor, player: PlayerHandle | None) -> None:
        handle = actor.__handle__
        former = self.owner_of(handle)
        handle.link = (player.id if player else 0) << OWNER_SHIFT | handle.link & _TELEPORTS
        if former is not None and former.__handle__ is not player:
            self._disown(actor, former.__handle__)
        if player is not None:
            player.owned[actor] = None
            if player.pawn is None and not player.is_idle and handle.spec.controls is not None:
                self._control(player, actor)
        self.configure(handle)
        for child in self.children_of(handle):
            self._give(child, player)

    def _disown(self, actor: Actor, player: PlayerHandle) -> None:
        del player.owned[actor]
        if player.pawn is actor:
            self._control(player, next((other for other in player.owned if other.__spec__.controls), None))
        self.replicator.on_focus(player)

    def _control(self, player: PlayerHandle, actor: Actor | None) -> None:
        former, player.pawn = player.pawn, actor
        player.last_pawn = actor if actor is not None else former if former is not None and not former.alive else None
        for changed in (former, actor):
            if changed is not None and changed.alive:
                self.configure(changed.__handle__)
        self.replicator.on_focus(player)
