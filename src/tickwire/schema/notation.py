"""Writes the types and the defaults in a description as they would be declared, for errors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tickwire.schema.codec import unpack
from tickwire.schema.links import Description
from tickwire.schema.numbers import FloatKind
from tickwire.schema.options import Options

_VECTOR_SIZES = {"vec2": 2, "vec3": 3, "quat": 4}
_ANGLES = {math.tau: "Angle", 360: "Degrees"}
_MOST_DECIMALS = 32


def annotation(type: Description) -> str:
    """Such as `list[Vec2] | None`."""
    match name := type["type"]:
        case "float":
            return _ANGLES.get(type.get("turn", 0), "float")
        case "vec2" | "vec3" | "quat":
            return str(name.title())
        case "enum" | "struct" | "link":
            return str(type["name"])
        case "reference":
            return f"{type['target']} | None"
        case "literal":
            return f"Literal{type['values']}"
        case "optional":
            return f"{annotation(type['item'])} | None"
        case "choice":
            return " | ".join(map(annotation, type["items"]))
        case "fixed":
            return f"tuple[{', '.join(map(annotation, type['items']))}]"
        case "tuple":
            return f"tuple[{annotation(type['item'])}, ...]"
        case "list" | "set" | "frozenset":
            return f"{name}[{annotation(type['item'])}]"
        case "dict":
            return f"dict[{annotation(type['key'])}, {annotation(type['value'])}]"
    return str(name)


def linked_structs(type: Description, outer: Sequence[Description]) -> Sequence[Description]:
    """What the links inside a type refer to."""
    return [type, *type["linked"]] if "linked" in type else outer


def default(type: Description, links: Sequence[Description] = ()) -> str:
    """Such as `Vec2(1.5, 0.0)`. A field that states none has its type's zero."""
    return _value(type, _default_wire(type, links), links)


def _default_wire(type: Description, links: Sequence[Description]) -> Any:
    if "default" in type:
        return unpack(bytes.fromhex(type["default"]))
    links = linked_structs(type, links)
    match type["type"]:
        case "bool":
            return False
        case "int":
            return int(min(max(0, type.get("min", 0)), type.get("max", math.inf)))
        case "float":
            return _wire_of(type, _float_kind(type).zero())
        case "vec2" | "vec3":
            return [_wire_of(type, _float_kind(type).zero())] * _VECTOR_SIZES[type["type"]]
        case "quat":
            return [_wire_of(type, component) for component in (0.0, 0.0, 0.0, 1.0)]
        case "str":
            return ""
        case "bytes":
            return b""
        case "enum":
            return 0 if type.get("flags") else next(iter(type["members"].values()))
        case "literal":
            return 0
        case "optional" | "reference":
            return None
        case "link":
            return _default_wire({"type": "struct", "fields": links[type["to"]]["fields"]}, links)
        case "struct":
            return [_default_wire(field, links) for field in type["fields"].values()]
        case "fixed":
            return [_default_wire(item, links) for item in type["items"]]
        case "choice":
            return [position := type.get("zero", 0), _default_wire(type["items"][position], links)]
    return []


def _value(type: Description, wire: Any, links: Sequence[Description]) -> str:
    links = linked_structs(type, links)
    match name := type["type"]:
        case "float":
            return _number(type, wire)
        case "vec2" | "vec3" | "quat":
            return f"{annotation(type)}({', '.join(_number(type, component) for component in wire)})"
        case "enum":
            return _member(type, wire)
        case "literal":
            return repr(type["values"][wire])
        case "reference":
            return "None"
        case "optional":
            return "None" if wire is None else _value(type["item"], wire, links)
        case "link":
            return _value(links[type["to"]], wire, links)
        case "choice":
            return _value(type["items"][wire[0]], wire[1], links)
        case "struct":
            fields = zip(type["fields"].items(), wire, strict=True)
            return f"{type['name']}({', '.join(f'{key}={_value(kind, item, links)}' for (key, kind), item in fields)})"
        case "dict":
            pairs = (f"{_value(type['key'], key, links)}: {_value(type['value'], item, links)}" for key, item in wire)
            return f"{{{', '.join(pairs)}}}"
        case "fixed" | "tuple" | "list" | "set" | "frozenset":
            kinds = type["items"] if name == "fixed" else [type["item"]] * len(wire)
            return _enclosed(name, [_value(kind, item, links) for kind, item in zip(kinds, wire, strict=True)])
    return repr(wire)


def _enclosed(collection: str, items: list[str]) -> str:
    text = ", ".join(items)
    if collection == "list":
        return f"[{text}]"
    if collection in ("set", "frozenset"):
        return f"{{{text}}}" if items else f"{collection}()"
    return f"({text},)" if len(items) == 1 else f"({text})"


def _float_kind(type: Description) -> FloatKind:
    return FloatKind("", Options(step=type.get("step"), min=type.get("min"), max=type.get("max")))


def _wire_of(type: Description, number: float) -> float:
    return _float_kind(type).to_wire(number)


def _number(type: Description, wire: Any) -> str:
    """The shortest decimal that is sent as `wire`: 0.1, where steps of 1/127 read back as 0.10236220472440945."""
    kind = _float_kind(type)
    exact = kind.from_wire(wire)
    roundings = (round(exact, decimals) + 0.0 for decimals in range(_MOST_DECIMALS if kind.step else 0))
    return repr(
        next((near for near in roundings if kind.low <= near <= kind.high and kind.to_wire(near) == wire), exact)
    )


def _member(type: Description, code: int) -> str:
    names = [name for name, value in type["members"].items() if (code & value if type.get("flags") else code == value)]
    return " | ".join(f"{type['name']}.{name}" for name in names) or f"{type['name']}({code})"
