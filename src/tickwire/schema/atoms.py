"""The field types for text, bytes, literals and references."""

from __future__ import annotations

import enum
import math
import reprlib
from collections.abc import Container, Iterator, Sequence
from typing import Any

import numpy as np

from tickwire.errors import FieldError
from tickwire.schema.kind import Directory, Gauge, Kind, Links, Referable, described, length_of


class BytesKind(Kind):
    noun = "bytes"
    has_length = is_own_wire_form = True

    def __init__(self, label: str, max_length: int | None) -> None:
        super().__init__(label)
        self.max_length = max_length

    def zero(self) -> Any:
        return b""

    def check(self, value: Any) -> Any:
        if not isinstance(value, (bytes, bytearray, memoryview)):
            raise self.wrong_type(value)
        if self.max_length is not None:
            self.check_length(length_of(value), self.max_length)
        return value if type(value) is bytes else bytes(value)

    def plain_test(self, variable: str) -> str:
        return f"type({variable}) is bytes{self._length_test(variable)}"

    def _length_test(self, variable: str) -> str:
        return "" if self.max_length is None else f" and len({variable}) <= {self.max_length}"

    def measure(self, value: Any, gauge: Gauge) -> None:
        if isinstance(value, (str, bytes, bytearray, memoryview)):
            gauge.text(self, value)

    def text_length(self, value: Any) -> float:
        return len(value) if type(value) is str or type(value) is bytes else math.inf

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("bytes", max_length=self.max_length)


class StrKind(BytesKind):
    noun = "a str"

    def zero(self) -> str:
        return ""

    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.wrong_type(value)
        self.check_length(len(value), self.max_length)
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError as error:
                raise FieldError(f"{self.label} is not valid Unicode: {error.reason}") from None
        return value if type(value) is str else str.__str__(value)

    def plain_test(self, variable: str) -> str:
        return f"type({variable}) is str{self._length_test(variable)} and {variable}.isascii()"

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("str", max_length=self.max_length)


class LiteralKind(Kind):
    """One of a few values. It travels as its position."""

    def __init__(self, label: str, values: Sequence[Any]) -> None:
        super().__init__(label)
        distinct = {_literal_key(value): value for value in values}
        self.values = list(distinct.values())
        self.positions = {key: position for position, key in enumerate(distinct)}
        self.shown = [value.name if isinstance(value, enum.Enum) else value for value in self.values]
        """As JSON."""
        self.noun = f"one of {self.values}"

    def zero(self) -> Any:
        return self.values[0]

    def check(self, value: Any) -> Any:
        return self.values[self.to_wire(value)]

    def to_wire(self, value: Any, directory: Directory | None = None) -> int:
        try:
            return self.positions[_literal_key(value)]
        except KeyError:
            raise FieldError(f"{self.label} must be {self.noun}, not {reprlib.repr(value)}") from None
        except TypeError:
            raise self.wrong_type(value) from None

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if type(wire) is not int or not 0 <= wire < len(self.values):
            raise FieldError(f"{self.label} must be a position from 0 to {len(self.values) - 1}")
        return self.values[wire]

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("literal", values=self.shown)


def _literal_key(value: Any) -> tuple[bool, Any]:
    """True equals 1, yet they are different literals."""
    return isinstance(value, (bool, np.bool_)), value


class ReferenceKind(Kind):
    """An actor or a player. It is None wherever the other side does not have the target.

    The class is known by name, so that two classes can refer to each other.
    """

    has_references = True

    def __init__(self, label: str, target: str) -> None:
        super().__init__(label)
        self.target = target
        self.is_player = target == "Player"
        self.refers_to_actors = not self.is_player
        self.noun = f"a {target} or None"

    def zero(self) -> None:
        return None

    def check(self, value: Any) -> Any:
        if value is None or (
            isinstance(value, Referable) and any(cls.__name__ == self.target for cls in value.__class__.__mro__)
        ):
            return value
        raise self.wrong_type(value)

    def to_wire(self, value: Any, directory: Directory | None = None) -> int:
        if value is None:
            return 0
        if directory is None:
            raise FieldError(f"{self.label} refers to a {self.target}, which cannot be sent here; send its id")
        return directory.id_of(value)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        if type(wire) is not int:
            raise self.wrong_type(wire)
        return self.check(directory.find(wire, self.is_player)) if wire and directory else None

    def actor_ids(self, wire: Any) -> Iterator[int]:
        return iter((wire,) if wire and self.refers_to_actors else ())

    def without_actors(self, wire: Any, ids: Container[int]) -> Any:
        return 0 if self.refers_to_actors and wire in ids else wire

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("reference", target=self.target)
