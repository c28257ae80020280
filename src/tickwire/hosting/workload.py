"""Measures the work in each tick, and reports when there is more than fits."""

from __future__ import annotations

from typing import Any

from tickwire import logs
from tickwire.beacon import Request
from tickwire.hosting.histogram import Histogram
from tickwire.hosting.occupancy import beacon_of, players_of
from tickwire.schema import Struct
from tickwire.session import ClientHalf, ServerHalf, ServerSession, Service

log = logs.get_logger("tickwire.hosting")

WINDOW_S = 2.0
OVERLOADED_AT, RECOVERED_AT = 0.95, 0.8
"""Shares of the time spent working. They differ so that a server on the edge does not flap."""
TOLERATED_SKIPS = 0.1
"""A server that is denied the CPU while it sleeps does little work, and shows it only by the ticks that it skips."""
REMIND_S = 30.0


class TickTimes(Struct):
    buckets: dict[int, int]
    """A `Histogram` of every tick since the start."""
    skipped: int
    budget_ms: float


class AskTickTimes(Request[TickTimes]):
    pass


class WorkloadServer(ServerHalf):
    """`server.service(Workload)`."""

    def __init__(self, session: ServerSession) -> None:
        self.load = 0.0
        """The share of the last two seconds that the server spent working."""
        self.overloaded = False
        self._session = session
        self._ticks = Histogram()
        self._last_tick, self._last_busy_s, self._skipped = session.tick, 0.0, 0
        self._window_began_s, self._window_phase_s, self._window_skipped = session.time_s, dict(session.phase_s), 0
        self._warned_at_s = 0.0

    def on_start(self) -> None:
        self._beacon = beacon_of(self._session)
        if self._beacon is not None:
            budget_ms = self._session.tick_s * 1000
            self._beacon.answer(AskTickTimes, lambda _: TickTimes(dict(self._ticks), self._skipped, budget_ms))

    def input(self) -> None:
        """All the work since the last tick began counts as that tick's, receiving and flushing too.

        At the entrance of a `MatchServer`, that is one tick of every match.
        """
        session = self._session
        busy_s = sum(session.phase_s.values())
        if self._last_busy_s:
            self._ticks.add((busy_s - self._last_busy_s) * 1000)
        self._skipped += session.tick - self._last_tick - 1
        self._last_tick, self._last_busy_s = session.tick, busy_s
        if session.time_s - self._window_began_s >= WINDOW_S:
            self._judge_window()

    def _judge_window(self) -> None:
        session = self._session
        spent_s = {phase: total - self._window_phase_s[phase] for phase, total in session.phase_s.items()}
        window_s, skipped = session.time_s - self._window_began_s, self._skipped - self._window_skipped
        self.load = min(sum(spent_s.values()) / window_s, 1.0)
        was_overloaded = self.overloaded
        too_busy = self.load >= (RECOVERED_AT if was_overloaded else OVERLOADED_AT)
        self.overloaded = too_busy or skipped * session.tick_s > TOLERATED_SKIPS * window_s
        if self.overloaded and (not was_overloaded or session.time_s - self._warned_at_s >= REMIND_S):
            self._warned_at_s = session.time_s
            phase = max(spent_s, key=spent_s.__getitem__)
            if session.usher is not None and phase == "simulate":
                phase = f"its {len(session.endpoint.matches)} matches"
            log.warning(
                "overloaded: busy %.0f%% of the time, most of it in %s; %d ticks skipped in %.1f s with %d players",
                self.load * 100,
                phase,
                skipped,
                window_s,
                players_of(session),
            )
        elif was_overloaded and not self.overloaded:
            log.info("no longer overloaded: busy %.0f%% of the time", self.load * 100)
        if self._beacon is not None:
            self._beacon.overloaded = self.overloaded
        self._window_began_s, self._window_phase_s = session.time_s, dict(session.phase_s)
        self._window_skipped = self._skipped

    def stats(self) -> dict[str, Any]:
        return {"load": self.load, "overloaded": self.overloaded}


class Workload(Service[WorkloadServer, ClientHalf]):
    """A local service. It logs an overload, shows it in the beacon's status, and gives load tests their tick times.

    A server that is a quarter of a second late skips tick numbers, and it reads and writes its sockets between slow
    ticks. It counts as overloaded when, over two seconds, it is busy 95% of the time or skips a tenth of its ticks.
    That ends when it keeps up and is less than 80% busy.

    Meanwhile the warning is repeated every 30 s, `stats.services["workload"]` has `overloaded` set, and fleets fill
    other matches first. On a `MatchServer`, the figures are those of the whole server.
    """

    name = "workload"
    is_shared = True

    def server(self, session: ServerSession) -> WorkloadServer:
        return WorkloadServer(session)
