# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Reads the records of one class into its history, and shows the newest version in its live columns.

Bounds checks stay on here, because it reads a peer's bytes.
"""

from __future__ import annotations

from math import sqrt
from typing import Any

from tickwire.replication import edits
from tickwire.replication.bits import BitReader
from tickwire.replication.storage.arrays import filled, grown, zeros
from tickwire.replication.storage.layout import HEADER, STEPS
from tickwire.replication.storage.table import Handle, Table

ARRIVED = 1 << 62
HIDDEN: Any = object()
"""In the history, in place of an object that the client is not sent."""


class Mirror:
    def __init__(self, table: Table, attention: int) -> None:
        """`attention` has the parts whose changes need more than a column write. The link is always one."""
        self.table, self.shape, self.history = table, table.shape, table.history
        self.attention = attention
        defaults = [0] * self.shape.word_count
        for part in table.layout.by_name.values():
            if part.object < 0 and part.field:
                defaults[part.first : part.first + part.size] = table.layout.to_words(
                    part, part.field.kind, part.field.default()
                )
        self.defaults = filled(defaults, "q")
        self.scratch = zeros(self.shape.word_count, "q")
        self.objects: list[Any] = [None] * self.shape.object_count
        self.before = zeros(self.shape.word_count, "q")
        """What `publish` replaced last."""
        self.capacity = 0
        # By place.
        self.shown = zeros(0, "q")
        self.received = zeros(0, "q")
        """The parts that have arrived since `publish`, and the top bit to say that anything has."""
        self.carried = 0
        """What `received` held for the actor published last."""
        self.touched: list[Handle] = []

    def admit(self, place: int) -> None:
        if place >= self.capacity:
            self.capacity = self.history.capacity
            self.shown = grown(self.shown, self.capacity * self.shape.word_count)
            self.received = grown(self.received, self.capacity)
        self.received[place] = 0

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

    def publish_quietly(self) -> list[Handle]:
        """Publish the actors that nothing is watching, and return the others."""
        watched = []
        for handle in self.touched:
            if handle._place < 0 or not self.received[handle._place]:
                continue
            if self.received[handle._place] & self.attention or handle._held:
                watched.append(handle)
            else:
                self.publish(handle)
        self.touched = []
        return watched

    def publish(self, handle: Handle) -> int:
        """Write the newest version's numbers to the live columns. Return the parts whose numbers changed."""
        shape, history = self.shape, self.history
        place, row = handle._place, handle._row
        new = history.entry(place, history.counts[place] - 1) * history.width + HEADER
        shown = place * shape.word_count
        self.carried, self.received[place] = self.received[place], 0
        changed = 0
        for part in range(shape.part_count - 1, -1, -1):
            differs = False
            for word in range(shape.first[part], shape.first[part + 1]):
                self.before[word], self.shown[shown + word] = self.shown[shown + word], history.words[new + word]
                differs |= self.before[word] != self.shown[shown + word]
            changed = changed << 1 | differs
        if row >= 0:
            self.write_row(row, new, ~handle._held)
        return changed

    def restore(self, handle: Handle, parts: int) -> None:
        """Write the newest version's numbers for these parts, even if prediction holds them."""
        entry = self.history.entry(handle._place, self.history.counts[handle._place] - 1)
        self.write_row(handle._row, entry * self.history.width + HEADER, parts)

    def write_row(self, row: int, start: int, parts: int) -> None:
        table, shape, history = self.table, self.shape, self.history
        for word in range(shape.live_count):
            part = shape.part[word]
            if parts >> part & 1:
                at = table.origin[word] + row * table.stride[word]
                if shape.mode[word] != STEPS:
                    table.ints[at] = history.words[start + word]
                    continue
                table.floats[at] = shape.restore(word, history.words[start + word])
                if shape.rotation[part] and word == shape.first[part] + 3:
                    self.normalise(at - 3)
        if shape.exact_word >= 0 and history.words[start + shape.exact_word]:
            for word in range(shape.live_count, shape.word_count):
                source = shape.source[word]
                if parts >> shape.part[source] & 1:
                    table.ints[table.origin[source] + row * table.stride[source]] = history.words[start + word]

    def normalise(self, at: int) -> None:
        squared = 0.0
        for component in range(at, at + 4):
            squared += self.table.floats[component] * self.table.floats[component]
        if squared > 0:
            length: float = sqrt(squared)
            for component in range(at, at + 4):
                self.table.floats[component] /= length

    def replaced(self, first: int, size: int) -> list[int]:
        return [self.before[word] for word in range(first, first + size)]
