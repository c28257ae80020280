# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""What a store does for every actor that comes and goes: `create` and `withdraw` on a client, the rest on a server."""

from __future__ import annotations

import math
from typing import Any

from tickwire.world.accessors import attach, detach
from tickwire.world.storage import layout
from tickwire.world.storage.table import Entity, Handle, Table, bind

OWNER_SHIFT, INTERVAL_SHIFT, PARENT_WORD = layout.OWNER_SHIFT, layout.INTERVAL_SHIFT, layout.PARENT_WORD
PACING = layout.INTERVAL_MASK << INTERVAL_SHIFT | layout.POSSESSED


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


def enter(store: Any, table: Table, actor: Entity, id: int) -> None:
    """Give an actor its id, and a row with its values."""
    handle = actor.__handle__
    if table.has_views:
        store.views.expire(table)
    handle.id, handle.store = id, store
    attach(table, actor)
    table.settle(handle)
    actors = store.actors
    actors[id] = actor


def configure(store: Any, handle: Handle, flush: bool) -> None:
    """Bring an actor's link up to date with its owner, parent and options."""
    table, interval, is_possessed = handle.table, 1, False
    assert table is not None
    if rate := (handle.options or handle.spec.settings).update_rate:
        interval = max(math.ceil(min(store.catalog.tick_rate / rate - 1e-6, layout.INTERVAL_MASK + 1)), 1)
    if handle.link >> OWNER_SHIFT and (owner := store.owner_of(handle)) is not None:
        is_possessed = owner.__handle__.pawn is handle.actor
    handle.link = handle.link & ~PACING | interval - 1 << INTERVAL_SHIFT | is_possessed
    table.set_word(handle, 0, handle.link)
    table.set_word(handle, PARENT_WORD, handle.parent_id)
    if table.shape.exact_word >= 0:
        store.predictors.assign(handle)
    table.mark(handle, flush)
    store.replicator.on_configure(handle)
