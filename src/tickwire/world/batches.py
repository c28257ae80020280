# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Spawns and despawns by the thousand, on a server.

Most actors of a large world have no owner, no parent and no hook, so none of the game's code runs as they come and go.
These go through short loops here. Every other takes the store's usual way, with the same result.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwire.collector import MANY
from tickwire.schema.numbers import BoolKind, IntKind, QuatKind
from tickwire.world.accessors import detach
from tickwire.world.actor import Actor
from tickwire.world.rows import create
from tickwire.world.storage import layout
from tickwire.world.storage.table import Entity, Table

OWNER_SHIFT = layout.OWNER_SHIFT
plain_on_despawn = Actor.on_despawn


def may_copy(cls: Any, named: dict[str, Any], columns: dict[str, Any]) -> bool:
    """Whether the actors would differ only by `columns`, which are those of `named` that have a value for each."""
    fields = cls.__spec__.layout
    if cls.__init__ is not Actor.__init__ or cls.__new__ is not Actor.__new__ or cls.on_spawn is not Actor.on_spawn:
        return False
    for name, part in fields.by_name.items():
        if name in columns and not needs_no_conversion(part, columns[name]):
            return False
        if part.field and (part.kind.mutable or part.kind.has_references):
            return False
        if part.field and part.field.options.default_factory and name not in named:
            return False
    return not fields.predicted and fields.exact is None


def needs_no_conversion(part: Any, values: Any) -> bool:
    if type(values) is not np.ndarray or values.shape[1:] != ((part.size,) if part.size > 1 else ()):
        return False
    if isinstance(part.kind, BoolKind):
        return bool(values.dtype.kind == "b")
    number: Any = part.kind if isinstance(part.kind, IntKind) else layout.component_of(part.kind)
    if number is None or isinstance(part.kind, QuatKind):
        return False
    is_right_type = values.dtype.kind in ("iu" if isinstance(number, IntKind) else "iuf")
    return bool(is_right_type and number.low <= values.min().item() and values.max().item() <= number.high)


def copy(store: Any, model: Entity, count: int, columns: dict[str, Any]) -> list[Any]:
    """Spawn more actors like the one that has just spawned, with a row of each column. See `may_copy`."""
    first, table = model.__handle__, model.__table__
    assert table is not None
    table.reserve(count)
    start, last_id, slots = table.count, store.last_id, table.shape.object_count
    store.last_id += count
    actors, handles = [], []
    for number in range(count):
        actor = create(store, table, first.spec, last_id + 1 + number)
        actor.__handle__.link = first.link
        actors.append(actor)
        handles.append(actor.__handle__)
    table.objects[start * slots :] = table.objects[first.row * slots : (first.row + 1) * slots] * count
    fill_rows(table, start, first.row, columns)
    for handle in handles:
        table.settle(handle)
    store.replicator.on_copies(first, handles)
    return actors


def fill_rows(table: Table, start: int, model_row: int, columns: dict[str, Any]) -> None:
    for part in table.layout.parts:
        if part.first < table.shape.live_count:
            words = table.column(part)
            if part.name not in columns:
                words[start:] = words[model_row]
            else:
                column = words if layout.component_of(part.kind) is None else words.view(np.float64)
                column[start:] = columns[part.name].reshape(-1, part.size)


def despawn_all(store: Any, targets: list[Any], despawn_one: Callable[[Any], None]) -> None:
    """In their order. `despawn_one` is given whatever is not a plain actor of this store, or the id of one."""
    store.replicator.check_population_may_change()
    actors, parents, overridden, access = store.actors, store.children, store.overriders, store.access
    on_despawning, on_despawn = store.replicator.on_despawning, store.replicator.on_despawn
    for target in targets:
        found = actors.get(target) if type(target) is int else target
        if not isinstance(found, Entity) or type(found).on_despawn is not plain_on_despawn:  # type: ignore[attr-defined]
            despawn_one(target)
            continue
        actor = found
        handle, table = actor.__handle__, actor.__table__
        if (
            (table is None or table.access is not access or table.has_views or access.rewind is not None)
            or (handle.link >> OWNER_SHIFT or handle.parent_id or table.layout.predicted)
            or (parents and handle.id in parents)
            or (overridden and handle in overridden)
        ):
            despawn_one(target)
        else:
            on_despawning(handle)
            detach(actor)
            del actors[handle.id]
            on_despawn(handle, table)
    if len(targets) >= MANY:
        store.replicator.vacate_unseen()
