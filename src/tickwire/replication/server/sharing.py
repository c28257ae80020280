# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Packs one record of each changed actor that will do for nearly every client.

Clients lag by different amounts, so their newest baselines differ. But almost all hold the version that was newest a
usual lag ago, and the changes since then take only a few more bits. The choice is a guess that costs nothing but time
when it is wrong: a client is sent the record only if it has acknowledged that very baseline.
"""

from __future__ import annotations

from tickwire.replication import structs
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.flags import HELD_BITS, RUN, WANTED
from tickwire.replication.server.lags import Lags
from tickwire.replication.server.registry import Registry
from tickwire.schema.when import AUDIENCES, PHYSICS
from tickwire.session import prefetch
from tickwire.world.storage.arrays import filled, zeros

ONES = filled([byte.bit_count() for byte in range(256)], "B")


class Sharing:
    def __init__(self, encoder: Encoder, depth: int) -> None:
        self.encoder = encoder
        self.registry: Registry = encoder.registry
        self.lags = Lags(min(depth // 2, HELD_BITS - 2))
        self.wanted = zeros(RUN, "i")

    def begin(self, tick: int) -> None:
        """After the encoder's own `begin`, and before any viewer's turn."""
        registry, encoder = self.registry, self.encoder
        self.lags.begin(tick)
        position = 0
        while position < registry.renewed_count:
            count = 0
            while count < RUN and position < registry.renewed_count:
                index = self.wanted[count] = registry.renewed[position]
                marks = registry.marks[index]
                registry.marks[index] = marks & ~WANTED
                count += marks & WANTED != 0
                position += 1
            for at in range(-prefetch.AHEAD, count):
                if at + prefetch.AHEAD < count:
                    index = self.wanted[at + prefetch.AHEAD]
                    prefetch.prefetch_actor(
                        index, encoder.nodes, registry.version, registry.kind, registry.place, registry.plan
                    )
                if at >= 0:
                    self.offer(self.wanted[at], tick)
            encoder.pack_new()

    def offer(self, index: int, tick: int) -> None:
        registry, node = self.registry, structs.node_at(self.encoder.nodes, index)
        recent = node.recent
        recent = (recent << min(max(tick - node.made_at, 0), HELD_BITS - 1) | 1) & (1 << self.lags.usual_ticks) - 1
        node.made_at, node.recent, node.baseline = tick, recent, -1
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
        self.encoder.enqueue(index, index, baseline, mask)
