# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""What one client holds, was sent and has acknowledged, by *slot*. It grows with the client's view, not the world.

What is owed is judged by version, never by value, so A, B, A with a lost ack ends at A. A change is sent once; when
its datagram is lost, the current version is sent instead.
"""

from __future__ import annotations

from tickwire import native
from tickwire.protocol.receipt import Receipt
from tickwire.replication import structs
from tickwire.replication.bits import LOW_32
from tickwire.replication.server.flags import (
    BUSY,
    DESPAWNED,
    HELD_BITS,
    MAX_RECORDS,
    MOVING,
    NEVER,
    OWED,
    SLOT_BITS,
    SPAWNED,
    UPDATED,
    WAITING,
)
from tickwire.replication.server.lags import Lags
from tickwire.replication.server.slots import Slots
from tickwire.session import prefetch

SLOT_MASK = (1 << SLOT_BITS) - 1
CLOSED, FREE = -1, -2


class Shipment(Receipt):
    """The records in one datagram: a stretch of the ledger's cargo.

    Its fate is acted on in the viewer's next turn, when the ledger has to be in the processor's cache anyway.
    """

    def __init__(self, ledger: Ledger, start: int) -> None:
        self.ledger = ledger
        self.tick = 0
        self.start = self.end = start
        self.arrived = self.is_flying = False
        self.next: Shipment | None = None
        """In the ledger's chain of the settled, or of the spare."""

    def delivered(self) -> None:
        self.land(True)

    def lost(self) -> None:
        self.land(False)

    def land(self, arrived: bool) -> None:
        if self.is_flying:  # An outlet that told its fate twice would tie the chain in a loop.
            self.arrived, self.is_flying = arrived, False
            self.next, self.ledger.settled = self.ledger.settled, self


