# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The descriptors behind `ship.health`. A value that fails a quick test goes to its kind, which has the last word.

A check can run the game's code, as its `__index__`, which may despawn anything. So a write finds its row last.
"""

from __future__ import annotations

from typing import Any

from tickwire.errors import FieldTypeError, UsageError
from tickwire.schema import Field, check_field_size, tuples
from tickwire.schema.atoms import ReferenceKind
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, VectorKind
from tickwire.schema.options import MISSING
from tickwire.world.collections.tracker import Tracker
from tickwire.world.storage.layout import CHANGED, Layout, Part, component_of
from tickwire.world.storage.table import Entity, Handle, Table, bind

_new_tuple = tuple.__new__


class Accessor:
    """A field has a *stored* form, in a table or in `__values__`, which for numbers is the value itself."""

    def __init__(self, layout: Layout, part: Part, field: Field) -> None:
        self.layout, self.field = layout, field
        self.kind: Any = field.kind
        self.label = field.kind.label
        self.part = part.number
        self.name, self.word = field.name, part.first
        is_constant = part.object < 0 and field.options.default_factory is None
        self.default = field.default() if is_constant else MISSING

    def __get__(self, instance: Any, owner: Any) -> Any:
        return self if instance is None else self.get(instance)

    def __set__(self, instance: Any, value: Any) -> None:
        self.set(instance, value)

    def __delete__(self, instance: Any) -> None:
        raise UsageError(f"{self.label} is a field, so it cannot be deleted")

    def get(self, actor: Entity) -> Any:
        table = actor.__table__
        if table is not None and table.layout is self.layout:
            return self.read(table, actor.__row__)
        own = self.own(actor)
        return own.get(actor) if table is not None else own.value_of(actor.__values__[own.part - 1])  # type: ignore[index]

    def set(self, actor: Entity, value: Any) -> None:
        if actor is None or actor.__table__ is None:
            self.own(actor).set_outside(actor, value)
        elif actor.__table__.layout is not self.layout:
            self.own(actor).set(actor, value)
        else:
            table = actor.__table__
            if table.access.is_server or table.access.permits(actor.__handle__, self.part, self.label):
                if not self.write_plain(table, actor.__row__, value):
                    self.write(table, actor.__handle__, value)
                    table.row_of(actor.__handle__)  # It raises if the write's own code has despawned the actor.
                table.dirty[actor.__row__] |= CHANGED
                table.any_dirty = True
                if table.access.rewind is not None:
                    table.access.rewind.note_write(actor.__handle__, self.part)

    def set_outside(self, actor: Entity, value: Any) -> None:
        """For an actor that is in no world."""
        stored = self.stored(actor.__handle__, value)
        if actor.__values__ is None:  # The value's own code has spawned it.
            self.set(actor, value)
        else:
            actor.__values__[self.part - 1] = stored

    def own(self, actor: Entity) -> Accessor:
        """Each class has its own layout, and `super().health` gives the accessor of another."""
        if actor is None or actor.__handle__ is None or (actor.__handle__.table is None and actor.__values__ is None):
            raise AttributeError(
                f"{self.label} does not exist yet: call super().__init__() first, and use no @dataclass"
            )
        spec = actor.__handle__.spec
        if self.field.name not in spec.layout.by_name:
            raise AttributeError(f"{self.label} is not a field of {spec.name}")
        accessor: Accessor = spec.accessors[spec.layout.by_name[self.field.name].number - 1]
        return accessor

    def stored(self, handle: Handle, value: Any) -> Any:
        """Check a value of the game's."""
        return self.kind.check(value)

    def value_of(self, stored: Any) -> Any:
        return stored

    def read(self, table: Table, row: int) -> Any:
        return table.ints[table.origin[self.word] + row]

    def write_plain(self, table: Table, row: int, value: Any) -> bool:
        """Store a value that passes a quick test, which runs none of the game's code. False for any other."""
        return False

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        """Check and store, whoever asks."""
        number = self.kind.check(value)
        table.ints[table.origin[self.word] + table.row_of(handle)] = number

    def take_out(self, table: Table, row: int) -> Any:
        return self.read(table, row)

    def put_in(self, table: Table, handle: Handle, stored: Any) -> None:
        self.write(table, handle, stored)

    def table_of(self, handle: Handle) -> Table:
        table = None if handle is None else handle.table
        if table is None or table.layout is not self.layout:
            raise UsageError(f"{self.label} is not a field of an actor in a world")
        return table

    def peek(self, handle: Handle) -> Any:
        """For services: the value in the table, which they must not edit."""
        return self.read(self.table_of(handle), handle.row)

    def overwrite(self, handle: Handle, value: Any) -> None:
        """For services: store a checked value, whoever may write. Its collections must be theirs to give away."""
        self.write(self.table_of(handle), handle, value)


