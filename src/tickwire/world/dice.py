"""`world.random`: it repeats for a seed, and yet cannot be foretold from its results."""

from __future__ import annotations

import hashlib
import random
import struct
from typing import Any

_BLOCK = struct.Struct("<128Q")


class Dice(random.Random):
    """A `random.Random` that draws from SHAKE-256.

    The standard generator gives its state away in 624 results, after which a player would know every later card.
    A game that calls `seed` asks for the standard sequence of that seed, and gets it.
    """

    def __init__(self, key: bytes = b"") -> None:
        super().__init__(0)
        self._key: bytes | None = key
        self._blocks = 0
        self._words: list[int] = []

    def seed(self, a: Any = None, version: int = 2) -> None:
        self._key = None
        super().seed(a, version)

    def random(self) -> float:
        if self._key is None:
            return super().random()
        return ((self._words or self._refill(self._key)).pop() >> 11) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        if self._key is None or k <= 0:
            return super().getrandbits(k)
        if k <= 64:
            return (self._words or self._refill(self._key)).pop() >> 64 - k
        return int.from_bytes(self._block(self._key, (k + 7) // 8)) >> -k % 8

    def _refill(self, key: bytes) -> list[int]:
        self._words = list(_BLOCK.unpack(self._block(key, _BLOCK.size)))
        return self._words

    def _block(self, key: bytes, size_bytes: int) -> bytes:
        self._blocks += 1
        return hashlib.shake_256(key + self._blocks.to_bytes(8)).digest(size_bytes)

    def getstate(self) -> tuple[Any, ...]:
        return super().getstate(), self._key, self._blocks, tuple(self._words)

    def setstate(self, state: tuple[Any, ...]) -> None:
        standard, self._key, self._blocks, words = state
        self._words = list(words)
        super().setstate(standard)
