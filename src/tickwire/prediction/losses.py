"""Where in the run of updates a client has missed packets.

An actor that rested, and has moved by some update, normally set off just before it. If packets are missing there, it
may have set off earlier, by as many updates. The `Sampler` then draws it as it would one that was moving all along.
"""

from __future__ import annotations

import math
from array import array

MOST_KEPT, WIDTH = 32, 3
RESENT_WITHIN_S = 0.5
"""Lost packets that no update follows so soon held no state, or it would have been sent again."""


class Losses:
    def __init__(self) -> None:
        self.gaps = array("q", [0] * MOST_KEPT * WIDTH)
        """Newest first: the first and the last tick whose updates may be missing, and how many packets are."""
        self._skipped = self._unplaced = self._newest_tick = 0
        self._noticed_at = -math.inf

    def restart(self) -> None:
        self.gaps[:] = array("q", [0] * MOST_KEPT * WIDTH)
        self._unplaced = self._newest_tick = 0

    def count(self, skipped: int, now: float) -> None:
        """`skipped` is the connection's total, which a new connection starts again."""
        if now - self._noticed_at > RESENT_WITHIN_S:
            self._unplaced = 0
        if skipped > self._skipped:
            self._unplaced, self._noticed_at = self._unplaced + skipped - self._skipped, now
        self._skipped = skipped

    def arrived(self, tick: int) -> None:
        """An update that is newer than all before it, after its packet has been counted."""
        if self._unplaced:
            gaps = self.gaps
            gaps[WIDTH:] = gaps[:-WIDTH]
            gaps[0], gaps[1], gaps[2] = self._newest_tick, tick - 1, self._unplaced
        self._newest_tick, self._unplaced = tick, 0
