"""NumPy views of a class's fields."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import FieldError, FieldTypeError, UsageError
from tickwire.guard import Guard
from tickwire.schema.numbers import BoolKind
from tickwire.world.storage.layout import Part, component_of
from tickwire.world.storage.table import Table

Source = Callable[[Part], NDArray[Any] | None]
"""Gives a part's values in place of the live ones, or None."""
MOST_KEPT = 64


class NoColumnError(UsageError, AttributeError):
    pass


class Columns:
    """An array for each numeric field of one class, a row for each actor in the order of `world.all`, and `id`.

    It lasts until an actor of that class spawns or despawns. Ints and enums are int64, floats float64, and vectors
    have a second axis.

    Stale columns raise. NumPy cannot revoke a slice that you took of one, so do not keep slices. A wrong value in a
    column is reported by name, and undone, when the actor's changes are next sent.

    `world.spawn_many` with arrays, and `world.despawn_many`, take about half a microsecond for an actor that has no
    owner, parent, hook, collection, reference, predicted field or `__init__` of its own. So `change_map` can replace
    100,000 of those in a few ticks' time. Other actors come and go one by one.
    """

    __table__: Table | None
    __arrays__: dict[str, NDArray[Any]]
    _name: str
    _writable: bool
    _source: Source | None

    def __init__(self, table: Table, writable: bool, source: Source | None = None) -> None:
        table.has_views = True
        vars(self).update(__table__=table, __arrays__={}, _name=table.layout.name, _writable=writable, _source=source)

    def _current(self) -> Table:
        if self.__table__ is None:
            raise UsageError(f"these {self._name} columns are stale since a spawn or despawn; call world.columns again")
        return self.__table__

    def __len__(self) -> int:
        return self._current().count

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        table = self._current()
        if name not in self.__arrays__:
            array = self._ids(table) if name == "id" else self._view(table, name)
            array.flags.writeable = self._writable and name != "id"
            self.__arrays__[name] = array
        return self.__arrays__[name]

    def __setattr__(self, name: str, value: Any) -> None:
        column = getattr(self, name)
        if value is column:  # `columns.x += 1` has done its work already.
            return
        if not column.flags.writeable:
            raise UsageError(f"the column {self._name}.{name} cannot be written here")
        try:
            values = np.asarray(value)
            if values.dtype.kind == "u" and values.size and values.max() > np.iinfo(np.int64).max:
                raise ValueError("a value is too large")
            np.copyto(column, values, casting="same_kind")
        except (TypeError, ValueError) as error:
            cls = FieldTypeError if isinstance(error, TypeError) else FieldError
            raise cls(f"the column {self._name}.{name} is {column.dtype} of shape {column.shape}: {error}") from None

    @staticmethod
    def _ids(table: Table) -> NDArray[np.int64]:
        return np.array([actor.__handle__.id for actor in table.actors], np.int64)

    def _view(self, table: Table, name: str) -> NDArray[Any]:
        part = table.layout.by_name.get(name)
        if part is None or part.field is None or part.object >= 0:
            names = ["id", *(name for name, part in table.layout.by_name.items() if part.object < 0)]
            raise NoColumnError(f"{self._name} has no column {name!r}; its columns are {', '.join(names)}")
        table.exposed |= self._writable
        array = self._source(part) if self._source else None
        if array is None:
            array = table.column(part)
            if component_of(part.field.kind):
                array = array.view(np.float64)
            elif isinstance(part.field.kind, BoolKind):
                return array.view(np.bool_)[:, 0]
        return array if part.size > 1 else array[:, 0]


class Views:
    """The columns that a world has handed out.

    A spawn or a despawn moves rows, so an array from before would show other actors. Such an array becomes read-only.
    NumPy cannot do that for a slice of it, so if the game still has one, the table moves away from it, and a write to
    what is left behind is reported.
    """

    def __init__(self, tables: list[Table], guard: Guard) -> None:
        self._tables, self._guard = tables, guard
        self._open: dict[int, dict[bool | None, Columns]] = {}
        """By class, then by whether they are writable; or None for those with other values than the live ones."""
        self.kept: deque[tuple[str, weakref.ref[Any], NDArray[Any], bytes]] = deque(maxlen=MOST_KEPT)
        """A column's name, the array that all its slices refer to, the memory left behind, and what that held."""

    def columns(self, number: int, writable: bool) -> Columns:
        handed_out = self._open.setdefault(number, {})
        if writable not in handed_out:
            handed_out[writable] = Columns(self._tables[number], writable)
        return handed_out[writable]

    def lend(self, number: int, source: Source) -> Columns:
        """Read-only columns with other values than the live ones. They take the place of the last such."""
        columns = self._open.setdefault(number, {})[None] = Columns(self._tables[number], False, source)
        return columns

    def expire(self, table: Table) -> None:
        table.has_views = False
        if table.number not in self._open:
            return
        handed_out = self._open.pop(table.number)
        memories = {name: weakref.ref(array.base) for name, array in _expired(handed_out.pop(True, None)).items()}
        for columns in handed_out.values():
            _expired(columns)
        kept = {name: memory for name, reference in memories.items() if (memory := reference()) is not None}
        for name, memory in kept.items():
            part = table.layout.by_name[name]
            where = slice(part.first * table.capacity, part.first * table.capacity + table.count * part.size)
            left = np.asarray(memory.base)[where]
            self.kept.append((f"{table.layout.name}.{name}", memories[name], left, left.tobytes()))
        if kept:
            table.move()

    def check_kept(self) -> None:
        for _ in range(len(self.kept)):
            entry = label, slices, left, contents = self.kept.popleft()
            if left.tobytes() != contents:
                self._guard.complain(
                    UsageError(
                        f"a slice of the column {label} was written after a spawn or despawn, so the write reached no "
                        "actor; call world.columns again after either"
                    )
                )
            elif slices() is not None:
                self.kept.append(entry)


def _expired(columns: Columns | None) -> dict[str, NDArray[Any]]:
    """Return the arrays that showed the table's own memory."""
    if columns is None:
        return {}
    arrays = columns.__arrays__
    vars(columns).update(__table__=None, __arrays__={})
    for array in arrays.values():
        array.flags.writeable = False
    return {name: array for name, array in arrays.items() if name != "id"}
