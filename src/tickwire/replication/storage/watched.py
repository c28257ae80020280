"""Lists, dicts and sets that check what is put in them, and tell their actor that they changed."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from tickwire.limits import LARGEST
from tickwire.schema import Kind, check_field_size
from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, TupleKind
from tickwire.schema.records import ChoiceKind, RecordKind
from tickwire.schema.sizes import FieldGauge


class Watcher:
    """Ties the collections inside one field's value to that field."""

    __slots__ = ("accessor", "handle")

    def __init__(self, handle: Any, accessor: Any) -> None:
        self.handle, self.accessor = handle, accessor

    def admit(self, kind: Kind, value: Any) -> Any:
        if self.handle.alive:
            check_field_size(kind, value, self.handle._table.access.limits)
        return watch(kind.check(value), kind, self)

    def admit_all(self, kind: CollectionKind, items: Iterable[Any]) -> list[Any]:
        """More items than the collection could ever hold are refused before any is checked."""
        most = self.handle._table.access.limits.collection_items if self.handle.alive else LARGEST
        items = kind.gather(items, most if kind.max_length is None else min(most, kind.max_length))
        self.check_length(kind, len(items))
        return [self.admit(kind.item, item) for item in items]

    def check_length(self, kind: CollectionKind, length: int) -> None:
        kind.check_length(length, kind.max_length)
        if self.handle.alive:
            FieldGauge(self.handle._table.access.limits).items(kind, length)

    def editing(self, kind: CollectionKind, new_length: int = 0) -> None:
        self.check_length(kind, new_length)
        self.accessor.editing(self.handle)


def _announced(method: Callable[..., Any]) -> Any:
    """For the methods that add nothing."""

    @functools.wraps(method)
    def announce(self: Any, *arguments: Any, **named: Any) -> Any:
        self._watcher.editing(self._kind)
        return method(self, *arguments, **named)

    return announce


def _in_place(edit: Callable[[Any, Any], Any]) -> Any:
    def apply(self: Any, other: Any) -> Any:
        edit(self, other)
        return self

    return apply


class _Watched:
    __slots__ = ()
    _kind: Any
    _watcher: Watcher

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Copies and pickles are plain collections."""
        return self._kind.cls, (self._kind.cls(self),)

    def _admitted(self, items: Iterable[Any]) -> list[Any]:
        return self._watcher.admit_all(self._kind, items)


class WatchedList(_Watched, list[Any]):
    __slots__ = ("_kind", "_watcher")

    def __setitem__(self, where: Any, value: Any) -> None:
        if isinstance(where, slice):
            value = self._admitted(value)
            self._watcher.editing(self._kind, len(self) + len(value) - len(range(*where.indices(len(self)))))
        else:
            value = self._watcher.admit(self._kind.item, value)
            self._watcher.editing(self._kind)
        super().__setitem__(where, value)

    def insert(self, position: Any, item: Any) -> None:
        position = operator.index(position)
        self[position:position] = (item,)

    def append(self, item: Any) -> None:
        self[len(self) :] = (item,)

    def extend(self, items: Iterable[Any]) -> None:
        self[len(self) :] = items

    def _repeat(self, times: Any) -> None:
        self._watcher.check_length(self._kind, len(self) * operator.index(times))
        self[:] = list(self) * times

    __iadd__ = _in_place(extend)
    __imul__ = _in_place(_repeat)
    __delitem__ = _announced(list.__delitem__)
    pop = _announced(list.pop)
    remove = _announced(list.remove)
    clear = _announced(list.clear)
    sort = _announced(list.sort)
    reverse = _announced(list.reverse)


class WatchedDict(_Watched, dict[Any, Any]):
    __slots__ = ("_kind", "_watcher")

    def update(self, other: Any = (), /, **named: Any) -> None:
        given = ((key, other[key]) for key in other.keys()) if hasattr(other, "keys") else map(tuple, other)  # noqa: SIM118
        pairs = dict(self._admitted(itertools.chain(given, named.items())))
        self._watcher.editing(self._kind, len(self) + sum(key not in self for key in pairs))
        super().update(pairs)

    def __setitem__(self, key: Any, value: Any) -> None:
        key, value = self._watcher.admit(self._kind.item, (key, value))
        self._watcher.editing(self._kind, len(self) + (key not in self))
        super().__setitem__(key, value)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    __ior__ = _in_place(update)
    __delitem__ = _announced(dict.__delitem__)
    pop = _announced(dict.pop)
    popitem = _announced(dict.popitem)
    clear = _announced(dict.clear)


class WatchedSet(_Watched, set[Any]):
    __slots__ = ("_kind", "_watcher")

    def update(self, *others: Iterable[Any]) -> None:
        added = {item for other in others for item in self._admitted(other) if item not in self}
        self._watcher.editing(self._kind, len(self) + len(added))
        super().update(added)

    def add(self, item: Any) -> None:
        self.update((item,))

    def symmetric_difference_update(self, other: Iterable[Any]) -> None:
        items = set(self._admitted(other))
        self._watcher.editing(self._kind, len(items.symmetric_difference(self)))
        super().symmetric_difference_update(items)

    def intersection_update(self, *others: Iterable[Any]) -> None:
        # The built-in one may keep the other set's equal but unchecked items, such as 1.0 for 1.
        self.difference_update(self - self.intersection(*others))

    def __repr__(self) -> str:
        return repr(set(self))

    difference_update = _announced(set.difference_update)
    discard = _announced(set.discard)
    remove = _announced(set.remove)
    pop = _announced(set.pop)
    clear = _announced(set.clear)
    __ior__ = _in_place(update)
    __iand__ = _in_place(intersection_update)
    __isub__ = _in_place(difference_update)
    __ixor__ = _in_place(symmetric_difference_update)


_CLASSES: dict[type, Any] = {list: WatchedList, dict: WatchedDict, set: WatchedSet}


def watch(value: Any, kind: Kind, watcher: Watcher) -> Any:
    """A checked value, with every collection in it replaced by one that is watched."""
    if not kind.mutable or value is None:
        return value
    if isinstance(kind, OptionalKind):
        return watch(value, kind.kind, watcher)
    if isinstance(kind, ChoiceKind):
        return watch(value, kind.choice_of(value), watcher)
    if isinstance(kind, RecordKind):
        return kind.build([watch(item, inner, watcher) for inner, item in kind.paired(kind.values_of(value))])
    if isinstance(kind, TupleKind):
        return tuple(watch(item, inner, watcher) for inner, item in kind.paired(value))
    assert isinstance(kind, CollectionKind)
    items = value.items() if isinstance(kind, DictKind) else value
    if kind.item.mutable:
        items = [watch(item, kind.item, watcher) for item in items]
    if kind.cls is tuple:
        return tuple(items)
    collection = _CLASSES[kind.cls](items)
    collection._kind, collection._watcher = kind, watcher
    return collection
