"""`relay://host:7770/CODE?options#key=...`, and what a host knows a guest by."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tickwire import codes
from tickwire.errors import ConfigError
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

    @classmethod
    def of(cls, url: Url) -> RelayAddress:
        options = url.options("ws", "permit", "direct")
        web_url = Url.parse(options["ws"]) if "ws" in options else Url("ws", url.host, url.port)
        if web_url.scheme not in ("ws", "wss"):
            raise ConfigError(f"a relay's ?ws= takes a ws:// or wss:// URL, not {web_url}")
        if options.get("direct", "true") not in ("true", "false"):
            raise ConfigError(f"a relay's ?direct= takes true or false, not {options['direct']!r}")
        if not url.port:
            raise ConfigError("a relay has no port 0; use the URL that `tickwire relay` prints")
        return cls(url, web_url, options.get("permit", ""), options.get("direct") != "false")

    @property
    def code(self) -> str:
        return codes.tidied(self.url.path)

    @property
    def name(self) -> str:
        """For messages."""
        return str(Url(self.url.scheme, self.url.host, self.url.port)).partition("://")[2]

    def for_guests(self, code: str) -> Url:
        kept = tuple(each for each in self.url.settings if each[0] == "ws")
        return dataclasses.replace(self.url, path=f"/{code}" if code else "", settings=kept)


def with_directness(urls: Sequence[str], direct: bool) -> Sequence[str]:
    """For the keyword `direct=`, which says the same as a relay's `?direct=`."""
    if type(direct) is not bool:
        raise ConfigError(f"direct= takes True or False, not {direct!r}")
    if direct:
        return urls
    parsed = [Url.parse(url) for url in urls]
    if all(url.scheme != "relay" for url in parsed):
        raise ConfigError(f"direct=False keeps a game on its relay, but {parsed[0].scheme}:// is not a relay's URL")
    hidden = ("direct", "false")
    return [
        str(dataclasses.replace(url, settings=(*url.settings, hidden))) if url.scheme == "relay" else text
        for url, text in zip(parsed, urls, strict=True)
    ]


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
