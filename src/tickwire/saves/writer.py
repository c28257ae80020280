"""Turns Python values into what a save holds."""

from __future__ import annotations

import enum
import functools
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import msgspec

from tickwire.saves.format import SaveError, Value, encoded
from tickwire.saves.leaves import leaf_named, name_of
from tickwire.saves.names import Names, is_named_tuple
from tickwire.saves.records import state_of
from tickwire.saves.values import ATOMS, DEEPEST, Tag
from tickwire.world import Actor, Player, ServerStore, Timer
from tickwire.world.collections.watched import WatchedDict, WatchedList, WatchedSet

_SEQUENCES: dict[type, Tag] = {list: Tag.LIST, WatchedList: Tag.LIST, set: Tag.SET, WatchedSet: Tag.SET}
_FROZEN: dict[type, Tag] = {tuple: Tag.TUPLE, frozenset: Tag.FROZENSET}
_DICTS = dict, WatchedDict, defaultdict, Counter, OrderedDict
_LONGEST_CHAIN = 16
"""Objects that lead to one another, as tiles to their neighbours, start afresh among the shared values from here."""


class Unsavable(Exception):
    def __init__(self, why: str) -> None:
        self.why, self.path = why, ""


def public(owner: object) -> dict[str, Any]:
    """A name that starts with `_` is the way to leave an attribute out."""
    return {name: value for name, value in vars(owner).items() if not name.startswith("_")}


def public_with_class(game: object) -> dict[str, Any]:
    """`ledger = {}` in a class's body is edited through `self`, as an attribute is."""
    inherited = {name: value for cls in reversed(type(game).__mro__) for name, value in vars(cls).items()}
    editable = {n: v for n, v in inherited.items() if n[0].islower() and isinstance(v, (list, dict, set, deque))}
    return editable | public(game)


