"""Blips and thuds: each is a tone that slides between two pitches, with some noise."""

import enum
import functools

import numpy as np
import pygame


class Sound(enum.Enum):
    """Each value is the first and last pitch in hertz, the seconds, the share of noise, and the volume."""

    SHOOT = 720, 320, 0.07, 0.3, 0.08
    HIT = 260, 120, 0.06, 0.6, 0.12
    KILL = 200, 50, 0.2, 0.6, 0.2
    HURT = 150, 60, 0.28, 0.3, 0.35
    DASH = 200, 600, 0.14, 0.85, 0.12
    LOOT = 600, 1400, 0.16, 0.0, 0.12
    FLAME = 110, 440, 0.7, 0.4, 0.22
    ROAR = 90, 36, 1.1, 0.5, 0.4

    def play(self) -> None:
        if mixer := pygame.mixer.get_init():  # None on a machine without sound.
            pygame.Sound(buffer=_samples(self, *mixer)).play()


@functools.cache
def _samples(sound: Sound, rate: int, _format: int, channels: int) -> bytes:
    first_hz, last_hz, seconds, noise, volume = sound.value
    count = int(rate * seconds)
    tone = np.sign(np.sin(np.cumsum(np.geomspace(first_hz, last_hz, count)) * 2 * np.pi / rate))
    hiss = np.random.default_rng(0).uniform(-1, 1, count // 8 + 1).repeat(8)[:count]
    wave = (tone * (1 - noise) + hiss * noise) * np.linspace(1, 0, count) ** 2 * volume
    return bytes((wave * 2**14).astype(np.int16).repeat(channels))
