"""How each class of object comes apart, for a `Picture`. The `Writer` puts the same parts into a save."""

from __future__ import annotations

import enum
import functools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import chain
from types import BuiltinMethodType, MethodType
from typing import Any

from tickwire.saves.leaves import leaf_named, name_of
from tickwire.saves.names import Names, is_named_tuple
from tickwire.saves.picture import Picture
from tickwire.saves.records import state_of
from tickwire.saves.values import ATOMS, Manner
from tickwire.schema import Struct
from tickwire.world import Actor, Player, ServerStore, Timer
from tickwire.world.collections.watched import WatchedDict, WatchedList, WatchedSet
from tickwire.world.read_only import ReadOnlyDict, ReadOnlyList

_MANNERS: dict[type, Manner] = {
    **dict.fromkeys((int, *ATOMS), Manner.WHOLE),
    **dict.fromkeys((list, ReadOnlyList, WatchedList, set, WatchedSet), Manner.LIST),
    **dict.fromkeys((dict, ReadOnlyDict, WatchedDict), Manner.DICT),
    **dict.fromkeys((defaultdict, Counter, OrderedDict, deque), Manner.SPECIAL),
    **dict.fromkeys((tuple, frozenset, functools.partial, MethodType, BuiltinMethodType), Manner.FIXED),
}


class Unsavable(Exception):
    def __init__(self, why: str) -> None:
        self.why, self.path = why, ""


def public(owner: object) -> dict[str, Any]:
    """A name that starts with `_` is the way to leave an attribute out."""
    return {name: value for name, value in vars(owner).items() if not name.startswith("_")}


def paired(parts: Sequence[Any]) -> dict[Any, Any]:
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _by_turns(values: Mapping[Any, Any]) -> list[Any]:
    return list(chain.from_iterable(values.items()))


def picture_of(store: ServerStore | None, names: Names) -> Picture:
    """With no store, an actor of any world is no more than its id."""
    return Picture(store, functools.partial(_manner_of, names), _read)


def _manner_of(names: Names, value: Any) -> Manner:
    cls = type(value)
    if cls in _MANNERS:
        return _MANNERS[cls]
    if isinstance(value, Actor):
        return Manner.ACTOR
    if (name := name_of(cls)) is not None:
        return Manner.LEAF if leaf_named(name).is_mutable else Manner.WHOLE
    if isinstance(value, (Player, Timer, enum.Enum, names.game)) or not names.is_savable(cls):
        return Manner.WHOLE
    if is_named_tuple(cls):
        return Manner.FIXED
    if isinstance(value, Struct) and not (value.__kind__.mutable or value.__kind__.has_references):
        return Manner.SETTLED
    names.constants.address_of(value)  # It reads the game's modules, which must not wait either.
    has_slots = any(vars(base).get("__slots__") for base in cls.__mro__) or not hasattr(value, "__dict__")
    return Manner.SLOTTED if has_slots else Manner.PLAIN


def _read(value: Any, manner: Manner) -> Sequence[Any]:
    """One that cannot be saved has the reason as its only part."""
    if manner is Manner.FIXED:
        if isinstance(value, (tuple, frozenset)):
            return list(value)
        return [value.func, value.args, value.keywords] if type(value) is functools.partial else [value.__self__]
    if manner is Manner.LIST:
        return list(value)
    if manner is Manner.DICT:
        return _by_turns(value)
    if manner is Manner.SPECIAL:
        return list(value) if type(value) is deque else [getattr(value, "default_factory", None), *_by_turns(value)]
    if manner is Manner.ACTOR:
        if value.alive:
            return [Unsavable(f"{value!r} is in another world")]
        fields = {field.name: getattr(value, field.name) for field in value.__spec__.fields}
        return [value.id, *_by_turns(fields | public(value))]
    if manner is not Manner.LEAF and manner is not Manner.WHOLE:
        return _by_turns(state_of(value))
    try:
        return list(leaf_named(name_of(type(value)) or "").parts(value))
    except TypeError as error:
        return [Unsavable(f"it is {error}")]
