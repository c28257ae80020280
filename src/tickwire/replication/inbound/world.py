"""A client's world."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from tickwire.errors import UsageError
from tickwire.limits import Limits
from tickwire.replication.model.actor import Actor, Role
from tickwire.replication.model.calls import Call, Route
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.storage.columns import Columns
from tickwire.replication.storage.layout import OWNER_SHIFT, POSSESSED
from tickwire.replication.world import A, World
from tickwire.schema import Message
from tickwire.session import Guard
from tickwire.session.reply import Reply


class Foresight:
    """What a client's world asks of prediction. This one predicts nothing and smooths nothing."""

    def claim(self, cls: type[Actor], pawn_id: int, ordinal: int) -> Actor | None:
        """The actor that was spawned ahead of the server's, if there is one, to become it."""
        return None

    def on_spawn(self, actor: Actor, pawn_id: int) -> None:
        """`pawn_id` is not 0 if one of this client's own pawns spawned it in `simulate`."""

    def on_update(self, actor: Actor) -> None:
        """A newer version has arrived, of an actor that is predicted or whose link has changed."""

    def on_despawn(self, actor: Actor) -> None:
        pass

    def spawn(self, actor: A, owner: Player | None) -> A:
        """Predicted code spawned an actor. In a replay, the result is the one that the first run spawned."""
        return actor

    def despawn(self, actor: Actor) -> None:
        pass

    def teleport(self, actor: Actor) -> None:
        pass

    def smoothed(self, actor: A) -> A:
        return actor

    def smoothed_columns(self, number: int) -> Columns | None:
        return None


class ClientWorld(World):
    def __init__(self, catalog: Catalog, limits: Limits, guard: Guard, seed: object) -> None:
        super().__init__(catalog, limits, guard, seed, is_server=False)
        self._foresight = Foresight()
        self._local_ids: dict[int, int] = {}
        """Player ids, by local number."""
        self._owned: dict[Actor, None] = {}
        """Those that have any owner, which are few enough to search."""
        self._predicted_spawns: set[Actor] = set()
        self._send_call: Callable[[Actor, Call, tuple[Any, ...]], Any] | None = None
        self._running: Call | None = None

    def mine(self, cls: type[A]) -> A | None:
        return self._mine(cls, 0)

    def _mine(self, cls: type[A], local: int) -> A | None:
        self._catalog.numbers_under(cls)
        own = self._local_ids.get(local)
        owned = [actor for actor in self._owned if actor._link >> OWNER_SHIFT == own and isinstance(actor, cls)]
        return min(owned, key=lambda actor: (not actor._link & POSSESSED, actor.id < 0, actor.id), default=None)

    def smoothed(self, cls: type[Actor]) -> Columns:
        columns = self._foresight.smoothed_columns(self._catalog.number_of(cls))
        return super().smoothed(cls) if columns is None else columns

    def spawn(self, actor: A, owner: Player | None = None, *, parent: Actor | None = None) -> A:
        self._has_authority("world.spawn")
        self._table_for(actor)
        spawned = self._foresight.spawn(actor, owner if parent is None else parent.owner)
        if parent is not None and spawned.alive and parent.id > 0:
            self._reparent(spawned, parent.id)
        return spawned

    def spawn_many(self, actors: Any, /, *more: Any, **named: Any) -> list[Any]:
        self._has_authority("world.spawn_many")
        actors, owner = self._unpack_many(actors, more, named)
        return [self.spawn(actor, owner) for actor in actors]

    def despawn(self, actor: Actor) -> None:
        self._has_authority("world.despawn")
        self._foresight.despawn(actor)

    def possess(self, player: Player, actor: Actor | None) -> None:
        self._has_authority("world.possess")

    def broadcast(self, message: Message, reliable: bool = True) -> None:
        self._has_authority("world.broadcast")

    def rewind(self, player: Player | None) -> AbstractContextManager[None]:
        self._has_authority("world.rewind")
        return nullcontext()

    def _teleport(self, actor: Actor) -> None:
        self._has_authority("teleport")
        self._foresight.teleport(actor)

    def _local_of(self, actor: Actor) -> int | None:
        """The local number of the actor's owner, if that is one of this client's players."""
        owner_id = actor._link >> OWNER_SHIFT
        return next((local for local, id in self._local_ids.items() if id == owner_id), None)

    def _role_of(self, actor: Actor) -> Role:
        controlled = actor._link & POSSESSED and self._local_of(actor) is not None
        return Role.AUTONOMOUS if controlled or actor in self._predicted_spawns else Role.SIMULATED

    def _smoothed(self, actor: A) -> A:
        return self._foresight.smoothed(actor)

    def _invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if self._access.predicting:
            # The server runs this same line, and its call is the one that counts.
            return Reply() if call.route is Route.REQUEST else None
        if call.to_server and self._send_call is not None:
            return self._send_call(actor, call, arguments)
        if self._running is not None and not call.to_server:
            return call.body(actor, *arguments)  # One handler calling another, or its base class's.
        raise UsageError(f"{call.label} is an rpc.{call.route}, which cannot be called from here")

    def _set_link(self, actor: Actor, link: int, parent_id: int) -> None:
        actor._link = link
        if link >> OWNER_SHIFT:
            self._owned[actor] = None
        elif self._owned:
            self._owned.pop(actor, None)
        if parent_id != actor._parent_id:
            self._reparent(actor, parent_id)

    def _enter(self, actor: Actor) -> None:
        """It has a row now."""
        self._actors[actor._id] = actor
        if self._columns:
            self._expire_columns()

    def _exit(self, actor: Actor) -> None:
        """It is about to lose its row."""
        del self._actors[actor._id]
        self._owned.pop(actor, None)
        if actor._parent_id:
            self._reparent(actor, 0)
        if self._columns:
            self._expire_columns()
