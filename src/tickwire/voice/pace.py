"""Tells live audio from a recording, by the pace at which it is handed in.

Both wait in one queue. A recording must be sent whole, however long that takes. Live audio that waits makes all that
is said after it late too, so it is shed. A source is live if it hands in small blocks as fast as they are sent, which
leaves a queue that neither grows nor shrinks. Times and lengths are in frames.
"""

from __future__ import annotations

import math

WINDOW_FRAMES = 25
LIVE_BLOCKS = 3
"""A live source hands in at least this many in a window."""
STEADY_FRAMES = 2
KEPT_FRAMES = 4
"""So short a queue is left alone."""
STALL_FRAMES = 15
"""A longer time between two updates is a stall. The sound card gets as long again to hand in what it has."""


class Pace:
    def __init__(self) -> None:
        self._updated_at = self._fed_at = self._catching_up_until = self._window_began_at = -math.inf
        self._blocks = self._earlier_blocks = 0
        self._waiting = self._shortest = self._earlier_shortest = 0

    def is_recording(self, added: int, now: int) -> bool:
        """Whether more was handed in than a microphone could have heard since the last time."""
        return added > now - self._fed_at + STALL_FRAMES

    def surplus(self, was_fed: bool, waiting: int, now: int) -> int:
        """How many of the waiting frames to shed. Call it once an update."""
        if now - self._updated_at > STALL_FRAMES and self._was_live():
            self._catching_up_until = now + STALL_FRAMES
        self._updated_at, self._waiting = now, waiting
        if was_fed:
            self._fed_at, self._blocks = now, self._blocks + 1
        self._shortest = min(self._shortest, waiting)
        surplus = waiting - KEPT_FRAMES if now < self._catching_up_until else 0
        if now - self._window_began_at >= WINDOW_FRAMES:
            is_steady = abs(self._shortest - self._earlier_shortest) <= STEADY_FRAMES
            if is_steady and min(self._blocks, self._earlier_blocks) >= LIVE_BLOCKS and self._shortest > KEPT_FRAMES:
                surplus = max(surplus, self._shortest - 1)
            self._earlier_blocks, self._earlier_shortest = self._blocks, self._shortest
            self._window_began_at, self._blocks, self._shortest = now, 0, waiting
        return max(surplus, 0)

    def _was_live(self) -> bool:
        """As of the last update."""
        kept_up = self._updated_at - self._fed_at < STALL_FRAMES and self._waiting < STALL_FRAMES
        return kept_up and self._blocks + self._earlier_blocks >= LIVE_BLOCKS
