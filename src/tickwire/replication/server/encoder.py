# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Turns an actor's newest version into the bits of a record.

A record depends only on the actor, the baseline, the mask and the references that `references` lets through, so
within a tick each is packed once and shared by all the clients that need it. It is laid out as:

    0   age   distance   mask   words        the changes since the version `distance` ticks before this one
    10  age                                  a rest mark: that version still holds
    11  age   for each part: 1 words | 00 (hidden) | 01 (keep)        the whole state

`age` is how many ticks ago the version was made.
"""

from __future__ import annotations

from typing import Any

from tickwire import native
from tickwire.replication import edits, structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.flags import PART_BITS, RUN, WAYS
from tickwire.replication.server.meter import Meter
from tickwire.replication.server.registry import Registry
from tickwire.session import prefetch
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.layout import HEADER

Edits = tuple[tuple[int, Any, Any], ...]
"""For each of some parts: its number, its wire form in the baseline or None, and its wire form now."""


class Encoder:
    """A record is asked for, and has its bits after the next `pack_new`. So the waits for memory overlap.

    The first nodes are the shared ones, by index. Those that single clients ask for follow.
    """

    def __init__(self, registry: Registry, captures: list[Capture]) -> None:
        self.registry, self.captures = registry, captures
        self.arena = BitWriter()
        self.tick = 0
        self.store: native.Store = {}
        self.shared_count = self.node_end = 0
        self.node_capacity = RUN
        self.nodes = structs.nodes(self.store, RUN)
        self.queue, self.queued = zeros(RUN, "i"), 0
        """The numbers of the nodes that wait to be packed."""
        self.ways = zeros(0, "i")
        """WAYS for each index: where its other nodes may be. What is left from earlier ticks fails the comparison."""
        self.filtered: dict[tuple[int, int, int, int, Edits], int] = {}
        self.edits: dict[int, Edits] = {}
        """The nodes of `ask_with`: their numbers by what was asked, and their edits by number."""
        self.packed = 0
        self.meter: Meter | None = None

    def begin(self, tick: int) -> None:
        if self.meter is not None:
            self.meter.settle(self.nodes)
        if self.shared_count < self.registry.capacity:
            self.node_capacity += self.registry.capacity - self.shared_count
            self.shared_count = self.registry.capacity
            self.nodes = structs.nodes(self.store, self.node_capacity)
            self.ways = zeros(self.shared_count * WAYS, "i")
        self.tick, self.node_end, self.queued = tick, self.shared_count, 0
        self.filtered, self.edits = {}, {}
        self.arena.reset()

    def ask(self, index: int, baseline: int, mask: int) -> int:
        """Return the number of a record's node, which another client may have asked for before."""
        # Clients' baselines are neighbours, so they fall in different ways. A clash only costs packing again.
        way = index * WAYS + (baseline + mask + (mask >> 3) + (mask >> 7) & WAYS - 1)
        number = self.ways[way]
        if self.shared_count <= number < self.node_end:
            node = structs.node_at(self.nodes, number)
            is_alike = node.index == index and node.baseline == baseline and node.mask == mask
            if is_alike and node.version == self.registry.version[index]:
                return number
        number = self.ways[way] = self.add(index, baseline, mask)
        return number

    def ask_with(self, index: int, baseline: int, mask: int, forms: Edits) -> int:
        """As `ask`, where `forms` stand in for the history's objects. They cover each referring part in `mask`."""
        if not forms:
            return self.ask(index, baseline, mask)
        key = index, self.registry.version[index], baseline, mask, forms
        number = self.filtered.setdefault(key, self.node_end)
        if number == self.node_end:
            self.edits[number] = forms
            self.add(index, baseline, mask)
        return number

    def add(self, index: int, baseline: int, mask: int) -> int:
        if self.node_end == self.node_capacity:
            self.node_capacity += self.node_capacity - self.shared_count
            self.nodes = structs.nodes(self.store, self.node_capacity)
        number = self.node_end
        self.node_end += 1
        self.enqueue(number, index, baseline, mask)
        return number

    def enqueue(self, number: int, index: int, baseline: int, mask: int) -> None:
        """At most RUN between two calls of `pack_new`."""
        node = structs.node_at(self.nodes, number)
        node.index, node.baseline, node.mask, node.copies = index, baseline, mask, 0
        node.version, node.kind = self.registry.version[index], self.registry.kind[index]
        self.queue[self.queued] = number
        self.queued += 1

    def pack_new(self) -> None:
        count, self.queued = self.queued, 0
        for position in range(-prefetch.AHEAD, count):
            if position + prefetch.AHEAD < count:
                self.locate(structs.node_at(self.nodes, self.queue[position + prefetch.AHEAD]))
            if position >= 0:
                self.pack(self.queue[position])
        self.packed += count

    def locate(self, node: structs.Node) -> None:
        """Find what packing a record will read, and start loading it."""
        capture: Capture = self.captures[node.kind]
        history, place = capture.history, self.registry.place[node.index]
        entry = node.entry = history.entry(place, node.version)
        base_entry = node.base_entry = history.entry(place, node.baseline) if node.baseline >= 0 else entry
        prefetch.prefetch_versions(history, entry, base_entry)

    def pack(self, number: int) -> None:
        node = structs.node_at(self.nodes, number)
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
            if self.edits and number in self.edits:
                changed |= self.registry.referring[node.kind]
            mask &= changed
            arena.put_heading(self.tick - node.made_at + 1, node.made_at - history.words[old], mask, shape.part_count)
            if meter is None and not shape.object_count:
                arena.put_changes(history, shape, new + HEADER, old + HEADER, mask)
                mask = 0
        else:
            arena.put(3, 2)
            arena.put_count(self.tick - node.made_at + 1)
        for part in range(shape.part_count if mask or baseline < 0 else 0):
            if not mask >> part & 1:
                if baseline < 0:
                    arena.put((-1 - baseline >> part & 1) << 1, 2)
                continue
            if baseline < 0:
                arena.put(1, 1)
            began = 32 * arena.count + arena.pending_bits
            if shape.slot[part] < 0:
                for word in range(HEADER + shape.first[part], HEADER + shape.first[part + 1]):
                    arena.put_word(history.words[new + word], history.words[old + word] if baseline >= 0 else 0)
            elif self.registry.referring[node.kind] >> part & 1:
                self.pack_filtered(capture, part, self.edits[number])
            else:
                self.pack_object(capture, part, node.entry, node.base_entry if baseline >= 0 else -1)
            if meter is not None:
                meter.notes[meter.end] = (32 * arena.count + arena.pending_bits - began) << PART_BITS | part
                meter.end += 1
        if meter is not None:
            meter.notes[meter.end] = -1 - number
            meter.end += 1
        node.bits = arena.align(node.start)

    def pack_rest(self, made_at: int) -> int:
        """Add a rest mark to the arena, and return its bits."""
        start = self.arena.count
        self.arena.reserve(128)
        self.arena.put(1, 2)
        self.arena.put_count(self.tick - made_at + 1)
        return self.arena.align(start)

    def pack_object(self, capture: Capture, part: int, entry: int, base_entry: int) -> None:
        objects, count, slot = capture.history.objects, capture.shape.object_count, capture.shape.slot[part]
        old = objects[base_entry * count + slot] if base_entry >= 0 else None
        self.pack_edit(capture, part, old, objects[entry * count + slot])

    def pack_filtered(self, capture: Capture, part: int, forms: Edits) -> None:
        for number, old, new in forms:
            if number == part:
                self.pack_edit(capture, part, old, new)

    def pack_edit(self, capture: Capture, part: int, old: Any, new: Any) -> None:
        self.arena.put_bytes(edits.encode(capture.table.layout.parts[part].kind, old, new))
        self.arena.reserve(70 * capture.shape.word_count + 400)
