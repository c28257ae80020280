"""Immutable vectors and rotations.

They are tuples, so they unpack, hash, compare with plain tuples and go straight into pygame and NumPy.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

_new = tuple.__new__


class VectorLike(Protocol):
    """Any run of numbers: a tuple, a list, a NumPy row, a pygame vector."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[float]: ...


class Turn(NamedTuple):
    """Marks a float as an angle, and says how much one full turn is."""

    size: float


Angle: TypeAlias = Annotated[float, Turn(math.tau)]
"""A float in radians. It is interpolated the short way round."""
Degrees: TypeAlias = Annotated[float, Turn(360.0)]
"""As `Angle`, in degrees."""


class _Components(tuple[float, ...]):
    __slots__ = ()
    # Above NumPy's scalars and below its arrays: `np.float64(2) * vector` is a vector, `columns - vector` an array.
    __array_priority__ = -1.0

    if TYPE_CHECKING:
        # Tells type checkers that a field of this type reads as a vector and takes any sequence.
        def __get__(self, instance: object, owner: object = None) -> Self: ...
        def __set__(self, instance: object, value: VectorLike) -> None: ...
        @property
        def x(self) -> float: ...
        @property
        def y(self) -> float: ...
    else:
        x = property(itemgetter(0))
        y = property(itemgetter(1))

        def __setattr__(self, name, value):
            example = "actor.position += (1, 0)"
            raise AttributeError(f"a {type(self).__name__} is immutable; assign a whole one, as in {example}")

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self)!r}"

    def dot(self, other: VectorLike) -> float:
        total = 0.0
        for a, b in zip(self, other, strict=True):
            total += a * b
        return total

    def length(self) -> float:
        return math.hypot(*self)

    def normalized(self) -> Self:
        """The same direction with length 1. Zero stays zero."""
        length = self.length()
        return _new(type(self), [a / length for a in self]) if length else self


class _Vector(_Components):
    __slots__ = ()

    def distance_to(self, other: VectorLike) -> float:
        return math.dist(self, tuple(other))

    def clamped(self, max_length: float) -> Self:
        """The same direction, no longer than `max_length`."""
        length = self.length()
        return self if length <= max_length else _new(type(self), [a * max_length / length for a in self])

    def lerp(self, other: VectorLike, share: float) -> Self:
        return _new(type(self), [a + (b - a) * share for a, b in zip(self, other, strict=True)])

    def __neg__(self) -> Self:
        return _new(type(self), [-a for a in self])

    def __bool__(self) -> bool:
        return any(self)


def _unpack(first: float | VectorLike, size: int) -> list[float]:
    components = [float(a) for a in first]  # type: ignore[union-attr]
    if len(components) != size:
        raise ValueError(f"expected {size} components, got {len(components)}")
    return components


def _scalar(factor: Any) -> float:
    if hasattr(factor, "__len__"):
        raise TypeError(f"a vector is multiplied by a number, not by {factor!r}; for the dot product, use .dot()")
    return float(factor)


class Vec2(_Vector):
    """`Vec2(1, 2)`, or `Vec2(sequence)`."""

    __slots__ = ()

    def __new__(cls, x: float | VectorLike = 0.0, y: float = 0.0) -> Self:
        if isinstance(x, (float, int)) or not hasattr(x, "__len__"):
            return _new(cls, (float(x), float(y)))  # type: ignore[arg-type]
        return _new(cls, _unpack(x, 2))

    @classmethod
    def from_angle(cls, radians: float, length: float = 1.0) -> Vec2:
        return cls(math.cos(radians) * length, math.sin(radians) * length)

    def angle(self) -> float:
        """Radians from the x axis."""
        return math.atan2(self[1], self[0])

    def rotated(self, radians: float) -> Vec2:
        cos, sin = math.cos(radians), math.sin(radians)
        return Vec2(self[0] * cos - self[1] * sin, self[0] * sin + self[1] * cos)

    def __add__(self, other: VectorLike) -> Vec2:  # type: ignore[override]
        if type(other) is np.ndarray and other.ndim > 1:
            return NotImplemented
        x, y = other
        return _new(Vec2, (self[0] + x, self[1] + y))

    def __sub__(self, other: VectorLike) -> Vec2:
        if type(other) is np.ndarray and other.ndim > 1:
            return NotImplemented
        x, y = other
        return _new(Vec2, (self[0] - x, self[1] - y))

    def __rsub__(self, other: VectorLike) -> Vec2:
        return -self + other

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        factor = factor if type(factor) is float else _scalar(factor)
        return _new(Vec2, (self[0] * factor, self[1] * factor))

    def __truediv__(self, divisor: float) -> Vec2:
        return _new(Vec2, (self[0] / divisor, self[1] / divisor))

    __radd__ = __add__
    __rmul__ = __mul__  # type: ignore[assignment]


