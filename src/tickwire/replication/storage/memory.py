"""What compiled kernels do with raw memory, for when they run interpreted.

Compiled, they get these from `memory.pxd`, so they must be called as `memory.fetch` and so on.

The arrays here are bare pointers in C. They suit what each client has of its own, where a memoryview's 200 bytes would
be one more wait for memory. Their owner keeps them alive in a `Store`, and must not use one from before it grew.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from tickwire.replication.storage.arrays import Array

T = TypeVar("T")
Store = dict[str, Any]


def fetch(item: float) -> None:
    """Given `array[index]`, start loading that memory without waiting for it."""


def extended(store: Store, name: str, count: int, zero: Callable[[], T]) -> list[T]:
    """The array of this name, made or grown to hold `count` items."""
    array: list[T] = store.setdefault(name, [])
    array += [zero() for _ in range(count - len(array))]
    return array


def ints(store: Store, name: str, count: int) -> list[int]:
    return extended(store, name, count, int)


octets = words = ints
"""Of 8 and 64 bits, where `ints` have 32."""


def floats(store: Store, name: str, count: int) -> list[float]:
    return extended(store, name, count, float)


def bytes_of(array: Array[int], size: int) -> bytes:
    return memoryview(array).cast("B")[:size].tobytes()
