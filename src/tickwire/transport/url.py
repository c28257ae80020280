"""`udp://host:7777#key=...` and its relatives."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from tickwire.errors import ConfigError
from tickwire.transport.hosts import is_this_machine

DEFAULT_PORT = 7777
_DEFAULT_PORTS = {"wss": 443, "relay": 7770}
ANY_KEY = "key=any"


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
    takes_any_key: bool = False
    """`#key=any`: the user accepts whoever answers."""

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
        takes_any_key = parts.fragment == ANY_KEY
        key = _parse_key(parts.fragment) if parts.fragment and not takes_any_key else None
        if port is None:
            port = _DEFAULT_PORTS.get(parts.scheme, DEFAULT_PORT)
        settings = tuple(parse_qsl(parts.query, True))
        return cls(parts.scheme, parts.hostname, port, parts.path, settings, key, takes_any_key)

    def check_proved(self, secret: str) -> None:
        """Raise `ConfigError` unless whoever answers here must prove who they are, so that `secret` may be sent."""
        if self.takes_any_key or is_this_machine(self.host) or self.scheme in ("wss", "wt"):
            return
        if self.scheme == "ws":
            fix = "use wss://, which has TLS"
        elif self.scheme == "steam":
            fix = "" if self.host.isdecimal() else "dial the host's Steam id, or a pinned udp:// URL"
        elif self.scheme == "relay":
            fix = "" if self.key else "use the whole URL that `tickwire relay` prints, which ends in #key=..."
        else:
            fix = "" if self.key else "pin its key: use the URL from server.pinned_urls, which ends in #key=..."
        if fix:
            raise ConfigError(
                f"{self.scheme}://{self.host} does not prove who it is, so anyone on the way could take {secret}; "
                f"{fix}, or end the URL in #{ANY_KEY} to accept whoever answers"
            )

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
        query = f"?{urlencode(self.settings, safe=':/' if self.scheme == 'relay' else '')}" if self.settings else ""
        pin = f"#key={self.key.hex()}" if self.key else f"#{ANY_KEY}" if self.takes_any_key else ""
        return f"{self.scheme}://{host}:{self.port}{self.path}{query}{pin}"


def _parse_key(fragment: str) -> bytes:
    name, _, value = fragment.partition("=")
    try:
        key = bytes.fromhex(value)
    except ValueError:
        key = b""
    if name != "key" or len(key) != 32:
        raise ConfigError(f"#{fragment} does not pin a key; write #key= and the server's 64 hexadecimal digits, or any")
    return key
