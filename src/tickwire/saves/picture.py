# cython: wraparound=False, cdivision=True
"""What every object in a save held at one moment. Taking it is all that the tick has to wait for.

Each object that can change has an entry on one long list, the *tape*: itself, the number of its parts, and those parts.
Nothing is allocated for an entry, and the garbage collector is not shown the tape, so a picture of any size sets off no
collection. Finding an object's entry, and which objects are in two places, is left for `develop`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from types import MethodType
from typing import Any

from tickwire import native
from tickwire.saves.values import Manner
from tickwire.world.collections.tracker import holders_of

_WHOLE, _FIXED, _SETTLED, _ACTOR = Manner.WHOLE, Manner.FIXED, Manner.SETTLED, Manner.ACTOR
_LIST, _DICT, _PLAIN = Manner.LIST, Manner.DICT, Manner.PLAIN
_ALONE = holders_of([[]])
"""A tracker's record, if it has one, holds the value once more."""
GROUP = 128
"""How many values are followed together."""
SMALL, UNNOTED, SAMPLE = 16, 4, 32
"""For `is_new`: the parts of a small object, and how many go unnoted for each value. In one group of every `SAMPLE`
none does, so an object that all actors hold is soon noted."""
SHARDS = 64
"""One table of all objects would hold up a tick each time that it grew."""
BATCH = 1000
"""The most parts that one call of `develop` or `forget` deals with."""


def is_atom(value: Any) -> bool:
    return type(value) is int or type(value) is str or type(value) is float or value is None or type(value) is bool


def shard_of(key: int) -> int:
    return (key >> 14) % SHARDS


def hidden_list() -> list[Any]:
    items: list[Any] = []
    native.untrack(items)
    return items


