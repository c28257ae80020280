"""Finds one object in two places of a state.

A snapshot makes two objects of it. From then on, a change through one place shows in the other only on the peers that
did not start from that snapshot.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.lockstep.classes import Classes
from tickwire.schema import Struct


def is_constant(array: Any) -> bool:
    """Whether it is read-only, and so is all that it is a view of."""
    while isinstance(array, np.ndarray):
        if array.flags.writeable:
            return False
        array = array.base
    return array is None or type(array) is bytes


def find_shared(values: Sequence[Any]) -> tuple[int, int] | None:
    """The positions of two of these mutable objects that are one, or that share memory."""
    first_at: dict[int, int] = {}
    by_memory: defaultdict[int, list[int]] = defaultdict(list)
    for at, value in enumerate(values):
        if first_at.setdefault(id(value), at) != at:
            return first_at[id(value)], at
        if type(value) in (np.ndarray, bytearray):
            by_memory[id(_owner(value))].append(at)
    for places in by_memory.values():
        if len(places) > 1 and (pair := _overlap({at: np.asarray(values[at]) for at in places})):
            return pair
    return None


def _owner(value: Any) -> object:
    while (base := value.obj if isinstance(value, memoryview) else getattr(value, "base", None)) is not None:
        value = base
    return value


def _overlap(views: dict[int, NDArray[Any]]) -> tuple[int, int] | None:
    """Rows or columns of one array are fine while no element is in two. Only those whose spans cross are compared."""
    open_spans: list[tuple[int, int]] = []
    for start, end, at in sorted((*_span(view), at) for at, view in views.items() if view.size):
        open_spans = [(until, other) for until, other in open_spans if until > start]
        for _, other in open_spans:
            if np.shares_memory(views[at], views[other]):
                return min(at, other), max(at, other)
        open_spans.append((end, at))
    return None


def _span(view: NDArray[Any]) -> tuple[int, int]:
    address = view.__array_interface__["data"][0]
    reaches = [(length - 1) * stride for length, stride in zip(view.shape, view.strides, strict=True)]
    return address + sum(r for r in reaches if r < 0), address + sum(r for r in reaches if r > 0) + view.itemsize


def walk(state: object, classes: Classes) -> Iterator[tuple[str, Any]]:
    """Every value of a state that can be saved, with its path, the shallowest first. A `Struct` comes only once."""
    structs: set[int] = set()
    unvisited: deque[tuple[str, Any]] = deque([(type(state).__name__, state)])
    while unvisited:
        path, value = unvisited.popleft()
        if isinstance(value, Struct):
            if id(value) in structs:
                continue
            structs.add(id(value))
        yield path, value
        if type(value) in classes.records:
            unvisited.extend((f"{path}.{name}", getattr(value, name)) for name in classes.fields[type(value)])
        elif isinstance(value, (list, tuple, deque, dict)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            unvisited.extend((f"{path}[{key!r:.40}]", item) for key, item in items)


def explain_shared(state: object, classes: Classes, edited: Collection[int] = ()) -> str:
    """For a state in which `find_shared` has found something. Paths are slow to make, so that walk has none.

    `edited` has the ids of the read-only arrays that have changed all the same.
    """
    found = [
        (path, value)
        for path, value in walk(state, classes)
        if type(value) in classes.mutable
        or id(value) in edited
        or (type(value) is np.ndarray and not is_constant(value))
    ]
    if (pair := find_shared([value for _, value in found])) is None:
        return f"{type(state).__name__} has one object in two places, one of them the key of a dict"
    (first_path, first), (path, value) = (found[at] for at in pair)
    how = "is the same object as" if value is first else "shares memory with"
    or_constant = ""
    if id(value) in edited:
        or_constant = " (it is read-only, but has been written to)"
    elif isinstance(value, np.ndarray):
        or_constant = ", or make the array read-only"
    elif type(value) in classes.records:
        or_constant = f", or declare {type(value).__name__} with frozen=True"
    return f"{path} {how} {first_path}, but a snapshot would make two; store a copy, or an index or id{or_constant}"
