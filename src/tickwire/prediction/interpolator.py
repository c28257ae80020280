# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Where an actor that is not predicted is drawn: as its history says, but without the jumps that late updates make.

An update that comes after the picture has passed its tick changes where the actor should have been in the last frame.
The difference is kept as an offset, which fades. So an actor that had to wait for news catches up along its way.

This is found when an actor is drawn, so storing an update costs nothing more.
"""

from __future__ import annotations

from math import remainder, sqrt
from typing import Any

import numpy as np

from tickwire.prediction.sampler import Sampler
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import grown, zeros
from tickwire.world.storage.table import Handle

HEADER, INTERVALS = layout.HEADER, layout.INTERVAL_MASK << layout.INTERVAL_SHIFT


class Interpolator:
    def __init__(self, sampler: Sampler, fade_ticks: float) -> None:
        self.sampler, self.shape, self.history, self.fade_ticks = sampler, sampler.shape, sampler.history, fade_ticks
        self.capacity = 0
        # By place, as of the last frame in which it was drawn.
        self.ids, self.news = zeros(0, "q"), zeros(0, "q")
        """Whose place it was, and a number that grows with all that its history learns."""
        self.teleports, self.intervals = zeros(0, "q"), zeros(0, "q")
        self.drawn_at, self.faded_at = zeros(0, "d"), zeros(0, "d")
        # By place and word.
        self.samples, self.offsets = zeros(0, "d"), zeros(0, "d")
        """What the history gave then, and the offset with which the fade began."""

    def grow(self) -> None:
        capacity = self.capacity = self.history.capacity
        self.ids, self.news = grown(self.ids, capacity), grown(self.news, capacity)
        self.teleports, self.intervals = grown(self.teleports, capacity), grown(self.intervals, capacity)
        self.drawn_at, self.faded_at = grown(self.drawn_at, capacity), grown(self.faded_at, capacity)
        self.samples = grown(self.samples, capacity * self.shape.word_count)
        self.offsets = grown(self.offsets, capacity * self.shape.word_count)

    def sample(self, handle: Handle, at: float) -> bool:
        """Fill the sampler's `out`. False if the actor has no history yet."""
        sampler, history, place = self.sampler, self.history, handle.place
        count = history.counts[place]
        if not count:
            return False
        if place >= self.capacity:
            self.grow()
        newest = sampler.start(place, count - 1)
        news, interval = (
            count + history.words[newest + 1] + handle.is_ending,
            history.words[newest + HEADER] & INTERVALS,
        )
        end = handle.drawn_at if handle.is_ending else at
        if self.ids[place] != handle.id or not 0 <= at - self.drawn_at[place] < self.fade_ticks:
            self.faded_at[place] = 0
        elif news != self.news[place] and interval == self.intervals[place]:  # Another is a change of timeline.
            self.hide(place, min(self.drawn_at[place], end))
        sampler.sample(place, min(at, end))
        if sampler.teleports != self.teleports[place]:
            self.faded_at[place] = 0
        self.ids[place], self.news[place], self.drawn_at[place] = handle.id, news, at
        self.teleports[place], self.intervals[place] = sampler.teleports, interval
        self.add_offsets(place, self.weight(place))
        return True

    def weight(self, place: int) -> float:
        """It only ever falls, so the actor is never carried past the place where it stopped."""
        left = self.faded_at[place] - self.drawn_at[place]
        return (left / self.fade_ticks) * (left / self.fade_ticks) if left > 0 else 0.0

    def hide(self, place: int, at: float) -> None:
        """Go on drawing it where it was in its last frame, whatever the history now says of that moment."""
        sampler, shape, start = self.sampler, self.shape, place * self.shape.word_count
        sampler.sample(place, at)
        has_moved, weight = False, self.weight(place)
        for position in range(sampler.part_count):
            part = sampler.parts[position]
            self.align(part, start)
            for word in range(shape.first[part], shape.first[part + 1]):
                has_moved |= self.samples[start + word] != sampler.out[word]
        if not has_moved:
            return
        for position in range(sampler.part_count):
            part = sampler.parts[position]
            for word in range(shape.first[part], shape.first[part + 1]):
                jump = self.samples[start + word] - sampler.out[word]
                if sampler.turn[part] > 0:
                    jump = remainder(jump, sampler.turn[part])
                self.offsets[start + word] = self.offsets[start + word] * weight + jump
        self.faded_at[place] = self.drawn_at[place] + self.fade_ticks

    def align(self, part: int, start: int) -> None:
        """A rotation is the same with all its signs changed. Give what is kept of one the signs of the new sample."""
        if not self.shape.rotation[part]:
            return
        first, dot = self.shape.first[part], 0.0
        for word in range(first, first + 4):
            dot += self.samples[start + word] * self.sampler.out[word]
        if dot < 0:
            for word in range(start + first, start + first + 4):
                self.samples[word], self.offsets[word] = -self.samples[word], -self.offsets[word]

    def add_offsets(self, place: int, weight: float) -> None:
        """Keep the new sample, and move it by what is left of the offset."""
        sampler, shape, start = self.sampler, self.shape, place * self.shape.word_count
        for position in range(sampler.part_count):
            part, squared = sampler.parts[position], 0.0
            self.align(part, start)
            for word in range(shape.first[part], shape.first[part + 1]):
                value = self.samples[start + word] = sampler.out[word]
                if weight:
                    value += self.offsets[start + word] * weight
                    if not sampler.turn[part]:
                        value = min(max(value, shape.lowest[word]), shape.highest[word])
                    sampler.out[word], squared = value, squared + value * value
            if shape.rotation[part] and squared > 0:
                for word in range(shape.first[part], shape.first[part + 1]):
                    sampler.out[word] /= sqrt(squared)

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any:
        """As `Sampler.value`."""
        return self.sampler.field(first, cls) if self.sample(handle, at) else None

    def rows(self, at: float) -> Any:
        """A row for each actor and a column for each word. Only the words of smooth fields are filled."""
        sampler, table, shape = self.sampler, self.sampler.table, self.shape
        width = shape.word_count
        rows = zeros(table.count * width, "d")
        for row in range(table.count):
            sampled = self.sample(table.residents[table.places[row]], at)
            for position in range(sampler.part_count):
                part = sampler.parts[position]
                for word in range(shape.first[part], shape.first[part + 1]):
                    live = table.origin[word] + row * table.stride[word]
                    rows[row * width + word] = sampler.out[word] if sampled else table.floats[live]
        return np.asarray(rows)[: table.count * width].reshape(table.count, width)
