"""The inspector as a service."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tickwire.errors import ConfigError
from tickwire.inspector.entrance import InspectorEntrance
from tickwire.inspector.half import InspectorServer
from tickwire.prediction.reports import REPORTS
from tickwire.session import ServerSession, Service

DEFAULT_PORT = 7780
MIN_TOKEN_LENGTH = 16
H = TypeVar("H", InspectorServer, InspectorEntrance)


@dataclass(frozen=True, kw_only=True)
class Inspector(Service[InspectorServer, Any]):
    """Give it to a server: `Server(game, services=[Inspector()])`. Its address is `server.service(Inspector).url`."""

    host: str = "127.0.0.1"
    port: int | None = None
    """0 is any free port. None is 7780 if that is free, and else any."""
    token: str | None = field(default=None, repr=False)
    """Every request must show it. Without it, a random one, except on Linux's loopback."""
    controls: bool = True
    """Whether the page may impair a player's link."""
    serve: bool = True
    """Without it there is no socket and no thread, and the figures are only in `stats`."""

    name = "inspector"
    channels = (REPORTS,)
    optional = True

    def __post_init__(self) -> None:
        if not isinstance(self.host, str) or not self.host or "/" in self.host or self.host.count(":") == 1:
            raise ConfigError(f"the inspector's host is an address such as 127.0.0.1, with no port; not {self.host!r}")
        if self.port is not None and (type(self.port) is not int or not 0 <= self.port <= 65535):
            raise ConfigError(f"the inspector's port must be a whole number from 0 to 65535, not {self.port!r}")
        if self.token is not None and not (
            isinstance(self.token, str) and re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", self.token)
        ):
            raise ConfigError(
                f"the inspector's token must be {MIN_TOKEN_LENGTH} or more ASCII characters, without spaces; "
                "secrets.token_urlsafe() makes a good one"
            )
        for option in ("controls", "serve"):
            if not isinstance(getattr(self, option), bool):
                raise ConfigError(f"the inspector's {option}= must be True or False, not {getattr(self, option)!r}")

    def server(self, session: ServerSession) -> InspectorServer:
        if session.code:
            return InspectorServer(session, session.endpoint.entrance.halves.find(Inspector))
        return self._listening(InspectorServer(session))

    def entrance(self, session: ServerSession) -> InspectorEntrance:
        return self._listening(InspectorEntrance(session))

    def _listening(self, half: H) -> H:
        if self.serve:
            half.listen(self.host, (DEFAULT_PORT, 0) if self.port is None else (self.port,), self.token, self.controls)
        return half
