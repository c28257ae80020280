"""The wire form of a large collection: its items in chunks, which one version shares with the next."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import Any

from tickwire.world.collections.identity import differences

LARGE = 64
"""A collection of more items than this is worth a rope."""
CHUNK = 256
SMALLEST_CHUNK = CHUNK // 4

Run = range | list[Any]
"""Positions in an earlier version, or new items."""
Splice = tuple[int, int, list[Any]]
"""A start and a stop in an earlier version, and the items that take their place."""


class Rope:
    """Its items never change."""

    __slots__ = ("chunks", "starts")

    def __init__(self, chunks: list[list[Any]]) -> None:
        self.chunks = chunks
        self.starts = list(accumulate(map(len, chunks), initial=0))

    def __len__(self) -> int:
        return self.starts[-1]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.chunks)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rope):
            return isinstance(other, (list, tuple)) and len(other) == len(self) and list(self) == list(other)
        if self.starts == other.starts:
            return self.chunks == other.chunks
        return len(self) == len(other) and list(self) == list(other)

    def between(self, start: int, stop: int) -> list[Any]:
        first, end = bisect_right(self.starts, start) - 1, bisect_left(self.starts, stop)
        offset = self.starts[first]
        return _joined(self.chunks[first:end])[start - offset : stop - offset]

    def assembled(self, runs: Iterable[Run]) -> Rope:
        chunks: list[list[Any]] = []
        loose: list[Any] = []
        for run in runs:
            if isinstance(run, list):
                loose += run
                continue
            first, end = bisect_left(self.starts, run.start), bisect_right(self.starts, run.stop) - 1
            first += 0 < len(loose) + self.starts[first] - run.start < SMALLEST_CHUNK
            if first < end:
                chunks += _cut(loose + self.between(run.start, self.starts[first])) + self.chunks[first:end]
                loose = self.between(self.starts[end], run.stop)
            else:
                loose += self.between(run.start, run.stop)
        return Rope(chunks + _cut(loose))

    def patched(self, splices: list[Splice]) -> Rope:
        return self.assembled(runs_of(splices, len(self))) if splices else self

    def splices_from(self, old: Rope) -> list[Splice]:
        """What makes this of an earlier version. Items that are equal but not the same count as changed."""
        splices = []
        for first, end, new_first, new_end in differences(old.chunks, self.chunks):
            before, after = _joined(old.chunks[first:end]), _joined(self.chunks[new_first:new_end])
            offset = old.starts[first]
            splices += [(offset + a, offset + b, after[c:d]) for a, b, c, d in differences(before, after)]
        return splices


EMPTY = Rope([])


def runs_of(splices: list[Splice], old_length: int) -> Iterator[Run]:
    at = 0
    for start, stop, items in splices:
        yield from filter(None, (range(at, start), items))
        at = stop
    if at < old_length:
        yield range(at, old_length)


def plain(wire: Any) -> Any:
    """A field's wire form as its kind takes it."""
    return tuple(wire) if type(wire) is Rope else wire


def _joined(chunks: list[list[Any]]) -> list[Any]:
    return chunks[0] if len(chunks) == 1 else list(chain.from_iterable(chunks))


def _cut(items: list[Any]) -> list[list[Any]]:
    count = -(-len(items) // CHUNK)
    return [items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)]
