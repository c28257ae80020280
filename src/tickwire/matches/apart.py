"""Finds the commonest way in which a game joins its matches by mistake: a list or a dict in a class body."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

from tickwire.errors import UsageError
from tickwire.guard import Guard
from tickwire.matches.match import Match
from tickwire.replication import Replication
from tickwire.saves.class_variables import changed_variables
from tickwire.saves.names import Names
from tickwire.schema.declare import annotations_of

FIRST_S, SELDOMEST_S = 0.25, 60.0
"""Comparing a large table takes time, so the checks grow rarer."""


class SharedStateCheck:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._due_s, self._interval_s = 0.0, FIRST_S

    def poll(self, matches: Mapping[str, Match[Any]], time_s: float) -> None:
        if time_s < self._due_s or not matches:
            return
        self._due_s, self._interval_s = time_s + self._interval_s, min(1.05 * self._interval_s, SELDOMEST_S)
        match = next(iter(matches.values()))
        names = Names(match.session.service(Replication).store.catalog, type(match.game))
        for cls, changed in changed_variables([names.game, *names.actors.values()], names):
            for name, value in changed.items():
                is_meant = "ClassVar" in str(annotations_of(cls).get(name, ""))
                if isinstance(value, (list, dict, set, deque, bytearray)) and not is_meant:
                    self._guard.complain(
                        UsageError(
                            f"the game changes {cls.__name__}.{name}, which belongs to the class, so every match has "
                            f"the same one; set self.{name} in on_start or on_spawn, or annotate it with "
                            "typing.ClassVar if the matches are meant to share it"
                        )
                    )
