"""Finds the seats that have an identity, without a look at every seat."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from tickwire.session.absentees import HashedIdentity, digest_of_identity

if TYPE_CHECKING:
    from tickwire.session.peer import Seat

_UNHASHABLE = object()


class Identities:
    """A game may use anything as an identity. One that cannot be hashed is compared with all the others."""

    def __init__(self) -> None:
        self._keys: dict[Seat, Hashable] = {}
        self._seats: dict[Hashable, list[Seat]] = {}
        self._salts: set[bytes] = set()
        """Of the identities that come from a save, which have only a digest."""

    def __bool__(self) -> bool:
        return bool(self._keys)

    def file(self, seat: Seat) -> None:
        """Under the identity that its login has now."""
        self.discard(seat)
        identity = seat.login.identity
        if identity is not None and not seat.is_spectator:
            key = self._keys[seat] = _key_of(identity)
            self._seats.setdefault(key, []).append(seat)
            if isinstance(identity, HashedIdentity):
                self._salts.add(identity.salt)

    def discard(self, seat: Seat) -> None:
        if (key := self._keys.pop(seat, None)) is not None:
            self._seats[key].remove(seat)
            if not self._seats[key]:
                del self._seats[key]

    def seats_of(self, identity: Any) -> list[Seat]:
        key = _key_of(identity)
        if key is _UNHASHABLE or isinstance(identity, HashedIdentity):
            candidates = list(self._keys)
        else:
            keys = {key, _UNHASHABLE, *(digest_of_identity(identity, salt) for salt in self._salts)}
            candidates = [seat for each in keys for seat in self._seats.get(each, ())]
        return sorted((seat for seat in candidates if seat.login.identity == identity), key=lambda seat: seat.id)


def _key_of(identity: Any) -> Hashable:
    if isinstance(identity, HashedIdentity):
        return identity.digest
    try:
        return hash(identity)
    except TypeError:
        return _UNHASHABLE
