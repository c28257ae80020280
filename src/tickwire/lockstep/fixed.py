"""Fixed-point arithmetic: numbers are whole counts of 1/65,536, so they are the same on every machine.

Each function takes ints or integer arrays, and returns an int or an int64 array. Add, subtract and compare as usual.
Results round down. Angles are in turns: `ONE` is 360 degrees.

No step on the way to a result overflows. A result that does not fit in 64 bits, which is 2**47 or about 1.4e14 as a
fixed-point number, raises `FieldError`.

Arrays take a slower path when a product on the way passes 64 bits, as in `mul` of two values over 46,340.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickwire.errors import FieldError, FieldTypeError
from tickwire.lockstep import edition

BITS = 16
ONE = 1 << BITS
HALF = ONE // 2
Fixed: TypeAlias = Any
"""An int, or an array of integers."""

_LIMIT = 2**63
_GUESSABLE = 2.0**50
"""Below this, a square root worked out in floats is less than 1 from the true one."""
_QUARTER = ONE // 4
_FINE = 62
"""The bits of precision at which the table is worked out."""
_HALF_PI = 0x6487ED5110B4611A


def of(value: ArrayLike) -> Fixed:
    """The nearest fixed-point number. This is exact, so the same float gives the same result everywhere."""
    array = np.asarray(value)
    if array.dtype.kind not in "iubfO":
        raise FieldTypeError(f"fixed.of takes numbers, not {value!r:.60}")
    try:
        if array.dtype.kind == "O":  # Fractions, decimals and very large ints, which a float would round first.
            return _result("of", np.frompyfunc(lambda number: round(Fraction(number) * ONE), 1, 1)(array))
    except TypeError:
        raise FieldTypeError(f"fixed.of takes numbers, not {value!r:.60}") from None
    except (ValueError, OverflowError):
        raise _out_of_range("of") from None
    real = array.astype(np.promote_types(array.dtype, np.float64))
    scaled = np.rint(np.clip(real, -(2.0**48), 2.0**48) * ONE)
    if not np.all((scaled >= -(2.0**63)) & (scaled < 2.0**63)):
        raise _out_of_range("of")
    return _result("of", scaled.astype(np.int64))


def to_float(value: Fixed) -> Any:
    """The nearest float, for drawing."""
    return value / ONE


def mul(a: Fixed, b: Fixed) -> Fixed:
    a, b = _integers(a), _integers(b)
    a, b = _with_room(_largest(a) * _largest(b), a, b)
    return _result("mul", a * b >> BITS)


def div(a: Fixed, b: Fixed) -> Fixed:
    a, b = _integers(a), _integers(b)
    if not np.all(b):
        raise ZeroDivisionError("fixed-point division by zero")
    a, b = _with_room(_largest(a) << BITS, a, b)
    return _result("div", (a << BITS) // b)


def lerp(a: Fixed, b: Fixed, share: Fixed) -> Fixed:
    a, b, share = _integers(a), _integers(b), _integers(share)
    a, b, share = _with_room((_largest(a) + _largest(b)) * (_largest(share) + 1), a, b, share)
    return _result("lerp", a + ((b - a) * share >> BITS))


def isqrt(n: Fixed) -> Fixed:
    """The whole square root of a plain integer, as `math.isqrt`, for arrays too."""
    return _result("isqrt", _root((_not_negative(n), 1)))


def sqrt(a: Fixed) -> Fixed:
    return _result("sqrt", _root((_not_negative(a), ONE)))


def hypot(x: Fixed, y: Fixed) -> Fixed:
    return _result("hypot", _length(_integers(x), _integers(y)))


def normalize(x: Fixed, y: Fixed, length: Fixed = ONE) -> tuple[Fixed, Fixed]:
    """The vector of that length in the same direction, to within one step. No sign is favoured, and (0, 0) stays."""
    x, y, length = _integers(x), _integers(y), _integers(length)
    most = _largest(length)
    x, y, length = _with_room(2 * (max(_largest(x), _largest(y)) + 2 * most) * (most + 1), x, y, length)
    norm = _at_least_1(_length(x, y))
    if edition.running.get() == 1:
        a, b = (_result("normalize", abs(part) * length // norm * (1 - 2 * (part < 0))) for part in (x, y))
        return a, b
    if np.any(norm < abs(length)):
        # A length rounds down by up to a step, and stretching a short vector would stretch that error too.
        stretch = _at_least_1(-(-abs(length) // norm))
        x, y = x * stretch, y * stretch
        norm = _at_least_1(_length(x, y))
    a, b = (_result("normalize", abs(part) // norm * (1 - 2 * (part < 0))) for part in (x * length, y * length))
    return a, b


def sin(turns: Fixed) -> Fixed:
    """Rounded to the nearest."""
    return _result("sin", _sines()[_angle(turns)])


def cos(turns: Fixed) -> Fixed:
    return sin(_angle(turns) + _QUARTER)


def atan2(y: Fixed, x: Fixed) -> Fixed:
    """The angle of a vector, from -`HALF` to `HALF`, to within one step. That of (0, 0) is 0."""
    y, x = _integers(y), _integers(x)
    y, x = _with_room(max(_largest(y), _largest(x)) << 30, y, x)
    is_steep = abs(y) > abs(x)
    swap = (abs(y) - abs(x)) * is_steep
    tangent = ((abs(y) - swap) << 30) // _at_least_1(abs(x) + swap)
    angle = np.searchsorted(_tangents(), np.asarray(tangent, np.int64))
    angle = np.where(is_steep, _QUARTER - angle, angle)
    angle = np.where(x < 0, HALF - angle, angle)
    return _result("atan2", np.where(y < 0, -angle, angle))


def _integers(value: Fixed) -> Fixed:
    """A Python int, or an array with dimensions: of int64 if its values fit, or else of Python ints."""
    if isinstance(value, (int, np.integer, np.bool_)):
        return int(value)
    array = np.asarray(value)
    if array.dtype.kind == "O" and all(type(each) is int for each in array.flat):
        return array if array.ndim else array.item()
    if array.dtype.kind not in "iub":
        raise FieldTypeError(f"fixed-point numbers are 64-bit integers, not {value!r:.60}; convert with fixed.of")
    if not array.ndim:
        return int(array)
    is_beyond = array.dtype.kind == "u" and _largest(array) >= _LIMIT
    return array.astype(object if is_beyond else np.int64, copy=False)


def _largest(value: Fixed) -> int:
    """In magnitude."""
    return abs(value) if isinstance(value, int) else max(int(value.max(initial=0)), -int(value.min(initial=0)))


def _with_room(largest: int, *values: Fixed) -> Sequence[Fixed]:
    """Where a step could pass 64 bits, arrays hold Python ints instead, which are slower and never overflow."""
    if all(isinstance(value, int) for value in values):
        return values
    if largest < _LIMIT and all(abs(v) < _LIMIT if isinstance(v, int) else v.dtype != object for v in values):
        return values
    return [np.array(value, object, ndmin=1) for value in values]


def _result(name: str, value: Any) -> Fixed:
    if not isinstance(value, np.ndarray) or not value.ndim:
        if not -_LIMIT <= int(value) < _LIMIT:
            raise _out_of_range(name)
        return int(value)
    try:
        return value.astype(np.int64, copy=False)
    except OverflowError:
        raise _out_of_range(name) from None


def _out_of_range(name: str) -> FieldError:
    return FieldError(
        f"the result of fixed.{name} does not fit in a fixed-point number, whose range is ±{_LIMIT >> BITS:,}"
    )


def _not_negative(value: Fixed) -> Fixed:
    value = _integers(value)
    if np.any(value < 0):
        raise FieldError(f"the square root of {np.min(value)}, which is negative")
    return value


def _at_least_1(count: Fixed) -> Fixed:
    return count + (count == 0)


def _angle(turns: Fixed) -> Fixed:
    return _result("sin", _integers(turns) & (ONE - 1))


def _length(x: Fixed, y: Fixed) -> Fixed:
    return _root((x, x), (y, y))


def _root(*products: tuple[Fixed, Fixed]) -> Fixed:
    """The whole square root of the sum of the products."""
    factors = [factor for pair in products for factor in pair]
    if all(isinstance(factor, int) for factor in factors):
        return math.isqrt(sum(a * b for a, b in products))
    if all(np.asarray(factor).dtype == np.int64 for factor in factors):
        guess = np.sqrt(sum(np.multiply(a, b, dtype=np.float64) for a, b in products))
        if guess.max(initial=0) < _GUESSABLE:
            # The guess is off by one at most. The squares may wrap, but what is left between them is small, so exact.
            root = guess.astype(np.int64)
            left = sum(np.multiply(a, b, dtype=np.int64) for a, b in products) - root * root
            return root - (left < 0) + (left > 2 * root)
    total = sum(np.array(a, object, ndmin=1) * np.array(b, object, ndmin=1) for a, b in products)
    return np.frompyfunc(math.isqrt, 1, 1)(total)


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
