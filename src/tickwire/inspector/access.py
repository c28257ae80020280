"""Who may use the inspector."""

from __future__ import annotations

import hmac
import ipaddress
import secrets
from urllib.parse import urlsplit

from tickwire.inspector import local_user


class RequestError(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class Access:
    """With a token, whoever shows it. Without, this user's programs, but not the web sites open in their browser.

    There is always a token where the system cannot tell whose a connection is, unless the site has only metrics.
    """

    def __init__(self, bound_to: str, token: str | None, is_only_metrics: bool = False) -> None:
        knows_callers = _is_loopback(bound_to) and (is_only_metrics or local_user.can_tell())
        self.token = token or (None if knows_callers else secrets.token_urlsafe(24))

    def check(self, shown_token: str, host: str, origin: str | None, is_allowed_user: bool) -> None:
        if self.token is not None:
            if not hmac.compare_digest(shown_token.encode(errors="replace"), self.token.encode()):
                raise RequestError(401, "the token is missing or wrong; add ?token=... or Authorization: Bearer ...")
            return
        if not is_allowed_user:
            raise RequestError(403, "without a token the inspector answers only the user who runs the server; set one")
        # A site can point its own name at 127.0.0.1, but the browser then still sends that name.
        if not _is_loopback(_hostname(host)):
            raise RequestError(403, "without a token the inspector answers only to localhost; set one to use a proxy")
        if origin is not None and origin != f"http://{host}":
            raise RequestError(403, "other sites may not use the inspector")


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
