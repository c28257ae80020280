"""Sleeping between updates, until something arrives."""

import asyncio
import select
import time
from collections.abc import Sequence
from typing import Protocol

POLL_S = 0.001


class Waker(Protocol):
    """Something that needs an update when a socket is readable or a time has come. Every transport is one."""

    def filenos(self) -> list[int]: ...

    def next_due(self) -> float: ...


def _filenos(wakers: Sequence[Waker]) -> list[int]:
    return [fileno for waker in wakers for fileno in waker.filenos()]


def wait(wakers: Sequence[Waker], timeout_s: float) -> None:
    try:
        select.select(_filenos(wakers), [], [], timeout_s)
    except (OSError, ValueError):  # No socket at all (Windows), or one whose number is beyond `select`.
        time.sleep(min(timeout_s, POLL_S))


async def wait_async(wakers: Sequence[Waker], timeout_s: float) -> None:
    loop, woken, watched = asyncio.get_running_loop(), asyncio.Event(), []
    try:
        for fileno in _filenos(wakers):
            loop.add_reader(fileno, woken.set)
            watched.append(fileno)
    except NotImplementedError:  # Windows' default loop cannot watch sockets.
        timeout_s = min(timeout_s, POLL_S)
    timer = loop.call_later(timeout_s, woken.set)
    try:
        await woken.wait()
    finally:
        timer.cancel()
        for fileno in watched:
            loop.remove_reader(fileno)
