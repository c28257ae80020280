"""Draws an actor with an `update_rate` where it was, between its last version and its next.

A client cannot know the next version, so it draws such an actor in the past. A replay reads ahead instead. The way from
one version to the next is a *span*. It depends on the file alone, so a seek gives the same picture as playing does.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tickwire.replay.cursor import Cursor
from tickwire.replay.decoder import Entity
from tickwire.replay.format import INTERVAL_BITS, TELEPORT_BITS, ReplayError
from tickwire.replay.mapping import Mapping
from tickwire.replay.spans import SpanSampler
from tickwire.world import Store

BAND_BITS = 4
"""Intervals within a factor of 16 share a reader. With one for all, the slowest actor would have the spans of all
the others kept in memory for as long as its own."""


class Span(NamedTuple):
    began: int
    ended: int
    id: int
    changes: list[tuple[int, tuple[int, ...]]]


def interval_of(entity: Entity) -> int:
    """The fewest ticks between two of its versions."""
    link: int = entity.values[0][0]
    return ((link & INTERVAL_BITS) >> 1) + 1


class Lookahead:
    def __init__(self, store: Store, mapping: Mapping) -> None:
        self._store, self._mapping = store, mapping
        self.samplers = [SpanSampler(table) for table in store.tables]
        self._readers: dict[int, Reader] = {}
        """By band."""
        self._coming: list[Span] = []
        self._open: list[tuple[int, int, int]] = []
        """A heap, as `_coming` is: when a span ends, and its actor's class and place."""

    def watch(self, entities: Iterable[Entity], cursor: Cursor) -> None:
        """These have just been shown with a new link, and `cursor` is there too."""
        for entity in entities:
            if (interval := interval_of(entity)) > 1 and self._mapping.smooth[entity.kind]:
                band = interval.bit_length() // BAND_BITS
                if band not in self._readers:
                    self._readers[band] = Reader(cursor.fork(), band, self._mapping)
                self._readers[band].reach = max(self._readers[band].reach, interval)

    def look_at(self, tick: float, shift: int) -> None:
        """The world must show the last frame before `tick`, or the first one from it on. Its ticks have `shift`."""
        for reader in self._readers.values():
            for span in reader.read(int(tick)):
                heapq.heappush(self._coming, span)
        self._close_before(tick)
        while self._coming and self._coming[0].began < tick:
            span = heapq.heappop(self._coming)
            if (actor := self._store.actors.get(span.id)) is not None:
                number = self._store.table_for(actor).number
                self.samplers[number].open(actor.__handle__.place, span.began + shift, span.ended + shift, span.changes)
                heapq.heappush(self._open, (span.ended, number, actor.__handle__.place))

    def forget(self) -> None:
        self._close_before(float("inf"))
        self._readers, self._coming = {}, []

    def _close_before(self, tick: float) -> None:
        while self._open and self._open[0][0] < tick:
            _, number, place = heapq.heappop(self._open)
            self.samplers[number].close(place)


class Reader:
    """Finds the spans of the actors in one band of intervals."""

    def __init__(self, cursor: Cursor, band: int, mapping: Mapping) -> None:
        self.reach = 0
        """How many ticks ahead it reads."""
        self._cursor: Cursor | None = cursor
        self._band, self._mapping = band, mapping
        self._last: dict[int, Entity] = {}
        """By id: the version before the next."""
        self._remember(cursor.state.entities.values())

    def read(self, tick: int) -> Iterator[Span]:
        if (cursor := self._cursor) is None:
            return
        try:
            for frame in cursor.advance(min(tick + self.reach, cursor.file.last_tick)):
                with cursor.file.reading(frame.tick):
                    if frame.is_checkpoint:
                        self._last = {}
                        self._remember(cursor.state.entities.values())
                        continue
                    self._remember(frame.spawned)
                    news = [entity for entity in frame.updated if entity.changed & 1 or entity.id in self._last]
                    spans = [self._span(self._last[new.id], new) for new in news if new.id in self._last]
                    self._remember(news)
                    for entity in frame.despawned:
                        self._last.pop(entity.id, None)
                yield from filter(None, spans)
        except ReplayError:  # Playing reports the damage when it gets there.
            self._cursor = None

    def _remember(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            interval = interval_of(entity)
            if interval > 1 and interval.bit_length() // BAND_BITS == self._band and self._mapping.smooth[entity.kind]:
                self._last[entity.id] = entity.copy()
            else:
                self._last.pop(entity.id, None)

    def _span(self, old: Entity, new: Entity) -> Span | None:
        """None if the change took one tick, or was a jump."""
        began = max(old.made_at, new.made_at - interval_of(old))
        # After a rest a change is recorded at once, unless a version of fields that are not recorded has held it up.
        if began > old.made_at and not self._mapping.has_unrecorded(old):
            return None
        if new.made_at - began < 2 or (old.values[0][0] ^ new.values[0][0]) & TELEPORT_BITS:
            return None
        changes = self._mapping.smooth_changes(old, new)
        return Span(began, new.made_at, new.id, changes) if changes else None
