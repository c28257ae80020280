# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Parses records of one class, without their baselines. So those can be prefetched in the meantime.

Bounds checks stay on here, because it reads a peer's bytes.
"""

from __future__ import annotations

from typing import Any

from tickwire.replication.bit_reader import BitReader
from tickwire.replication.bits import BATCH_RECORDS, CHANGES, ONE, REST, WHOLE
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.shape import Shape


class Batch:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.count = 0
        # By record.
        self.places, self.forms = zeros(BATCH_RECORDS, "q"), zeros(BATCH_RECORDS, "q")
        self.made_at, self.base_at = zeros(BATCH_RECORDS, "q"), zeros(BATCH_RECORDS, "q")
        self.present, self.kept = zeros(BATCH_RECORDS, "q"), zeros(BATCH_RECORDS, "q")
        """Parts. Those that are in neither are hidden."""
        # By record and word, or object.
        self.changes, self.raw = (
            zeros(BATCH_RECORDS * shape.word_count, "q"),
            zeros(BATCH_RECORDS * shape.word_count, "B"),
        )
        self.edits: list[Any] = [None] * (BATCH_RECORDS * shape.object_count)

    def read(self, reader: BitReader, tick: int, place: int) -> None:
        """Add one record; with a place of -1, only get past it. The batch must have room."""
        shape, at = self.shape, self.count
        form = CHANGES if not reader.get(1) else WHOLE if reader.get(1) else REST
        made_at = base_at = tick - reader.get_count() + 1
        present = kept = 0
        if form == CHANGES:
            base_at -= reader.get_count()
            present = reader.get_wide(shape.part_count)
            kept = ~present
        for part in range(0 if form == REST else shape.part_count):
            if form == WHOLE:
                if reader.get(1):
                    present |= ONE << part
                elif reader.get(1):
                    kept |= ONE << part
            if not present >> part & 1:
                continue
            if shape.slot[part] >= 0:
                self.edits[at * shape.object_count + shape.slot[part]] = reader.get_bytes()
                continue
            for word in range(at * shape.word_count + shape.first[part], at * shape.word_count + shape.first[part + 1]):
                self.changes[word] = reader.get_change()
                self.raw[word] = reader.was_raw
        self.places[at], self.forms[at], self.made_at[at], self.base_at[at] = place, form, made_at, base_at
        self.present[at], self.kept[at] = present, kept
        self.count += place >= 0
