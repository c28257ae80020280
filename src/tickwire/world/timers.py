"""What `world.after` has been asked to do later."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterator

Callback = Callable[[], object]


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
    def __init__(self) -> None:
        self._callbacks: dict[Timer, Callback] = {}
        self._queue: list[tuple[int, int, Timer]] = []
        """A heap by tick, then by age. Cancelled timers stay until they make up half of it."""
        self._order = itertools.count()

    def add(self, tick: int, callback: Callback, timer: Timer | None = None) -> Timer:
        timer = timer or Timer(self)
        self._callbacks[timer] = callback
        heapq.heappush(self._queue, (tick, next(self._order), timer))
        return timer

    def cancel(self, timer: Timer) -> None:
        self._callbacks.pop(timer, None)
        if len(self._queue) > 2 * len(self._callbacks) + 16:
            self._queue = [entry for entry in self._queue if entry[2] in self._callbacks]
            heapq.heapify(self._queue)

    def clear(self) -> None:
        self._callbacks, self._queue = {}, []

    def shift(self, ticks: int) -> None:
        self._queue = [(tick + ticks, order, timer) for tick, order, timer in self._queue]

    def next_tick(self) -> int | None:
        return self._queue[0][0] if self._queue else None

    def pending(self) -> tuple[dict[Timer, Callback], Iterator[tuple[int, int, Timer]]]:
        """As they are now. The ticks come in order, sorted only as they are read, and with some that were cancelled."""
        queue = self._queue.copy()
        return self._callbacks.copy(), (heapq.heappop(queue) for _ in range(len(queue)))

    def take_due(self, tick: int) -> Iterator[Callback]:
        """One at a time, since each may cancel the next."""
        while self._queue and self._queue[0][0] <= tick:
            if (callback := self._callbacks.pop(heapq.heappop(self._queue)[2], None)) is not None:
                yield callback
