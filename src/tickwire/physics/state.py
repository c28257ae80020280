"""Where a rigid body is and how it moves. Units are metres, seconds and radians."""

import math
from typing import NamedTuple

from tickwire.schema import Quat, Vec3, VectorLike
from tickwire.schema.vectors import turned

ZERO = Vec3()
_new = tuple.__new__
MAX_PUSH = 1e12
# In metres and radians. It is more than an engine's single precision loses, some kilometres from the origin.
_SAME_POSE = 0.002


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

    def is_near(self, other: "BodyState", tolerance: float = _SAME_POSE) -> bool:
        """In pose, by so many metres and radians."""
        return (
            math.dist(self.position, other.position) < tolerance and self.rotation.angle_to(other.rotation) < tolerance
        )

    def rests_at(self, other: "BodyState") -> bool:
        """Whether both are asleep, in the same pose."""
        return self.asleep and other.asleep and self.is_near(other)


class Drift(NamedTuple):
    """The part of a body's velocities that is only there to correct its pose."""

    velocity: Vec3 = ZERO
    angular_velocity: Vec3 = ZERO


NO_DRIFT = Drift()


class Push(NamedTuple):
    """Any number of impulses on one body, added up."""

    impulse: Vec3
    angular_impulse: Vec3

    @classmethod
    def at(cls, impulse: VectorLike, lever: Vec3) -> "Push":
        return cls(Vec3(impulse), lever.cross(impulse))

    def plus(self, other: "Push") -> "Push":
        return Push(self.impulse + other.impulse, self.angular_impulse + other.angular_impulse)

    def is_finite(self) -> bool:
        """To the engine, whose floats have 32 bits."""
        return math.hypot(*self.impulse, *self.angular_impulse) < MAX_PUSH


def axes(rotation: Quat) -> tuple[Vec3, Vec3, Vec3]:
    """A body's x, y and z axes in the world: a vehicle's forward, up and right."""
    x, y, z, w = rotation
    return (
        _new(Vec3, (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w))),
        _new(Vec3, (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w))),
        _new(Vec3, (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y))),
    )
