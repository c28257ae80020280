"""Keeps a failing callback from taking anything else down, and from filling the log."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from tickwire.logs import get_logger

log = get_logger()
LOGGED_AT = (1, 10, 100, 1000)
THEN_EVERY = 10_000
REMEMBERED = 1000
"""How many different faults are counted. The one that was seen longest ago makes way."""


T = TypeVar("T")


class Observer(Protocol):
    """What an inspector puts on a guard, to learn where the time goes and what goes wrong."""

    def start(self) -> float:
        """For `stop`."""

    def stop(self, name: str, started: float) -> None: ...

    def call(self, callback: Callable[..., T], arguments: tuple[Any, ...], name: str = "") -> T:
        """Without a name, it goes by its own; and then the library's code is not timed."""

    def note(self, kind: str, what: str) -> None: ...


class Guard:
    """Calls the game's code. An exception is logged; a strict guard also raises it, once the update is complete."""

    def __init__(self, strict: bool, whole: Guard | None = None, place: Callable[[], str] = str) -> None:
        self._strict, self._whole, self._place = strict, whole, place
        self._first: BaseException | None = None
        self._counts: dict[Any, int] = {}
        self.failures = 0
        self.observer: Observer | None = None

    def within(self, place: Callable[[], str]) -> Guard:
        """A guard for one part of the program. It names that place, and the same fault in many counts as one."""
        return Guard(self._strict, self, place)

    def __call__(self, callback: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return callback(*arguments) if self.observer is None else self.observer.call(callback, arguments)
        except Exception as error:
            self.report(error, getattr(callback, "__qualname__", repr(callback)))
            return None

    def timed(self, callback: Callable[..., T], *arguments: Any, name: str = "") -> T:
        """Call the game's code where the caller deals with what it raises."""
        return callback(*arguments) if self.observer is None else self.observer.call(callback, arguments, name)

    def note(self, kind: str, what: str) -> None:
        """Tell the inspector of an incident, if there is one."""
        if self.observer is not None:
            self.observer.note(kind, what)

    def report(self, error: BaseException, where: str) -> None:
        """Exceptions of one class from one line count as the same, whatever they say."""
        lines = tuple((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
        count = self.count(error, (where, type(error), lines[-8:] or str(error)))
        self.note("exception", f"{where.rpartition('<locals>.')[2]} raised {type(error).__name__}")
        if count in LOGGED_AT or count % THEN_EVERY == 0:
            again = f", for the {count:,}th time" if count > 1 else ""
            log.error("%s raised%s", where, f" {self._place()}".rstrip() + again, exc_info=error)

    def complain(self, mistake: Exception) -> None:
        """For a mistake of the game's that shows only as it runs, where there is no line to raise at."""
        self.note("exception", str(mistake))
        if self.count(mistake, str(mistake)) == 1:
            log.error("%s", mistake)

    def count(self, error: BaseException, key: Any) -> int:
        """Note a fault, and return how often it has happened."""
        self.failures += 1
        if self._whole is not None:
            return self._whole.count(error, key)
        if self._strict and self._first is None:
            self._first = error
        count = self._counts[key] = self._counts.pop(key, 0) + 1
        if len(self._counts) > REMEMBERED:
            del self._counts[next(iter(self._counts))]
        return count

    def raise_pending(self) -> None:
        if self._whole is not None:
            self._whole.raise_pending()
        error, self._first = self._first, None
        if error is not None:
            raise error
