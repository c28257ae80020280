"""Unguessable tokens that stand for something on the server."""

import hashlib
from collections.abc import Callable
from typing import Generic, TypeVar

from tickwire.protocol import Reason

TICKET_BYTES = 16
REMEMBERED = 4096
"""Of this many revoked tickets, the newest, it is known why."""
T = TypeVar("T")


def digest_of(ticket: bytes) -> bytes:
    return hashlib.sha256(ticket).digest()


class Tickets(Generic[T]):
    def __init__(self, entropy: Callable[[int], bytes]) -> None:
        self._entropy = entropy
        # Keyed by digest, so that how long a look-up takes says nothing about a ticket.
        self._issued: dict[bytes, T] = {}
        self._revoked: dict[tuple[bytes, int], Reason] = {}
        """By digest, and the id of the one player that it is about, or 0."""

    def issue(self, subject: T, ticket: bytes = b"") -> bytes:
        """A new one, unless it is given."""
        ticket = ticket or self._entropy(TICKET_BYTES)
        self._issued[digest := digest_of(ticket)] = subject
        self._revoked.pop((digest, 0), None)
        return ticket

    def find(self, ticket: bytes) -> T | None:
        return self._issued.get(digest_of(ticket))

    def revoke(self, ticket: bytes, why: Reason | None = None) -> None:
        digest = digest_of(ticket)
        if self._issued.pop(digest, None) is not None and why is not None:
            self.note_revoked(digest, why)

    def note_revoked(self, digest: bytes, why: Reason, id: int = 0) -> None:
        """Also for one that was issued before a restart. With an `id`, it is about only that one of its players."""
        self._revoked[digest, id] = why
        if len(self._revoked) > REMEMBERED:
            del self._revoked[next(iter(self._revoked))]

    def why_revoked(self, ticket: bytes) -> Reason | None:
        return self._revoked.get((digest_of(ticket), 0))

    def take_why_removed(self, id: int, ticket: bytes) -> Reason | None:
        """It is given once, since another match may give the id out again."""
        return self._revoked.pop((digest_of(ticket), id), None)

    def __len__(self) -> int:
        return len(self._issued)
