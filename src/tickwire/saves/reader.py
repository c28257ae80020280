"""Turns what a save holds back into Python values."""

from __future__ import annotations

import enum
import functools
import operator
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from tickwire.saves import records
from tickwire.saves.format import SaveError, Value
from tickwire.saves.leaves import leaf_named
from tickwire.saves.migration import Misfit, Saved, fitted, refuse_unknown
from tickwire.saves.names import Names, is_named_tuple
from tickwire.saves.values import ATOMS, DEEPEST, Tag
from tickwire.schema.records import renamed
from tickwire.world import Actor, Player, ServerStore, Timer
from tickwire.world.accessors import fill
from tickwire.world.storage.table import Entity, bind

_DICTS: dict[str, Any] = {"": dict, **{cls.__name__: cls for cls in (defaultdict, Counter, OrderedDict)}}
_DROPPED: Any = object()
_UNREAD: Any = object()
Keep = Callable[[Any], Any]
"""Is given a new object before its contents are read, since those may refer to it. It returns the object."""


class GoneMember(str):
    """The name of a member that its enum no longer has."""

    __slots__ = ()


def shell(cls: type[Actor]) -> Actor:
    """An actor with no fields yet, whose `__init__` does not run."""
    actor = Entity.__new__(cls)
    bind(actor, cls.__spec__)
    return actor


def fill_in(actor: Actor, values: Mapping[str, Any]) -> Actor:
    spec = actor.__spec__
    refuse_unknown(spec.name, list(spec.layout.by_name), values)
    fill(actor, [values[field.name] if field.name in values else field.default() for field in spec.layout.fields])
    return actor


def _gone_in(value: Any) -> Iterator[GoneMember]:
    if isinstance(value, GoneMember):
        yield value
    elif isinstance(value, (list, tuple, set, frozenset, dict)):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _gone_in(part)


def _member_of(cls: Any, names: list[str]) -> Any:
    is_flag = cls is not None and issubclass(cls, enum.Flag)
    if cls is None or not all(name in cls.__members__ or (is_flag and name.isdecimal()) for name in names):
        return GoneMember("|".join(names))
    members = [cls[name] if name in cls.__members__ else cls(int(name)) for name in names]
    return functools.reduce(operator.or_, members) if names else cls(0)


