"""Sleeping between updates, until something arrives.

Windows needs care in two ways. Its `select` takes 512 sockets, so more are asked about in batches. And every wait on a
socket, asyncio's too, ends only at a beat of a 15.6 ms timer, whereas `time.sleep` has a precise timer of its own. So
there the last 16 ms of a wait are short sleeps, with a look at the sockets after each.
"""

from __future__ import annotations

import asyncio
import functools
import math
import select
import selectors
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

POLL_S = 0.001
MAX_SELECT = 512
WINDOWS_TIMER_S = 0.016
MAX_WAITING_THREADS = 1024
"""One for each `serve` that runs at once. A thread starts only when none is idle."""


class Waker(Protocol):
    """Something that needs an update when a socket is readable or a time has come. Every transport is one."""

    def filenos(self) -> list[int]: ...

    def next_due(self) -> float: ...


def _filenos(wakers: Sequence[Waker]) -> list[int]:
    return [fileno for waker in wakers for fileno in waker.filenos()]


def wait(wakers: Sequence[Waker], timeout_s: float) -> None:
    _wait(_filenos(wakers), timeout_s)


def new_epoll(listeners: Sequence[Waker]) -> Any:
    """For `syscalls.wait`. None but on Linux, where the `filenos` of a listener never change."""
    epoll = None
    if sys.platform == "linux":
        epoll = select.epoll()
        for fileno in _filenos(listeners):
            epoll.register(fileno, select.EPOLLIN)
    return epoll


def _wait(filenos: list[int], timeout_s: float) -> None:
    try:
        if sys.platform == "win32":
            _wait_on_windows(filenos, timeout_s)
        else:
            select.select(filenos, [], [], timeout_s)
    except (OSError, ValueError):  # A socket that has been closed, or one whose number is beyond `select`.
        time.sleep(min(timeout_s, POLL_S))


def _wait_on_windows(filenos: list[int], timeout_s: float) -> None:
    end, batches = time.perf_counter() + timeout_s, math.ceil(len(filenos) / MAX_SELECT)
    while (left_s := end - time.perf_counter()) > 0:
        if batches == 1 and left_s > WINDOWS_TIMER_S:
            if select.select(filenos, [], [], left_s - WINDOWS_TIMER_S)[0]:
                return
        elif _ready(filenos, [])[0]:
            return
        else:
            time.sleep(min(left_s, POLL_S * batches or left_s))


def _ready(reading: list[int], writing: list[int]) -> tuple[set[int], set[int]]:
    """Which of any number of sockets are readable now, and which writable."""
    readable: set[int] = set()
    writable: set[int] = set()
    for start in range(0, max(len(reading), len(writing)), MAX_SELECT):
        found = select.select(reading[start : start + MAX_SELECT], writing[start : start + MAX_SELECT], [], 0)
        readable.update(found[0])
        writable.update(found[1])
    return readable, writable


async def wait_async(wakers: Sequence[Waker], timeout_s: float) -> None:
    loop, filenos = asyncio.get_running_loop(), _filenos(wakers)
    if sys.platform == "win32" and timeout_s > 0:
        try:
            # A thread wakes the loop at once, which the loop's own timer does not.
            await loop.run_in_executor(_threads(), _wait, filenos, timeout_s)
        except RuntimeError:  # The main thread has ended, and no executor takes work after that.
            await asyncio.sleep(min(timeout_s, POLL_S))
        return
    woken, watched = asyncio.Event(), []
    timer = loop.call_later(timeout_s, woken.set)
    try:
        for fileno in filenos if timeout_s > 0 else ():
            loop.add_reader(fileno, woken.set)
            watched.append(fileno)
        await woken.wait()
    finally:
        timer.cancel()
        for fileno in watched:
            loop.remove_reader(fileno)


@functools.cache
def _threads() -> ThreadPoolExecutor:
    """Not the loop's default executor, where a tick would queue behind the program's own jobs."""
    return ThreadPoolExecutor(MAX_WAITING_THREADS, "tickwire wait")


def new_selector() -> selectors.BaseSelector:
    """One for `select(0)` that takes any number of sockets."""
    return _BatchedSelector() if sys.platform == "win32" else selectors.DefaultSelector()


class _BatchedSelector(selectors.SelectSelector):
    """It never waits."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        keys, read, write = list(self.get_map().values()), selectors.EVENT_READ, selectors.EVENT_WRITE
        readable, writable = _ready(*([key.fd for key in keys if key.events & event] for event in (read, write)))
        found = [(key, read * (key.fd in readable) | write * (key.fd in writable)) for key in keys]
        return [(key, events) for key, events in found if events]
