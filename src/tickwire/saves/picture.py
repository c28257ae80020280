# cython: wraparound=False, initializedcheck=False, cdivision=True
"""What every object in a save held at one moment. Taking it is all that the tick has to wait for.

Each object that can change has an entry on a long list, a *tape*: itself, the number of its parts, and those parts.
Nothing is allocated for an entry, and the garbage collector is not shown the tape, so a picture of any size sets off no
collection. Finding an object's entry, and which objects are in two places, is left for `develop`.

An object that is met twice must not be followed for ever, but noting each one costs more than copying it. Most are
*lone*: the count of their references shows that only their parent holds them, so they need no note.

A picture may begin as a *draft*, which is made over many ticks and so is of no one moment. `end_draft` compares each
entry with its object. That only reads, so it is much quicker than copying. Only what has changed is copied again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from types import MethodType
from typing import Any

from tickwire.saves import heap
from tickwire.saves.values import Manner
from tickwire.world.collections.tracker import holders_of
from tickwire.world.storage.arrays import zeros

_WHOLE, _FIXED, _SETTLED, _ACTOR = Manner.WHOLE.value, Manner.FIXED.value, Manner.SETTLED.value, Manner.ACTOR.value
_LIST, _DICT, _PLAIN = Manner.LIST.value, Manner.DICT.value, Manner.PLAIN.value
_ALONE = holders_of([[]])
"""A tracker's record, if it has one, holds the value once more."""
GROUP = 256
"""The length of `waiting` at which its objects are copied."""
SMALL, UNNOTED, SAMPLE = 16, 4, 32
"""For `is_new`: the parts of a small object, and how many go unnoted for each value. In one group of every `SAMPLE`
none does, so an object that all actors hold is soon noted."""
RECENT = 256
"""How many classes `Picture.recent` has room for. It is a power of two."""
SHARDS = 64
"""One table of all objects would hold up a tick each time that it grew."""
BATCH = 1000
"""The most parts that one call of `develop` or `forget` deals with."""


def is_atom(value: Any) -> bool:
    return type(value) is int or type(value) is str or type(value) is float or value is None or type(value) is bool


def shard_of(key: int) -> int:
    return (key >> 14) % SHARDS


def recent_of(address: int) -> int:
    return (((address >> 4) ^ (address >> 12)) & (RECENT - 1)) * 2


def hidden_list() -> list[Any]:
    items: list[Any] = []
    heap.untrack(items)
    return items


def is_simple(manner: int) -> bool:
    """Whether its parts are those of a list, a set or a dict."""
    return manner in (_LIST, _DICT, _PLAIN)


