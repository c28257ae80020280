"""Turns the Python values in a picture into what a save holds.

It can stop anywhere, even inside one large value. What it has written is MessagePack at once, since a million lists
would set off a garbage collection of the whole heap.
"""

from __future__ import annotations

import enum
import functools
import re
import struct
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any

from msgspec import Raw

from tickwire.saves.constants import Address
from tickwire.saves.format import ARRAY_32, MAP_32, Pieces, SaveError, Value, encoded
from tickwire.saves.leaves import name_of
from tickwire.saves.names import Names, is_named_tuple
from tickwire.saves.parts import Unsavable, paired
from tickwire.saves.picture import Picture
from tickwire.saves.records import declared_names
from tickwire.saves.values import ATOMS, DEEPEST, Manner, Mutables, Steps, T, Tag
from tickwire.world import Player, Timer

STEP_US, OBJECT_US, ATOM_US = 4000, 2.5, 0.1
"""The work between two yields, and about what a value takes. It is counted, so that there is no need of a clock."""
_BATCH = 256
_LONGEST_CHAIN = 16
"""Objects that lead to one another, as tiles to their neighbours, start afresh among the shared values from here."""
_RECORDS = Manner.PLAIN, Manner.SLOTTED, Manner.SETTLED
_ONLY_THE_GAMES = "and only methods and functions at the top of the game's modules can be found again"
_ATTRIBUTE_ADVICE = "; to leave an attribute out, start its name with _, and set it again in on_restore"


