"""Works out where the time of a slow tick went, and why a server was not updated in time."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tickwire.collector import stopped_s, time_collections
from tickwire.inspector.stopwatch import Spent, Stopwatch
from tickwire.session import ServerSession

COLLECTOR, OUTSIDE = "Python's garbage collector", "outside"
TELLING_SHARE = 0.25
"""A hook that took less of the time than this is not named."""
LATE_S = 0.05
"""A tick that starts later than this, and than a tick, was held up."""
CPU_STEP_S = 0.016 if sys.platform == "win32" else 0.0


class Costs(NamedTuple):
    """Of the slow ticks in one interval."""

    phase_s: Counter[str]
    hook_s: Counter[tuple[int, str]]


class Blame:
    def __init__(self, session: ServerSession, stopwatch: Stopwatch) -> None:
        self._session, self._stopwatch = session, stopwatch
        self._is_real = session.platform.clock is time.perf_counter
        self._cpu_s = time.thread_time()
        self.costs = Costs(Counter(), Counter())
        if self._is_real:
            time_collections()

    def cpu_since_last_s(self) -> float:
        """At least what the last tick has computed, since the thread may also have drawn a frame.

        It takes a system call, so for many matches only the whole server asks.
        """
        former_s, self._cpu_s = self._cpu_s, time.thread_time()
        return self._cpu_s - former_s

    def on_slow_tick(self, phase_s: Mapping[str, float], began: float, cpu_s: float) -> None:
        session, took_s = self._session, sum(phase_s.values())
        # What is more than the tick ran outside it, as a match's `on_join` does.
        hook_s = {key: own_s for key, own_s in self._stopwatch.spent.items() if own_s <= took_s + 1e-6}
        if took_s / 2 < (collected_s := stopped_s(session.platform.clock, began)) <= took_s:
            hook_s = {(0, COLLECTOR): collected_s}  # It strikes whichever hook happens to be running.
        self.costs.phase_s.update(phase_s)
        self.costs.hook_s.update(hook_s)
        if took_s > session.tick_s + 1e-6:
            found = culprit(phase_s, hook_s)
            was_idle = self._is_real and 0 <= cpu_s < took_s / 2 - CPU_STEP_S
            self._note(found.pop("what"), began + took_s, ms=took_s * 1000, was_idle=was_idle, **found)

    def on_late_tick(self, late_s: float, since: float) -> None:
        """The time between two ticks that neither the work of the first nor the wait for the second accounts for."""
        if late_s > max(LATE_S, self._session.tick_s):
            idle_s, clock = late_s + self._session.tick_s, self._session.platform.clock
            what = COLLECTOR if stopped_s(clock, since) > late_s / 2 else ""
            self._note(what, self._session.now, match=0, ms=idle_s * 1000, phase=OUTSIDE)

    def _note(self, what: str, at: float, **details: Any) -> None:
        self._stopwatch.incidents.add("long_tick", what, at, **details)

    def take_costs(self) -> Costs:
        costs, self.costs = self.costs, Costs(Counter(), Counter())
        return costs


def culprit(phase_s: Mapping[str, float], hook_s: Spent) -> dict[str, Any]:
    """The phase and the hook with the largest shares of the time, and the match if one stands out."""
    total_s, phase = sum(phase_s.values()), max(phase_s, key=phase_s.__getitem__)
    by_name: dict[str, float] = {}
    for (_, name), own_s in hook_s.items():
        by_name[name] = by_name.get(name, 0.0) + own_s
    found = {"phase": phase, "phase_share": phase_s[phase] / total_s, "what": "", "share": 0.0, "match": 0}
    what = max(by_name, key=by_name.__getitem__, default="")
    if by_name.get(what, 0.0) >= TELLING_SHARE * total_s:
        most_s, match = max((own_s, match) for (match, name), own_s in hook_s.items() if name == what)
        found |= {"what": what, "share": min(by_name[what] / total_s, 1.0)}
        found["match"] = match if most_s > by_name[what] / 2 else 0
    return found


def culprit_of_all(intervals: Iterable[Costs]) -> dict[str, Any] | None:
    total = Costs(Counter(), Counter())
    for costs in intervals:
        total.phase_s.update(costs.phase_s)
        total.hook_s.update(costs.hook_s)
    return culprit(total.phase_s, dict(total.hook_s)) if total.phase_s else None