class Reader:
    def __init__(
        self, store: ServerStore | None, names: Names, shared: list[Value], migrate: Callable[[Saved], None]
    ) -> None:
        """With no store, the values belong to no world."""
        self._store, self._names, self._shared, self._migrate = store, names, shared, migrate
        self.actors: dict[int, Actor] = {}
        """By their saved ids. One that is missing reads as None."""
        self.added_by_migration: dict[Actor, set[str]] = {}
        self.timers: list[Timer] = []
        self._read: list[Any] = [_UNREAD] * len(shared)
        self._former_players: dict[int, Player] = {}
        self._gone_members: list[str] = []
        self._has_gone_members = False
        self._blanks: list[tuple[Any, dict[str, Value], dict[str, Value]]] = []
        self._unfinished: list[Callable[[], object]] = []
        """The game's own objects and their collections are filled in turn, since they may form cycles of any length."""
        self._is_postponing = False

    def value(self, node: Value) -> Any:
        value = self._value(node, 0)
        self._finish()
        return None if value is _DROPPED else value

    def member(self, cls: Any, names: list[str]) -> Any:
        member = _member_of(cls, names)
        self._has_gone_members |= isinstance(member, GoneMember)
        return member

    def _refuse_gone(self, label: str, values: Mapping[str, Any]) -> None:
        """Its name would pass for the value of a field that has become a str."""
        for name, value in values.items() if self._has_gone_members else ():
            for member in _gone_in(value):
                raise Misfit(f"{label}.{name} holds {member}, a member of an enum that the game no longer sends")

    def exact(self, label: str, node: Value) -> Any:
        """For a value that has no declaration to be checked against."""
        self._gone_members = []
        value = self.value(node)
        if self._gone_members:
            saved = Saved(
                label, {"value": value}, f"{label} holds {self._gone_members[0]}, which the game no longer has"
            )
            self._migrate(saved)
            if saved.values.get("value") is value and not saved.is_dropped:
                raise SaveError(
                    f'{saved.problem}. In Game.on_migrate, assign saved.values["value"] or call saved.drop()'
                )
            return None if saved.is_dropped else saved.values.get("value")
        return value

    def attributes(self, owner: Any, label: str, nodes: Mapping[str, Value]) -> None:
        for name, node in nodes.items():
            if name.startswith("_"):
                raise SaveError(f"the save is damaged: it has the attribute {label}.{name}")
            value = self.exact(f"{label}.{name}", node)
            if hasattr(getattr(type(owner), name, None), "__set__"):  # It has become a field or a property.
                setattr(owner, name, value)
            else:
                vars(owner)[name] = value

    def _all(self, nodes: Iterable[Value], depth: int) -> list[Any]:
        return [value for node in nodes if (value := self._value(node, depth + 1)) is not _DROPPED]

    def _each(self, nodes: Iterable[Value], depth: int) -> list[Any]:
        return [None if (value := self._value(node, depth + 1)) is _DROPPED else value for node in nodes]

    def _at_once(self, nodes: Iterable[Value], depth: int) -> list[Any]:
        """For what is built from copies of its parts."""
        was_postponing, self._is_postponing = self._is_postponing, False
        values = self._each(nodes, depth)
        self._is_postponing = was_postponing
        return values

    def _by_name(self, nodes: Mapping[str, Value], depth: int) -> dict[str, Any]:
        return dict(zip(nodes, self._each(nodes.values(), depth), strict=True))

    def _value(self, node: Value, depth: int, keep: Keep = lambda value: value) -> Any:
        if type(node) in ATOMS or type(node) is int:
            return node
        if depth > 2 * DEEPEST:
            raise SaveError("the save is damaged: a value is nested too deep")
        match node:
            case [Tag.LIST, list(items)]:
                value = self._collection(keep([]), items, depth)
            case [Tag.TUPLE, list(items)]:
                value = tuple(self._each(items, depth))
            case [Tag.SET, list(items)]:
                value = self._collection(keep(set()), items, depth)
            case [Tag.FROZENSET, list(items)]:
                value = self._all(items, depth)
                if any(type(item) is list for item in items):
                    self._fill_blanks()
                value = frozenset(value)
            case [Tag.DICT, list(items), str(flavour), factory]:
                value = keep(_DICTS[flavour]())
                if factory is not None:
                    value.default_factory = self._value(factory, depth + 1)
                self._collection(value, items, depth)
            case [Tag.DEQUE, list(items), maxlen]:
                value = self._collection(keep(deque(maxlen=maxlen)), items, depth)
            case [Tag.SHARED, int(position)]:
                if self._read[position] is _UNREAD:
                    value = self._value(self._shared[position], depth + 1, functools.partial(self._keep, position))
                    self._read[position] = value
                value = self._read[position]
            case _:
                value = self._object(node, depth, keep)
        return value

    def _collection(self, empty: Any, nodes: list[Value], depth: int) -> Any:
        if self._is_postponing:
            self._unfinished.append(lambda: self._collection(empty, nodes, 0))
        elif isinstance(empty, dict):
            pairs = [self._all(pair, depth) for pair in zip(nodes[::2], nodes[1::2], strict=True)]
            self._fill_blanks()
            for key, item in (pair for pair in pairs if len(pair) == 2):
                empty[key] = item
        else:
            items = self._all(nodes, depth)
            self._fill_blanks()
            (empty.update if isinstance(empty, set) else empty.extend)(items)
        return empty

    def _fill_blanks(self) -> None:
        """Give objects their attributes, so that they can be hashed. Collections among those stay empty for now."""
        was_postponing, self._is_postponing = self._is_postponing, True
        while self._blanks:
            record, nodes, extras = self._blanks.pop()
            # A frozenset needs the hashes of its items at once, and they may need this object's.
            later = {name: node for name, node in nodes.items() if _is_frozenset_of_objects(node)}
            records.built(type(record), record, self._by_name(nodes | dict.fromkeys(later), 0))
            if later:
                self._unfinished.append(lambda r=record, nodes=later: records.assign(r, self._by_name(nodes, 0)))  # type: ignore[misc]
            self._assign_extras(record, extras, 0)
        self._is_postponing = was_postponing

    def _finish(self) -> None:
        self._fill_blanks()
        while self._unfinished:
            self._unfinished.pop()()
            self._fill_blanks()

    def _keep(self, position: int, value: Any) -> Any:
        self._read[position] = value
        return value

    def _object(self, node: Value, depth: int, keep: Keep) -> Any:
        store = self._store
        match node:
            case [Tag.ACTOR, int(id)]:
                return self.actors.get(id)
            case [Tag.LEAF, str(name), list(parts)]:
                return leaf_named(name).build(*self._at_once(parts, depth))
            case [Tag.MEMBER, [Tag.NAMED, str(module), str(name)], list(names)]:
                cls = self._names.find(module, name)
                member = self.member(cls if isinstance(cls, enum.EnumType) else None, names)
                self._gone_members += [f"{name}.{member}"] * isinstance(member, GoneMember)
                return member
            case [Tag.RECORD, [Tag.NAMED, str(module), str(name)], dict(values), *extras]:
                cls = self._names.find(module, name)
                return self._record(cls, name.rpartition(".")[2], values, dict(*extras), depth, keep)
            case [Tag.CONSTANT, str(module), str(name), key, *states]:
                found = self._names.constants.find(module, name, key)
                if found is None or not self._names.is_savable(type(found)):
                    name += "" if key is None else f"[{key!r}]"
                    raise SaveError(f"the save names {name}, which the game no longer has; keep it for old saves")
                for state in states:
                    self._unfinished.append(functools.partial(self._assign_extras, found, state, 0))
                return found
            case [Tag.LOOSE_ACTOR, str(name), int(id), dict(fields), dict(attributes)]:
                return self._loose_actor(name, id, fields, attributes, depth, keep)
            case [Tag.PLAYER, int(id), str(name)] if store is not None:
                if id not in store.players and id not in self._former_players:
                    self._former_players[id] = Player(id, name, store)
                    self._former_players[id].__handle__.end()
                return store.players.get(id) or self._former_players[id]
            case [Tag.TIMER, position]:
                return Timer() if position is None else self.timers[position]
            case [Tag.FIXTURE, str(name)] if store is not None:
                return {"game": store.rules, "world": store.world, "map": store.map}[name]
            case [Tag.NAMED, str(module), str(name)]:
                if (found := self._names.find(module, name)) is None:
                    raise SaveError(f"the save names {name}, which the game no longer has; keep it for old saves")
                return found
            case [Tag.METHOD, owner, str(name)] if not name.startswith("__"):
                if (owner := self._value(owner, depth + 1)) is None or owner is _DROPPED:
                    return _nothing
                if not callable(method := getattr(owner, name, None)):
                    raise SaveError(
                        f"the save names {type(owner).__name__}.{name}, which is gone; keep it for old saves"
                    )
                return method
            case [Tag.PARTIAL, *parts]:
                function, arguments, keywords = self._at_once(parts, depth)
                return functools.partial(function, *arguments, **keywords)
        raise SaveError("the save is damaged: a value has no known form")

    def _record(self, cls: Any, name: str, nodes: dict[str, Value], extras: Any, depth: int, keep: Keep) -> Any:
        is_record = isinstance(cls, type) and not issubclass(cls, (enum.Enum, Actor)) and self._names.is_savable(cls)
        kind = self._names.kind_of(cls)
        record = keep(cls.__new__(cls)) if is_record and not is_named_tuple(cls) else None
        if record is not None and kind is None and records.has_fields(cls, nodes):
            # Something in a cycle with it may need its hash before it is whole.
            records.assign(record, {name: node for name, node in nodes.items() if type(node) is not list})
            self._blanks.append((record, nodes, extras))
            return record
        was_postponing, self._is_postponing = self._is_postponing, False
        gone_before, values = len(self._gone_members), self._by_name(nodes, depth)
        if kind is None and not (is_record and records.has_fields(cls, nodes)):
            self._finish()  # The game is about to look at the values.

        def build(values: dict[str, Any]) -> Any:
            if not is_record:
                raise Misfit(f"there is no class {name} any more")
            if kind is None:
                return records.built(cls, record, values)
            checked = records.checked(kind, values)
            self._refuse_gone(name, values)
            return records.built(cls, record, checked)

        result = fitted(name, values if kind is None else renamed(kind.fields, values), build, self._migrate)
        if kind is not None or result is None:
            del self._gone_members[gone_before:]
        if result is not None:
            self._assign_extras(result, extras, depth)
            result = self._names.constants.equal_to(result, kind)
        self._is_postponing = was_postponing
        return _DROPPED if result is None else result

    def _assign_extras(self, record: Any, extras: dict[str, Value], depth: int) -> None:
        records.assign(record, self._by_name(extras, depth))

    def _loose_actor(self, name: str, id: int, fields: Any, attributes: Any, depth: int, keep: Keep) -> Any:
        """One that has despawned, or that has not spawned yet."""
        actor = keep(shell(self._names.actors[name])) if name in self._names.actors else None
        was_postponing, self._is_postponing = self._is_postponing, False
        values = self._by_name(fields, depth)
        if self.fit(actor, name, values) is None or actor is None:
            actor = _DROPPED
        else:
            if id and self._store is not None:
                self._store.entomb(actor, id)
            self.attributes(actor, name, attributes)
        self._is_postponing = was_postponing
        return actor

    def fit(self, actor: Actor | None, name: str, values: dict[str, Any]) -> Actor | None:
        """Give a shell its fields. It is None if its class is gone, and so is the result if it is dropped."""

        def build(values: dict[str, Any]) -> Actor:
            if actor is None:
                raise Misfit(
                    f'there is no actor {name} any more; if it was renamed, write class New(..., was="{name}")'
                )
            fill_in(actor, values)
            self._refuse_gone(name, values)
            if added := values.keys() - saved_names:
                self.added_by_migration[actor] = added
            return actor

        values = values if actor is None else renamed(actor.__spec__.fields, values)
        saved_names = set(values)
        return fitted(name, values, build, self._migrate)


def _is_frozenset_of_objects(node: Value) -> bool:
    return type(node) is list and node[0] == Tag.FROZENSET and any(type(item) is list for item in node[1])


def _nothing(*arguments: Any, **named: Any) -> None:
    """Stands for a method of something that was dropped."""
