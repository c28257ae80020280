"""When the server looks at which link, and how the links share the work of one update."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

SWEEP_S = 0.02
"""How often idle links are looked at. A server updates for every datagram, and cannot ask each socket each time."""
MOVING_S, STALLED_S = 0.001, 0.005
"""How soon busy links are looked at again. What they wait for, room in a socket or a job's end, wakes nobody."""

T = TypeVar("T")


class LinkScheduler(Generic[T]):
    """It is also the `Waker` that keeps `Server.run` going during a transfer."""

    def __init__(self, budget_bytes: int) -> None:
        self._budget_bytes = budget_bytes
        self._busy: dict[T, None] = {}
        self._swept_at = float("-inf")
        self._due_at = float("inf")

    @property
    def is_idle(self) -> bool:
        return not self._busy

    def filenos(self) -> list[int]:
        return []

    def next_due(self) -> float:
        return self._due_at

    def wake_by(self, time: float) -> None:
        self._due_at = min(self._due_at, time)

    def add(self, member: T, now: float) -> None:
        self._busy[member] = None
        self.wake_by(now + MOVING_S)

    def discard(self, member: T) -> None:
        self._busy.pop(member, None)

    def begin(self, everyone: Iterable[T], now: float) -> None:
        self._due_at = float("inf")
        if now - self._swept_at >= SWEEP_S:
            self._swept_at = now
            self._busy.update(dict.fromkeys(everyone))

    def share(self, work: Callable[[T, int], int], now: float) -> None:
        """`work` is given a budget and says what it spent. Whoever spent any goes last next time."""
        left_bytes = self._budget_bytes
        for member in list(self._busy):
            if spent_bytes := work(member, min(left_bytes, self._budget_bytes // min(len(self._busy), 16))):
                left_bytes -= spent_bytes
                self._busy[member] = self._busy.pop(member)
                self.wake_by(now if left_bytes <= 0 else now + MOVING_S)

    def end(self, is_busy: Callable[[T], bool], now: float) -> None:
        self._busy = dict.fromkeys(filter(is_busy, self._busy))
        if self._busy:
            self.wake_by(now + STALLED_S)
