"""Which tick a client should be showing."""

from __future__ import annotations

from collections import deque

from tickwire.lockstep import wire
from tickwire.session.slew import Slew, SlewedClock

SAMPLES = 64
SLEW = Slew(faster=0.1, slower=0.25)
"""How far from real time the game runs while the lag changes."""


class Pace:
    """The server's tick less a lag: the delay that all players share, or more if this link needs it to be smooth."""

    def __init__(self) -> None:
        self._clock = SlewedClock(SLEW)
        self._lateness: deque[float] = deque(maxlen=SAMPLES)
        self._newest: wire.Beat | None = None
        self._offset: int | None = None
        self._goal = 0.0

    @property
    def lag(self) -> float:
        return abs(self._clock.offset)

    def on_beat(self, beat: wire.Beat) -> None:
        # Only an update's newest is a sample. The others were waiting for this program, not for the network.
        self._newest = beat

    def target(self, clock: float) -> float:
        """`clock` is the estimate of the session's tick."""
        beat, self._newest = self._newest, None
        if beat is not None and beat.is_paused:
            # The offset stays, so that the last ticks are shown at their pace. One who joins now has none to show.
            self._offset = 0 if self._offset is None else self._offset
        elif beat is not None:
            self._offset = beat.offset
            self._lateness.append(clock - beat.offset - beat.sealed + 1)
            self._goal = max(sorted(self._lateness)[len(self._lateness) * 9 // 10], beat.delay)
            if len(self._lateness) == 1:
                self._clock.set(clock, -self._goal)
        shown = self._clock.advance(clock, -self._goal)
        return 0.0 if self._offset is None else shown - self._offset
