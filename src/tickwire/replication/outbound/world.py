"""The server's world: spawning, owning, possessing."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from tickwire.errors import ConfigError, FieldTypeError, UsageError
from tickwire.limits import Limits
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.calls import Call
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.model.spec import Relevancy
from tickwire.replication.outbound.pipeline import Pipeline
from tickwire.replication.outbound.player import SeatedPlayer
from tickwire.replication.outbound.post import Post
from tickwire.replication.storage import layout
from tickwire.replication.storage.accessors import attach, detach
from tickwire.replication.storage.layout import OWNER_SHIFT
from tickwire.replication.world import A, World
from tickwire.schema import Message, check_field_size
from tickwire.session import Guard

_TELEPORTS = layout.TELEPORT_MASK << layout.TELEPORT_SHIFT


class ServerWorld(World):
    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object) -> None:
        super().__init__(catalog, limits, guard, seed, is_server=True)
        self._pipeline = Pipeline(catalog, self._tables, self._actors, guard)
        self._kicked_stand_ins: dict[Any, None] = {}
        self._registry = self._pipeline.registry
        self._post = Post(catalog, self._pipeline, limits, guard)
        self._ids = itertools.count(1)
        self._game: Any = None
        self._simulating: Actor | None = None
        """The pawn whose `simulate` is running, which is the origin of what spawns."""
        self._rewinder: Callable[[Player], AbstractContextManager[None]] | None = None

    @property
    def game(self) -> Any:
        return self._game

    def spawn(self, actor: A, owner: Player | None = None, *, parent: Actor | None = None) -> A:
        self._check_new(actor)
        seated = self._seated(owner) if owner is not None else None
        if parent is not None:
            self._check_alive(parent, "be a parent")
            if owner is not None and owner is not parent.owner:
                raise UsageError(f"{actor!r} is a sub-object, so it has its parent's owner")
            seated = self._seated(parent.owner) if parent.owner else None
        self._expire_columns()
        table = self._table_for(actor)
        actor._id, actor._world = next(self._ids), self
        attach(table, actor, actor.__spec__.accessors)
        self._actors[actor._id] = actor
        self._pipeline.add(actor, table)
        if parent is not None:
            self._reparent(actor, parent.id)
        if self._simulating is not None:
            self._note_origin(actor, self._simulating)
        self._give(actor, seated)
        if type(actor).on_spawn is not Actor.on_spawn:
            self._guard(actor.on_spawn)
        return actor

    def _check_new(self, actor: Actor) -> None:
        self._pipeline.check_population_may_change()
        self._table_for(actor)
        if actor._id or actor._values is None:
            state = "was spawned before; make a new one" if actor._id else "has not run Actor.__init__"
            raise UsageError(f"{actor!r} {state}")
        for part in actor.__spec__.layout.object_parts:
            assert part.field is not None
            check_field_size(part.field.kind, actor._values[part.number - 1], self._access.limits)

    def _note_origin(self, actor: Actor, pawn: Actor) -> None:
        table, exact, owner = pawn._table, pawn.__spec__.layout.exact, pawn.owner
        if table is None or exact is None or owner is None:
            return
        ordinal = table.word(pawn._row, exact.first + layout.EXACT_SPAWNS) + 1
        table.set_word(pawn._row, exact.first + layout.EXACT_SPAWNS, ordinal)
        self._registry.origins[actor._index] = owner.id, pawn.id, ordinal

    def spawn_many(self, actors: Any, /, *more: Any, **named: Any) -> list[Any]:
        actors, owner = self._unpack_many(actors, more, named)
        # All or nothing.
        for actor in actors:
            self._check_new(actor)
        if len(set(map(id, actors))) < len(actors):
            raise UsageError("spawn_many was given the same actor twice")
        if actors:
            self._expire_columns()
            self._table_for(actors[0]).reserve(sum(type(actor) is type(actors[0]) for actor in actors))
        return [self.spawn(actor, owner) for actor in actors]

    def despawn(self, actor: Actor) -> None:
        self._pipeline.check_population_may_change()
        self._table_for(actor)
        if actor._world is not self:
            raise UsageError(f"{actor!r} is not in this world")
        for child in self._children_of(actor):
            self.despawn(child)
        table = actor._table
        if table is None:
            return
        self._expire_columns()
        self._pipeline.remove(actor, table)
        detach(table, actor, actor.__spec__.accessors)
        del self._actors[actor._id]
        self._reparent(actor, 0)
        if isinstance(owner := actor.owner, SeatedPlayer):
            self._disown(actor, owner)
        # It may have been the viewpoint of a player who does not own it, and its index will be reused.
        for index in list(self._registry.buckets.get(("anchor", actor._index), ())):
            follower: Any = self._registry.actors[index]
            if follower.alive:
                self._configure(follower, flush=False)
        if type(actor).on_despawn is not Actor.on_despawn:
            self._guard(actor.on_despawn)

    def possess(self, player: Player, actor: Actor | None) -> None:
        seated = self._seated(player)
        if actor is not None:
            self._check_alive(actor, "be possessed")
            if actor.__spec__.controls is None:
                raise UsageError(f"{type(actor).__name__} has no simulate method, so it cannot be possessed")
            if actor.owner is not player:
                self._set_owner(actor, player)
        seated.idle = actor is None
        self._control(seated, actor)

    def rewind(self, player: Player | None) -> AbstractContextManager[None]:
        return self._rewinder(player) if self._rewinder and player is not None else nullcontext()

    def broadcast(self, message: Message, reliable: bool = True) -> None:
        self._post.send_message(self._pipeline.viewers, message, reliable)

    def owned_by(self, player: Player, cls: type[A]) -> list[A]:
        owned = player.owned if isinstance(player, SeatedPlayer) else self._seated(player).owned
        return sorted((actor for actor in owned if isinstance(actor, cls)), key=lambda actor: actor.id)

    def _seated(self, player: Player) -> SeatedPlayer:
        if not isinstance(player, SeatedPlayer):
            copy = "that is a client's copy, so use world.player(its.id)"
            advice = copy if isinstance(player, Player) else "to tie two actors, use parent="
            raise FieldTypeError(f"expected a Player of this server, not {player!r}; {advice}")
        if self._players.get(player.id) is not player:
            raise UsageError(f"{player!r} is not in this game")
        return player

    def _check_alive(self, actor: Actor, purpose: str) -> None:
        self._table_for(actor)
        if self._actors.get(actor.id) is not actor:
            raise UsageError(f"{actor!r} is not in this world, so it cannot {purpose}")

    def _override(self, actor: Actor, player: Player, shown: bool | None) -> None:
        self._check_alive(actor, "be shown or hidden")
        self._pipeline.override(self._seated(player).eye, actor._index, shown)

    def _set_owner(self, actor: Actor, player: Player | None) -> None:
        self._check_alive(actor, "change its owner")
        if actor._parent_id:
            raise UsageError(f"{actor!r} is a sub-object, so it has its parent's owner")
        self._give(actor, None if player is None else self._seated(player))

    def _set_parent(self, actor: Actor, parent: Actor | None) -> None:
        self._check_alive(actor, "change its parent")
        if parent is not None:
            self._check_alive(parent, "be a parent")
            line: list[Actor] = [actor, parent]
            while line[-1] is not actor and (above := line[-1].net.parent) is not None:
                line.append(above)
            if line[-1] is actor:
                raise ConfigError(f"these parents would form a cycle: {' -> '.join(map(repr, line))}")
        self._reparent(actor, parent.id if parent else 0)
        owner = (parent or actor).owner
        self._give(actor, self._seated(owner) if owner else None)
        for player in self.players:
            self._follow_owner(self._seated(player))

    def _give(self, actor: Actor, player: SeatedPlayer | None) -> None:
        former = actor.owner
        actor._link = (player.id if player else 0) << OWNER_SHIFT | actor._link & _TELEPORTS
        if former is not player and isinstance(former, SeatedPlayer):
            self._disown(actor, former)
        if player is not None:
            player.owned[actor] = None
            if player.controlled is None and not player.idle and actor.__spec__.controls is not None:
                self._control(player, actor)
        self._configure(actor)
        for child in self._children_of(actor):
            self._give(child, player)

    def _disown(self, actor: Actor, player: SeatedPlayer) -> None:
        del player.owned[actor]
        if player.controlled is actor:
            self._control(player, next((other for other in player.owned if other.__spec__.controls), None))
        self._follow_owner(player)

    def _control(self, player: SeatedPlayer, actor: Actor | None) -> None:
        former, player.controlled = player.controlled, actor
        for changed in (former, actor):
            if changed is not None and changed.alive:
                self._configure(changed)
        self._follow_owner(player)

    def _follow_owner(self, player: SeatedPlayer) -> None:
        """Keep the player's `Relevancy.WITH_OWNER` actors with whatever stands for the player now."""
        if self._pipeline.follows_owners:
            for actor in player.owned:
                if actor.__spec__.settings.relevant_to is Relevancy.WITH_OWNER and actor.alive:
                    anchor = self._anchor_of(actor, player)
                    if self._registry.anchor[actor._index] != (anchor._index if anchor else -1):
                        self._configure(actor, flush=False)

    def _anchor_of(self, actor: Actor, owner: Player | None) -> Actor | None:
        if actor._parent_id:
            return self._actors[actor._parent_id]
        if actor.__spec__.settings.relevant_to is not Relevancy.WITH_OWNER or not isinstance(owner, SeatedPlayer):
            return None
        for body in (owner.controlled, *owner.eye.viewpoints):
            root = body if isinstance(body, Actor) and body.alive else None
            while root is not None and root._parent_id:
                root = self._actors[root._parent_id]
            # A body that itself followed its owner could close a circle.
            if root is not None and root.__spec__.settings.relevant_to is not Relevancy.WITH_OWNER:
                assert isinstance(body, Actor)
                return body
        return None

    def _teleport(self, actor: Actor) -> None:
        actor._link = actor._link & ~_TELEPORTS | actor._link + (1 << layout.TELEPORT_SHIFT) & _TELEPORTS
        assert actor._table is not None
        actor._table.set_word(actor._row, 0, actor._link)
        actor._table.mark(actor._row, True)

    def _configure(self, actor: Actor, flush: bool = True) -> None:
        owner = actor.owner
        possessed = isinstance(owner, SeatedPlayer) and owner.controlled is actor
        self._pipeline.configure(actor, self._anchor_of(actor, owner), possessed, flush)

    def _invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        return self._post.invoke(actor, call, arguments)
