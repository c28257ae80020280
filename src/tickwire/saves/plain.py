"""`to_dict`: an actor's or a struct's fields as plain data."""

from __future__ import annotations

import dataclasses
import enum
from typing import Any

from tickwire.errors import FieldTypeError
from tickwire.saves.names import is_named_tuple
from tickwire.schema import Struct
from tickwire.world import Actor, Player


def to_dict(value: object) -> dict[str, Any]:
    """A copy of the fields of an actor or a struct, for JSON or a database.

    Structs become dicts; vectors, tuples and sets become lists; an enum's member becomes its name; and an actor or a
    player that is referred to becomes its id. Bytes stay bytes.
    """
    if (names := _field_names(value)) is None:
        raise FieldTypeError(f"to_dict takes an actor or a struct, not {value!r:.80}")
    return {name: _plain(getattr(value, name)) for name in names}


def _field_names(value: Any) -> list[str] | None:
    if isinstance(value, Actor):
        return [field.name for field in value.__spec__.fields]
    if isinstance(value, Struct):
        return list(value.__kind__.names)
    if dataclasses.is_dataclass(type(value)):
        return [field.name for field in dataclasses.fields(value)]
    return list(value._fields) if is_named_tuple(type(value)) else None


def _plain(value: Any) -> Any:
    if isinstance(value, (Actor, Player)):
        return value.id
    if isinstance(value, enum.Enum):
        return value.name or ""  # A flag with no bits set has none.
    if _field_names(value) is not None:
        return to_dict(value)
    if isinstance(value, dict):
        return {_key(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        items = list(map(_plain, value))
        return sorted(items) if len(set(map(type, items))) == 1 and type(items[0]) is not dict else items
    return list(map(_plain, value)) if isinstance(value, (list, tuple)) else value


def _key(key: Any) -> Any:
    return tuple(map(_key, key.values() if isinstance(key, dict) else key)) if isinstance(key, (list, dict)) else key
