"""Turns one speaker's frames, as the network delivers them, into a steady stream.

Its clock is the listener's: each `pull` is 20 ms. A frame's *lag* is that clock at its arrival minus its number, and
playback runs at a lag that nearly all recent frames have beaten. So the buffer is as deep as the jitter of the network
and of the listener's own loop needs, and it follows the drift between two sound cards.

A stall is not jitter, and waiting for the next would make all speech late. When the listener has stalled, their clock
has lost time, so the history moves with it. When the speaker or the network has, it is soon forgotten.
"""

from __future__ import annotations

from collections import Counter, deque

import numpy as np

from tickwire.voice.opus import FRAME_SAMPLES, Decoder, Samples, silence
from tickwire.voice.wire import Frame

HISTORY_FRAMES = 250
ON_TIME_SHARE = 0.97
WARM_UP_FRAMES = 25
WARM_UP_MARGIN = 2
"""Extra depth until the history says something."""
REACH_FRAMES = 25
"""A frame whose lag is further than this from the usual ones is a stray."""
STRAYS_TO_RESTART = 3
"""This many strays in a row mean that one of the two clocks has jumped."""
MAX_GUESSES = 10
QUIET_LEVEL = 0.01
STEP_FRAMES = 6
"""A lag this far outside the usual ones comes from a stall. So much needless delay is cut at once."""
CALM_FRAMES, CALM_MARGIN = 50, 3
"""When this many frames in a row have beaten the target by this margin, the older history is forgotten."""
PAUSE_WAIT_FRAMES, FORCED_CUT_FRAMES = 100, 10
"""Less delay is cut in pauses. If none comes for this long, one frame in so many is left out."""


class JitterBuffer:
    def __init__(self, fec: bool, conceal: bool, counts: Counter[str]) -> None:
        self._fec, self._conceals, self._counts = fec, conceal, counts
        self._decoder = Decoder()
        self._pulls = 0
        self._strays: list[Frame] = []
        self._forget_timeline()

    def _forget_timeline(self) -> None:
        self.playing = False
        self._frames: dict[int, Frame] = {}
        self._lags: deque[int] = deque(maxlen=HISTORY_FRAMES)
        self._new_lags: deque[int] = deque(maxlen=HISTORY_FRAMES)
        """Since the last pull."""
        self._quickest = self._target = self._next = self._guesses = self._delayed_frames = 0
        self._quiet = True

    @property
    def depth_frames(self) -> int:
        """How long the quickest frames wait."""
        return self._target - self._quickest

    def push(self, frame: Frame) -> None:
        lag = self._pulls - frame.number
        if not (self._lags or self._new_lags):
            self._quickest = self._target = lag
        if self._quickest - REACH_FRAMES <= lag <= self._target + REACH_FRAMES:
            self._strays.clear()
            self._store(frame)
            return
        self._strays.append(frame)
        if len(self._strays) == STRAYS_TO_RESTART:
            strays, self._strays = self._strays, []
            self._forget_timeline()
            self._quickest = self._target = lag
            self._lags.append(lag)
            for stray in strays:
                self.push(stray)

    def _store(self, frame: Frame) -> None:
        if frame.number in self._frames:
            return
        self._new_lags.append(self._pulls - frame.number)
        if frame.number < self._next:
            self._counts["late"] += 1
            return
        self._frames[frame.number] = frame
        if len(self._frames) > 2 * REACH_FRAMES:
            del self._frames[min(self._frames)]

    def _aim(self) -> None:
        lost_frames = self._quickest - min(self._new_lags)
        if self._lags and lost_frames > STEP_FRAMES:
            self._lags = deque((lag - lost_frames for lag in self._lags), HISTORY_FRAMES)
        else:
            self._lags += self._new_lags
        self._new_lags.clear()
        lags, recent = sorted(self._lags), list(self._lags)[-CALM_FRAMES:]
        if lags[int(len(lags) * ON_TIME_SHARE)] > max(recent) + CALM_MARGIN:
            lags, self._lags = sorted(recent), deque(recent, HISTORY_FRAMES)
        # A lost frame's copy is in the next one, so FEC is of use only to a buffer that waits for that too.
        margin = self._fec + (WARM_UP_MARGIN if len(lags) < WARM_UP_FRAMES else 0)
        self._quickest, self._target = lags[0], lags[int(len(lags) * ON_TIME_SHARE)] + margin

    def pull(self) -> Samples | None:
        """The next 20 ms, or None while the speaker is silent."""
        if self._new_lags:
            self._aim()
        due = self._pulls - self._target
        if not self.playing and self._frames and min(self._frames) <= due:
            self.playing, self._next, self._guesses = True, min(self._frames), 0
        if self.playing and due - self._next > STEP_FRAMES:
            kept = {number: frame for number, frame in self._frames.items() if number >= due}
            self._counts["skipped"] += len(self._frames) - len(kept)
            self.playing, self._next, self._frames = due in kept, due, kept
        samples = self._play(due - self._next) if self.playing else None
        self._pulls += 1
        return samples

    def _play(self, excess: int) -> Samples:
        if excess < 0 and (self._quiet or self._next not in self._frames):
            self._counts["stretched"] += 1
            return self._guess()
        samples = self._advance()
        self._delayed_frames = self._delayed_frames + 1 if excess > 1 else 0
        is_forced = self._delayed_frames > PAUSE_WAIT_FRAMES and self._delayed_frames % FORCED_CUT_FRAMES == 0
        if self.playing and excess > 1 and (self._quiet or is_forced):
            self._counts["skipped"] += 1
            return self._advance()
        return samples

    def _advance(self) -> Samples:
        frame = self._frames.pop(self._next, None)
        self._next += 1
        self._guesses = 0 if frame is not None else self._guesses + 1
        if frame is not None:
            self._counts["played"] += 1
            samples = self._decoder.decode(frame.packet)
            self.playing = not frame.last
        elif self._fec and self._next in self._frames:
            self._counts["recovered"] += 1
            samples = self._decoder.decode(self._frames[self._next].packet, previous=True)
        else:
            self._counts["concealed"] += 1
            samples = self._guess()
            self.playing = self._guesses < MAX_GUESSES
        self._quiet = float(np.dot(samples, samples)) < QUIET_LEVEL**2 * FRAME_SAMPLES
        return samples

    def _guess(self) -> Samples:
        return self._decoder.conceal() if self._conceals else silence()
