"""Which of a server's many matches has its turn now, and how much of one.

A tick's time is cut into *lanes*, and each match ticks in one of them. So the work is spread evenly, and finding what
is due takes no search. Between its ticks, a match has a turn only if something has stirred it.

A match with nothing to do *sleeps*: its `Lull` passes each tick in place of the halves.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from tickwire.collector import stopped_s
from tickwire.session import prefetch

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

LANE_S = 0.005
MOST_LANES = 50
AT_ONCE = 16
HOGGING_S = 0.05
"""A match whose turn takes longer than this, and than a tick, then leaves the others as much time."""


class Schedule:
    def __init__(self, tick_s: float, clock: Callable[[], float], now: float) -> None:
        count = min(max(int(tick_s / LANE_S), 1), MOST_LANES)
        self.lanes: list[dict[ServerSession, None]] = [{} for _ in range(count)]
        self.lane_of: dict[ServerSession, dict[ServerSession, None]] = {}
        self.clock, self.tick_s, self.lane_s, self.origin = clock, tick_s, tick_s / count, now
        self.turn = 0
        """The last that was run, counting every lane of every tick."""
        self.stirred: dict[ServerSession, None] = {}
        self.watchful: dict[ServerSession, None] = {}
        """Those with sockets of their own, which have a turn in every update."""

    def __iter__(self) -> Iterator[ServerSession]:
        return iter(self.lane_of)

    def __len__(self) -> int:
        return len(self.lane_of)

    def add(self, session: ServerSession) -> None:
        """This moves its clock on by less than a tick."""
        sizes = list(map(len, self.lanes))
        number = sizes.index(min(sizes))
        session.started_at -= (session.started_at - self.origin - number * self.lane_s) % self.tick_s
        self.lane_of[session] = self.lanes[number]
        self.lanes[number][session] = None

    def discard(self, session: ServerSession) -> None:
        for among in self.lane_of.pop(session, {}), self.stirred, self.watchful:
            among.pop(session, None)

    def next_due(self) -> float:
        for turn in range(self.turn + 1, self.turn + 1 + len(self.lanes) * bool(self.lane_of)):
            if self.lanes[turn % len(self.lanes)]:
                return self.origin + turn * self.lane_s
        return math.inf

    def run(self, now: float) -> None:
        last, self.turn = self.turn, math.floor((now - self.origin) / self.lane_s + 1e-4)
        due, self.stirred = self.stirred | self.watchful, {}
        for turn in range(max(last, self.turn - len(self.lanes)) + 1, self.turn + 1):
            lane = list(self.lanes[turn % len(self.lanes)])
            for position, session in enumerate(lane):
                if position % AT_ONCE == 0:
                    self.load_ahead(lane[position : position + AT_ONCE])
                if not (session.is_asleep and self.doze(session, now)):
                    due[session] = None
        for session in due:
            if session in self.lane_of and now >= session.rests_until:
                began = self.clock()
                session.take_turn(now, began)
                self.rest_if_hogging(session, began)
                if session.wakers:
                    self.watchful[session] = None

    def load_ahead(self, sessions: list[ServerSession]) -> None:
        """What `doze` will read. Each pass follows the references that the one before has loaded."""
        prefetch.prefetch_members(sessions)
        for session in sessions:
            prefetch.prefetch_members(session)
        for session in sessions:
            prefetch.prefetch_members(session.lull)

    def doze(self, session: ServerSession, now: float) -> bool:
        """Pass the ticks that are due. False if the match needs a turn after all."""
        lull: Any = session.lull
        started_at, tick = session.started_at, session.tick
        session.now, last = now, int((now - started_at) / self.tick_s + 1e-4)
        if last - tick > session.catch_up_ticks or lull.is_stirred():
            return False
        while tick < last:
            tick += 1
            session.tick = tick
            if lull.pass_tick(tick):
                began = self.clock()
                if session.before_tick is not None:
                    session.before_tick(began)
                lull.run_game()
                session.dozed_s += self.rest_if_hogging(session, began)
                if lull.is_stirred() or not session.is_asleep:
                    session.finish_tick()
                    return tick == last
        return True

    def rest_if_hogging(self, session: ServerSession, began: float) -> float:
        """Return how long it has taken."""
        ended = self.clock()
        if ended - began > max(HOGGING_S, self.tick_s) and len(self.lane_of) > 1:
            own_s = ended - began - stopped_s(self.clock, began)
            if own_s > max(HOGGING_S, self.tick_s):
                session.rests_until, session.is_asleep = ended + own_s, False
        return ended - began
