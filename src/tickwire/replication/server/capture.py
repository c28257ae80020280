# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Change detection. Once a tick, what was written is checked, quantised, and compared with the newest version."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.errors import FieldError
from tickwire.replication.server.flags import BATCH
from tickwire.replication.server.registry import Registry
from tickwire.session import prefetch
from tickwire.world.storage.arrays import grown, zeros
from tickwire.world.storage.layout import CODE, EXACT, FORCED, HEADER, INTEGER, OBJECT, STEPS
from tickwire.world.storage.table import Table

BLOCK = 2048
MAX_REPORTS = 8
QUAT_SLACK = 1e-3
EVEN_SO = 1 << 62
"""Among the changed parts: make a version although none has changed."""


def _quantise(value: float, lowest: float, highest: float, scale: float, low: int, high: int) -> int:
    """Agrees with `FloatKind.to_wire`. It is here so that it can be inlined."""
    if value >= highest:
        return high
    if value <= lowest:
        return low
    scaled = value * scale + 0.5
    steps = int(scaled)
    return steps - (steps > scaled)  # Rounds down, where int() rounds towards zero.


class Capture:
    def __init__(self, table: Table, registry: Registry, snapshot: Callable[[Any, int], Any]) -> None:
        """`snapshot(actor, part)` gives the wire form of a field that is a Python object."""
        self.table, self.shape, self.history = table, table.shape, table.history
        self.registry = registry
        self.snapshot = snapshot
        listeners = registry.specs[table.number].listeners
        self.insistent = sum([1 << part for part in listeners if any([each.always for each in listeners[part]])])  # noqa: C419
        """The parts that have an `on_change(always=True)`."""
        self.unshared = self.insistent | sum([part.bit for part in table.layout.object_parts])
        """The parts whose changes a client must not be sent for longer than it needs them."""
        self.capacity = 0
        # By position in the batch.
        self.rows, self.places, self.versions = zeros(BATCH, "q"), zeros(BATCH, "q"), zeros(BATCH, "q")
        self.olds, self.news = zeros(BATCH, "q"), zeros(BATCH, "q")
        """The history's entries for the newest version and the next."""
        self.changed = zeros(BATCH, "q")
        """The parts that differ from the newest version."""
        self.scratch = zeros(BATCH * self.shape.word_count, "q")
        self.objects: list[Any] = [None] * (BATCH * self.shape.object_count)
        self.count = 0
        self.dirty_rows, self.differences = zeros(BLOCK + 1, "q"), zeros(BLOCK, "q")
        # By place.
        self.index = zeros(0, "i")
        self.pace = zeros(0, "i")
        """The fewest ticks between two versions; 0 while dormant."""
        self.taken_at = zeros(0, "q")
        """The tick of the newest version that is no mere copy."""
        self.changed_at = zeros(0, "q")
        """For each part, the version in which it last changed. Kept only in classes where something asks."""
        self.faults: list[FieldError] = []
        self.movers, self.mover_count = zeros(0, "i"), 0
        """The places that gained a version in the last `run`."""
        self.repopulated = False
        """Whether actors have come or gone since the grid was built."""

    def configure(self, place: int, index: int, pace: int) -> None:
        if place >= self.capacity:
            self.capacity = self.history.capacity
            self.index, self.pace = grown(self.index, self.capacity), grown(self.pace, self.capacity)
            self.movers, self.taken_at = grown(self.movers, self.capacity), grown(self.taken_at, self.capacity)
            self.changed_at = grown(self.changed_at, self.capacity * self.shape.part_count)
        self.index[place], self.pace[place] = index, pace

    def run(self, tick: int) -> None:
        """Rows are taken a block at a time, while the search for writes still has them in the processor's cache."""
        table = self.table
        flagged, table.any_dirty = table.any_dirty, False
        self.mover_count = first = 0
        while first < table.count and (flagged or table.exposed):
            end = min(first + BLOCK, table.count)
            if table.exposed:
                self.find_column_writes(first, end)
            count = 0
            for row in range(first, end):
                self.dirty_rows[count] = row
                count += table.dirty[row] != 0
            for position in range(count):
                row = self.dirty_rows[position]
                if table.dirty[row] >= FORCED or self.is_due(table.places[row], tick):
                    self.enlist(row)
                    if self.count == BATCH:
                        self.take_batch(tick)
            self.take_batch(tick)
            first = end

    def take(self, row: int, tick: int) -> None:
        """Capture one row ahead of its turn."""
        self.mover_count = 0
        self.repopulated = True
        self.enlist(row)
        self.take_batch(tick)

    def reissue(self, place: int, tick: int) -> bool:
        """Copy the newest version, as no news to anyone. False if that must wait for a later tick."""
        history, version, count = self.history, self.history.counts[place], self.shape.object_count
        old, new = history.entry(place, version - 1), history.entry(place, version)
        # Between two of its updates, a copy would say that a moving actor stands still.
        may_be_moving = self.registry.smooth[self.table.number] and tick - self.taken_at[place] < self.pace[place]
        if may_be_moving or history.words[old * history.width] >= tick:
            return False
        history.words[new * history.width] = tick
        for word in range(HEADER, history.width):
            history.words[new * history.width + word] = history.words[old * history.width + word]
        history.objects[new * count : (new + 1) * count] = history.objects[old * count : (old + 1) * count]
        history.counts[place] = version + 1
        self.registry.version[self.index[place]] = version
        return True

    def find_column_writes(self, first: int, end: int) -> None:
        table, count = self.table, end - first
        live, captured, dirty, differences = table.ints, table.captured, table.dirty, self.differences
        for word in range(self.shape.first[1], self.shape.live_count):
            if self.shape.mode[word] == OBJECT or 0 <= self.shape.exact_word <= word:
                continue
            stride = table.stride[word]
            start = table.origin[word] + first * stride
            # With a stride that it knows, the C compiler compares several words at once.
            if stride == 1:
                for row in range(count):
                    differences[row] |= live[start + row] ^ captured[start + row]
            elif stride != 2:
                for row in range(count):
                    differences[row] |= live[start + row * stride] ^ captured[start + row * stride]
            elif word == self.shape.first[self.shape.part[word]]:
                for row in range(count):
                    at = start + 2 * row
                    differences[row] |= live[at] ^ captured[at] | live[at + 1] ^ captured[at + 1]
        for row in range(count):
            dirty[first + row] |= differences[row] != 0  # True is CHANGED.
            differences[row] = 0

    def changed_since(self, place: int, version: int) -> int:
        """The parts that changed after a version."""
        count, parts = self.shape.part_count, 0
        for part in range(count):
            is_later = self.changed_at[place * count + part] > version
            parts |= is_later << part
        return parts

    def is_due(self, place: int, tick: int) -> bool:
        pace = self.pace[place]
        if pace > 1 and tick - self.taken_at[place] < pace:
            self.table.any_dirty = True
            return False
        return pace > 0

    def enlist(self, row: int) -> None:
        position, place = self.count, self.table.places[row]
        version = self.history.counts[place]
        ring = version % self.history.depth
        self.rows[position], self.places[position], self.versions[position] = row, place, version
        new = self.news[position] = ring * self.history.capacity + place
        self.olds[position] = ((ring or self.history.depth) - 1) * self.history.capacity + place
        prefetch.prefetch_row(self.table, row, new)
        self.changed[position] = EVEN_SO * (self.table.dirty[row] >= FORCED) if version else -1
        self.table.dirty[row] = 0
        self.count += 1

    def take_batch(self, tick: int) -> None:
        """Make a version of each enlisted row, unless quantising leaves it as it was."""
        shape = self.shape
        try:
            for word in range(shape.live_count):
                if shape.mode[word] == STEPS:
                    self.take_steps(word)
                else:
                    self.take_word(word)
            for word in range(shape.live_count, shape.word_count):
                self.take_shadow(word)
            for position in range(self.count):
                if self.changed[position]:
                    self.commit(position, tick)
        finally:
            self.count = 0

    def take_steps(self, word: int) -> None:
        """Quantising the last value again is quicker than fetching its version."""
        table, shape = self.table, self.shape
        origin, stride, words, part = table.origin[word], table.stride[word], shape.word_count, shape.part[word]
        if shape.rotation[part] and word == shape.first[part]:
            self.normalise(word)
        lowest, highest, scale = shape.lowest[word], shape.highest[word], shape.scale[word]
        low, high = shape.low[word], shape.high[word]
        for position in range(self.count):
            at = origin + self.rows[position] * stride
            if not lowest <= table.floats[at] <= highest:
                self.mend(self.rows[position], word)
            value = _quantise(table.floats[at], lowest, highest, scale, low, high)
            old = _quantise(table.captured_floats[at], lowest, highest, scale, low, high)
            self.scratch[position * words + word], differs = value, value != old
            self.changed[position] |= differs << part
            table.captured[at] = table.ints[at]

    def take_word(self, word: int) -> None:
        table, shape = self.table, self.shape
        origin, stride, words, part = table.origin[word], table.stride[word], shape.word_count, shape.part[word]
        mode, low, high = shape.mode[word], shape.low[word], shape.high[word]
        if shape.rotation[part] and word == shape.first[part]:
            self.normalise(word)
        for position in range(self.count):
            at = origin + self.rows[position] * stride
            if mode == INTEGER:
                is_sound = low <= table.ints[at] <= high
            elif mode == EXACT:
                is_sound = shape.lowest[word] <= table.floats[at] <= shape.highest[word]
            else:
                is_sound = mode == OBJECT or (table.ints[at] == table.captured[at] and self.versions[position] > 0)
            if not is_sound:
                self.mend(self.rows[position], word)
            value = table.ints[at]
            differs = value != table.captured[at]
            if mode == OBJECT:
                old = self.old_word(position, word) if self.versions[position] else -1
                value = self.take_object(position, part, old) if differs or old < 0 else old
                differs = value != old
            self.scratch[position * words + word] = value
            self.changed[position] |= differs << part
            table.captured[at] = table.ints[at]

    def old_word(self, position: int, word: int) -> int:
        return self.history.words[self.olds[position] * self.history.width + HEADER + word]

    def normalise(self, word: int) -> None:
        """Rotations are mended whole, before any of their words is taken."""
        table = self.table
        for position in range(self.count):
            at, written = table.origin[word] + 4 * self.rows[position], self.versions[position] == 0
            for component in range(4):
                written |= table.ints[at + component] != table.captured[at + component]
            if written:
                self.mend(self.rows[position], word)

    def take_shadow(self, word: int) -> None:
        shape, source = self.shape, self.shape.source[word]
        for position in range(self.count):
            start = position * shape.word_count
            is_predicted = self.scratch[start + shape.exact_word] != 0
            value = (
                self.table.ints[self.table.origin[source] + self.rows[position] * self.table.stride[source]]
                * is_predicted
            )
            self.scratch[start + word] = value
            differs = value != self.old_word(position, word)
            self.changed[position] |= differs << shape.part_count - 1

    def take_object(self, position: int, part: int, revision: int) -> int:
        count, slot = self.shape.object_count, self.shape.slot[part]
        wire = self.snapshot(self.table.actors[self.rows[position]], part)
        if revision >= 0 and wire == self.history.objects[self.olds[position] * count + slot]:
            return revision
        self.objects[position * count + slot] = wire
        return revision + 1

    def commit(self, position: int, tick: int) -> None:
        place, version, words = self.places[position], self.versions[position], self.shape.word_count
        new = self.news[position] * self.history.width
        self.repopulated |= version == 0
        self.history.words[new] = self.taken_at[place] = tick
        new += HEADER
        for word in range(words):
            self.history.words[new + word] = self.scratch[position * words + word]
        if self.unshared or self.registry.has_conditions[self.table.number]:
            for part in range(self.shape.part_count):
                if self.changed[position] >> part & 1:
                    self.changed_at[place * self.shape.part_count + part] = version
        if self.shape.object_count:
            self.commit_objects(position)
        self.history.counts[place] = version + 1
        self.registry.renew(self.table, self.rows[position], self.index[place], version, self.changed[position])
        self.movers[self.mover_count] = place
        self.mover_count += 1

    def commit_objects(self, position: int) -> None:
        shape, objects, count = self.shape, self.history.objects, self.shape.object_count
        for part in range(shape.part_count):
            slot = shape.slot[part]
            if slot >= 0:
                is_new = self.changed[position] >> part & 1
                wire = self.objects[position * count + slot] if is_new else objects[self.olds[position] * count + slot]
                objects[self.news[position] * count + slot] = wire

    def mend(self, row: int, word: int) -> None:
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
            for component in range(4) if shape.rotation[part.number] else [word - part.first]:
                table.ints[at + component] = table.captured[at + component]
