"""The figures of a whole `MatchServer`: totals, and a table of the matches that stand out most."""

from __future__ import annotations

import dataclasses
import heapq
import math
from collections.abc import Callable
from typing import Any

from tickwire import codes
from tickwire.inspector import figures, findings, links
from tickwire.inspector.findings import LOSS, RTT, is_links_fault
from tickwire.inspector.readings import EntranceReadings, Reading
from tickwire.inspector.stopwatch import Stopwatch
from tickwire.inspector.subjects import Choice, GameSubject
from tickwire.session import ServerSession, ServerStats

MAX_ROWS = 50
DEFAULT_ORDER = "load"
NOTICEABLE_S = 0.01
LINK_TROUBLES = ("silent", "poor", "emulated")
"""Worst first."""


def _spent_s(match: GameSubject, since: Reading) -> float:
    return sum(match.session.phase_s.values()) + match.session.dozed_s - sum(since.phase_s.values()) - since.dozed_s


def _load(match: GameSubject) -> float:
    old = match.readings.window_start()
    # A match that has only just begun is not judged by the cost of its first moment.
    return min(_spent_s(match, old) / max(match.session.time_s - old.time_s, 1.0), 1.0)


def _sent_bytes_s(match: GameSubject) -> float:
    old = match.readings.window_start()
    return max(match.readings.link_bytes()[0] - old.bytes_sent, 0) / (match.session.time_s - old.time_s or math.inf)


def _rtt_ms(match: GameSubject) -> float:
    rtts = (seat.peer.connection.recovery.rtt for seat in match.session.seats.values())
    return max((rtt.smoothed_s * 1000 for rtt in rtts if rtt.samples), default=0.0)


def _loss(match: GameSubject) -> float:
    return max((seat.peer.connection.recovery.loss() for seat in match.session.seats.values()), default=0.0)


def _troubles(match: GameSubject, tick: dict[str, Any]) -> set[str]:
    found = set()
    for seat in match.session.seats.values():
        recovery = seat.peer.connection.recovery
        rtt_ms = recovery.rtt.smoothed_s * 1000 if recovery.rtt.samples else 0.0
        if links.is_silent(seat.peer):
            found.add("silent")
        elif links.emulated_by(seat.peer, match.readings.reports):
            found.add("emulated")
        elif is_links_fault(RTT, rtt_ms, tick) or is_links_fault(LOSS, recovery.loss(), tick):
            found.add("poor")
    return found


COLUMNS: dict[str, Callable[[GameSubject], float]] = {
    "load": _load,
    "failures": lambda match: match.session.guard.failures,
    "players": lambda match: len(match.session.seats),
    "spectators": lambda match: len(match.session.seating.spectators),
    "relayed": lambda match: sum(links.path_of(seat.peer) == "relayed" for seat in match.session.seats.values()),
    "actors": lambda match: len(match.store.actors),
    "rtt_ms": _rtt_ms,
    "loss": _loss,
    "sent_bytes_s": _sent_bytes_s,
    "age_s": lambda match: match.session.time_s,
}
"""Only the column that sorts the table is worked out for every match."""


class Overview:
    def __init__(self, session: ServerSession) -> None:
        self.session, self.readings = session, EntranceReadings(session, Stopwatch(session))
        self.matches: dict[str, GameSubject] = {}
        """By code."""
        self._newest = self.readings.history[-1]

    def on_tick(self) -> None:
        if self.readings.history[-1] is not self._newest:
            self._newest = self.readings.history[-1]
            # Or an `on_tick` that turns slow after an hour's sleep would be averaged over that hour.
            for match in self.matches.values():
                if match.session.is_asleep and _spent_s(match, match.readings.history[-1]) > NOTICEABLE_S:
                    match.readings.catch_up()

    def find(self, typed: str) -> GameSubject | None:
        """By code, or else by number."""
        by_number = (match for match in self.matches.values() if str(match.number) == typed.strip().lstrip("#"))
        return self.matches.get(codes.tidied(typed)) or next(by_number, None)

    def _top(self, order: str, tick: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            match.label
            | {name: read(match) for name, read in COLUMNS.items()}
            | {"links": next(filter(_troubles(match, tick).__contains__, LINK_TROUBLES), None)}
            for match in heapq.nlargest(MAX_ROWS, self.matches.values(), key=COLUMNS[order])
        ]

    def figures(self) -> dict[str, Any]:
        found = figures.of_session(self.session, self.readings, self.readings.read())
        found |= {
            "actors": sum([len(match.store.actors) for match in self.matches.values()]),
            "max_matches": self.session.limits.matches,
            "matches": self._top(DEFAULT_ORDER, found["tick"]),
        }
        troubled: dict[str, list[int]] = {trouble: [] for trouble in LINK_TROUBLES}
        for match in self.matches.values():
            for trouble in _troubles(match, found["tick"]):
                troubled[trouble].append(match.number)
        return found | findings.of_matches(found, troubled)

    def stats(self) -> ServerStats:
        return self.session.stats

    def look(self, choice: Choice) -> dict[str, Any]:
        stats = self.stats()
        if choice.order != DEFAULT_ORDER:
            found = stats.services["inspector"]
            resorted = {**found, "matches": self._top(choice.order, found["tick"])}
            stats = dataclasses.replace(stats, services={**stats.services, "inspector": resorted})
        return {"stats": stats, "history": figures.server_history(self.readings, choice.after_s), "link_history": []}

    def player(self, id: int) -> None:
        """Players' ids belong to their matches."""
