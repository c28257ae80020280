"""The last few snapshots, so that a desync can be looked at on the tick where it began."""

from __future__ import annotations

from collections import deque

from tickwire.lockstep.snapshot import Snapshot


class History:
    """The newest is always kept. `size_bytes` is what the older ones hold beyond it."""

    def __init__(self, max_ticks: int, max_bytes: int) -> None:
        self._max_ticks, self._max_bytes = max_ticks, max_bytes
        self._snapshots: deque[Snapshot] = deque()
        self._costs: deque[int] = deque()
        """For each but the newest: the bytes that it does not share with the next."""
        self.size_bytes = 0

    def add(self, snapshot: Snapshot) -> None:
        if self._snapshots:
            last, shared = self._snapshots[-1], set(map(id, snapshot.buffers))
            self._costs.append(len(last.tree) + sum(len(b) for b in last.buffers if id(b) not in shared))
            self.size_bytes += self._costs[-1]
        self._snapshots.append(snapshot)
        while self.size_bytes > self._max_bytes:
            self._drop_oldest()
        self.forget_before(snapshot.tick - self._max_ticks)

    def forget_before(self, tick: int) -> None:
        while self._costs and self._snapshots[0].tick < tick:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        self._snapshots.popleft()
        self.size_bytes -= self._costs.popleft()

    @property
    def oldest_tick(self) -> int:
        return self._snapshots[0].tick

    def since(self, tick: int) -> Snapshot | None:
        """The oldest from that tick on."""
        return next((snapshot for snapshot in self._snapshots if snapshot.tick >= tick), None)
