"""Reads the server's counters once a second, and keeps the last five minutes. Rates are worked out only when asked."""

from __future__ import annotations

import math
import struct
from bisect import bisect_left
from collections import deque
from typing import Any, NamedTuple

from tickwire.inspector.blame import Blame, Costs, culprit_of_all
from tickwire.inspector.reports import Counts, Reports
from tickwire.inspector.stopwatch import Stopwatch
from tickwire.inspector.traffic import Totals, Traffic
from tickwire.prediction import Prediction
from tickwire.protocol.connection import KEEP_ALIVE_S
from tickwire.replication import view_of
from tickwire.session import ServerSession
from tickwire.world import ServerStore

INTERVAL_S = 1.0
KEPT = 300
KEPT_UNSEEN = 30
"""For one of many matches, until somebody looks at it."""
WINDOW = 5
"""How many intervals the current rates and percentiles cover."""
AFTERMATH = 30
"""For how many intervals a server's delay may still show in the smoothed figures of a quiet link."""
SILENT_S = 2 * KEEP_ALIVE_S + 0.5
"""Even a client with nothing to say has sent two keep-alives by then."""
STALL_S = 0.3
"""Round trips are not measured across a longer stall."""
BRIEF_S = 0.001
"""A shorter tick of a sleeping match counts only towards its load."""
BOUNDS_S = (0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167, 0.0334, 0.05, 0.1, 0.25, 1.0)


class Link(NamedTuple):
    """The floats are as of the reading, and the ints count up."""

    rtt_ms: float
    jitter_ms: float
    loss: float
    allowed_bytes_s: float
    bytes_sent: int
    bytes_received: int
    corrections: int
    missed_inputs: int
    starved_ticks: int
    is_served: bool
    """False in an outage and while the client loads, when every tick counts as starved."""


# Packed, because 500 players' history would otherwise be 150,000 objects for the garbage collector to walk.
_LINK = struct.Struct("4d5Q?")
NO_LINK = _LINK.pack(*[0] * len(Link._fields))


class Reading(NamedTuple):
    time_s: float
    ticks: int
    skipped_ticks: int
    failures: int
    phase_s: dict[str, float]
    dozed_s: float
    """In ticks of a sleep that were too brief to be in `phase_s`."""
    held_s2: float
    """The sum of the squares of the times for which the server read no packets."""
    longest_tick_s: float
    """Since the reading before."""
    bytes_sent: int
    bytes_received: int
    links: dict[int, bytes]

    def link(self, player_id: int) -> Link:
        return Link._make(_LINK.unpack(self.links[player_id]))


