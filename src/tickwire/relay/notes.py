"""What a host and a guest say to each other to find a direct way."""

from __future__ import annotations

import hmac
from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tickwire.protocol import noise
from tickwire.relay.wire import GUEST_ID_BYTES, NOTE, Place, Seen, Token

MAX_PLACES = 8
_NONCE_BYTES = 12
_NONCE_AT = 1 + GUEST_ID_BYTES


class Note(Struct, array_like=True):
    pass


class Offer(Note, tag=0):
    """Through the relay: where the sender might be reached. It names nowhere until the other has sent one."""

    serial: bytes
    """New for each round. Empty if it names nowhere."""
    opened_for: bytes
    """The other's serial, and one byte: how many times the sender has opened its router towards it."""
    wants_answer: bool
    places: Annotated[list[Place], Meta(max_length=MAX_PLACES)] = []
    seen: Seen | None = None
    keeps_ports: bool = True


class Hello(Note, tag=1):
    """Direct, to wherever the other might be. It is not answered, but whoever gets it has found a way to try."""


class Probe(Note, tag=2):
    token: Token


class Echo(Note, tag=3):
    token: Token


class Doubt(Note, tag=4):
    """Through the relay: nothing comes by the direct way."""


_decode = msgspec.msgpack.Decoder(Offer | Hello | Probe | Echo | Doubt).decode


class NoteSealer:
    """Each direction has its own key, since an address from another home often leads back to the sender."""

    def __init__(self, ticket: bytes, guest_id: bytes, is_host: bool, entropy: Callable[[int], bytes]) -> None:
        self._entropy = entropy
        self._header = bytes([NOTE]) + guest_id
        keys = [noise.cipher(hmac.digest(ticket, b"tickwire notes of the " + end, "sha256")) for end in _ENDS]
        self._own, self._theirs = keys[is_host], keys[not is_host]

    def seal(self, note: Note) -> bytes:
        nonce = self._entropy(_NONCE_BYTES)
        return self._header + nonce + self._own.encrypt(nonce, msgspec.msgpack.encode(note), self._header)

    def open(self, datagram: bytes) -> Note | None:
        nonce, sealed = datagram[_NONCE_AT : _NONCE_AT + _NONCE_BYTES], datagram[_NONCE_AT + _NONCE_BYTES :]
        try:
            note: Note = _decode(self._theirs.decrypt(nonce, sealed, datagram[:_NONCE_AT]))
        except (noise.invalid_tag(), ValueError, msgspec.DecodeError, RecursionError):
            return None
        return note


_ENDS = b"guest", b"host"
