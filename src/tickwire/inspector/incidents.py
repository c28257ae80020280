"""What is over in a moment, and must stay in view all the same: long ticks, exceptions and desyncs."""

from __future__ import annotations

import math
from typing import Any

from tickwire.logs import escape

KEPT_S = {"long_tick": 300.0, "exception": 300.0, "desync": math.inf}
"""From the last time that it happened. A desync is a fault of the game's code, which does not mend by itself."""
MOST_OF_A_KIND = 8
MAX_TEXT_LENGTH = 300


class Incidents:
    """Repeats are counted, and the last of them is described."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[tuple[str, str], dict[str, Any]]] = {}

    def add(self, kind: str, what: str, at: float, match: int, **details: Any) -> None:
        known, key = self._kinds.setdefault(kind, {}), (what := what[:MAX_TEXT_LENGTH], details.get("phase", ""))
        former = known.pop(key, None)
        count = former["count"] if former is not None and at - former["at"] <= KEPT_S[kind] else 0
        known[key] = {"kind": kind, "what": what, "count": count + 1, "at": at, "match": match, **details}
        if len(known) > MOST_OF_A_KIND:
            del known[next(iter(known))]

    def rows(self, now: float) -> list[dict[str, Any]]:
        """By kind, and then newest first."""
        return [
            {name: value for name, value in each.items() if name != "at"}
            | {"what": escape(each["what"]), "ago_s": max(now - each["at"], 0.0)}
            for kind, kept_s in KEPT_S.items()
            for each in reversed(self._kinds.get(kind, {}).values())
            if now - each["at"] <= kept_s
        ]
