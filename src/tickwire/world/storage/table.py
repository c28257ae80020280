# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The live state of all actors of one class, as columns. Only this module moves an actor's row or place."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tickwire import native
from tickwire.errors import UsageError
from tickwire.world.storage.arrays import Array, as_floats, filled, grown, zeros
from tickwire.world.storage.history import History
from tickwire.world.storage.layout import CHANGED, FORCED, Layout, Part
from tickwire.world.storage.shape import Shape


class Handle:
    """All that tickwire knows of one actor, apart from its fields. The actor has it as `__handle__`."""

    def __init__(self, actor: Any, spec: Any) -> None:
        self.actor = actor
        """None once it has no place any more. References hold the handle, so they keep no dead actor in memory."""
        self.spec, self.plain_names = spec, spec.plain_names
        self.store: Any = None
        self.table: Table | None = None
        self.row = self.place = -1
        self.index = -1
        """Replication's number for it on the server."""
        self.id = self.link = self.parent_id = 0
        self.held = 0
        """On a client, the parts that prediction writes and the server's updates do not."""
        self.seed = 0
        """Of its rolls in predicted code; 0 while nobody predicts it."""
        self.is_drawn, self.is_ending, self.drawn_at = False, False, 0.0
        """On a client: whether it is in the picture, whether its end is known, and when its last plan there is due."""
        self.view: View | None = None
        """What a client's picture has handed out for the actor, for as long as it has a place."""
        self.options: Any = None
        """Its `NetOptions`, once they differ from its class's."""


class Entity:
    """What makes an object an actor. Outside a world, it has its fields' values in `__values__`."""

    __handle__: Handle
    __values__: list[Any] | None
    __table__: Table | None
    __row__: int
    """Copies of its handle's, so that reading or writing a field has one object fewer to wait for."""

    @property
    def smoothed(self) -> Self:
        """This one actor as `world.drawn` gives it: `smooth` fields are interpolated, or predicted."""
        handle = self.__handle__
        if handle is None or handle.place < 0:
            return self
        return handle.store.picture.smoothed(self) if handle.view is None else handle.view  # type: ignore[return-value]

    def __setattr__(self, name: str, value: Any) -> None:
        if native.set_by_descriptor(self, name, value):  # A field or a property, so no slip.
            return
        handle = self.__handle__
        if handle is None or name not in handle.plain_names:
            type(self).__spec__.check_assignment(self, name, value)  # type: ignore[attr-defined]
        native.set_attribute(self, name, value)


if not hasattr(Entity, "__handle__"):  # Compiled, they are fields that start as None.
    Entity.__handle__ = Entity.__values__ = Entity.__table__ = None  # type: ignore[assignment]


class View:
    """What stands for an actor in a picture."""

    __slots__ = ("__actor__",)
    __actor__: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__actor__, name)


def bind(actor: Entity, spec: Any) -> Handle:
    if actor.__handle__ is None:
        actor.__handle__ = Handle(actor, spec)
    return actor.__handle__


class Access:
    """Who may write, for all the tables of a world."""

    def __init__(self, is_server: bool, limits: Any) -> None:
        self.is_server = is_server
        self.limits = limits
        self.predicting = False
        self.rewind: Any = None
        """On the server, while some fields are in the past: it is told of each write to a field."""
        self.suspects: dict[Any, None] = {}
        """On the server, the trackers of the collections that the game may have edited unseen."""

    def permits(self, handle: Handle, part: int, label: str) -> bool:
        """On a client: whether a write is to take effect."""
        if not self.predicting:
            raise UsageError(f"{label} belongs to the server; change it there, or through a server RPC")
        # The server runs the same code, and sends what is not predicted.
        return handle.held >> part & 1 != 0


