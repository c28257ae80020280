"""`udp://host:7777#key=...` and its relatives."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from tickwire.errors import ConfigError

DEFAULT_PORT = 7777


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    path: str = ""
    settings: tuple[tuple[str, str], ...] = ()
    """The query: options of the transport."""
    key: bytes | None = None
    """The server's public key, if the URL pins it."""

    @classmethod
    def parse(cls, text: str) -> Url:
        if not isinstance(text, str) or "://" not in text:
            raise ConfigError(f"{text!r} is not a URL such as udp://127.0.0.1:{DEFAULT_PORT}")
        try:
            parts = urlsplit(text.strip())
            port = parts.port
        except ValueError as error:
            raise ConfigError(f"{text!r} is not a usable URL: {error}") from None
        if not parts.hostname:
            raise ConfigError(f"{text!r} names no host; use 127.0.0.1 for this machine, or listen on 0.0.0.0 for all")
        key = _parse_key(parts.fragment) if parts.fragment else None
        if port is None:
            port = 443 if parts.scheme == "wss" else DEFAULT_PORT  # As in a browser, and behind most proxies.
        return cls(parts.scheme, parts.hostname, port, parts.path, tuple(parse_qsl(parts.query, True)), key)

    def options(self, *known: str) -> dict[str, str]:
        """The query, which may hold only the `known` names."""
        for name, _ in self.settings:
            if name not in known:
                raise ConfigError(f"{self}: {name!r} is not an option here; the options are {list(known)}")
        return dict(self.settings)

    def at_port(self, port: int) -> Url:
        """Where a listener ended up. Its own options are of no use to a client."""
        return dataclasses.replace(self, port=port, settings=())

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        query = f"?{urlencode(self.settings)}" if self.settings else ""
        pin = f"#key={self.key.hex()}" if self.key else ""
        return f"{self.scheme}://{host}:{self.port}{self.path}{query}{pin}"


def _parse_key(fragment: str) -> bytes:
    name, _, value = fragment.partition("=")
    try:
        key = bytes.fromhex(value)
    except ValueError:
        key = b""
    if name != "key" or len(key) != 32:
        raise ConfigError(f"#{fragment} does not pin a key; write #key= and the server's 64 hexadecimal digits")
    return key
