"""Long work that must not hold up a tick, such as an autosave or a replay's checkpoint.

What computes is cut into steps of a few milliseconds, which take turns with the ticks. On a thread it would hold the
interpreter's lock, and the tick would wait 5 ms for it after every datagram. Only what waits for a disk has a thread.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any


class Background:
    def __init__(
        self, name: str, on_error: Callable[[Exception], object], has_thread: bool = True, lane: Executor | None = None
    ) -> None:
        """`on_error` is called wherever the work ran. Without a thread, as on virtual time, jobs run at once.

        `lane` stands in for a thread of its own. It must run jobs in order.
        """
        self._on_error = on_error
        self._steps: Iterator[None] | None = None
        self._thread = (lane or ThreadPoolExecutor(1, name)) if has_thread else None
        self._last_job: Future[None] | None = None

    def spread(self, steps: Iterator[None]) -> None:
        """Each `advance` runs it to its next `yield`."""
        self._steps = steps

    def advance(self) -> None:
        steps, self._steps = self._steps, None
        try:
            if steps is not None and next(steps, True) is None:
                self._steps = steps
        except Exception as error:
            self._on_error(error)

    def submit(self, job: Callable[..., object], *arguments: Any) -> None:
        """Jobs run in the order in which they were given."""

        def attempt() -> None:
            try:
                job(*arguments)
            except Exception as error:
                self._on_error(error)

        if self._thread is None:
            attempt()
        else:
            self._last_job = self._thread.submit(attempt)

    @property
    def has_steps(self) -> bool:
        return self._steps is not None

    @property
    def has_jobs(self) -> bool:
        return self._last_job is not None and not self._last_job.done()

    def wait(self) -> None:
        if self._last_job is not None:
            self._last_job.result()

    def close(self) -> None:
        """Drop the steps that are left. The jobs go on."""
        self._steps = None
        if self._thread is not None:
            self._thread.shutdown(wait=False)
