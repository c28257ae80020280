# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Sends one client the changes that it is owed: all of them if its budget allows, and else those that matter most.

A datagram is its tick, then records in the order of their slots. Each starts with the gap from the last slot and, in a
game with several classes, a bit that says whether a new class number follows.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.outbound.encoder import Encoder
from tickwire.replication.outbound.flags import (
    BITS,
    BUSY,
    COPIES,
    MADE_AT,
    MAX_RECORDS,
    MOVING,
    NEAR_BOOST,
    OWED,
    RUN,
    START,
    WANT,
)
from tickwire.replication.outbound.interest import Interest
from tickwire.replication.outbound.ledger import Ledger, Shipment
from tickwire.replication.outbound.outlet import Outlet
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage.arrays import grown, zeros
from tickwire.replication.wire import TICK_BITS, UPDATE
from tickwire.schema.when import AUDIENCES, INITIAL

REST = -1
LEFT_OUT = -2
TYPICAL_HEADER_BITS = 6
MAX_HEADER_BITS = 160
DATAGRAM_COST_BYTES = 45
OWNER_BOOST = 16.0


class Updates:
    """Shared by all viewers, since it keeps nothing between them."""

    def __init__(self, registry: Registry, encoder: Encoder, class_bits: int, depth: int) -> None:
        self.registry, self.encoder, self.class_bits, self.depth = registry, encoder, class_bits, depth
        self.writer = BitWriter()
        self.capacity = self.count = 0
        self.slots, self.nodes, self.scores = zeros(0, "i"), zeros(0, "q"), zeros(0, "d")
        self.leaving: list[int] = []
        self.large: list[tuple[int, bytes]] = []
        self.records = self.record_bits = self.deferred = 0

    def survey(self, ledger: Ledger, interest: Interest, tick: int) -> None:
        """Go through what the client holds: stamp it, and list what is `leaving` and what is owed."""
        registry = self.registry
        if ledger.capacity > self.capacity:
            self.capacity = ledger.capacity
            self.slots, self.nodes = grown(self.slots, self.capacity), grown(self.nodes, self.capacity)
            self.scores = grown(self.scores, self.capacity)
        stamp, regrouped, stirring = registry.last_stamp, interest.regrouped, 0
        for slot in range(ledger.top):
            index = ledger.index[slot]
            if index < 0:
                continue
            # Most actors pass this, which is much quicker than the whole judgement.
            is_near = registry.stamp[index] == stamp - 1 or not registry.stay[registry.kind[index]]
            registry.stamp[index] = stamp
            if (registry.special[index] or not is_near) and not interest.relevant(index, True):
                self.leaving.append(slot)
                continue
            # Most slots of a quiet world end here, and a branch for each would be mispredicted.
            self.slots[stirring] = slot
            stirring += (ledger.seen[slot] != registry.version[index]) | (ledger.flags[slot] != 0) | regrouped
        self.sift(ledger, interest, stirring, tick)

    def sift(self, ledger: Ledger, interest: Interest, stirring: int, tick: int) -> None:
        """Of the first `stirring` of `slots`, keep those that are due a record or a rest mark."""
        registry, regrouped = self.registry, interest.regrouped
        count = pending = 0
        for position in range(stirring):
            slot = self.slots[position]
            index, flags = ledger.index[slot], ledger.flags[slot]
            if regrouped:
                ledger.seen[slot] = -1
            if flags & BUSY:
                continue
            version, plan = registry.version[index], registry.plan[index]
            if ledger.view[slot] == plan * AUDIENCES and not registry.conditional[plan]:
                ledger.seen[slot] = version
                flags = ledger.flags[slot] = flags | OWED * (version != ledger.sent[slot])
            elif ledger.seen[slot] != version:
                if not self.review(ledger, interest, slot, index, tick):
                    continue
                flags = ledger.flags[slot]
            if not flags & OWED:
                if not (flags and registry.smooth[registry.kind[index]]):
                    ledger.flags[slot] = 0
                    continue
                pending = 1
                if tick - ledger.version_tick[slot] < registry.interval[index]:
                    continue
            self.slots[count] = slot
            count += 1
        self.count = count
        ledger.restless = pending != 0 or count > 0

    def review(self, ledger: Ledger, interest: Interest, slot: int, index: int, tick: int) -> bool:
        """See what a new version means to this client, where conditions apply. False if the slot must sit this out."""
        registry = self.registry
        version, plan, old_view = registry.version[index], registry.plan[index], ledger.view[slot]
        view = plan * AUDIENCES + (interest.audience(index) if registry.conditional[plan] else 0)
        mask = registry.masks[view]
        if mask != registry.masks[old_view] or self.kept(view) != self.kept(old_view):
            if version == ledger.sent[slot]:
                # One version must never reach a client in two forms, so ask for a new one.
                actor: Any = registry.actors[index]
                actor._table.mark(actor._row, True)
                ledger.seen[slot] = -1
                return False
            ledger.acked[slot] = -1
            ledger.since[slot] = max(ledger.since[slot], tick)
            ledger.flags[slot] |= OWED
        elif version != ledger.sent[slot] and self.shows(index, ledger.sent[slot], mask):
            ledger.flags[slot] |= OWED
        ledger.view[slot], ledger.seen[slot] = view, version
        return True

    def kept(self, view: int) -> int:
        """The parts that a client keeps from the spawn."""
        return self.registry.masks[view + INITIAL] & ~self.registry.masks[view]

    def postpone(self, ledger: Ledger, tick: int) -> None:
        """Note since when the slots that are owed have waited."""
        for position in range(self.count):
            if ledger.flags[self.slots[position]] & OWED:
                ledger.owe(self.slots[position], tick)

    def shows(self, index: int, since_version: int, mask: int) -> bool:
        """Whether any of the parts in `mask` changed after a version."""
        capture = self.encoder.captures[self.registry.kind[index]]
        parts = capture.shape.part_count
        for part in range(parts):
            if mask >> part & 1 and capture.changed_at[self.registry.place[index] * parts + part] > since_version:
                return True
        return False

    def prepare(self, ledger: Ledger, first: int, end: int) -> int:
        """Pack the records for at most RUN positions, and return about how many bits they take."""
        encoder, registry, depth = self.encoder, self.registry, self.depth
        count = bits = 0
        for position in range(first, end):
            slot = self.slots[position]
            if not ledger.flags[slot] & OWED:
                self.nodes[position] = REST
                bits += TYPICAL_HEADER_BITS + 3
                continue
            index, baseline, view = ledger.index[slot], ledger.acked[slot], ledger.view[slot]
            behind = registry.version[index] - baseline
            if not behind:  # A packet that was given up for lost has been made good since.
                ledger.flags[slot] = MOVING
                self.nodes[position] = LEFT_OUT
                continue
            if baseline < 0 or behind >= depth:
                baseline = -1 - self.kept(view)
            at = WANT * count
            encoder.wanted[at], encoder.wanted[at + 1] = index, baseline
            encoder.wanted[at + 2], encoder.wanted[at + 3] = registry.masks[view], position
            count += 1
        return bits + count * TYPICAL_HEADER_BITS + encoder.record_batch(count, self.nodes)

    def choose(self, ledger: Ledger, interest: Interest, budget_bytes: int, tick: int) -> bool:
        """Fill `nodes` for what is to be sent. Return whether everything fits."""
        if budget_bytes <= 0:
            self.postpone(ledger, tick)
            return False
        budget_bits = 8 * (budget_bytes - DATAGRAM_COST_BYTES * (budget_bytes // 1000))
        bits = first = 0
        while first < self.count and bits <= budget_bits:
            bits += self.prepare(ledger, first, min(first + RUN, self.count))
            first += RUN
        if bits <= budget_bits or self.count == 1:
            return True
        self.postpone(ledger, tick)
        self.score(ledger, interest, tick)
        order = np.argsort(np.asarray(self.scores)[: self.count], kind="stable").astype(np.int64).data
        bits = 0
        for rank in range(self.count):
            if bits < budget_bits:
                bits += self.prepare(ledger, order[rank], order[rank] + 1)
            else:
                self.nodes[order[rank]] = LEFT_OUT
                self.deferred += 1
        return False

    def score(self, ledger: Ledger, interest: Interest, tick: int) -> None:
        """Lowest first. Waiting multiplies everything else, so nothing starves."""
        registry = self.registry
        furthest = 1e-18
        for position in range(self.count):
            self.scores[position] = interest.remoteness(ledger.index[self.slots[position]])
            furthest = max(furthest, self.scores[position])
        for position in range(self.count):
            slot = self.slots[position]
            index = ledger.index[slot]
            nearness = 1 - self.scores[position] / furthest
            nearness *= nearness
            urgency = registry.weight[index] * (1 + NEAR_BOOST * nearness * nearness)
            if interest.is_local(registry.owner[index]):
                urgency *= OWNER_BOOST
            since = ledger.waiting_since[slot] if ledger.flags[slot] & OWED else ledger.version_tick[slot]
            self.scores[position] = -urgency * (tick - since + 1)

    def send(self, ledger: Ledger, outlet: Outlet, tick: int) -> int:
        """Send what `choose` chose, and return the bytes that it cost. Oversized records are left in `large`."""
        registry, encoder, writer, arena = self.registry, self.encoder, self.writer, self.encoder.arena
        room_bits = 8 * outlet.payload_bytes - MAX_HEADER_BITS
        writer.reserve(8 * outlet.payload_bytes)
        shipment = None
        spent = last_slot = last_kind = records = record_bits = at = cargo_end = 0
        for position in range(self.count):
            node, slot = self.nodes[position], self.slots[position]
            if node == LEFT_OUT:
                continue
            index = ledger.index[slot]
            kind = registry.kind[index]
            bits = 0
            if node == REST:
                ledger.flags[slot] = 0
                version = -1 - ledger.sent[slot]
            else:
                bits = encoder.nodes[node + BITS]
                version = ledger.sent[slot] = registry.version[index]
                encoder.nodes[node + COPIES] += 1
                ledger.flags[slot] = 0
                if registry.smooth[kind]:
                    made_at = ledger.version_tick[slot] = encoder.nodes[node + MADE_AT]
                    # A record that is older than its interval says by itself that the actor rests.
                    ledger.flags[slot] = MOVING if tick - made_at < registry.interval[index] else 0
                records += 1
                record_bits += bits
                if bits + TICK_BITS > room_bits:
                    ledger.flags[slot] |= BUSY
                    self.large.append((slot, self.alone(node, slot, kind, tick)))
                    continue
            if at == cargo_end or 32 * writer.count + writer.pending_bits + bits > room_bits:
                spent += self.ship(shipment, at, outlet)
                shipment = ledger.new_shipment(tick)
                at, cargo_end = shipment.start, shipment.start + MAX_RECORDS
                writer.put_wide(tick, TICK_BITS)
                last_slot, last_kind = -1, 0
            mark = (1 | kind << 1) * (kind != last_kind)
            mark_bits = 1 + self.class_bits if mark else self.class_bits > 0
            if node == REST:
                writer.put_rest(slot - last_slot, mark, mark_bits, tick - ledger.version_tick[slot] + 1)
            else:
                writer.put_record(slot - last_slot, mark, mark_bits, arena, encoder.nodes[node + START], bits)
            last_slot, last_kind = slot, kind
            ledger.cargo_slots[at], ledger.cargo_versions[at] = slot, version
            at += 1
        self.records += records
        self.record_bits += record_bits
        return spent + self.ship(shipment, at, outlet)

    def ship(self, shipment: Shipment | None, end: int, outlet: Outlet) -> int:
        if shipment is None:
            return 0
        shipment.end = end
        data = self.writer.take()
        outlet.send_state(data, shipment)
        return len(data) + DATAGRAM_COST_BYTES

    def alone(self, node: int, slot: int, kind: int, tick: int) -> bytes:
        writer = BitWriter()
        writer.reserve(self.encoder.size_bits(node) + 2 * MAX_HEADER_BITS)
        writer.put(UPDATE, 8)
        writer.put_wide(tick, TICK_BITS)
        mark, mark_bits = (1 | kind << 1, 1 + self.class_bits) if kind else (0, min(self.class_bits, 1))
        start, bits = self.encoder.nodes[node + START], self.encoder.nodes[node + BITS]
        writer.put_record(slot + 1, mark, mark_bits, self.encoder.arena, start, bits)
        return writer.take()
