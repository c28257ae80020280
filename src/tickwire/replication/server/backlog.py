# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The actors that one client should have and that its budget has kept from it, and the order in which they go.

A short backlog is judged and ranked afresh in every tick. A long one keeps its order for a while, with new arrivals at
its end, or a client that joins a large world would cost the square of its size.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tickwire.replication.server.candidates import CandidateSearch
from tickwire.replication.server.flags import NEAR_BOOST
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.registry import Registry
from tickwire.world.storage.arrays import zeros

RANKED_PER_TICK = 1024
"""A backlog up to this long is short."""


class Backlog:
    """In a viewer's turn it lies in the search's `found` and `since`, from `unpack` to `pack`."""

    def __init__(self, candidates: CandidateSearch) -> None:
        self.candidates = candidates
        self.registry: Registry = candidates.registry
        self.count = self.capacity = 0
        self.indices, self.since = zeros(0, "i"), zeros(0, "q")
        self.credit = 0
        """It is ranked when this reaches its length. Each tick adds to it, and each arrival."""

    def unpack(self) -> None:
        """After the scan, and in every tick, since the index of an actor that is gone is reused in the next."""
        candidates, count = self.candidates, 0
        for position in range(self.count):
            index = self.indices[position]
            if candidates.stamps[index] != candidates.stamp and not self.registry.gone[index]:
                candidates.stamps[index] = candidates.stamp
                candidates.found[count], candidates.since[count] = index, self.since[position]
                count += 1
        candidates.found_count = candidates.judged_from = count

    def pack(self, interest: Interest, start: int) -> int:
        """Keep what was found from `start` on, and return how many that is."""
        candidates, count = self.candidates, 0
        if not 0 < candidates.found_count - start <= self.capacity:
            self.capacity = 2 * (candidates.found_count - start)
            self.indices, self.since = zeros(self.capacity, "i"), zeros(self.capacity, "q")
        is_short = candidates.found_count - start <= RANKED_PER_TICK
        for position in range(start, candidates.found_count):
            index = candidates.found[position]
            # It may have gone along with its anchor. In a long backlog, `unpack` finds that out soon enough.
            if not is_short or interest.slots.find(index) < 0:
                self.indices[count], self.since[count] = index, candidates.since[position]
                count += 1
        self.count = count
        return count

    def arrange(self, interest: Interest, greeted_at: int, tick: int) -> None:
        """Put what was found in order: the client's own, the essential, then by nearness, priority and waiting time."""
        candidates = self.candidates
        self.credit += RANKED_PER_TICK + 2 * (candidates.found_count - candidates.judged_from)
        if self.credit >= candidates.found_count:
            self.drop_irrelevant(interest)
            self.rank(interest, greeted_at, tick)
            self.credit = 0
            return
        front = 0
        for position in range(candidates.found_count):
            index, since = candidates.found[position], candidates.since[position]
            if self.registry.owner[index] and interest.is_local(self.registry.owner[index]):
                candidates.found[position], candidates.found[front] = candidates.found[front], index
                candidates.since[position], candidates.since[front] = candidates.since[front], since
                front += 1
        candidates.judged_from = candidates.found_count  # They are mixed now.

    def drop_irrelevant(self, interest: Interest) -> None:
        candidates, count = self.candidates, 0
        for position in range(candidates.found_count):
            index = candidates.found[position]
            if position >= candidates.judged_from or interest.relevant(index, False):
                candidates.found[count], candidates.since[count] = index, candidates.since[position]
                count += 1
        candidates.found_count, candidates.judged_from = count, 0

    def rank(self, interest: Interest, greeted_at: int, tick: int) -> None:
        registry, candidates, count = self.registry, self.candidates, self.candidates.found_count
        if count < 2:
            return
        keys: Any = np.empty(count).data
        furthest = 1e-18
        for position in range(count):
            keys[position] = interest.remoteness(candidates.found[position])
            furthest = max(furthest, keys[position])
        for position in range(count):
            index, since = candidates.found[position], candidates.since[position]
            key = (1 + NEAR_BOOST * keys[position] / furthest) / (registry.weight[index] * (tick - since + 1))
            if interest.is_local(registry.owner[index]):
                key = -2.0
            elif since <= greeted_at and self.is_essential(interest, index):
                key = -1 / (1 + key)
            keys[position] = key
        order = np.argsort(keys, kind="stable")
        for column in (np.asarray(candidates.found), np.asarray(candidates.since)):
            column[:count] = column[order]

    def is_essential(self, interest: Interest, index: int) -> bool:
        """Whether a greeting waits for it, if it was found by `greeted_at`. Later arrivals might never end."""
        registry = self.registry
        is_placed = registry.enter[registry.kind[index]] > 0 or registry.anchor[index] >= 0
        return not is_placed or interest.is_local(registry.owner[index])

    def has_essentials(self, interest: Interest, greeted_at: int) -> bool:
        for position in range(self.count):
            if self.since[position] <= greeted_at and self.is_essential(interest, self.indices[position]):
                return True
        return False
