"""Immutable vectors and rotations.

They are tuples, so they unpack, hash, compare with plain tuples and go straight into pygame and NumPy. Their
components are always floats, whatever they were computed from, so the compiled arithmetic gives the same bits.
"""

from __future__ import annotations

import math
from collections import namedtuple
from collections.abc import Iterator, Sized
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from tickwire.schema import tuples

_new, _ndarray = tuple.__new__, np.ndarray
_Named = namedtuple("_Named", "x y z w")
"""Its descriptors read any tuple, in half the time of a property."""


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
        x, y = _Named.x, _Named.y

        def __setattr__(self, name, value):
            example = "actor.position += (1, 0)"
            raise AttributeError(f"a {type(self).__name__} is immutable; assign a whole one, as in {example}")

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return object.__reduce_ex__(self, max(protocol, 2))  # The older ones would take `_Operators2` for the data.

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self)!r}"

    def dot(self, other: VectorLike) -> float:
        return _dot(self, _matched(self, other))

    def length(self) -> float:
        return math.hypot(*self)

    def normalized(self) -> Self:
        """The same direction with length 1. Zero stays zero."""
        length = math.hypot(*self)
        normalized: Self = _scaled(self, 1.0, length) if length else self
        return normalized


class _Vector(_Components):
    __slots__ = ()

    def distance_to(self, other: VectorLike) -> float:
        try:
            return math.dist(self, other if isinstance(other, tuple) else tuple(other))
        except (TypeError, ValueError) as error:
            raise _misfit(self, other, error) from None

    def clamped(self, max_length: float) -> Self:
        """The same direction, no longer than `max_length`."""
        length = math.hypot(*self)
        clamped: Self = self if length <= max_length else _scaled(self, tuples.real(max_length), length)
        return clamped

    def lerp(self, other: VectorLike, share: float) -> Self:
        between: Self = _lerp(self, _matched(self, other), tuples.real(share))
        return between

    def __neg__(self) -> Self:
        opposite: Self = _like(self, -tuples.number(self, 0), -tuples.number(self, 1), -_z(self))
        return opposite

    def __bool__(self) -> bool:
        return any(self)


def _unpack(first: float | VectorLike, size: int) -> list[float]:
    if isinstance(first, (str, bytes)):
        raise TypeError(f"components are numbers, not text such as {first!r}; convert each with float()")
    components = [float(a) for a in first]  # type: ignore[union-attr]
    if len(components) != size:
        raise ValueError(f"expected {size} components, got {len(components)}; give one number for each")
    return components


def _misfit(vector: Any, other: Any, error: Exception) -> Exception:
    """What to raise for an operand that could not be read as the vector's components."""
    name, size = type(vector).__name__, len(vector)
    needs = f"a {name} goes with another, or with a sequence of {size} numbers"
    if isinstance(other, int) and other == 0:
        return TypeError(f"{needs}, not with 0; sum() starts from 0, so write sum(vectors, {name}())")
    if isinstance(other, Real):
        return TypeError(f"{needs}, not with {other!r}; for that in each component, write {(other,) * size!r}")
    if isinstance(error, ValueError) and isinstance(other, Sized) and len(other) != size:
        return ValueError(f"{needs}, but {other!r} has {len(other)}; give one number for each component")
    if isinstance(error, TypeError):
        return TypeError(f"{needs}, not with {other!r}")
    return error


def _is_many(other: Any) -> bool:
    """An array with a vector in each row does the arithmetic itself."""
    return type(other) is _ndarray and other.ndim > 1


def _matched(vector: Any, other: Any) -> Any:
    """`other` as a tuple of as many floats as `vector` has."""
    if type(other) is type(vector):
        return other
    try:
        return _converted(vector, other)
    except (TypeError, ValueError) as error:
        raise _misfit(vector, other, error) from None


