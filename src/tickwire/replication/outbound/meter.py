# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Counts what records cost, by class and part. An encoder has one only while something asks for the figures."""

import numpy as np

from tickwire.replication.storage.arrays import Array, grown, zeros

ROW = 64
"""Totals for each class: the bits of each part, then the count of its records, and last their bits."""
NOTE = 3
"""Words in a note: where its record's count of copies is, which total it adds to, and how much for each copy."""


class Meter:
    """A record is packed once and copied to many clients, so its sizes are noted first and multiplied afterwards."""

    def __init__(self, class_count: int) -> None:
        self.totals = zeros(class_count * ROW, "q")
        self.capacity = 1024 * NOTE
        self.notes = zeros(self.capacity, "q")
        self.end = 0

    def read(self, kind: int) -> tuple[int, int, list[int]]:
        """For one class: records sent, their bits, and of those the bits of each part."""
        *parts, records, bits = np.asarray(self.totals)[kind * ROW : (kind + 1) * ROW].tolist()
        return records, bits, parts

    def note(self, copies_at: int, kind: int, total: int, amount: int) -> None:
        end = self.end
        if end == self.capacity:
            self.capacity *= 2
            self.notes = grown(self.notes, self.capacity)
        self.notes[end], self.notes[end + 1], self.notes[end + 2] = copies_at, kind * ROW + total, amount
        self.end = end + NOTE

    def note_record(self, copies_at: int, kind: int, bits: int) -> None:
        self.note(copies_at, kind, ROW - 2, 1)
        self.note(copies_at, kind, ROW - 1, bits)

    def settle(self, nodes: Array[int]) -> None:
        """Once every client has had its turn."""
        at = 0
        while at < self.end:
            self.totals[self.notes[at + 1]] += nodes[self.notes[at]] * self.notes[at + 2]
            at += NOTE
        self.end = 0
