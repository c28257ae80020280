"""NumPy views of a class's fields."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import FieldError, FieldTypeError, UsageError
from tickwire.replication.storage.layout import Part, component_of
from tickwire.replication.storage.table import Table
from tickwire.schema.numbers import BoolKind


class NoColumnError(UsageError, AttributeError):
    pass


class Columns:
    """An array for each numeric field of one class, a row for each actor in the order of `world.all`, and `id`.

    It lasts until the next spawn or despawn. Ints and enums are int64, floats float64, and vectors have a second axis.
    """

    _table: Table | None
    _arrays: dict[str, NDArray[Any]]
    _name: str
    _writable: bool
    _source: Callable[[Part], NDArray[Any] | None] | None

    def __init__(
        self, table: Table, writable: bool, source: Callable[[Part], NDArray[Any] | None] | None = None
    ) -> None:
        """`source` may supply other values than the live ones."""
        self.__dict__.update(_table=table, _arrays={}, _name=table.layout.name, _writable=writable, _source=source)

    def _expire(self) -> None:
        for array in self._arrays.values():
            array.flags.writeable = False
        self.__dict__["_table"] = None

    def _current(self) -> Table:
        if self._table is None:
            raise UsageError(f"these {self._name} columns are stale since a spawn or despawn; call world.columns again")
        return self._table

    def __len__(self) -> int:
        return self._current().count

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        table = self._current()
        if name not in self._arrays:
            array = self._ids(table) if name == "id" else self._view(table, name)
            array.flags.writeable = self._writable and name != "id"
            self._arrays[name] = array
        return self._arrays[name]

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
        return np.array([actor.id for actor in table.actors], np.int64)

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
