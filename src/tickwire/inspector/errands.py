"""Carries work from the web server's threads to the game's, so that nothing is read in the middle of a tick."""

from __future__ import annotations

import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from tickwire.guard import Guard

T = TypeVar("T")
PATIENCE_S = 3.0
MAX_WAITING = 64
PER_UPDATE = 2
"""So that many open pages cannot make one tick late."""
STACK_DEPTH = 8


class UnansweredError(Exception):
    """The game's thread did not get to an errand, and now never will."""

    def __init__(self, text: str, stack: str = "") -> None:
        super().__init__(text)
        self.stack = stack


class Errands:
    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._lock = threading.Lock()
        self._closed = False
        self._game_thread, self._ran_at = threading.get_ident(), time.monotonic()

    def ask(self, errand: Callable[[], T]) -> T:
        """From any other thread: have it run between ticks, and wait for the result."""
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                raise UnansweredError("the server has closed")
            if len(self._waiting) >= MAX_WAITING:
                raise self._stalled()
            self._waiting.append((errand, future))
        try:
            return future.result(PATIENCE_S)
        except CancelledError:
            raise UnansweredError("the server has closed") from None
        except TimeoutError:
            if not future.cancel():
                return future.result()
            raise self._stalled() from None

    def _stalled(self) -> UnansweredError:
        if (still_s := time.monotonic() - self._ran_at) < PATIENCE_S:
            return UnansweredError("the server runs, but has more requests than it can answer")
        frame = sys._current_frames().get(self._game_thread)
        stack = "".join(traceback.format_stack(frame, STACK_DEPTH)) if frame else ""
        return UnansweredError(f"the server has not finished an update for {still_s:.0f} s", stack)

    def run(self, guard: Guard) -> None:
        """On the game's thread."""
        self._game_thread, self._ran_at = threading.get_ident(), time.monotonic()
        done = 0
        while self._waiting and done < PER_UPDATE:
            errand, future = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                done += 1
                try:
                    future.set_result(guard.timed(errand, name="the inspector's own answers"))
                except Exception as error:
                    future.set_exception(error)
                except BaseException:  # Ctrl+C belongs to the game's loop.
                    future.set_exception(UnansweredError("the server was interrupted"))
                    raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
        while self._waiting:
            self._waiting.popleft()[1].cancel()
