"""The few threads that write the recordings of all the matches of a server."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

THREADS = 4
"""More than one, so that a file which is locked or on a slow disk does not hold up the others."""


class Disk:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, "tickwire-replay")
        self._changed = threading.Condition()
        self._queues: dict[Executor, deque[Callable[[], None]]] = {}
        """Of each lane that has a job waiting or running."""
        self.backlog_bytes = self.failures = 0

    def lane(self) -> Executor:
        """Its jobs run in order, and take turns with those of other lanes."""
        return _Lane(self)

    def add_backlog(self, size_bytes: int) -> None:
        with self._changed:
            self.backlog_bytes += size_bytes

    def count_failure(self) -> None:
        with self._changed:
            self.failures += 1

    def enqueue(self, lane: Executor, job: Callable[[], None]) -> None:
        with self._changed:
            if lane not in self._queues:
                self._pool.submit(self._run_next, lane)
            self._queues.setdefault(lane, deque()).append(job)

    def _run_next(self, lane: Executor) -> None:
        with self._changed:
            job = self._queues[lane].popleft()
        job()
        with self._changed:
            if self._queues[lane]:
                self._pool.submit(self._run_next, lane)
            else:
                del self._queues[lane]
                self._changed.notify_all()

    def close(self) -> None:
        """Wait until every job has run."""
        with self._changed:
            self._changed.wait_for(lambda: not self._queues)
        self._pool.shutdown()


class _Lane(Executor):
    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(job(*arguments, **keywords))
            except Exception as error:
                future.set_exception(error)

        self._disk.enqueue(self, run)
        return future
