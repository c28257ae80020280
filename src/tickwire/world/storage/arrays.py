"""Flat arrays for the kernels.

They are handed over as buffers: compiled code indexes them as C arrays, and interpreted code gets plain Python
numbers from them, which unlike NumPy's never wrap.
"""

from array import array as SmallArray
from collections.abc import Iterable
from typing import Any, Literal, Protocol, TypeVar, overload

import numpy as np

T = TypeVar("T")
IntegerCode = Literal["B", "i", "I", "q"]
"""As in `struct`. The one code for floats is "d"."""
SMALL_BYTES = 4096
"""Up to here an array is one object, where a view of NumPy's is three. Beyond, NumPy's pages are free until used."""


class Array(Protocol[T]):
    """A one-dimensional memoryview, or an `array.array`."""

    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@overload
def zeros(size: int, code: IntegerCode) -> Array[int]: ...
@overload
def zeros(size: int, code: Literal["d"]) -> Array[float]: ...
def zeros(size: int, code: Any) -> Any:
    size_bytes = max(size, 1) * np.dtype(code).itemsize
    if size_bytes <= SMALL_BYTES:
        return SmallArray(code, bytes(size_bytes))
    return np.zeros(size_bytes, np.uint8).data.cast(code)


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
