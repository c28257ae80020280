"""Recorded values as plain data, from their type's description alone."""

from __future__ import annotations

import math
import struct
from typing import Any

from tickwire.replay.format import FieldSchema, Type
from tickwire.schema.links import tied

VECTORS = ("vec2", "vec3", "quat")
SEQUENCES = ("list", "tuple", "set", "frozenset")


def wire_of(field: FieldSchema, value: Any) -> Any:
    """The wire form of one of an entity's `values`."""
    if not field.words:
        return value
    name = field.type["type"]
    if (name == "float" or name in VECTORS) and "step" not in field.type:
        value = struct.unpack(f"<{field.words}d", struct.pack(f"<{field.words}q", *value))
    return value if name in VECTORS else value[0]


def plain(type: Type, wire: Any) -> Any:
    """Vectors are lists, structs are dicts, enums are names, references are ids, and a dict is a list of pairs unless
    its keys are text."""
    name = type["type"]
    if name == "float":
        return _number(type, wire)
    if name in VECTORS:
        numbers = [_number(type, component) for component in wire]
        length = math.hypot(*numbers) if name == "quat" else 1
        return [number / length for number in numbers]
    if name in SEQUENCES:
        return [plain(type["item"], item) for item in wire]
    match name:
        case "bool":
            return bool(wire)
        case "enum":
            return _member(type, wire)
        case "literal":
            return type["values"][wire]
        case "reference":
            return wire or None
        case "optional":
            return None if wire is None else plain(type["item"], wire)
        case "fixed":
            return [plain(item, value) for item, value in zip(type["items"], wire, strict=True)]
        case "dict":
            pairs = [[plain(type["key"], key), plain(type["value"], value)] for key, value in wire]
            return dict(pairs) if type["key"]["type"] == "str" else pairs
        case "struct":
            return plain_fields(tied(type)["fields"], wire)
        case "choice":
            chosen = type["items"][wire[0]]
            return {chosen["name"]: plain(chosen, wire[1])}
    return wire


def plain_fields(types: dict[str, Type], wire: Any) -> dict[str, Any]:
    return {name: plain(type, value) for (name, type), value in zip(types.items(), wire, strict=True)}


def _number(type: Type, wire: float) -> float:
    if "step" not in type:
        return wire
    scale = 1 / type["step"]
    if math.isclose(scale, round(scale), rel_tol=1e-12):
        scale = round(scale)
    return float(min(max(wire / scale, type.get("min", -math.inf)), type.get("max", math.inf)))


def _member(type: Type, code: int) -> str | list[str]:
    members: dict[str, int] = type["members"]
    if type.get("flags"):
        return [name for name, bits in members.items() if bits and code & bits == bits]
    return {value: name for name, value in members.items()}[code]
