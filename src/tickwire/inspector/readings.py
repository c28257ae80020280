"""Reads the server's counters once a second, and keeps the last five minutes. Rates are worked out only when asked."""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections import deque
from typing import Any, NamedTuple

from tickwire.inspector.traffic import Totals, Traffic
from tickwire.prediction import Prediction
from tickwire.replication import view_of
from tickwire.session import ServerSession
from tickwire.world import ServerStore

INTERVAL_S = 1.0
KEPT = 300
WINDOW = 5
"""How many intervals the current rates and percentiles cover."""
BOUNDS_S = (0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167, 0.0334, 0.05, 0.1, 0.25, 1.0)


class Link(NamedTuple):
    """The first four are as of the reading, and the others count up."""

    rtt_ms: float
    jitter_ms: float
    loss: float
    allowed_bytes_s: float
    bytes_sent: int
    bytes_received: int
    corrections: int
    missed_inputs: int
    starved_ticks: int


# Packed, because 500 players' history would otherwise be 150,000 objects for the garbage collector to walk.
_LINK = struct.Struct("4d5Q")


class Reading(NamedTuple):
    time_s: float
    ticks: int
    skipped_ticks: int
    failures: int
    phase_s: dict[str, float]
    longest_tick_s: float
    """Since the reading before."""
    bytes_sent: int
    bytes_received: int
    links: dict[int, bytes]

    def link(self, player_id: int) -> Link:
        return Link._make(_LINK.unpack(self.links[player_id]))


class Readings:
    """A tick's time is all the work from its start to the next one's, so it includes receiving and flushing."""

    def __init__(self, session: ServerSession, store: ServerStore, traffic: Traffic) -> None:
        self._session, self._store, self.traffic = session, store, traffic
        self._counts_of = session.service(Prediction).counts_of
        self._ticks = 0
        self._busy_s, self._phase_s = 0.0, session.phase_s.copy()
        """As the newest tick began, so that they cover whole ticks."""
        self.first_time_s = session.time_s
        """Not 0 on a restored server, whose clock goes on from the save."""
        self._due_s = self.first_time_s + INTERVAL_S
        self._tick_times_s: list[float] = []
        self._histogram = [0] * (len(BOUNDS_S) + 1)
        self.history = deque([self.read()], maxlen=KEPT + 1)
        self.recent_totals = deque([traffic.totals()], maxlen=WINDOW + 1)
        self._recent_tick_times_s: deque[list[float]] = deque(maxlen=WINDOW)

    def on_tick(self) -> None:
        session = self._session
        busy_s = sum(session.phase_s.values())
        self._tick_times_s.append(busy_s - self._busy_s)
        self._busy_s, self._phase_s = busy_s, session.phase_s.copy()
        if session.now - session.started_at >= self._due_s:
            self._keep()

    def _keep(self) -> None:
        self._due_s = (self._session.time_s // INTERVAL_S + 1) * INTERVAL_S
        self.history.append(self.read())
        self.recent_totals.append(self.traffic.totals())
        self._histogram = self.histogram()[0]
        self._ticks += len(self._tick_times_s)
        self._recent_tick_times_s.append(self._tick_times_s)
        self._tick_times_s = []

    def read(self) -> Reading:
        session = self._session
        return Reading(
            session.time_s,
            self._ticks + len(self._tick_times_s),
            session.skipped_ticks,
            session.guard.failures,
            self._phase_s,
            max(self._tick_times_s, default=0.0),
            session.gate.bytes_sent,
            session.gate.bytes_received,
            {player.id: self._read_link(player) for player in self._store.players.values()},
        )

    def _read_link(self, player: Any) -> bytes:
        viewer, seat = view_of(player).viewer, view_of(player).seat
        if seat is None:
            return _LINK.pack(0, 0, 0, 0, viewer.outlet.bytes_sent, 0, 0, 0, viewer.starved_ticks)
        peer = seat.peer
        connection = peer.connection
        rtt = connection.recovery.rtt
        corrections, missed_inputs = self._counts_of(player)
        return _LINK.pack(
            rtt.smoothed_s * 1000 if rtt.samples else 0.0,
            rtt.jitter_s * 1000,
            connection.recovery.loss(),
            min(connection.congestion.rate_bytes_s, peer.net_speed_bytes_s),
            connection.bytes_sent,
            connection.bytes_received,
            corrections,
            missed_inputs,
            viewer.starved_ticks,
        )

    def window(self) -> tuple[list[Reading], Totals]:
        """The last few readings, oldest first, and the traffic at the oldest."""
        return [self.history[at] for at in range(-len(self.recent_totals), 0)], self.recent_totals[0]

    def tick_times_s(self) -> list[float]:
        """Of the ticks in the window, shortest first."""
        return sorted([time_s for times in (*self._recent_tick_times_s, self._tick_times_s) for time_s in times])

    def histogram(self) -> tuple[list[int], float]:
        """Of all ticks: how many fell under each of `BOUNDS_S` and over the last, and their total time."""
        counts = list(self._histogram)
        for time_s in self._tick_times_s:
            counts[bisect_left(BOUNDS_S, time_s)] += 1
        return counts, self._busy_s
