# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The two things that a client's store does for every actor that comes into view and leaves it."""

from __future__ import annotations

from typing import Any

from tickwire.world.accessors import detach
from tickwire.world.storage.table import Entity, Table, bind


def create(store: Any, table: Table, spec: Any, id: int) -> Any:
    """An actor with a row of zeros. Its `__init__` does not run."""
    actor = Entity.__new__(spec.cls)
    handle = bind(actor, spec)
    handle.id, handle.store = id, store
    if table.has_views:
        store.views.expire(table)
    table.add(actor)
    actors = store.actors
    actors[id] = actor
    return actor


def withdraw(store: Any, actor: Entity) -> None:
    """Take an actor's row away. It keeps its history."""
    handle = actor.__handle__
    table = handle.table
    if table is None:
        return
    actors = store.actors
    del actors[handle.id]
    if handle.link or handle.parent_id:
        store.unlink(actor)
    if table.has_views:
        store.views.expire(table)
    detach(actor)
