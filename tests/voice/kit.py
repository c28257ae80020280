"""Speech to say, and ways of judging what was heard."""

import functools
import io
import os
import shutil
import subprocess
import wave

import numpy as np
import pytest

from tests.arena import Arena
from tickwire.testing import Simulation
from tickwire.voice import FRAME_SAMPLES, SAMPLE_RATE, Voice

WORDS = (
    "Two tanks are crossing the northern bridge, and a third is hiding behind the old mill. "
    "Hold your fire until they reach the river, then fall back to the flag and wait for my signal."
)


@functools.cache
def speech():
    """About ten seconds from espeak-ng, over the faint noise of a room."""
    if not shutil.which("espeak-ng") and not os.environ.get("CI"):
        pytest.skip("espeak-ng is not installed")
    with wave.open(io.BytesIO(subprocess.check_output(["espeak-ng", "--stdout", WORDS]))) as file:
        samples, rate = np.frombuffer(file.readframes(10**7), np.int16) / 32768, file.getframerate()
    count = round(len(samples) * SAMPLE_RATE / rate)
    samples = np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)
    samples = 0.7 * samples[: count - count % FRAME_SAMPLES]
    return (samples + np.random.default_rng(0).normal(0, 0.001, len(samples))).astype(np.float32)


def tone(hertz, seconds, level=0.3):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE)).astype("f4")


def level_at(samples, hertz):
    """The amplitude of one pitch in the loudest tenth of a second."""
    size = SAMPLE_RATE // 10
    blocks = samples[: len(samples) - len(samples) % size].reshape(-1, size)
    return float(np.abs(np.fft.rfft(blocks)[:, hertz // 10]).max() * 2 / size)


def frames_of(samples):
    return samples[: len(samples) - len(samples) % FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)


def trimmed(samples):
    """From the first loud frame to the last."""
    frames = frames_of(samples)
    loud = np.flatnonzero(frames.std(axis=1) > 0.01)
    return frames[loud[0] : loud[-1] + 1].ravel()


def gaps(samples):
    """Dead frames in the middle of speech, which has its room's noise even between words."""
    return int((np.abs(frames_of(trimmed(samples))).max(axis=1) < 1e-5).sum())


def distance_db(original, heard, codec_delay=312):
    """The mean difference between the levels of 20 bands, after lining the frames up by dynamic time warping."""
    edges = np.unique(np.geomspace(2, 140, 24).astype(int))

    def bands(samples):
        power = np.abs(np.fft.rfft(frames_of(trimmed(samples)) * np.hanning(FRAME_SAMPLES))) ** 2
        return 10 * np.log10(np.add.reduceat(power, edges, axis=1)[:, :-1] + 1e-2)

    a, b = bands(original), bands(heard[codec_delay:])
    costs = np.abs(a[:, None] - b[None]).mean(axis=2)
    # Each frame that was heard is matched once, so a gap cannot be stepped over.
    best = np.where(np.arange(len(a)) < 3, 0.0, np.inf)
    for column in costs.T:
        padded = np.concatenate([[np.inf, np.inf], best])
        best = column + np.minimum(np.minimum(padded[2:], padded[1:-1]), padded[:-2])
    return float(best[-3:].min() / len(b))


class Party:
    """Clients that speak and listen a frame at a time, as a game's loop would."""

    def __init__(self, voice, *names, seed=0, game=Arena, network=None):
        class Talkative(game, services=[voice]): ...

        self.sim = Simulation(Talkative(), seed=seed, network=network, frame_rate=60)
        self.clients = {name: self.sim.connect(name) for name in names}
        self.players = {player.name: player for player in self.sim.server.players}

    def voice(self, name):
        return self.clients[name].service(Voice)

    def talk(self, said, after_s=0.6):
        """What each client heard while these were said, and a little longer."""
        block, heard = SAMPLE_RATE // 60, {name: [] for name in self.clients}
        for start in range(0, max(map(len, said.values())) + round(after_s * SAMPLE_RATE), block):
            for name, samples in said.items():
                self.voice(name).speak(samples[start : start + block])
            self.sim.run(1 / 60)
            for name, blocks in heard.items():
                blocks.append(self.voice(name).listen(block))
        return {name: np.concatenate(blocks) for name, blocks in heard.items()}

    def levels(self, speaker):
        """How loud a tone from one client is at each, from 0 to 1."""
        heard = self.talk({speaker: tone(440, 0.4)})
        return {name: round(level_at(samples, 440) / 0.3, 1) for name, samples in heard.items()}

    def hearers(self, speaker):
        return {name for name, level in self.levels(speaker).items() if level}
