"""Turns a recorded value into the nearest one that a changed game can hold. Names count, and positions do not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tickwire.errors import FieldError
from tickwire.replay.format import Schema, Type
from tickwire.replay.values import SEQUENCES, VECTORS, plain
from tickwire.schema import ChoiceKind, Field, Kind, RecordKind
from tickwire.schema.atoms import BytesKind, LiteralKind, ReferenceKind
from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, TupleKind
from tickwire.schema.links import tied
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, VectorKind
from tickwire.schema.records import renamed


class Converter:
    """From wire form to wire form. It raises `FieldError` if there is no such value."""

    def __init__(self, schema: Schema) -> None:
        self._bases = {cls.name: cls.bases for cls in schema.actors}

    def fields(self, old: Mapping[str, Type], wire: Sequence[Any], new: Sequence[Field]) -> list[Any]:
        """Those that are new, or that do not fit, get their defaults."""
        recorded = renamed(new, {name: (old[name], value) for name, value in zip(old, wire, strict=True)})
        values = []
        for field in new:
            try:
                old_type, value = recorded[field.name]
                values.append(self.value(old_type, value, field.kind))
            except (FieldError, KeyError):
                values.append(field.kind.to_wire(field.default()))
        return values

    def value(self, old: Type, wire: Any, new: Kind) -> Any:
        name = old["type"]
        if name == "optional" and wire is not None:
            return self.value(old["item"], wire, new)
        if name == "choice":
            return self.value(old["items"][wire[0]], wire[1], new)
        if isinstance(new, OptionalKind):
            return None if wire is None else self.value(old, wire, new.kind)
        if isinstance(new, ChoiceKind):
            for position, choice in enumerate(new.choices):
                if name == "struct" and choice.cls.__name__ == old["name"]:
                    return position, self.value(old, wire, choice)
        elif isinstance(new, RecordKind):
            if name == "struct":
                return self.fields(tied(old)["fields"], wire, new.fields)
            if name == "fixed" and len(wire) == len(new.fields):
                return self.fields(dict(zip(new.names, old["items"], strict=True)), wire, new.fields)
        elif isinstance(new, TupleKind):
            if name == "fixed" and len(wire) == len(new.kinds):
                return [self.value(*item) for item in zip(old["items"], wire, new.kinds, strict=True)]
        elif isinstance(new, DictKind):
            if name == "dict":
                return self._items({"type": "fixed", "items": [old["key"], old["value"]]}, wire, new)
        elif isinstance(new, CollectionKind):
            if name in SEQUENCES:
                return self._items(old["item"], wire, new)
        elif isinstance(new, ReferenceKind):
            if name == "reference" and self._widens(old["target"], new.target):
                return wire
        else:
            return new.to_wire(new.check(_nearest(name, plain(old, wire), new)))
        raise _unfit(name, new)

    def _items(self, old: Type, wire: Sequence[Any], new: CollectionKind) -> list[Any]:
        items = []
        for item in wire:
            try:
                items.append(self.value(old, item, new.item))
            except FieldError:
                continue
        return items[: new.max_length]

    def _widens(self, old: str, new: str) -> bool:
        return new == old or new in self._bases.get(old, ()) or (new == "Actor" and old != "Player")


def _nearest(name: str, value: Any, new: Kind) -> Any:
    if isinstance(new, LiteralKind) and name in ("literal", "enum", "str", "int", "bool"):
        for shown, literal in zip(new.shown, new.values, strict=True):
            if type(shown) is type(value) and shown == value:
                return literal
    if name == "literal":
        name = "enum" if isinstance(new, EnumKind) else type(value).__name__
    if name in ("bool", "int", "float") and isinstance(new, (IntKind, FloatKind)):
        return min(max(round(value) if isinstance(new, IntKind) else value, new.low), new.high)
    if name in VECTORS and isinstance(new, VectorKind):
        return [_nearest("float", component, new.component) for component in value]
    if name in ("bool", "int") and isinstance(new, BoolKind):
        return bool(value)
    if name in ("str", "bytes") and isinstance(new, BytesKind):
        return value[: new.max_length]
    if name == "enum" and isinstance(new, EnumKind):
        members = new.cls.__members__
        if new.is_flag and isinstance(value, list):
            return new.cls(sum({members[flag].value for flag in value if flag in members}))
        if isinstance(value, str) and value in members:
            return members[value]
    raise _unfit(name, new)


def _unfit(name: str, new: Kind) -> FieldError:
    return FieldError(f"{new.label} must be {new.noun}, and the recorded {name} cannot become one")
