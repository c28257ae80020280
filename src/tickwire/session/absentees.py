"""Players from a save who have not come back yet, and how they are known again."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from tickwire.protocol import Reason


@dataclass(frozen=True, eq=False)
class HashedIdentity:
    """Equal to the identity that it was made from, which may hold a password and so is never saved."""

    salt: bytes
    digest: bytes

    @classmethod
    def of(cls, identity: Any, salt: bytes) -> HashedIdentity:
        """Raises `TypeError` unless the identity is plain data."""
        if isinstance(identity, cls):
            return identity
        return cls(salt, hashlib.sha256(salt + msgspec.msgpack.encode(identity, order="deterministic")).digest())

    def __eq__(self, other: object) -> bool:
        return self.digest == digest_of_identity(other, self.salt)

    def __hash__(self) -> int:
        return hash(self.digest)


def digest_of_identity(identity: Any, salt: bytes) -> bytes | None:
    try:
        return HashedIdentity.of(identity, salt).digest
    except (TypeError, OverflowError, UnicodeError):
        return None


@dataclass(eq=False)
class Absentee:
    id: int
    name: str
    """The one that they logged in with."""
    identity: HashedIdentity | None
    is_vouched_for: bool
    ticket: bytes
    """The digest of their connection's, with which it comes back without a login."""
    map_serial: int
    """Of the map that they joined last."""
    player: Any = None
    leaving: Reason | None = None
    cancel_move: Callable[[], None] | None = None
    """Set while they are about to go to another match."""

    @property
    def key(self) -> bytes | str:
        """Empty if they cannot be known again, as when the game has set their identity to None."""
        if self.identity is None:
            return "" if self.is_vouched_for else self.name
        return self.identity.digest


class Absentees:
    def __init__(self, salt: bytes) -> None:
        self.salt = salt
        self.held_until = 0.0
        """They count towards `max_players` until then."""
        self.by_id: dict[int, Absentee] = {}
        self.leaving: dict[int, Absentee] = {}
        """Those who were kicked or moved, until their player is removed. Nobody can log in as one of them."""
        self._by_key: dict[bytes | str, list[Absentee]] = {}
        self._by_ticket: dict[bytes, list[Absentee]] = {}

    def add(self, absentee: Absentee) -> None:
        self.by_id[absentee.id] = absentee
        self._by_key.setdefault(absentee.key, []).append(absentee)
        self._by_ticket.setdefault(absentee.ticket, []).append(absentee)

    def discard(self, id: int) -> None:
        if (absentee := self.by_id.pop(id, None)) is not None:
            _unfile(self._by_key, absentee.key, absentee)
            _unfile(self._by_ticket, absentee.ticket, absentee)

    def dismiss(self, absentee: Absentee, reason: Reason) -> None:
        self.discard(absentee.id)
        absentee.leaving, self.leaving[absentee.id] = reason, absentee

    def holding(self, ticket_digest: bytes) -> list[Absentee]:
        return self._by_ticket.get(ticket_digest, [])

    def known_as(self, identities: Iterable[Any], name: str) -> list[Absentee]:
        """A login that gives neither claims to be nobody."""
        digests = [digest_of_identity(each, self.salt) for each in identities if each is not None and self.by_id]
        return [absentee for key in (*digests, name) if key for absentee in self._by_key.get(key, ())]


def _unfile(index: dict[Any, list[Absentee]], key: bytes | str, absentee: Absentee) -> None:
    index[key].remove(absentee)
    if not index[key]:
        del index[key]
