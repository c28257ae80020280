"""Unguessable tokens that stand for something on the server."""

import hashlib
from collections.abc import Callable
from typing import Generic, TypeVar

TICKET_BYTES = 16
T = TypeVar("T")


class Tickets(Generic[T]):
    def __init__(self, entropy: Callable[[int], bytes]) -> None:
        self._entropy = entropy
        # Keyed by digest, so that how long a look-up takes says nothing about a ticket.
        self._issued: dict[bytes, T] = {}

    def issue(self, subject: T) -> bytes:
        ticket = self._entropy(TICKET_BYTES)
        self._issued[hashlib.sha256(ticket).digest()] = subject
        return ticket

    def find(self, ticket: bytes) -> T | None:
        return self._issued.get(hashlib.sha256(ticket).digest())

    def revoke(self, ticket: bytes) -> None:
        self._issued.pop(hashlib.sha256(ticket).digest(), None)

    def __len__(self) -> int:
        return len(self._issued)
