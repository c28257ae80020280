# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The descriptors behind `ship.health`. A value that fails a quick test goes to its kind, which has the last word."""

from __future__ import annotations

from typing import Any

from tickwire.replication.storage.layout import CHANGED, Layout, Part, component_of
from tickwire.replication.storage.table import Handle, Table
from tickwire.replication.storage.watched import Watcher, watch
from tickwire.schema import Field, check_field_size
from tickwire.schema.atoms import ReferenceKind
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, VectorKind

_new_tuple = tuple.__new__


class Accessor:
    def __init__(self, part: Part, field: Field) -> None:
        self.field = field
        self.kind: Any = field.kind
        self.label = field.kind.label
        self.part = part.number
        self.word = part.first

    def __get__(self, instance: Any, owner: Any) -> Any:
        return self if instance is None else self.get(instance)

    def __set__(self, instance: Any, value: Any) -> None:
        self.set(instance, value)

    def get(self, handle: Handle) -> Any:
        table = handle._table
        if table is not None:
            return self.read(table, handle._row)
        if handle._values is None:
            raise AttributeError(
                f"{self.label} does not exist yet: call super().__init__() first, and use no @dataclass"
            )
        return handle._values[self.part - 1]

    def set(self, handle: Handle, value: Any) -> None:
        table = handle._table
        if table is None:
            self.get(handle)
            handle._values[self.part - 1] = self.checked(handle, value)  # type: ignore[index]
        elif table.access.is_server or table.access.permits(handle, self.part, self.label):
            self.write(table, handle, value)
            table.dirty[handle._row] |= CHANGED
            table.any_dirty = True

    def checked(self, handle: Handle, value: Any) -> Any:
        return self.kind.check(value)

    def read(self, table: Table, row: int) -> Any:
        return table.ints[table.origin[self.word] + row]

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        """Check and store, whoever asks."""
        table.ints[table.origin[self.word] + handle._row] = self.kind.check(value)

    def store(self, table: Table, handle: Handle, value: Any) -> None:
        """Store a value that came from `read` or `checked`."""
        self.write(table, handle, value)


class IntAccessor(Accessor):
    def __init__(self, part: Part, field: Field) -> None:
        Accessor.__init__(self, part, field)
        self.low, self.high = self.kind.low, self.kind.high

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        try:
            number = value if type(value) is int else self.kind.check(value)
        except OverflowError:  # Compiled, it does not fit in 64 bits.
            number = self.kind.check(value)
        if not self.low <= number <= self.high:
            number = self.kind.check(value)
        table.ints[table.origin[self.word] + handle._row] = number


class BoolAccessor(Accessor):
    def read(self, table: Table, row: int) -> Any:
        return table.ints[table.origin[self.word] + row] != 0

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        table.ints[table.origin[self.word] + handle._row] = value is True or (
            value is not False and self.kind.check(value)
        )


class EnumAccessor(Accessor):
    def read(self, table: Table, row: int) -> Any:
        code = table.ints[table.origin[self.word] + row]
        member = self.kind.members.get(code)
        return self.kind.from_wire(code) if member is None else member

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        table.ints[table.origin[self.word] + handle._row] = self.kind.to_wire(self.kind.check(value))


class FloatAccessor(Accessor):
    def __init__(self, part: Part, field: Field) -> None:
        Accessor.__init__(self, part, field)
        component: Any = component_of(field.kind)
        self.component: FloatKind = component
        self.low, self.high = self.component.low, self.component.high

    def number(self, value: Any) -> float:
        if type(value) is float:
            number: float = value
            if self.low <= number <= self.high:
                return number
        return self.component.check(value)

    def read(self, table: Table, row: int) -> Any:
        return table.floats[table.origin[self.word] + row]

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        table.floats[table.origin[self.word] + handle._row] = self.number(value)


