"""A viewer, as calls and messages see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tickwire.replication.server.viewer import Viewer
from tickwire.world import Actor, Player
from tickwire.world.accessors import foreign

if TYPE_CHECKING:
    from tickwire.replication.server.pipeline import Pipeline

_POSITION_BYTES = 8
"""The most that an unreliable letter's place in the stream and its tick take."""


class ViewerRecipient:
    def __init__(self, viewer: Viewer, pipeline: Pipeline) -> None:
        self.viewer, self._pipeline, self._store = viewer, pipeline, pipeline.store

    def reveal(self, actor: Actor) -> bool:
        viewer, handle = self.viewer, actor.__handle__
        if handle is None or handle.table is None or handle.store is not self._store:
            return False
        is_held = handle.index in viewer.ledger.slots
        if not (is_held or viewer.outlet.loaded) or not viewer.interest.relevant_now(handle.index):
            return False
        if not is_held:
            viewer.needed.append(handle.index)
            self._pipeline.name(handle)
        return True

    def id_of(self, target: Actor | Player) -> int:
        if target.__handle__.store is not self._store and (mistake := foreign(target, self._store, "a call")):
            self._store.guard.complain(mistake)
            return 0
        return target.id if (self.reveal(target) if isinstance(target, Actor) else target.alive) else 0

    def find(self, id: int, is_player: bool) -> Any:
        if is_player:
            return self._store.players.get(id)
        actor = self._store.actors.get(id)
        return actor if actor is not None and actor.__handle__.index in self.viewer.ledger.slots else None

    def check_size(self, size_bytes: int, reliable: bool) -> None:
        self.viewer.outlet.check_size(size_bytes + (0 if reliable else _POSITION_BYTES), reliable)

    def post(self, letter: bytes, reliable: bool) -> None:
        self.viewer.outbox.append((letter, reliable))
        self._store.is_touched = True
