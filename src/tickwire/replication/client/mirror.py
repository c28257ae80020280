# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Stores the records of one class in its history.

Bounds checks stay on here, because the numbers are a peer's.
"""

from __future__ import annotations

from typing import Any

from tickwire.replication import edits
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.bits import BATCH_RECORDS, DELTA_REACH, REST, WHOLE
from tickwire.replication.client.batch import Batch
from tickwire.replication.client.display import Display
from tickwire.session import prefetch
from tickwire.world.storage.arrays import filled
from tickwire.world.storage.layout import HEADER
from tickwire.world.storage.table import Table

ARRIVED = 1 << 62
HIDDEN: Any = object()
"""In the history, in place of an object that the client is not sent."""


class Mirror(Display):
    def __init__(self, table: Table, attention: int) -> None:
        Display.__init__(self, table, attention)
        defaults = [0] * self.shape.word_count
        for part in table.layout.by_name.values():
            if part.object < 0 and part.field:
                defaults[part.first : part.first + part.size] = table.layout.to_words(
                    part, part.field.kind, part.field.default()
                )
        self.defaults = filled(defaults, "q")
        self.objects: list[Any] = [None] * self.shape.object_count
        self.batch = Batch(self.shape)

    def read(self, reader: BitReader, tick: int, place: int) -> bool:
        """Read one record, and `settle` if the batch is full. With a place of -1, only get past it."""
        batch = self.batch
        batch.read(reader, tick, place)
        if place >= 0:
            distance = batch.made_at[batch.count - 1] - batch.base_at[batch.count - 1]
            prefetch.prefetch_received(self.table, place, distance, self.shown, self.received)
        return batch.count < BATCH_RECORDS or self.settle(tick)

    def settle(self, tick: int) -> bool:
        """Store the records that have been read. False if a version that one names is missing."""
        count, self.batch.count, stored = self.batch.count, 0, True
        for at in range(count):
            stored &= self.take(at, tick)
        return stored

    def take(self, at: int, tick: int) -> bool:
        history, batch = self.history, self.batch
        place, made_at, whole = batch.places[at], batch.made_at[at], batch.forms[at] == WHOLE
        after = history.find(place, made_at)
        entry = self.entry_if(place, after, made_at)
        if entry >= 0:
            held = entry * history.width + 1
            history.words[held] = max(history.words[held], tick)
            return True
        if batch.forms[at] == REST:
            return False  # A mark that overtook its version must come again, or the actor would be drawn moving on.
        if whole:
            base = history.entry(place, history.counts[place] - 1) if history.counts[place] else -1
        else:
            base = self.entry_if(place, history.find(place, batch.base_at[at]), batch.base_at[at])
            if base < 0:
                return False
        if whole or self.shape.object_count:
            self.rebuild(at, base, whole)
        else:
            self.add_changes(at, base)
        return self.store(place, after, made_at, tick, batch.present[at])

    def add_changes(self, at: int, base: int) -> None:
        """`rebuild` for the usual record: changes to numbers alone."""
        shape, batch = self.shape, self.batch
        present, first = batch.present[at], at * shape.word_count
        self.load(base)
        for word in range(shape.word_count):
            if present >> shape.part[word] & 1:
                old = 0 if batch.raw[first + word] else self.scratch[word]
                self.scratch[word] = old + batch.changes[first + word] * (-DELTA_REACH <= old <= DELTA_REACH)

    def rebuild(self, at: int, base: int, whole: bool) -> None:
        """Put the version that a record describes in `scratch` and `objects`."""
        history, shape, batch = self.history, self.shape, self.batch
        present, kept = batch.present[at], batch.kept[at] if base >= 0 else 0
        start, first = base * history.width + HEADER, at * shape.word_count
        for word in range(shape.word_count):
            part = shape.part[word]
            if present >> part & 1:
                old = 0 if whole or batch.raw[first + word] else history.words[start + word]
                self.scratch[word] = old + batch.changes[first + word] * (-DELTA_REACH <= old <= DELTA_REACH)
            else:
                self.scratch[word] = history.words[start + word] if kept >> part & 1 else self.defaults[word]
        for part in range(shape.part_count if shape.object_count else 0):
            slot = shape.slot[part]
            if slot < 0:
                continue
            previous = history.objects[base * shape.object_count + slot] if base >= 0 else HIDDEN
            if present >> part & 1:
                kind, most = self.table.layout.parts[part].kind, self.table.access.limits.collection_items
                data, batch.edits[at * shape.object_count + slot] = batch.edits[at * shape.object_count + slot], None
                self.objects[slot] = edits.decode(kind, None if whole or previous is HIDDEN else previous, data, most)
            else:
                self.objects[slot] = previous if kept >> part & 1 else HIDDEN

    def entry_if(self, place: int, version: int, tick: int) -> int:
        """The entry of what `History.find` gave, if that was made at exactly `tick`; or -1."""
        if version < 0:
            return -1
        entry = self.history.entry(place, version)
        return entry if self.history.words[entry * self.history.width] == tick else -1

    def store(self, place: int, after: int, made_at: int, tick: int, mask: int) -> bool:
        """A stale version is stored too: the server will take its ack to mean that it can be a baseline."""
        history, shape = self.history, self.shape
        if after < 0 and history.counts[place]:
            return True  # Older than all that are held, so too old to be a baseline.
        is_newest = after == history.counts[place] - 1
        if is_newest and after >= 0:
            mask |= self.differences(history.entry(place, after), self.attention & ~mask)
        entry = history.make_room(place, after)
        start = entry * history.width
        history.words[start], history.words[start + 1] = made_at, tick
        self.save(entry)
        for slot in range(shape.object_count):
            history.objects[entry * shape.object_count + slot] = self.objects[slot]
        if is_newest:
            if not self.is_touched[place]:
                self.is_touched[place], self.touched[self.touched_count] = 1, place
                self.touched_count += 1
            self.received[place] |= mask | ARRIVED
        return True
