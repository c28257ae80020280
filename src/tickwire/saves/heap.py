"""What a `Picture` asks of the interpreter for each object, where a call to a built-in would cost more than the copy.

Compiled, it gets these from `heap.pxd`, so they must be called as `heap.append` and so on. There,
nothing checks a position.
"""

import itertools
import operator
import sys
from typing import Any

address = id
attributes = vars
append = list.append


def add_parts(items: list[Any], source: Any) -> None:
    """Add the items of a list or a set, or a dict's keys and values by turns. It makes no iterator."""
    items += itertools.chain.from_iterable(source.items()) if isinstance(source, dict) else source


def has_parts(source: Any, items: list[Any], start: int, count: int) -> bool:
    """Whether `add_parts` would give these very items. Never for a set, which cannot be read without an iterator."""
    parts: list[Any] = []
    add_parts(parts, source)
    is_alike = not isinstance(source, set) and len(parts) == count
    return is_alike and all(map(operator.is_, parts, items[start : start + count]))


def add_public(items: list[Any], attributes: dict[str, Any]) -> None:
    """Add a count, and that many names and values by turns. Those whose names start with `_` are left out."""
    public = _public(attributes)
    items.append(2 * len(public))
    add_parts(items, public)


def has_public(attributes: dict[str, Any], items: list[Any], start: int, count: int) -> bool:
    """Whether `add_public` would give these very names and values."""
    return has_parts(_public(attributes), items, start, count)


def _public(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if not str.startswith(name, "_")}


def untrack(items: list[Any]) -> None:
    """Hide a new list from the garbage collector, which then neither reads it nor frees a cycle through it."""


def number(items: list[int], position: int) -> int:
    return items[position]


def item_address(items: list[Any], position: int) -> int:
    return id(items[position])


def class_address(items: list[Any], position: int) -> int:
    return id(type(items[position]))


def has_one_other_holder(items: list[Any], position: int) -> bool:
    """Whether there is just one reference to an item besides this one. A variable counts too."""
    return sys.getrefcount(items[position]) == _IN_ONE_LIST + 1


_IN_ONE_LIST = (lambda items: sys.getrefcount(items[0]))([[]])
