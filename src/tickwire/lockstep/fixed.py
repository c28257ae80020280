"""Fixed-point arithmetic: numbers are whole counts of 1/65,536, so they are the same on every machine.

Each function takes ints or integer arrays, and returns an int or an int64 array. Add, subtract and compare as usual.
Results round down. Angles are in turns: `ONE` is 360 degrees. Everything is exact for values that fit in an int32
(below 32,768.0); as with all of NumPy's integers, a product beyond 63 bits wraps, alike on every peer.
"""

from __future__ import annotations

import functools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickwire.errors import FieldError, FieldTypeError

BITS = 16
ONE = 1 << BITS
HALF = ONE // 2
Fixed: TypeAlias = Any
"""An int, or an array of integers."""

_QUARTER = ONE // 4
_FINE = 62
"""The bits of precision at which the table is worked out."""
_HALF_PI = 0x6487ED5110B4611A


def of(value: ArrayLike) -> Fixed:
    """The nearest fixed-point number. This is exact, so the same float gives the same result everywhere."""
    scaled = np.rint(np.asarray(value, np.float64) * ONE)
    if not np.all(np.abs(scaled) < 2.0**63):
        raise FieldError(f"{value!r:.80} does not fit in a fixed-point number")
    return _result(scaled.astype(np.int64))


def to_float(value: Fixed) -> Any:
    """For drawing."""
    return value / ONE


def mul(a: Fixed, b: Fixed) -> Fixed:
    return _result(_wide(a) * _wide(b) >> BITS)


def div(a: Fixed, b: Fixed) -> Fixed:
    divisor = _wide(b)
    if not divisor.all():
        raise ZeroDivisionError("fixed-point division by zero")
    return _result((_wide(a) << BITS) // divisor)


def lerp(a: Fixed, b: Fixed, share: Fixed) -> Fixed:
    return _result(_wide(a) + mul(_wide(b) - _wide(a), share))


def isqrt(n: Fixed) -> Fixed:
    """The whole square root of a plain integer, as `math.isqrt`, for arrays too."""
    wide = _wide(n)
    if (wide < 0).any():
        raise FieldError(f"the square root of {wide.min()}, which is negative")
    return _result(_root(wide.astype(np.uint64)))


def sqrt(a: Fixed) -> Fixed:
    return isqrt(_wide(a) << BITS)


def hypot(x: Fixed, y: Fixed) -> Fixed:
    return _result(_root(np.square(_wide(x)).astype(np.uint64) + np.square(_wide(y)).astype(np.uint64)))


def normalize(x: Fixed, y: Fixed, length: Fixed = ONE) -> tuple[Fixed, Fixed]:
    """The vector of that length in the same direction, rounded towards zero so that no direction is faster."""
    norm, scale = np.maximum(hypot(x, y), 1), _wide(length)
    a, b = (_result(np.sign(part) * (np.abs(part) * scale // norm)) for part in (_wide(x), _wide(y)))
    return a, b


def sin(turns: Fixed) -> Fixed:
    """Rounded to the nearest."""
    return _result(_sines()[_wide(turns) & (ONE - 1)])


def cos(turns: Fixed) -> Fixed:
    return sin(_wide(turns) + _QUARTER)


def atan2(y: Fixed, x: Fixed) -> Fixed:
    """The angle of a vector, from -`HALF` to `HALF`, to within one step. That of (0, 0) is 0."""
    up, right = _wide(y), _wide(x)
    small, large = np.minimum(np.abs(up), np.abs(right)), np.maximum(np.abs(up), np.abs(right))
    angle = np.searchsorted(_tangents(), (small << 30) // np.maximum(large, 1))
    angle = np.where(np.abs(up) > np.abs(right), _QUARTER - angle, angle)
    angle = np.where(right < 0, HALF - angle, angle)
    return _result(np.where(up < 0, -angle, angle).astype(np.int64))


def _wide(value: Fixed) -> NDArray[np.int64]:
    array = np.asarray(value)
    if array.dtype.kind not in "iub":
        raise FieldTypeError(f"fixed-point numbers are 64-bit integers, not {value!r:.60}; convert with fixed.of")
    return array.astype(np.int64, copy=False)


def _result(array: Any) -> Fixed:
    return array if np.ndim(array) else int(array)


def _root(n: Any) -> Any:
    # The float is only a guess, and is put right in integers.
    one = np.uint64(1)
    root = np.sqrt(n.astype(np.float64)).astype(np.uint64)
    root = root - (root * root > n)
    return (root + ((root + one) * (root + one) <= n)).astype(np.int64)


@functools.cache
def _quarter_circle() -> list[tuple[int, int]]:
    """The cosine and sine of every half step. In integers, because `math.sin` differs between C libraries."""
    angle = _HALF_PI // (2 * _QUARTER)
    step_sin = angle - (angle**3 >> 2 * _FINE) // 6
    step_cos = math.isqrt((1 << 2 * _FINE) - step_sin**2)
    points = [(1 << _FINE, 0)]
    for _ in range(2 * _QUARTER):
        c, s = points[-1]
        points.append((c * step_cos - s * step_sin >> _FINE, s * step_cos + c * step_sin >> _FINE))
    return points


@functools.cache
def _sines() -> NDArray[np.int64]:
    shift = _FINE - BITS
    rising = [s + (1 << shift - 1) >> shift for _, s in _quarter_circle()[::2]]
    half = np.array(rising + rising[-2:0:-1], np.int64)
    return np.concatenate([half, -half])


@functools.cache
def _tangents() -> NDArray[np.int64]:
    """At the borders between the steps of the first eighth of a turn."""
    return np.array([(s << 30) // c for c, s in _quarter_circle()[1:_QUARTER:2]], np.int64)
