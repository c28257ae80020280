"""Runs a game's `async` hooks, whether or not the program has an event loop."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

AnyFuture = Future[Any] | asyncio.Future[Any]


class _SteppedLoop(asyncio.SelectorEventLoop):
    """Keeps the endpoint's time, so `asyncio.sleep` is virtual in a simulation."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._read_clock = clock
        super().__init__()

    def time(self) -> float:
        return self._read_clock()


class Coroutines:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._loop: _SteppedLoop | None = None

    def future_of(self, result: Any) -> AnyFuture:
        """A future for what a hook returned: a plain value, a future of either kind, or an awaitable."""
        if isinstance(result, (Future, asyncio.Future)):
            return result
        if inspect.isawaitable(result):
            return self._start(result)
        future: Future[Any] = Future()
        future.set_result(result)
        return future

    def _start(self, awaitable: Awaitable[Any]) -> AnyFuture:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            loop = self._loop = self._loop or _SteppedLoop(self._clock)
        return asyncio.ensure_future(awaitable, loop=loop)

    @property
    def is_used(self) -> bool:
        return self._loop is not None

    def step(self) -> None:
        """Run what is ready, on the caller's thread, without waiting."""
        if self._loop is not None and asyncio._get_running_loop() is None:
            self._loop.call_soon(self._loop.stop)
            self._loop.run_forever()

    def close(self) -> None:
        if self._loop is not None and not self._loop.is_running():
            for task in asyncio.all_tasks(self._loop):
                task.cancel()
            self.step()
            self._loop.close()
            self._loop = None
