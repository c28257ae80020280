# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Lag compensation: puts the past into the live columns of one class, and takes it out again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tickwire.prediction.sampler import Sampler
from tickwire.prediction.stalls import Stall
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.layout import Part
from tickwire.world.storage.table import Handle

BY_EVERYONE = layout.BY_EVERYONE
HEADER, INTERVAL_SHIFT, INTERVAL_MASK = layout.HEADER, layout.INTERVAL_SHIFT, layout.INTERVAL_MASK
TELEPORTS = layout.TELEPORT_MASK << layout.TELEPORT_SHIFT


class Rewound:
    def __init__(
        self, sampler: Sampler, at: float, spared: Sequence[Handle], stalls: list[Stall], earliest: float
    ) -> None:
        """`stalls` take no actor further back than `earliest`."""
        self.sampler, self.stalls, self.earliest = sampler, stalls, min(earliest, at)
        self.place_count = sampler.table.place_count
        # By place, because a despawn in between moves rows.
        self.moved, self.links = zeros(self.place_count, "B"), zeros(self.place_count, "q")
        self.present = zeros(self.place_count * sampler.shape.word_count, "d")
        self.past = zeros(self.place_count * sampler.shape.word_count, "d")
        self.move(at, spared)

    def move(self, at: float, spared: Sequence[Handle]) -> None:
        sampler = self.sampler
        table, shape = sampler.table, sampler.shape
        # What everyone predicts is drawn in the present. A client spares it with all else that it predicts.
        predictors = table.origin[shape.exact_word] if shape.exact_word >= 0 and table.access.is_server else -1
        for row in range(table.count):
            is_predicted = (
                predictors >= 0 and table.ints[predictors + row * table.stride[shape.exact_word]] == BY_EVERYONE
            )
            self.moved[table.places[row]] = not is_predicted
        for handle in spared:
            if handle.table is table:
                self.moved[handle.place] = 0
        for row in range(table.count):
            place = table.places[row]
            link = self.links[place] = table.ints[table.origin[0] + row * table.stride[0]]
            if not (self.moved[place] and sampler.sample_since_teleport(place, self.moment(place, at), link)):
                self.moved[place] = 0
                continue
            for position in range(sampler.part_count):
                part = sampler.parts[position]
                for word in range(shape.first[part], shape.first[part + 1]):
                    live, kept = table.origin[word] + row * table.stride[word], place * shape.word_count + word
                    self.present[kept] = table.floats[live]
                    self.past[kept] = table.floats[live] = sampler.out[word]

    def moment(self, place: int, at: float) -> float:
        """The tick at which an actor was drawn when the view was at `at`."""
        sampler, history = self.sampler, self.sampler.history
        count = history.counts[place]
        if not (self.stalls and count):
            return at
        wait = history.words[sampler.start(place, count - 1) + HEADER] >> INTERVAL_SHIFT & INTERVAL_MASK
        for newest_tick, ended_at, known_until, reach, share in self.stalls:
            version = history.find(place, newest_tick)
            if version < 0:
                continue
            start = sampler.start(place, version)
            missed_from = history.words[start]
            if history.words[start + 1] != missed_from:  # As `Sampler.between` has it.
                if version == count - 1:
                    continue
                missed_from = max(missed_from, history.words[sampler.start(place, version + 1)] - wait - 1)
            at -= share * max(min(ended_at - wait, known_until) - missed_from - reach, 0.0)
        return max(at, self.earliest)

    def has_moved(self, handle: Handle) -> bool:
        return handle.table is self.sampler.table and handle.place < self.place_count and self.moved[handle.place] != 0

    def has_teleported(self, handle: Handle) -> bool:
        return self.has_moved(handle) and (self.links[handle.place] ^ handle.link) & TELEPORTS != 0

    def values(self, handle: Handle, part: Part) -> tuple[Any, Any]:
        """Of a field that was moved: in the present, and in the past."""
        if not self.has_moved(handle):
            raise ValueError("the actor was not rewound")
        first = handle.place * self.sampler.shape.word_count + part.first
        if part.size == 1:
            return self.present[first], self.past[first]
        present = [self.present[word] for word in range(first, first + part.size)]
        past = [self.past[word] for word in range(first, first + part.size)]
        return tuple.__new__(part.kind.cls, present), tuple.__new__(part.kind.cls, past)

    def undo_one(self, handle: Handle) -> None:
        if self.has_moved(handle):
            self.undo_row(handle.row, [])

    def undo(self) -> list[tuple[Handle, Part]]:
        """A field that was written in between keeps what it was given. Return those."""
        table, written = self.sampler.table, []  # type: ignore[var-annotated]
        for row in range(table.count):
            if table.places[row] < self.place_count and self.moved[table.places[row]]:
                self.undo_row(row, written)
        return written

    def undo_row(self, row: int, written: list[tuple[Handle, Part]]) -> None:
        sampler = self.sampler
        table, shape = sampler.table, sampler.shape
        place = table.places[row]
        kept, self.moved[place] = place * shape.word_count, 0
        for position in range(sampler.part_count):
            part = sampler.parts[position]
            assigned = False
            for word in range(shape.first[part], shape.first[part + 1]):
                assigned |= table.floats[table.origin[word] + row * table.stride[word]] != self.past[kept + word]
            if assigned:
                written.append((table.residents[place], table.layout.parts[part]))
                continue
            for word in range(shape.first[part], shape.first[part + 1]):
                table.floats[table.origin[word] + row * table.stride[word]] = self.present[kept + word]
