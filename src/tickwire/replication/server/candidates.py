# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Finds the actors that a client should have and lacks. One search serves all viewers, each in its turn."""

from __future__ import annotations

from collections.abc import Hashable

from tickwire.replication.server.flags import COMMON
from tickwire.replication.server.grid import Grid
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.registry import Registry
from tickwire.session import prefetch
from tickwire.world.storage.arrays import grown, zeros

LAST_STAMP = 254


class CandidateSearch:
    def __init__(self, registry: Registry, grids: list[Grid]) -> None:
        self.registry, self.grids = registry, grids
        self.stamps = zeros(0, "B")
        """By index: `stamp` if the viewer has the actor or has considered it, and 1 less if it is near."""
        self.stamp = self.capacity = 0
        self.near = zeros(0, "i")
        self.near_capacity = self.near_count = 0
        self.found, self.since = zeros(0, "i"), zeros(0, "q")
        """Relevant actors that the client lacks, and the tick in which each was found."""
        self.found_count = self.judged_from = 0
        """Those before `judged_from` were found in an earlier tick, and may not be relevant any more."""

    def search(self, interest: Interest) -> None:
        """Begin a viewer's turn: stamp what is within reach of its viewpoints as near."""
        if self.capacity < self.registry.capacity:
            self.capacity = self.registry.capacity
            self.stamps, self.found = zeros(self.capacity, "B"), zeros(self.capacity, "i")
            self.since = zeros(self.capacity, "q")
        stamps = self.stamps
        if self.stamp == LAST_STAMP:  # A stamp is a byte so that they all stay in the processor's cache.
            self.stamp = 0
            for index in range(self.capacity):
                stamps[index] = 0
        self.stamp += 2
        count, points = 0, interest.points
        for grid in self.grids:
            for point in range(0 if interest.spectator else interest.point_end // 3):
                size = grid.search(points[3 * point], points[3 * point + 1], points[3 * point + 2])
                if count + size > self.near_capacity:
                    self.near_capacity = 2 * (count + size)
                    self.near = grown(self.near, self.near_capacity)
                stamp = self.stamp - 1
                for position in range(size):
                    index = self.near[count + position] = grid.found[position]
                    stamps[index] = stamp
                count += size
        self.near_count, self.found_count, self.judged_from = count, 0, 0

    def gather(self, interest: Interest, ledger: Ledger, searched_at: int, tick: int) -> None:
        """Add to `found`. What the client holds must carry `stamp`.

        `searched_at` is the registry's `structure` at the last search, or -1 if that counts for nothing. While it stays
        the same only distance can change, so only what is near is considered.
        """
        first = self.found_count
        self.consider_all(interest, ledger, searched_at)
        for position in range(first, self.found_count):
            self.since[position] = tick

    def consider_all(self, interest: Interest, ledger: Ledger, searched_at: int) -> None:
        everywhere = searched_at != self.registry.structure
        if interest.spectator:
            end = int(len(self.registry.handles) * interest.share)
            for index in range(0 if everywhere else interest.searched, end):
                self.consider(interest, index)
            interest.searched = end
            return
        if everywhere:
            self.consider_news(interest, "open", searched_at)
            for observer in interest.observers:
                self.consider_bucket(interest, ("owner", observer.player_id))
                for group in observer.ordered_groups:
                    self.consider_news(interest, ("group", group), searched_at)
                for index in observer.overrides:
                    self.consider(interest, index)
        if (
            everywhere or len(interest.observers) > 1
        ):  # One observer may have come near a parent that another has brought in.
            for position in range(ledger.top):
                index = ledger.index[position]
                if index >= 0 and self.registry.followed[index]:
                    self.consider_bucket(interest, ("anchor", index))
        # Most of what is near is held. The rest is moved to the front, without a branch that would be mispredicted.
        lacking = 0
        for position in range(self.near_count):
            index = self.near[lacking] = self.near[position]
            lacking += self.stamps[index] != self.stamp
        self.near_count = lacking
        for position in range(lacking):
            self.consider(interest, self.near[position])

    def consider_news(self, interest: Interest, key: Hashable, searched_at: int) -> None:
        """Of a bucket that may be large, only the actors that have been reviewed since the last search."""
        registry = self.registry
        bucket = registry.buckets.get(key)
        if searched_at < registry.reviewed_after:
            self.consider_bucket(interest, key)
        elif bucket is not None:
            for reviewed in (registry.reviewed_before, registry.reviewed):
                for entry in reviewed.get(key, ()):
                    if entry in bucket:
                        self.consider(interest, entry)

    def consider_bucket(self, interest: Interest, key: Hashable) -> None:
        bucket = self.registry.buckets.get(key)
        if bucket is not None:
            for index in bucket:
                self.consider(interest, index)

    def consider(self, interest: Interest, index: int) -> None:
        if self.stamps[index] != self.stamp:
            self.stamps[index], known, slots = self.stamp, self.registry, interest.slots
            if known.marks[index] & COMMON and slots.find(index) >= 0:  # The scan may have passed it by.
                return
            prefetch.prefetch_slot(slots.cells, slots.home(index + 1))
            prefetch.prefetch_candidate(
                index, known.handles, known.version, known.kind, known.place, known.plan, known.anchor,
                known.interval, known.followed, known.x, known.y, known.z,
            )  # fmt: skip
            if interest.relevant(index, False):
                self.found[self.found_count] = index
                self.found_count += 1
