"""Which pages may connect. A browser lets any page open a socket to any server, and only says which page it was."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from tickwire.errors import ConfigError
from tickwire.transport.url import Url

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Origins:
    """Those that `?origins=` lists; without it, pages from the host that was dialled. Other programs send no origin."""

    def __init__(self, url: Url, listed: str | None) -> None:
        self._is_private = is_loopback(url.host)
        entries = [] if listed is None else [entry.strip() for entry in listed.split(",")]
        self._any = "*" in entries
        self._listed = {_parse(entry): entry for entry in entries if entry != "*"}
        if None in self._listed:
            raise ConfigError(
                f"origins= takes * or origins such as https://example.com, not {self._listed[None]!r} (in {url})"
            )

    def refusal(self, origin: str | None, authority: str) -> str | None:
        """Why a page from `origin` may not connect to `authority`, if it may not."""
        if origin is None or self._any:
            return None
        page = _parse(origin)
        if page is not None and (page in self._listed if self._listed else self._is_own(page[1], host_of(authority))):
            return None
        return f"pages from {origin!r:.200} may not connect; the server's URL can allow them with ?origins="

    def _is_own(self, page_host: str, host: str) -> bool:
        if is_loopback(page_host) and is_loopback(host):
            return True
        # Anyone can point a name of their own at 127.0.0.1, so a matching name proves nothing there.
        return page_host == host and not self._is_private


def host_of(authority: str) -> str:
    """The host in a Host header; empty if it is malformed."""
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _parse(origin: str) -> tuple[str, str, int | None] | None:
    try:
        parts = urlsplit(origin)
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return None
    if not parts.scheme or not parts.hostname or "*" in parts.hostname or parts.path.strip("/"):
        return None
    return parts.scheme, parts.hostname, port
