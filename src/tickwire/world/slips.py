"""Assignments to an actor that Python would take, and that would not do what was meant."""

from __future__ import annotations

import enum
import inspect
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwire.errors import FieldError, UsageError
from tickwire.schema import Referable, Struct
from tickwire.schema.declare import annotations_of
from tickwire.spelling import MisspeltError, meant

if TYPE_CHECKING:
    from tickwire.world.spec import ActorSpec

_SENDABLE = int, float, str, bytes, tuple, list, dict, set, frozenset, enum.Enum, np.number, np.bool_, Struct, Referable
_NET_OPTIONS = "dormant", "update_rate", "predicted_by"
"""Nobody would mean anything else by these."""


def check_assignment(spec: ActorSpec, actor: Any, name: str, value: Any) -> bool:
    """Return whether the name needs no check again."""
    cls = type(actor)
    if name == "__class__":
        raise UsageError(f"the class of {actor!r} cannot change; spawn an actor of the other class")
    declared_on = next((base for base in cls.__mro__ if name in vars(base)), None)
    if name.startswith("_") or any(name in annotations_of(base) for base in cls.__mro__):
        return True
    if declared_on is not None:
        default = vars(declared_on)[name]
        if inspect.isdatadescriptor(default) or not (default is None or isinstance(default, _SENDABLE)):
            return True
        store = actor.__handle__ and actor.__handle__.store
        if isinstance(value, _SENDABLE) and (store is None or store.is_server):
            raise UsageError(
                f"{declared_on.__name__}.{name} has no annotation, so it is not a field, and clients would go on "
                f"seeing {default!r:.40}. To send it, write `{name}: {type(value).__name__} = ...`. To keep it on this "
                "side, set it in on_spawn and not in the class"
            )
        return False
    if name in _NET_OPTIONS:
        raise MisspeltError(f"{spec.name} has no field {name!r}; did you mean net.{name}?")
    other = meant(name, (*spec.layout.by_name, "owner", "group"))
    if other is not None and name not in vars(actor) and _would_take(spec, other, value):
        raise MisspeltError(
            f"{spec.name} has no field {name!r}; did you mean {other}? "
            f"If it is an attribute of your own, call it _{name}"
        )
    return other is None


def _would_take(spec: ActorSpec, name: str, value: Any) -> bool:
    """`targets = []` beside a field `target` is no slip."""
    if name not in spec.layout.by_name:
        return value is None or isinstance(value, Referable if name == "owner" else (str, int, enum.Enum))
    try:
        spec.layout.by_name[name].kind.check(value)
    except FieldError as error:
        return not isinstance(error, TypeError)
    return True
