"""A state as a tree of plain data, and back.

None, bool, int, float, str and bytes stand for themselves. Anything else is a list that starts with a tag. Types are
kept exactly, because `np.int32(1)` and `1`, or a tuple and a list, do not behave alike in the next step.
"""

from __future__ import annotations

import enum
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.lockstep.classes import NO_SETS, Classes
from tickwire.lockstep.errors import StateError
from tickwire.schema import Struct

LIST, TUPLE, DICT, DEQUE, RECORD, ENUM, ARRAY, SCALAR, BIG_INT, BYTEARRAY = range(10)
MAX_DEPTH = 64
_PLAIN = frozenset((type(None), bool, float, str, bytes))
_LOW, _HIGH = -(2**63), 2**64 - 1


class _Unsavable(Exception):
    """Gathers its path on the way out, so that the walk pays nothing for paths when all is well."""

    def __init__(self, why: str) -> None:
        self.why, self.path = why, ""


def flatten(state: object, classes: Classes) -> tuple[list[Any], list[NDArray[Any]], list[object]]:
    """The tree, the arrays that it refers to by position, and the other mutable objects. None is a copy."""
    flattener = _Flattener(classes)
    try:
        return flattener.node(state, 0), flattener.arrays, flattener.mutables
    except _Unsavable as error:
        path = error.path if len(error.path) < 120 else f"{error.path[:120]}..."
        raise StateError(f"{type(state).__name__}{path} cannot be saved: {error.why}") from None


def least_bytes(state: object, classes: Classes) -> int:
    """A snapshot of it has at least this many. Nothing large is copied to find out."""
    root, arrays, _ = flatten(state, classes)
    size_bytes, nodes = sum(array.nbytes for array in arrays), [root]
    while nodes:
        for child in nodes.pop():
            size_bytes += 1 + (len(child) if isinstance(child, (bytes, bytearray, str)) else 0)
            if type(child) is list:
                nodes.append(child)
    return size_bytes


class _Flattener:
    def __init__(self, classes: Classes) -> None:
        self._fields, self._mutable = classes.fields, classes.mutable
        self.mutables: list[object] = []
        self.arrays: list[NDArray[Any]] = []
        self._structs: dict[int, list[Any]] = {}

    def node(self, value: Any, depth: int) -> list[Any]:
        cls = type(value)
        if depth > MAX_DEPTH:
            raise _Unsavable("it holds itself, or is nested too deeply; refer to things by index or id")
        if cls in self._mutable:
            self.mutables.append(value)
        if (names := self._fields.get(cls)) is not None:
            if isinstance(value, enum.Enum):
                return [ENUM, cls.__name__, value.name if value.name in names else value.value]
            if id(value) in self._structs:
                return self._structs[id(value)]  # It is immutable, so its lists do not count as being in two places.
            try:
                values = [getattr(value, name) for name in names]
            except AttributeError as error:
                raise _Unsavable(f"its field {error.name} is not set") from None
            node = self._fill([RECORD, cls.__name__], values, depth, lambda at: f".{names[at]}")
            return self._structs.setdefault(id(value), node) if isinstance(value, Struct) else node
        if cls is np.ndarray:
            self.arrays.append(value)
            return [ARRAY, _describe(value.dtype), list(value.shape), len(self.arrays) - 1]
        if cls is list or cls is tuple:
            return self._fill([LIST if cls is list else TUPLE], value, depth, "[{}]".format)
        if cls is dict:
            items = [part for item in value.items() for part in item]
            return self._fill([DICT], items, depth, lambda at: f"[{items[at - at % 2]!r:.40}]")
        if cls is deque:
            return self._fill([DEQUE, value.maxlen], value, depth, "[{}]".format)
        if isinstance(value, np.generic):
            return [SCALAR, _describe(value.dtype), value.tobytes()]
        if cls is int:
            return [BIG_INT, hex(value)]
        if cls is bytearray:
            return [BYTEARRAY, value]
        raise _Unsavable(_why_not(value))

    def _fill(self, node: list[Any], values: Iterable[Any], depth: int, step: Callable[[int], str]) -> list[Any]:
        head = len(node)
        try:
            for value in values:
                cls = type(value)
                plain = _LOW <= value <= _HIGH if cls is int else cls in _PLAIN
                node.append(value if plain else self.node(value, depth + 1))
        except _Unsavable as error:
            error.path = step(len(node) - head) + error.path
            raise
        return node