class Vec3(_Vector):
    """`Vec3(1, 2, 3)`, or `Vec3(sequence)`."""

    __slots__ = ()

    def __new__(cls, x: float | VectorLike = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        if isinstance(x, (float, int)) or not hasattr(x, "__len__"):
            return _new(cls, (float(x), float(y), float(z)))  # type: ignore[arg-type]
        return _new(cls, _unpack(x, 3))

    @property
    def z(self) -> float:
        return self[2]

    def cross(self, other: VectorLike) -> Vec3:
        a, b, c = self
        x, y, z = other
        return _new(Vec3, (b * z - c * y, c * x - a * z, a * y - b * x))

    def __add__(self, other: VectorLike) -> Vec3:  # type: ignore[override]
        if type(other) is np.ndarray and other.ndim > 1:
            return NotImplemented
        x, y, z = other
        return _new(Vec3, (self[0] + x, self[1] + y, self[2] + z))

    def __sub__(self, other: VectorLike) -> Vec3:
        if type(other) is np.ndarray and other.ndim > 1:
            return NotImplemented
        x, y, z = other
        return _new(Vec3, (self[0] - x, self[1] - y, self[2] - z))

    def __rsub__(self, other: VectorLike) -> Vec3:
        return -self + other

    def __mul__(self, factor: float) -> Vec3:  # type: ignore[override]
        factor = factor if type(factor) is float else _scalar(factor)
        return _new(Vec3, (self[0] * factor, self[1] * factor, self[2] * factor))

    def __truediv__(self, divisor: float) -> Vec3:
        return _new(Vec3, (self[0] / divisor, self[1] / divisor, self[2] / divisor))

    __radd__ = __add__
    __rmul__ = __mul__  # type: ignore[assignment]


class Quat(_Components):
    """A rotation, as x, y, z, w. `Quat()` is no rotation, and `a * b` is b followed by a."""

    __slots__ = ()

    def __new__(cls, x: float | VectorLike = 0.0, y: float = 0.0, z: float = 0.0, w: float = 1.0) -> Self:
        if isinstance(x, (float, int)) or not hasattr(x, "__len__"):
            return _new(cls, (float(x), float(y), float(z), float(w)))  # type: ignore[arg-type]
        return _new(cls, _unpack(x, 4))

    @classmethod
    def from_axis_angle(cls, axis: VectorLike, radians: float) -> Quat:
        x, y, z = Vec3(axis).normalized() * math.sin(radians / 2)
        return cls(x, y, z, math.cos(radians / 2))

    @property
    def z(self) -> float:
        return self[2]

    @property
    def w(self) -> float:
        return self[3]

    def inverse(self) -> Quat:
        return Quat(-self[0], -self[1], -self[2], self[3])

    def rotate(self, vector: VectorLike) -> Vec3:
        axis = Vec3(self[:3])
        twice = axis.cross(vector) * 2
        return twice * self[3] + axis.cross(twice) + vector

    def angle_to(self, other: VectorLike) -> float:
        """The smallest rotation between the two, in radians."""
        x, y, z, w = self.inverse() * other
        return 2 * math.atan2(math.hypot(x, y, z), abs(w))

    def slerp(self, other: VectorLike, share: float) -> Quat:
        """Turn towards `other` the short way, at a constant rate."""
        x, y, z, w = self.inverse() * other
        half = math.atan2(math.hypot(x, y, z), abs(w))
        return self * Quat.from_axis_angle((x, y, z), math.copysign(2 * half, w) * share)

    def __mul__(self, other: VectorLike) -> Quat:  # type: ignore[override]
        a, b, c, d = self
        x, y, z, w = other
        return Quat(
            d * x + a * w + b * z - c * y,
            d * y - a * z + b * w + c * x,
            d * z + a * y - b * x + c * w,
            d * w - a * x - b * y - c * z,
        )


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
        return Vec3()
    scale = math.copysign(2 * math.atan2(sine, abs(w)) / sine, w)
    return Vec3(x * scale, y * scale, z * scale)
