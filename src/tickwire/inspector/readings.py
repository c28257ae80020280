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
KEPT_UNSEEN = 30
"""For one of many matches, until somebody looks at it."""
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
    dozed_s: float
    longest_tick_s: float
    """Since the reading before."""
    bytes_sent: int
    bytes_received: int
    links: dict[int, bytes]

    def link(self, player_id: int) -> Link:
        return Link._make(_LINK.unpack(self.links[player_id]))


class Readings:
    """A tick's time is all the work from its start to the next one's, so it includes receiving and flushing."""

    def __init__(self, session: ServerSession, kept: int = KEPT) -> None:
        self._session = session
        self._ticks = 0
        self._busy_s, self._phase_s = 0.0, self._spent_s()
        """As the newest tick began, so that they cover whole ticks."""
        self.first_time_s = session.time_s
        """Not 0 on a restored server, whose clock goes on from the save."""
        self._due_s = self.first_time_s + INTERVAL_S
        self._tick_times_s: list[float] = []
        self._histogram = [0] * (len(BOUNDS_S) + 1)
        self.history = deque([self.read()], maxlen=kept + 1)
        self._recent_tick_times_s: deque[list[float]] = deque(maxlen=WINDOW)

    def _spent_s(self) -> dict[str, float]:
        return self._session.phase_s.copy()

    def _links(self) -> dict[int, bytes]:
        return {}

    def link_bytes(self) -> tuple[int, int]:
        """Sent and received."""
        return self._session.gate.bytes_sent, self._session.gate.bytes_received

    def on_tick(self) -> None:
        session = self._session
        self._end_tick()
        if session.now - session.started_at >= self._due_s:
            self._keep()

    def _end_tick(self) -> None:
        busy_s = sum(self._session.phase_s.values())
        self._tick_times_s.append(busy_s - self._busy_s)
        self._busy_s, self._phase_s = busy_s, self._spent_s()

    def catch_up(self) -> None:
        """A sleeping match takes a reading only when it is looked at."""
        if self._session.is_asleep and self._session.time_s >= self._due_s:
            if sum(self._session.phase_s.values()) > self._busy_s:
                self._end_tick()
            self._keep()

    def _keep(self) -> None:
        self._due_s = (self._session.time_s // INTERVAL_S + 1) * INTERVAL_S
        self.history.append(self.read())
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
            session.dozed_s,
            max(self._tick_times_s, default=0.0),
            *self.link_bytes(),
            self._links(),
        )

    def _window_length(self) -> int:
        """Around a sleep, readings are far apart, and fewer of them reach as far back."""
        history, since_s = self.history, self._session.time_s - (WINDOW + 1) * INTERVAL_S
        length = min(len(history), WINDOW + 1)
        while length > 1 and history[1 - length].time_s <= since_s:
            length -= 1
        return length

    def window_start(self) -> Reading:
        return self.history[-self._window_length()]

    def window(self) -> list[Reading]:
        """The last few readings, oldest first."""
        return [self.history[at] for at in range(-self._window_length(), 0)]

    def tick_times_s(self) -> list[float]:
        """Of the ticks in the window, shortest first."""
        recent = [*self._recent_tick_times_s, self._tick_times_s][-self._window_length() :]
        return sorted([time_s for times in recent for time_s in times])

    def histogram(self) -> tuple[list[int], float]:
        """Of all ticks: how many fell under each of `BOUNDS_S` and over the last, and their total time."""
        counts = list(self._histogram)
        for time_s in self._tick_times_s:
            counts[bisect_left(BOUNDS_S, time_s)] += 1
        return counts, self._busy_s


class EntranceReadings(Readings):
    """Of a whole `MatchServer`, whose entrance counts all that its matches do as its own `simulate`."""

    def _spent_s(self) -> dict[str, float]:
        spent_s = self._session.phase_s
        return {
            "receive": spent_s["receive"],
            "matchmaking": spent_s["input"] + spent_s["capture"] + spent_s["send"],
            "matches": spent_s["simulate"],
            "flush": spent_s["flush"],
        }


class GameReadings(Readings):
    """With each player's link, and with where the bytes go."""

    def __init__(self, session: ServerSession, store: ServerStore, traffic: Traffic) -> None:
        self._store, self.traffic = store, traffic
        self._counts_of = session.service(Prediction).counts_of
        super().__init__(session, KEPT_UNSEEN if session.code else KEPT)
        self._recent_totals = deque([traffic.totals()], maxlen=WINDOW + 1)

    def keep_all(self) -> None:
        if self.history.maxlen != KEPT + 1:
            self.history = deque(self.history, maxlen=KEPT + 1)

    def link_bytes(self) -> tuple[int, int]:
        return self.traffic.link_bytes() if self._session.code else super().link_bytes()

    def _keep(self) -> None:
        super()._keep()
        self._recent_totals.append(self.traffic.totals())

    def totals_at_window_start(self) -> Totals:
        return self._recent_totals[-self._window_length()]

    def _links(self) -> dict[int, bytes]:
        return {player.id: self._read_link(player) for player in self._store.players.values()}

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
