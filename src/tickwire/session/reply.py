"""The answer to a request."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from tickwire.errors import TickwireError, UsageError

T = TypeVar("T", covariant=True)
PATIENCE_S = 3.0
POLL_S = 0.25


class RequestFailed(TickwireError):
    """A request got no answer: the actor is gone, the caller may not call it, the method raised, or the link ended."""


class Reply(Generic[T]):
    """Filled in by a later `client.update()`. Poll `done`, give it a callback, or await it.

    Nothing updates a client for you, so an `await` needs another task that does, and raises without one:

    ```py
    async def pump(client: tw.Client) -> None:
        while not client.reason:
            client.update()
            await asyncio.sleep(1 / 60)
    ```

    Start it with `asyncio.create_task(pump(client))`, and then `price = await shop.buy(3)` works.
    """

    def __init__(self, progress: Callable[[], int] | None = None) -> None:
        """`progress` counts the updates of what will fill it in."""
        self._progress = progress
        self._value: Any = None
        self._error: TickwireError | None = None
        self._callbacks: list[Callable[[Reply[T]], object]] | None = []

    def done(self) -> bool:
        """Whether the answer, or the failure, has come."""
        return self._callbacks is None

    def result(self) -> T:
        """The method's result. Raises `Refused` or `RequestFailed` if there is none."""
        if (error := self.exception()) is not None:
            raise error
        value: T = self._value
        return value

    def exception(self) -> TickwireError | None:
        """Why there is no result, or None if there is one."""
        if not self.done():
            raise UsageError("the reply has not arrived yet; check done() after a later update")
        return self._error

    def add_done_callback(self, callback: Callable[[Reply[T]], object]) -> None:
        if self._callbacks is None:
            callback(self)
        else:
            self._callbacks.append(callback)

    def __await__(self) -> Generator[Any, None, T]:
        if not self.done():
            arrived = asyncio.Event()
            self.add_done_callback(lambda _: arrived.set())
            yield from self._wait(arrived).__await__()
        return self.result()

    async def _wait(self, arrived: asyncio.Event) -> None:
        idle_s, seen = 0.0, None
        while not self.done():
            now = self._progress() if self._progress else None
            # Counted in short waits, so that a program that blocked for a while is not blamed.
            idle_s, seen = idle_s + POLL_S if now == seen and now is not None else 0.0, now
            if idle_s >= PATIENCE_S:
                raise UsageError(
                    f"a reply was awaited for {PATIENCE_S:g} s, and nothing called update() meanwhile; "
                    "run a task that updates the client"
                )
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(arrived.wait(), POLL_S)

    def settle(self, value: Any, error: TickwireError | None, guard: Callable[..., Any]) -> None:
        """For the service that made it."""
        callbacks, self._callbacks = self._callbacks or [], None
        self._value, self._error = value, error
        for callback in callbacks:
            guard(callback, self)
