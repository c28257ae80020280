# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The last state of each despawned actor, so that it is drawn to where it ended, and `Despawned` finds it as it was."""

from __future__ import annotations

from tickwire.replication import structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.references import ReferenceFilter
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.wire import TICK_BITS, UPDATE
from tickwire.world.storage.arrays import filled

MAX_BITS = 8 * 800
"""So that a message can be repeated in a datagram."""


class Endings:
    """Shared by all viewers."""

    def __init__(self, scan: ChangeScan, registry: Registry, encoder: Encoder, class_bits: int, depth: int) -> None:
        self.scan, self.registry, self.encoder = scan, registry, encoder
        self.class_bits, self.depth = class_bits, depth
        self.writer = BitWriter()
        self.every = filled([sum([part.bit for part in spec.layout.parts]) for spec in self.registry.specs], "q")

    def messages(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, tick: int) -> list[bytes]:
        """For the slots that the scan has found to be leaving."""
        registry, writer = self.registry, self.writer
        messages: list[bytes] = []
        last_slot = -1
        for position in range(self.scan.leaving_count):
            slot = self.scan.leaving[position]
            index = ledger.index[slot]
            if not registry.gone[index] or ledger.holdings[slot].acked == registry.version[index]:
                continue
            if not interest.saw_end(index):
                continue
            kind, number = registry.kind[index], self.ask(ledger, interest, references, slot)
            self.encoder.pack_new()
            node = structs.node_at(self.encoder.nodes, number)
            node.copies += 1
            if last_slot >= 0 and writer.size_bits() + node.bits > MAX_BITS:
                messages.append(writer.take())
                last_slot = -1
            writer.reserve(node.bits + 600)
            if last_slot < 0:
                writer.put(UPDATE, 8)
                writer.put_wide(tick, TICK_BITS)
            writer.put_count(slot - last_slot)
            if self.class_bits:
                writer.put(1 | kind << 1, self.class_bits + 1)
            writer.append(self.encoder.arena, node.start, node.bits)
            last_slot = slot
        if last_slot >= 0:
            messages.append(writer.take())
        return messages

    def ask(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, slot: int) -> int:
        """Return the number of the record's node."""
        registry, index, holding = self.registry, ledger.index[slot], structs.holding_at(ledger.holdings, slot)
        kind, baseline, mask = registry.kind[index], holding.acked, registry.masks[interest.view_of(index)]
        if baseline < 0 or registry.version[index] - baseline >= self.depth or mask != registry.masks[holding.view]:
            # What has just been hidden is kept, or the actor would be drawn gliding to its default place.
            baseline = -1 - (self.every[kind] & ~mask)
        if not registry.referring[kind]:
            return self.encoder.ask(index, baseline, mask)
        references.conclude(index, mask)
        return references.ask(index, baseline, mask)