def _why_not(value: object) -> str:
    name = type(value).__name__
    if isinstance(value, (set, frozenset)):
        return NO_SETS
    if name in ("Random", "Generator", "RandomState"):
        return "use tickwire.lockstep.Random, which gives the same numbers in every version of Python and NumPy"
    if isinstance(value, enum.Enum) or any(hasattr(value, a) for a in ("__dataclass_fields__", "__kind__", "_fields")):
        return f"no annotation of the state names the class {name}; name it in one, as in list[Archer | {name}]"
    return f"it is a {name}; use numbers, str, bytes, arrays, lists, tuples, dicts, enums, dataclasses and Structs"


def _describe(dtype: np.dtype[Any]) -> Any:
    if dtype.names is not None:
        parts = [(name, dtype[name]) for name in dtype.names]
        if np.dtype(parts) != dtype:
            raise _Unsavable("its dtype has padding, whose bytes are arbitrary; leave out align=True")
        return [[name, _describe(part.base), list(part.shape)] for name, part in parts]
    if dtype.kind not in "biufcSUmM" or dtype.char in "gG":
        raise _Unsavable(f"the bytes of the dtype {dtype} differ from peer to peer")
    return dtype.str


def dtype_of(description: Any) -> np.dtype[Any]:
    if isinstance(description, list):
        return np.dtype([(name, dtype_of(part), tuple(shape)) for name, part, shape in description])
    dtype: np.dtype[Any] = np.dtype(str(description))
    if dtype.hasobject:
        raise ValueError("an array of objects")
    return dtype


def array_of(node: Sequence[Any], buffers: Sequence[bytes | memoryview]) -> NDArray[Any]:
    """A read-only view of an `ARRAY` node, or of a `SCALAR` one with no dimensions."""
    data, shape = (buffers[node[3]], node[2]) if node[0] == ARRAY else (node[2], ())
    return np.ndarray(tuple(shape), dtype_of(node[1]), data)


def build(node: Any, classes: Classes, make_array: Callable[[Sequence[Any]], NDArray[Any]]) -> Any:
    """The inverse of `flatten`. No code of the game's runs. A malformed tree raises whatever it happens to."""
    if type(node) is not list:
        return node
    tag = node[0]
    if tag == ARRAY:
        return make_array(node)
    if tag == SCALAR:
        return array_of(node, ()).copy()[()]
    if tag == BIG_INT:
        return int(node[1], 16)
    if tag == BYTEARRAY:
        return bytearray(bytes.__bytes__(node[1]))
    if tag == ENUM:
        members: Any = classes.by_name[node[1]]
        return members[node[2]] if isinstance(node[2], str) else enum.EnumType.__call__(members, node[2])
    values = [build(child, classes, make_array) for child in node[2 if tag in (RECORD, DEQUE) else 1 :]]
    if tag == RECORD:
        return _record(classes.by_name[node[1]], classes, values)
    if tag == DEQUE:
        return deque(values, node[1])
    if tag == DICT:
        return dict(zip(values[::2], values[1::2], strict=True))
    return {LIST: list, TUPLE: tuple}[tag](values)


def _record(cls: type, classes: Classes, values: list[Any]) -> Any:
    fields = list(zip(classes.fields[cls], values, strict=True))
    if issubclass(cls, tuple):
        return tuple.__new__(cls, values)
    record: Any = object.__new__(cls)
    for name, value in fields:
        object.__setattr__(record, name, value)
    return record
