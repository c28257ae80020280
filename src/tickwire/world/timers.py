"""What `world.after` has been asked to do later."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator
from typing import Any

Call = tuple[Any, ...]
"""A callback and its arguments. It cannot change, so a save need not copy it."""


class Timer:
    """What `world.after` returns."""

    __slots__ = ("__timers__",)

    def __init__(self, timers: Timers | None = None) -> None:
        self.__timers__ = timers

    def cancel(self) -> None:
        """Cancelling it again, or after it has run, does nothing."""
        if self.__timers__ is not None:
            self.__timers__.cancel(self)


class Timers:
    __slots__ = ("_calls", "_queue", "added")

    def __init__(self) -> None:
        self._calls: dict[Timer, Call] = {}
        self._queue: list[tuple[int, int, Timer]] = []
        """A heap by tick, then by age. Cancelled timers stay until they make up half of it."""
        self.added = 0
        """How many there have ever been."""

    def add(self, tick: int, call: Call, timer: Timer | None = None) -> Timer:
        timer = timer or Timer(self)
        self._calls[timer] = call
        heapq.heappush(self._queue, (tick, self.added, timer))
        self.added += 1
        return timer

    def cancel(self, timer: Timer) -> None:
        self._calls.pop(timer, None)
        if len(self._queue) > 2 * len(self._calls) + 16:
            self._queue = [entry for entry in self._queue if entry[2] in self._calls]
            heapq.heapify(self._queue)

    def clear(self) -> None:
        self._calls, self._queue = {}, []

    def shift(self, ticks: int) -> None:
        self._queue = [(tick + ticks, order, timer) for tick, order, timer in self._queue]

    def next_tick(self) -> int | None:
        return self._queue[0][0] if self._queue else None

    def calls(self) -> Collection[Call]:
        """A live view, oldest first."""
        return self._calls.values()

    def pending(self) -> tuple[list[Timer], Iterator[tuple[int, int, Timer]]]:
        """As they are now. The ticks come in order, sorted only as they are read, and with some that were cancelled."""
        queue = self._queue.copy()
        return list(self._calls), (heapq.heappop(queue) for _ in range(len(queue)))

    def take_due(self, tick: int) -> Iterator[Call]:
        """One at a time, since each may cancel the next."""
        while self._queue and self._queue[0][0] <= tick:
            if (call := self._calls.pop(heapq.heappop(self._queue)[2], None)) is not None:
                yield call
