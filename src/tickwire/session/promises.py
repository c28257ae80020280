"""Seats that are kept for players who are on their way: from the matchmaker, or from another match."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from tickwire.limits import Limits


def longest_silence_s(limits: Limits) -> float:
    """What a seat outlasts, whether its player is in it or on the way to it."""
    return limits.timeout_s + limits.resume_s


@dataclass(eq=False)
class Guest:
    """A player who is expected, and what they bring in place of a login."""

    ticket: bytes = field(repr=False)
    """The digest of their connection's."""
    ids: list[int]
    """What their client may take its player's id to be."""
    name: str
    identities: list[Any] = field(repr=False)
    """That of their login, and then the name and token that they gave, which lead a restarted program here."""
    is_vouched_for: bool
    is_spectator: bool
    data: Any = field(repr=False)
    party: str | None
    sought: dict[str, Any] | None = None
    """For one who is not invited, but still on a quick match: the settings that they asked for."""
    is_moving: bool = False
    """False for one who was in this match already when it was saved."""
    is_awaited: bool = False
    """As for a `Login`."""
    id: int = 0
    """Their player's in the match that expects them."""
    heard_at: float = float("-inf")
    player: Any = None
    """Their `Player` in the last match that had one, whose `on_leave` may yet change its name and data."""

    def luggage(self) -> tuple[str, Any]:
        """Their name and data, as they are now."""
        return (self.name, self.data) if self.player is None else (self.player.name, self.player.data)


class Promises:
    """The key is a peer and a local number, or a `Guest`."""

    def __init__(self) -> None:
        self.until: dict[Hashable, float] = {}
        self.guests: dict[Guest, None] = {}

    def make(self, key: Hashable, until: float) -> None:
        self.until[key] = until
        if isinstance(key, Guest):
            self.guests[key] = None

    def withdraw(self, key: Any) -> None:
        self.until.pop(key, None)
        self.guests.pop(key, None)

    def overdue(self, now: float) -> list[Hashable]:
        return [key for key, until in self.until.items() if until <= now]

    def expects(self, id: int) -> bool:
        return any(guest.id == id for guest in self.guests)

    def count(self, spectators: bool) -> int:
        watching = sum(guest.is_spectator for guest in self.guests)
        return watching if spectators else len(self.until) - watching

    def known_as(self, identity: Any) -> Iterable[Guest]:
        return (g for g in self.guests if identity is not None and not g.is_spectator and g.identities[0] == identity)
