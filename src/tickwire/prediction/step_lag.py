"""How far behind the predicted actors the others are drawn. A `step` rewinds by this, on both sides.

An input says what its player saw when they acted. But a projectile meets its target in a later picture, in which the
player may do nothing. The lag changes slowly, so the client tells it only when it does.
"""

from __future__ import annotations

from collections import deque

from tickwire.prediction.wire import LAG_STEPS

TOLERANCE_STEPS = 1
REPEATS = 4
REFRESH_S = 1.0
MOST_CHANGES = 512


class StepLags:
    def __init__(self) -> None:
        self._changes: deque[tuple[int, int]] = deque(maxlen=MOST_CHANGES)
        """From which tick on, and the lag in LAG_STEPS."""

    def at(self, tick: int) -> float | None:
        """In ticks."""
        lag = next((lag for since, lag in reversed(self._changes) if since <= tick), None)
        return None if lag is None else lag / LAG_STEPS

    def add(self, tick: int, lag: int) -> None:
        if not self._changes or tick > self._changes[-1][0]:
            self._changes.append((tick, lag))


class StepLagTeller(StepLags):
    def __init__(self, tick_s: float) -> None:
        super().__init__()
        self._refresh_ticks = REFRESH_S / tick_s
        self._tick = self._told_tick = self._tellings_left = 0

    def note(self, tick: int, lag_ticks: float) -> None:
        lag, self._tick = max(round(lag_ticks * LAG_STEPS), 0), tick
        if not self._changes or abs(lag - self._changes[-1][1]) > TOLERANCE_STEPS:
            self.add(tick, lag)
            self._tellings_left = REPEATS

    def poll(self, is_needed: bool) -> tuple[int, int] | None:
        """What to tell the server, at most once a tick."""
        if not is_needed:
            self._tellings_left = REPEATS
        is_due = self._tellings_left or self._tick - self._told_tick >= self._refresh_ticks
        if not (is_needed and is_due and self._changes) or self._tick == self._told_tick:
            return None
        self._told_tick, self._tellings_left = self._tick, max(self._tellings_left - 1, 0)
        return self._changes[-1]
