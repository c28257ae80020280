"""Players whose microphones never stop, and say the time: the pitch tells in which tenth of a second it was spoken."""

import math

import numpy as np

from tests.arena import Arena
from tickwire.testing import Simulation
from tickwire.voice import FRAME_SAMPLES, SAMPLE_RATE, Mic, Voice

FRAME_S = FRAME_SAMPLES / SAMPLE_RATE
STEP_FRAMES, STEPS = 5, 60
LOWEST_HZ, STEP_HZ = 400, 50
"""Whole waves fit in a frame, so the frames join without a click."""
_WAVES = [0.3 * np.sin(2 * np.pi * (LOWEST_HZ // STEP_HZ + n) * np.arange(960) / 960) for n in range(STEPS)]


class Caller:
    def __init__(self, sim, name):
        self.client = sim.connect(name)
        self.voice = self.client.service(Voice)
        self.voice.mic = Mic.OPEN
        self.speaks = True
        self.recorded = []
        self.kept_frames = 1000
        """How much of what it hears during a stall the sound card hands over afterwards."""
        self.deaf_until = self.dumb_until = 0.0
        self.delays_s = {}
        """By speaker's id, for those heard in the last frame. It is the least that the pitch allows."""

    def say(self, frame, now):
        if self.speaks:
            self.recorded.append(_WAVES[frame // STEP_FRAMES % STEPS])
        if self.recorded and now >= self.dumb_until:
            self.voice.speak(np.concatenate(self.recorded[-self.kept_frames :]))
            self.recorded.clear()

    def hear(self, frame, now):
        blocks = self.voice.listen_apart(FRAME_SAMPLES) if now >= self.deaf_until else {}
        self.delays_s = {}
        for speaker_id, block in blocks.items():
            if block.std() > 0.03:
                step = int(np.abs(np.fft.rfft(block)).argmax()) - LOWEST_HZ // STEP_HZ
                # A frame in which the pitch changes may be read a step too high.
                frames = (frame - step * STEP_FRAMES + STEP_FRAMES) % (STEPS * STEP_FRAMES) - 2 * STEP_FRAMES + 1
                self.delays_s[speaker_id] = frames * FRAME_S


class Call:
    def __init__(self, voice, count, network, seed=0):
        class Talkative(Arena, services=[voice]): ...

        self.sim = Simulation(Talkative(), seed=seed, network=network, frame_rate=50)
        self.callers = [Caller(self.sim, f"caller {number}") for number in range(count)]
        self.frame = 0

    def stall(self, caller, seconds):
        self.sim.freeze(caller.client, seconds - FRAME_S / 4)
        caller.deaf_until = caller.dumb_until = self.sim.now + seconds

    def step(self):
        for caller in self.callers:
            caller.say(self.frame, self.sim.now)
        self.sim.run(FRAME_S)
        for caller in self.callers:
            caller.hear(self.frame, self.sim.now)
        self.frame += 1

    def delays_s(self, speaker, listener, seconds):
        """For each frame; infinite where nothing was heard."""
        delays_s = []
        for _ in range(round(seconds / FRAME_S)):
            self.step()
            delays_s.append(listener.delays_s.get(speaker.client.player.id, math.inf))
        return np.array(delays_s)
