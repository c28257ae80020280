"""Where two snapshots differ. It reads the trees that were hashed, so it finds whatever the hashes found."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tickwire.lockstep import tree
from tickwire.lockstep.classes import Classes
from tickwire.lockstep.snapshot import Snapshot
from tickwire.schema import pack

MAX_DIFFERENCES = 16
MAX_TEXT = 200
Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]


class Difference(msgspec.Struct, frozen=True):
    """One field that differs. In an array, this is its first such element, and `count` says how many there are."""

    path: Text
    index: Annotated[tuple[int, ...], msgspec.Meta(max_length=64)]
    server: Text
    client: Text
    count: int = 1

    def explain(self, first: str = "on the server", second: str = "on the client") -> str:
        index = f"[{', '.join(map(str, self.index))}]" if self.index else ""
        more = f" (and {self.count - 1} more of its elements differ)" if self.count > 1 else ""
        return f"{self.path}{index} is {self.server} {first} and {self.client} {second}{more}"


def differences(server: Snapshot, client: Snapshot, classes: Classes) -> list[Difference]:
    """The first few, in the order of the fields."""
    return list(itertools.islice(_Comparison(server, client, classes).all(), MAX_DIFFERENCES))


def _difference(path: str, server: str, client: str, index: Sequence[int] = (), count: int = 1) -> Difference:
    return Difference(path.lstrip(".")[:MAX_TEXT], tuple(index), server[:MAX_TEXT], client[:MAX_TEXT], count)


class _Comparison:
    def __init__(self, server: Snapshot, client: Snapshot, classes: Classes) -> None:
        self._sides, self._classes = (server, client), classes

    def all(self) -> Iterator[Difference]:
        return self._nodes("", *(msgspec.msgpack.decode(side.tree) for side in self._sides))

    def _value(self, node: Any, side: int) -> Any:
        return tree.build(node, self._classes, lambda array: tree.array_of(array, self._sides[side].buffers))

    def _nodes(self, path: str, a: Any, b: Any) -> Iterator[Difference]:
        tag = a[0] if type(a) is list and type(b) is list and a[0] == b[0] else None
        if tag == tree.ARRAY:
            yield from _arrays(path, self._value(a, 0), self._value(b, 1))
        elif tag == tree.RECORD and a[1] == b[1]:
            names = self._classes.fields[self._classes.by_name[a[1]]]
            for name, x, y in zip(names, a[2:], b[2:], strict=True):
                yield from self._nodes(f"{path}.{name}", x, y)
        elif tag in (tree.LIST, tree.TUPLE):
            yield from self._sequences(path, a[1:], b[1:])
        elif tag == tree.DEQUE and a[1] == b[1]:
            yield from self._sequences(path, a[2:], b[2:])
        elif tag == tree.DICT:
            yield from self._dicts(path, a, b)
        elif pack(a) != pack(b):
            yield _values(path, self._value(a, 0), self._value(b, 1))

    def _sequences(self, path: str, a: list[Any], b: list[Any]) -> Iterator[Difference]:
        if len(a) != len(b):
            yield _difference(path, f"{len(a)} long", f"{len(b)} long")
        for position, (x, y) in enumerate(zip(a, b, strict=False)):
            yield from self._nodes(f"{path}[{position}]", x, y)

    def _dicts(self, path: str, a: list[Any], b: list[Any]) -> Iterator[Difference]:
        items = [{pack(key): (key, value) for key, value in zip(n[1::2], n[2::2], strict=True)} for n in (a, b)]
        for packed, (key, _) in (items[0] | items[1]).items():
            where = f"{path}[{self._value(key, 0)!r}]"
            if all(packed in side for side in items):
                yield from self._nodes(where, items[0][packed][1], items[1][packed][1])
            else:
                shown = [repr(self._value(s[packed][1], n)) if packed in s else "absent" for n, s in enumerate(items)]
                yield _difference(where, shown[0], shown[1])
        if items[0].keys() == items[1].keys() and list(items[0]) != list(items[1]):
            orders = [[self._value(key, 0) for key, _ in side.values()] for side in items]
            yield _difference(path, f"in the order {orders[0]}", f"in the order {orders[1]}")


def _values(path: str, a: Any, b: Any) -> Difference:
    if isinstance(a, (bytes, bytearray)) and type(a) is type(b):
        return next(_arrays(path, np.frombuffer(a, np.uint8), np.frombuffer(b, np.uint8)))
    if type(a) is not type(b):
        return _difference(path, f"the {type(a).__name__} {a}", f"the {type(b).__name__} {b}")
    return _difference(path, repr(a), repr(b))


def _arrays(path: str, a: NDArray[Any], b: NDArray[Any]) -> Iterator[Difference]:
    if a.dtype != b.dtype or a.shape != b.shape:
        yield _difference(path, f"{a.dtype} of shape {a.shape}", f"{b.dtype} of shape {b.shape}")
    elif a.dtype.names:
        for name in a.dtype.names:
            yield from _arrays(f"{path}.{name}", a[name], b[name])
    else:
        # By bits, as the hash is: NaN equals itself, and 0.0 is not -0.0.
        bits = f"u{a.itemsize}" if a.itemsize in (1, 2, 4, 8) else f"V{a.itemsize}"
        unequal = np.ravel(a.view(bits) != b.view(bits))
        if count := int(np.count_nonzero(unequal)):
            index = tuple(map(int, np.unravel_index(unequal.argmax(), a.shape)))
            shown = [str(side[index]) for side in (a, b)]
            if shown[0] == shown[1]:
                shown = [f"{side[index]} (bytes {side[index].tobytes().hex()})" for side in (a, b)]
            yield _difference(path, shown[0], shown[1], index, count)
