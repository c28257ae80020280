"""How long a client waits for the server to mention something, before it takes silence for an answer."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from tickwire.protocol import Connection
from tickwire.replication import Replica

MARGIN_TICKS = 3
LOSSY_ROUND_TRIPS = 2.5
PATIENCE_S = 1.0


class Settled(NamedTuple):
    """Ticks up to which the server has had its say."""

    heard: int
    """The newest that it is known to have run. Word of that one may still be on its way."""
    resting: int
    """About actors that were at rest."""
    moving: int
    """About those that were not."""
    spawns: int


class Silence:
    def __init__(self, tick_s: float, stall_ticks: int) -> None:
        self._tick_s, self._stall_ticks = tick_s, stall_ticks
        self._updates: deque[tuple[float, int]] = deque(maxlen=math.ceil(4 * PATIENCE_S / tick_s))
        """When each recent update was read, and its tick."""
        self._heard: deque[tuple[float, int]] = deque()
        """What `Settled.heard` was at recent times."""
        self._newest = self._covered = 0

    def arrived(self, now: float, tick: int) -> None:
        self._updates.append((now, tick))
        self._newest = tick

    def settled(self, now: float, view_tick: float, connection: Connection, replica: Replica, used: float) -> Settled:
        """What was lost along with an update comes a round trip after it. An idle world sends no updates at all.

        `used` is the newest input that the server has run. A later one may yet reach it, and spawn something.
        """
        rtt = connection.recovery.rtt
        round_trips = LOSSY_ROUND_TRIPS if connection.recovery.loss() else 1.0
        grace_s = round_trips * (rtt.smoothed_s + 4 * rtt.jitter_s) + MARGIN_TICKS * self._tick_s
        while self._updates and self._updates[0][0] <= now - grace_s:
            self._covered = self._updates.popleft()[1]
        heard = math.floor(view_tick - (now - connection.heard_at) / self._tick_s)
        # The wait starts when the server is heard, so an outage does not use it up.
        self._heard.append((now, heard))
        while len(self._heard) > 1 and self._heard[1][0] <= now - PATIENCE_S - grace_s:
            self._heard.popleft()
        long_ago = min(heard - math.ceil((PATIENCE_S + grace_s) / self._tick_s), self._heard[0][1]) - self._stall_ticks
        lately = long_ago if replica.is_stream_behind else max(self._covered - self._stall_ticks, long_ago)
        spawns = long_ago if replica.population.waiting else max(int(min(lately, used)), long_ago)
        return Settled(max(self._newest, heard), lately, long_ago, spawns)
