"""The field types that fit in a fixed number of 64-bit words, and their quantisation."""

from __future__ import annotations

import enum
import math
import operator
import reprlib
import sys
from functools import reduce
from typing import Any

import numpy as np

from tickwire.errors import DeclarationError, FieldError
from tickwire.schema.kind import Directory, Kind, Links, described
from tickwire.schema.options import Options
from tickwire.schema.vectors import Quat, Vec2, Vec3

INT_MIN, INT_MAX = -(2**63), 2**63 - 1
MAX_STEPS = 2**52
"""Beyond this many steps from zero, a double cannot tell neighbouring steps apart."""
ANGLE_STEPS = 4096
QUAT_STEP = 2.0**-14


class BoolKind(Kind):
    noun = "a bool"
    is_own_wire_form = True

    def zero(self) -> bool:
        return False

    def check(self, value: Any) -> bool:
        if isinstance(value, (int, np.bool_, np.integer)) and value in (0, 1):
            return bool(value)
        raise self.wrong_type(value)

    def plain_test(self, variable: str) -> str:
        return f"type({variable}) is bool"

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("bool")


class _Bounded(Kind):
    low: float
    high: float

    def __init__(self, label: str, options: Options, lowest: float, highest: float) -> None:
        super().__init__(label)
        self.min, self.max, self.clamp = options.min, options.max, options.clamp
        for name, bound in (("min", self.min), ("max", self.max)):
            if bound is not None and not (isinstance(bound, (int, float)) and lowest <= bound <= highest):
                raise DeclarationError(f"{label}: {name}={bound!r} is not a number that this field can hold")
        self.low = lowest if self.min is None else self.min
        self.high = highest if self.max is None else self.max
        if self.low > self.high:
            raise DeclarationError(f"{label}: min={self.min} is above max={self.max}")
        if self.clamp and self.min is None and self.max is None:
            raise DeclarationError(f"{label}: clamp=True needs a min or a max")

    def outside(self, value: float) -> Any:
        """Clamp or reject a number that is not within `low` and `high`."""
        if isinstance(value, float) and not math.isfinite(value):
            raise FieldError(f"{self.label} is {value}; it must be finite")
        above = value > self.high
        if (self.max if above else self.min) is None:
            raise FieldError(f"{self.label} is {value}, too far from zero to be sent")
        if self.clamp:
            return self.high if above else self.low
        if above:
            raise FieldError(f"{self.label} is {value}, above its max of {self.max}; clamp it or raise max=")
        raise FieldError(f"{self.label} is {value}, below its min of {self.min}; clamp it or lower min=")


class IntKind(_Bounded):
    noun = "an int"
    is_own_wire_form = True

    def __init__(self, label: str, options: Options) -> None:
        super().__init__(label, options, INT_MIN, INT_MAX)
        if self.low != int(self.low) or self.high != int(self.high):
            raise DeclarationError(f"{label}: the min and max of an int must be whole numbers")
        self.low, self.high = int(self.low), int(self.high)

    def zero(self) -> int:
        return int(min(max(0, self.low), self.high))

    def check(self, value: Any) -> int:
        try:
            number = int(operator.index(value))
        except TypeError:
            raise self.wrong_type(value) from None
        return number if self.low <= number <= self.high else self.outside(number)

    def plain_test(self, variable: str) -> str:
        return f"type({variable}) is int and {self.low!r} <= {variable} <= {self.high!r}"

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("int", min=self.min, max=self.max, clamp=self.clamp or None)


class FloatKind(_Bounded):
    """A float, exact or as a count of steps from zero. Zero and both bounds are always exact."""

    noun = "a number"

    def __init__(self, label: str, options: Options, turn: float | None = None) -> None:
        step = options.step if options.step is not None or turn is None else turn / ANGLE_STEPS
        if step is not None and not (isinstance(step, (int, float)) and 1e-30 < step < 1e30):
            raise DeclarationError(f"{label}: step must be a positive number, not {step!r}")
        self.step, self.turn = step, turn
        self.least_bytes, self.is_own_wire_form = 1 if step else 9, not step
        # Dividing by 100 gives 12.34 where multiplying by 0.01 gives 12.340000000000002.
        self.scale = 1 / step if step else 0.0
        if math.isclose(self.scale, round(self.scale), rel_tol=1e-12):
            self.scale = float(round(self.scale))
        reach = MAX_STEPS * step if step else sys.float_info.max
        super().__init__(label, options, -reach, reach)
        self.low, self.high = float(self.low), float(self.high)
        # A bound between two steps takes the outer one, which then reads back as the bound itself.
        self.low_steps: int = math.floor(self.low * self.scale + 1e-9)
        self.high_steps: int = math.ceil(self.high * self.scale - 1e-9)

    def zero(self) -> float:
        return float(min(max(0.0, self.low), self.high))

    def check(self, value: float) -> float:
        if type(value) is not float:
            if not isinstance(value, (int, float, np.integer, np.floating)):
                raise self.wrong_type(value)
            if isinstance(value, int) and not self.low <= value <= self.high:
                return float(self.outside(value))
            value = float(value)
        return value if self.low <= value <= self.high else float(self.outside(value))

    def plain_test(self, variable: str) -> str:
        return f"type({variable}) is float and {self.low!r} <= {variable} <= {self.high!r}"

    def to_wire(self, value: float, directory: Directory | None = None) -> float:
        if not self.scale:
            return value
        if value >= self.high:
            return self.high_steps
        return self.low_steps if value <= self.low else math.floor(value * self.scale + 0.5)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> float:
        if not self.scale:
            return self.check(wire)
        if type(wire) is not int or not self.low_steps <= wire <= self.high_steps:
            raise FieldError(f"{self.label} must be a count of steps from {self.low_steps} to {self.high_steps}")
        if wire == self.high_steps:
            return float(self.high)
        return float(self.low) if wire == self.low_steps else wire / self.scale

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return described("float", min=self.min, max=self.max, clamp=self.clamp or None, step=self.step, turn=self.turn)


