# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The live state of all actors of one class, as columns.

*Rows* are dense, so that a column is one NumPy array: the last row moves into a removed one. An actor's *place* never
moves, and finds its history.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import UsageError
from tickwire.replication.storage.arrays import Array, as_floats, filled, grown, zeros
from tickwire.replication.storage.history import History
from tickwire.replication.storage.layout import CHANGED, FORCED, Layout, Part
from tickwire.replication.storage.shape import Shape


class Handle:
    """What an actor is to its table. Outside a world, its values are in a list."""

    def __init__(self) -> None:
        self._table: Table | None = None
        self._row = self._place = self._index = -1
        self._values: list[Any] | None = None
        self._id = self._link = self._parent_id = 0
        self._held = 0
        """On a client, the parts that prediction writes and the server's updates do not."""
        self._world: Any = None

    @property
    def id(self) -> int:
        """The same on every peer, and never reused. It is 0 until the spawn."""
        return self._id

    @property
    def alive(self) -> bool:
        """Whether it is in a world. A despawned actor stays readable."""
        return self._table is not None


class Access:
    """Who may write, for all the tables of a world."""

    def __init__(self, is_server: bool, limits: Any) -> None:
        self.is_server = is_server
        self.limits = limits
        self.predicting = False

    def permits(self, handle: Handle, part: int, label: str) -> bool:
        """On a client: whether a write is to take effect."""
        if not self.predicting:
            raise UsageError(f"{label} belongs to the server; change it there, or through a server RPC")
        # The server runs the same code, and sends what is not predicted.
        return handle._held >> part & 1 != 0


class Table:
    def __init__(self, layout: Layout, number: int, depth: int, access: Access) -> None:
        self.layout = layout
        self.number = number
        self.access = access
        self.shape = Shape(layout)
        self.history = History(self.shape, depth)
        self.count = self.capacity = 0
        self.actors: list[Handle] = []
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
        self.exposed = False
        """Once columns have been handed out, a write can happen without a flag."""
        self.free_places: list[int] = []
        self.place_count = 0
        self.residents: list[Any] = []
        """By place."""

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
            self.history.reserve(max(places, self.history.capacity * 3 // 2, 8))

    def spread(self, array: Array[int], capacity: int) -> Array[int]:
        old, new = np.asarray(array), zeros(self.shape.word_count * capacity, "q")
        for part in self.layout.parts:
            size, start = self.count * part.size, part.first * self.capacity
            np.asarray(new)[part.first * capacity : part.first * capacity + size] = old[start : start + size]
        return new

    def add(self, handle: Handle) -> None:
        """Give it a row of zeros, and a place unless it still has one."""
        self.reserve(1)
        if handle._place < 0:
            if not self.free_places:
                self.free_places.append(self.place_count)
                self.residents.append(None)
                self.place_count += 1
            handle._place = self.free_places.pop()
            self.residents[handle._place] = handle
        row = self.count
        self.count += 1
        self.actors.append(handle)
        if self.shape.object_count:
            self.objects += [None] * self.shape.object_count
        for word in range(self.shape.live_count):
            self.ints[self.origin[word] + row * self.stride[word]] = 0
        self.places[row] = handle._place
        self.dirty[row] = FORCED
        self.any_dirty = True
        handle._table, handle._row = self, row

    def settle(self, row: int) -> None:
        """Make a new row's values those that a wrong column write falls back to."""
        for word in range(self.shape.live_count):
            at = self.origin[word] + row * self.stride[word]
            self.captured[at] = self.ints[at]

    def remove(self, handle: Handle) -> None:
        """Take its row away. Its history stays until `release`."""
        row, last = handle._row, self.count - 1
        slots = self.shape.object_count
        moved = self.actors.pop()
        if row != last:
            self.actors[row], moved._row = moved, row
            for word in range(self.shape.live_count):
                target = self.origin[word] + row * self.stride[word]
                source = self.origin[word] + last * self.stride[word]
                self.ints[target], self.captured[target] = self.ints[source], self.captured[source]
            self.places[row], self.dirty[row] = self.places[last], self.dirty[last]
        if slots:
            self.objects[row * slots : (row + 1) * slots] = self.objects[last * slots :]
            del self.objects[last * slots :]
        self.count = last
        handle._table, handle._row = None, -1

    def release(self, handle: Handle) -> None:
        self.history.clear(handle._place)
        self.residents[handle._place] = None
        self.free_places.append(handle._place)
        handle._place = -1

    def word(self, row: int, word: int) -> int:
        return self.ints[self.origin[word] + row * self.stride[word]]

    def set_word(self, row: int, word: int, value: int) -> None:
        self.ints[self.origin[word] + row * self.stride[word]] = value
        self.mark(row, False)

    def mark(self, row: int, force: bool) -> None:
        self.dirty[row] |= FORCED if force else CHANGED
        self.any_dirty = True

    def column(self, part: Part) -> NDArray[np.int64]:
        """A view of a part's words, a row for each actor."""
        start = part.first * self.capacity
        return np.asarray(self.ints)[start : start + self.count * part.size].reshape(self.count, part.size)
