"""The map, and the ways across it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.lockstep import Random, fixed

WIDTH, HEIGHT = 1024, 640
CAMPS = ((110, 200), (914, 440), (790, 100), (234, 540))
CENTRE = WIDTH // 2, HEIGHT // 2
COARSE = 8
"""Routes are found on a grid this much coarser than the map."""


def make_ground(random: Random) -> NDArray[np.int8]:
    """Hills and lakes, with dry land at the camps."""
    ground = sum(_hills(random, size) * weight for size, weight in ((64, 8), (32, 3), (16, 1))) // 12 + 26
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    for across, down in CAMPS:
        ground = fixed.lerp(
            ground, 45, ((170 - fixed.hypot(x - across, y - down)) * fixed.ONE // 130).clip(0, fixed.ONE)
        )
    return np.asarray(ground).clip(-127, 127).astype(np.int8)


def _hills(random: Random, size: int) -> Any:
    heights = random.integers(-100, 101, (HEIGHT // size + 1, WIDTH // size + 1))
    for length in (HEIGHT, WIDTH):
        cell, within = np.divmod(np.arange(length), size)
        eased = (fixed.ONE - fixed.cos(within * fixed.HALF // size)) // 2
        heights = fixed.lerp(heights[cell], heights[cell + 1], eased[:, None]).T
    return heights


def flow_towards(ground: NDArray[np.int8], x: int, y: int) -> bytes:
    """A direction for every place. Floats are fine here: one client works it out, and the result is what travels."""
    lowest = ground.reshape(HEIGHT // COARSE, COARSE, WIDTH // COARSE, COARSE).min(axis=1).min(axis=2)
    cost = np.interp(lowest, (-10, 0, 12), (40, 3, 1)).astype(np.float32)
    padded = np.full((cost.shape[0] + 2, cost.shape[1] + 2), 1e6, np.float32)
    distance = padded[1:-1, 1:-1]
    distance[y // COARSE, x // COARSE] = 0
    for _ in range(sum(cost.shape)):
        # The update of the fast marching method, which gives round wavefronts rather than diamonds.
        a, b = np.minimum(padded[:-2, 1:-1], padded[2:, 1:-1]), np.minimum(padded[1:-1, :-2], padded[1:-1, 2:])
        gap = np.minimum(np.abs(a - b), cost)
        np.minimum(distance, np.minimum(a, b) + (gap + np.sqrt(2 * cost * cost - gap * gap)) / 2, out=distance)
    down, across = np.gradient(distance)
    strength = -127 * np.minimum(distance / 14, 1) / np.maximum(np.hypot(across, down), 1e-6)
    flow = np.stack([across * strength, down * strength], axis=-1).astype(np.int8)
    return flow.repeat(COARSE, axis=1).repeat(COARSE, axis=0).tobytes()
