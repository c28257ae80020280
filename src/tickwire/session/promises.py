"""Seats that are kept for players who are on their way: from the matchmaker, or from another match."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False)
class Guest:
    """What a player takes along to another match, in place of a login."""

    name: str
    identity: Any = field(repr=False)
    is_vouched_for: bool
    is_spectator: bool
    data: Any = field(repr=False)
    party: str | None
    sought: dict[str, Any] | None = None
    """For one who is not invited, but still on a quick match: the settings that they asked for."""


class Promises:
    """The key is a peer and a local number or, for a guest, the digest of their old ticket and their old id."""

    def __init__(self) -> None:
        self.until: dict[Hashable, float] = {}
        self.guests: dict[tuple[bytes, int], Guest] = {}

    def make(self, key: Any, until: float, guest: Guest | None = None) -> None:
        self.until[key] = until
        if guest is not None:
            self.guests[key] = guest

    def withdraw(self, key: Any) -> Guest | None:
        self.until.pop(key, None)
        return self.guests.pop(key, None)

    def lapse(self, now: float) -> None:
        for key in [key for key, until in self.until.items() if until <= now]:
            self.withdraw(key)

    def count(self, spectators: bool) -> int:
        watching = sum(guest.is_spectator for guest in self.guests.values())
        return watching if spectators else len(self.until) - watching
