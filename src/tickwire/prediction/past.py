"""One `with world.rewind(...)`: the past goes into the live columns, and what the game did meanwhile is kept."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from tickwire.errors import UsageError
from tickwire.prediction.crossing import difference, moved
from tickwire.prediction.recall import Pose, Recalled
from tickwire.prediction.rewinding import Rewound
from tickwire.prediction.sampler import Sampler
from tickwire.prediction.stalls import Stalls
from tickwire.world import Handle, Store, bytecode
from tickwire.world.storage.layout import Part


@contextmanager
def rewound(
    store: Store, samplers: Sequence[Sampler], at: float, spared: Sequence[Handle], stalls: Stalls, earliest: float
) -> Iterator[None]:
    shown = stalls.shown_at(at)
    tables = {each.table: Rewound(each, at, spared, shown, earliest) for each in samplers if each.table.count}
    with _entered(store, tables):
        yield


@contextmanager
def recalled(store: Store, poses: Iterable[tuple[Handle, Pose]]) -> Iterator[None]:
    """The same for predicted actors."""
    tables: dict[Any, dict[Handle, Pose]] = {}
    for handle, pose in poses:
        if pose:
            tables.setdefault(handle.table, {})[handle] = pose
    with _entered(store, {table: Recalled(each) for table, each in tables.items()}):
        yield


@contextmanager
def _entered(store: Store, tables: Mapping[Any, Rewound | Recalled]) -> Iterator[None]:
    past = store.access.rewind = Past(store, tables)
    try:
        yield
    finally:
        store.access.rewind = past.outer
        past.end()


class Past:
    """A push, such as `position += step`, is applied to the present. Any other assignment stands."""

    def __init__(self, store: Store, tables: Mapping[Any, Rewound | Recalled]) -> None:
        self._store, self._tables = store, tables
        self.outer: Past | None = store.access.rewind
        self._writes: dict[tuple[Handle, Part], bool] = {}
        """Whether each has only been pushed."""

    def note_write(self, handle: Handle, number: int) -> None:
        part = handle.spec.layout.parts[number]
        if part.field.options.smooth:
            frame = next(bytecode.games_frames(sys._getframe(1)), None)  # noqa: SLF001
            self._note(handle, part, frame is not None and bytecode.stores_what_it_read(frame))

    def _note(self, handle: Handle, part: Part, is_push: bool) -> None:
        if handle.table in self._tables and self._tables[handle.table].has_moved(handle):
            self._writes[handle, part] = is_push and self._writes.get((handle, part), True)
        if self.outer is not None:
            self.outer._note(handle, part, is_push)  # noqa: SLF001

    def note_teleport(self, handle: Handle) -> None:
        """On a client, whose links do not count predicted teleports. What was written to it stands."""
        self._writes |= {key: False for key in self._writes if key[0] is handle}
        if self.outer is not None:
            self.outer.note_teleport(handle)

    def release(self, handle: Handle) -> None:
        """It is about to despawn, which it does where it is now."""
        if handle.table in self._tables:
            results = self._results([key for key in self._writes if key[0] is handle])
            self._tables[handle.table].undo_one(handle)
            self._apply(results)
        if self.outer is not None:
            self.outer.release(handle)

    def end(self) -> None:
        results = self._results(list(self._writes))
        written = [key for table in self._tables.values() for key in table.undo() if key not in results]
        self._apply(results)
        for _, part in written[:1]:
            self._store.guard.complain(
                UsageError(
                    f"the column {part.kind.label} was written inside world.rewind, where it holds the past; "
                    "write it after the block"
                )
            )

    def _results(self, keys: list[tuple[Handle, Part]]) -> dict[tuple[Handle, Part], Any]:
        results = {}
        for key in keys:
            handle, part = key
            table, value = self._tables[handle.table], getattr(handle.actor, part.name)
            if self._writes.pop(key) and not table.has_teleported(handle):
                present, past = table.values(handle, part)
                value = moved(present, difference(part, value, past))
            results[key] = value
        return results

    def _apply(self, results: dict[tuple[Handle, Part], Any]) -> None:
        for (handle, part), value in results.items():
            handle.spec.accessors[part.number - 1].overwrite(handle, value)
