"""From a first datagram to a connection id and keys.

    client                                   server
    INIT (no cookie, ephemeral key)    ->
                                       <-    COOKIE
    INIT (cookie, ephemeral key)       ->
                                       <-    ACCEPT (Noise reply, holding the connection id)

An INIT is padded to the size of the largest reply, so the server amplifies nothing. A link that is already
encrypted has proved its address too: there the first INIT is accepted, with the id in the clear.

An INIT may end in a *hint*: a digest of the first message that the client will send. A server that expects just that
message answers it along with the ACCEPT, which saves a round trip.
"""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Hashable
from typing import NamedTuple

from tickwire.errors import ProtocolError, TickwireError
from tickwire.protocol import noise
from tickwire.protocol.cookies import COOKIE_BYTES, Cookies
from tickwire.protocol.noise import KEY_BYTES, TAG_BYTES, KeyPair, Keys
from tickwire.protocol.wire import ACCEPT, COOKIE, INIT

PROLOGUE = b"tickwire"
ID_BYTES = 4
_ECHO_BYTES = 8
"""A reply repeats this much of the ephemeral key, so that someone who never saw the INIT cannot answer it."""
_PREFIX = bytes([INIT]) + PROLOGUE
INIT_BYTES = 1 + _ECHO_BYTES + 2 * KEY_BYTES + 2 * TAG_BYTES + ID_BYTES
_HINT_BYTES = 8
_RETRY_S = 0.2
PREFERS_AES = sys.maxsize > 1 << 32
"""It takes half of ChaCha20's time where the processor has instructions for it, as nearly all with 64 bits do."""


class WrongKeyError(TickwireError):
    """The server proved a key, but not the pinned one."""


class Agreement(NamedTuple):
    connection_id: bytes
    keys: Keys | None
    """None on a link that encrypts by itself."""
    server_key: bytes | None = None


class Init(NamedTuple):
    cookie: bytes
    ephemeral: bytes
    hint: bytes
    is_aes: bool = False

    @classmethod
    def parse(cls, datagram: bytes) -> Init | None:
        if len(datagram) != INIT_BYTES or not datagram.startswith(_PREFIX):
            return None
        body = datagram[len(_PREFIX) :]
        end = COOKIE_BYTES + KEY_BYTES
        return cls(body[:COOKIE_BYTES], body[COOKIE_BYTES:end], body[-_HINT_BYTES:], body[end] == 1)

    def foretells(self, message: bytes) -> bool:
        return self.hint == _hint_of(self.ephemeral, message)


def _hint_of(ephemeral: bytes, message: bytes) -> bytes:
    return hashlib.sha256(ephemeral + message).digest()[:_HINT_BYTES]


class ClientHandshake:
    def __init__(self, secret: bytes, encrypt: bool, pinned_key: bytes | None, first_message: bytes = b"") -> None:
        self._initiator = noise.Initiator(PROLOGUE, KeyPair(secret)) if encrypt else None
        self._ephemeral, self._pinned_key = self._initiator.message if self._initiator else secret, pinned_key
        self._cookie = bytes(COOKIE_BYTES)
        self._hint = _hint_of(self._ephemeral, first_message) if first_message else b""
        self._is_aes = encrypt and PREFERS_AES
        self._due_at = float("-inf")

    def poll_datagrams(self, now: float) -> list[bytes]:
        if now < self._due_at:
            return []
        self._due_at = now + _RETRY_S
        start = _PREFIX + self._cookie + self._ephemeral + bytes([self._is_aes])
        return [start.ljust(INIT_BYTES - len(self._hint), b"\0") + self._hint]

    def handle_datagram(self, datagram: bytes) -> Agreement | None:
        """Raises `ProtocolError` for a datagram that is to be dropped."""
        echo, body = datagram[1 : 1 + _ECHO_BYTES], datagram[1 + _ECHO_BYTES :]
        if echo != self._ephemeral[:_ECHO_BYTES]:
            raise ProtocolError("not a reply to this handshake")
        if datagram[0] == COOKIE and len(body) == COOKIE_BYTES:
            if body != self._cookie:
                self._cookie, self._due_at = body, float("-inf")
            return None
        if datagram[0] != ACCEPT:
            raise ProtocolError("not a handshake reply")
        keys, server_key, connection_id = self._initiator.finish(body) if self._initiator else (None, None, body)
        if len(connection_id) != ID_BYTES:
            raise ProtocolError("the connection id has the wrong size")
        if self._initiator and self._pinned_key not in (None, server_key):
            raise WrongKeyError
        return Agreement(connection_id, keys and keys._replace(is_aes=self._is_aes), server_key)


class ServerHandshake:
    def __init__(self, static: KeyPair, entropy: Callable[[int], bytes], now: float) -> None:
        self._static, self._entropy = static, entropy
        self._cookies = Cookies(entropy, now)

    def challenge(self, init: Init, address: Hashable, now: float) -> bytes | None:
        """The COOKIE to send back, or None if `init` already holds a good one."""
        subject = init.ephemeral + repr(address).encode()
        if self._cookies.check(init.cookie, subject, now):
            return None
        return bytes([COOKIE]) + init.ephemeral[:_ECHO_BYTES] + self._cookies.make(subject, now)

    def accept(self, init: Init, connection_id: bytes, encrypt: bool) -> tuple[Agreement, bytes]:
        """Return the agreement and the ACCEPT to send. Raises `ProtocolError` for an unusable key."""
        keys, body = None, connection_id
        if encrypt:
            ephemeral = KeyPair(self._entropy(KEY_BYTES))
            keys, body = noise.respond(PROLOGUE, self._static, ephemeral, init.ephemeral, connection_id)
            keys = keys._replace(is_aes=init.is_aes)
        return Agreement(connection_id, keys), bytes([ACCEPT]) + init.ephemeral[:_ECHO_BYTES] + body
