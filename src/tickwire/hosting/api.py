"""JSON over HTTP, for the APIs of Nomad and Agones."""

from __future__ import annotations

import http.client
import json
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from tickwire.errors import ConfigError, TickwireError


class ApiError(TickwireError):
    """A scheduler could not be reached, or turned a request down."""


class Api:
    """It follows no redirect and uses no proxy, so that the headers reach only the address that was given."""

    def __init__(
        self,
        name: str,
        address: str,
        timeout_s: float,
        headers: Mapping[str, str] | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        try:
            self._url = urlsplit(address.rstrip("/"))
            usable = self._url.scheme in ("http", "https") and self._url.hostname and self._url.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ConfigError(f"the address of {name} should be like http://127.0.0.1:4646, not {address!r}")
        self._label, self._timeout_s, self._tls = f"{name} at {address}", timeout_s, tls
        self._headers = {"Content-Type": "application/json", **(headers or {})}

    def __call__(self, method: str, path: str, body: Any = None) -> Any:
        connection = (
            http.client.HTTPSConnection(self._url.netloc, timeout=self._timeout_s, context=self._tls)
            if self._url.scheme == "https"
            else http.client.HTTPConnection(self._url.netloc, timeout=self._timeout_s)
        )
        try:
            connection.request(method, self._url.path + path, None if body is None else json.dumps(body), self._headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace").strip()
        except (OSError, http.client.HTTPException) as error:
            raise ApiError(f"cannot reach {self._label}: {error}") from None
        finally:
            connection.close()
        if response.status not in (200, 204):
            raise ApiError(f"{self._label} answered {method} {path} with {response.status}: {text:.500}")
        try:
            return json.loads(text or "null")
        except ValueError:
            raise ApiError(f"{self._label} answered {method} {path} with something other than JSON") from None
