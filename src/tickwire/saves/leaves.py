"""Values of well-known classes, which are saved as a name and a few plain values."""

from __future__ import annotations

import ast
import datetime
import decimal
import fractions
import itertools
import pathlib
import random
import sys
import uuid
import zoneinfo
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tickwire.schema import Quat, Vec2, Vec3, When
from tickwire.world.dice import Dice


class Leaf(NamedTuple):
    cls: type
    parts: Callable[[Any], Any]
    build: Callable[..., Any]
    is_mutable: bool = False


def _text(cls: type, build: Callable[[str], Any] | None = None) -> Leaf:
    return Leaf(cls, lambda value: (str(value),), build or cls)


def _array_parts(array: Any) -> tuple[Any, ...]:
    if array.dtype.hasobject:
        raise TypeError("an array of objects")
    form, base = (np.lib.format.dtype_to_descr(array.dtype), array.shape), array.base
    is_view = type(array) is type(base) is np.ndarray and array.nbytes and array.flags.writeable
    if is_view and base.flags.owndata and base.flags.carray:
        return *form, base, array.ctypes.data - base.ctypes.data, array.strides  # A slice stays a view of its array.
    return *form, array.tobytes()


def _array(description: Any, shape: Any, data: Any, offset: int = 0, strides: Any = None) -> Any:
    dtype = np.lib.format.descr_to_dtype(description)
    if strides is None:
        return np.frombuffer(data, dtype).reshape(shape).copy()
    # Summed here, since NumPy's own check can overflow, and takes an empty array for one of any size.
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    first, last = offset + sum(min(each, 0) for each in reaches), offset + sum(max(each, 0) for each in reaches)
    if dtype.hasobject or first < 0 or last + dtype.itemsize > data.nbytes:
        raise ValueError("a view lies outside its array")
    return np.ndarray(shape, dtype, data, offset, strides)


def _moment_parts(moment: Any) -> tuple[Any, ...]:
    """An offset alone would not follow summer time."""
    zone = getattr(moment.tzinfo, "key", None)
    return (str(moment),) if zone is None else (str(moment.replace(tzinfo=None)), zone, moment.fold)


def _moment(cls: Any) -> Leaf:
    def build(text: str, zone: str | None = None, fold: int = 0) -> Any:
        moment = cls.fromisoformat(text)
        return moment if zone is None else moment.replace(tzinfo=zoneinfo.ZoneInfo(zone), fold=fold)

    return Leaf(cls, _moment_parts, build)


def _with_state(generator: Any, state: Any) -> Any:
    generator.setstate(state)
    return generator


def _numpy_generator(state: Any) -> Any:
    bits = {cls.__name__: cls for cls in np.random.BitGenerator.__subclasses__()}[state["bit_generator"]]()
    bits.state = state
    return np.random.Generator(bits)


def _count_parts(counter: Any) -> list[Any]:
    """Only its `repr` tells them without counting on."""
    try:
        return [ast.literal_eval(part) for part in repr(counter).removeprefix("count(")[:-1].split(", ")]
    except (ValueError, SyntaxError):
        raise TypeError("a count of something else than ints or floats") from None


LEAVES = {
    "int": Leaf(int, lambda value: (hex(value),), lambda text: int(text, 16)),
    "complex": Leaf(complex, lambda value: (value.real, value.imag), complex),
    "range": Leaf(range, lambda value: (value.start, value.stop, value.step), range),
    "count": Leaf(itertools.count, _count_parts, itertools.count, True),
    "bytearray": Leaf(bytearray, lambda value: (bytes(value),), lambda data: bytearray(memoryview(data)), True),
    "vec2": Leaf(Vec2, tuple, Vec2),
    "vec3": Leaf(Vec3, tuple, Vec3),
    "quat": Leaf(Quat, tuple, lambda *numbers: Quat(numbers)),
    "when": Leaf(When, lambda value: (value.truth, str(value)), When),
    "fraction": Leaf(fractions.Fraction, lambda value: value.as_integer_ratio(), fractions.Fraction),
    "decimal": _text(decimal.Decimal),
    "uuid": _text(uuid.UUID),
    "path": _text(type(pathlib.Path())),
    "date": _text(datetime.date, datetime.date.fromisoformat),
    "datetime": _moment(datetime.datetime),
    "time": _moment(datetime.time),
    "timedelta": Leaf(datetime.timedelta, lambda v: (v.days, v.seconds, v.microseconds), datetime.timedelta),
    "array": Leaf(np.ndarray, _array_parts, _array, True),
    "scalar": Leaf(np.generic, _array_parts, lambda *parts: _array(*parts)[()]),
    "random": Leaf(random.Random, lambda v: (v.getstate(),), lambda state: _with_state(random.Random(0), state), True),
    "dice": Leaf(Dice, lambda value: (value.getstate(),), lambda state: _with_state(Dice(), state), True),
    "generator": Leaf(np.random.Generator, lambda value: (value.bit_generator.state,), _numpy_generator, True),
}
_NAMES = {leaf.cls: name for name, leaf in LEAVES.items()}
_OF_PYGAME = "Vector2", "Vector3", "Rect", "FRect", "Color"


def name_of(cls: type) -> str | None:
    if cls.__module__.partition(".")[0] == "pygame" and cls.__name__ in _OF_PYGAME:
        return cls.__name__
    return _NAMES.get(np.generic if issubclass(cls, np.generic) else cls)


def leaf_named(name: str) -> Leaf:
    if name in _OF_PYGAME and "pygame" in sys.modules:
        cls = getattr(sys.modules["pygame"], name)
        return Leaf(cls, tuple, cls, True)
    return LEAVES[name]
