"""Draws the actors of one class in a replay: along a span if they are on one, and else as a client does."""

from __future__ import annotations

from typing import Any

import numpy as np

from tickwire.prediction.sampler import Sampler
from tickwire.world.storage.history import History
from tickwire.world.storage.layout import HEADER
from tickwire.world.storage.table import Handle, Table


class SpanSampler:
    """A span ends in the future, and the world shows its history's newest version. So spans have a history apart."""

    def __init__(self, table: Table) -> None:
        self.table, self.spans = table, History(table.shape, 2)
        self.behind, self.ahead = Sampler(table, 0.0), Sampler(table, 0.0, self.spans)

    def open(self, place: int, began: int, ended: int, changes: list[tuple[int, tuple[int, ...]]]) -> None:
        """From the actor's newest version to one with `changes`: the first word of each part, and its new words."""
        spans, words = self.fitted(), self.table.history.newest(place)[1]
        self.put(place, 0, began, words)
        for first, new in changes:
            words[first : first + len(new)] = new
        self.put(place, 1, ended, words)
        spans.counts[place] = 2

    def put(self, place: int, version: int, tick: int, words: list[int]) -> None:
        start = self.spans.entry(place, version) * self.spans.width
        self.spans.words[start] = self.spans.words[start + 1] = tick
        for word in range(len(words)):
            self.spans.words[start + HEADER + word] = words[word]

    def close(self, place: int) -> None:
        self.spans.clear(place)

    def fitted(self) -> History:
        if self.spans.capacity < self.table.history.capacity:
            self.spans.reserve(self.table.history.capacity)
        return self.spans

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any:
        sampler = self.ahead if self.spans.capacity and self.fitted().holds(handle.place) else self.behind
        return sampler.value(handle, at, first, cls)

    def rows(self, at: float) -> Any:
        rows = self.behind.rows(at)
        if self.spans.capacity:
            places = np.asarray(self.table.places)[: self.table.count]
            on_span = np.asarray(self.fitted().counts)[places] > 0
            rows[on_span] = self.ahead.rows(at)[on_span]
        return rows
