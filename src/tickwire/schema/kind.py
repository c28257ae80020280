"""What every field type can do."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Sized
from functools import cached_property
from typing import Any, Protocol

from tickwire.errors import FieldError, FieldTypeError
from tickwire.limits import Limits


class Referable:
    """The base of things that travel as an id: actors and players."""

    __slots__ = ()


class Directory(Protocol):
    """Turns references into ids and back, as one peer sees them. Id 0 is None."""

    def id_of(self, target: Any) -> int: ...
    def find(self, id: int, is_player: bool) -> Any: ...


class Kind(ABC):
    """The type of one field, with its options applied.

    A value has two forms: the one that the game holds, and the *wire form*, which is quantised, hashable and
    made only of None, bool, int, float, str, bytes and tuples.
    """

    noun: str
    """For errors: "an int"."""
    mutable = False
    """Whether a value can change in place."""

    def __init__(self, label: str) -> None:
        self.label = label

    @abstractmethod
    def zero(self) -> Any: ...

    @abstractmethod
    def check(self, value: Any) -> Any:
        """Return `value` as it is to be kept, or raise a `FieldError` that names the field."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """All that a peer must agree on, as JSON."""

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return value

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        """The inverse of `to_wire`. It trusts nothing, and raises `FieldError`."""
        return self.check(wire)

    def check_size(self, value: Any, limits: Limits) -> None:  # noqa: B027
        """Raise `LimitError` if a checked value is too large to be an actor's field."""

    def inner(self) -> Sequence[Kind]:
        return ()

    def walk(self) -> Iterator[Kind]:
        yield self
        for kind in self.inner():
            yield from kind.walk()

    @cached_property
    def has_references(self) -> bool:
        return any(kind.has_references for kind in self.inner())

    def depth(self) -> int:
        return max((1 + kind.depth() for kind in self.inner()), default=0)

    def wrong_type(self, value: Any) -> FieldTypeError:
        return FieldTypeError(f"{self.label} must be {self.noun}, not {type(value).__name__} {reprlib.repr(value)}")

    def check_length(self, value: Sized, max_length: int | None) -> None:
        if max_length is not None and len(value) > max_length:
            raise FieldError(f"{self.label} has length {len(value)}, above its max_length of {max_length}")


def described(type: str, **details: Any) -> dict[str, Any]:
    return {"type": type} | {name: value for name, value in details.items() if value is not None}
