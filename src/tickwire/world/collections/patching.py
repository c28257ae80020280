"""Brings a client's large collection from one version to the next, building only the items that have changed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.schema.containers import CollectionKind
from tickwire.world.collections.rope import Rope, Splice


def patch(kind: CollectionKind, value: Any, old: Rope, splices: list[Splice], build: Callable[[Any], Any]) -> bool:
    """`build` makes an item of its wire form. False if the value must be built anew, and is of no use now."""
    if len(value) != len(old):
        return False
    changes = [(start, stop, list(map(build, wires))) for start, stop, wires in splices]
    if kind.cls is list:
        for start, stop, items in reversed(changes):
            list.__setitem__(value, slice(start, stop), items)
    elif kind.cls is set:
        for start, stop, _ in changes:
            set.difference_update(value, map(kind.item.from_wire, old.between(start, stop)))
        set.update(value, *(items for _, _, items in changes))
    elif not _patch_dict(kind, value, old, changes):
        return False
    return len(value) == len(old) + sum(len(items) - (stop - start) for start, stop, items in changes)


def _patch_dict(kind: Any, value: Any, old: Rope, changes: list[Splice]) -> bool:
    """A dict can keep its order through a new value, a removal and an addition at the end, but through nothing else."""
    removed: list[Any] = []
    for start, stop, pairs in changes:
        keys, kept = [kind.key.from_wire(key) for key, _ in old.between(start, stop)], 0
        for key in keys:
            if kept < len(pairs) and pairs[kept][0] == key:
                kept += 1
            else:
                removed.append(key)
        if kept < len(pairs) and stop < len(old):
            return False
    for key in removed:
        dict.pop(value, key, None)
    for _, _, pairs in changes:
        dict.update(value, pairs)
    return True
