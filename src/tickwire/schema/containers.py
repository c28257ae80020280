"""The field types that hold other values."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from tickwire.schema.atoms import ReferenceKind
from tickwire.schema.codec import pack
from tickwire.schema.generated import Code, tuple_code
from tickwire.schema.kind import Directory, Gauge, Kind, Links, described

_NOT_SEQUENCES = (str, bytes, bytearray, memoryview, Mapping, np.generic)


def is_sequence(value: Any) -> bool:
    """Many are not registered as a `Sequence`: a NumPy row, a pygame rectangle or vector."""
    if isinstance(value, (list, tuple)):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    cls = type(value)
    return hasattr(cls, "__len__") and hasattr(cls, "__getitem__") and not isinstance(value, _NOT_SEQUENCES)


class CollectionKind(Kind):
    """On the wire, every collection is a tuple of items; a dict's items are pairs."""

    has_length = True

    def __init__(self, label: str, item: Kind, cls: type, max_length: int | None) -> None:
        super().__init__(label)
        self.item, self.cls, self.max_length = item, cls, max_length
        self.noun = f"a {cls.__name__}"
        self.is_editable = cls in (list, set, dict)

    def zero(self) -> Any:
        return self.cls()

    def inner(self) -> Sequence[Kind]:
        return (self.item,)

    def sink(self, level: int) -> None:
        self.item = self.item.below(level + 1)

    def takes(self, value: Any) -> bool:
        return is_sequence(value) or isinstance(value, (Set, ValuesView))

    def items_of(self, value: Any) -> Collection[Any]:
        if not self.takes(value):
            raise self.wrong_type(value)
        items: Collection[Any] = value
        return items

    def gather(self, items: Iterable[Any], most: int) -> Collection[Any]:
        """All of `items`, or just enough of them to show that they would make a collection of more than `most`."""
        if isinstance(items, Collection) and (
            self.cls in (list, tuple) or len(items) <= most or isinstance(items, Set)
        ):
            return items
        rest = iter(items)
        first = list(islice(rest, most + 1))
        if len(first) <= most or self.cls in (list, tuple):
            return first
        distinct: Any = dict(first) if self.cls is dict else set(first)
        while len(distinct) <= most and (more := list(islice(rest, most + 1))):
            distinct.update(more)
        gathered: Collection[Any] = distinct.items() if self.cls is dict else distinct
        return gathered

    def build(self, items: list[Any]) -> Any:
        value = self.cls(items)
        self.check_length(len(value), self.max_length)
        return value

    def check(self, value: Any) -> Any:
        items = self.items_of(value)
        if self.max_length is not None and len(items) > self.max_length:
            items = self.gather(items, self.max_length)
            if len(items) > self.max_length:
                self.check_length(len(value), self.max_length)
        return self.build([self.item.check(item) for item in items])

    def measure(self, value: Any, gauge: Gauge) -> None:
        if self.takes(value):
            items = self.gather(self.items_of(value), gauge.most_items())
            gauge.items(self, len(items))
            if self.item.has_length:
                for item in items:
                    self.item.measure(item, gauge)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        to_wire = self.item.to_wire
        return tuple([to_wire(item, directory) for item in self.items_of(value)])

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if not isinstance(wire, (list, tuple)):
            raise self.wrong_type(wire)
        self.check_length(len(wire), self.max_length)
        from_wire = self.item.from_wire
        return self.build([from_wire(item, directory) for item in wire])

    def actor_ids(self, wire: Any) -> Iterator[int]:
        return chain.from_iterable(map(self.item.actor_ids, wire if self.refers_to_actors else ()))

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        return tuple([self.item.without_actors(item, ids) for item in wire]) if self.refers_to_actors else wire

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described(self.cls.__name__, item=self.item.describe(links), max_length=self.max_length)


class SetKind(CollectionKind):
    def build(self, items: list[Any]) -> Any:
        if isinstance(self.item, ReferenceKind):
            items = [item for item in items if item is not None]
        return super().build(items)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        # A set's own order differs from run to run, and the same seed must give the same bytes.
        return tuple(sorted(super().to_wire(value, directory), key=pack))

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        if not self.refers_to_actors:
            return wire
        # The order and the count of the items must not tell of what was left out.
        items = set(super().without_actors(wire, ids))
        return tuple(sorted(items - {0} if isinstance(self.item, ReferenceKind) else items, key=pack))