class IntAccessor(Accessor):
    def __init__(self, layout: Layout, part: Part, field: Field) -> None:
        Accessor.__init__(self, layout, part, field)
        self.low, self.high = self.kind.low, self.kind.high

    def is_plain(self, value: Any) -> bool:
        if type(value) is not int:
            return False
        try:
            number = value
        except OverflowError:  # Compiled, it does not fit in 64 bits.
            return False
        return self.low <= number <= self.high  # type: ignore[no-any-return]

    def stored(self, handle: Handle, value: Any) -> Any:
        return value if self.is_plain(value) else self.kind.check(value)

    def write_plain(self, table: Table, row: int, value: Any) -> bool:
        if not self.is_plain(value):
            return False
        table.ints[table.origin[self.word] + row] = value
        return True

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        if not self.write_plain(table, table.row_of(handle), value):
            Accessor.write(self, table, handle, value)


class BoolAccessor(Accessor):
    def stored(self, handle: Handle, value: Any) -> Any:
        return value if value is True or value is False else self.kind.check(value)

    def read(self, table: Table, row: int) -> Any:
        return table.ints[table.origin[self.word] + row] != 0

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        truth = value is True or (value is not False and self.kind.check(value))
        table.ints[table.origin[self.word] + table.row_of(handle)] = truth


class EnumAccessor(Accessor):
    def read(self, table: Table, row: int) -> Any:
        code = table.ints[table.origin[self.word] + row]
        member = self.kind.members.get(code)
        return self.kind.from_wire(code) if member is None else member

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        code = self.kind.to_wire(self.kind.check(value))
        table.ints[table.origin[self.word] + table.row_of(handle)] = code

    def take_out(self, table: Table, row: int) -> Any:
        try:
            return self.read(table, row)
        except ValueError:  # A column write left a code that is no member of the enum.
            return self.kind.zero()


class FloatAccessor(Accessor):
    def __init__(self, layout: Layout, part: Part, field: Field) -> None:
        Accessor.__init__(self, layout, part, field)
        component: Any = component_of(field.kind)
        self.component: FloatKind = component
        self.low, self.high = self.component.low, self.component.high

    def is_plain(self, value: Any) -> bool:
        if type(value) is not float:
            return False
        number: float = value
        return self.low <= number <= self.high  # type: ignore[no-any-return]

    def number(self, value: Any) -> float:
        number: float = value if self.is_plain(value) else self.component.check(value)
        return number

    def stored(self, handle: Handle, value: Any) -> Any:
        return self.number(value)

    def read(self, table: Table, row: int) -> Any:
        return table.floats[table.origin[self.word] + row]

    def write_plain(self, table: Table, row: int, value: Any) -> bool:
        if not self.is_plain(value):
            return False
        table.floats[table.origin[self.word] + row] = value
        return True

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        number = self.number(value)
        table.floats[table.origin[self.word] + table.row_of(handle)] = number


