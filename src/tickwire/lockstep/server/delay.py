"""How many ticks after the server the players show a tick."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tickwire.lockstep.rules import Rules
from tickwire.protocol.rtt import RoundTrip

SHRINK_AFTER_S = 1.0


class Delay:
    """Long enough for the orders of a tick to reach the players, so that all see it at the same moment."""

    def __init__(self, rules: Rules, tick_s: float) -> None:
        self._tick_s = tick_s
        self._least = max(math.ceil(rules.min_delay_s / tick_s - 1e-9), 1)
        self._most = max(math.floor(rules.max_delay_s / tick_s + 1e-9), self._least)
        self._needed_at = 0.0
        self.ticks = self._least

    def update(self, links: Iterable[RoundTrip], now: float) -> None:
        # The spare tick covers one lost beat.
        needs = [round((rtt.smoothed_s / 2 + rtt.jitter_s) / self._tick_s + 0.4) + 1 for rtt in links if rtt.samples]
        # Waiting longer does nothing for a player who is out of reach anyway. They play a little behind the rest.
        need = max((n for n in needs if n <= self._most), default=self._most if needs else self._least)
        if need >= self.ticks:
            self.ticks, self._needed_at = need, now
        elif now - self._needed_at >= SHRINK_AFTER_S:
            self.ticks, self._needed_at = max(self.ticks - 1, self._least), now
