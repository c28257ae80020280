"""From the microphone's samples to numbered frames: the gate, the encoder and the pace."""

from __future__ import annotations

import enum
import itertools
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tickwire.errors import FieldError, FieldTypeError, LimitError
from tickwire.voice.opus import FRAME_S, FRAME_SAMPLES, Encoder, Samples, silence
from tickwire.voice.pace import STALL_FRAMES, Pace
from tickwire.voice.wire import Frame

HOLD_FRAMES = 15
"""Voice activation stays open this long after the last loud frame, so that it does not cut between words."""
LEAD_IN_FRAMES = 2
"""And it sends this much from before the first, where a word's soft start is."""
IDLE_FRAMES = 10
MAX_QUEUED_S = 60
MAX_OVERLOAD = 50
"""A loud mix is clipped. Floats beyond this are on the scale of integers, and would be clipped to noise."""


class Mic(enum.Enum):
    """When what is spoken is sent. For push-to-talk, switch between `OPEN` and `OFF`."""

    OFF = "off"
    OPEN = "open"
    ACTIVATED = "activated"
    """The default: while it is louder than `threshold_db`, which starts at -45, and for 0.3 s longer."""


def as_samples(audio: ArrayLike) -> Samples:
    """Mono float32, from floats or int16, with or without a column for each channel."""
    array = np.asarray(audio)
    if array.dtype.kind != "f" and array.dtype != np.int16:
        raise FieldTypeError(f"audio must be an array of floats from -1 to 1, or of int16, not of {array.dtype}")
    if array.ndim != 1 and (array.ndim != 2 or not 1 <= array.shape[1] <= 8):
        raise FieldError(f"audio must have the shape (samples,) or (samples, channels), not {array.shape}")
    if not np.isfinite(array).all():
        raise FieldError("audio holds a sample that is not finite")
    if array.dtype.kind == "f" and array.size and (peak := float(np.abs(array).max())) > MAX_OVERLOAD:
        raise FieldError(f"audio in floats goes from -1 to 1, and this reaches {peak:g}; scale it, or pass int16")
    scale = 1 / 32768 if array.dtype == np.int16 else 1.0
    samples: Samples = np.clip((array.mean(axis=1) if array.ndim == 2 else array) * scale, -1, 1).astype(np.float32)
    return samples


@dataclass(slots=True)
class _Waiting:
    samples: Samples | None
    """None in a pause, which takes its time and is not sent."""
    last: bool
    route: int
    """The one chosen when it was spoken, so that the end of a word to the team does not reach everyone."""
    is_recording: bool = False


class Capture:
    """Its times are frame numbers. Audio that comes faster than the clock, such as a file, waits its turn.

    A frame gets its number as it leaves, because between two updates the client does not know the time.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._pace = Pace()
        self._partial = silence(0)
        self._lead_in: deque[Samples] = deque(maxlen=LEAD_IN_FRAMES)
        self._queue: deque[_Waiting] = deque()
        self._next = self._taken_at = self._hold = self._route = self._encoded_route = 0
        self._added = self._early = 0
        """Since the last update: how many frames were handed in, and how many from before were put ahead of them."""
        self._is_open = self._is_sending = False
        """Whether speech goes on: at the back of the queue, and at its front."""

    @property
    def is_speaking(self) -> bool:
        return self._is_open or any(waiting.samples is not None for waiting in self._queue)

    def add(self, samples: Samples, threshold_db: float | None, route: int) -> None:
        """With no threshold, everything is sent."""
        queued_s = (len(self._queue) + len(samples) // FRAME_SAMPLES) * FRAME_S
        if queued_s > MAX_QUEUED_S:
            raise LimitError(f"{queued_s:.0f} s of speech would be waiting; the most is {MAX_QUEUED_S} s")
        if route != self._route:
            self._finish()
            self._route = route
        audio = np.concatenate([self._partial, samples])
        whole = len(audio) - len(audio) % FRAME_SAMPLES
        self._partial = audio[whole:]
        self._added += whole // FRAME_SAMPLES
        for frame in audio[:whole].reshape(-1, FRAME_SAMPLES):
            loud = threshold_db is None or float(np.mean(frame * frame)) >= 10 ** (threshold_db / 10)
            self._hold = HOLD_FRAMES if loud else self._hold - 1
            if self._is_open:
                self._enqueue(frame, last=self._hold <= 0)
            elif loud:
                self._open(frame)
            else:
                self._lead_in.append(frame)
                if self._queue:
                    self._enqueue(None, last=True)

    def _open(self, frame: Samples) -> None:
        if not self._queue:
            self._early = len(self._lead_in)
        for _ in self._lead_in:
            if self._queue and self._queue[-1].samples is None:
                self._queue.pop()
        for each in (*self._lead_in, frame):
            self._enqueue(each, last=False)
        self._lead_in.clear()

    def _enqueue(self, frame: Samples | None, last: bool) -> None:
        self._queue.append(_Waiting(frame, last, self._route))
        self._is_open = not last

    def _finish(self) -> None:
        """End the current stretch of speech with what is left of it."""
        if self._is_open:
            self._enqueue(np.concatenate([self._partial, silence(FRAME_SAMPLES - len(self._partial))]), last=True)
        self._partial = silence(0)
        self._lead_in.clear()

    def cut(self) -> None:
        """End the speech. All but the first moment of what is waiting is never sent."""
        while len(self._queue) > IDLE_FRAMES + 1:
            self._queue.pop()
            self._queue[-1].last, self._is_open = True, False
        self._finish()

    def take_due(self, now: int) -> list[tuple[Frame, int]]:
        """Frames, each with its route."""
        self._shed(now)
        # Judged as of the last update, since after a stall the sound card may not have had its turn yet.
        if self._is_open and not self._queue and self._taken_at > self._next + IDLE_FRAMES:
            self._finish()
        self._taken_at = now
        if self._queue and not self._is_sending:
            self._next = max(self._next, now - self._early)
        elif self._queue and now - self._next > STALL_FRAMES:
            # Time was lost in mid-speech. A short queue has just been spoken; a long one goes on from here.
            self._next = now - len(self._queue) if len(self._queue) <= STALL_FRAMES else now
        self._early = 0
        frames = []
        while self._queue and self._next <= now + 1:
            waiting = self._queue.popleft()
            if waiting.route != self._encoded_route:
                self._encoder.forget()
                self._encoded_route = waiting.route
            if waiting.samples is not None:
                frames.append((Frame(self._next, waiting.last, self._encoder.encode(waiting.samples)), waiting.route))
            self._next, self._is_sending = self._next + 1, not waiting.last
        if not self.is_speaking:
            self._queue.clear()  # Silence that came faster than the clock must not delay the next word.
        return frames

    def _shed(self, now: int) -> None:
        added, self._added = self._added, 0
        if self._pace.is_recording(added, now):
            for waiting in itertools.islice(reversed(self._queue), added):
                waiting.is_recording = True
        surplus = self._pace.surplus(added > 0, len(self._queue), now)
        if surplus:
            kept: deque[_Waiting] = deque()
            for waiting in self._queue:
                if surplus and not waiting.is_recording:
                    surplus -= 1
                else:
                    kept.append(waiting)
            self._queue = kept