def _converted(vector: Any, other: Any) -> Any:
    if len(vector) == 2:
        x, y = other
        return tuples.pair(_VEC2, tuples.real(x), tuples.real(y))
    if len(vector) == 3:
        x, y, z = other
        return tuples.triple(_VEC3, tuples.real(x), tuples.real(y), tuples.real(z))
    x, y, z, w = other
    return tuples.real(x), tuples.real(y), tuples.real(z), tuples.real(w)


def _scalar(factor: Any) -> float:
    if type(factor) is not float and type(factor) is not int and hasattr(factor, "__len__"):
        raise TypeError(f"a vector is multiplied by a number, not by {factor!r}; for the dot product, use .dot()")
    return float(factor)


def _z(vector: Any) -> float:
    return tuples.number(vector, 2) if len(vector) > 2 else 0.0


def _like(vector: Any, x: float, y: float, z: float) -> Any:
    """Of the same class, which may be the game's own."""
    if type(vector) is _VEC2:
        return tuples.pair(_VEC2, x, y)
    if type(vector) is _VEC3:
        return tuples.triple(_VEC3, x, y, z)
    return _new(type(vector), (x, y, z)[: len(vector)])


def _scaled(vector: Any, times: float, over: float) -> Any:
    if len(vector) > 3:
        return _new(type(vector), [a * times / over for a in vector])
    x, y = tuples.number(vector, 0), tuples.number(vector, 1)
    return _like(vector, x * times / over, y * times / over, _z(vector) * times / over)


def _dot(vector: Any, other: Any) -> float:
    total = 0.0
    for at in range(len(vector)):
        total += tuples.number(vector, at) * tuples.number(other, at)
    return total


def _lerp(start: Any, end: Any, share: float) -> Any:
    a, b, c = tuples.number(start, 0), tuples.number(start, 1), _z(start)
    x, y, z = tuples.number(end, 0), tuples.number(end, 1), _z(end)
    return _like(start, a + (x - a) * share, b + (y - b) * share, c + (z - c) * share)


def _cross(vector: Any, other: Any) -> Vec3:
    a, b, c = tuples.number(vector, 0), tuples.number(vector, 1), tuples.number(vector, 2)
    x, y, z = tuples.number(other, 0), tuples.number(other, 1), tuples.number(other, 2)
    return tuples.triple(_VEC3, b * z - c * y, c * x - a * z, a * y - b * x)


def _sum2(vector: Any, other: Any, sign: float) -> Vec2:
    if type(other) is not _VEC2:
        if _is_many(other):
            return NotImplemented  # type: ignore[no-any-return]
        other = _matched(vector, other)
    x, y = tuples.number(other, 0) * sign, tuples.number(other, 1) * sign
    return tuples.pair(_VEC2, tuples.number(vector, 0) + x, tuples.number(vector, 1) + y)


def _sum3(vector: Any, other: Any, sign: float) -> Vec3:
    if type(other) is not _VEC3:
        if _is_many(other):
            return NotImplemented  # type: ignore[no-any-return]
        other = _matched(vector, other)
    x, y, z = tuples.number(other, 0) * sign, tuples.number(other, 1) * sign, tuples.number(other, 2) * sign
    a, b, c = tuples.number(vector, 0), tuples.number(vector, 1), tuples.number(vector, 2)
    return tuples.triple(_VEC3, a + x, b + y, c + z)


def _product2(vector: Any, times: float) -> Vec2:
    return tuples.pair(_VEC2, tuples.number(vector, 0) * times, tuples.number(vector, 1) * times)


def _product3(vector: Any, times: float) -> Vec3:
    x, y, z = tuples.number(vector, 0), tuples.number(vector, 1), tuples.number(vector, 2)
    return tuples.triple(_VEC3, x * times, y * times, z * times)


