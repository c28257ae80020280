# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Sends one client the changes that it is owed: all of them if its budget allows, and else those that matter most.

A datagram is its tick, then records in the order of their slots.
"""

from __future__ import annotations

import numpy as np

from tickwire import native
from tickwire.replication import structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.flags import (
    BUSY,
    DATAGRAM_COST_BYTES,
    HELD_BITS,
    MAX_HEADER_BITS,
    MAX_RECORDS,
    MOVING,
    NEAR_BOOST,
    OWED,
    RUN,
    SLOT_BITS,
    WAYS,
)
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.outlet import Outlet
from tickwire.replication.server.references import ReferenceFilter
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.server.sharing import Sharing
from tickwire.replication.wire import TICK_BITS, UPDATE
from tickwire.session import prefetch
from tickwire.world.storage.arrays import zeros

REST = -1
LEFT_OUT = -2
TYPICAL_HEADER_BITS = 6
REST_BITS = 3
OWNER_BOOST = 16.0


class Updates:
    """Shared by all viewers, since it keeps nothing between them."""

    def __init__(self, scan: ChangeScan, sharing: Sharing, class_bits: int, depth: int) -> None:
        self.scan, self.sharing, self.class_bits, self.depth = scan, sharing, class_bits, depth
        self.registry: Registry = sharing.registry
        self.encoder: Encoder = sharing.encoder
        self.writer = BitWriter()
        self.capacity = 0
        self.store: native.Store = {}
        self.chosen, self.scores = native.ints(self.store, "chosen", 0), zeros(0, "d")
        """For each slot that is due: the number of a node, REST or LEFT_OUT; and its place in the queue."""
        self.rows = structs.records(self.store, 0)
        self.upcoming: Ledger | None = None
        """Of the viewer whose turn is next."""
        self.unshared = zeros(RUN, "i")
        self.large: list[tuple[int, bytes]] = []
        self.records = self.record_bits = self.deferred = 0

    def choose(
        self, ledger: Ledger, interest: Interest, references: ReferenceFilter, budget_bytes: int, tick: int
    ) -> bool:
        """Fill `chosen`. Return whether everything fits."""
        count = self.scan.due_count
        if count > self.capacity:
            self.capacity = 2 * count
            self.chosen, self.scores = native.ints(self.store, "chosen", self.capacity), zeros(self.capacity, "d")
            self.rows = structs.records(self.store, self.capacity)
        if budget_bytes <= 0:
            self.postpone(ledger, tick)
            return False
        budget_bits = 8 * (budget_bytes - DATAGRAM_COST_BYTES * (budget_bytes // 1000))
        bits = first = 0
        while first < count and bits <= budget_bits:
            bits += self.prepare(
                ledger, references, first, min(first + RUN, count), 1 if ledger.lags is None else HELD_BITS
            )
            first += RUN
        if bits <= budget_bits or count == 1:
            return True
        self.postpone(ledger, tick)
        self.score(ledger, interest, tick)
        order = np.argsort(np.asarray(self.scores)[:count], kind="stable").astype(np.int64).data
        bits = 0
        for rank in range(count):
            if bits < budget_bits:
                bits += self.prepare(ledger, references, order[rank], order[rank] + 1, 1)  # Now every bit counts.
            else:
                self.chosen[order[rank]] = LEFT_OUT
                self.deferred += 1
        return False

    def prepare(self, ledger: Ledger, references: ReferenceFilter, first: int, end: int, reach: int) -> int:
        """Find or pack the records for at most RUN positions, and return about how many bits they take.

        A shared record will do if its baseline is among the client's newest `reach` versions.
        """
        registry, encoder, due, chosen = self.registry, self.encoder, self.scan.due, self.chosen
        nodes, holdings, indices, flags = encoder.nodes, ledger.holdings, ledger.index, ledger.flags
        count, bits, tick = 0, (end - first) * TYPICAL_HEADER_BITS, encoder.tick
        for position in range(first, end):
            slot = due[position]
            if not flags[slot] & OWED:
                chosen[position] = REST
                bits += REST_BITS
                continue
            index, holding = indices[slot], structs.holding_at(holdings, slot)
            node = structs.node_at(nodes, index)
            if node.made_at == tick and node.baseline >= 0 and node.mask == registry.masks[holding.view]:
                back, held = holding.acked - node.baseline, holding.held
                is_outdated = registry.referring[node.kind] != 0 and references.reformed[slot] > node.baseline
                if 0 <= back < reach and held >> back & 1 and not is_outdated:
                    chosen[position] = index
                    bits += node.bits
                    continue
            prefetch.prefetch_ways(encoder.ways, index * WAYS, registry.version, registry.kind, index)
            self.unshared[count] = position
            count += 1
        return bits + self.prepare_own(ledger, references, count)

    def prepare_own(self, ledger: Ledger, references: ReferenceFilter, count: int) -> int:
        """For the first `count` of `unshared`, take the changes since the client's newest baseline."""
        registry, encoder, bits = self.registry, self.encoder, 0
        for at in range(count):
            position = self.unshared[at]
            slot = self.scan.due[position]
            index, holding = ledger.index[slot], structs.holding_at(ledger.holdings, slot)
            baseline = holding.acked
            behind = registry.version[index] - baseline
            if not behind:  # A packet that was given up for lost has been made good since.
                ledger.flags[slot] = MOVING
                self.chosen[position] = LEFT_OUT
                continue
            if baseline < 0 or behind >= self.depth:
                baseline = -1 - registry.kept(holding.view)
            mask, referring = registry.masks[holding.view], registry.referring[registry.kind[index]]
            if referring and references.reformed[slot] > baseline:
                self.chosen[position] = references.ask(index, baseline, mask)
            else:
                self.chosen[position] = encoder.ask(index, baseline, mask & ~referring)
        encoder.pack_new()
        for at in range(count):
            number = self.chosen[self.unshared[at]]
            bits += encoder.nodes[number].bits if number >= 0 else 0
        return bits

    def postpone(self, ledger: Ledger, tick: int) -> None:
        """Note since when the slots that are owed have waited."""
        for position in range(self.scan.due_count):
            if ledger.flags[self.scan.due[position]] & OWED:
                ledger.owe(self.scan.due[position], tick)

    def score(self, ledger: Ledger, interest: Interest, tick: int) -> None:
        """Lowest first. Waiting multiplies everything else, so nothing starves."""
        registry, scan = self.registry, self.scan
        furthest = 1e-18
        for position in range(scan.due_count):
            self.scores[position] = interest.remoteness(ledger.index[scan.due[position]])
            furthest = max(furthest, self.scores[position])
        for position in range(scan.due_count):
            slot = scan.due[position]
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
        writer, rows, room_bits = self.writer, self.rows, 8 * outlet.payload_bytes - MAX_HEADER_BITS
        if self.large:
            self.large = []
        writer.reserve(8 * outlet.payload_bytes)
        count, first, spent = self.book(ledger, room_bits - TICK_BITS, tick), 0, 0
        while first < count:
            writer.put_wide(tick, TICK_BITS)
            end = min(first + MAX_RECORDS, count)
            end = writer.put_records(self.encoder.arena, rows, first, end, self.class_bits, room_bits)
            data = writer.take()
            outlet.send_state(data, ledger.ship(rows, first, end, tick))
            spent, first = spent + len(data) + DATAGRAM_COST_BYTES, end
        return spent

    def book(self, ledger: Ledger, most_bits: int, tick: int) -> int:
        """Enter the chosen records as sent. Put those that fit a datagram in `rows`, and return their count."""
        registry, due, chosen, flags = self.registry, self.scan.due, self.chosen, ledger.flags
        nodes, holdings = self.encoder.nodes, ledger.holdings
        count = records = record_bits = 0
        upcoming = holdings if self.upcoming is None else self.upcoming.holdings
        for position in range(self.scan.due_count):
            number, slot, row = chosen[position], due[position], structs.record_at(self.rows, count)
            prefetch.prefetch_upcoming(upcoming, position)
            if number < 0:
                if number == REST:
                    self.book_rest(ledger, slot, row, tick)
                    count += 1
                continue
            node = structs.node_at(nodes, number)
            holdings[slot].sent, row.cargo = node.version, node.version << SLOT_BITS | slot
            row.slot, row.kind, row.start, row.bits = slot, node.kind, node.start, node.bits
            node.copies += 1
            flag, records, record_bits = 0, records + 1, record_bits + node.bits
            if registry.smooth[node.kind]:
                ledger.version_tick[slot] = node.made_at
                # A record that is older than its interval says by itself that the actor rests.
                flag = MOVING if tick - node.made_at < registry.interval[node.index] else 0
            if node.bits > most_bits:
                flag |= BUSY
                self.large.append((slot, self.alone(count, tick)))
            else:
                count += 1
            flags[slot] = flag
        self.records, self.record_bits = self.records + records, self.record_bits + record_bits
        return count

    def book_rest(self, ledger: Ledger, slot: int, row: structs.Record, tick: int) -> None:
        ledger.flags[slot] = 0
        row.cargo = -1 - ledger.holdings[slot].sent << SLOT_BITS | slot
        row.slot, row.kind, row.start = slot, self.registry.kind[ledger.index[slot]], self.encoder.arena.count
        row.bits = self.encoder.pack_rest(ledger.version_tick[slot])

    def alone(self, position: int, tick: int) -> bytes:
        writer, bits = BitWriter(), self.rows[position].bits + 2 * MAX_HEADER_BITS
        writer.reserve(bits)
        writer.put(UPDATE, 8)
        writer.put_wide(tick, TICK_BITS)
        writer.put_records(self.encoder.arena, self.rows, position, position + 1, self.class_bits, bits)
        return writer.take()
