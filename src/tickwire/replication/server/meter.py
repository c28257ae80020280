# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Counts what records cost, by class and part. An encoder has one only while something asks for the figures."""

import numpy as np

from tickwire.replication import structs
from tickwire.replication.server.flags import PART_BITS
from tickwire.world.storage.arrays import grown, zeros

ROW = 1 << PART_BITS
"""Totals for each class: the bits of each part, then the count of its records, and last their bits."""


class Meter:
    """A record is packed once and copied to many clients, so its sizes are noted first and multiplied afterwards.

    The encoder writes the notes itself, because a call for each would cost 5% of a tick. A record's notes are
    `bits << PART_BITS | part` for each of its parts, and then -1 less its node.
    """

    def __init__(self, class_count: int) -> None:
        self.totals = zeros(class_count * ROW, "q")
        self.capacity = 4096
        self.notes = zeros(self.capacity, "q")
        self.end = 0

    def read(self, kind: int) -> tuple[int, int, list[int]]:
        """For one class: records sent, their bits, and of those the bits of each part."""
        *parts, records, bits = np.asarray(self.totals)[kind * ROW : (kind + 1) * ROW].tolist()
        return records, bits, parts

    def grow(self) -> None:
        self.capacity *= 2
        self.notes = grown(self.notes, self.capacity)

    def settle(self, nodes: list[structs.Node]) -> None:
        """Once every client has had its turn."""
        row = copies = 0
        for at in range(self.end - 1, -1, -1):
            note = self.notes[at]
            if note >= 0:
                self.totals[row + (note & ROW - 1)] += copies * (note >> PART_BITS)
                continue
            row, copies = nodes[-1 - note].kind * ROW, nodes[-1 - note].copies
            self.totals[row + ROW - 2] += copies
            self.totals[row + ROW - 1] += copies * nodes[-1 - note].bits
        self.end = 0
