"""Where a rigid body is and how it moves. Units are metres, seconds and radians."""

import math
from typing import NamedTuple

from tickwire.schema import Quat, Vec3

ZERO = Vec3()


class BodyState(NamedTuple):
    """Both velocities are in world axes, and `position` is the centre of mass."""

    position: Vec3 = ZERO
    rotation: Quat = Quat()
    velocity: Vec3 = ZERO
    angular_velocity: Vec3 = ZERO
    asleep: bool = False

    def carried(self, seconds: float) -> "BodyState":
        """The state after that long at constant velocities."""
        if self.asleep or not seconds:
            return self
        rotation = turned(self.rotation, self.angular_velocity * seconds)
        return BodyState(self.position + self.velocity * seconds, rotation, self.velocity, self.angular_velocity)


def turned(rotation: Quat, turn: Vec3) -> Quat:
    """`rotation`, then `turn`: an axis in the world whose length is the angle."""
    angle = turn.length()
    if not angle:
        return rotation
    scale = math.sin(angle / 2) / angle
    return Quat(turn[0] * scale, turn[1] * scale, turn[2] * scale, math.cos(angle / 2)) * rotation


def turn_between(start: Quat, end: Quat) -> Vec3:
    """The shortest turn for which `turned(start, turn)` is `end`."""
    x, y, z, w = end * start.inverse()
    sine = math.hypot(x, y, z)
    if not sine:
        return ZERO
    scale = math.copysign(2 * math.atan2(sine, abs(w)) / sine, w)
    return Vec3(x * scale, y * scale, z * scale)


def axes(rotation: Quat) -> tuple[Vec3, Vec3, Vec3]:
    """A body's x, y and z axes in the world: a vehicle's forward, up and right."""
    x, y, z, w = rotation
    return (
        Vec3(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        Vec3(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        Vec3(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )
