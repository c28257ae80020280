"""The answer to a request."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from tickwire.errors import TickwireError, UsageError

T = TypeVar("T", covariant=True)


class RequestFailed(TickwireError):
    """A request got no answer: the actor is gone, the caller may not call it, the method raised, or the link ended."""


class Reply(Generic[T]):
    """Filled in by a later `client.update()`. Poll `done`, give it a callback, or await it."""

    def __init__(self) -> None:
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
            yield from arrived.wait().__await__()
        return self.result()

    def _settle(self, value: Any, error: TickwireError | None, guard: Callable[..., Any]) -> None:
        callbacks, self._callbacks = self._callbacks or [], None
        self._value, self._error = value, error
        for callback in callbacks:
            guard(callback, self)