class TupleKind(Kind):
    def __init__(self, label: str, kinds: Sequence[Kind]) -> None:
        super().__init__(label)
        self.kinds = kinds
        self.noun = f"a tuple of {len(kinds)} values"

    def __copy__(self) -> Self:
        """A copy is made to be changed, so it gets code of its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        vars(twin).pop("code", None)
        return twin

    @cached_property
    def code(self) -> Code:
        return tuple_code(self)

    @cached_property
    def least_values(self) -> int:
        return 1 + sum(kind.least_values for kind in self.inner())

    @cached_property
    def least_bytes(self) -> int:
        return 1 + sum(kind.least_bytes for kind in self.inner())

    def least_height(self) -> float:
        return max((kind.least_height() for kind in self.kinds), default=0)

    def sink(self, level: int) -> None:
        self.kinds = [kind.below(level + 1) for kind in self.kinds]

    def zero(self) -> Any:
        return tuple(kind.zero() for kind in self.kinds)

    def inner(self) -> Sequence[Kind]:
        return self.kinds

    def paired(self, values: Any) -> Iterable[tuple[Kind, Any]]:
        if not (isinstance(values, (list, tuple)) or is_sequence(values)) or len(values) != len(self.kinds):
            raise self.wrong_type(values)
        return zip(self.kinds, values)  # noqa: B905

    def check(self, value: Any) -> Any:
        return self.code.check(value)

    def measure(self, value: Any, gauge: Gauge) -> None:
        if is_sequence(value):
            for kind, item in zip(self.kinds, value):  # noqa: B905
                if kind.has_length:
                    kind.measure(item, gauge)

    def text_length(self, value: Any) -> float:
        return self.code.text_length(value)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return self.code.to_wire(value, directory)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return self.code.from_wire(wire, directory)

    def actor_ids(self, wire: Any) -> Iterator[int]:
        return chain.from_iterable(kind.actor_ids(item) for kind, item in self.paired(wire))

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        return tuple([kind.without_actors(item, ids) for kind, item in self.paired(wire)])

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("fixed", items=[kind.describe(links) for kind in self.kinds])


class DictKind(CollectionKind):
    def __init__(self, label: str, key: Kind, value: Kind, max_length: int | None) -> None:
        super().__init__(label, TupleKind(label, (key, value)), dict, max_length)
        self.key, self.value = key, value

    def inner(self) -> Sequence[Kind]:
        return (self.key, self.value)

    def sink(self, level: int) -> None:
        self.item = self.item.below(level)
        self.key, self.value = self.item.inner()

    def takes(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def items_of(self, value: Any) -> Collection[Any]:
        if not isinstance(value, Mapping):
            raise self.wrong_type(value)
        return value.items()

    def build(self, items: list[Any]) -> Any:
        if isinstance(self.key, ReferenceKind):
            items = [item for item in items if item[0] is not None]
        return super().build(items)

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        items = super().without_actors(wire, ids)
        return tuple([item for item in items if item[0]]) if isinstance(self.key, ReferenceKind) else items

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described(
            "dict", key=self.key.describe(links), value=self.value.describe(links), max_length=self.max_length
        )


class OptionalKind(Kind):
    def __init__(self, kind: Kind) -> None:
        super().__init__(kind.label)
        self.kind = kind
        self.noun = f"{kind.noun} or None"
        self.is_own_wire_form = kind.is_own_wire_form

    def zero(self) -> None:
        return None

    def inner(self) -> Sequence[Kind]:
        return (self.kind,)

    def sink(self, level: int) -> None:
        self.kind = self.kind.below(level)

    def check(self, value: Any) -> Any:
        return None if value is None else self.kind.check(value)

    def plain_test(self, variable: str) -> str:
        return f"{variable} is None or ({self.kind.plain_test(variable) or False})"

    def measure(self, value: Any, gauge: Gauge) -> None:
        self.kind.measure(value, gauge)

    def text_length(self, value: Any) -> float:
        return 0 if value is None else self.kind.text_length(value)

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return None if value is None else self.kind.to_wire(value, directory)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return None if wire is None else self.kind.from_wire(wire, directory)

    def actor_ids(self, wire: Any) -> Iterator[int]:
        return iter(()) if wire is None else self.kind.actor_ids(wire)

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        return None if wire is None else self.kind.without_actors(wire, ids)

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("optional", item=self.kind.describe(links))
