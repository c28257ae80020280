"""Copies what actors and timers hold over many ticks, so the tick of the save has only to find what has changed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.saves.picture import Picture
from tickwire.world import ServerStore
from tickwire.world.storage.table import Table

BATCH = 256
"""Of actors or timers."""
WORDS = 2048
"""In a batch of room for columns."""
STEP = 50_000
"""The parts that a step of a few milliseconds copies. An actor or a timer counts as two."""


class Draft:
    """One whose `steps` were never taken is empty, and leaves all to the picture."""

    def __init__(self, store: ServerStore, picture: Picture) -> None:
        self._store, self._picture = store, picture
        self._attributes: dict[Table, list[Any]] = {}
        self._timers_added = 0
        self._room = np.empty(0, np.int64)
        """For copies of columns. The first write to a page costs more than the copy, so the draft makes it."""

    def steps(self) -> Iterator[None]:
        """Take them between ticks. A small world has none."""
        picture, count, has_yielded = self._picture, 0, False
        picture.continue_draft()
        for _ in self._batches():
            count += 2 * BATCH
            if count + len(picture.tape) >= STEP:
                yield
                picture.continue_draft()
                count, has_yielded = 0, True
        if has_yielded:
            yield  # The picture needs a tick of its own.

    def _batches(self) -> Iterator[None]:
        picture, timers, calls = self._picture, self._store.timers, self._picture.new_scrap()
        self._timers_added = timers.added
        calls += timers.calls()
        for start in range(0, len(calls), BATCH):
            picture.draft_all(calls[start : start + BATCH])
            yield
        for table in self._store.tables:
            drafted = self._attributes[table] = picture.new_scrap()
            for start in range(0, table.count, BATCH):
                picture.draft_actors(table.actors[start : start + BATCH], drafted)
                yield
        self._room = np.empty(sum(map(_words_in, self._store.tables)), np.int64)
        for start in range(0, len(self._room), WORDS):
            self._room[start : start + WORDS] = 0
            yield

    def copy_of(self, words: NDArray[np.int64]) -> NDArray[np.int64]:
        if words.size > len(self._room):
            return words.copy()
        copy, self._room = self._room[: words.size].reshape(words.shape), self._room[words.size :]
        copy[...] = words
        return copy

    def attributes_of(self, table: Table) -> list[Any]:
        """Row by row. Other actors may have those rows by now."""
        return self._attributes.get(table, [])

    def timer_count(self) -> int:
        """So many of the oldest timers, at least, are in the draft."""
        timers = self._store.timers
        return max(len(timers.calls()) - (timers.added - self._timers_added), 0)


def _words_in(table: Table) -> int:
    """With some to spare, for the actors that spawn meanwhile."""
    return sum(part.size for part in table.layout.parts if part.object < 0) * (table.count + table.count // 16)
