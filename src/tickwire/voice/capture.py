"""From the microphone's samples to numbered frames: the gate, the encoder and the pace."""

from __future__ import annotations

import enum
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tickwire.errors import FieldError, FieldTypeError, LimitError
from tickwire.voice.opus import FRAME_S, FRAME_SAMPLES, Encoder, Samples, silence
from tickwire.voice.wire import Frame

HOLD_FRAMES = 15
"""Voice activation stays open this long after the last loud frame, so that it does not cut between words."""
LEAD_IN_FRAMES = 2
"""And it sends this much from before the first, where a word's soft start is."""
IDLE_FRAMES = 10
STALE_FRAMES = 25
MAX_QUEUED_S = 60


class Mic(enum.Enum):
    """When what is spoken is sent. For push-to-talk, switch between `OPEN` and `OFF`."""

    OFF = "off"
    OPEN = "open"
    ACTIVATED = "activated"
    """While it is louder than `threshold_db`."""


def as_samples(audio: ArrayLike) -> Samples:
    """Mono float32, from floats or int16, with or without a column for each channel."""
    array = np.asarray(audio)
    if array.dtype.kind != "f" and array.dtype != np.int16:
        raise FieldTypeError(f"audio must be an array of floats from -1 to 1, or of int16, not of {array.dtype}")
    if array.ndim != 1 and (array.ndim != 2 or not 1 <= array.shape[1] <= 8):
        raise FieldError(f"audio must have the shape (samples,) or (samples, channels), not {array.shape}")
    if not np.isfinite(array).all():
        raise FieldError("audio holds a sample that is not finite")
    scale = 1 / 32768 if array.dtype == np.int16 else 1.0
    samples: Samples = np.clip((array.mean(axis=1) if array.ndim == 2 else array) * scale, -1, 1).astype(np.float32)
    return samples


class _Waiting(NamedTuple):
    number: int
    last: bool
    route: int
    """The one chosen when it was spoken, so that the end of a word to the team does not reach everyone."""
    samples: Samples


class Capture:
    """Its times are frame numbers. Audio that comes faster than the clock, such as a file, waits its turn."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._partial = silence(0)
        self._lead_in: deque[Samples] = deque(maxlen=LEAD_IN_FRAMES)
        self._queue: deque[_Waiting] = deque()
        self._next = self._hold = self._route = self._encoded_route = 0
        self.is_open = False

    def add(self, samples: Samples, threshold_db: float | None, route: int, now: int) -> None:
        """With no threshold, everything is sent."""
        queued_s = (len(self._queue) + len(samples) // FRAME_SAMPLES) * FRAME_S
        if queued_s > MAX_QUEUED_S:
            raise LimitError(f"{queued_s:.0f} s of speech would be waiting; the most is {MAX_QUEUED_S} s")
        if route != self._route:
            self.finish()
            self._route = route
        audio = np.concatenate([self._partial, samples])
        whole = len(audio) - len(audio) % FRAME_SAMPLES
        self._partial = audio[whole:]
        for frame in audio[:whole].reshape(-1, FRAME_SAMPLES):
            loud = threshold_db is None or float(np.mean(frame * frame)) >= 10 ** (threshold_db / 10)
            self._hold = HOLD_FRAMES if loud else self._hold - 1
            if self.is_open:
                self._enqueue(frame, last=self._hold <= 0)
            elif loud:
                self._next = max(self._next, now) - len(self._lead_in)
                for early in (*self._lead_in, frame):
                    self._enqueue(early, last=False)
                self._lead_in.clear()
            else:
                self._lead_in.append(frame)
                self._next += 1

    def _enqueue(self, frame: Samples, last: bool) -> None:
        self._queue.append(_Waiting(self._next, last, self._route, frame))
        self._next += 1
        self.is_open = not last

    def finish(self) -> None:
        """End the current stretch of speech with what is left of it."""
        if self.is_open:
            self._enqueue(np.concatenate([self._partial, silence(FRAME_SAMPLES - len(self._partial))]), last=True)
        self._partial = silence(0)
        self._lead_in.clear()

    def cut(self, now: int) -> None:
        """As `finish`, but what is still waiting for its time is never sent."""
        while self._queue and self._queue[-1].number > now + IDLE_FRAMES:
            self._next, self.is_open, self._partial = self._queue.pop().number, True, silence(0)
        self.finish()

    def take_due(self, now: int) -> list[tuple[Frame, int]]:
        """Frames, each with its route."""
        if self.is_open and now > self._next + IDLE_FRAMES:
            self.finish()
        frames = []
        while self._queue and self._queue[0].number <= now + 1:
            number, last, route, samples = self._queue.popleft()
            if route != self._encoded_route:
                self._encoder.forget()
                self._encoded_route = route
            if number >= now - STALE_FRAMES:
                frames.append((Frame(number, last, self._encoder.encode(samples)), route))
        if not self._queue and not self.is_open:
            # Silence that came faster than the clock, or a fast sound card, must not delay the next word.
            self._next = min(self._next, now + 2 + len(self._lead_in))
        return frames
