"""Which tick a client should be showing."""

from __future__ import annotations

from collections import deque

from tickwire.lockstep import wire

SAMPLES = 64
SLOW_DOWN, SPEED_UP = 0.25, 0.1
"""How far from real time the game runs while the lag changes."""


class Pace:
    """The server's tick, less a lag if this link is too slow for the server's delay. That keeps a slow link smooth."""

    def __init__(self) -> None:
        self.lag = 0.0
        self._lateness: deque[float] = deque(maxlen=SAMPLES)
        self._newest: wire.Beat | None = None
        self._offset: int | None = None
        self._goal = self._clock = 0.0

    def on_beat(self, beat: wire.Beat) -> None:
        # Only an update's newest is a sample. The others were waiting for this program, not for the network.
        self._newest = beat

    def target(self, clock: float) -> float:
        """`clock` is the estimate of the session's tick."""
        beat, self._newest = self._newest, None
        if beat is not None:
            self._offset = beat.offset
            self._lateness.append(clock - beat.offset - beat.sealed + 1)
            self._goal = max(sorted(self._lateness)[len(self._lateness) * 9 // 10], 0.0)
            if len(self._lateness) == 1:
                self.lag = self._goal
        elapsed, self._clock = clock - self._clock, clock
        self.lag += min(max(self._goal - self.lag, -SPEED_UP * elapsed), SLOW_DOWN * elapsed)
        return 0.0 if self._offset is None else clock - self._offset - self.lag
