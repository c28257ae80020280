# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Sends one client the changes that it is owed: all of them if its budget allows, and else those that matter most.

A datagram is its tick, then records in the order of their slots. Each starts with the gap from the last slot and, in a
game with several classes, a bit that says whether a new class number follows.
"""

from __future__ import annotations

import numpy as np

from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.outbound import structs
from tickwire.replication.outbound.encoder import Encoder
from tickwire.replication.outbound.flags import (
    BUSY,
    HELD_BITS,
    MAX_RECORDS,
    MOVING,
    NEAR_BOOST,
    OWED,
    RUN,
    SLOT_BITS,
    WANTED,
)
from tickwire.replication.outbound.interest import Interest
from tickwire.replication.outbound.ledger import Ledger, Shipment
from tickwire.replication.outbound.outlet import Outlet
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.outbound.sharing import Sharing
from tickwire.replication.outbound.survey import Survey
from tickwire.replication.storage.arrays import grown, zeros
from tickwire.replication.wire import TICK_BITS, UPDATE

REST = -1
LEFT_OUT = -2
TYPICAL_HEADER_BITS = 6
REST_BITS = 3
MAX_HEADER_BITS = 160
DATAGRAM_COST_BYTES = 45
OWNER_BOOST = 16.0


class Updates:
    """Shared by all viewers, since it keeps nothing between them."""

    def __init__(self, survey: Survey, sharing: Sharing, class_bits: int, depth: int) -> None:
        self.survey, self.sharing, self.class_bits, self.depth = survey, sharing, class_bits, depth
        self.registry: Registry = sharing.registry
        self.encoder: Encoder = sharing.encoder
        self.writer = BitWriter()
        self.capacity = 0
        self.chosen, self.scores = zeros(0, "i"), zeros(0, "d")
        """For each slot that is due: the number of a node, REST or LEFT_OUT; and its place in the queue."""
        self.unshared = zeros(RUN, "i")
        self.large: list[tuple[int, bytes]] = []
        self.records = self.record_bits = self.deferred = 0

    def choose(self, ledger: Ledger, interest: Interest, budget_bytes: int, tick: int) -> bool:
        """Fill `chosen`. Return whether everything fits."""
        count = self.survey.due_count
        if count > self.capacity:
            self.capacity = 2 * count
            self.chosen, self.scores = grown(self.chosen, self.capacity), grown(self.scores, self.capacity)
        if budget_bytes <= 0:
            self.postpone(ledger, tick)
            return False
        budget_bits = 8 * (budget_bytes - DATAGRAM_COST_BYTES * (budget_bytes // 1000))
        bits = first = 0
        while first < count and bits <= budget_bits:
            bits += self.prepare(ledger, first, min(first + RUN, count), ledger.lags is not None)
            first += RUN
        if bits <= budget_bits or count == 1:
            return True
        self.postpone(ledger, tick)
        self.score(ledger, interest, tick)
        order = np.argsort(np.asarray(self.scores)[:count], kind="stable").astype(np.int64).data
        bits = 0
        for rank in range(count):
            if bits < budget_bits:
                bits += self.prepare(ledger, order[rank], order[rank] + 1, False)  # Now every bit counts.
            else:
                self.chosen[order[rank]] = LEFT_OUT
                self.deferred += 1
        return False

    def prepare(self, ledger: Ledger, first: int, end: int, may_share: bool) -> int:
        """Find or pack the records for at most RUN positions, and return about how many bits they take."""
        registry, encoder, survey = self.registry, self.encoder, self.survey
        shares, holdings, tick = self.sharing.shares, ledger.holdings, encoder.tick
        count, bits, wanted = 0, (end - first) * TYPICAL_HEADER_BITS, WANTED * may_share
        for position in range(first, end):
            slot = survey.due[position]
            if not ledger.flags[slot] & OWED:
                self.chosen[position] = REST
                bits += REST_BITS
                continue
            index, holding = ledger.index[slot], structs.holding_at(holdings, slot)
            registry.marks[index] |= wanted
            share = structs.share_at(shares, index)
            if may_share and share.tick == tick and share.node >= 0:
                node = structs.node_at(encoder.nodes, share.node)
                back, held = holding.acked - node.baseline, holding.held
                if 0 <= back < HELD_BITS and held >> back & 1 and node.mask == registry.masks[holding.view]:
                    self.chosen[position] = share.node
                    bits += node.bits
                    continue
            self.unshared[count] = position
            count += 1
        return bits + self.prepare_own(ledger, count)

    def prepare_own(self, ledger: Ledger, count: int) -> int:
        """For the first `count` of `unshared`, take the changes since the client's newest baseline."""
        registry, encoder, bits = self.registry, self.encoder, 0
        for at in range(count):
            position = self.unshared[at]
            slot = self.survey.due[position]
            index, holding = ledger.index[slot], structs.holding_at(ledger.holdings, slot)
            baseline = holding.acked
            behind = registry.version[index] - baseline
            if not behind:  # A packet that was given up for lost has been made good since.
                ledger.flags[slot] = MOVING
                self.chosen[position] = LEFT_OUT
                continue
            if baseline < 0 or behind >= self.depth:
                baseline = -1 - registry.kept(holding.view)
            self.chosen[position] = encoder.ask(index, baseline, registry.masks[holding.view])
        encoder.pack_new()
        for at in range(count):
            number = self.chosen[self.unshared[at]]
            bits += encoder.nodes[number].bits if number >= 0 else 0
        return bits

    def postpone(self, ledger: Ledger, tick: int) -> None:
        """Note since when the slots that are owed have waited."""
        for position in range(self.survey.due_count):
            if ledger.flags[self.survey.due[position]] & OWED:
                ledger.owe(self.survey.due[position], tick)

    def score(self, ledger: Ledger, interest: Interest, tick: int) -> None:
        """Lowest first. Waiting multiplies everything else, so nothing starves."""
        registry, survey = self.registry, self.survey
        furthest = 1e-18
        for position in range(survey.due_count):
            self.scores[position] = interest.remoteness(ledger.index[survey.due[position]])
            furthest = max(furthest, self.scores[position])
        for position in range(survey.due_count):
            slot = survey.due[position]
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
        registry, survey, writer, arena = self.registry, self.survey, self.writer, self.encoder.arena
        nodes, holdings = self.encoder.nodes, ledger.holdings
        room_bits = 8 * outlet.payload_bytes - MAX_HEADER_BITS
        writer.reserve(8 * outlet.payload_bytes)
        shipment = None
        spent = last_slot = last_kind = records = record_bits = at = cargo_end = 0
        for position in range(survey.due_count):
            number, slot = self.chosen[position], survey.due[position]
            if number == LEFT_OUT:
                continue
            holding = structs.holding_at(holdings, slot)
            ledger.flags[slot] = 0
            if number == REST:
                kind, version, bits = registry.kind[ledger.index[slot]], -1 - holding.sent, 0
            else:
                node = structs.node_at(nodes, number)
                kind, version, bits = node.kind, node.version, node.bits
                holding.sent = version
                node.copies += 1
                if registry.smooth[kind]:
                    ledger.version_tick[slot] = node.made_at
                    # A record that is older than its interval says by itself that the actor rests.
                    ledger.flags[slot] = MOVING if tick - node.made_at < registry.interval[node.index] else 0
                records += 1
                record_bits += bits
                if bits + TICK_BITS > room_bits:
                    ledger.flags[slot] |= BUSY
                    self.large.append((slot, self.alone(node, slot, tick)))
                    continue
            if at == cargo_end or 32 * writer.count + writer.pending_bits + bits > room_bits:
                spent += self.ship(shipment, at, outlet)
                shipment = ledger.new_shipment(tick)
                at, cargo_end = shipment.start, shipment.start + MAX_RECORDS
                writer.put_wide(tick, TICK_BITS)
                last_slot, last_kind = -1, 0
            mark, mark_bits = self.class_mark(kind, last_kind), self.class_mark_bits(kind, last_kind)
            if number == REST:
                writer.put_rest(slot - last_slot, mark, mark_bits, tick - ledger.version_tick[slot] + 1)
            else:
                writer.put_record(slot - last_slot, mark, mark_bits, arena, node.start, bits)
            last_slot, last_kind = slot, kind
            ledger.cargo[at] = version << SLOT_BITS | slot
            at += 1
        self.records += records
        self.record_bits += record_bits
        return spent + self.ship(shipment, at, outlet)

    def class_mark(self, kind: int, last_kind: int) -> int:
        return (1 | kind << 1) * (kind != last_kind)

    def class_mark_bits(self, kind: int, last_kind: int) -> int:
        return 1 + self.class_bits if kind != last_kind else min(self.class_bits, 1)

    def ship(self, shipment: Shipment | None, end: int, outlet: Outlet) -> int:
        if shipment is None:
            return 0
        shipment.end = end
        data = self.writer.take()
        outlet.send_state(data, shipment)
        return len(data) + DATAGRAM_COST_BYTES

    def alone(self, node: structs.Node, slot: int, tick: int) -> bytes:
        writer = BitWriter()
        writer.reserve(node.bits + 2 * MAX_HEADER_BITS)
        writer.put(UPDATE, 8)
        writer.put_wide(tick, TICK_BITS)
        mark, mark_bits = self.class_mark(node.kind, 0), self.class_mark_bits(node.kind, 0)
        writer.put_record(slot + 1, mark, mark_bits, self.encoder.arena, node.start, node.bits)
        return writer.take()
