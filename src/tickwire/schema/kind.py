"""What every field type can do."""

from __future__ import annotations

import copy
import math
import reprlib
from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, Self

from tickwire.errors import FieldError, FieldTypeError

Text = str | bytes | bytearray | memoryview
Links = dict[type, Any]
"""The kinds of the recursive records that one description has named so far, in order."""


class Referable:
    """The base of things that travel as an id: actors and players."""

    __slots__ = ()


class Directory(Protocol):
    """Turns references into ids and back, as one peer sees them. Id 0 is None."""

    def id_of(self, target: Any) -> int: ...
    def find(self, id: int, is_player: bool) -> Any: ...


class Gauge(Protocol):
    """Is shown each text and collection in a value, outermost first, and raises once they are too large."""

    def text(self, kind: Kind, text: Text) -> None: ...
    def items(self, kind: Any, count: int) -> None: ...
    def most_items(self) -> int: ...
    def most_levels(self) -> int: ...


class Kind:
    """The type of one field, with its options applied.

    A value has two forms: the one that the game holds, and the *wire form*, which is quantised, hashable and
    made only of None, bool, int, float, str, bytes and tuples.

    It is no `ABC`, because `isinstance` is several times slower for those. mypy finds a missing method all the same.
    """

    noun: str
    """For errors: "an int"."""
    is_editable = False
    """Whether it is a list, a dict or a set."""
    is_own_wire_form = False
    """Whether `to_wire` changes nothing, and `from_wire` is `check`."""

    def __init__(self, label: str) -> None:
        self.label = label

    def plain_test(self, variable: str) -> str:
        """For `generated`: an expression that is true only of a value that `check` returns as it is; or no text."""
        return ""

    @abstractmethod
    def zero(self) -> Any: ...

    @abstractmethod
    def check(self, value: Any) -> Any:
        """Return `value` as it is to be kept, or raise a `FieldError` that names the field."""

    @abstractmethod
    def describe(self, links: Links | None = None) -> dict[str, Any]:
        """All that a peer must agree on, as JSON."""

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return value

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        """The inverse of `to_wire`. It trusts nothing, and raises `FieldError`."""
        return self.check(wire)

    def measure(self, value: Any, gauge: Gauge) -> None:
        """Show `gauge` a value that may be unchecked. What has the wrong type is left for `check` to name."""

    def text_length(self, value: Any) -> float:
        """No less than `measure` would add up; infinity, unless that is quick to tell and there is no collection."""
        return math.inf

    def inner(self) -> Sequence[Kind]:
        return ()

    def walk(self) -> Iterator[Kind]:
        """Itself and every kind inside it, once each."""
        seen, unvisited = {self}, [self]
        while unvisited:
            yield (kind := unvisited.pop())
            unvisited += [inner for inner in reversed(kind.inner()) if inner not in seen]
            seen.update(kind.inner())

    @cached_property
    def recursive(self) -> bool:
        """Whether there is a record in it that can hold itself, so that values have no fixed depth."""
        return any(kind.recursive for kind in self.inner())

    def below(self, level: int) -> Self:
        """This kind for a value that is inside `level` others. Only a recursive one cares."""
        if not self.recursive:
            return self
        twin = copy.copy(self)
        twin.sink(level)
        return twin

    def sink(self, level: int) -> None:
        """Turn a fresh copy into the result of `below`."""

    def least_height(self) -> float:
        """How many records deep its smallest value goes."""
        return 0

    @cached_property
    def least_values(self) -> int:
        """What any value takes in MessagePack."""
        return 1

    @cached_property
    def least_bytes(self) -> int:
        return 1

    @cached_property
    def mutable(self) -> bool:
        """Whether a value can change in place."""
        return any(kind.is_editable for kind in self.walk())

    def _leaves(self) -> Iterator[Kind]:
        """Asking each inner kind in turn would go round and round a recursive one."""
        return (kind for kind in self.walk() if kind is not self and not kind.inner())

    @cached_property
    def has_references(self) -> bool:
        return any(kind.has_references for kind in self._leaves())

    @cached_property
    def refers_to_actors(self) -> bool:
        return any(kind.refers_to_actors for kind in self._leaves())

    def actor_ids(self, wire: Any) -> Iterator[int]:
        """Of the actors that a wire form refers to."""
        return iter(())

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        """The wire form that a value would have with None in place of some actors."""
        return wire

    @cached_property
    def has_length(self) -> bool:
        """Whether there is a text or a collection in it, or a depth to measure."""
        return self.recursive or any(kind.has_length for kind in self.inner())

    def depth(self) -> int:
        """As declared. What lies inside a recursive record is measured in each value."""
        return max((1 + kind.depth() for kind in self.inner()), default=0)

    def wrong_type(self, value: Any) -> FieldTypeError:
        return FieldTypeError(f"{self.label} must be {self.noun}, not {type(value).__name__} {reprlib.repr(value)}")

    def check_length(self, length: int, max_length: int | None) -> None:
        if max_length is not None and length > max_length:
            raise FieldError(f"{self.label} has length {length}, above its max_length of {max_length}")


def length_of(text: Text) -> int:
    return text.nbytes if isinstance(text, memoryview) else len(text)


def described(type: str, **details: Any) -> dict[str, Any]:
    return {"type": type} | {name: value for name, value in details.items() if value is not None}
