"""Times the game's hooks, so that a long tick can be laid at the door of one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from tickwire.guard import Observer
from tickwire.inspector.incidents import Incidents
from tickwire.session import ServerSession

T = TypeVar("T")
MAX_NAMES = 1000
_USUAL_SERVICES = ("clock", "replication", "prediction", "match", "matches", "rules", "inspector")
Spent = dict[tuple[int, str], float]
"""Seconds, by the number of the match and the name of the hook."""


class Stopwatch(Observer):
    """Each hook is charged its own time, without that of the hooks that it sets off.

    A match's stopwatch also charges that of the whole server, and tells it of every incident.
    """

    def __init__(self, session: ServerSession, whole: Stopwatch | None = None, match: int = 0) -> None:
        self._clock, self._endpoint = session.platform.clock, session.endpoint
        self._whole, self.match = whole or self, match
        self._charged_s = 0.0
        self._names: dict[str, str] = whole._names if whole else {}
        self.spent: Spent = defaultdict(float)
        """Since the last tick began."""
        self.incidents = Incidents()
        session.guard.observer = self

    def start(self) -> float:
        """A clock that stands still for the time that has been charged already."""
        return self._clock() - self._whole._charged_s

    def stop(self, name: str, started: float) -> None:
        whole, key = self._whole, (self.match, name)
        own_s = self._clock() - whole._charged_s - started
        whole._charged_s += own_s
        whole.spent[key] += own_s
        if whole is not self:
            self.spent[key] += own_s

    def call(self, callback: Callable[..., T], arguments: tuple[Any, ...], name: str = "") -> T:
        """It runs for each pawn in each tick, so `start` and `stop` are written out."""
        try:
            name = name or self._names[callback.__qualname__]
        except (KeyError, AttributeError):
            name = self._learn(callback)
        if not name:
            return callback(*arguments)
        whole, clock = self._whole, self._clock
        started = clock() - whole._charged_s
        try:
            return callback(*arguments)
        finally:
            own_s = clock() - whole._charged_s - started
            whole._charged_s += own_s
            whole.spent[self.match, name] += own_s
            if whole is not self:
                self.spent[self.match, name] += own_s

    def _learn(self, callback: Callable[..., Any]) -> str:
        while not hasattr(callback, "__qualname__"):  # A partial, or an object that can be called.
            callback = callback.func if isinstance(callback, partial) else type(callback)
        if len(self._names) >= MAX_NAMES:
            self._names.clear()
        name = self._names[callback.__qualname__] = _name_of(callback)
        return name

    def note(self, kind: str, what: str) -> None:
        for each in dict.fromkeys((self, self._whole)):
            each.incidents.add(kind, what, self._endpoint.now, self.match)


def time_services(session: ServerSession) -> None:
    """Those that every game has are left out: they are what the phases mean, and timing costs a little."""
    named = session.halves.by_name().items()
    session.timed_halves = {id(half): f"the service {name}" for name, half in named if name not in _USUAL_SERVICES}


def _name_of(callback: Callable[..., Any]) -> str:
    module, name = getattr(callback, "__module__", None) or "", callback.__qualname__
    if module.startswith("tickwire.") and not module.startswith("tickwire.demos."):
        return ""
    outer, _, inner = name.rpartition(".<locals>.")
    return f"a lambda in {outer.rpartition('.<locals>.')[2] or module}" if inner == "<lambda>" else inner
