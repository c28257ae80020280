"""How an array lies in memory, which a snapshot has to keep.

The layout decides whether `ravel` and `reshape` give a view or a copy, and in which order `nditer` goes. A copy that is
laid out otherwise has the same values, but may not do the same in the next step.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def strides_of(array: NDArray[Any]) -> list[int]:
    """Nothing for the usual layout, which is C's."""
    return [] if array.flags.c_contiguous or not array.nbytes else list(array.strides)


def is_sealed(array: Any) -> bool:
    """Whether its memory is a `bytes`. Any other read-only array can be unlocked, written and locked again."""
    while isinstance(array, np.ndarray) and not array.flags.writeable:
        array = array.base
    return type(array) is bytes


def copy_as(values: NDArray[Any], strides: Sequence[int], *, constant: bool, sealed: bool) -> NDArray[Any]:
    """A copy that behaves as an array with those strides does."""
    strides = _compact(values, strides) if strides else values.strides
    reaches = [(length - 1) * stride for length, stride in zip(values.shape, strides, strict=True) if values.size]
    offset, size_bytes = -sum(r for r in reaches if r < 0), sum(map(abs, reaches)) + values.itemsize
    memory: Any = None
    if values.size and (sealed or offset or size_bytes != values.nbytes):
        memory = np.zeros(size_bytes, np.uint8)
    array: NDArray[Any] = np.ndarray(values.shape, values.dtype, memory, offset, strides)
    array[...] = values
    if memory is not None:
        if sealed:
            return np.ndarray(values.shape, values.dtype, memory.tobytes(), offset, strides)
        memory.flags.writeable = not constant
    array.flags.writeable = not constant
    return array


def _compact(values: NDArray[Any], strides: Sequence[int]) -> list[int]:
    """The same order and direction of axes, with each gap cut down to one element: a crop may be of a huge array."""
    compact = [0 if length > 1 else values.itemsize for length in values.shape]
    theirs = ours = values.itemsize
    for axis in sorted(range(values.ndim), key=lambda axis: (abs(strides[axis]), -axis)):
        if (length := values.shape[axis]) > 1 and (stride := strides[axis]):
            ours += values.itemsize * (abs(stride) != theirs)
            compact[axis] = ours if stride > 0 else -ours
            theirs, ours = abs(stride) * length, ours * length
    return compact
