"""The field types that hold other values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tickwire.errors import LimitError
from tickwire.limits import Limits
from tickwire.schema.atoms import ReferenceKind
from tickwire.schema.codec import pack
from tickwire.schema.kind import Directory, Kind, described


class CollectionKind(Kind):
    """On the wire, every collection is a tuple of items; a dict's items are pairs."""

    def __init__(self, label: str, item: Kind, cls: type, max_length: int | None) -> None:
        super().__init__(label)
        self.item, self.cls, self.max_length = item, cls, max_length
        self.noun = f"a {cls.__name__}"
        self.mutable = cls in (list, set, dict) or item.mutable

    def zero(self) -> Any:
        return self.cls()

    def inner(self) -> Sequence[Kind]:
        return (self.item,)

    def items_of(self, value: Any) -> Iterable[Any]:
        if not isinstance(value, (list, tuple, set, frozenset, range, np.ndarray)):
            raise self.wrong_type(value)
        return value

    def build(self, items: list[Any]) -> Any:
        value = self.cls(items)
        self.check_length(value, self.max_length)
        return value

    def check(self, value: Any) -> Any:
        return self.build([self.item.check(item) for item in self.items_of(value)])

    def check_count(self, count: int, limits: Limits) -> None:
        if count > limits.collection_items:
            raise LimitError(
                f"{self.label} has {count} items, over the limit collection_items={limits.collection_items}"
            )

    def check_size(self, value: Any, limits: Limits) -> None:
        self.check_count(len(value), limits)
        for item in self.items_of(value):
            self.item.check_size(item, limits)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        to_wire = self.item.to_wire
        return tuple([to_wire(item, directory) for item in self.items_of(value)])

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if not isinstance(wire, (list, tuple)):
            raise self.wrong_type(wire)
        from_wire = self.item.from_wire
        return self.build([from_wire(item, directory) for item in wire])

    def describe(self) -> dict[str, Any]:
        return described(self.cls.__name__, item=self.item.describe(), max_length=self.max_length)


class SetKind(CollectionKind):
    def build(self, items: list[Any]) -> Any:
        if isinstance(self.item, ReferenceKind):
            items = [item for item in items if item is not None]
        return super().build(items)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        # A set's own order differs from run to run, and the same seed must give the same bytes.
        return tuple(sorted(super().to_wire(value, directory), key=pack))


class TupleKind(Kind):
    def __init__(self, label: str, kinds: Sequence[Kind]) -> None:
        super().__init__(label)
        self.kinds = kinds
        self.noun = f"a tuple of {len(kinds)} values"
        self.mutable = any(kind.mutable for kind in kinds)

    def zero(self) -> Any:
        return tuple(kind.zero() for kind in self.kinds)

    def inner(self) -> Sequence[Kind]:
        return self.kinds

    def paired(self, values: Any) -> Iterable[tuple[Kind, Any]]:
        if not isinstance(values, (list, tuple)) or len(values) != len(self.kinds):
            raise self.wrong_type(values)
        return zip(self.kinds, values)  # noqa: B905

    def check(self, value: Any) -> Any:
        return tuple([kind.check(item) for kind, item in self.paired(value)])

    def check_size(self, value: Any, limits: Limits) -> None:
        for kind, item in self.paired(value):
            kind.check_size(item, limits)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return tuple([kind.to_wire(item, directory) for kind, item in self.paired(value)])

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return tuple([kind.from_wire(item, directory) for kind, item in self.paired(wire)])

    def describe(self) -> dict[str, Any]:
        return described("fixed", items=[kind.describe() for kind in self.kinds])


class DictKind(CollectionKind):
    def __init__(self, label: str, key: Kind, value: Kind, max_length: int | None) -> None:
        super().__init__(label, TupleKind(label, (key, value)), dict, max_length)
        self.key, self.value = key, value

    def inner(self) -> Sequence[Kind]:
        return (self.key, self.value)

    def items_of(self, value: Any) -> Iterable[Any]:
        if not isinstance(value, Mapping):
            raise self.wrong_type(value)
        return value.items()

    def build(self, items: list[Any]) -> Any:
        if isinstance(self.key, ReferenceKind):
            items = [item for item in items if item[0] is not None]
        return super().build(items)

    def describe(self) -> dict[str, Any]:
        return described("dict", key=self.key.describe(), value=self.value.describe(), max_length=self.max_length)


class OptionalKind(Kind):
    def __init__(self, kind: Kind) -> None:
        super().__init__(kind.label)
        self.kind = kind
        self.noun = f"{kind.noun} or None"
        self.mutable = kind.mutable

    def zero(self) -> None:
        return None

    def inner(self) -> Sequence[Kind]:
        return (self.kind,)

    def check(self, value: Any) -> Any:
        return None if value is None else self.kind.check(value)

    def check_size(self, value: Any, limits: Limits) -> None:
        if value is not None:
            self.kind.check_size(value, limits)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return None if value is None else self.kind.to_wire(value, directory)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return None if wire is None else self.kind.from_wire(wire, directory)

    def describe(self) -> dict[str, Any]:
        return described("optional", item=self.kind.describe())
