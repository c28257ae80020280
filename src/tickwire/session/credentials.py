"""What a client says to get a seat."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tickwire.errors import ConfigError, LimitError, ProtocolError
from tickwire.limits import Limits
from tickwire.session import control
from tickwire.transport import Url

TICKET_OPTION = "reservation"


@dataclass(frozen=True)
class Credentials:
    """Checked when made, so that a mistake is raised at the user's own call."""

    name: str = ""
    token: str = field(default="", repr=False)
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    wish: control.Wish = field(default_factory=control.Wish, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or len(self.name) > control.MAX_NAME_LENGTH:
            raise ConfigError(
                f"name must be a str of at most {control.MAX_NAME_LENGTH} characters, not {self.name!r:.80}"
            )
        if not isinstance(self.token, str):
            raise ConfigError(f"token must be a str, not {type(self.token).__name__}")
        try:
            control.decode(self.encode(bytes(16), 0, None))
        except (TypeError, ValueError, OverflowError, ProtocolError) as error:
            raise ConfigError(f"options must be a dict of plain data with str keys: {error}") from None

    @classmethod
    def of(cls, name: str, token: str, options: Any) -> Credentials:
        return cls(name, token, dict(options) if isinstance(options, Mapping) else {} if options is None else options)

    def check_destination(self, url: Url) -> None:
        """Raise `ConfigError` if these hold a secret, and anyone could answer at `url`."""
        if self.token:
            url.check_proved("a token")
        elif self.options.get(TICKET_OPTION):
            url.check_proved("the reservation's ticket")

    def encode(self, nonce: bytes, local: int, limits: Limits | None, former: tuple[int, bytes] | None = None) -> bytes:
        data = control.encode(control.LogIn(nonce, local, self.name, self.token, self.options, former, self.wish))
        if limits is not None and len(data) > limits.before_login_bytes:
            raise LimitError(
                f"the login is {len(data)} bytes, over the limit before_login_bytes={limits.before_login_bytes}"
            )
        return data
