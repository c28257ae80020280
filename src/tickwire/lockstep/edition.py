"""Which rules a match runs by.

A recording is played by running it again, so it needs the very results that it was made with. Every snapshot names its
edition, and a `Stepper` runs by that one. Raise `CURRENT` with any change to what a step computes.

1. `fixed.normalize` was imprecise for a vector shorter than its `length`, and one object could stay in two places.
   A read-only array was hashed only once, and `Random.chance` rounded its odds up to a whole number.
2. Today's.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

CURRENT = 2
running: ContextVar[int] = ContextVar("edition", default=CURRENT)


@contextlib.contextmanager
def run_by(edition: int) -> Iterator[None]:
    token = running.set(edition)
    try:
        yield
    finally:
        running.reset(token)
