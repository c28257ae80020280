"""Reads a running inspector's stats over HTTP."""

from __future__ import annotations

import http.client
import json
from contextlib import closing
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from tickwire.errors import ConfigError, TransportError
from tickwire.logs import escape

PATIENCE_S = 5.0
"""Longer than the inspector itself waits for the game's thread."""


class StalledError(TransportError):
    """Something is there, but it gives no figures."""


def fetch_stats(url: str, token: str | None = None, match: str | None = None) -> dict[str, Any]:
    """`url` is the page's. A token in it comes before `token`, and a match in it after `match`."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        connect = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[parts.scheme]
        connection = connect(parts.hostname or " ", parts.port, timeout=PATIENCE_S)
    except (ValueError, KeyError, http.client.InvalidURL):
        shown = url.partition("?")[0]
        raise ConfigError(f"{shown!r} is not an inspector's address, such as http://127.0.0.1:7780") from None
    token = dict(parse_qsl(parts.query)).get("token", token)
    query = urlencode({"token": token or "", "match": match or dict(parse_qsl(parts.fragment)).get("match", "")})
    where = f"{parts.scheme}://{parts.netloc}"
    try:
        with closing(connection):
            connection.request("GET", f"{parts.path.rstrip('/')}/api/stats?{query}")
            response = connection.getresponse()
            status, answer = response.status, json.loads(response.read())
    except TimeoutError:
        why = "its process may be suspended, at a breakpoint or in a long call into C, or the way to it is cut"
        raise StalledError(f"{where} has not answered for {PATIENCE_S:g} s; {why}") from None
    except OSError as error:
        raise TransportError(f"no inspector answers at {where} ({error}); was --inspect given?") from None
    except (ValueError, http.client.HTTPException):
        status, answer = 0, None
    match status, answer:
        case 200, {"services": {"inspector": _}}:
            return dict(answer)
        case 503, {"error": str(text), "stack": str(stack)}:
            raise StalledError("\n".join(map(escape, [text, *stack.splitlines()])))
        case 401, {"error": _}:
            raise ConfigError(f"{where} needs its token: set TICKWIRE_INSPECT_TOKEN")
        case _, {"error": str(text)}:
            raise TransportError(f"{where}: {escape(text)}")
    raise TransportError(f"what answers at {where} is not an inspector")
