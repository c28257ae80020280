"""What compiled kernels do with raw memory, for when they run interpreted.

Compiled, they get these from `native.pxd`, so they must be called as `native.cut` and so on.

The arrays here are bare pointers in C. They suit what each client has of its own, where a memoryview's 200 bytes would
be one more wait for memory. Their owner keeps them alive in a `Store`, and must not use one from before it grew.
"""

import itertools
import operator
import struct
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
Store = dict[str, Any]


def extended(store: Store, name: str, count: int, zero: Callable[[], T]) -> list[T]:
    """The array of this name, made or grown to hold `count` items."""
    array: list[T] = store.setdefault(name, [])
    array += [zero() for _ in range(count - len(array))]
    return array


def ints(store: Store, name: str, count: int) -> list[int]:
    return extended(store, name, count, int)


octets = halves = words = ints
"""Of 8 and 32 bits without a sign, and of 64 bits with one. `ints` have 32 and a sign."""


def floats(store: Store, name: str, count: int) -> list[float]:
    return extended(store, name, count, float)


def bytes_of(array: list[int], size: int) -> bytes:
    """The first bytes of an array of `halves`."""
    count = (size + 3) // 4
    return struct.pack(f"={count}I", *array[:count])[:size]


def cut(buffer: bytearray, start: int, end: int) -> bytes:
    """`bytes(buffer[start:end])`, with one copy and no call."""
    return bytes(memoryview(buffer)[start:end])


new_buffer = bytearray
"""Of a size. Compiled, it is not zeroed."""


def shorten(buffer: bytearray, size: int) -> None:
    del buffer[size:]


def paste(buffer: bytearray, start: int, data: bytes) -> None:
    """Write over a part of the buffer, which does not grow."""
    memoryview(buffer)[start : start + len(data)] = data


set_attribute = object.__setattr__
"""Which Python does not let a compiled class call by that name."""


def set_by_descriptor(owner: object, name: str, value: object) -> bool:
    """A short cut for `set_attribute`, through the type's attribute cache. False if it has done nothing.

    It takes names that the class has a data descriptor for, but not Python's own, such as `__class__`. That cache is
    out of reach here, and in an abi3 build.
    """
    return False


def inherit_lookup(cls: type, base: type) -> None:
    """Make Python call the attribute lookup of a compiled base directly, where it would look for `__getattr__`."""


def identical_run(old: list[Any], old_start: int, new: list[Any], new_start: int) -> int:
    """For how many items two lists hold the very same objects, from these positions on."""
    differs = map(operator.is_not, itertools.islice(old, old_start, None), itertools.islice(new, new_start, None))
    return next(itertools.compress(itertools.count(), differs), min(len(old) - old_start, len(new) - new_start))


def find_identical(items: list[Any], item: object, start: int) -> int:
    """The first position from `start` on that holds this very object, or -1."""
    matches = map(operator.is_, itertools.islice(items, start, None), itertools.repeat(item))
    return next(itertools.compress(itertools.count(start), matches), -1)
