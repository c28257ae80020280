# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Where each despawned actor ended, so that it is drawn all the way there. Only its `smooth` fields are told."""

from __future__ import annotations

from tickwire.replication import structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.flags import ENDED
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.wire import TICK_BITS, UPDATE
from tickwire.world.storage.arrays import filled

MAX_BITS = 8 * 800
"""So that a message can be repeated in a datagram."""


class Endings:
    """Shared by all viewers."""

    def __init__(self, scan: ChangeScan, registry: Registry, encoder: Encoder, class_bits: int) -> None:
        self.scan, self.registry, self.encoder, self.class_bits = scan, registry, encoder, class_bits
        self.writer = BitWriter()
        layouts = [spec.layout for spec in self.registry.specs]
        # The exact part goes along, or its older numbers would be shown in place of these.
        told = [[each.parts[0], *each.smooth, *([each.exact] if each.exact else [])] for each in layouts]
        self.told = filled([sum([part.bit for part in parts]) for parts in told], "q")
        self.every = filled([sum([part.bit for part in each.parts]) for each in layouts], "q")

    def messages(self, ledger: Ledger, interest: Interest, tick: int) -> list[bytes]:
        """For the slots that the scan has found to be leaving."""
        registry, writer = self.registry, self.writer
        messages: list[bytes] = []
        last_slot = -1
        for position in range(self.scan.leaving_count):
            slot = self.scan.leaving[position]
            index, holding = ledger.index[slot], structs.holding_at(ledger.holdings, slot)
            if registry.gone[index] != ENDED or holding.acked == registry.version[index] or not interest.saw_end(index):
                continue
            kind, handle = registry.kind[index], registry.handles[index]
            if handle.seed and registry.masks[holding.view] & handle.spec.layout.exact.bit:
                continue  # This client predicts it, and would take half a version for a whole one.
            mask = self.told[kind] & registry.masks[holding.view] & registry.masks[interest.view_of(index)]
            number = self.encoder.ask(index, -1 - (self.every[kind] & ~mask), mask)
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