class Series:
    """A long MessagePack array, or with `is_map` a map of keys and values by turns, that is encoded as it grows."""

    def __init__(self, is_map: bool = False) -> None:
        self._is_map, self._count = is_map, 0
        self._pieces: list[bytes] = []
        self._loose: list[Value] = []

    def add(self, *values: Value) -> None:
        self._loose += values
        if len(self._loose) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        count, self._count = len(self._loose), self._count + len(self._loose)
        self._pieces.append(encoded(self._loose)[1 if count < 16 else 3 :])  # Without the array's header.
        self._loose = []

    def close(self) -> Pieces:
        self._flush()
        header = (MAP_32, self._count // 2) if self._is_map else (ARRAY_32, self._count)
        return Pieces([struct.pack(">BI", *header), *self._pieces])


class Writer:
    def __init__(self, picture: Picture, names: Names, fixtures: Mapping[int, str], has_neighbours: bool) -> None:
        """`has_neighbours` says that the game is one of many matches. With no `fixtures`, there is no world."""
        self._picture, self._names, self._fixtures = picture, names, fixtures
        self.timers: dict[int, int] = {}
        """The position of each, by its id. The collector would read a dict of the timers themselves."""
        self.shared: list[Value] = []
        self._positions: dict[int, int] = {}
        """Among the shared values, by id."""
        self._postponed: list[Any] = []
        self._classes: dict[Any, Value] = {}
        self._declared_names = functools.cache(declared_names)
        self._left_us: float = STEP_US
        self.mutables: Mutables = {}
        """Empty unless it has neighbours."""
        self._is_noting, self._label = has_neighbours, ""

    def is_tired(self, spent_us: float) -> bool:
        """Whether it is time to yield."""
        self._left_us -= spent_us
        if self._left_us > 0:
            return False
        self._left_us = STEP_US
        return True

    def named(self, label: str, value: Any, advice: str = "") -> Steps[Value]:
        if self.is_tired(5 * ATOM_US):
            yield
        if _is_atom(value):
            return value
        self._label = label
        try:
            node = yield from self._write(value, 0)
            while self._postponed:
                record = self._postponed.pop()
                self.shared[self._positions[id(record)]] = Raw(encoded((yield from self._record(record, 0))))
            return node
        except Unsavable as error:
            raise SaveError(f"{label}{error.path} cannot be saved: {error.why}{advice}") from None

    def unnoted(self, steps: Steps[T]) -> Steps[T]:
        """For what is not among its `mutables`, since other matches may well hold it too."""
        was_noting, self._is_noting = self._is_noting, False
        written = yield from steps
        self._is_noting = was_noting
        return written

    def column(self, label: str, values: Iterable[Any]) -> Steps[Value]:
        series = Series()
        for value in values:
            series.add((yield from self.named(label, value)))
        return series.close()

    def attributes(self, label: str, attributes: Mapping[str, Any]) -> Steps[dict[str, Value]]:
        written = {}
        for name, value in attributes.items():
            written[name] = yield from self.named(f"{label}.{name}", value, _ATTRIBUTE_ADVICE)
        return written

    def _write(self, value: Any, depth: int) -> Steps[Value]:
        if self.is_tired(OBJECT_US):
            yield
        if depth > DEEPEST:
            raise Unsavable(f"it is nested more than {DEEPEST} deep")
        key, manner = id(value), self._picture.manners.get(type(value)) or self._picture.learn(value)
        if key in self._fixtures:
            return [Tag.FIXTURE, self._fixtures[key]]
        if not self._fixtures and (isinstance(value, (Player, Timer)) or (manner is Manner.ACTOR and value.id)):
            raise Unsavable(f"{value!r} belongs to one match, and all share this variable; keep a name or an id")
        if self._is_noting and self._may_change(value, manner):
            self.mutables.setdefault(key, (self._label, value))
        is_far = depth > _LONGEST_CHAIN and manner in _RECORDS and self._names.kind_of(type(value)) is None
        if not (is_far or key in self._picture.shared):
            return (yield from self._contents(value, manner, depth))
        if key not in self._positions:
            self._positions[key] = len(self.shared)
            self.shared.append(None)
            if is_far:
                self._postponed.append(value)
            else:
                self.shared[self._positions[key]] = Raw(encoded((yield from self._contents(value, manner, depth))))
        return [Tag.SHARED, self._positions[key]]

    def _may_change(self, value: Any, manner: Manner) -> bool:
        """But for a constant, which comes back as the same object."""
        if manner not in (Manner.PLAIN, Manner.SLOTTED):
            return manner in (Manner.LIST, Manner.DICT, Manner.LEAF, Manner.SPECIAL)
        return not _is_frozen(type(value)) and self._address_of(value) is None

    def _address_of(self, value: Any) -> Address | None:
        return self._names.constants.address_of(value) if self._names.kind_of(type(value)) is None else None

    def _contents(self, value: Any, manner: Manner, depth: int) -> Steps[Value]:
        if manner in _RECORDS:
            return (yield from self._record(value, depth))
        if manner is Manner.ACTOR:
            return (yield from self._actor(value, depth))
        if manner is Manner.WHOLE and (node := self._whole(value)) is not None:
            return node
        cls, parts = type(value), self._parts(value)
        if manner is Manner.LIST:
            return [Tag.LIST if isinstance(value, list) else Tag.SET, (yield from self._all(parts, depth))]
        if manner is Manner.DICT:
            return [Tag.DICT, (yield from self._all(parts, depth, "[{!r}]")), "", None]
        if manner is Manner.FIXED:
            return (yield from self._fixed(value, parts, depth))
        if manner is not Manner.SPECIAL:
            return [Tag.LEAF, name_of(cls), (yield from self._all(parts, depth))]
        if cls is deque:
            return [Tag.DEQUE, (yield from self._all(parts, depth)), value.maxlen]
        factory = parts[0] and (yield from self._write(parts[0], depth))
        return [Tag.DICT, (yield from self._all(parts[1:], depth, "[{!r}]")), cls.__name__, factory]

    def _parts(self, value: Any) -> Sequence[Any]:
        parts: Sequence[Any] = self._picture.parts(value)
        if parts and type(parts[0]) is Unsavable:
            raise parts[0]
        return parts

    def _whole(self, value: Any) -> Value:
        """None for a value of a well-known class."""
        cls = type(value)
        if isinstance(value, Player):
            if value.__handle__.store.access is not self._picture.access:
                raise Unsavable(f"{value!r} is in another world")
            return [Tag.PLAYER, value.id, value.name]
        if isinstance(value, Timer):
            return [Tag.TIMER, self.timers.get(id(value))]
        if isinstance(value, enum.Enum):
            return [Tag.MEMBER, self._name(cls), _names_of(value)]
        if isinstance(value, (type, FunctionType)):
            return self._name(value)
        if name_of(cls) is None:
            raise Unsavable(f"it is a {cls.__module__}.{cls.__qualname__}".replace("builtins.", ""))
        return None

    def _fixed(self, value: Any, parts: Sequence[Any], depth: int) -> Steps[Value]:
        cls = type(value)
        if cls is tuple or cls is frozenset:
            return [Tag.TUPLE if cls is tuple else Tag.FROZENSET, (yield from self._all(parts, depth))]
        if is_named_tuple(cls):
            return [Tag.RECORD, self._name(cls), (yield from self._by_name(value._asdict(), depth))]
        if cls is functools.partial:
            return [Tag.PARTIAL, *(yield from self._few(parts, depth))]
        if isinstance(value.__self__, ModuleType):
            raise Unsavable(f"it is the function {value.__name__}, {_ONLY_THE_GAMES}")
        return [Tag.METHOD, *(yield from self._few(parts, depth)), _name_of_method(value)]

    def _record(self, value: Any, depth: int) -> Steps[Value]:
        cls: Any = type(value)
        address = self._address_of(value)
        if address is not None and _is_frozen(cls):
            return [Tag.CONSTANT, *address]
        node = [Tag.RECORD, self._name(cls)] if address is None else [Tag.CONSTANT, *address]
        state = paired(self._parts(value))
        state.pop("__orig_class__", None)  # What `Pool[Card]()` leaves for type checkers.
        steps = self._by_name(state, depth)
        written, known = (yield from steps if address is None else self.unnoted(steps)), self._declared_names(cls)
        extras = {name: written.pop(name) for name in list(written) if known is not None and name not in known}
        return [*node, written, extras] if extras else [*node, written]

    def _actor(self, actor: Any, depth: int) -> Steps[Value]:
        if not self._picture.has(actor):
            return [Tag.ACTOR, actor.id]
        id, *parts = self._parts(actor)
        if type(actor) not in self._names.actors.values():
            raise Unsavable(f"{type(actor).__name__} is not in the game's actors=[...]")
        attributes = yield from self._by_name(paired(parts), depth)
        fields = {field.name: attributes.pop(field.name) for field in actor.__spec__.fields}
        return [Tag.LOOSE_ACTOR, type(actor).__name__, id, fields, attributes]

    def _name(self, named: Any) -> list[Any]:
        if named not in self._classes:
            if not self._names.may_name(named):
                name = re.sub(r".*<locals>\.", "", named.__qualname__)
                raise Unsavable(
                    f"it is the class {name}, which is not one of the game's"
                    if isinstance(named, type)
                    else f"it is {'a lambda' if name == '<lambda>' else f'the function {name}'}, {_ONLY_THE_GAMES}"
                )
            self._classes[named] = [Tag.NAMED, named.__module__, named.__qualname__]
        node: list[Any] = self._classes[named]
        return node

    def _all(self, items: Sequence[Any], depth: int, step: str = "") -> Steps[Value]:
        """With a `step`, they are keys and values by turns, and an error says which key it is under."""
        if len(items) <= _BATCH:
            return Raw(encoded((yield from self._few(items, depth, step))))
        series = Series()
        for start in range(0, len(items), _BATCH):
            series.add(*(yield from self._few(items[start : start + _BATCH], depth, step)))
        return series.close()

    def _few(self, items: Sequence[Any], depth: int, step: str = "") -> Steps[list[Value]]:
        if self.is_tired(ATOM_US * len(items)):
            yield
        written = list(items)
        for position, item in enumerate(items):
            if not _is_atom(item):
                try:
                    written[position] = yield from self._write(item, depth + 1)
                except Unsavable as error:
                    if step and position % 2:
                        error.path = (step.format(items[position - 1]) + error.path)[:200]
                    raise
        return written

    def _by_name(self, values: Mapping[str, Any], depth: int) -> Steps[dict[str, Value]]:
        return paired((yield from self._few([part for pair in values.items() for part in pair], depth, ".{}")))


def _is_frozen(cls: type) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))


def _names_of(member: Any) -> list[str]:
    """A flag's bits that have no name come last, as a number."""
    if not isinstance(member, enum.Flag):
        return [member.name]
    unnamed = member.value & ~sum(each.value for each in member if each is not None and each.name)
    return [each.name for each in member if each is not None and each.name] + [str(unnamed)] * bool(unnamed)


def _name_of_method(method: Any) -> str:
    """It is not the function's own if that starts with `__`, or if a decorator has wrapped it."""
    owner = method.__self__
    if not method.__name__.startswith("__") and getattr(owner, method.__name__, None) == method:
        return str(method.__name__)
    for cls in type(owner).__mro__:
        for name, function in list(vars(cls).items()):
            is_it = function is getattr(method, "__func__", method) and not name.startswith("__")
            if is_it and getattr(owner, name) == method:
                return name
    raise Unsavable(f"the method {method.__qualname__} cannot be found by its name")


def _is_atom(value: Any) -> bool:
    return type(value) in ATOMS or (type(value) is int and -(2**63) <= value < 2**63)
