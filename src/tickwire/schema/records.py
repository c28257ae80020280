"""The field types for structs: named fields that travel as a tuple."""

from __future__ import annotations

import copy
import dataclasses
import math
import weakref
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar, Self

from tickwire.errors import FieldError, FieldTypeError, LimitError
from tickwire.schema.codec import pack
from tickwire.schema.containers import TupleKind
from tickwire.schema.generated import Code, record_code
from tickwire.schema.kind import Directory, Gauge, Kind, Links, described
from tickwire.schema.nesting import DEEPEST, client_nesting, too_deep
from tickwire.schema.options import MISSING, Options

_with_samples = ContextVar("with_samples", default=False)


@contextmanager
def describing_samples() -> Iterator[None]:
    """Meanwhile, a field with a `default_factory` is described as if its `sample` were its default."""
    token = _with_samples.set(True)
    try:
        yield
    finally:
        _with_samples.reset(token)


@dataclass(frozen=True)
class Field:
    """One declared attribute."""

    name: str
    kind: Kind
    options: Options
    sample: Any = dataclasses.field(default_factory=lambda: MISSING, compare=False, repr=False)
    """What its `default_factory` made when it was declared."""

    def default(self) -> Any:
        if self.options.default_factory is not None:
            return self.kind.check(self.options.default_factory())
        if self.options.default is MISSING:
            return self.kind.zero()
        return self.kind.check(self.options.default) if self.kind.mutable else self.options.default

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        description = self.kind.describe(links) | ({"press": True} if self.options.press else {})
        # A client shows the default for a hidden field. A factory's may vary, so no fingerprint has it.
        value = self.sample if self.options.default is MISSING and _with_samples.get() else self.options.default
        if value is not MISSING:
            default = pack(self.kind.to_wire(value))
            if default != pack(self.kind.to_wire(self.kind.zero())):
                description["default"] = default.hex()
        return description


class Record:
    """The base of `Struct`, whose `__dict__` holds its fields, in order."""

    __kind__: ClassVar[RecordKind]


def renamed(fields: Sequence[Field], values: Mapping[str, Any]) -> dict[str, Any]:
    """Values of a save or a replay, under today's names. A name that was given away is not also a name of today."""
    former = {name: field.name for field in fields for name in field.options.was if field.name not in values}
    return {former.get(name, name): value for name, value in values.items()}


