# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Turns an actor's newest version into the bits of a record.

A record depends only on the actor, the baseline and the mask, so within a tick each is packed once and shared by all
the clients that need it. It is laid out as:

    0   age   distance   mask   words        the changes since the version `distance` ticks before this one
    10  age                                  a rest mark: that version still holds
    11  age   for each part: 1 words | 00 (hidden) | 01 (keep)        the whole state

`age` is how many ticks ago the version was made.
"""

from __future__ import annotations

from tickwire.replication import edits
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.outbound.capture import Capture
from tickwire.replication.outbound.flags import BITS, COPIES, MADE_AT, PART_BITS, RUN, START, WANT
from tickwire.replication.outbound.meter import Meter
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage import cache
from tickwire.replication.storage.arrays import Array, grown, zeros
from tickwire.replication.storage.layout import HEADER

NODE = 7
"""Words in a node: its index, baseline, mask, first word in the arena, bits, the version's tick, copies made."""
WAYS = 8
AHEAD = 8
"""By how many records the fetching of memory leads the packing."""


class Encoder:
    def __init__(self, registry: Registry, captures: list[Capture]) -> None:
        self.registry, self.captures = registry, captures
        self.arena = BitWriter()
        self.tick = 0
        self.node_capacity = 1024 * NODE
        self.nodes = zeros(self.node_capacity, "q")
        self.node_end = 0
        self.ways = zeros(0, "i")
        """WAYS for each index: where its nodes may be. What is left from earlier ticks fails the comparison."""
        self.way_capacity = 0
        self.wanted = zeros(WANT * RUN, "q")
        self.cold = True
        """Whether the last batch had to pack many of its records, rather than find them."""
        self.packed = 0
        self.meter: Meter | None = None

    def begin(self, tick: int) -> None:
        if self.meter is not None:
            self.meter.settle(self.nodes, self.node_end, NODE, BITS, COPIES)
        self.tick = tick
        self.packed += self.node_end // NODE
        self.node_end = 0
        self.arena.reset()
        if self.way_capacity < self.registry.capacity:
            self.way_capacity = self.registry.capacity
            self.ways = grown(self.ways, self.way_capacity * WAYS)

    def record(self, index: int, baseline: int, mask: int) -> int:
        """Return the node of a record. For the whole state, `baseline` is -1 less the mask of the parts to keep."""
        # Clients' baselines are neighbours, so they fall in different ways. A clash only costs packing again.
        way = index * WAYS + (baseline + mask + (mask >> 3) + (mask >> 7) & WAYS - 1)
        node = self.ways[way]
        is_current = node < self.node_end and self.nodes[node] == index
        if is_current and self.nodes[node + 1] == baseline and self.nodes[node + 2] == mask:
            return node
        return self.add(way, index, baseline, mask)

    def add(self, way: int, index: int, baseline: int, mask: int) -> int:
        node = self.node_end
        if node + NODE > self.node_capacity:
            self.node_capacity *= 2
            self.nodes = grown(self.nodes, self.node_capacity)
        self.node_end += NODE
        self.ways[way] = node
        self.nodes[node], self.nodes[node + 1], self.nodes[node + 2] = index, baseline, mask
        self.nodes[node + START] = self.arena.count
        self.nodes[node + MADE_AT] = self.pack(self.captures[self.registry.kind[index]], index, baseline, mask)
        self.nodes[node + BITS] = self.arena.align() - 32 * self.nodes[node + START]
        self.nodes[node + COPIES] = 0
        return node

    def record_batch(self, count: int, answers: Array[int]) -> int:
        """Turn the first `count` of `wanted` into their nodes, in `answers`. Return the bits of them all."""
        node_end, bits = self.node_end, 0
        for position in range(-AHEAD, count):
            if self.cold and position + AHEAD < count:
                at = WANT * (position + AHEAD)
                self.fetch(self.wanted[at], self.wanted[at + 1])
            if position >= 0:
                at = WANT * position
                node = self.record(self.wanted[at], self.wanted[at + 1], self.wanted[at + 2])
                answers[self.wanted[at + 3]] = node
                bits += self.nodes[node + BITS]
        self.cold = (self.node_end - node_end) * 16 > count * NODE
        return bits

    def fetch(self, index: int, baseline: int) -> None:
        """Start loading what packing a record will read."""
        capture: Capture = self.captures[self.registry.kind[index]]
        history, place = capture.history, self.registry.place[index]
        new = (self.registry.version[index] % history.depth * history.capacity + place) * history.width
        old = (max(baseline, 0) % history.depth * history.capacity + place) * history.width
        cache.fetch(self.ways[index * WAYS])
        cache.fetch(history.words[new])
        cache.fetch(history.words[new + history.width - 1])
        cache.fetch(history.words[old])
        cache.fetch(history.words[old + history.width - 1])

    def size_bits(self, node: int) -> int:
        return self.nodes[node + BITS]

    def tick_of(self, node: int) -> int:
        return self.nodes[node + MADE_AT]

    def copy(self, node: int, writer: BitWriter) -> None:
        """The writer must have room."""
        self.nodes[node + COPIES] += 1
        writer.append(self.arena, self.nodes[node + START], self.nodes[node + BITS])

    def pack(self, capture: Capture, index: int, baseline: int, mask: int) -> int:
        history, shape, arena, meter = capture.history, capture.shape, self.arena, self.meter
        if meter is not None and meter.end + shape.part_count >= meter.capacity:
            meter.grow()
        place = self.registry.place[index]
        entry = self.registry.version[index] % history.depth * history.capacity + place
        new = entry * history.width
        tick = history.words[new]
        if arena.capacity - arena.count < 3 * shape.word_count + 20:
            arena.reserve(96 * shape.word_count + 640)
        base_entry = old = keep = 0
        if baseline >= 0:
            base_entry = baseline % history.depth * history.capacity + place
            old = base_entry * history.width
            changed = 0
            for word in range(shape.word_count):
                differs = history.words[new + HEADER + word] != history.words[old + HEADER + word]
                changed |= differs << shape.part[word]
            # A part that changed and changed back need not travel, unless a listener wants every receipt.
            for part in range(shape.part_count if capture.insistent else 0):
                differs = capture.changed_at[place * shape.part_count + part] > baseline
                changed |= differs << part & capture.insistent
            mask &= changed
            arena.put_heading(self.tick - tick + 1, tick - history.words[old], mask, shape.part_count)
        else:
            keep = -1 - baseline
            arena.put(3, 2)
            arena.put_count(self.tick - tick + 1)
        for part in range(shape.part_count):
            if not mask >> part & 1:
                if baseline < 0:
                    arena.put((keep >> part & 1) << 1, 2)
                continue
            if baseline < 0:
                arena.put(1, 1)
            began = 32 * arena.count + arena.pending_bits
            if shape.slot[part] >= 0:
                self.pack_object(capture, part, entry, base_entry if baseline >= 0 else -1)
            else:
                for word in range(HEADER + shape.first[part], HEADER + shape.first[part + 1]):
                    arena.put_word(history.words[new + word], history.words[old + word] if baseline >= 0 else 0)
            if meter is not None:
                meter.notes[meter.end] = (32 * arena.count + arena.pending_bits - began) << PART_BITS | part
                meter.end += 1
        if meter is not None:
            meter.notes[meter.end] = -1 - self.registry.kind[index]
            meter.end += 1
        return tick

    def pack_object(self, capture: Capture, part: int, entry: int, base_entry: int) -> None:
        objects, count, slot = capture.history.objects, capture.shape.object_count, capture.shape.slot[part]
        old = objects[base_entry * count + slot] if base_entry >= 0 else None
        kind = capture.table.layout.parts[part].kind
        self.arena.put_bytes(edits.encode(kind, old, objects[entry * count + slot]))
        self.arena.reserve(70 * capture.shape.word_count + 400)
