"""The URLs that a server listens on for browsers, and the link that its players open."""

from __future__ import annotations

import importlib.util
import os
import socket
from collections.abc import Sequence
from pathlib import Path

from tickwire.errors import ConfigError
from tickwire.transport.url import Url

CLIENT_FOLDER = Path(__file__).with_name("client")
"""Holds the built browser client: `tickwire.js` and `tickwire.d.ts`."""
PAYLOAD_BYTES = 1024
"""Fits a QUIC datagram. WebSocket keeps to it too, so that a session can resume over either."""
MAX_MESSAGE_BYTES = 1232
"""What is taken over WebSocket. A relay sends whole UDP datagrams that way."""
OPENING_S = 5.0
"""How long a WebSocket may take to open."""
EVERY_INTERFACE = ("0.0.0.0", "::")

AnyPath = str | os.PathLike[str]


def web_urls(
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    static: AnyPath | None = None,
    origins: Sequence[str] = (),
    cert: AnyPath | None = None,
    cert_key: AnyPath | None = None,
    proxies: Sequence[str] = (),
) -> list[str]:
    """What to give a `Server`: WebSocket on a TCP port, and WebTransport on that UDP port if aioquic is installed.

    Port 0 picks free ones. The package's docstring explains the other arguments, which become options of the URLs.
    """
    given = {"origins": origins if isinstance(origins, str) else ",".join(origins), "cert": cert, "cert_key": cert_key}
    for name, value in (("origins", origins), ("cert", cert), ("cert_key", cert_key), ("proxies", proxies)):
        if isinstance(value, str) and not value.strip():
            raise ConfigError(f"{name}= is empty; give it a value, or leave it out")
    shared = tuple((name, os.fspath(value)) for name, value in given.items() if value)
    folder = () if static is None else (("static", os.fspath(static)),)
    trusted = (("proxies", proxies if isinstance(proxies, str) else ",".join(proxies)),) if proxies else ()
    urls = [Url("wss" if cert else "ws", host, port, settings=shared + folder + trusted)]
    if importlib.util.find_spec("aioquic"):
        urls.append(Url("wt", host, port, settings=shared))
    return [str(url) for url in urls]


def page_url(urls: Sequence[str]) -> str:
    """The link to open in a browser, from a server's `urls`."""
    for url in map(Url.parse, urls):
        if url.scheme in ("ws", "wss"):
            host = socket.gethostname() if url.host in EVERY_INTERFACE else url.host
            return str(Url(url.scheme.replace("ws", "http"), host, url.port, "/"))
    raise ConfigError(f"a page needs a ws:// or wss:// listener, and there is none in {list(urls)}")