class VectorAccessor(FloatAccessor):
    def __init__(self, part: Part, field: Field) -> None:
        FloatAccessor.__init__(self, part, field)
        self.size = part.size
        self.cls: Any = self.kind.cls

    def read(self, table: Table, row: int) -> Any:
        at = table.origin[self.word] + row * self.size
        x, y = table.floats[at], table.floats[at + 1]
        if self.size == 2:
            return _new_tuple(self.cls, (x, y))
        if self.size == 3:
            return _new_tuple(self.cls, (x, y, table.floats[at + 2]))
        return _new_tuple(self.cls, (x, y, table.floats[at + 2], table.floats[at + 3]))

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        if self.size == 4 or not isinstance(value, (tuple, list)) or len(value) != self.size:
            value = self.kind.check(value)
        # All are checked before any is stored, so that a refused value changes nothing.
        x, y = self.number(value[0]), self.number(value[1])
        z = self.number(value[2]) if self.size > 2 else 0.0
        at = table.origin[self.word] + handle._row * self.size
        table.floats[at], table.floats[at + 1] = x, y
        if self.size > 2:
            table.floats[at + 2] = z
        if self.size > 3:
            table.floats[at + 3] = value[3]


class ObjectAccessor(Accessor):
    def __init__(self, part: Part, field: Field) -> None:
        Accessor.__init__(self, part, field)
        self.slot = part.object
        self.mutable = field.kind.mutable
        self.is_reference = isinstance(field.kind, ReferenceKind)

    def get(self, handle: Handle) -> Any:
        value = Accessor.get(self, handle)
        if self.is_reference:
            return value if value is None or value.alive or not value.id else None
        table = handle._table
        if self.mutable and table is not None and table.access.predicting and not handle._held >> self.part & 1:
            return self.kind.check(value)  # A copy, so that predicted code can edit it to no effect.
        return value

    def checked(self, handle: Handle, value: Any) -> Any:
        return self.watched(handle, self.kind.check(value))

    def watched(self, handle: Handle, value: Any) -> Any:
        return watch(value, self.kind, Watcher(handle, self)) if self.mutable else value

    def read(self, table: Table, row: int) -> Any:
        return table.objects[row * table.shape.object_count + self.slot]

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        if value is not self.read(table, handle._row) or value is None:
            check_field_size(self.kind, value, table.access.limits)
            self.store(table, handle, self.checked(handle, value))

    def store(self, table: Table, handle: Handle, value: Any) -> None:
        table.objects[handle._row * table.shape.object_count + self.slot] = value
        table.ints[table.origin[self.word] + handle._row] += 1

    def editing(self, handle: Handle) -> None:
        """The value is about to change in place."""
        table = handle._table
        if table is not None and (table.access.is_server or table.access.permits(handle, self.part, self.label)):
            table.ints[table.origin[self.word] + handle._row] += 1
            table.mark(handle._row, False)


def accessors_for(layout: Layout) -> list[Accessor]:
    accessors = []
    for field in layout.fields:
        cls: type[Accessor] = ObjectAccessor
        for kind, candidate in _BY_KIND:
            if isinstance(field.kind, kind):
                cls = candidate
        accessors.append(cls(layout.by_name[field.name], field))
    return accessors


def attach(table: Table, handle: Handle, accessors: list[Accessor]) -> None:
    """Move a handle's values into a new row."""
    values, handle._values = handle._values or [], None
    table.add(handle)
    for position in range(len(values)):
        accessor = accessors[position]
        accessor.store(table, handle, values[position])


def detach(table: Table, handle: Handle, accessors: list[Accessor]) -> None:
    """Move a handle's values out of its row, so that it stays readable."""
    values = []
    for accessor in accessors:
        try:
            values.append(accessor.read(table, handle._row))
        except ValueError:  # A column write left a code that is no member of the enum.
            values.append(accessor.field.default())
    handle._values = values
    table.remove(handle)


_BY_KIND = (
    (BoolKind, BoolAccessor),
    (IntKind, IntAccessor),
    (EnumKind, EnumAccessor),
    (FloatKind, FloatAccessor),
    (VectorKind, VectorAccessor),
)
