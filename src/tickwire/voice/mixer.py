"""Everyone whom a client hears, in blocks of any length."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tickwire.voice.jitter import JitterBuffer
from tickwire.voice.opus import FRAME_SAMPLES, Samples, silence
from tickwire.voice.wire import Frame

MAX_VOICES = 64
"""Decoders kept. The one heard longest ago makes way."""
KNEE = 0.8
"""The mix is untouched below this level, and bends towards 1 above it."""


class _Voice:
    def __init__(self, buffer: JitterBuffer, gain: float) -> None:
        self.buffer = buffer
        self.gain = self._applied_gain = gain

    def pull(self) -> Samples | None:
        samples = self.buffer.pull()
        before, self._applied_gain = self._applied_gain, self.gain
        if samples is None or before == self.gain == 1:
            return samples
        # A step in gain would click.
        return samples * np.linspace(before, self.gain, FRAME_SAMPLES, dtype=np.float32)


class Mixer:
    def __init__(self, fec: bool, conceal: bool) -> None:
        self._fec, self._conceal = fec, conceal
        self.counts = Counter(dict.fromkeys(("played", "recovered", "concealed", "late", "stretched", "skipped"), 0))
        self._voices: dict[int, _Voice] = {}
        self._current: dict[int, Samples] = {}
        self._position = FRAME_SAMPLES

    @property
    def speakers(self) -> set[int]:
        return set(self._current)

    @property
    def depth_frames(self) -> int:
        return max((voice.buffer.depth_frames for voice in self._voices.values()), default=0)

    def push(self, speaker_id: int, frame: Frame, gain: float) -> None:
        voice = self._voices.pop(speaker_id, None) or _Voice(JitterBuffer(self._fec, self._conceal, self.counts), gain)
        self._voices[speaker_id] = voice
        if len(self._voices) > MAX_VOICES:
            self.forget(next(iter(self._voices)))
        voice.gain = gain
        voice.buffer.push(frame)

    def forget(self, speaker_id: int) -> None:
        self._voices.pop(speaker_id, None)
        self._current.pop(speaker_id, None)

    def read(self, count: int) -> dict[int, Samples]:
        """The next `count` samples of each speaker who is heard in them."""
        blocks: dict[int, Samples] = {}
        done = 0
        while done < count:
            if self._position == FRAME_SAMPLES:
                pulled = ((speaker_id, voice.pull()) for speaker_id, voice in self._voices.items())
                self._current = {speaker_id: samples for speaker_id, samples in pulled if samples is not None}
                self._position = 0
            size = min(count - done, FRAME_SAMPLES - self._position)
            for speaker_id, samples in self._current.items():
                if speaker_id not in blocks:
                    blocks[speaker_id] = silence(count)
                blocks[speaker_id][done : done + size] = samples[self._position : self._position + size]
            done += size
            self._position += size
        return blocks


def mix(blocks: Iterable[Samples], count: int) -> Samples:
    total = silence(count)
    for block in blocks:
        total += block
    loud = np.abs(total) > KNEE
    if loud.any():
        over = (np.abs(total[loud]) - KNEE) / (1 - KNEE)
        total[loud] = np.copysign(KNEE + (1 - KNEE) * np.tanh(over), total[loud])
    return total