class VectorAccessor(FloatAccessor):
    def __init__(self, layout: Layout, part: Part, field: Field) -> None:
        FloatAccessor.__init__(self, layout, part, field)
        self.size = part.size
        self.cls: Any = self.kind.cls

    def read(self, table: Table, row: int) -> Any:
        at = table.origin[self.word] + row * self.size
        x, y = table.floats[at], table.floats[at + 1]
        if self.size == 2:
            return tuples.pair(self.cls, x, y)
        if self.size == 3:
            return tuples.triple(self.cls, x, y, table.floats[at + 2])
        return _new_tuple(self.cls, (x, y, table.floats[at + 2], table.floats[at + 3]))

    def is_plain_vector(self, value: Any) -> bool:
        if self.size == 4 or (type(value) is not tuple and type(value) is not self.cls) or len(value) != self.size:
            return False
        for at in range(self.size):  # noqa: SIM110 - compiled, a generator is slow
            if not self.is_plain(tuples.item(value, at)):
                return False
        return True

    def stored(self, handle: Handle, value: Any) -> Any:
        if not self.is_plain_vector(value):
            return self.kind.check(value)
        return value if type(value) is self.cls else _new_tuple(self.cls, value)

    def write_plain(self, table: Table, row: int, value: Any) -> bool:
        if not self.is_plain_vector(value):
            return False
        at = table.origin[self.word] + row * self.size
        for component in range(self.size):
            table.floats[at + component] = tuples.number(value, component)
        return True

    def put_in(self, table: Table, handle: Handle, stored: Any) -> None:
        if not self.write_plain(table, table.row_of(handle), stored):
            self.write(table, handle, stored)

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        if self.size == 4 or not isinstance(value, (tuple, list)) or len(value) != self.size:
            value = self.kind.check(value)
        # All are checked before any is stored, so that a refused value changes nothing.
        first, second, third = value[0], value[1], value[2] if self.size > 2 else None
        x, y = self.number(first), self.number(second)
        z = self.number(third) if self.size > 2 else 0.0
        w = value[3] if self.size > 3 else 0.0
        at = table.origin[self.word] + table.row_of(handle) * self.size
        table.floats[at], table.floats[at + 1] = x, y
        if self.size > 2:
            table.floats[at + 2] = z
        if self.size > 3:
            table.floats[at + 3] = w


class ObjectAccessor(Accessor):
    """For a Python object that cannot change. Its word counts the writes."""

    def __init__(self, layout: Layout, part: Part, field: Field) -> None:
        Accessor.__init__(self, layout, part, field)
        self.slot = part.object

    def read(self, table: Table, row: int) -> Any:
        return self.value_of(table.objects[row * table.shape.object_count + self.slot])

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        if value is None or value is not table.objects[handle.row * table.shape.object_count + self.slot]:
            check_field_size(self.kind, value, table.access.limits)
            self.put_in(table, handle, self.stored(handle, value))

    def take_out(self, table: Table, row: int) -> Any:
        return table.objects[row * table.shape.object_count + self.slot]

    def put_in(self, table: Table, handle: Handle, stored: Any) -> None:
        row = table.row_of(handle)
        table.ints[table.origin[self.word] + row] += 1
        table.objects[row * table.shape.object_count + self.slot] = stored

    def editing(self, handle: Handle) -> None:
        """The value is about to change in place."""
        table = handle.table
        if table is not None and (table.access.is_server or table.access.permits(handle, self.part, self.label)):
            table.ints[table.origin[self.word] + handle.row] += 1
            table.mark(handle, False)

    def to_wire(self, handle: Handle, directory: Any) -> Any:
        return self.kind.to_wire(self.peek(handle), directory)

    def reconvert(self, handle: Handle) -> None:
        """Something that the value refers to has another id now."""
        self.editing(handle)


def foreign(target: Any, store: Any, where: str) -> UsageError | None:
    """The error for an actor or a player of another match, whose id means someone else in this one."""
    home = target.__handle__.store
    if home is store or home is None or store is None or not (home.is_server and store.is_server):
        return None
    return UsageError(f"{where} refers to {target!r}, which belongs to another match; pass on its name or its data")


class ReferenceAccessor(ObjectAccessor):
    """It stores the target's handle, which lets go of an actor or a player that is gone."""

    def stored(self, handle: Handle, value: Any) -> Any:
        if self.kind.check(value) is None:
            return None
        if (mistake := foreign(value, handle.store, self.label)) is not None:
            raise mistake
        return value.__handle__

    def value_of(self, stored: Any) -> Any:
        if type(stored) is not Handle:
            return None if stored is None else stored.player
        target: Handle = stored
        return target.actor if target.table is not None or not target.id else None


