"""Lists, dicts and sets that check what is put in them, and say that they have changed."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Protocol

from tickwire.schema.containers import CollectionKind
from tickwire.schema.kind import Kind


class Owner(Protocol):
    """The field that a collection was put into last."""

    def admit(self, kind: Kind, value: Any) -> Any: ...
    def admit_all(self, kind: CollectionKind, items: Iterable[Any]) -> list[Any]: ...
    def check_length(self, kind: CollectionKind, length: int) -> None: ...
    def editing(self) -> None: ...
    def may_share(self, other: Any) -> bool: ...
    def borrowed(self, collection: Any, keys: Iterable[Any]) -> None: ...


class Watcher(Protocol):
    def touch(self, keys: Collection[Any] | None, are_removed: bool) -> None:
        """A collection is about to change: at these keys or members, or with None anywhere."""


class Watched:
    """What the three classes share."""

    if not TYPE_CHECKING:
        __slots__ = ()
    __kind__: Any
    __owner__: Owner
    __watchers__: tuple[Watcher, ...]
    """One for each place that it has in a field."""
    __original__: tuple[Any, list[Any]] | None
    """If it is a converted copy: what the game gave, and what that held."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Copies and pickles are plain collections."""
        return self.__kind__.cls, (self.__kind__.cls(self),)

    def _editing(self, new_length: int = 0, keys: Collection[Any] | None = None, are_removed: bool = False) -> None:
        if new_length:
            self.__owner__.check_length(self.__kind__, new_length)
        self.__owner__.editing()
        for watcher in self.__watchers__:
            watcher.touch(keys, are_removed)

    def _admitted(self, items: Iterable[Any]) -> list[Any]:
        return self.__owner__.admit_all(self.__kind__, items)


def _announced(method: Callable[..., Any]) -> Any:
    """For the methods that add nothing."""

    @functools.wraps(method)
    def announce(self: Watched, *arguments: Any, **named: Any) -> Any:
        self._editing()
        return method(self, *arguments, **named)

    return announce


def _removing(method: Callable[..., Any]) -> Any:
    """For those that are given one key or member."""

    @functools.wraps(method)
    def announce(self: Any, key: Any, /, *default: Any) -> Any:
        self._editing(keys=(key,) if key in self else (), are_removed=True)
        return method(self, key, *default)

    return announce


def _in_place(edit: Callable[[Any, Any], Any]) -> Any:
    def apply(self: Any, other: Any) -> Any:
        edit(self, other)
        return self

    return apply


_SLOTS = "__kind__", "__original__", "__owner__", "__watchers__"


class WatchedList(Watched, list[Any]):
    __slots__ = _SLOTS

    def __setitem__(self, where: Any, value: Any) -> None:
        if isinstance(where, slice):
            value, replaced = self._admitted(value), range(*where.indices(len(self)))
            self._editing(len(self) + len(value) - len(replaced))
            positions: Iterable[int] = range(replaced.start, replaced.start + len(value) * replaced.step, replaced.step)
        else:
            value, positions = self.__owner__.admit(self.__kind__.item, value), (where,)
            self._editing()
        super().__setitem__(where, value)
        if self.__kind__.item.mutable:
            self.__owner__.borrowed(self, positions)

    def insert(self, position: Any, item: Any) -> None:
        position = operator.index(position)
        self[position:position] = (item,)

    def append(self, item: Any) -> None:
        self[len(self) :] = (item,)

    def extend(self, items: Iterable[Any]) -> None:
        self[len(self) :] = items

    def _repeat(self, times: Any) -> None:
        self.__owner__.check_length(self.__kind__, len(self) * operator.index(times))
        self[:] = list(self) * times

    __iadd__ = _in_place(extend)
    __imul__ = _in_place(_repeat)
    __delitem__ = _announced(list.__delitem__)
    pop = _announced(list.pop)
    remove = _announced(list.remove)
    clear = _announced(list.clear)
    sort = _announced(list.sort)
    reverse = _announced(list.reverse)


class WatchedDict(Watched, dict[Any, Any]):
    __slots__ = _SLOTS

    def update(self, other: Any = (), /, **named: Any) -> None:
        given = ((key, other[key]) for key in other.keys()) if hasattr(other, "keys") else map(tuple, other)  # noqa: SIM118
        self._put(dict(self._admitted(itertools.chain(given, named.items()))))

    def __setitem__(self, key: Any, value: Any) -> None:
        self._put(dict([self.__owner__.admit(self.__kind__.item, (key, value))]))

    def _put(self, pairs: dict[Any, Any]) -> None:
        self._editing(len(self) + sum(key not in self for key in pairs), pairs.keys())
        super().update(pairs)
        if self.__kind__.value.mutable:
            self.__owner__.borrowed(self, list(pairs))

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def popitem(self) -> tuple[Any, Any]:
        self._editing(keys=list(itertools.islice(reversed(self), 1)), are_removed=True)
        return super().popitem()

    @classmethod
    def fromkeys(cls, keys: Any, value: Any = None, /) -> Any:
        return dict.fromkeys(keys, value)

    __ior__ = _in_place(update)
    __delitem__ = _removing(dict.__delitem__)
    pop = _removing(dict.pop)
    clear = _announced(dict.clear)


class WatchedSet(Watched, set[Any]):
    __slots__ = _SLOTS

    def update(self, *others: Iterable[Any]) -> None:
        added = {item for other in others for item in self._admitted(other) if item not in self}
        self._editing(len(self) + len(added), added)
        super().update(added)

    def add(self, item: Any) -> None:
        self.update((item,))

    def symmetric_difference_update(self, other: Iterable[Any]) -> None:
        items = set(self._admitted(other))
        self._editing(len(self) + len(items) - 2 * len(items & self), items)
        super().symmetric_difference_update(items)

    def difference_update(self, *others: Iterable[Any]) -> None:
        removed = {item for other in others for item in other if item in self}
        self._editing(keys=removed, are_removed=True)
        super().difference_update(removed)

    def intersection_update(self, *others: Iterable[Any]) -> None:
        # The built-in one may keep the other set's equal but unchecked items, such as 1.0 for 1.
        self.difference_update(self - self.intersection(*others))

    def pop(self) -> Any:
        self._editing(keys=())
        item = super().pop()
        self._editing(keys=(item,), are_removed=True)
        return item

    def __repr__(self) -> str:
        return repr(set(self))

    discard = _removing(set.discard)
    remove = _removing(set.remove)
    clear = _announced(set.clear)
    __ior__ = _in_place(update)
    __iand__ = _in_place(intersection_update)
    __isub__ = _in_place(difference_update)
    __ixor__ = _in_place(symmetric_difference_update)


WATCHED: dict[type, Any] = {list: WatchedList, dict: WatchedDict, set: WatchedSet}


def watched(kind: CollectionKind, items: Any, owner: Owner) -> Any:
    collection = WATCHED[kind.cls](items)
    collection.__kind__, collection.__owner__ = kind, owner
    collection.__watchers__, collection.__original__ = (), None
    return collection
