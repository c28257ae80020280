"""Chooses which of a world's collections are searched for hidden edits in each tick."""

from __future__ import annotations

from tickwire.schema import Kind
from tickwire.world.collections.tracker import Tracker
from tickwire.world.storage.table import Access, Table

SLOTS_A_TICK = 128
"""Of each class's fields that nothing points to. The game may hold an inner list of one, and give it to `heapq`."""


class Auditor:
    def __init__(self, tables: list[Table], access: Access) -> None:
        self._access = access
        self._turns = {table: 0 for table in tables if any(_is_nested(part.kind) for part in table.layout.object_parts)}

    def run(self, tick: int) -> None:
        suspects = self._access.suspects
        for table, start in self._turns.items():
            turn = table.objects[start : start + SLOTS_A_TICK]
            self._turns[table] = start + SLOTS_A_TICK if start + SLOTS_A_TICK < len(table.objects) else 0
            suspects.update({stored: None for stored in turn if type(stored) is Tracker})
        if suspects:
            self._access.suspects = {}
            self._access.suspects.update({tracker: None for tracker in suspects if tracker.audit(tick)})


def _is_nested(kind: Kind) -> bool:
    """A collection with none inside it needs no turn, since it is a suspect for as long as the game holds it."""
    return any(inner.mutable for inner in kind.inner())