class Picture:
    def __init__(self, store: Any, manner_of: Callable[[Any], Manner], read: Callable[[Any, Manner], Any]) -> None:
        """`manner_of` is asked once for each class. `read` gives the parts that an object has now, in a list."""
        self.store, self.manner_of, self.read = store, manner_of, read
        self.manners: dict[type, Any] = {}
        self.tape = hidden_list()
        self.values = hidden_list()
        """Those that `take` was given."""
        self.lists = [self.values]
        """All that lead into the tape."""
        self.followed: set[int] = set()
        self.groups = self.unnoted = 0
        self.waiting: list[Any] = []
        self.starts: list[dict[int, int]] = []
        """By an object's id: where its entry is."""
        self.indexed = 0
        self.unvisited: list[Iterator[Any]] | None = None
        self.met: list[dict[int, None]] = []
        """Not sets, which the collector would read."""
        self.shared: set[int] = set()
        """The ids of the objects that are in more than one place."""

    # While the tick waits.

    def skip(self, value: Any) -> None:
        """It is saved by its name, so its contents are not."""
        self.followed.add(id(value))
        self.tape += value, 0

    def take(self, value: Any) -> None:
        self.values.append(value)
        if not is_atom(value):
            self.follow(value)
            self.copy_waiting()

    def take_all(self, values: Any) -> list[Any]:
        """Return them in a list, as the other `take_` methods do."""
        taken = self.new_list()
        for value in values:
            taken.append(value)
            if not is_atom(value):
                self.follow(value)
        self.copy_waiting()
        return taken

    def take_collections(self, table: Any, slot: int) -> list[Any]:
        """One mutable field. For each actor, a class, a count and that many parts; or None, 1 and the value itself.

        The first is for a collection that only the field holds. If the picture held it too, it would seem lent to the
        game, and be audited in every tick.
        """
        taken, objects, stride = self.new_list(), table.objects, table.shape.object_count
        for row in range(table.count):
            tracker = objects[row * stride + slot]
            is_alone = holders_of(tracker.box) <= _ALONE + (tracker.record is not None)
            value, start = tracker.box[0], len(taken) + 2
            manner = self.manner(value)
            if is_alone and (manner is _LIST or manner is _DICT):
                taken.append(dict if manner is _DICT else list if isinstance(value, list) else set)
                taken.append(0)
                native.add_parts(taken, value)
                taken[start - 1] = len(taken) - start
            else:
                taken.append(None)
                taken.append(1)
                taken.append(value)
            for position in range(start, len(taken)):
                if not is_atom(taken[position]):
                    self.follow(taken[position])
        self.copy_waiting()
        return taken

    def take_actors(self, table: Any, ids: Any, options: list[Any]) -> list[Any]:
        """For each, the number of its public attributes and then their names and values by turns.

        It fills `ids`, and adds to `options` the row and the `NetOptions` of each actor that has any.
        """
        taken, actors = self.new_list(), table.actors
        for row in range(table.count):
            actor = actors[row]
            handle = actor.__handle__
            ids[row] = handle.id
            if handle.options is not None:
                options.append(row)
                options.append(handle.options)
            start = len(taken)
            taken.append(0)
            attributes = actor.__dict__
            for name, value in attributes.items():
                if not name.startswith("_"):
                    taken.append(name)
                    taken.append(value)
                    if not is_atom(value):
                        self.follow(value)
            taken[start] = (len(taken) - start) // 2
        self.copy_waiting()
        return taken

    def new_list(self) -> list[Any]:
        taken = hidden_list()
        self.lists.append(taken)
        return taken

    def manner(self, value: Any) -> Any:
        manner = self.manners.get(type(value))
        return self.learn(value) if manner is None else manner

    def learn(self, value: Any) -> Any:
        manner = self.manners[type(value)] = self.manner_of(value)
        return manner

    def follow(self, value: Any) -> None:
        self.waiting.append(value)
        if len(self.waiting) >= GROUP:
            self.copy_waiting()

    def copy_waiting(self) -> None:
        """And all that they lead to. Breadth first, so that the waits for memory overlap and chains may be long."""
        waiting, position = self.waiting, 0
        self.unnoted = UNNOTED * len(waiting) if self.groups % SAMPLE else 0
        self.groups += 1
        while position < len(waiting):
            self.copy(waiting[position])
            position += 1
        waiting.clear()

    def is_new(self, value: Any, is_small: bool) -> bool:
        """Noting an object costs more than copying a small one twice, so the first few of each group are not."""
        key = id(value)
        if key in self.followed:
            return False
        self.unnoted -= 1
        if self.unnoted < 0 or not is_small:
            self.followed.add(key)
        return True

    def is_live(self, value: Any) -> bool:
        """An actor of this world is no more than its id."""
        actor = value
        handle = actor.__handle__
        return handle is not None and handle.table is not None and (self.store is None or handle.store is self.store)

    def copy(self, value: Any) -> None:
        manner, tape = self.manner(value), self.tape
        if manner is _WHOLE or manner is _SETTLED or (manner is _ACTOR and self.is_live(value)):
            return
        if manner is _FIXED:
            self.look_into(value)
            return
        source = value.__dict__ if manner is _PLAIN else value
        is_simple = manner is _LIST or manner is _DICT or manner is _PLAIN
        if not self.is_new(value, is_simple and len(source) <= SMALL):
            return
        start = len(tape) + 2
        tape.append(value)
        tape.append(0)
        if is_simple:
            native.add_parts(tape, source)
        else:
            tape.extend(self.read(value, manner))
        tape[start - 1] = len(tape) - start
        for position in range(start, len(tape)):
            if not is_atom(tape[position]):
                self.waiting.append(tape[position])

    def look_into(self, value: Any) -> None:
        """It needs no entry, but what it holds may."""
        if type(value) is MethodType:
            self.waiting.append(value.__self__)
        elif type(value) is partial:
            self.waiting.append(value.func)
            self.waiting.append(value.args)
            if value.keywords:  # Nobody adds to an empty one.
                self.waiting.append(value.keywords)
        elif not isinstance(value, (tuple, frozenset)):
            self.waiting.extend(self.read(value, _FIXED))
        elif len(value) <= SMALL or self.is_new(value, False):
            for part in value:
                if not is_atom(part):
                    self.waiting.append(part)

    # Afterwards, while the game goes on.

    def develop(self) -> bool:
        """Do a little of what `parts` and `shared` need. Return whether there is more."""
        tape = self.tape
        if not self.starts:
            self.starts, self.met = [{} for _ in range(SHARDS)], [{} for _ in range(SHARDS)]
        if self.indexed < len(tape):
            for _ in range(BATCH):
                if self.indexed < len(tape):
                    key = id(tape[self.indexed])
                    self.starts[shard_of(key)].setdefault(key, self.indexed)
                    self.indexed += 2 + tape[self.indexed + 1]
            return True
        if self.unvisited is None:
            self.unvisited = list(map(iter, self.lists))
        for _ in range(BATCH):
            if not self.unvisited:
                return False
            value = next(self.unvisited[len(self.unvisited) - 1], self)
            if value is self:
                self.unvisited.pop()
            elif not is_atom(value) and self.meet(value):
                self.unvisited.append(iter(self.parts(value)))
        return True

    def meet(self, value: Any) -> bool:
        """Return whether its parts are to be met too."""
        manner = self.manner(value)
        if manner is _WHOLE or manner is _FIXED:
            return manner is _FIXED
        if manner is _ACTOR and not self.has(value):
            return False
        key = id(value)
        met = self.met[shard_of(key)]
        if key in met:
            self.shared.add(key)
            return False
        met[key] = None
        return True

    def has(self, value: Any) -> bool:
        key = id(value)
        return key in self.starts[shard_of(key)]

    def parts(self, value: Any) -> Any:
        """What it held. One that has no entry cannot have changed."""
        key = id(value)
        start = self.starts[shard_of(key)].get(key, -1)
        if start < 0:
            return self.read(value, self.manner(value))
        return self.tape[start + 2 : start + 2 + self.tape[start + 1]]

    def forget(self) -> bool:
        """Let go of a little. Return whether there is more."""
        for taken in (self.tape, *self.lists):
            if taken:
                del taken[max(len(taken) - 8 * BATCH, 0) :]
                return True
        if self.starts:
            self.starts.pop()
            self.met.pop()
        return len(self.starts) > 0
