"""`relay://host:7770/CODE?options#key=...`, and what a host knows a guest by."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tickwire import codes
from tickwire.errors import ConfigError
from tickwire.protocol import Cause, Reason
from tickwire.transport import Url


class Relayed(NamedTuple):
    """A guest's `login.address`. It stays the same on every path."""

    host: str
    """Stands for the guest's IP address, and hides it. Guests of one home have the same, each time that they come."""
    guest: bytes


@dataclass(frozen=True)
class RelayAddress:
    url: Url
    web_url: Url
    """Where the relay takes WebSocket."""
    permit: str
    """For a relay that is kept to one game. Only hosts need it."""
    is_direct: bool
    maps_port: bool

    @classmethod
    def of(cls, url: Url) -> RelayAddress:
        options = url.options("ws", "permit", "direct", "map_port")
        web_url = Url.parse(options["ws"]) if "ws" in options else Url("ws", url.host, url.port)
        if web_url.scheme not in ("ws", "wss"):
            raise ConfigError(f"a relay's ?ws= takes a ws:// or wss:// URL, not {web_url}")
        for name in ("direct", "map_port"):
            if options.get(name, "true") not in ("true", "false"):
                raise ConfigError(f"a relay's ?{name}= takes true or false, not {options[name]!r}")
        if not url.port:
            raise ConfigError("a relay has no port 0; use the URL that `tickwire relay` prints")
        is_direct = options.get("direct") != "false"
        # A player who hides their address has no use for an open port, whatever the game asks for.
        return cls(url, web_url, options.get("permit", ""), is_direct, is_direct and options.get("map_port") == "true")

    @property
    def code(self) -> str:
        return codes.tidied(self.url.path)

    @property
    def name(self) -> str:
        """For messages."""
        return str(Url(self.url.scheme, self.url.host, self.url.port)).partition("://")[2]

    def silence(self, fault: str = "") -> Reason:
        cause = f": {fault}" if fault else "; check the internet connection"
        return Reason(f"the relay {self.name} does not answer{cause}", Cause.TIMEOUT)

    def for_guests(self, code: str) -> Url:
        kept = tuple(each for each in self.url.settings if each[0] == "ws")
        return dataclasses.replace(self.url, path=f"/{code}" if code else "", settings=kept)


def with_options(urls: Sequence[str], direct: bool, map_port: bool) -> Sequence[str]:
    """For the keywords `direct=` and `map_port=`, which say the same as those options of a relay's URL."""
    for name, value, usual, does in (
        ("direct", direct, True, "keeps a game on its relay"),
        ("map_port", map_port, False, "helps a game that is joined by a code"),
    ):
        if type(value) is not bool:
            raise ConfigError(f"{name}= takes True or False, not {value!r}")
        if value is usual:
            continue
        parsed, option = [Url.parse(url) for url in urls], (name, str(value).lower())
        if all(url.scheme != "relay" for url in parsed):
            raise ConfigError(f"{name}={value} {does}, but {parsed[0].scheme}:// is not a relay's URL")
        urls = [
            str(dataclasses.replace(url, settings=(*url.settings, option))) if url.scheme == "relay" else text
            for url, text in zip(parsed, urls, strict=True)
        ]
    return urls


def dial_code(url: str, code: str | None) -> tuple[str, str | None]:
    """The URL that leads to the host of `code`, and the code if it also names one of that host's matches."""
    parsed = Url.parse(url)
    if parsed.scheme != "relay" or not isinstance(code, str | None):
        return url, code
    if not (host := codes.tidied(parsed.path)):
        if code is None:
            raise ConfigError(
                "a relay needs the host's code: give code=. The host has it as server.code, once not None"
            )
        # What a player has typed is never an error here. The relay says that there is no such game.
        tidied = codes.tidied(code[:1000]).encode("ascii", "replace").decode().replace("?", "0")
        host = tidied[: codes.LENGTH] or "0"
        url = str(dataclasses.replace(parsed, path=f"/{host}"))
        return url, tidied if len(tidied) > codes.LENGTH else None
    return url, None if code is None or codes.tidied(code) == host else code