class Table:
    def __init__(self, layout: Layout, number: int, depth: int, access: Access) -> None:
        self.layout = layout
        self.number = number
        self.access = access
        self.shape: Shape = layout.shape or Shape(layout)
        layout.shape = self.shape
        self.history = History(self.shape, depth)
        self.count = self.capacity = 0
        self.actors: list[Any] = []
        self.by_age: list[Any] | None = None
        """The store keeps a sorted copy of `actors` here, until one comes or goes."""
        self.objects: list[Any] = []
        """`object_count` for each row."""
        self.stride = filled([layout.parts[word.part].size for word in layout.words], "q")
        self.origin = zeros(len(layout.words), "q")
        """Word w of row r is at `origin[w] + r * stride[w]`."""
        self.ints = zeros(0, "q")
        self.floats = as_floats(self.ints)
        self.captured = zeros(0, "q")
        """What `ints` held at the last capture."""
        self.captured_floats = as_floats(self.captured)
        self.places = zeros(0, "i")
        self.dirty = zeros(0, "B")
        self.any_dirty = False
        self.has_views = False
        """Whether columns are out that a move of rows must expire."""
        self.exposed = False
        """Once columns have been handed out, a write can happen without a flag."""
        self.free_places: list[int] = []
        self.place_count = 0
        self.residents: list[Any] = []
        """Handles, by place."""

    def reserve(self, more: int) -> None:
        if self.count + more > self.capacity:
            capacity = max(self.count + more, 2 * self.capacity, 8)
            self.ints = self.spread(self.ints, capacity)
            self.captured = self.spread(self.captured, capacity)
            self.floats, self.captured_floats = as_floats(self.ints), as_floats(self.captured)
            self.places, self.dirty = grown(self.places, capacity), grown(self.dirty, capacity)
            self.capacity = capacity
            for part in self.layout.parts:
                for component in range(part.size):
                    self.origin[part.first + component] = part.first * capacity + component
        places = self.place_count + more - len(self.free_places)
        if places > self.history.capacity:
            self.history.reserve(max(places + places // 8, self.history.capacity * 3 // 2, 8))

    def spread(self, array: Array[int], capacity: int) -> Array[int]:
        old, new = np.asarray(array), zeros(self.shape.word_count * capacity, "q")
        for part in self.layout.parts:
            size, start = self.count * part.size, part.first * self.capacity
            np.asarray(new)[part.first * capacity : part.first * capacity + size] = old[start : start + size]
        return new

    def add(self, actor: Entity) -> None:
        """Give it a row of zeros, and a place unless it still has one."""
        handle = actor.__handle__
        if handle is None or handle.table is not None or handle.spec.layout is not self.layout:
            raise UsageError(f"{actor!r} cannot be added to the table of {self.layout.name}")
        self.reserve(1)
        if handle.place < 0:
            if not self.free_places:
                self.free_places.append(self.place_count)
                self.residents.append(None)
                self.place_count += 1
            handle.place = self.free_places.pop()
            self.residents[handle.place] = handle
        row = self.count
        self.count += 1
        self.actors.append(actor)
        self.by_age = None
        if self.shape.object_count:
            self.objects += [None] * self.shape.object_count
        for word in range(self.shape.live_count):
            self.ints[self.origin[word] + row * self.stride[word]] = 0
        self.places[row] = handle.place
        self.dirty[row] = FORCED
        self.any_dirty = True
        handle.actor, handle.table, handle.row = actor, self, row
        actor.__table__, actor.__row__ = self, row

    def row_of(self, handle: Handle) -> int:
        """Ask again after any of the game's code has run, since that may have despawned the actor or another."""
        if handle is None or handle.table is not self:
            raise UsageError(f"this {self.layout.name} is not in the world any more")
        return handle.row

    def settle(self, handle: Handle) -> None:
        """Make a new row's values those that a wrong column write falls back to."""
        row = self.row_of(handle)
        for word in range(self.shape.live_count):
            at = self.origin[word] + row * self.stride[word]
            self.captured[at] = self.ints[at]

    def remove(self, handle: Handle) -> None:
        """Take its row away. Its history stays until `release`."""
        row, last = self.row_of(handle), self.count - 1
        slots = self.shape.object_count
        leaving = self.actors[row]
        moved, self.by_age = self.actors.pop(), None
        if row != last:
            self.actors[row], moved.__handle__.row, moved.__row__ = moved, row, row
            for word in range(self.shape.live_count):
                target = self.origin[word] + row * self.stride[word]
                source = self.origin[word] + last * self.stride[word]
                self.ints[target], self.captured[target] = self.ints[source], self.captured[source]
            self.places[row], self.dirty[row] = self.places[last], self.dirty[last]
        self.count = last
        handle.table, handle.row, leaving.__table__ = None, -1, None
        if slots:
            self.objects[row * slots : (row + 1) * slots] = self.objects[last * slots :]
            del self.objects[last * slots :]

    def release(self, handle: Handle) -> None:
        place = handle.place
        if handle.table is not None or not 0 <= place < self.place_count or self.residents[place] is not handle:
            raise UsageError(f"this {self.layout.name} has no place to give up")
        self.history.clear(place)
        self.residents[place] = None
        self.free_places.append(place)
        handle.place, handle.actor, handle.view = -1, None, None

    def word(self, handle: Handle, word: int) -> int:
        return self.ints[self.position_of(handle, word)]

    def set_word(self, handle: Handle, word: int, value: int) -> None:
        self.ints[self.position_of(handle, word)] = value
        self.mark(handle, False)

    def position_of(self, handle: Handle, word: int) -> int:
        if not 0 <= word < self.shape.live_count:
            raise IndexError(f"{self.layout.name} has no word {word}")
        return self.origin[word] + self.row_of(handle) * self.stride[word]

    def mark(self, handle: Handle, force: bool) -> None:
        self.dirty[self.row_of(handle)] |= FORCED if force else CHANGED
        self.any_dirty = True

    def is_dirty(self, handle: Handle) -> bool:
        return self.dirty[self.row_of(handle)] != 0

    def move(self) -> None:
        """To new memory, so that no array that the game has kept shows the table any more."""
        self.ints = self.spread(self.ints, self.capacity)
        self.floats = as_floats(self.ints)

    def column(self, part: Part) -> NDArray[np.int64]:
        """A view of a part's words, a row for each actor."""
        start = part.first * self.capacity
        return np.asarray(self.ints)[start : start + self.count * part.size].reshape(self.count, part.size)
