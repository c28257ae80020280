"""How a page that is reloaded finds its seat again."""

from __future__ import annotations

import hashlib

from tickwire.session.credentials import Credentials
from tickwire.transport import Platform, Url


def leave_seat(platform: Platform, url: Url, credentials: Credentials, seat: tuple[int, bytes]) -> None:
    platform.leave_note(_key_of(url, credentials), f"{seat[0]} {seat[1].hex()}")


def find_seat(platform: Platform, url: Url, credentials: Credentials) -> tuple[int, bytes] | None:
    """The player's id and ticket."""
    try:
        id, ticket = (platform.take_note(_key_of(url, credentials)) or "").split()
        return int(id), bytes.fromhex(ticket)
    except ValueError:
        return None


def _key_of(url: Url, credentials: Credentials) -> str:
    """A page that logs in elsewhere, or as someone else, finds nothing."""
    return f"tickwire seat {hashlib.sha256(str(url).encode() + credentials.encode(b'', 0, None)).hexdigest()[:32]}"