class VectorKind(Kind):
    def __init__(self, label: str, options: Options, cls: type[Vec2 | Vec3 | Quat]) -> None:
        super().__init__(label)
        self.cls = cls
        self.size = len(cls())
        self.noun = f"a {cls.__name__} or a sequence of {self.size} numbers"
        self.component = FloatKind(label, options)
        self.least_values, self.least_bytes = 1 + self.size, 1 + self.size * self.component.least_bytes

    def zero(self) -> Any:
        return self.cls([self.component.zero()] * self.size)

    def _components(self, value: Any) -> Any:
        try:
            if len(value) == self.size and not isinstance(value, (str, bytes, dict, set)):
                return value
        except TypeError:
            pass
        raise self.wrong_type(value)

    def check(self, value: Any) -> Any:
        return tuple.__new__(self.cls, [self.component.check(a) for a in self._components(value)])

    def to_wire(self, value: Any, directory: Directory | None = None) -> Any:
        return tuple([self.component.to_wire(a) for a in value])

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Any:
        return tuple.__new__(self.cls, [self.component.from_wire(a) for a in self._components(wire)])

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        return self.component.describe() | {"type": self.cls.__name__.lower()}


class QuatKind(VectorKind):
    """Four quantised components, scaled back to length 1 on arrival."""

    def __init__(self, label: str, options: Options) -> None:
        super().__init__(label, Options(step=QUAT_STEP if options.step is None else options.step), Quat)
        if self.component.scale < 4:
            raise DeclarationError(f"{label}: step={options.step} is too coarse for a rotation")

    def zero(self) -> Quat:
        return Quat()

    def _unit(self, value: Quat) -> Quat:
        length = math.sqrt(value.dot(value))
        if not length:
            raise FieldError(f"{self.label} is all zeros, which is no rotation; Quat() is the identity")
        return Quat([a / length for a in value])

    def check(self, value: Any) -> Quat:
        checked: Quat = super().check(value)
        # Scaling a unit value again would change its last bits, and a value must survive a round trip.
        return checked if abs(checked.dot(checked) - 1) < 1e-9 else self._unit(checked)

    def from_wire(self, wire: Any, directory: Directory | None = None) -> Quat:
        return self._unit(super().from_wire(wire)) if self.component.scale else self.check(wire)


class EnumKind(Kind):
    """Travels as the member's value if all values are ints, and else as its position."""

    def __init__(self, label: str, cls: type[enum.Enum]) -> None:
        super().__init__(label)
        self.cls = cls
        self.noun = f"a member of {cls.__name__}"
        members = list(cls)
        if not members:
            raise DeclarationError(f"{label}: the enum {cls.__name__} has no members")
        self.is_flag = issubclass(cls, enum.Flag)
        self.by_value = all(type(m.value) is int and INT_MIN <= m.value <= INT_MAX for m in members)
        if self.is_flag and not self.by_value:
            raise DeclarationError(f"{label}: the flags of {cls.__name__} must fit in 63 bits")
        self.members = {m.value if self.by_value else position: m for position, m in enumerate(members)}
        self.codes = {member: code for code, member in self.members.items()}
        self.all_flags = reduce(operator.or_, self.members) if self.is_flag else 0

    def zero(self) -> enum.Enum:
        return self.cls(0) if self.is_flag else next(iter(self.codes))

    def check(self, value: Any) -> enum.Enum:
        if not isinstance(value, self.cls):
            raise self.wrong_type(value)
        return self.from_wire(value.value) if self.is_flag else value

    def to_wire(self, value: enum.Enum, directory: Directory | None = None) -> int:
        code: int = value.value if self.is_flag else self.codes[value]
        return code

    def from_wire(self, wire: Any, directory: Directory | None = None) -> enum.Enum:
        if type(wire) is int:
            if wire in self.members:
                return self.members[wire]
            if self.is_flag and not wire & ~self.all_flags:
                return self.cls(wire)
        raise FieldError(f"{self.label} is {reprlib.repr(wire)}, which is no member of {self.cls.__name__}")

    def describe(self, links: Links | None = None) -> dict[str, Any]:
        members = {member.name: code for code, member in self.members.items()}
        return described("enum", name=self.cls.__name__, members=members, flags=self.is_flag or None)