class Readings:
    """A tick's time is all the work from its start to the next one's, so it includes receiving and flushing."""

    def __init__(self, session: ServerSession, stopwatch: Stopwatch, kept: int = KEPT) -> None:
        self._session, self.stopwatch, self._blame = session, stopwatch, Blame(session, stopwatch)
        self._ticks = 0
        self._dozed_s = self._brief_s = self._held_s2 = 0.0
        self._busy_s, self._phase_s = 0.0, self._spent_s()
        """As the newest tick began, so that they cover whole ticks."""
        self._began, self._updated_at, self._is_dozing = math.inf, math.inf, False
        """Of the newest tick."""
        self.first_time_s = session.time_s
        """Not 0 on a restored server, whose clock goes on from the save."""
        self._due_s = self.first_time_s + INTERVAL_S
        self._tick_times_s: list[float] = []
        self._histogram = [0] * (len(BOUNDS_S) + 1)
        self.history = deque([self.read()], maxlen=kept + 1)
        self._recent_tick_times_s: deque[list[float]] = deque(maxlen=WINDOW)
        self._recent_costs: deque[Costs] = deque(maxlen=WINDOW)
        session.before_tick = self.on_tick

    def _spent_s(self) -> dict[str, float]:
        spent_s = self._session.phase_s.copy()
        spent_s["simulate"] += self._dozed_s - self._brief_s
        return spent_s

    def _links(self) -> dict[int, bytes]:
        return {}

    def link_bytes(self) -> tuple[int, int]:
        """Sent and received."""
        return self._session.gate.bytes_sent, self._session.gate.bytes_received

    def on_tick(self, began: float) -> None:
        session = self._session
        if not (self._is_dozing and session.is_asleep and self._pass_over_brief_doze()):
            took_s = self._end_tick()
            if not session.code:
                self._note_delay(began, took_s)
            if not session.is_asleep and session.now - session.started_at >= self._due_s:
                self._keep()
        self._began, self._is_dozing = began, session.is_asleep

    def _pass_over_brief_doze(self) -> bool:
        """Thousands of matches may sleep, so their ticks must cost next to nothing here."""
        if (took_s := self._session.dozed_s - self._dozed_s) >= BRIEF_S:
            return False
        self._dozed_s, self._brief_s = self._session.dozed_s, self._brief_s + took_s
        self.stopwatch.spent.clear()
        return True

    def _end_tick(self) -> float:
        self._dozed_s, former_s = self._session.dozed_s, self._phase_s
        self._phase_s = self._spent_s()
        busy_s, cpu_s = sum(self._phase_s.values()), math.inf if self._session.code else self._blame.cpu_since_last_s()
        took_s, self._busy_s = busy_s - self._busy_s, busy_s
        self._tick_times_s.append(took_s)
        if 2 * took_s >= self._session.tick_s:
            phase_s = {phase: total_s - former_s[phase] for phase, total_s in self._phase_s.items()}
            self._blame.on_slow_tick(phase_s, min(self._began, self._session.endpoint.now), cpu_s)
        self.stopwatch.spent.clear()
        return took_s

    def _note_delay(self, began: float, took_s: float) -> None:
        session = self._session
        self._blame.on_late_tick(began - self._began - took_s - session.tick_s, self._began)
        # Between ticks that are on time, the server waits on its sockets, and keeps nobody waiting.
        gap_s, self._updated_at = session.now - self._updated_at, session.now
        held_s = gap_s if gap_s > 1.5 * session.tick_s else took_s if gap_s else 0.0
        self._held_s2 += held_s * min(held_s, STALL_S)

    def catch_up(self) -> None:
        """A sleeping match takes a reading only when it is looked at."""
        session = self._session
        if session.is_asleep and session.time_s >= self._due_s:
            if not (self._is_dozing and self._pass_over_brief_doze()):
                self._end_tick()
                self._is_dozing = True
            self._keep()

    def _keep(self) -> None:
        self._due_s = (self._session.time_s // INTERVAL_S + 1) * INTERVAL_S
        self.history.append(self.read())
        self._histogram = self.histogram()[0]
        self._ticks += len(self._tick_times_s)
        self._recent_tick_times_s.append(self._tick_times_s)
        self._recent_costs.append(self._blame.take_costs())
        self._tick_times_s = []

    def read(self) -> Reading:
        session = self._session
        return Reading(
            session.time_s,
            self._ticks + len(self._tick_times_s),
            session.skipped_ticks,
            session.guard.failures,
            self._phase_s,
            self._brief_s,
            self._held_s2,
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

    def culprit(self) -> dict[str, Any] | None:
        """Of the ticks in the window that took half their budget or more."""
        return culprit_of_all([*self._recent_costs, self._blame.costs][-self._window_length() :])

    def delay_s(self, now: Reading) -> float:
        """For about how long a packet waits for the server, or has lately."""
        starts = self.window_start(), self.history[-min(len(self.history), AFTERMATH)]
        return max((now.held_s2 - old.held_s2) / max(now.time_s - old.time_s, INTERVAL_S) for old in starts)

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

    def __init__(self, session: ServerSession, store: ServerStore, traffic: Traffic, stopwatch: Stopwatch) -> None:
        self._store, self.traffic, self.reports = store, traffic, Reports(store.catalog)
        self._counts_of = session.service(Prediction).counts_of
        super().__init__(session, stopwatch, KEPT_UNSEEN if session.code else KEPT)
        self._recent_totals = deque([traffic.totals()], maxlen=WINDOW + 1)
        self._recent_corrections: deque[Counts] = deque([{}], maxlen=WINDOW + 1)

    def keep_all(self) -> None:
        if self.history.maxlen != KEPT + 1:
            self.history = deque(self.history, maxlen=KEPT + 1)

    def link_bytes(self) -> tuple[int, int]:
        return self.traffic.link_bytes() if self._session.code else super().link_bytes()

    def _keep(self) -> None:
        super()._keep()
        self._recent_totals.append(self.traffic.totals())
        self._recent_corrections.append(self.reports.counts.copy())

    def corrections_at_window_start(self) -> Counts:
        return self._recent_corrections[-self._window_length()]

    def totals_at_window_start(self) -> Totals:
        return self._recent_totals[-self._window_length()]

    def _links(self) -> dict[int, bytes]:
        return {player.id: self._read_link(player) for player in self._store.players.values()}

    def _read_link(self, player: Any) -> bytes:
        viewer, seat = view_of(player).viewer, view_of(player).seat
        if seat is None:
            return _LINK.pack(0, 0, 0, 0, viewer.outlet.bytes_sent, 0, 0, 0, viewer.starved_ticks, True)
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
            peer.connected and peer.loaded and self._session.now - connection.heard_at < SILENT_S,
        )
