"""What the entrance tells of a server's matches, at a cost that does not grow with how often it is asked."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from tickwire.beacon import wire
from tickwire.beacon.server import BeaconServer
from tickwire.matches import Directory, Match
from tickwire.schema import pack
from tickwire.session.reception import has_settings

KEPT_S = 0.0005
"""For each match that a count went through. Counting then takes under a hundredth of the time, whoever asks."""
SEARCHED_MATCHES = 500
"""The most that are looked at for one page."""
PAGE_BYTES = 16 * 1024
DETAILS_BYTES = 2 * 1024
"""A match with more is listed without its details."""
VALUES_PER_ROW, BYTES_PER_VALUE = 8, 16
"""What a page costs its asker, beside the search."""


def search_values(matches: int, settings: dict[str, Any]) -> float:
    """What it costs to compare so many with a filter, which its asker can make long."""
    return matches * (1 + len(pack(settings)) / (8 * BYTES_PER_VALUE))


@dataclass
class Count:
    players: int = 0
    barred: int = 0
    public: list[str] = field(default_factory=list)
    """Their codes, sorted."""


class Census:
    def __init__(self, directory: Directory, beacon_of: Callable[[Match[Any]], BeaconServer]) -> None:
        self._directory, self._beacon_of = directory, beacon_of
        self._count, self._kept_until = Count(), -math.inf

    @property
    def count(self) -> Count:
        """With 2,000 matches, it is up to a second old."""
        matches, now = self._directory.matches, self._directory.now
        if now >= self._kept_until:
            self._count = Count(
                sum(match.session.seating.taken for match in matches.values()),
                sum(match.free_seats for match in matches.values() if match.private or not match.open),
                sorted(code for code, match in matches.items() if not match.private),
            )
            self._kept_until = now + KEPT_S * len(matches)
        return self._count

    def page(self, question: wire.ListMatches) -> tuple[dict[str, Any], float]:
        """A `wire.Page`, and its cost in values. The rows are read now, so one that has turned private is left out."""
        public = self.count.public
        start = end = bisect.bisect_right(public, question.after)
        rows: list[msgspec.Raw] = []
        size_bytes = packed_bytes = 0
        for code in public[start : start + SEARCHED_MATCHES]:
            if len(rows) == question.limit or size_bytes >= PAGE_BYTES:
                break
            end += 1
            match = self._directory.matches.get(code)
            if match is None or match.private or not has_settings(match.settings, question.settings):
                continue
            if question.only_free and not (match.open and match.free_seats):
                continue
            row, work_bytes = self._row(match)
            packed_bytes += work_bytes
            if row is not None:
                rows.append(msgspec.Raw(row))
                size_bytes += len(row)
        page = {"matches": rows, "next": public[end - 1] if end < len(public) else None}
        searched = search_values(end - start, question.settings)
        return page, searched + VALUES_PER_ROW * len(rows) + packed_bytes / BYTES_PER_VALUE

    def _row(self, match: Match[Any]) -> tuple[bytes | None, int]:
        """With the bytes that were packed for it. One match whose data is not plain must not spoil the list."""
        status, session = self._beacon_of(match).status, match.session
        try:
            details_bytes = len(pack(status.details))
            listing = {
                "code": match.code,
                "name": status.name,
                "players": status.players,
                "free": max(status.free, 0),
                "open": status.open,
                "spectators": len(session.seating.spectators),
                "map": status.map,
                "settings": match.settings,
                "details": status.details if details_bytes <= DETAILS_BYTES else {},
            }
            row = pack(msgspec.convert(listing, wire.Listing))
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
            session.guard.report(error, "the list of matches, which needs plain data with str keys,")
            return None, 0
        return row, len(row) + details_bytes

    def vacancies(self) -> list[msgspec.Raw]:
        """Those of a `wire.Load`. If there are too many kinds, those with the longest settings are left out."""
        kinds: dict[tuple[bytes, str], int] = {}
        for match in self._directory.unfilled:
            if self._directory.can_take(match, 1) and (settings := match.session.guard(pack, match.settings)):
                kind = settings, match.session.map_name
                kinds[kind] = max(kinds.get(kind, 0), match.free_seats)
        told, size_bytes = [], 0
        for (settings, map), free in sorted(kinds.items(), key=lambda item: len(item[0][0])):
            told.append(msgspec.Raw(pack([msgspec.Raw(settings), map, free])))
            if (size_bytes := size_bytes + len(told[-1])) >= PAGE_BYTES:
                break
        return told
