"""Keeps a failing callback from taking anything else down."""

from collections.abc import Callable
from typing import Any

from tickwire.logs import get_logger

log = get_logger()


class Guard:
    """Calls the game's code. An exception is logged; a strict guard also raises it, once the update is complete."""

    def __init__(self, strict: bool) -> None:
        self._strict = strict
        self._first: BaseException | None = None
        self.failures = 0

    def __call__(self, callback: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return callback(*arguments)
        except Exception as error:
            self.report(error, getattr(callback, "__qualname__", repr(callback)))
            return None

    def report(self, error: BaseException, where: str) -> None:
        self.failures += 1
        log.error("%s raised", where, exc_info=error)
        if self._strict and self._first is None:
            self._first = error

    def raise_pending(self) -> None:
        error, self._first = self._first, None
        if error is not None:
            raise error
