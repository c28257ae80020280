"""What `actor.smoothed` and `world.drawn` give."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import MethodType
from typing import Any

from tickwire.errors import UsageError
from tickwire.world.actor import Actor
from tickwire.world.storage.layout import Part

_set = object.__setattr__


class Smoothed:
    """It passes for its actor, also as a key, except that its `smooth` fields are where they are to be drawn."""

    __slots__ = ("__actor__", "__drawn__")
    __actor__: Actor
    __drawn__: Callable[[Actor, Part], Any]

    def __init__(self, actor: Actor, drawn: Callable[[Actor, Part], Any]) -> None:
        """`drawn` gives the value of a smooth field, or None for the actor's own."""
        _set(self, "__actor__", actor)
        _set(self, "__drawn__", drawn)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__actor__)

    def __getattr__(self, name: str) -> Any:
        actor = self.__actor__
        part = actor.__spec__.layout.by_name.get(name)
        if part is not None:
            value = self.__drawn__(actor, part) if part.field and part.field.options.smooth else None
            return getattr(actor, name) if value is None else value
        # What the game derives from a smooth field, or draws in a method of its own, is smooth too.
        declared = None if name in _ACTORS_OWN or name in vars(actor) else _declared(type(actor), name)
        if isinstance(declared, property) and declared.fget:
            return declared.fget(self)
        if inspect.isfunction(declared) and not _needs_the_actor(declared):
            return MethodType(declared, self)
        return getattr(actor, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__actor__.__spec__.layout.by_name:
            raise UsageError(f"{self!r} is a picture of the actor, so its field {name} is only for reading")
        setattr(self.__actor__, name, value)

    def __eq__(self, other: object) -> bool:
        return self.__actor__ is (other.__actor__ if type(other) is Smoothed else other)

    def __hash__(self) -> int:
        return hash(self.__actor__)

    def __repr__(self) -> str:
        return f"{self.__actor__!r}.smoothed"


_ACTORS_OWN = frozenset(dir(Actor))


def _declared(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def _needs_the_actor(method: Callable[..., Any]) -> bool:
    module = method.__module__ or ""
    return hasattr(method, "__remote__") or (module.startswith("tickwire.") and ".demos." not in module)
