# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Packs one record of each changed actor that will do for nearly every client.

Clients lag by different amounts, so their newest baselines differ. But almost all hold the version that was newest a
usual lag ago, and the changes since then take only a few more bits. The choice is a guess that costs nothing but time
when it is wrong: a client is sent the record only if it has acknowledged that very baseline.
"""

from __future__ import annotations

from tickwire.replication.outbound import structs
from tickwire.replication.outbound.capture import Capture
from tickwire.replication.outbound.encoder import Encoder
from tickwire.replication.outbound.flags import HELD_BITS, RUN, WANTED
from tickwire.replication.outbound.lags import Lags
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage import memory
from tickwire.replication.storage.arrays import filled
from tickwire.schema.when import AUDIENCES, PHYSICS

ONES = filled([byte.bit_count() for byte in range(256)], "B")


class Sharing:
    def __init__(self, encoder: Encoder, depth: int) -> None:
        self.encoder = encoder
        self.registry: Registry = encoder.registry
        self.lags = Lags(min(depth // 2, HELD_BITS - 2))
        self.store: memory.Store = {}
        self.capacity = 0
        self.shares = structs.shares(self.store, 0)
        """By index."""

    def begin(self, tick: int) -> None:
        """After the encoder's own `begin`, and before any viewer's turn."""
        registry = self.registry
        self.lags.begin(tick)
        if self.capacity < registry.capacity:
            self.capacity = registry.capacity
            self.shares = structs.shares(self.store, self.capacity)
        first = 0
        while first < registry.renewed_count:
            for position in range(first, min(first + RUN, registry.renewed_count)):
                index = registry.renewed[position]
                if registry.marks[index] & WANTED:
                    registry.marks[index] &= ~WANTED
                    self.offer(index, tick)
            self.encoder.pack_new()
            first += RUN

    def offer(self, index: int, tick: int) -> None:
        registry, share = self.registry, structs.share_at(self.shares, index)
        recent = share.recent
        recent = (recent << min(tick - share.tick, HELD_BITS - 1) | 1) & (1 << self.lags.usual_ticks) - 1
        share.tick, share.recent, share.node = tick, recent, -1
        baseline = registry.version[index]
        while recent:
            baseline -= ONES[recent & 255]
            recent >>= 8
        capture: Capture = self.encoder.captures[registry.kind[index]]
        if baseline < 0:
            return
        if capture.unshared and capture.changed_since(registry.place[index], baseline) & capture.unshared:
            return
        mask = registry.masks[registry.plan[index] * AUDIENCES + PHYSICS * registry.physics[index]]
        share.node = self.encoder.add(index, baseline, mask)
