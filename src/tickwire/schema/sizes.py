"""Refuses a value that is too large by its lengths or its depth alone, before it is checked, converted or copied."""

from __future__ import annotations

from typing import Any

from tickwire.errors import LimitError
from tickwire.limits import Limits
from tickwire.schema.census import most_values, too_many_values
from tickwire.schema.containers import CollectionKind
from tickwire.schema.kind import Kind, Text, length_of


def check_field_size(kind: Kind, value: Any, limits: Limits) -> None:
    """Raise `LimitError` if `value` is too large for a field of an actor."""
    if kind.has_length:
        kind.measure(value, FieldGauge(limits))


def check_message_size(kind: Kind, value: Any, limits: Limits, to_server: bool, reliable: bool) -> None:
    """Raise `LimitError` if even the least that `value` can take is too much. The channel judges the exact size."""
    if kind.has_length and kind.text_length(value) > getattr(limits, size_limit(to_server, reliable)):
        kind.measure(value, _MessageGauge(limits, to_server, reliable))


def size_limit(to_server: bool, reliable: bool) -> str:
    """Its name in `Limits`."""
    if not reliable:
        return "unreliable_bytes"
    return "reliable_to_server_bytes" if to_server else "reliable_to_client_bytes"


class FieldGauge:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def text(self, kind: Kind, text: Text) -> None:
        most, size = self._limits.string_bytes, length_of(text)
        if isinstance(text, str) and size <= most and not text.isascii():
            size = len(text.encode(errors="replace"))
        if size > most:
            raise LimitError(f"{kind.label} is at least {size} bytes, over the limit string_bytes={most}")

    def most_items(self) -> int:
        return self._limits.collection_items

    def most_levels(self) -> int:
        return self._limits.nesting

    def items(self, kind: CollectionKind, count: int) -> None:
        if count > (most := self._limits.collection_items):
            raise LimitError(f"{kind.label} has at least {count} items, over the limit collection_items={most}")


class _MessageGauge:
    __slots__ = ("_limit", "_limits", "_size_bytes", "_to_server", "_values")

    def __init__(self, limits: Limits, to_server: bool, reliable: bool) -> None:
        self._limits, self._to_server = limits, to_server
        self._limit = size_limit(to_server, reliable)
        self._size_bytes = self._values = 0

    def text(self, kind: Kind, text: Text) -> None:
        self._add(length_of(text))

    def most_items(self) -> int:
        return most_values(self._limits) if self._to_server else getattr(self._limits, self._limit)

    def most_levels(self) -> int:
        return self._limits.nesting

    def items(self, kind: CollectionKind, count: int) -> None:
        self._add(count * kind.item.least_bytes)
        self._values += count * kind.item.least_values
        if self._to_server and self._values > most_values(self._limits):
            raise LimitError(too_many_values(self._limits))

    def _add(self, size_bytes: int) -> None:
        self._size_bytes += size_bytes
        if self._size_bytes > (most := getattr(self._limits, self._limit)):
            raise LimitError(f"the message is at least {self._size_bytes} bytes, over the limit {self._limit}={most}")