class Picture:
    def __init__(self, store: Any, manner_of: Callable[[Any], Manner], read: Callable[[Any, Manner], Any]) -> None:
        """`manner_of` is asked once for each class. `read` gives the parts that an object has now, in a list."""
        self.access, self.manner_of, self.read = None if store is None else store.access, manner_of, read
        self.manners: dict[type, Any] = {}
        self.recent = zeros(2 * RECENT, "q")
        """The addresses of classes, and their manners, by turns. It is quicker than the dict."""
        self.tape = hidden_list()
        self.tapes = [self.tape]
        """The last is `tape`. The first has no entries of the draft's."""
        self.values = hidden_list()
        """Those that `take` was given."""
        self.lists = [self.values]
        """All that lead into the tape."""
        self.followed: set[int] = set()
        self.groups = self.unnoted = 0
        self.waiting: list[Any] = []
        """The objects to copy next, each followed by whether it is lone."""
        self.is_draft = False
        self.postponed = hidden_list()
        """What a draft has met and cannot compare later, such as an array, or an actor that may yet be despawned."""
        self.kept = hidden_list()
        """What must not be freed yet. A tuple that is noted has no entry, and would leave its id to another object."""
        self.scraps = [self.postponed, self.kept]
        """The lists that are no part of the save."""
        self.starts: list[dict[int, int]] = []
        """By an object's id: where its last entry is, as a position times the number of tapes, plus the tape's."""
        self.indexed_tapes = self.indexed = 0
        self.unvisited: list[Iterator[Any]] | None = None
        self.met: list[dict[int, None]] = []
        """Not sets, which the collector would read."""
        self.shared: set[int] = set()
        """The ids of the objects that are in more than one place."""

    # Beforehand, while the game goes on.

    def skip(self, value: Any) -> None:
        """It is saved by its name, so its contents are not."""
        self.followed.add(id(value))
        self.tape += value, 0

    def continue_draft(self) -> None:
        """Before each step. It gets a tape of its own, since a long one would hold up a tick as it grew."""
        self.is_draft = True
        self.new_tape()

    def new_tape(self) -> None:
        self.tape = hidden_list()
        self.tapes.append(self.tape)

    def new_scrap(self) -> list[Any]:
        scrap = hidden_list()
        self.scraps.append(scrap)
        return scrap

    def draft_actors(self, actors: list[Any], drafted: list[Any]) -> None:
        """Add their public attributes to `drafted`."""
        start = len(drafted)
        for actor in actors:
            heap.add_public(drafted, heap.attributes(actor))
        self.follow_all(drafted, start)

    def draft_all(self, values: list[Any]) -> None:
        for value in values:
            self.follow(value, False)
        self.copy_waiting()

    # While the tick waits.

    def end_draft(self) -> None:
        """Give a new entry to each object that has changed since it was drafted."""
        drafted, self.is_draft = self.tapes[1:], False
        self.new_tape()
        for tape in drafted:
            self.revise(tape)
        self.follow_all(self.postponed, 0)

    def revise(self, tape: list[Any]) -> None:
        entry = 0
        while entry < len(tape):
            value, count = tape[entry], heap.number(tape, entry + 1)
            source = value if isinstance(value, (list, dict, set)) else heap.attributes(value)
            if not heap.has_parts(source, tape, entry + 2, count):
                self.follow_new(self.tape, self.add_entry(value, source), tape, entry + 2, count)
            entry += 2 + count

    def take(self, value: Any) -> None:
        self.values.append(value)
        self.follow(value, False)
        self.copy_waiting()

    def take_all(self, values: Any, drafted_count: int = 0) -> list[Any]:
        """Return them in a list, as the other `take_` methods do. The first few may be in the draft already."""
        taken = self.new_list()
        taken.extend(values)
        self.follow_all(taken, drafted_count)
        return taken

    def take_objects(self, table: Any, slot: int) -> list[Any]:
        """One field whose values cannot change in place."""
        taken, objects, stride = self.new_list(), table.objects, table.shape.object_count
        for row in range(table.count):
            heap.append(taken, objects[row * stride + slot])
        self.follow_all(taken, 0)
        return taken

    def take_collections(self, table: Any, slot: int, is_flat: bool) -> list[Any]:
        """One mutable field. For each actor, the `flat` copy that its tracker has, or else a copy of our own.

        The tracker's will do if it is current and the field `is_flat`: nothing in the collection can change.
        """
        taken, objects, stride = self.new_list(), table.objects, table.shape.object_count
        suspects = table.access.suspects
        for row in range(table.count):
            tracker = objects[row * stride + slot]
            if is_flat and tracker.is_at_rest(suspects):
                heap.append(taken, tracker.copy)
            else:
                self.take_collection(taken, tracker)
        self.copy_waiting()
        return taken

    def take_collection(self, taken: list[Any], tracker: Any) -> None:
        """Add a class, a count and that many parts; or None, 1 and the value itself.

        The first is for a collection that only the field holds. If the picture held it too, it would seem lent to the
        game, and be audited in every tick.
        """
        is_alone = holders_of(tracker.box) <= _ALONE + (tracker.record is not None)
        value, start = tracker.box[0], len(taken) + 2
        manner = self.manner(value)
        if is_alone and manner in (_LIST, _DICT):
            heap.append(taken, dict if manner == _DICT else list if isinstance(value, list) else set)
            heap.append(taken, 0)
            heap.add_parts(taken, value)
            taken[start - 1] = len(taken) - start
        else:
            heap.append(taken, None)
            heap.append(taken, 1)
            heap.append(taken, value)
        self.follow_new(taken, start, taken, 0, 0)

    def take_actors(self, table: Any, ids: Any, options: list[Any], drafted: list[Any]) -> list[Any]:
        """For each whose attributes are not those in `drafted`: its row, and then what `heap.add_public` gives.

        It fills `ids`, and adds to `options` the row and the `NetOptions` of each actor that has any.
        """
        taken, actors, entry = self.new_list(), table.actors, 0
        for row in range(table.count):
            actor = actors[row]
            handle = actor.__handle__
            ids[row] = handle.id
            if handle.options is not None:
                options.append(row)
                options.append(handle.options)
            count, attributes = heap.number(drafted, entry) if entry < len(drafted) else 0, heap.attributes(actor)
            if not heap.has_public(attributes, drafted, entry + 1, count):
                start = len(taken) + 2
                heap.append(taken, row)
                heap.add_public(taken, attributes)
                self.follow_new(taken, start, drafted, entry + 1, count)
                self.discard(drafted, entry + 1, count)
            entry += 1 + count
        while entry < len(drafted):
            count = heap.number(drafted, entry)
            self.discard(drafted, entry + 1, count)
            entry += 1 + count
        self.lists.append(drafted)
        self.copy_waiting()
        return taken

    def discard(self, drafted: list[Any], start: int, count: int) -> None:
        """They must not seem to be in two places. Nor are they freed yet, which could run the game's code."""
        for position in range(start, start + count):
            heap.append(self.kept, drafted[position])
            drafted[position] = None

    def new_list(self) -> list[Any]:
        taken = hidden_list()
        self.lists.append(taken)
        return taken

    def manner(self, value: Any) -> int:
        address = heap.address(type(value))
        at = recent_of(address)
        if self.recent[at] != address:
            manner = (self.manners.get(type(value)) or self.learn(value)).value
            self.recent[at], self.recent[at + 1] = address, manner
        return self.recent[at + 1]

    def learn(self, value: Any) -> Any:
        manner = self.manners[type(value)] = self.manner_of(value)
        return manner

    def follow_all(self, taken: list[Any], start: int) -> None:
        for position in range(start, len(taken)):
            self.follow_part(taken, position)
            if len(self.waiting) >= GROUP:
                self.copy_waiting()
        self.copy_waiting()

    def follow_new(self, taken: list[Any], start: int, drafted: list[Any], old_start: int, old_count: int) -> None:
        """The parts from `start` on, but for those that the draft has followed from the same positions."""
        for offset in range(len(taken) - start):
            address = heap.item_address(taken, start + offset)
            if offset >= old_count or address != heap.item_address(drafted, old_start + offset):
                self.follow_part(taken, start + offset)
        if len(self.waiting) >= GROUP:
            self.copy_waiting()

    def follow_part(self, taken: list[Any], position: int) -> None:
        address = heap.class_address(taken, position)
        at = recent_of(address)
        if self.recent[at] != address or self.recent[at + 1] != _WHOLE:
            is_lone = heap.has_one_other_holder(taken, position)
            self.follow(taken[position], is_lone)

    def follow(self, value: Any, is_lone: bool) -> None:
        manner = self.manner(value)
        if manner in (_WHOLE, _SETTLED):
            return
        if self.is_draft and not (manner == _FIXED or is_simple(manner)):
            heap.append(self.postponed, value)
        elif manner != _ACTOR or not self.is_live(value):
            heap.append(self.waiting, value)
            heap.append(self.waiting, is_lone)

    def copy_waiting(self) -> None:
        """And all that they lead to. Breadth first, so that the waits for memory overlap and chains may be long."""
        waiting, position = self.waiting, 0
        self.unnoted = UNNOTED * min(len(waiting), GROUP) // 2 if self.groups % SAMPLE else 0
        self.groups += 1
        while position < len(waiting):
            self.copy(waiting[position], waiting[position + 1] is True)
            position += 2
        waiting.clear()

    def is_new(self, value: Any, is_small: bool) -> bool:
        """Noting an object costs more than copying a small one twice, so the first few of each group are not."""
        key = heap.address(value)
        if key in self.followed:
            return False
        self.unnoted -= 1
        if self.unnoted < 0 or not is_small:
            self.followed.add(key)
            heap.append(self.kept, value)
        return True

    def is_live(self, value: Any) -> bool:
        """An actor of this world is no more than its id."""
        actor = value
        return actor.__table__ is not None and (self.access is None or actor.__table__.access is self.access)

    def copy(self, value: Any, is_lone: bool) -> None:
        manner = self.manner(value)
        if manner == _FIXED:
            self.look_into(value)
            return
        source = heap.attributes(value) if manner == _PLAIN else value if is_simple(manner) else None
        if is_lone or self.is_new(value, source is not None and len(source) <= SMALL):
            start = self.add_entry(value, self.read(value, self.manners[type(value)]) if source is None else source)
            for position in range(start, len(self.tape)):
                self.follow_part(self.tape, position)

    def add_entry(self, value: Any, source: Any) -> int:
        """Return where its parts start."""
        tape = self.tape
        start = len(tape) + 2
        heap.append(tape, value)
        heap.append(tape, 0)
        heap.add_parts(tape, source)
        tape[start - 1] = len(tape) - start
        return start

    def look_into(self, value: Any) -> None:
        """It needs no entry, but what it holds may. Nothing in it is lone, since it may itself be met again."""
        if type(value) is MethodType:
            self.follow(value.__self__, False)
        elif type(value) is partial:
            self.follow(value.func, False)
            self.follow(value.args, False)
            if value.keywords:  # Nobody adds to an empty one.
                self.follow(value.keywords, False)
        elif not isinstance(value, (tuple, frozenset)):
            for part in self.read(value, Manner.FIXED):
                self.follow(part, False)
        elif len(value) <= SMALL or self.is_new(value, False):
            for part in value:
                self.follow(part, False)

    # Afterwards, while the game goes on.

    def develop(self) -> bool:
        """Do a little of what `parts` and `shared` need. Return whether there is more."""
        if not self.starts:
            self.starts, self.met = [{} for _ in range(SHARDS)], [{} for _ in range(SHARDS)]
        if self.indexed_tapes < len(self.tapes):
            tape = self.tapes[self.indexed_tapes]
            for _ in range(BATCH):
                if self.indexed == len(tape):
                    self.indexed_tapes, self.indexed = self.indexed_tapes + 1, 0
                    break
                key = id(tape[self.indexed])
                self.starts[shard_of(key)][key] = self.indexed * len(self.tapes) + self.indexed_tapes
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
        if manner in (_WHOLE, _FIXED):
            return manner == _FIXED
        if manner == _ACTOR and not self.has(value):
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
            return self.read(value, self.manners.get(type(value)) or self.learn(value))
        tape, start = self.tapes[start % len(self.tapes)], start // len(self.tapes)
        return tape[start + 2 : start + 2 + tape[start + 1]]

    def forget(self) -> bool:
        """Let go of a little. Return whether there is more."""
        for taken in (*self.tapes, *self.lists, *self.scraps):
            if taken:
                del taken[max(len(taken) - 8 * BATCH, 0) :]
                return True
        if self.starts:
            self.starts.pop()
            self.met.pop()
        return len(self.starts) > 0