class Writer:
    def __init__(self, store: ServerStore, names: Names, timers: Iterable[Timer]) -> None:
        self._store, self._names = store, names
        self._timers = {timer: position for position, timer in enumerate(timers)}
        self._fixtures = {id(store.rules): "game", id(store.world): "world"}
        if type(store.map) not in ATOMS and type(store.map) is not int:
            self._fixtures[id(store.map)] = "map"
        self.seen: dict[int, tuple[Any, list[Any]]] = {}
        """Each object that can change, by its id: itself, to keep that id its own, and what was written for it."""
        self.shared: list[Value] = []
        self._postponed: list[Callable[[int], None]] = []
        self._classes: dict[Any, Value] = {}

    def named(self, label: str, value: Any, advice: str = "") -> Value:
        try:
            node = self._write(value, 0)
            while self._postponed:
                self._postponed.pop()(0)
            return node
        except Unsavable as error:
            raise SaveError(f"{label}{error.path} cannot be saved: {error.why}{advice}") from None

    def alone(self, label: str, copy: Any) -> Value:
        """For a collection that nothing else holds. It is encoded at once, and so is no burden to the collector."""
        node = self.named(label, copy)
        del self.seen[id(copy)]
        is_final = all(type(item) is not list for item in node[1])  # Any other item may yet turn out to be shared.
        return msgspec.Raw(encoded(node)) if is_final else node

    def attributes(self, label: str, attributes: Mapping[str, Any]) -> dict[str, Value]:
        advice = "; to leave an attribute out, start its name with _, and set it again in on_restore"
        return {name: self.named(f"{label}.{name}", value, advice) for name, value in attributes.items()}

    def _write(self, value: Any, depth: int) -> Value:
        cls = type(value)
        if cls in ATOMS or (cls is int and -(2**63) <= value < 2**63):
            return value
        if depth > DEEPEST:
            raise Unsavable(f"it is nested more than {DEEPEST} deep")
        if id(value) in self._fixtures:
            return [Tag.FIXTURE, self._fixtures[id(value)]]
        if id(value) in self.seen:
            return self._again(self.seen[id(value)][1])
        if cls in _SEQUENCES:
            node, items = self._open(value, _SEQUENCES[cls], [])
            items += self._all(value, depth)
        elif cls in _FROZEN:
            node = [_FROZEN[cls], self._all(value, depth)]
        elif cls in _DICTS:
            factory = self._write(getattr(value, "default_factory", None), depth)
            node, items = self._open(value, Tag.DICT, [], "" if cls in _DICTS[:2] else cls.__name__, factory)
            items += chain.from_iterable(
                zip(self._all(value, depth), self._by_key(value, depth, "[{!r}]"), strict=True)
            )
        elif cls is deque:
            node, items = self._open(value, Tag.DEQUE, [], value.maxlen)
            items += self._all(value, depth)
        else:
            node = self._write_object(value, cls, depth)
        return node

    def _write_object(self, value: Any, cls: Any, depth: int) -> list[Any]:
        if isinstance(value, Actor):
            return self._write_actor(value, depth)
        if isinstance(value, Player):
            return [Tag.PLAYER, value.id, value.name]
        if isinstance(value, Timer):
            return [Tag.TIMER, self._timers.get(value)]
        if isinstance(value, enum.Enum):
            members = list(value) if isinstance(value, enum.Flag) else [value]
            return [Tag.MEMBER, self._name(cls), [member.name for member in members]]
        if (name := name_of(cls)) is not None:
            leaf = leaf_named(name)
            try:
                parts = self._all(leaf.parts(value), depth)
            except TypeError as error:
                raise Unsavable(f"it is {error}") from None
            return self._open(value, Tag.LEAF, name, parts)[0] if leaf.is_mutable else [Tag.LEAF, name, parts]
        if isinstance(value, (type, FunctionType)):
            return self._name(value)
        if cls is functools.partial:
            return [Tag.PARTIAL, *self._all((value.func, value.args, value.keywords), depth)]
        if isinstance(value, (MethodType, BuiltinMethodType)):
            if value.__name__.startswith("__") or getattr(value.__self__, value.__name__, None) != value:
                raise Unsavable(f"the method {value.__qualname__} cannot be found by its name")
            return [Tag.METHOD, self._write(value.__self__, depth + 1), value.__name__]
        if not self._names.is_savable(cls):
            raise Unsavable(f"it is a {cls.__module__}.{cls.__qualname__}".replace("builtins.", ""))
        return self._write_record(value, cls, depth)

    def _write_record(self, value: Any, cls: type, depth: int) -> list[Any]:
        is_free = self._names.kind_of(cls) is None and not is_named_tuple(cls)
        address = self._names.constants.address_of(value) if is_free else None
        if address is not None and getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
            return [Tag.CONSTANT, *address]
        states = state_of(value)
        written: list[dict[str, Value]] = [{}, {}] if states[1] else [{}]
        node = [Tag.RECORD, self._name(cls), *written] if address is None else [Tag.CONSTANT, *address, *written]
        if not is_named_tuple(cls):
            self.seen[id(value)] = value, node

        def fill(depth: int) -> None:
            for state, values in zip(states, written, strict=False):
                values.update(zip(state, self._by_key(state, depth, ".{}"), strict=True))

        if is_free and depth > _LONGEST_CHAIN:
            self._postponed.append(fill)
            return self._again(node)
        fill(depth)
        return node

    def _write_actor(self, actor: Actor, depth: int) -> list[Any]:
        if actor.alive and actor.__handle__.store is not self._store:
            raise Unsavable(f"{actor!r} is in another world")
        if actor.alive:
            return [Tag.ACTOR, actor.id]
        if type(actor) not in self._names.actors.values():
            raise Unsavable(f"{type(actor).__name__} is not in the game's actors=[...]")
        states = {field.name: getattr(actor, field.name) for field in actor.__spec__.fields}, public(actor)
        written: tuple[dict[str, Value], ...] = {}, {}
        node = self._open(actor, Tag.LOOSE_ACTOR, type(actor).__name__, actor.id, *written)[0]
        for state, values in zip(states, written, strict=True):
            values.update(zip(state, self._by_key(state, depth, ".{}"), strict=True))
        return node

    def _name(self, named: Any) -> list[Any]:
        if named not in self._classes:
            if not self._names.may_name(named):
                name = re.sub(r".*<locals>\.", "", named.__qualname__)
                raise Unsavable(
                    f"it is the class {name}, which is not one of the game's"
                    if isinstance(named, type)
                    else f"it is {'a lambda' if name == '<lambda>' else f'the function {name}'}, and only methods "
                    "and functions at the top of the game's modules can be found again"
                )
            self._classes[named] = [Tag.NAMED, named.__module__, named.__qualname__]
        node: list[Any] = self._classes[named]
        return node

    def _all(self, items: Iterable[Any], depth: int) -> list[Value]:
        return [self._write(item, depth + 1) for item in items]

    def _by_key(self, values: Mapping[Any, Any], depth: int, step: str) -> list[Value]:
        written = []
        for key, value in values.items():
            try:
                written.append(self._write(value, depth + 1))
            except Unsavable as error:
                error.path = (step.format(key) + error.path)[:200]
                raise
        return written

    def _open(self, value: Any, *parts: Any) -> tuple[list[Any], Any]:
        """Its parts may be filled in afterwards, so that it can hold itself. Return the node and its first part."""
        node = list(parts)
        self.seen[id(value)] = value, node
        return node, parts[1]

    def _again(self, node: list[Any]) -> list[Any]:
        if node[0] is not Tag.SHARED:
            self.shared.append(node.copy())
            node[:] = Tag.SHARED, len(self.shared) - 1
        return node
