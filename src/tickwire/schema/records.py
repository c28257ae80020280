"""The field types for structs: named fields that travel as a tuple."""

from __future__ import annotations

import copy
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from tickwire.schema.codec import pack
from tickwire.schema.containers import TupleKind
from tickwire.schema.kind import Directory, Gauge, Kind, described
from tickwire.schema.options import MISSING, Options


@dataclass(frozen=True)
class Field:
    """One declared attribute."""

    name: str
    kind: Kind
    options: Options

    def default(self) -> Any:
        if self.options.default_factory is not None:
            return self.kind.check(self.options.default_factory())
        if self.options.default is MISSING:
            return self.kind.zero()
        return self.kind.check(self.options.default) if self.kind.mutable else self.options.default

    def describe(self) -> dict[str, Any]:
        description = self.kind.describe() | ({"press": True} if self.options.press else {})
        # A client shows the default for a hidden field. A factory's result is left out, since it may vary.
        if self.options.default is not MISSING:
            default = pack(self.kind.to_wire(self.options.default))
            if default != pack(self.kind.to_wire(self.kind.zero())):
                description["default"] = default.hex()
        return description


class Record:
    """What `RecordKind` needs of a struct: its `__dict__` holds exactly its fields, in order."""

    __kind__: ClassVar[RecordKind]


class RecordKind(TupleKind):
    def __init__(self, cls: type[Record], fields: Sequence[Field]) -> None:
        super().__init__(cls.__name__, [field.kind for field in fields])
        self.cls, self.fields = cls, fields
        self.names = [field.name for field in fields]
        self.noun = f"a {cls.__name__}"

    def relabelled(self, label: str) -> RecordKind:
        twin = copy.copy(self)
        twin.label = label
        return twin

    def values_of(self, record: Any) -> Sequence[Any]:
        """In the order of the fields."""
        return tuple(record.__dict__.values())

    def build(self, values: Sequence[Any]) -> Any:
        """Make a record of values that are already checked."""
        record = object.__new__(self.cls)
        record.__dict__.update(zip(self.names, values))  # noqa: B905
        return record

    def zero(self) -> Any:
        return self.build([field.default() for field in self.fields])

    def check(self, value: Any) -> Any:
        # A subclass would lose its extra fields on the way.
        if type(value) is not self.cls:
            raise self.wrong_type(value)
        return self.build(super().check(self.values_of(value))) if self.mutable else value

    def measure(self, value: Any, gauge: Gauge) -> None:
        if type(value) is self.cls:
            for kind, item in zip(self.kinds, self.values_of(value)):  # noqa: B905
                if kind.has_length:
                    kind.measure(item, gauge)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        values = value.__dict__
        return tuple([field.kind.to_wire(values[field.name], directory) for field in self.fields])

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return self.build([kind.from_wire(item, directory) for kind, item in self.paired(wire)])

    def describe(self) -> dict[str, Any]:
        return described("struct", name=self.cls.__name__, fields={f.name: f.describe() for f in self.fields})


class ChoiceKind(Kind):
    """One of several struct classes. It travels as the class's position and the struct."""

    def __init__(self, label: str, choices: Sequence[RecordKind]) -> None:
        super().__init__(label)
        self.choices = choices
        self.positions = {kind.cls: position for position, kind in enumerate(choices)}
        self.noun = f"one of [{', '.join(kind.cls.__name__ for kind in choices)}]"
        self.mutable = any(kind.mutable for kind in choices)

    def zero(self) -> Any:
        return self.choices[0].zero()

    def inner(self) -> Sequence[Kind]:
        return self.choices

    def choice_of(self, value: Any) -> RecordKind:
        if type(value) not in self.positions:
            raise self.wrong_type(value)
        return self.choices[self.positions[type(value)]]

    def check(self, value: Any) -> Any:
        return self.choice_of(value).check(value)

    def measure(self, value: Any, gauge: Gauge) -> None:
        if type(value) in self.positions:
            self.choice_of(value).measure(value, gauge)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return self.positions[type(value)], self.choice_of(value).to_wire(value, directory)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if type(wire) in (list, tuple) and len(wire) == 2 and type(wire[0]) is int and 0 <= wire[0] < len(self.choices):
            return self.choices[wire[0]].from_wire(wire[1], directory)
        raise self.wrong_type(wire)

    def actor_ids(self, wire: Any) -> Iterator[int]:
        choice: Kind = self.choices[wire[0]]
        return choice.actor_ids(wire[1])

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        return wire[0], self.choices[wire[0]].without_actors(wire[1], ids)

    def describe(self) -> dict[str, Any]:
        return described("choice", items=[kind.describe() for kind in self.choices])
