# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Change detection. Once a tick, what was written is checked, quantised, and compared with the newest version."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.errors import FieldError
from tickwire.replication.outbound.flags import BATCH
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage.arrays import grown, zeros
from tickwire.replication.storage.layout import CHANGED, CODE, EXACT, FORCED, HEADER, INTEGER, OBJECT, STEPS
from tickwire.replication.storage.table import Table

MAX_REPORTS = 8
QUAT_SLACK = 1e-3


class Capture:
    def __init__(self, table: Table, registry: Registry, snapshot: Callable[[Any, int], Any]) -> None:
        """`snapshot(actor, part)` gives the wire form of a field that is a Python object."""
        self.table, self.shape, self.history = table, table.shape, table.history
        self.registry = registry
        self.snapshot = snapshot
        listeners = registry.specs[table.number].listeners
        self.insistent = sum([1 << part for part in listeners if any([each.always for each in listeners[part]])])  # noqa: C419
        """The parts that have an `on_change(always=True)`."""
        self.batch = zeros(BATCH, "q")
        self.capacity = self.warmth = 0
        # By place.
        self.index = zeros(0, "i")
        self.pace = zeros(0, "i")
        """The fewest ticks between two versions; 0 while dormant."""
        self.changed_at = zeros(0, "q")
        """For each part, the version in which it last changed."""
        self.scratch = zeros(self.shape.word_count, "q")
        self.objects: list[Any] = [None] * self.shape.object_count
        self.faults: list[FieldError] = []
        self.moved = False
        """Whether the grid is out of date."""

    def configure(self, place: int, index: int, pace: int) -> None:
        if place >= self.capacity:
            self.capacity = self.history.capacity
            self.index, self.pace = grown(self.index, self.capacity), grown(self.pace, self.capacity)
            self.changed_at = grown(self.changed_at, self.capacity * self.shape.part_count)
        self.index[place], self.pace[place] = index, pace

    def run(self, tick: int) -> None:
        table = self.table
        if table.exposed:
            self.find_column_writes()
        if not table.any_dirty:
            return
        table.any_dirty = False
        count = 0
        for row in range(table.count):
            self.batch[count] = row
            count += table.dirty[row] != 0
            if count == BATCH or row == table.count - 1:
                self.take_batch(count, tick)
                count = 0

    def take_batch(self, count: int, tick: int) -> None:
        table, history = self.table, self.history
        total, last = 0, history.width - 1
        # These loads overlap, where in `take` each would wait for memory in turn.
        for position in range(count):
            place = table.places[self.batch[position]]
            ring = history.counts[place] % history.depth
            new = (ring * history.capacity + place) * history.width
            old = (((ring or history.depth) - 1) * history.capacity + place) * history.width
            total ^= history.words[new] ^ history.words[new + last] ^ history.words[old] ^ history.words[old + last]
            total ^= self.changed_at[place * self.shape.part_count]
        self.warmth = total
        for position in range(count):
            row = self.batch[position]
            if table.dirty[row] < FORCED:
                place = table.places[row]
                pace = self.pace[place]
                if not pace:
                    continue
                if (
                    pace > 1
                    and tick - history.words[history.entry(place, history.counts[place] - 1) * history.width] < pace
                ):
                    table.any_dirty = True
                    continue
            self.take(row, tick)

    def find_column_writes(self) -> None:
        table = self.table
        live, captured, dirty = table.ints, table.captured, table.dirty
        count = table.count
        found = 0
        for part in range(1, self.shape.part_count):
            word = self.shape.first[part]
            if self.shape.slot[part] >= 0 or word == self.shape.exact_word:
                continue
            at, size = table.origin[word], table.stride[word]
            for row in range(count):
                difference = live[at] ^ captured[at]
                for component in range(1, size):
                    difference |= live[at + component] ^ captured[at + component]
                flag = CHANGED * (difference != 0)
                dirty[row] |= flag
                found |= flag
                at += size
        table.any_dirty |= found != 0

    def take(self, row: int, tick: int) -> None:
        """Make a version of one row, unless quantising leaves it as it was."""
        table, shape, history = self.table, self.shape, self.history
        place = table.places[row]
        version = history.counts[place]
        previous = history.entry(place, version - 1) if version else 0
        old = previous * history.width + HEADER
        stamps = place * shape.part_count
        changed = table.dirty[row] >= FORCED
        table.dirty[row] = 0
        for word in range(shape.live_count):
            at = table.origin[word] + row * table.stride[word]
            if version and table.ints[at] == table.captured[at]:
                self.scratch[word] = history.words[old + word]
                continue
            mode = shape.mode[word]
            if mode in (STEPS, EXACT):
                if (
                    not shape.lowest[word] <= table.floats[at] <= shape.highest[word]
                    or shape.rotation[shape.part[word]]
                ):
                    self.mend(row, word, version > 0)
                value = shape.quantise(word, table.floats[at]) if mode == STEPS else table.ints[at]
            elif mode == OBJECT:
                value = self.take_object(row, word, previous, history.words[old + word] if version else -1)
            else:
                if mode != INTEGER or not shape.low[word] <= table.ints[at] <= shape.high[word]:
                    self.mend(row, word, version > 0)
                value = table.ints[at]
            table.captured[at] = table.ints[at]
            self.scratch[word] = value
            if not version or value != history.words[old + word]:
                self.changed_at[stamps + shape.part[word]] = version
                changed = True
        for word in range(shape.live_count, shape.word_count):
            value = table.word(row, shape.source[word]) if self.scratch[shape.exact_word] else 0
            self.scratch[word] = value
            if version and value != history.words[old + word]:
                self.changed_at[stamps + shape.part_count - 1] = version
                changed = True
        if changed:
            self.commit(row, place, version, tick)

    def take_object(self, row: int, word: int, previous: int, revision: int) -> int:
        part = self.shape.part[word]
        slot = self.shape.slot[part]
        wire = self.snapshot(self.table.actors[row], part)
        if revision >= 0 and wire == self.history.objects[previous * self.shape.object_count + slot]:
            return revision
        self.objects[slot] = wire
        return revision + 1

    def commit(self, row: int, place: int, version: int, tick: int) -> None:
        history, shape = self.history, self.shape
        entry = history.entry(place, version)
        start = entry * history.width
        if version:
            previous = history.entry(place, version - 1)
            # It would have been captured one interval ago, had it changed by then.
            held = tick - max(self.pace[place], 1)
            history.words[previous * history.width + 1] = max(held, history.words[previous * history.width])
        history.words[start] = history.words[start + 1] = tick
        for word in range(shape.word_count):
            history.words[start + HEADER + word] = self.scratch[word]
        if shape.object_count:
            for part in range(shape.part_count):
                slot = shape.slot[part]
                if slot >= 0:
                    is_new = self.changed_at[place * shape.part_count + part] == version
                    wire = self.objects[slot] if is_new else history.objects[previous * shape.object_count + slot]
                    history.objects[entry * shape.object_count + slot] = wire
        history.counts[place] = version + 1
        index = self.index[place]
        self.registry.version[index] = version
        self.registry.locate(self.table, row, index)
        self.registry.epoch += 1
        self.moved = True

    def mend(self, row: int, word: int, has_past: bool) -> None:
        """Put a column write through the checks of an assignment. What fails is reported, and undone."""
        table, shape = self.table, self.shape
        part: Any = table.layout.parts[shape.part[word]]
        kind, is_float = part.kind, shape.mode[word] != INTEGER and shape.mode[word] != CODE
        at = table.origin[part.first] + row * part.size
        try:
            if shape.rotation[part.number]:
                norm = 0.0
                for component in range(4):
                    norm += table.floats[at + component] * table.floats[at + component]
                if not abs(norm - 1) < QUAT_SLACK:
                    unit = kind.check([table.floats[at + component] for component in range(4)])
                    for component in range(4):
                        table.floats[at + component] = unit[component]
            elif is_float:
                value = table.floats[at + word - part.first]
                table.floats[at + word - part.first] = getattr(kind, "component", kind).check(value)
            elif shape.mode[word] == CODE:
                kind.from_wire(table.ints[at])
            else:
                table.ints[at] = kind.check(table.ints[at])
        except FieldError as error:
            if len(self.faults) < MAX_REPORTS:
                self.faults.append(FieldError(f"a column write to {table.actors[row]!r} was undone: {error}"))
            fallback = part.field.default()
            for component in range(4) if shape.rotation[part.number] else [word - part.first]:
                if has_past:
                    table.ints[at + component] = table.captured[at + component]
                elif is_float:
                    table.floats[at + component] = fallback[component] if part.size > 1 else fallback
                else:
                    table.ints[at + component] = kind.to_wire(fallback)
