"""Why a connection ended."""

from __future__ import annotations

import enum
from typing import Self


class Cause(enum.IntEnum):
    """The kind of a `Reason`. The numbers travel, so they never change."""

    CLOSED = 0
    """The other side closed in the ordinary way."""
    TIMEOUT = 1
    KICKED = 2
    REFUSED = 3
    """`Game.on_login` or a service said no."""
    FULL = 4
    VERSION = 5
    SCHEMA = 6
    KEY = 7
    """The server does not hold the pinned key."""
    PROTOCOL = 8
    LIMIT = 9
    TOO_SLOW = 10
    """Reliable data piled up faster than the client took it."""
    REPLACED = 11
    """The same player logged in again from elsewhere."""
    SEAT_LOST = 12
    """The resume came too late, so reliable messages may be missing."""
    SHUTDOWN = 13
    ERROR = 14
    """The game's own code raised."""
    DESYNC = 15
    """The client's lockstep simulation could not be kept equal to the server's."""
    NO_MATCH = 16
    """No match has that code, or none fits what was asked for."""
    MOVED = 17
    """The player goes on in another match. A client follows by itself, so no game is told this."""
    RELOADING = 18
    """A page is unloading, and may be back within `Limits.reload_s`. If it is not, the game is told `CLOSED`."""

    @classmethod
    def of(cls, code: int) -> Cause:
        """A newer peer may know causes that this one does not."""
        return cls(code) if 0 <= code < len(cls) else cls.CLOSED


class Reason(str):
    """The text to show a player, with a `cause` for code to test.

    With `Cause.SCHEMA`, the text names the class and the field that differ between client and server.
    """

    cause: Cause

    def __new__(cls, text: str, cause: Cause = Cause.CLOSED) -> Self:
        reason = super().__new__(cls, text)
        reason.cause = cause
        return reason

    def __repr__(self) -> str:
        return f"Reason({str(self)!r}, Cause.{self.cause.name})"
