# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Lag compensation: puts the past into the live columns of one class, and takes it out again."""

from __future__ import annotations

from collections.abc import Sequence

from tickwire.prediction.sampler import Sampler
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.table import Handle


class Rewound:
    def __init__(self, sampler: Sampler, at: float, spared: Sequence[Handle]) -> None:
        self.sampler = sampler
        self.place_count = sampler.table.place_count
        # By place, because a despawn in between moves rows.
        self.moved = zeros(self.place_count, "B")
        self.present = zeros(self.place_count * sampler.shape.word_count, "d")
        self.past = zeros(self.place_count * sampler.shape.word_count, "d")
        self.move(at, spared)

    def move(self, at: float, spared: Sequence[Handle]) -> None:
        sampler = self.sampler
        table, shape = sampler.table, sampler.shape
        for row in range(table.count):
            self.moved[table.places[row]] = 1
        for handle in spared:
            if handle.table is table:
                self.moved[handle.place] = 0
        for row in range(table.count):
            place = table.places[row]
            if not (self.moved[place] and sampler.sample(place, at)):
                self.moved[place] = 0
                continue
            for position in range(sampler.part_count):
                part = sampler.parts[position]
                for word in range(shape.first[part], shape.first[part + 1]):
                    live, kept = table.origin[word] + row * table.stride[word], place * shape.word_count + word
                    self.present[kept] = table.floats[live]
                    self.past[kept] = table.floats[live] = sampler.out[word]

    def undo(self) -> None:
        """A field that was assigned in between keeps what it was given."""
        sampler = self.sampler
        table, shape = sampler.table, sampler.shape
        for row in range(table.count):
            place = table.places[row]
            if place >= self.place_count or not self.moved[place]:
                continue
            kept = place * shape.word_count
            for position in range(sampler.part_count):
                part = sampler.parts[position]
                assigned = False
                for word in range(shape.first[part], shape.first[part + 1]):
                    assigned |= table.floats[table.origin[word] + row * table.stride[word]] != self.past[kept + word]
                if not assigned:
                    for word in range(shape.first[part], shape.first[part + 1]):
                        table.floats[table.origin[word] + row * table.stride[word]] = self.present[kept + word]
