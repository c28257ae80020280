"""Flat arrays for the kernels.

They are handed over as memoryviews: compiled code indexes them as C arrays, and interpreted code gets plain Python
numbers from them, which unlike NumPy's never wrap.
"""

from collections.abc import Iterable
from typing import Any, Literal, Protocol, TypeVar, overload

import numpy as np

T = TypeVar("T")
IntegerCode = Literal["B", "i", "I", "q"]
"""As in `struct`. The one code for floats is "d"."""


class Array(Protocol[T]):
    """A one-dimensional memoryview."""

    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@overload
def zeros(size: int, code: IntegerCode) -> Array[int]: ...
@overload
def zeros(size: int, code: Literal["d"]) -> Array[float]: ...
def zeros(size: int, code: Any) -> Any:
    return np.zeros(max(size, 1) * np.dtype(code).itemsize, np.uint8).data.cast(code)


@overload
def filled(values: Iterable[int], code: IntegerCode) -> Array[int]: ...
@overload
def filled(values: Iterable[float], code: Literal["d"]) -> Array[float]: ...
def filled(values: Iterable[float], code: Any) -> Any:
    values = list(values)
    array = zeros(len(values), code)
    np.asarray(array)[: len(values)] = values
    return array


def grown(array: Array[T], size: int) -> Array[T]:
    """A larger copy, with zeros in the new room."""
    old = _view(array)
    new: Array[T] = zeros(size, old.format)
    np.asarray(new)[: len(old)] = old
    return new


def as_floats(array: Array[int]) -> Array[float]:
    """The same 64-bit words, read as floats."""
    floats: Array[float] = _view(array).cast("B").cast("d")
    return floats


def _view(array: Any) -> Any:
    return memoryview(array)
