# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The slot of each actor that one client holds, by the actor's index.

It is a hash table with linear probing. A dict would wait for memory four times where this waits once.
"""

from __future__ import annotations

from collections.abc import Iterator

from tickwire import native
from tickwire.replication.bits import LOW_32

GOLDEN = 0x9E3779B1


class Slots:
    def __init__(self, capacity: int = 0) -> None:
        self.count = 0
        self.allot(max((2 * capacity).bit_length(), 4))

    def allot(self, bits: int) -> None:
        self.store: native.Store = {}
        self.cells = native.words(self.store, "cells", 1 << bits)
        """0, or an index plus 1 above 32 bits for its slot."""
        self.bits, self.mask = bits, (1 << bits) - 1

    def __len__(self) -> int:
        return self.count

    def __contains__(self, index: int) -> bool:
        return self.find(index) >= 0

    def __iter__(self) -> Iterator[int]:
        return iter([(self.cells[at] >> 32) - 1 for at in range(self.mask + 1) if self.cells[at]])

    def home(self, key: int) -> int:
        return (key * GOLDEN & LOW_32) >> 32 - self.bits

    def probe(self, key: int) -> int:
        """The cell of a key, or the empty one where it would go."""
        at = self.home(key)
        while self.cells[at] and self.cells[at] >> 32 != key:
            at = at + 1 & self.mask
        return at

    def find(self, index: int) -> int:
        """Or -1."""
        cell = self.cells[self.probe(index + 1)]
        return cell & LOW_32 if cell else -1

    def add(self, index: int, slot: int) -> None:
        if 2 * self.count > self.mask:
            store, cells, size = self.store, self.cells, self.mask + 1
            self.allot(self.bits + 1)
            for at in range(size):
                if cells[at]:
                    self.cells[self.probe(cells[at] >> 32)] = cells[at]
            store.clear()  # It has kept the old cells alive until here.
        key = index + 1
        self.cells[self.probe(key)] = key << 32 | slot
        self.count += 1

    def remove(self, index: int) -> None:
        """Later cells of the same run move up, so that no probe stops short of them."""
        hole = self.probe(index + 1)
        at = hole + 1 & self.mask
        while self.cells[at]:
            if at - self.home(self.cells[at] >> 32) & self.mask >= at - hole & self.mask:
                self.cells[hole], hole = self.cells[at], at
            at = at + 1 & self.mask
        self.cells[hole] = 0
        self.count -= 1
