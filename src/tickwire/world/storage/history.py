# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The last few states of each actor of one class: the one history behind baselines, interpolation and rewinding.

An actor gains a *version* when it changes, not each tick, so a door that last moved an hour ago still has its
baseline. The server holds every version. A client holds those that it received, in the order of their ticks.
"""

from typing import Any

import numpy as np

from tickwire.world.storage.arrays import as_floats, grown, zeros
from tickwire.world.storage.layout import HEADER
from tickwire.world.storage.shape import Shape


class History:
    def __init__(self, shape: Shape, depth: int) -> None:
        self.depth = depth
        self.width = HEADER + shape.word_count
        self.object_count = shape.object_count
        self.capacity = 0
        self.counts = zeros(0, "q")
        """By place: how many versions there have been."""
        self.words = zeros(0, "q")
        self.floats = as_floats(self.words)
        self.objects: list[Any] = []

    def reserve(self, capacity: int) -> None:
        # Places vary fastest, so that a tick in which everything moves is written front to back.
        words = zeros(self.depth * capacity * self.width, "q")
        old_size = self.capacity * self.width
        old, new = np.asarray(self.words), np.asarray(words)
        objects: list[Any] = []
        span = self.capacity * self.object_count
        for ring in range(self.depth):
            # Memory that was never written costs nothing until it is copied.
            if self.capacity and np.asarray(self.counts).max() > ring:
                start = ring * capacity * self.width
                new[start : start + old_size] = old[ring * old_size : (ring + 1) * old_size]
            objects += self.objects[ring * span : (ring + 1) * span]
            objects += [None] * (capacity * self.object_count - span)
        self.words, self.floats, self.objects = words, as_floats(words), objects
        self.counts = grown(self.counts, capacity)
        self.capacity = capacity

    def clear(self, place: int) -> None:
        for version in range(min(self.counts[place], self.depth)):
            for slot in range(self.object_count):
                self.objects[self.entry(place, version) * self.object_count + slot] = None
        self.counts[place] = 0

    def holds(self, place: int) -> bool:
        return self.counts[place] > 0

    def entry(self, place: int, version: int) -> int:
        """Times `width`, this is where the version starts in `words`; times `object_count`, in `objects`."""
        return version % self.depth * self.capacity + place

    def find(self, place: int, tick: int) -> int:
        """The newest version at or before `tick`, or -1 if those that are held are all later."""
        count = self.counts[place]
        ring, oldest = count % self.depth, max(count - self.depth, 0)
        for version in range(count - 1, oldest - 1, -1):
            ring = (ring or self.depth) - 1
            behind = self.words[(ring * self.capacity + place) * self.width] - tick
            if behind <= 0:
                return version
            # If it changes in every tick, the answer is known without reading the versions in between.
            guess = version - behind
            if version == count - 2 and guess >= oldest and self.words[self.entry(place, guess) * self.width] == tick:
                return guess
        return -1

    def make_room(self, place: int, after: int) -> int:
        """Open a gap for a version that follows version `after`, and return its entry."""
        count = self.counts[place]
        for version in range(count, after + 1, -1):
            source, target = self.entry(place, version - 1), self.entry(place, version)
            for word in range(self.width):
                self.words[target * self.width + word] = self.words[source * self.width + word]
            for slot in range(self.object_count):
                self.objects[target * self.object_count + slot] = self.objects[source * self.object_count + slot]
        self.counts[place] = count + 1
        return self.entry(place, after + 1)

    def held_until(self, place: int) -> int:
        """On a client, the last tick at which the newest version is known to have held."""
        return self.words[self.entry(place, self.counts[place] - 1) * self.width + 1]

    def newest(self, place: int) -> tuple[int, list[int], list[Any]]:
        """The tick, words and objects of the newest version."""
        entry = self.entry(place, self.counts[place] - 1)
        start = entry * self.width
        words = [self.words[start + word] for word in range(HEADER, self.width)]
        return self.words[start], words, self.objects[entry * self.object_count : (entry + 1) * self.object_count]
