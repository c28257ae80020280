# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Reads the records of one class into its history.

Bounds checks stay on here, because it reads a peer's bytes.
"""

from __future__ import annotations

from typing import Any

from tickwire.replication import edits
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.inbound.display import Display
from tickwire.replication.storage.arrays import filled, zeros
from tickwire.replication.storage.layout import HEADER
from tickwire.replication.storage.table import Table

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
        self.scratch = zeros(self.shape.word_count, "q")
        self.objects: list[Any] = [None] * self.shape.object_count

    def read(self, reader: BitReader, tick: int, place: int) -> bool:
        """Read one record; with a place of -1, only to get past it. False if the version that it names is missing."""
        history, shape = self.history, self.shape
        whole = reader.get(1) != 0
        is_rest = whole and not reader.get(1)
        made_at = tick - reader.get_count() + 1
        if is_rest:
            # A mark that overtook its version must come again, or the actor would be drawn moving on.
            return place < 0 or self.confirm(place, made_at, tick)
        base = -1
        mask = 0
        if whole:
            if place >= 0 and history.counts[place]:
                base = history.entry(place, history.counts[place] - 1)
        else:
            base = self.entry_at(place, made_at - reader.get_count())
            mask = reader.get_wide(shape.part_count)
        old = base * history.width + HEADER
        for part in range(shape.part_count):
            present = reader.get(1) if whole else mask >> part & 1
            kept = not present and (not whole or reader.get(1)) and base >= 0
            mask |= present << part
            slot = shape.slot[part]
            if slot >= 0:
                previous = history.objects[base * shape.object_count + slot] if base >= 0 else HIDDEN
                if present:
                    self.read_object(reader, part, previous, place >= 0 and (whole or base >= 0), whole)
                else:
                    self.objects[slot] = previous if kept else HIDDEN
                continue
            for word in range(shape.first[part], shape.first[part + 1]):
                if present:
                    self.scratch[word] = reader.get_word(0 if whole or base < 0 else history.words[old + word])
                else:
                    self.scratch[word] = history.words[old + word] if kept else self.defaults[word]
        if place < 0:
            return True
        after = history.find(place, made_at)
        if after >= 0 and history.words[history.entry(place, after) * history.width] == made_at:
            return self.confirm(place, made_at, tick)
        return (base >= 0 or whole) and self.store(place, after, made_at, tick, mask)

    def read_object(self, reader: BitReader, part: int, previous: Any, wanted: bool, whole: bool) -> None:
        data = reader.get_bytes()
        if wanted:
            kind, most = self.table.layout.parts[part].kind, self.table.access.limits.collection_items
            self.objects[self.shape.slot[part]] = edits.decode(
                kind, None if whole or previous is HIDDEN else previous, data, most
            )

    def entry_at(self, place: int, tick: int) -> int:
        """The entry of the version made at exactly `tick`, or -1."""
        version = self.history.find(place, tick) if place >= 0 else -1
        if version < 0:
            return -1
        entry = self.history.entry(place, version)
        return entry if self.history.words[entry * self.history.width] == tick else -1

    def confirm(self, place: int, made_at: int, tick: int) -> bool:
        """If the client has this version, note that it still held at `tick`."""
        entry = self.entry_at(place, made_at)
        if entry >= 0:
            held = entry * self.history.width + 1
            self.history.words[held] = max(self.history.words[held], tick)
        return entry >= 0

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
        for word in range(shape.word_count):
            history.words[start + HEADER + word] = self.scratch[word]
        for slot in range(shape.object_count):
            history.objects[entry * shape.object_count + slot] = self.objects[slot]
        if is_newest:
            if not self.received[place]:
                self.touched.append(self.table.residents[place])
            self.received[place] |= mask | ARRIVED
        return True

    def differences(self, entry: int, parts: int) -> int:
        """Which of `parts` differ from a version. A value that went back to its baseline's is in no record's mask."""
        shape, start, found = self.shape, entry * self.history.width + HEADER, 0
        for part in range(shape.part_count):
            if not parts >> part:
                break
            if parts >> part & 1 and shape.slot[part] < 0:
                for word in range(shape.first[part], shape.first[part + 1]):
                    differs = self.scratch[word] != self.history.words[start + word]
                    found |= differs << part
        return found
