"""When the server plays each of a player's reports."""

import math
from collections import deque
from dataclasses import replace

from tickwire.motion.commands import Command
from tickwire.motion.pilot import DRIFT_MS
from tickwire.motion.settings import Settings
from tickwire.schema import Vec2
from tickwire.session.slew import Slew, SlewedClock

SAMPLES = 32
MEMORY_MS = 30_000
MARGIN_MS = 20


class Playout:
    """A jitter buffer. Reports keep the spacing that they were made with, so a run ends where the player stopped."""

    def __init__(self, settings: Settings) -> None:
        self._most_ms = settings.report_ms
        self._clock = SlewedClock(Slew(faster=0.15, slower=0.1, leap=settings.report_ms))
        self._samples: deque[tuple[float, float]] = deque(maxlen=SAMPLES)
        self._delay_ms = 0.0
        self.last: Command | None = None
        """The newest report, with the time at which it is due."""

    def arrived(self, sent_ms: float, now_ms: float) -> None:
        """For the newest report of a tick. The others of a burst say how long a stall was, which no buffer covers."""
        self._samples.append((now_ms, now_ms - sent_ms))
        ranked = sorted(late_ms for at_ms, late_ms in self._samples if now_ms - at_ms < MEMORY_MS)
        self._delay_ms = min(ranked[-1], ranked[(len(ranked) - 1) // 2] + self._most_ms) + MARGIN_MS

    def schedule(self, report: Command, now_ms: float) -> Command:
        last, sent_ms = self.last, report.time_ms
        course, onward = Vec2((last.velocity if last else None) or (0, 0)), Vec2(report.velocity or (0, 0))
        if last is None or last.velocity is None:
            self._clock.set(sent_ms, self._delay_ms)
            due_ms = now_ms if report.velocity is None else self._clock.time
        elif course.dot(onward) >= 0.9 * math.hypot(*course) * math.hypot(*onward) and report.velocity is not None:
            # The delay changes only on the straight. At a stop or a corner, more of it would carry the run too far.
            due_ms = self._clock.advance(sent_ms, self._delay_ms)
        else:
            due_ms = sent_ms + self._clock.offset
            if any(course) and report.target and last.target:
                # So would rounding, unless it is due just as the run gets there.
                there_ms = last.time_ms + 1000 * (Vec2(report.target) - last.target).dot(course) / course.dot(course)
                due_ms = min(due_ms, max(there_ms, due_ms - DRIFT_MS))
        self.last = replace(report, time_ms=max(int(due_ms), last.time_ms if last else 0))
        return self.last

    def forget(self) -> None:
        """The server has put the walker somewhere, so it stands."""
        self.last = None
