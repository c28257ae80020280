# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Shows the newest version of each actor of one class in its live columns. It never sees a peer's bytes."""

from __future__ import annotations

from math import sqrt

from tickwire.world.storage.arrays import grown, zeros
from tickwire.world.storage.layout import HEADER, STEPS
from tickwire.world.storage.table import Handle, Table


class Display:
    def __init__(self, table: Table, attention: int) -> None:
        """`attention` has the parts whose changes need more than a column write. The link is always one."""
        self.table, self.shape, self.history = table, table.shape, table.history
        self.attention = attention
        self.before = zeros(self.shape.word_count, "q")
        """What `publish` replaced last."""
        self.scratch = zeros(self.shape.word_count, "q")
        """The words of a version that is being put together."""
        self.capacity = 0
        # By place.
        self.shown = zeros(0, "q")
        self.received = zeros(0, "q")
        """The parts that have arrived since `publish`, and the top bit to say that anything has."""
        self.carried = 0
        """What `received` held for the actor published last."""
        self.touched, self.touched_count = zeros(0, "i"), 0
        """The places that have received something since `publish_quietly`, each once."""
        self.is_touched = zeros(0, "B")

    def admit(self, place: int) -> None:
        if place >= self.capacity:
            self.capacity = self.history.capacity
            self.shown = grown(self.shown, self.capacity * self.shape.word_count)
            self.received = grown(self.received, self.capacity)
            self.touched, self.is_touched = grown(self.touched, self.capacity), grown(self.is_touched, self.capacity)
        self.received[place] = 0

    def load(self, entry: int) -> None:
        """Copy a version's words to `scratch`."""
        history = self.history
        start = entry * history.width + HEADER
        for word in range(self.shape.word_count):
            self.scratch[word] = history.words[start + word]

    def save(self, entry: int) -> None:
        """Make `scratch` a version's words."""
        history = self.history
        start = entry * history.width + HEADER
        for word in range(self.shape.word_count):
            history.words[start + word] = self.scratch[word]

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

    def publish_quietly(self) -> list[Handle]:
        """Publish the actors that nothing is watching, and return the others."""
        watched, count, self.touched_count = [], self.touched_count, 0
        for position in range(count):
            place = self.touched[position]
            self.is_touched[place], handle = 0, self.table.residents[place]
            if handle is None or not self.received[place]:
                continue
            if self.received[place] & self.attention or handle.held:
                watched.append(handle)
            else:
                self.show(place, handle.row)
        return watched

    def publish(self, handle: Handle) -> int:
        """Write the newest version's numbers to the live columns. Return the parts whose numbers changed."""
        shape, history = self.shape, self.history
        place, row = handle.place, handle.row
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
            self.write_row(row, new, ~handle.held)
        return changed

    def show(self, place: int, row: int) -> None:
        """`publish` for when nobody asks what changed."""
        history, width = self.history, self.shape.word_count
        new = history.entry(place, history.counts[place] - 1) * history.width + HEADER
        self.received[place] = 0
        for word in range(width):
            self.shown[place * width + word] = history.words[new + word]
        if row >= 0:
            self.write_row(row, new, -1)

    def restore(self, handle: Handle, parts: int) -> None:
        """Write the newest version's numbers for these parts, even if prediction holds them."""
        entry = self.history.entry(handle.place, self.history.counts[handle.place] - 1)
        self.write_row(handle.row, entry * self.history.width + HEADER, parts)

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
            length = sqrt(squared)
            for component in range(at, at + 4):
                self.table.floats[component] /= length

    def shown_word(self, place: int, word: int) -> int:
        return self.shown[place * self.shape.word_count + word]

    def replaced(self, first: int, size: int) -> list[int]:
        return [self.before[word] for word in range(first, first + size)]
