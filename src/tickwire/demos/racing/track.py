"""The circuit. Points on the ground are (x, z), and a place along the track is in metres from the start line."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

import tickwire as tw
from tickwire.physics import Box, Fixture

HALF_WIDTH = 7.0
BARRIER_OFFSET = 10.5
BARRIER_SIZE = 1.2
_SAMPLES = 360
_SAMPLES_PER_BARRIER = 3


def flat(position: tw.Vec3) -> tw.Vec2:
    return tw.Vec2(position.x, position.z)


def facing(direction: tw.Vec2) -> tw.Quat:
    return tw.Quat.from_axis_angle((0, 1, 0), -direction.angle())


class Track:
    def __init__(self) -> None:
        angles = np.linspace(0, math.tau, 4000) + 1.35
        radius = 1 + 0.2 * np.cos(2 * angles) + 0.17 * np.sin(3 * angles + 0.4)
        curve = np.column_stack((82 * radius * np.cos(angles), -62 * radius * np.sin(angles)))
        along = np.concatenate(([0], np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1))))
        self.length = float(along[-1])
        self.spacing = self.length / _SAMPLES
        even = np.arange(_SAMPLES) * self.spacing
        self._array = np.column_stack([np.interp(even, along, axis) for axis in curve.T])
        self._points = [tw.Vec2(point) for point in self._array]

    def _centre(self, along: float) -> tw.Vec2:
        index, share = divmod(along / self.spacing, 1)
        return self._points[int(index) % _SAMPLES].lerp(self._points[(int(index) + 1) % _SAMPLES], share)

    def direction(self, along: float) -> tw.Vec2:
        return (self._centre(along + self.spacing) - self._centre(along - self.spacing)).normalized()

    def point(self, along: float, to_the_right: float = 0.0) -> tw.Vec2:
        x, z = self.direction(along)
        return self._centre(along) + tw.Vec2(-z, x) * to_the_right

    def bend(self, along: float) -> float:
        """Radians a metre; positive is a right-hander."""
        return math.remainder(self.direction(along + 5).angle() - self.direction(along - 5).angle(), math.tau) / 10

    def locate(self, position: tw.Vec3) -> float:
        offsets = self._array - (position.x, position.z)
        return int(np.argmin(np.einsum("ij,ij->i", offsets, offsets))) * self.spacing

    def outline(self, to_the_right: float, every: int = 1) -> list[tw.Vec2]:
        return [self.point(index * self.spacing, to_the_right) for index in range(0, _SAMPLES, every)]

    def barriers(self) -> Iterator[tuple[tw.Vec2, tw.Vec2]]:
        for side in (-BARRIER_OFFSET, BARRIER_OFFSET):
            posts = self.outline(side, _SAMPLES_PER_BARRIER)
            yield from zip(posts, [*posts[1:], posts[0]], strict=True)

    def fixtures(self) -> Iterator[Fixture]:
        yield Fixture(Box(600, 2, 600), (0, -1, 0))
        for start, end in self.barriers():
            x, z = start.lerp(end, 0.5)
            # Taller than it is drawn, so that crates and cars stay inside.
            shape = Box(start.distance_to(end), 8, BARRIER_SIZE)
            yield Fixture(shape, (x, 4, z), facing(end - start), friction=0.05, restitution=0.2)
