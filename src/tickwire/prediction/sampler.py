# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""An actor's `smooth` fields at a fractional tick, from its history. Clients draw with it, and the server rewinds."""

from __future__ import annotations

from math import acos, sin, sqrt
from typing import Any

import numpy as np

from tickwire import native
from tickwire.prediction.losses import WIDTH, Losses
from tickwire.schema import tuples
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import filled, zeros
from tickwire.world.storage.history import History
from tickwire.world.storage.layout import component_of
from tickwire.world.storage.table import Handle, Table

HEADER, STEPS = layout.HEADER, layout.STEPS
INTERVAL_SHIFT, INTERVAL_MASK = layout.INTERVAL_SHIFT, layout.INTERVAL_MASK
TELEPORTS = layout.TELEPORT_MASK << layout.TELEPORT_SHIFT
NEARLY_PARALLEL, GAP_WIDTH = 0.9995, WIDTH


class Sampler:
    def __init__(
        self, table: Table, reach: float, history: History | None = None, losses: Losses | None = None
    ) -> None:
        """`reach` is how many ticks it may extrapolate. `history` is read in place of the table's own."""
        self.table, self.shape, self.history = table, table.shape, history or table.history
        self.reach, self.gaps = reach, (losses or Losses()).gaps
        parts = table.layout.smooth
        self.parts = filled([part.number for part in parts], "i")
        self.part_count = len(parts)
        words = [word for part in parts for word in range(part.first, part.first + part.size)]
        self.words, self.word_count = filled(words, "i"), len(words)
        """Those of the smooth fields."""
        self.turn = zeros(self.shape.part_count, "d")
        """By part: a full turn if it is an angle, else 0."""
        for part in parts:
            self.turn[part.number] = getattr(component_of(part.kind), "turn", 0) or 0
        self.out = zeros(self.shape.word_count, "d")
        """By word: the last sample."""
        self.arrays: native.Store = {}
        self.ends = native.floats(self.arrays, "ends", 2 * self.shape.word_count)
        """By word: the two versions that it lay between."""
        self.teleports = 0
        """The count of teleports that goes with it, as a link has it."""

    def sample(self, place: int, at: float) -> bool:
        """Fill `out`. False if the actor has no history yet."""
        history = self.history
        count = history.counts[place]
        if not count:
            return False
        newest = self.start(place, count - 1)
        interval = (history.words[newest + HEADER] >> INTERVAL_SHIFT & INTERVAL_MASK) + 1
        # An actor that updates seldom is drawn that much further back, so that its next version is there in time.
        at -= interval - 1
        version = history.find(place, int(at)) if at >= 0 else -1
        if version < 0:
            oldest = self.start(place, max(count - history.depth, 0))
            self.blend(oldest, oldest, 0.0)
        elif version < count - 1:
            self.between(self.start(place, version), self.start(place, version + 1), at, interval)
        elif count > 1 and self.reach > 0 and history.words[newest + 1] == history.words[newest]:
            self.between(self.start(place, version - 1), newest, min(at, history.words[newest] + self.reach), interval)
        else:
            self.blend(newest, newest, 0.0)
        return True

    def sample_since_teleport(self, place: int, at: float, link: int) -> bool:
        """As `sample`, but no earlier than the teleport that `link` counts. False if no version is that new."""
        history = self.history
        count = history.counts[place]
        if not count or (history.words[self.start(place, count - 1) + HEADER] ^ link) & TELEPORTS:
            return False
        wait = history.words[self.start(place, count - 1) + HEADER] >> INTERVAL_SHIFT & INTERVAL_MASK
        for version in range(count - 1, max(count - history.depth, 0), -1):
            since = history.words[self.start(place, version)] + wait
            if since <= at or (history.words[self.start(place, version - 1) + HEADER] ^ link) & TELEPORTS:
                return self.sample(place, max(at, since))
        return self.sample(place, at)

    def start(self, place: int, version: int) -> int:
        return self.history.entry(place, version) * self.history.width

    def between(self, old: int, new: int, at: float, interval: int) -> None:
        began, ended = self.began(old, new, interval), self.history.words[new]
        if began >= ended:
            old = new if at >= ended else old
            self.blend(old, old, 0.0)
        else:
            self.blend(old, new, max(at - began, 0.0) / (ended - began))

    def began(self, old: int, new: int, interval: int) -> int:
        """The tick in which the actor set out from one version to the next. For a jump, that is the next one's."""
        history = self.history
        if (history.words[old + HEADER] ^ history.words[new + HEADER]) & TELEPORTS:
            return history.words[new]
        if history.words[old + 1] == history.words[old]:
            return history.words[old]
        return max(history.words[old + 1], history.words[old], self.set_off(history.words[new], interval))

    def set_off(self, tick: int, interval: int) -> int:
        """When an actor left its rest: just before the version of `tick`, or before those that may have been lost."""
        began, at = tick - interval, 0
        while at < len(self.gaps) and self.gaps[at + 1] >= began:
            if self.gaps[at] <= began:
                began = max(began - self.gaps[at + 2] * interval, self.gaps[at] - interval)
            at += GAP_WIDTH
        return began

    def blend(self, old: int, new: int, share: float) -> None:
        self.teleports = self.history.words[old + HEADER] & TELEPORTS
        self.decode(old, new, self.ends, 0)
        for position in range(self.part_count):
            self.mix(self.parts[position], self.ends, 0, share)

    def decode(self, old: int, new: int, ends: list[float], start: int) -> None:
        """Put two versions' smooth fields in `ends`: from `start` on, two numbers for each word."""
        for position in range(self.word_count):
            word = self.words[position]
            ends[start + 2 * word], ends[start + 2 * word + 1] = self.number(old, word), self.number(new, word)

    def number(self, start: int, word: int) -> float:
        """Agrees with `Shape.restore`. It is here so that it can be inlined."""
        if self.shape.mode[word] != STEPS:
            return self.history.floats[start + HEADER + word]
        steps = self.history.words[start + HEADER + word]
        if steps >= self.shape.high[word]:
            return self.shape.highest[word]
        return self.shape.lowest[word] if steps <= self.shape.low[word] else steps / self.shape.scale[word]

    def mix(self, part: int, ends: list[float], start: int, share: float) -> None:
        """Fill one part of `out` from what `decode` gave."""
        if self.shape.rotation[part]:
            self.slerp(self.shape.first[part], ends, start, share)
        else:
            self.lerp(part, ends, start, share)

    def lerp(self, part: int, ends: list[float], start: int, share: float) -> None:
        shape, turn = self.shape, self.turn[part]
        for word in range(shape.first[part], shape.first[part + 1]):
            value = ends[start + 2 * word]
            change = ends[start + 2 * word + 1] - value
            if turn > 0:
                turns = change / turn + 0.5
                whole = int(turns)
                self.out[word] = value + (change - (whole - (whole > turns)) * turn) * share
            else:
                self.out[word] = min(max(value + change * share, shape.lowest[word]), shape.highest[word])

    def slerp(self, first: int, ends: list[float], start: int, share: float) -> None:
        dot = 0.0
        for word in range(first, first + 4):
            dot += ends[start + 2 * word] * ends[start + 2 * word + 1]
        sign = -1.0 if dot < 0 else 1.0
        from_old, from_new = 1 - share, share
        if dot * sign < NEARLY_PARALLEL:
            angle = acos(dot * sign)
            from_old, from_new = sin(from_old * angle), sin(from_new * angle)
        squared = 0.0
        for word in range(first, first + 4):
            self.out[word] = ends[start + 2 * word] * from_old + ends[start + 2 * word + 1] * from_new * sign
            squared += self.out[word] * self.out[word]
        length = sqrt(squared) if squared > 0 else 1.0
        for word in range(first, first + 4):
            self.out[word] /= length

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any:
        """One field of one actor; `cls` is its class of vector, or None. None if the actor has no history."""
        return self.field(first, cls) if self.sample(handle.place, at) else None

    def field(self, first: int, cls: Any) -> Any:
        """Of the last sample."""
        if cls is None:
            return self.out[first]
        size = self.shape.first[self.shape.part[first] + 1] - first
        if size == 2:
            return tuples.pair(cls, self.out[first], self.out[first + 1])
        if size == 3:
            return tuples.triple(cls, self.out[first], self.out[first + 1], self.out[first + 2])
        return tuple.__new__(cls, [self.out[word] for word in range(first, first + size)])

    def rows(self, at: float) -> Any:
        """A row for each actor and a column for each word. Only the words of smooth fields are filled."""
        table, shape = self.table, self.shape
        width = shape.word_count
        rows = zeros(table.count * width, "d")
        for row in range(table.count):
            sampled = self.sample(table.places[row], at)
            for position in range(self.part_count):
                part = self.parts[position]
                for word in range(shape.first[part], shape.first[part + 1]):
                    live = table.origin[word] + row * table.stride[word]
                    rows[row * width + word] = self.out[word] if sampled else table.floats[live]
        return np.asarray(rows)[: table.count * width].reshape(table.count, width)
