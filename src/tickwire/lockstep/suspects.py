"""The usual reasons for a state to behave differently after a snapshot."""

from __future__ import annotations

import dataclasses
import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from tickwire.lockstep.classes import Classes

MAX_SUSPECTS = 8
MAX_ARRAYS = 200


def suspects(state: object, classes: Classes) -> list[str]:
    return [f"  - {line}" for line in itertools.islice(_suspects(state, classes), MAX_SUSPECTS)]


def _suspects(state: object, classes: Classes) -> Iterator[str]:
    seen: dict[int, str] = {}
    arrays: list[tuple[str, Any]] = []
    unvisited: deque[tuple[str, Any]] = deque([(type(state).__name__, state)])
    while unvisited:
        path, value = unvisited.popleft()
        is_record = dataclasses.is_dataclass(value)
        if isinstance(value, np.ndarray) and value.flags.writeable:
            for other_path, other in arrays[:MAX_ARRAYS]:
                if np.shares_memory(value, other):
                    yield f"{path} shares memory with {other_path}; after a snapshot, each has its own"
            arrays.append((path, value))
        elif isinstance(value, (list, dict, deque, bytearray)) or (is_record and not value.__dataclass_params__.frozen):
            if id(value) in seen:
                yield f"{path} is the same object as {seen[id(value)]}; a snapshot makes two, so keep an index instead"
                continue
            seen[id(value)] = path
        if is_record:
            names = classes.fields[type(value)]
            for name in getattr(value, "__dict__", ()):
                if name not in names:
                    yield f"{path}.{name} is not a field; declare it, or rebuild it in on_restore()"
            unvisited.extend((f"{path}.{name}", getattr(value, name)) for name in names)
        elif isinstance(value, (list, tuple, deque, dict)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            unvisited.extend((f"{path}[{key!r}]", item) for key, item in items)
