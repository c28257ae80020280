"""Flat arrays for the kernels.

They are handed over as memoryviews: compiled code indexes them as C arrays, and interpreted code gets plain Python
numbers from them, which unlike NumPy's never wrap.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A one-dimensional memoryview."""


def zeros(size: int, code: str) -> Array:
    """`code` is a struct format: B, i, I, q or d."""
    return np.zeros(max(size, 1) * np.dtype(code).itemsize, np.uint8).data.cast(code)  # type: ignore[call-overload]


def filled(values: Iterable[float], code: str) -> Array:
    values = list(values)
    array = zeros(len(values), code)
    np.asarray(array)[: len(values)] = values
    return array


def grown(array: Array, size: int) -> Array:
    """A larger copy, with zeros in the new room."""
    old = memoryview(array)
    new = zeros(size, old.format)
    np.asarray(new)[: len(old)] = old
    return new


def aliased(array: Array, code: str) -> Array:
    """The same memory, read as another type."""
    return memoryview(array).cast("B").cast(code)  # type: ignore[call-overload]
