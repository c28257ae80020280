"""Python's own records: NamedTuples and frozen dataclasses. Unlike a Struct, they are not checked when made."""

from __future__ import annotations

import copy
import dataclasses
import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tickwire.errors import DeclarationError, FieldError
from tickwire.schema.containers import is_sequence
from tickwire.schema.nesting import client_nesting
from tickwire.schema.options import MISSING, Options
from tickwire.schema.records import RecordKind
from tickwire.schema.scope import annotations_of


class Member(NamedTuple):
    name: str
    owner: type
    """The class, or the base of it, that has the annotation."""
    options: Options


class ForeignKind(RecordKind):
    def members(self, label: str) -> list[Member]:
        """Raises `DeclarationError` if the class cannot travel. `label` is of the field that names it."""
        raise NotImplementedError

    def _member(self, name: str, default: Any, default_factory: Any = None) -> Member:
        if isinstance(default, Options):
            raise DeclarationError(
                f"{self.cls.__name__}.{name}: only a Struct takes field(...) as a default; "
                f"make it one, or write {name}: Annotated[int, field(...)]"
            )
        owner = next((base for base in self.cls.__mro__ if name in annotations_of(base)), None)
        if owner is None:
            raise DeclarationError(f"{self.cls.__name__}.{name} has no type; use typing.NamedTuple, with annotations")
        return Member(name, owner, Options(default=default, default_factory=default_factory))

    def check(self, value: Any) -> Any:
        if not self.takes(value):
            raise self.wrong_type(value)
        given = self.values_of(value)
        checked = self.checked(given)
        return value if type(value) is self.cls and all(map(operator.is_, given, checked)) else self.build(checked)


class NamedTupleKind(ForeignKind):
    def members(self, label: str) -> list[Member]:
        return [self._member(name, self.cls._field_defaults.get(name, MISSING)) for name in self.cls._fields]

    def takes(self, value: Any) -> bool:
        """A plain sequence will do, as it would for a tuple. Another NamedTuple is more likely a mistake."""
        is_plain = is_sequence(value) and not hasattr(value, "_fields")
        return type(value) is self.cls or (is_plain and len(value) == len(self.names))

    def values_of(self, record: Any) -> Sequence[Any]:
        return tuple(record)

    def build(self, values: Sequence[Any]) -> Any:
        return tuple.__new__(self.cls, values)


class DataclassKind(ForeignKind):
    """A copy is given the original's fields, and does not go through `__init__`.

    `__post_init__` runs on it for the sake of its checks, and of attributes that are not fields. What it does to the
    fields is undone, since it has been done once, to the original.
    """

    def members(self, label: str) -> list[Member]:
        name, fields = self.cls.__name__, dataclasses.fields(self.cls)
        if not self.cls.__dataclass_params__.frozen:
            raise DeclarationError(
                f"{label}: a change inside a {name} would not be sent; write @dataclass(frozen=True) above it, "
                "and change one by assigning dataclasses.replace(old, ...)"
            )
        if self.cls.__eq__ is object.__eq__:
            raise DeclarationError(f"{label}: a copy of a {name} would not equal it; leave out its eq=False")
        for field in self.cls.__dataclass_fields__.values():
            if field._field_type.name == "_FIELD_INITVAR":
                raise DeclarationError(
                    f"{name}.{field.name}: an InitVar is not kept, so it cannot be sent; "
                    f"make it a field, or an argument of a classmethod that makes a {name}"
                )
        return [
            self._member(
                field.name,
                MISSING if field.default is dataclasses.MISSING else field.default,
                None if field.default_factory is dataclasses.MISSING else field.default_factory,
            )
            for field in fields
        ]

    def zero(self) -> Any:
        values = {field.name: field.default() for field in self.fields}
        with suppress(Exception):  # Its own checks may refuse zeros, and there must be a value all the same.
            return self.check(self.cls(**{f.name: values[f.name] for f in dataclasses.fields(self.cls) if f.init}))
        return self.build(list(values.values()))

    def build(self, values: Sequence[Any]) -> Any:
        # The original passed. Rounding, or an actor that this side cannot see, must not cost a client its connection.
        return self._made(values)[0]

    def received(self, values: Sequence[Any]) -> Any:
        record, error = self._made(values)
        if error is not None and client_nesting.get() is not None:
            raise FieldError(f"{self.label} is refused by {self.cls.__name__}.__post_init__: {type(error).__name__}")
        return record

    def _made(self, values: Sequence[Any]) -> tuple[Any, Exception | None]:
        record, failure = object.__new__(self.cls), None
        if hasattr(record, "__post_init__"):
            self._fill(record, (copy.copy(v) if isinstance(v, (list, dict, set)) else v for v in values))
            try:
                record.__post_init__()
            except Exception as error:
                failure = error
        self._fill(record, values)
        return record, failure

    def _fill(self, record: Any, values: Iterable[Any]) -> None:
        for name, value in zip(self.names, values, strict=True):
            object.__setattr__(record, name, value)


def foreign_kind(cls: type) -> ForeignKind | None:
    if dataclasses.is_dataclass(cls):
        return DataclassKind(cls)
    return NamedTupleKind(cls) if issubclass(cls, tuple) and hasattr(cls, "_fields") else None
