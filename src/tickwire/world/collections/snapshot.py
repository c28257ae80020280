"""What the collections in one value held when it was last converted for the wire."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from typing import Any

from tickwire.schema import Kind
from tickwire.world.collections.adoption import is_editable, walk
from tickwire.world.collections.identity import are_unchanged, flat
from tickwire.world.collections.watched import Watched


def audit_cost(collection: Any) -> int:
    """In units of about 30 ns."""
    return 2 + len(collection) // (128 if isinstance(collection, list) else 2)


class Loans:
    """Objects that the game holds too. It tells when one may have been let go."""

    __slots__ = ("_counts", "_objects")

    def __init__(self, objects: list[Any]) -> None:
        self._objects = objects
        self._counts: list[int] | None = None

    def was_one_returned(self) -> bool:
        """The first call only takes note."""
        old, self._counts = self._counts, list(map(sys.getrefcount, self._objects))
        return old is not None and any(now < before for now, before in zip(self._counts, old, strict=True))


class Snapshot:
    __slots__ = ("collections", "copies", "cost", "loans", "on_edit")

    def __init__(self, kind: Kind, value: Any, on_edit: Callable[[Snapshot], None]) -> None:
        """`on_edit` is told when a watched collection in the value changes."""
        found = list(walk(kind, value))
        self.collections = [each for shape, each in found if is_editable(shape)]
        self.copies = list(map(flat, self.collections))
        self.cost = sum(map(audit_cost, self.collections))
        self.on_edit = on_edit
        self.loans: Loans | None = None
        for collection in self.collections:
            if isinstance(collection, Watched):
                collection.__watchers__ += (self,)
            elif self.loans is None:
                self.loans = Loans([each for _, each in found if not isinstance(each, Watched)])

    def touch(self, keys: Collection[Any] | None, are_removed: bool) -> None:
        self.on_edit(self)

    def is_current(self) -> bool:
        return are_unchanged(self.collections, self.copies)

    def close(self) -> None:
        for collection in self.collections:
            if isinstance(collection, Watched):
                collection.__watchers__ = tuple(other for other in collection.__watchers__ if other is not self)
        self.collections, self.copies, self.loans = [], [], None
