"""What the two processes say to each other. They are one program, and the pipes are theirs alone, so it is pickled."""

from __future__ import annotations

import contextlib
import io
import pickle
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from tickwire.errors import TickwireError
from tickwire.protocol import Reason

SCRIPT = "__server__"
"""The `__name__` of the main script in the child, so that what is under its guard does not run."""


@dataclass(frozen=True)
class Start:
    """The first order. The answer is a `State`, or `Failed`."""

    argv: list[str]
    log_levels: dict[str, int]
    load_s: float
    """How long the game's modules may take to import."""
    script: tuple[bytes, dict[str, Any]] | None = field(repr=False)
    """The main script's marshalled code and its module's attributes, if the game needs it."""
    parcel: bytes = field(repr=False)


@dataclass(frozen=True)
class Save:
    """The answer is `Saved`."""


@dataclass(frozen=True)
class Close:
    reason: str = "the server is shutting down"
    restarting: bool = False


@dataclass(frozen=True)
class State:
    pid: int
    urls: list[str]
    pinned_urls: list[str]
    code: str | None
    relay_reason: Reason | None


@dataclass(frozen=True)
class Printed:
    stream: str
    text: str


@dataclass(frozen=True)
class Logged:
    attributes: dict[str, Any]
    """Those of a `LogRecord`."""


@dataclass(frozen=True)
class Failed:
    """An exception on its way to the parent."""

    summary: str
    traceback: str
    pickled: bytes = field(repr=False)

    @classmethod
    def of(cls, error: BaseException) -> Failed:
        summary, pickled = f"{type(error).__name__}: {error}", b""
        for form in (error, _WithoutInit(error)) if isinstance(error, Exception) else ():
            with contextlib.suppress(Exception):
                if str(pickle.loads(data := pickle.dumps(form))) == str(error):
                    pickled = data
                    break
        return cls(summary, "".join(traceback.format_exception(error)), pickled)

    def error(self) -> Exception:
        """With its own type and words if it could make the trip, and the child's traceback as its cause."""
        error: Exception
        try:
            error = _FromChild(io.BytesIO(self.pickled)).load()
        except Exception:
            error = TickwireError(f"the server's process raised {self.summary}")
        error.__cause__ = InServerProcess(f"\n{self.traceback.rstrip()}")
        return error


@dataclass(frozen=True)
class Saved:
    outcome: bytes | Failed = field(repr=False)


@dataclass(frozen=True)
class Closed:
    failure: Failed | None
    """Why the save at the close failed."""


class InServerProcess(Exception):
    """Its text is a traceback from the child."""


class _WithoutInit:
    """Pickle calls an exception's `__init__` with its `args`, which is wrong for one that builds its own text."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return _bare, (type(self._error), self._error.args), vars(self._error)


def _bare(cls: type[BaseException], args: tuple[Any, ...]) -> BaseException:
    error = cls.__new__(cls)
    error.args = args
    return error


class _FromChild(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class("__main__" if module == SCRIPT else module, name)


def send(pipe: IO[bytes], message: object) -> None:
    """If the other side has gone, `receive` says so."""
    data = memoryview(pickle.dumps(message))
    with contextlib.suppress(OSError):
        while data:
            data = data[pipe.write(data) :]


def receive(pipe: IO[bytes]) -> Iterator[Any]:
    """Each message, until the other side has gone."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), io.BufferedReader(pipe) as buffered:  # type: ignore[type-var]
        while True:
            yield pickle.load(buffered)
