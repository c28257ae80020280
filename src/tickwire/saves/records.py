"""Makes structs, dataclasses and other objects from their saved attributes, without running their code."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping
from typing import Any

from tickwire.saves.format import SaveError
from tickwire.saves.migration import Misfit, refuse_unknown
from tickwire.saves.names import is_named_tuple
from tickwire.schema import Struct


def declared_names(cls: Any) -> list[str] | None:
    """None for a class that takes any attribute."""
    if is_named_tuple(cls):
        return list(cls._fields)
    return [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else None


def state_of(value: Any) -> dict[str, Any]:
    """Its attributes. Names that start with `_` are among them, since such an object has no hook to set them again."""
    parts: Any = object.__getstate__(value)
    return {**(parts[0] or {}), **parts[1]} if isinstance(parts, tuple) else dict(parts or {})


def has_fields(cls: type, names: Collection[str]) -> bool:
    """Whether values of these names need no migration."""
    known = declared_names(cls)
    return known is None or set(known) - _defaulted(cls).keys() - _unset(cls) <= set(names) <= set(known)


def checked(kind: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """For a class that the game sends. A collection that fits stays the same object, since it may be shared."""
    refuse_unknown(kind.cls.__name__, kind.names, values)
    result = {}
    for field in kind.fields:
        given = values.get(field.name)
        value = field.kind.check(given) if field.name in values else field.default()
        result[field.name] = given if isinstance(value, (list, dict, set)) and given == value else value
    return result


def built(cls: Any, record: Any, values: dict[str, Any]) -> Any:
    """`record` is a blank instance, or None for a NamedTuple."""
    known, defaults = declared_names(cls), _defaulted(cls)
    if known is not None:
        refuse_unknown(cls.__name__, known, values)
        known = [name for name in known if name in values or name in defaults or name not in _unset(cls)]
        if missing := [name for name in known if name not in values and name not in defaults]:
            raise Misfit(f"{cls.__name__}.{missing[0]} is new, and has no default")
        values = {name: values[name] if name in values else defaults[name]() for name in known}
    if record is None:
        return tuple.__new__(cls, values.values())
    assign(record, values)
    return record


def assign(record: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name.startswith("__"):
            raise SaveError(f"the save is damaged: it has the attribute {type(record).__name__}.{name}")
        try:
            if isinstance(record, Struct):
                vars(record)[name] = value
            else:
                object.__setattr__(record, name, value)
        except AttributeError:
            raise Misfit(f"{type(record).__name__} has no attribute {name} any more") from None


def _defaulted(cls: Any) -> dict[str, Any]:
    """By name: what makes the default of each field that has one."""
    if is_named_tuple(cls):
        return {name: _constant(value) for name, value in cls._field_defaults.items()}
    fields, missing = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else (), dataclasses.MISSING
    makers = {f.name: f.default_factory if f.default is missing else _constant(f.default) for f in fields}
    return {name: maker for name, maker in makers.items() if maker is not missing}


def _unset(cls: Any) -> set[str]:
    """The fields that a new object lacks, so a saved one may too."""
    is_left = dataclasses.is_dataclass(cls) and not hasattr(cls, "__post_init__")
    return {field.name for field in dataclasses.fields(cls) if not field.init} if is_left else set()


def _constant(value: Any) -> Any:
    return lambda: value