class _Operators2:
    """Only an extension type has operators in C. Cython cannot derive one from tuple, so this is mixed in."""

    __slots__ = ()

    def __add__(self, other: VectorLike) -> Vec2:
        return _sum2(self, other, 1.0)

    def __radd__(self, other: VectorLike) -> Vec2:
        return _sum2(self, other, 1.0)

    def __sub__(self, other: VectorLike) -> Vec2:
        return _sum2(self, other, -1.0)

    def __rsub__(self, other: VectorLike) -> Vec2:
        return _product2(self, -1.0) + other

    def __mul__(self, factor: float) -> Vec2:
        return _product2(self, _scalar(factor))

    def __rmul__(self, factor: float) -> Vec2:
        return _product2(self, _scalar(factor))

    def __truediv__(self, divisor: float) -> Vec2:
        over = tuples.real(divisor)
        return tuples.pair(_VEC2, tuples.number(self, 0) / over, tuples.number(self, 1) / over)


class _Operators3:
    __slots__ = ()

    def __add__(self, other: VectorLike) -> Vec3:
        return _sum3(self, other, 1.0)

    def __radd__(self, other: VectorLike) -> Vec3:
        return _sum3(self, other, 1.0)

    def __sub__(self, other: VectorLike) -> Vec3:
        return _sum3(self, other, -1.0)

    def __rsub__(self, other: VectorLike) -> Vec3:
        return _product3(self, -1.0) + other

    def __mul__(self, factor: float) -> Vec3:
        return _product3(self, _scalar(factor))

    def __rmul__(self, factor: float) -> Vec3:
        return _product3(self, _scalar(factor))

    def __truediv__(self, divisor: float) -> Vec3:
        over = tuples.real(divisor)
        return tuples.triple(_VEC3, tuples.number(self, 0) / over, tuples.number(self, 1) / over, _z(self) / over)


class Vec2(_Operators2, _Vector):  # type: ignore[misc]
    """`Vec2(1, 2)`, or `Vec2(sequence)`. What is left out is 0, so `Vec2(1)` is `Vec2(1, 0)`.

    It is an immutable tuple of floats. `+` and `-` take a vector or any sequence of two numbers, `*` and `/` take a
    number, and `-v` is the opposite. A zero vector is false. `==` and `<` compare as tuples do. To add up many,
    write `sum(vectors, Vec2())`.
    """

    __slots__ = ()

    def __new__(cls, x: float | VectorLike = 0.0, y: float = 0.0) -> Self:
        if isinstance(x, (float, int)) or not hasattr(x, "__len__"):
            if cls is _VEC2:
                return tuples.pair(cls, float(x), float(y))  # type: ignore[arg-type]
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
        x, y = tuples.number(self, 0), tuples.number(self, 1)
        return tuples.pair(_VEC2, x * cos - y * sin, x * sin + y * cos)


class Vec3(_Operators3, _Vector):  # type: ignore[misc]
    """`Vec3(1, 2, 3)`, or `Vec3(sequence)`. What is left out is 0, so `Vec3(1)` is `Vec3(1, 0, 0)`.

    It is an immutable tuple of floats. `+` and `-` take a vector or any sequence of three numbers, `*` and `/` take a
    number, and `-v` is the opposite. A zero vector is false. `==` and `<` compare as tuples do. To add up many,
    write `sum(vectors, Vec3())`.
    """

    __slots__ = ()

    def __new__(cls, x: float | VectorLike = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        if isinstance(x, (float, int)) or not hasattr(x, "__len__"):
            if cls is _VEC3:
                return tuples.triple(cls, float(x), float(y), float(z))  # type: ignore[arg-type]
            return _new(cls, (float(x), float(y), float(z)))  # type: ignore[arg-type]
        return _new(cls, _unpack(x, 3))

    if TYPE_CHECKING:

        @property
        def z(self) -> float: ...
    else:
        z = _Named.z

    def cross(self, other: VectorLike) -> Vec3:
        return _cross(self, _matched(self, other))


_VEC2: type[Vec2] = Vec2
_VEC3: type[Vec3] = Vec3
"""Compiled, these are C variables, and the classes' own names are looked up in a dict."""
tuples.inherit_operators(Vec2, _Operators2)
tuples.inherit_operators(Vec3, _Operators3)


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
