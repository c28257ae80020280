# cython: wraparound=False
"""Compares collections by the identity of their items, which is quick and runs none of the game's code."""

from __future__ import annotations

from typing import Any

from tickwire import native

MOST_SEARCHES = 32
"""Each can take a pass over a list. Beyond them, items are compared in place."""
CONVINCING_RUN = 8


def flat(collection: Any) -> list[Any]:
    """What a snapshot keeps."""
    return [*collection, *collection.values()] if isinstance(collection, dict) else list(collection)


def are_unchanged(collections: list[Any], copies: list[list[Any]]) -> bool:
    """`copies` has the `flat` of each."""
    for position in range(len(collections)):
        collection, copy = collections[position], copies[position]
        items = collection if isinstance(collection, list) else flat(collection)
        if len(items) != len(copy) or native.identical_run(copy, 0, items, 0) != len(copy):
            return False
    return True


def find(items: list[Any], item: object) -> int:
    return native.find_identical(items, item, 0)


def pairs_of(live: Any, known: dict[Any, tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """A dict's items, as the tuples in `known` where those are still right."""
    pairs = []
    for key, value in live.items():
        pair = known.get(key)
        pairs.append(pair if pair is not None and pair[0] is key and pair[1] is value else (key, value))
    return pairs


def differences(old: Any, new: Any) -> list[list[int]]:
    """`[start, stop, new_start, new_stop]` for each run of one list that the other has something else for."""
    if not (isinstance(old, list) and isinstance(new, list)):
        raise TypeError("only lists can be compared")
    found: list[list[int]] = []
    at = new_at = searches = 0
    while True:
        run = native.identical_run(old, at, new, new_at)
        at, new_at = at + run, new_at + run
        left, new_left = len(old) - at, len(new) - new_at
        if not (left or new_left):
            return found
        gone, come = 1 if new_left and left else left, 1 if new_left and left else new_left
        if left and new_left and searches < MOST_SEARCHES:
            best = native.identical_run(old, at + 1, new, new_at + 1)
            if best < CONVINCING_RUN or left != new_left:
                searches += 1
                for skip, new_skip in (
                    (max(left - new_left, 0), max(new_left - left, 0)),
                    (native.find_identical(old, new[new_at], at) - at, 0),
                    (0, native.find_identical(new, old[at], new_at) - new_at),
                ):
                    run = native.identical_run(old, at + skip, new, new_at + new_skip) if skip + new_skip > 0 else 0
                    if run > best + max(skip + new_skip - CONVINCING_RUN, 0):
                        best, gone, come = run, skip, new_skip
        if found and found[len(found) - 1][1] == at and found[len(found) - 1][3] == new_at:
            start, _, new_start, _ = found.pop()
        else:
            start, new_start = at, new_at
        at, new_at = at + gone, new_at + come
        found.append([start, at, new_start, new_at])