class CollectionAccessor(ObjectAccessor):
    """For a value that can change in place. It stores a `Tracker`."""

    def get(self, actor: Entity) -> Any:
        value, handle = Accessor.get(self, actor), actor.__handle__
        table = handle.table
        if table is None or table.layout is not self.layout:
            return value
        if table.access.is_server:
            table.access.suspects[self.take_out(table, handle.row)] = None
        elif table.access.predicting and not handle.held >> self.part & 1:
            return self.kind.check(value)  # A copy, so that predicted code can edit it to no effect.
        return value

    def stored(self, handle: Handle, value: Any) -> Any:
        tracker = Tracker(handle, self)
        tracker.assign(value)
        return tracker

    def value_of(self, stored: Any) -> Any:
        tracker: Tracker = stored
        return None if tracker is None else tracker.read()

    def write(self, table: Table, handle: Handle, value: Any) -> None:
        old: Tracker = self.take_out(table, handle.row)
        if old is None or value is None or value is not old.box[0]:
            self.put_in(table, handle, self.stored(handle, value))
            if old is not None:
                old.close()

    def tracker_of(self, handle: Handle) -> Tracker:
        tracker: Tracker = self.take_out(self.table_of(handle), handle.row)
        return tracker

    def overwrite(self, handle: Handle, value: Any) -> None:
        tracker, old = Tracker(handle, self), self.tracker_of(handle)
        tracker.take(value)
        self.put_in(self.table_of(handle), handle, tracker)
        if old is not None:
            old.close()

    def to_wire(self, handle: Handle, directory: Any) -> Any:
        tracker = self.tracker_of(handle)
        tracker.refresh(directory, self.table_of(handle).access.limits)
        return tracker.wire

    def reconvert(self, handle: Handle) -> None:
        if handle.table is not None:
            self.tracker_of(handle).editing()


def accessors_for(layout: Layout) -> list[Accessor]:
    accessors = []
    for field in layout.fields:
        cls: type[Accessor] = CollectionAccessor if field.kind.mutable else ObjectAccessor
        for kind, candidate in _BY_KIND:
            if isinstance(field.kind, kind):
                cls = candidate
        accessors.append(cls(layout, layout.by_name[field.name], field))
    return accessors


def initialise(actor: Entity, spec: Any, named: dict[str, Any]) -> None:
    """Give an actor the fields that are named, and the others their defaults."""
    accessors, values = spec.accessors, []
    for accessor in accessors:
        value = named.pop(accessor.name, accessor.default)
        values.append(accessor.field.default() if value is MISSING else value)
    if named:
        names = ", ".join([field.name for field in spec.fields])
        advice = "pass it to world.spawn" if min(named) in ("owner", "parent") else f"its fields are {names}"
        raise FieldTypeError(f"{spec.name} has no field {min(named)!r}; {advice}")
    if bind(actor, spec).table is None:
        fill(actor, values)
    else:  # Called again, to start afresh.
        for accessor, value in zip(accessors, values, strict=True):
            setattr(actor, accessor.name, value)


def fill(actor: Entity, values: list[Any]) -> None:
    """Give an actor that is in no world its fields, in their order."""
    handle, stored = actor.__handle__, []
    accessors = handle.spec.accessors
    if len(values) != len(accessors):
        raise ValueError(f"{handle.spec.name} has {len(accessors)} fields, not {len(values)}")
    for position in range(len(accessors)):
        accessor = accessors[position]
        stored.append(accessor.stored(handle, values[position]))
    if handle.table is None:
        actor.__values__ = stored


def attach(table: Table, actor: Entity) -> None:
    """Move an actor's values into a new row."""
    values = actor.__values__
    if values is None:
        raise UsageError(f"{actor!r} has not run Actor.__init__")
    table.add(actor)
    handle, actor.__values__ = actor.__handle__, None
    accessors = handle.spec.accessors
    for position in range(len(values)):
        accessor = accessors[position]
        accessor.put_in(table, handle, values[position])


def detach(actor: Entity) -> None:
    """Move an actor's values out of its row, so that it stays readable."""
    handle, values = actor.__handle__, []
    table = handle.table
    if table is None:
        return
    for accessor in handle.spec.accessors:
        values.append(accessor.take_out(table, handle.row))
    actor.__values__ = values
    table.remove(handle)
    for stored in values if table.shape.object_count else ():
        if type(stored) is Tracker:
            stored.close()


_BY_KIND = (
    (BoolKind, BoolAccessor),
    (IntKind, IntAccessor),
    (EnumKind, EnumAccessor),
    (FloatKind, FloatAccessor),
    (VectorKind, VectorAccessor),
    (ReferenceKind, ReferenceAccessor),
)
