"""How kernels read and make vectors, for when they run interpreted.

Compiled, they get these from `tuples.pxd`, so they must be called as `tuples.pair` and so on. There, a vector that
nothing refers to any more is filled again, as `zip` does with its tuple: `a + b * c` makes two and keeps at most one,
and to allocate and free them takes several times as long as the rest.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T", bound=tuple[float, ...])
_new = tuple.__new__

item: Callable[[Any, int], Any] = operator.getitem
"""Of a tuple of any class."""
number: Callable[[Any, int], float] = operator.getitem
"""The same, for an item that is a float."""


def real(value: Any) -> float:
    """As `float`, which would also take text."""
    return math.ldexp(value, 0)


def pair(cls: type[T], x: float, y: float) -> T:
    """`cls` is a subclass of tuple with no attributes of its own, and the numbers are floats."""
    return _new(cls, (x, y))


def triple(cls: type[T], x: float, y: float, z: float) -> T:
    return _new(cls, (x, y, z))


def inherit_operators(cls: type, base: type) -> None:
    """Make Python call the `+`, `-`, `*` and `/` of a compiled base directly, where it would look them up by name."""