class RecordKind(TupleKind):
    """A Struct; its subclasses are for other records. Take a record apart with `values_of`, and make one with `build`.

    Pair the values with `kinds`, which know how deep they lie, and not with the kinds of `fields`, which do not.
    """

    fields: Sequence[Field]
    names: list[str]
    _getter: Callable[[Any], Sequence[Any]]
    recursive = False
    level = 0
    """How deep a recursive one lies."""
    height = math.inf

    def __init__(self, cls: Any) -> None:
        """It is not ready until its `Graph` has finished."""
        Kind.__init__(self, cls.__name__)
        self.cls = cls
        self.noun = f"a {cls.__name__}"
        self._twins = weakref.WeakSet([self])
        self._kinds_by_level: dict[int, Sequence[Kind]] = {}

    def relabelled(self, label: str) -> RecordKind:
        twin = copy.copy(self)
        twin.label = label
        self._twins.add(twin)
        return twin

    def detached(self) -> RecordKind:
        """A copy that may be given other fields."""
        twin = copy.copy(self)
        vars(twin).pop("kinds", None)
        vars(twin).update(_twins=weakref.WeakSet([twin]), _kinds_by_level={})
        return twin

    def share(self, **attributes: Any) -> None:
        """Set them on its copies too, which may have been made before the fields were known."""
        for twin in list(self._twins):
            vars(twin).pop("code", None)
            for name, value in attributes.items():
                setattr(twin, name, value)

    def define(self, fields: Sequence[Field]) -> None:
        names = [field.name for field in fields]
        # It is the fastest way, but with one name it would not return a tuple.
        getter = attrgetter(*names) if len(names) > 1 else lambda record: [getattr(record, name) for name in names]
        self.share(fields=fields, names=names, _getter=getter)

    @cached_property
    def kinds(self) -> Sequence[Kind]:  # type: ignore[override]
        # One list a level, or a peer could make us unroll every path through a tree.
        if self.level not in self._kinds_by_level:
            self._kinds_by_level[self.level] = [field.kind.below(self.level) for field in self.fields]
        return self._kinds_by_level[self.level]

    @cached_property
    def code(self) -> Code:
        return record_code(self, issubclass(self.cls, Record))

    def name_arguments(self, arguments: Sequence[Any], named: dict[str, Any]) -> None:
        if len(arguments) > len(self.names) or not named.keys().isdisjoint(self.names[: len(arguments)]):
            raise FieldTypeError(f"{self.label} takes each of {self.names} once")
        named.update(zip(self.names, arguments, strict=False))

    def unknown_field(self, name: str) -> FieldTypeError:
        return FieldTypeError(f"{self.label} has no field {name!r}; it has {self.names}")

    def inner(self) -> Sequence[Kind]:
        return [field.kind for field in self.fields]

    def below(self, level: int) -> Self:
        return self if self.level in (0, level + 1) else super().below(level)

    def sink(self, level: int) -> None:
        self.level = level + 1
        self._twins.add(self)
        vars(self).pop("kinds", None)

    def least_height(self) -> float:
        return self.height

    def depth(self) -> int:
        return 1 if self.recursive else super().depth()

    def takes(self, value: Any) -> bool:
        # A subclass would lose its extra fields on the way.
        return type(value) is self.cls

    def values_of(self, record: Any) -> Sequence[Any]:
        """In the order of the fields."""
        return self._getter(record)

    def build(self, values: Sequence[Any]) -> Any:
        """Make a record of values that are already checked."""
        record = object.__new__(self.cls)
        record.__dict__.update(zip(self.names, values))  # noqa: B905
        return record

    def received(self, values: Sequence[Any]) -> Any:
        """As `build`, for values from a peer. A Struct's `code` does without it."""
        return self.build(values)

    def zero(self) -> Any:
        return self.build([field.default() for field in self.fields])

    def check(self, value: Any) -> Any:
        if type(value) is not self.cls:
            raise self.wrong_type(value)
        return self.build(self.checked(self.values_of(value))) if self.mutable else value

    def checked(self, values: Sequence[Any]) -> Sequence[Any]:
        if self.level > DEEPEST:
            raise LimitError(too_deep(self.label, DEEPEST))
        return self.code.check(values)

    def measure(self, value: Any, gauge: Gauge) -> None:
        if self.takes(value):
            if self.level and self.level > (most := min(gauge.most_levels(), DEEPEST)):
                raise LimitError(too_deep(self.label, most))
            for kind, item in zip(self.kinds, self.values_of(value)):  # noqa: B905
                if kind.has_length:
                    kind.measure(item, gauge)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        if self.level > DEEPEST:
            raise LimitError(too_deep(self.label, DEEPEST))
        return self.code.to_wire(value, directory)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if self.level and self.level > (most := min(client_nesting.get() or DEEPEST, DEEPEST)):
            raise FieldError(too_deep(self.label, most))
        return self.code.from_wire(wire, directory)

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        """The outermost recursive record lists the others in `linked`, and all mentions inside it are links."""
        if not self.recursive:
            return self._described(None)
        if links is not None:
            links.setdefault(self.cls, self)
            return described("link", name=self.cls.__name__, to=list(links).index(self.cls))
        links, structs = {self.cls: self}, list[dict[str, Any]]()
        while len(structs) < len(links):
            structs.append(list(links.values())[len(structs)]._described(links))
        return structs[0] | {"linked": structs[1:]}

    def _described(self, links: Links | None) -> dict[str, Any]:
        return described("struct", name=self.cls.__name__, fields={f.name: f.describe(links) for f in self.fields})


class ChoiceKind(Kind):
    """One of several struct classes. It travels as the class's position and the struct."""

    def __init__(self, label: str, choices: Sequence[RecordKind]) -> None:
        super().__init__(label)
        self.choices = choices
        self.positions = {kind.cls: position for position, kind in enumerate(choices)}
        self.noun = f"one of [{', '.join(kind.cls.__name__ for kind in choices)}]"

    def zero(self) -> Any:
        return self.choices[self._zero_position()].zero()

    def _zero_position(self) -> int:
        """The first, unless that could go on for ever."""
        heights = [kind.height for kind in self.choices]
        return heights.index(min(heights)) if self.choices and self.choices[0].recursive else 0

    def least_height(self) -> float:
        return min(kind.height for kind in self.choices)

    def sink(self, level: int) -> None:
        self.choices = [kind.below(level) for kind in self.choices]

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

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        items = [kind.describe(links) for kind in self.choices]
        return described("choice", items=items, zero=self._zero_position() or None)
