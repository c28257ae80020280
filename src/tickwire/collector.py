"""Python's garbage collector, whose full collections stop a server for as long as it takes to read every object.

Python starts one when enough objects have grown old, even if as many have been freed. With many matches or clients,
much lives long enough to grow old, so it would read the whole heap every few seconds and find nothing.
"""

from __future__ import annotations

import gc
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

GROWTH = 1.25
"""As in Python's own rule, but of the objects that there are, not of those that there have been."""
LOOK_EVERY_S = 2.0
SELDOMEST_S = 600.0
"""A few objects may hold much memory."""
NOTICEABLE_S = 0.01
MANY, MOST_AGINGS = 10_000, 16
_agings: deque[int] = deque(maxlen=MOST_AGINGS)
"""How many full collections there had been at each of the last."""
_NEVER = 2**31 - 1


class FullCollections:
    """Inside `with`, they happen only in `poll`, and only once the heap has grown."""

    def __init__(self, now: float) -> None:
        self._looked_at = self._collected_at = now
        self._blocks = sys.getallocatedblocks()
        self._usual = gc.get_threshold()
        # Blocks are not counted under another allocator, and another server may be in charge already.
        self._is_in_charge = self._blocks > 0 and self._usual[2] not in (0, _NEVER)

    def __enter__(self) -> Self:
        if self._is_in_charge:
            gc.set_threshold(*self._usual[:2], _NEVER)
        return self

    def __exit__(self, *exception: object) -> None:
        *younger, oldest = gc.get_threshold()
        if self._is_in_charge and oldest == _NEVER:
            gc.set_threshold(younger[0], younger[1], self._usual[2])

    def poll(self, now: float) -> None:
        if now < self._looked_at + LOOK_EVERY_S or not (self._is_in_charge and gc.isenabled()):
            return
        self._looked_at = now
        if sys.getallocatedblocks() > GROWTH * self._blocks or now >= self._collected_at + SELDOMEST_S:
            gc.collect()
            self._blocks, self._collected_at = sys.getallocatedblocks(), now


@contextmanager
def put_off(count: int) -> Iterator[None]:
    """While so many actors are made or detached. Python would read them again and again, and find no garbage."""
    if count < MANY or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # There and back makes every object old without reading any. It also restarts the count towards a full
        # collection, so it must not happen again and again without one.
        _agings.append(gc.get_stats()[-1]["collections"])
        if _agings.count(_agings[-1]) < MOST_AGINGS and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.enable()


class _Stopwatch:
    """Remembers the last collection that was long enough to notice."""

    def __init__(self) -> None:
        self._began_at = 0.0
        self.ended_at, self.took_s = -math.inf, 0.0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        now = time.perf_counter()
        if phase == "start":
            self._began_at = now
        elif now - self._began_at > NOTICEABLE_S:
            self.ended_at, self.took_s = now, now - self._began_at


_stopwatch = _Stopwatch()


def time_collections() -> None:
    """From now on, for `stopped_s`."""
    if _stopwatch not in gc.callbacks:
        gc.callbacks.append(_stopwatch)


def stopped_s(clock: Callable[[], float], since: float) -> float:
    """For how long a collection has held up the process since then. A clock that is not the real one loses no time."""
    return _stopwatch.took_s if clock is time.perf_counter and _stopwatch.ended_at > since else 0.0
