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
from tickwire.replication.outbound import structs
from tickwire.replication.outbound.capture import Capture
from tickwire.replication.outbound.flags import PART_BITS
from tickwire.replication.outbound.meter import Meter
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage import memory
from tickwire.replication.storage.arrays import grown, zeros
from tickwire.replication.storage.layout import HEADER

WAYS = 8
AHEAD = 8
"""By how many records the fetching of memory leads the packing."""


class Encoder:
    """A record is asked for, and has its bits after the next `pack_new`. So the waits for memory overlap."""

    def __init__(self, registry: Registry, captures: list[Capture]) -> None:
        self.registry, self.captures = registry, captures
        self.arena = BitWriter()
        self.tick = 0
        self.store: memory.Store = {}
        self.node_capacity = 256
        self.nodes = structs.nodes(self.store, self.node_capacity)
        self.node_end = self.packed_end = 0
        self.ways = zeros(0, "i")
        """WAYS for each index: where its nodes may be. What is left from earlier ticks fails the comparison."""
        self.way_capacity = 0
        self.packed = 0
        self.meter: Meter | None = None

    def begin(self, tick: int) -> None:
        if self.meter is not None:
            self.meter.settle(self.nodes, self.packed_end)
        self.tick = tick
        self.packed += self.packed_end
        self.node_end = self.packed_end = 0
        self.arena.reset()
        if self.way_capacity < self.registry.capacity:
            self.way_capacity = self.registry.capacity
            self.ways = grown(self.ways, self.way_capacity * WAYS)

    def ask(self, index: int, baseline: int, mask: int) -> int:
        """Return the number of a record's node, which another client may have asked for before."""
        # Clients' baselines are neighbours, so they fall in different ways. A clash only costs packing again.
        way = index * WAYS + (baseline + mask + (mask >> 3) + (mask >> 7) & WAYS - 1)
        if self.ways[way] < self.node_end:
            node = structs.node_at(self.nodes, self.ways[way])
            if node.index == index and node.baseline == baseline and node.mask == mask:
                return self.ways[way]
        self.ways[way] = self.node_end
        return self.add(index, baseline, mask)

    def add(self, index: int, baseline: int, mask: int) -> int:
        """As `ask`, for a record that nobody will look up."""
        if self.node_end == self.node_capacity:
            self.nodes = structs.nodes(self.store, 2 * self.node_capacity)
            self.node_capacity *= 2
        node = structs.node_at(self.nodes, self.node_end)
        node.index, node.baseline, node.mask, node.copies = index, baseline, mask, 0
        node.version, node.kind = self.registry.version[index], self.registry.kind[index]
        self.node_end += 1
        return self.node_end - 1

    def pack_new(self) -> None:
        for number in range(self.packed_end, min(self.packed_end + AHEAD, self.node_end)):
            self.fetch(structs.node_at(self.nodes, number))
        while self.packed_end < self.node_end:
            if self.packed_end + AHEAD < self.node_end:
                self.fetch(structs.node_at(self.nodes, self.packed_end + AHEAD))
            self.pack(structs.node_at(self.nodes, self.packed_end))
            self.packed_end += 1

    def fetch(self, node: structs.Node) -> None:
        """Find what packing a record will read, and start loading it."""
        capture: Capture = self.captures[node.kind]
        history, place = capture.history, self.registry.place[node.index]
        entry = node.entry = history.entry(place, node.version)
        base_entry = node.base_entry = history.entry(place, node.baseline) if node.baseline >= 0 else entry
        memory.fetch(history.words[entry * history.width])
        memory.fetch(history.words[(entry + 1) * history.width - 1])
        memory.fetch(history.words[base_entry * history.width])
        memory.fetch(history.words[(base_entry + 1) * history.width - 1])

    def pack(self, node: structs.Node) -> None:
        capture: Capture = self.captures[node.kind]
        history, shape, arena, meter = capture.history, capture.shape, self.arena, self.meter
        if meter is not None and meter.end + shape.part_count >= meter.capacity:
            meter.grow()
        if arena.capacity - arena.count < 3 * shape.word_count + 20:
            arena.reserve(96 * shape.word_count + 640)
        new, old = node.entry, node.base_entry
        new, old, baseline, mask = new * history.width, old * history.width, node.baseline, node.mask
        node.start, node.made_at = arena.count, history.words[new]
        if baseline >= 0:
            changed = 0
            for word in range(shape.word_count):
                differs = history.words[new + HEADER + word] != history.words[old + HEADER + word]
                changed |= differs << shape.part[word]
            if capture.insistent:
                # A part that changed and changed back need not travel, unless a listener wants every receipt.
                changed |= capture.changed_since(self.registry.place[node.index], baseline) & capture.insistent
            mask &= changed
            arena.put_heading(self.tick - node.made_at + 1, node.made_at - history.words[old], mask, shape.part_count)
        else:
            arena.put(3, 2)
            arena.put_count(self.tick - node.made_at + 1)
        for part in range(shape.part_count):
            if not mask >> part & 1:
                if baseline < 0:
                    arena.put((-1 - baseline >> part & 1) << 1, 2)
                continue
            if baseline < 0:
                arena.put(1, 1)
            began = 32 * arena.count + arena.pending_bits
            if shape.slot[part] >= 0:
                self.pack_object(capture, part, node.entry, node.base_entry if baseline >= 0 else -1)
            else:
                for word in range(HEADER + shape.first[part], HEADER + shape.first[part + 1]):
                    arena.put_word(history.words[new + word], history.words[old + word] if baseline >= 0 else 0)
            if meter is not None:
                meter.notes[meter.end] = (32 * arena.count + arena.pending_bits - began) << PART_BITS | part
                meter.end += 1
        if meter is not None:
            meter.notes[meter.end] = -1
            meter.end += 1
        node.bits = arena.align(node.start)

    def pack_object(self, capture: Capture, part: int, entry: int, base_entry: int) -> None:
        objects, count, slot = capture.history.objects, capture.shape.object_count, capture.shape.slot[part]
        old = objects[base_entry * count + slot] if base_entry >= 0 else None
        kind = capture.table.layout.parts[part].kind
        self.arena.put_bytes(edits.encode(kind, old, objects[entry * count + slot]))
        self.arena.reserve(70 * capture.shape.word_count + 400)
