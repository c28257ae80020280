"""The figures of a whole `MatchServer`: totals, and a table of the matches that stand out most."""

from __future__ import annotations

import dataclasses
import heapq
import math
from collections.abc import Callable
from typing import Any

from tickwire import codes
from tickwire.inspector import figures
from tickwire.inspector.findings import findings_of_matches
from tickwire.inspector.readings import EntranceReadings
from tickwire.inspector.subjects import Choice, GameSubject
from tickwire.session import ServerSession, ServerStats

MAX_ROWS = 50
DEFAULT_ORDER = "load"
NOTICEABLE_S = 0.01


def _load(match: GameSubject) -> float:
    session, old = match.session, match.readings.window_start()
    spent_s = sum(session.phase_s.values()) + session.dozed_s - sum(old.phase_s.values()) - old.dozed_s
    # A match that has only just begun is not judged by the cost of its first moment.
    return min(spent_s / max(session.time_s - old.time_s, 1.0), 1.0)


def _sent_bytes_s(match: GameSubject) -> float:
    old = match.readings.window_start()
    return max(match.readings.link_bytes()[0] - old.bytes_sent, 0) / (match.session.time_s - old.time_s or math.inf)


def _rtt_ms(match: GameSubject) -> float:
    rtts = (seat.peer.connection.recovery.rtt for seat in match.session.seats.values())
    return max((rtt.smoothed_s * 1000 for rtt in rtts if rtt.samples), default=0.0)


def _loss(match: GameSubject) -> float:
    return max((seat.peer.connection.recovery.loss() for seat in match.session.seats.values()), default=0.0)


COLUMNS: dict[str, Callable[[GameSubject], float]] = {
    "load": _load,
    "failures": lambda match: match.session.guard.failures,
    "players": lambda match: len(match.session.seats),
    "spectators": lambda match: len(match.session.seating.spectators),
    "actors": lambda match: len(match.store.actors),
    "rtt_ms": _rtt_ms,
    "loss": _loss,
    "sent_bytes_s": _sent_bytes_s,
    "age_s": lambda match: match.session.time_s,
}
"""Only the column that sorts the table is worked out for every match."""


class Overview:
    def __init__(self, session: ServerSession) -> None:
        self.session, self.readings = session, EntranceReadings(session)
        self.matches: dict[str, GameSubject] = {}
        """By code."""

    def on_tick(self) -> None:
        newest = self.readings.history[-1]
        self.readings.on_tick()
        if self.readings.history[-1] is not newest:
            # Or an `on_tick` that turns slow after an hour's sleep would be averaged over that hour.
            for match in self.matches.values():
                if match.session.dozed_s > match.readings.history[-1].dozed_s + NOTICEABLE_S:
                    match.readings.catch_up()

    def find(self, typed: str) -> GameSubject | None:
        """By code, or else by number."""
        by_number = (match for match in self.matches.values() if str(match.number) == typed.strip().lstrip("#"))
        return self.matches.get(codes.tidied(typed)) or next(by_number, None)

    def _top(self, count: int, order: str) -> list[dict[str, Any]]:
        matches = heapq.nlargest(count, self.matches.values(), key=COLUMNS[order])
        return [match.label | {name: read(match) for name, read in COLUMNS.items()} for match in matches]

    def figures(self) -> dict[str, Any]:
        found = figures.of_session(self.session, self.readings, self.readings.read())
        found |= {
            "actors": sum([len(match.store.actors) for match in self.matches.values()]),
            "max_matches": self.session.limits.matches,
            "matches": self._top(MAX_ROWS, DEFAULT_ORDER),
        }
        failing = self._top(1, "failures") if found["recent_failures"] else []
        return found | {"findings": findings_of_matches(found, failing)}

    def stats(self) -> ServerStats:
        return self.session.stats

    def look(self, choice: Choice) -> dict[str, Any]:
        stats = self.stats()
        if choice.order != DEFAULT_ORDER:
            resorted = {**stats.services["inspector"], "matches": self._top(MAX_ROWS, choice.order)}
            stats = dataclasses.replace(stats, services={**stats.services, "inspector": resorted})
        return {"stats": stats, "history": figures.server_history(self.readings, choice.after_s), "link_history": []}

    def player(self, id: int) -> None:
        """Players' ids belong to their matches."""