class Ledger:
    def __init__(self, lags: Lags | None, capacity: int = 0) -> None:
        """Without `lags`, the client is sent only the smallest records. It grows past `capacity` slots by doubling."""
        self.lags = lags
        self.slots = Slots(capacity)
        self.store: native.Store = {}
        self.top = self.lowest_free = 0
        self.grow(capacity)
        self.unconfirmed = native.words(self.store, "unconfirmed", 0)
        """What is in the reliable stream, as pairs: where its message ends, and what it did to which slot."""
        self.confirmed_end = self.sent_end = self.unconfirmed_end = self.unconfirmed_capacity = 0
        self.cargo = native.words(self.store, "cargo", 0)
        """What is in flight, with MAX_RECORDS for each shipment. A rest mark is noted as -1 less its version."""
        self.cargo_end = self.cargo_capacity = 0
        self.settled: Shipment | None = None
        self.spare: Shipment | None = None
        self.restless = False
        """Whether there is work although the world has not changed."""
        self.is_following = False
        """Whether the news of the `commons` reaches the client without passing through here."""

    def grow(self, capacity: int) -> None:
        self.capacity = capacity
        self.index = native.ints(self.store, "index", capacity)
        """Or CLOSED, until the despawn is confirmed, or FREE."""
        self.flags = native.octets(self.store, "flags", capacity)
        self.holdings = structs.holdings(self.store, capacity)
        self.version_tick = native.words(self.store, "version_tick", capacity)
        self.waiting_since = native.words(self.store, "waiting_since", capacity)

    def open(self, index: int, version: int, version_tick: int, view: int) -> int:
        """Take the lowest free slot for an actor that is being spawned at `version`."""
        slot = self.lowest_free
        while slot < self.top and self.index[slot] != FREE:
            slot += 1
        self.lowest_free, self.top = slot + 1, max(self.top, slot + 1)
        if slot == self.capacity:
            self.grow(max(2 * self.capacity, 32))
        self.slots.add(index, slot)
        self.index[slot], self.flags[slot], self.version_tick[slot] = index, 0, version_tick
        holding = structs.holding_at(self.holdings, slot)
        holding.sent = holding.acked = version
        holding.held, holding.view = 1, view
        # Updates go out at once, against the spawn. But one that overtakes it is skipped, so their acks prove nothing.
        holding.since = NEVER
        self.expect(SPAWNED, slot)
        return slot

    def close(self, slot: int) -> None:
        self.slots.remove(self.index[slot])
        self.index[slot] = CLOSED
        self.expect(DESPAWNED, slot)

    def prefetch_arrays(self) -> None:
        prefetch.prefetch_ledger(
            self.index, self.flags, self.top, self.unconfirmed, self.confirmed_end, self.unconfirmed_end
        )
        self.prefetch_settled()

    def prefetch_settled(self) -> None:
        if self.settled is not None:
            prefetch.prefetch_shipment(self.cargo, self.settled.start, self.settled.end, self.settled.next)

    def settle(self) -> None:
        """Act on the fates of datagrams."""
        while self.settled is not None:
            shipment = self.settled
            self.settled, shipment.next, self.spare = shipment.next, self.spare, shipment
            self.prefetch_settled()
            if shipment.arrived:
                self.acknowledge(shipment)
            else:
                self.make_good(shipment)

    def acknowledge(self, shipment: Shipment) -> None:
        cargo, holdings, tick = self.cargo, self.holdings, shipment.tick
        prefetch.prefetch_acked(holdings, cargo, shipment.start, shipment.end, SLOT_MASK)
        for at in range(shipment.start, shipment.end):
            holding, version = structs.holding_at(holdings, cargo[at] & SLOT_MASK), cargo[at] >> SLOT_BITS
            if tick < holding.since or version < 0:
                continue
            step, held = version - holding.acked, holding.held
            if step > 0:
                holding.acked, holding.held = version, (held << min(step, HELD_BITS) | 1) & LOW_32
            elif step > -HELD_BITS:  # Acks can arrive out of order; going back would resend confirmed fields.
                holding.held |= 1 << -step
        if self.lags is not None:
            self.lags.note(tick)

    def make_good(self, shipment: Shipment) -> None:
        for at in range(shipment.start, shipment.end):
            slot, version = self.cargo[at] & SLOT_MASK, self.cargo[at] >> SLOT_BITS
            if version == self.holdings[slot].sent:
                self.owe(slot, shipment.tick)
            elif -1 - version == self.holdings[slot].sent:
                self.flags[slot] |= MOVING
        self.restless = True

    def owe(self, slot: int, tick: int) -> None:
        if not self.flags[slot] & WAITING:
            self.flags[slot] |= OWED | WAITING
            self.waiting_since[slot] = tick

    def expect(self, what: int, slot: int) -> None:
        """Note what the next message in the reliable stream does to a slot."""
        if self.unconfirmed_end == self.unconfirmed_capacity:
            for at in range(self.confirmed_end, self.unconfirmed_end):
                self.unconfirmed[at - self.confirmed_end] = self.unconfirmed[at]
            self.sent_end -= self.confirmed_end
            self.unconfirmed_end -= self.confirmed_end
            self.confirmed_end = 0
            if 2 * self.unconfirmed_end >= self.unconfirmed_capacity:
                self.unconfirmed_capacity = max(2 * self.unconfirmed_capacity, 64)
                self.unconfirmed = native.words(self.store, "unconfirmed", self.unconfirmed_capacity)
        self.unconfirmed[self.unconfirmed_end + 1] = what << SLOT_BITS | slot
        self.unconfirmed_end += 2

    def note_sent(self, mark: int) -> None:
        """That message has been sent, and ends at `mark`."""
        while self.sent_end < self.unconfirmed_end:
            self.unconfirmed[self.sent_end] = mark
            self.sent_end += 2

    def confirm(self, delivered: int, tick: int) -> None:
        """Act on what the client has read of the reliable stream."""
        while self.confirmed_end < self.sent_end and self.unconfirmed[self.confirmed_end] <= delivered:
            note = self.unconfirmed[self.confirmed_end + 1]
            what, slot = note >> SLOT_BITS, note & SLOT_MASK
            holding = structs.holding_at(self.holdings, slot)
            self.confirmed_end += 2
            self.restless = True
            if what == DESPAWNED:
                self.index[slot], self.lowest_free = FREE, min(self.lowest_free, slot)
            elif what == UPDATED:
                holding.acked, holding.held = holding.sent, 1
                self.flags[slot] &= ~BUSY
            else:
                holding.since = tick
                self.flags[slot] |= MOVING
                if holding.sent != holding.acked:
                    self.owe(slot, tick)

    def ship(self, rows: list[structs.Record], first: int, end: int, tick: int) -> Shipment:
        shipment = self.spare
        if shipment is None:
            if self.cargo_end == self.cargo_capacity:
                self.cargo_capacity += (self.cargo_capacity // MAX_RECORDS // 2 + 1) * MAX_RECORDS
                self.cargo = native.words(self.store, "cargo", self.cargo_capacity)
            shipment = Shipment(self, self.cargo_end)
            self.cargo_end += MAX_RECORDS
        self.spare, shipment.next = shipment.next, None
        shipment.tick, shipment.is_flying, shipment.end = tick, True, shipment.start + end - first
        cargo, offset = self.cargo, shipment.start - first
        for position in range(first, end):
            cargo[offset + position] = rows[position].cargo
        return shipment

    def state_of(self, slot: int) -> tuple[int, int, int]:
        """Its view, its flags, and since when it has waited."""
        return self.holdings[slot].view, self.flags[slot], self.waiting_since[slot]
