"""A client lives at two times, both measured in ticks from its estimate of the server's clock.

It predicts *ahead* by the lead, so that each input arrives just before its tick. It draws others *behind* by the delay,
so that the next update is there before it is needed. Both change by running a little fast or slow, and never backwards.
"""

from __future__ import annotations

import math
from collections import deque

from tickwire.session.slew import Slew, SlewedClock

DILATION = 0.04
"""With the clock's own slew, motion stays within a tenth of its true speed."""
FAR_OFF_S = 0.15
HURRIED_DILATION = 0.5
LOST_S = 0.5

LEAD_REPORTS = 40
RECENT_REPORTS = 8
LEAD_MARGIN_TICKS = 0.75
MAX_BUFFER_S = 0.25
"""The most that the lead exceeds what the round trip explains. Past that, late inputs hurt less than the lag."""

DELAY_WINDOW_S = 2.0
LATE_SHARE = 0.05
DELAY_MARGIN_TICKS = 0.5
MAX_DELAY_BUFFER_S = 0.3

GAP_WINDOW, RECENT_SPACINGS = 300, 5
MOST_LOST = 3
"""A longer run of missing updates is taken for a rest or an outage, which no delay should cover."""
MAX_GAP_S = 0.2


def timeline(tick_s: float, leap_s: float) -> SlewedClock:
    """A fractional tick that follows the clock. If it has to gain more than `leap_s`, it does so at once."""
    far_off, leap = FAR_OFF_S / tick_s, leap_s / tick_s
    return SlewedClock(Slew(faster=DILATION, slower=DILATION, far_off=far_off, hurried=HURRIED_DILATION, leap=leap))


class Lead:
    """How far ahead to run, from the server's reports of when inputs arrived. That is its input buffer's depth too."""

    def __init__(self, tick_s: float, cautious: bool) -> None:
        self._tick_s, self._cautious = tick_s, cautious
        self._needs: deque[float] = deque(maxlen=LEAD_REPORTS)
        self._need = self._highest = 0.0

    def report(self, need: float) -> None:
        """`need` is the lead with which the latest of some inputs would have been just in time."""
        self._needs.append(need)
        recent = list(self._needs)[-RECENT_REPORTS:]
        if max(recent) < self._need - FAR_OFF_S / self._tick_s:  # The link has become much quicker.
            self._needs = deque(recent, LEAD_REPORTS)
        # One stall or spike is no reason to lag for the next ten seconds.
        self._need = sorted(self._needs)[-2 if len(self._needs) > RECENT_REPORTS else -1]

    def target(self, rtt_s: float, jitter_s: float) -> float:
        one_way = rtt_s / 2 / self._tick_s
        need = self._need if self._needs else one_way + 2 * jitter_s / self._tick_s + 1
        lead = min(max(need, one_way), one_way + max(MAX_BUFFER_S / self._tick_s, 2)) + LEAD_MARGIN_TICKS
        self._highest = max(self._highest, lead) if self._cautious else lead
        return self._highest


class Gaps:
    """How many updates in a row are lost. The picture must be that much further behind, to reach across them."""

    def __init__(self, tick_s: float) -> None:
        self._most_ticks, self._newest = MAX_GAP_S / tick_s, 0
        self._spacings: deque[int] = deque(maxlen=RECENT_SPACINGS)
        self._runs: deque[int] = deque()
        """How many were missing before each recent update."""
        self._counts = [0] * (MOST_LOST + 1)
        """Of those runs, by length."""

    def arrived(self, tick: int) -> float:
        """Return the ticks to allow for."""
        self._spacings.append(tick - self._newest)
        self._newest, counts, middle = tick, self._counts, len(self._spacings) // 2
        # A spacing is judged by those on both sides of it, so that a change of pace is not taken for a loss.
        spacing, usual = self._spacings[middle], sorted(self._spacings)[middle]
        if usual < 1 or 2 * self._spacings.count(usual) < RECENT_SPACINGS:
            usual = 1
        if usual <= spacing <= usual * (MOST_LOST + 1):
            self._runs.append((spacing - 1) // usual)
            counts[self._runs[-1]] += 1
            if len(self._runs) > GAP_WINDOW:
                counts[self._runs.popleft()] -= 1
        if 3 * counts[0] < 2 * len(self._runs):  # This world changes at no steady pace.
            return 0.0
        lost, longer = MOST_LOST, counts[MOST_LOST]
        while lost and longer < 2:  # One gap is no reason to lag for the next ten seconds.
            lost -= 1
            longer += counts[lost]
        return min(lost * usual, self._most_ticks)


class Delay:
    """How far behind to draw, from how late the server's updates arrive and how many are lost."""

    def __init__(self, tick_s: float) -> None:
        self._tick_s = tick_s
        self._lateness: deque[float] = deque(maxlen=max(math.ceil(DELAY_WINDOW_S / tick_s), 16))
        self._gaps = Gaps(tick_s)
        self._target, self._arrived = 0.0, -math.inf

    def arrived(self, clock_tick: float, tick: int) -> None:
        """The update that was made at `tick` has been read."""
        self._arrived = clock_tick
        self._lateness.append(clock_tick - tick)
        ranked = sorted(self._lateness)
        usual, worst = ranked[len(ranked) // 2], ranked[-1 - int(len(ranked) * LATE_SHARE)]
        needed = worst + self._gaps.arrived(tick)
        self._target = min(needed, usual + MAX_DELAY_BUFFER_S / self._tick_s) + 1 + DELAY_MARGIN_TICKS

    def target(self, clock_tick: float, rtt_s: float, jitter_s: float) -> float:
        if (clock_tick - self._arrived) * self._tick_s <= DELAY_WINDOW_S:
            return self._target
        # Walkers move without updates, and the link may have changed since the last.
        return (rtt_s / 2 + min(2 * jitter_s, MAX_DELAY_BUFFER_S)) / self._tick_s + 2
