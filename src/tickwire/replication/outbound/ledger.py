# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""What one client holds, was sent and has acknowledged, by *slot*. It grows with the client's view, not the world.

What is owed is judged by version, never by value, so A, B, A with a lost ack ends at A. A change is sent once; when
its datagram is lost, the current version is sent instead.
"""

from __future__ import annotations

import heapq
from collections import deque

from tickwire.protocol.receipt import Receipt
from tickwire.replication.outbound.flags import BUSY, DESPAWNED, MAX_RECORDS, MOVING, OWED, UPDATED, WAITING
from tickwire.replication.storage import cache
from tickwire.replication.storage.arrays import grown, zeros

NEVER = 1 << 62
FETCHED_SLOTS = 256
_BY_SLOT = ("index", "flags", "seen", "sent", "acked", "view", "since", "version_tick", "waiting_since")


class Shipment(Receipt):
    """The records in one datagram: a stretch of the ledger's cargo."""

    def __init__(self, ledger: Ledger, start: int) -> None:
        self.ledger = ledger
        self.tick = 0
        self.start = self.end = start

    def delivered(self) -> None:
        ledger, tick = self.ledger, self.tick
        for at in range(self.start, self.end):
            slot, version = ledger.cargo_slots[at], ledger.cargo_versions[at]
            # Acks can arrive out of order; going back would resend confirmed fields.
            if tick >= ledger.since[slot] and version > ledger.acked[slot]:
                ledger.acked[slot] = version
        ledger.spare.append(self)

    def lost(self) -> None:
        ledger = self.ledger
        for at in range(self.start, self.end):
            slot, version = ledger.cargo_slots[at], ledger.cargo_versions[at]
            if version == ledger.sent[slot]:
                ledger.owe(slot, self.tick)
            elif -1 - version == ledger.sent[slot]:
                ledger.flags[slot] |= MOVING
        ledger.restless = True
        ledger.spare.append(self)


class Ledger:
    def __init__(self) -> None:
        self.slots: dict[int, int] = {}
        """By the actor's index."""
        self.top = self.capacity = 0
        self.free: list[int] = []
        self.index = zeros(0, "i")
        """-1 where the slot is empty."""
        self.flags = zeros(0, "B")
        self.seen, self.sent, self.acked = zeros(0, "q"), zeros(0, "q"), zeros(0, "q")
        """Versions: the last looked at, the last sent, and the baseline or -1."""
        self.view = zeros(0, "i")
        """Where the registry's `masks` has the parts that the client is sent."""
        self.since = zeros(0, "q")
        """Acks count only for what was sent from this tick on."""
        self.version_tick, self.waiting_since = zeros(0, "q"), zeros(0, "q")
        self.unconfirmed: deque[tuple[int, int, list[int]]] = deque()
        """What is in the reliable stream: where it ends, what it is, and its slots."""
        self.cargo_slots, self.cargo_versions = zeros(0, "i"), zeros(0, "q")
        """What is in flight, with MAX_RECORDS for each shipment. A rest mark is noted as -1 less its version."""
        self.cargo_capacity = 0
        self.spare: list[Shipment] = []
        self.restless = False
        """Whether there is work although the world has not changed."""

    def open(self, index: int, version: int, version_tick: int, view: int) -> int:
        """Take the lowest free slot for an actor that is being spawned at `version`."""
        slot = heapq.heappop(self.free) if self.free else self.top
        self.top = max(self.top, slot + 1)
        if slot == self.capacity:
            self.capacity = max(2 * self.capacity, 32)
            for name in _BY_SLOT:
                setattr(self, name, grown(getattr(self, name), self.capacity))
        self.slots[index] = slot
        self.index[slot], self.flags[slot] = index, 0
        self.seen[slot] = self.sent[slot] = self.acked[slot] = version
        self.view[slot], self.version_tick[slot] = view, version_tick
        # Updates go out at once, against the spawn. But one that overtakes it is skipped, so their acks prove nothing.
        self.since[slot] = NEVER
        return slot

    def fetch(self) -> None:
        """Start loading what a survey will read. In a large view, the processor soon does so by itself."""
        for line in range((min(self.top, FETCHED_SLOTS) + 7) // 8):
            cache.fetch(self.index[8 * line])
            cache.fetch(self.view[8 * line])
            cache.fetch(self.seen[8 * line])
            cache.fetch(self.sent[8 * line])
            cache.fetch(self.acked[8 * line])

    def close(self, slot: int) -> None:
        """The slot is free again once the despawn is confirmed."""
        del self.slots[self.index[slot]]
        self.index[slot] = -1

    def owe(self, slot: int, tick: int) -> None:
        if not self.flags[slot] & WAITING:
            self.flags[slot] |= OWED | WAITING
            self.waiting_since[slot] = tick

    def confirm(self, delivered: int, tick: int) -> None:
        """Act on what the client has read of the reliable stream."""
        while self.unconfirmed and self.unconfirmed[0][0] <= delivered:
            _, what, slots = self.unconfirmed.popleft()
            self.restless = True
            for slot in slots:
                if what == DESPAWNED:
                    heapq.heappush(self.free, slot)
                elif what == UPDATED:
                    self.acked[slot] = self.sent[slot]
                    self.flags[slot] &= ~BUSY
                else:
                    self.since[slot] = tick
                    self.flags[slot] |= MOVING
                    if self.sent[slot] != self.acked[slot]:
                        self.owe(slot, tick)

    def new_shipment(self, tick: int) -> Shipment:
        if not self.spare:
            start = self.cargo_capacity
            end = self.cargo_capacity = start + (start // MAX_RECORDS // 2 + 1) * MAX_RECORDS
            self.cargo_slots, self.cargo_versions = grown(self.cargo_slots, end), grown(self.cargo_versions, end)
            self.spare += [Shipment(self, at) for at in range(start, end, MAX_RECORDS)]
        shipment = self.spare.pop()
        shipment.tick = tick
        return shipment
