"""What the supervisor and a worker say to each other."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field

from tickwire.hosting import Config


class Order(enum.Enum):
    SAVE = enum.auto()
    """The answer is `Done` with a save, or `Failed`. The server runs on."""
    HAND_OVER = enum.auto()
    """The answer is `Closed`, with a save."""
    DRAIN = enum.auto()
    STOP = enum.auto()
    EXIT = enum.auto()


@dataclass(frozen=True)
class Start:
    """The answer is `Done`, with the config that keeps the server's ports, or `Failed`."""

    config: Config
    save: bytes | None = field(repr=False)
    is_trial: bool = False
    inspect_token: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Read:
    """A worker has imported one of the game's files."""

    path: str
    digest: bytes


@dataclass(frozen=True)
class Done:
    save: bytes | None = field(default=None, repr=False)
    config: Config | None = None
    inspect_token: str | None = field(default=None, repr=False)
    """The inspector may have made it up. The next server takes it, so that an open page goes on working."""


@dataclass(frozen=True)
class Failed:
    text: str
    traceback: str = ""
    """Empty for one of tickwire's own errors that says it all."""


@dataclass(frozen=True)
class Closed:
    """The server has closed. There is a save only if it was to hand over."""

    save: bytes | None = field(repr=False)
    failure: Failed | None


@dataclass(frozen=True)
class Exited:
    """The pipe has ended."""
