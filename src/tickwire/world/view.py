"""What `actor.smoothed` and `world.drawn` give."""

from __future__ import annotations

import contextlib
import copy
import inspect
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NoReturn, cast

from tickwire.errors import FieldError, UsageError
from tickwire.world.actor import Actor
from tickwire.world.bytecode import is_games_module
from tickwire.world.storage.layout import Part
from tickwire.world.storage.table import View


class Smoothed(View):
    """It passes for its actor, also as a key, except that its `smooth` fields are where they are to be drawn."""

    __slots__ = ()
    __actor__: Actor

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__actor__)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__actor__.__spec__.layout.by_name:
            raise UsageError(f"{self!r} is a picture of the actor, so its field {name} is only for reading")
        setattr(self.__actor__, name, value)

    def __eq__(self, other: Any) -> bool:
        return self.__actor__ is (other.__actor__ if issubclass(type(other), Smoothed) else other)

    def __hash__(self) -> int:
        return hash(self.__actor__)

    def __repr__(self) -> str:
        return f"{self.__actor__!r}.smoothed"

    def __copy__(self) -> Actor:
        """As a copy of the actor, with its smooth fields where they are drawn now."""
        return _posed(copy.copy(self.__actor__), self)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Actor:
        twin = self.__actor__.__deepcopy__(memo)
        return twin if twin is self.__actor__ else _posed(twin, self)

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        self.__actor__.__reduce_ex__(protocol)


def _posed(twin: Actor, view: Smoothed) -> Actor:
    for part in twin.__spec__.layout.smooth:
        # A fading correction or an extrapolation can be drawn beyond the field's range, which a plain write refuses.
        with contextlib.suppress(FieldError):
            setattr(twin, part.name, getattr(view, part.name))
    return twin


class _ViewType(type):
    """A view's class equals its actor's, so that `SPRITES[type(item)]` works on what is drawn."""

    __actor_class__: type[Actor]

    def __eq__(cls, other: object) -> bool:
        return cls.__actor_class__ is (other.__actor_class__ if isinstance(other, _ViewType) else other)

    def __hash__(cls) -> int:
        return hash(cls.__actor_class__)


def view_class(cls: type[Actor], descriptor_for: Callable[[Part], object]) -> type[Smoothed]:
    """What the game derives from a smooth field, or draws in a method of its own, is smooth too."""
    members: dict[str, Any] = {"__slots__": ()}
    for name in (name for name in dir(cls) if not name.startswith("__")):
        declared = inspect.getattr_static(cls, name)
        is_derived = isinstance(declared, property) or (inspect.isfunction(declared) and _is_the_games(declared))
        members[name] = (
            declared if is_derived and not hasattr(Actor, name) else property(attrgetter(f"__actor__.{name}"))
        )
    for part in cls.__spec__.layout.smooth:
        members[part.name] = descriptor_for(part)
    return cast("type[Smoothed]", _ViewType(cls.__name__, (Smoothed,), members | {"__actor_class__": cls}))


def _is_the_games(method: Callable[..., Any]) -> bool:
    return not hasattr(method, "__remote__") and is_games_module(method.__module__ or "")
