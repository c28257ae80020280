"""Which of a server's many matches has its turn now.

A tick's time is cut into *lanes*, and each match ticks in one of them. So the work is spread evenly, and finding what
is due takes no search. Between its ticks, a match has a turn only if something has stirred it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

LANE_S = 0.005
MOST_LANES = 50


class Schedule:
    def __init__(self, tick_s: float, now: float) -> None:
        count = min(max(int(tick_s / LANE_S), 1), MOST_LANES)
        self._lanes: list[dict[ServerSession, None]] = [{} for _ in range(count)]
        self._lane_of: dict[ServerSession, dict[ServerSession, None]] = {}
        self._tick_s, self._lane_s, self._origin = tick_s, tick_s / count, now
        self._turn = 0
        """The last that was run, counting every lane of every tick."""
        self.stirred: dict[ServerSession, None] = {}
        self.watchful: dict[ServerSession, None] = {}
        """Those with sockets of their own, which have a turn in every update."""

    def __iter__(self) -> Iterator[ServerSession]:
        return iter(self._lane_of)

    def __len__(self) -> int:
        return len(self._lane_of)

    def add(self, session: ServerSession) -> None:
        """This moves its clock on by less than a tick."""
        number = min(range(len(self._lanes)), key=lambda each: len(self._lanes[each]))
        session.started_at -= (session.started_at - self._origin - number * self._lane_s) % self._tick_s
        self._lane_of[session] = self._lanes[number]
        self._lanes[number][session] = None

    def discard(self, session: ServerSession) -> None:
        for among in self._lane_of.pop(session, {}), self.stirred, self.watchful:
            among.pop(session, None)

    def next_due(self) -> float:
        turns = range(self._turn + 1, self._turn + 1 + len(self._lanes)) if self._lane_of else ()
        turn = next((turn for turn in turns if self._lanes[turn % len(self._lanes)]), math.inf)
        return self._origin + turn * self._lane_s

    def run(self, now: float) -> None:
        last, self._turn = self._turn, math.floor((now - self._origin) / self._lane_s + 1e-4)
        due, self.stirred = self.stirred | self.watchful, {}
        for turn in range(max(last, self._turn - len(self._lanes)) + 1, self._turn + 1):
            for session in list(self._lanes[turn % len(self._lanes)]):
                if not (session.is_asleep and session.doze(now)):
                    due[session] = None
        for session in due:
            if session in self._lane_of:
                session.take_turn(now)
                if session.wakers:
                    self.watchful[session] = None
