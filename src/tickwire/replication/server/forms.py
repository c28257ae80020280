"""Finds and blanks the ids in a field's wire form, for `references`. Within a tick, clients share the results."""

from __future__ import annotations

from typing import Any

from tickwire.world.storage.layout import Part


class Forms:
    def __init__(self) -> None:
        # Keyed by a truth's identity, since hashing a long one for each client would cost as much as the work.
        # Each entry holds its truth, so that no other can get that identity.
        self._targets: dict[tuple[Part, int], tuple[Any, frozenset[int]]] = {}
        self._forms: dict[tuple[Part, int, frozenset[int]], tuple[Any, Any]] = {}

    def begin(self) -> None:
        self._targets.clear()
        self._forms.clear()

    def targets(self, part: Part, truth: Any) -> frozenset[int]:
        key = part, id(truth)
        if key not in self._targets:
            self._targets[key] = truth, frozenset(part.kind.actor_ids(truth))
        return self._targets[key][1]

    def without(self, part: Part, truth: Any, hidden: frozenset[int]) -> Any:
        key = part, id(truth), hidden
        if key not in self._forms:
            self._forms[key] = truth, part.kind.without_actors(truth, hidden)
        return self._forms[key][1]
