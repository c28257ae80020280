"""The Noise NX handshake (25519, ChaChaPoly, SHA256), as in revision 34 of the Noise specification.

-> e
<- e, ee, s, es

cryptography is imported when a key is first used, so that importing a client does not need it.
"""

from __future__ import annotations

import hashlib
import hmac
from typing import TYPE_CHECKING, NamedTuple

from tickwire.errors import ProtocolError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

KEY_BYTES = 32
TAG_BYTES = 16
_NAME = b"Noise_NX_25519_ChaChaPoly_SHA256"


class Keys(NamedTuple):
    send: bytes
    receive: bytes
    handshake_hash: bytes
    is_aes: bool = False
    """Whether packets are sealed with AES-256-GCM, and not ChaCha20-Poly1305."""

    def __repr__(self) -> str:
        return "<Keys>"


class KeyPair:
    def __init__(self, secret: bytes) -> None:
        from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

        self._private = X25519PrivateKey.from_private_bytes(secret)
        self.public = self._private.public_key().public_bytes_raw()

    def agree(self, public: bytes) -> bytes:
        from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey

        try:
            return self._private.exchange(X25519PublicKey.from_public_bytes(public))
        except ValueError:
            raise ProtocolError("the peer's key is not a usable X25519 key") from None


def cipher(key: bytes, is_aes: bool = False) -> AESGCM | ChaCha20Poly1305:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

    return AESGCM(key) if is_aes else ChaCha20Poly1305(key)


def invalid_tag() -> type[Exception]:
    """What a cipher raises for data that is not authentic."""
    from cryptography.exceptions import InvalidTag

    return InvalidTag


def nonce(counter: int) -> bytes:
    return b"\0\0\0\0" + counter.to_bytes(8, "little")


class _Transcript:
    """Noise's SymmetricState."""

    def __init__(self, prologue: bytes, first_message: bytes) -> None:
        self.hash = self.chaining_key = _NAME
        self.key = b""
        self.counter = 0
        for part in (prologue, first_message[:KEY_BYTES], first_message[KEY_BYTES:]):
            self.mix_hash(part)

    def mix_hash(self, data: bytes) -> None:
        self.hash = hashlib.sha256(self.hash + data).digest()

    def derive(self, material: bytes) -> tuple[bytes, bytes]:
        extracted = hmac.digest(self.chaining_key, material, "sha256")
        first = hmac.digest(extracted, b"\x01", "sha256")
        return first, hmac.digest(extracted, first + b"\x02", "sha256")

    def mix_key(self, material: bytes) -> None:
        self.chaining_key, self.key = self.derive(material)
        self.counter = 0

    def encrypt(self, plaintext: bytes) -> bytes:
        ciphertext = cipher(self.key).encrypt(nonce(self.counter), plaintext, self.hash)
        self.counter += 1
        self.mix_hash(ciphertext)
        return ciphertext

    def decrypt(self, ciphertext: bytes) -> bytes:
        try:
            plaintext = cipher(self.key).decrypt(nonce(self.counter), ciphertext, self.hash)
        except invalid_tag():
            raise ProtocolError("the handshake was altered on the way") from None
        self.counter += 1
        self.mix_hash(ciphertext)
        return plaintext


class Initiator:
    def __init__(self, prologue: bytes, ephemeral: KeyPair, payload: bytes = b"") -> None:
        self._prologue, self._ephemeral = prologue, ephemeral
        self.message = ephemeral.public + payload

    def finish(self, reply: bytes) -> tuple[Keys, bytes, bytes]:
        """Return the keys, the responder's public key and its payload. After a forged reply it can be called again."""
        transcript = _Transcript(self._prologue, self.message)
        payload_start = 2 * KEY_BYTES + TAG_BYTES
        transcript.mix_hash(reply[:KEY_BYTES])
        transcript.mix_key(self._ephemeral.agree(reply[:KEY_BYTES]))
        static = transcript.decrypt(reply[KEY_BYTES:payload_start])
        transcript.mix_key(self._ephemeral.agree(static))
        payload = transcript.decrypt(reply[payload_start:])
        send, receive = transcript.derive(b"")
        return Keys(send, receive, transcript.hash), static, payload


def respond(prologue: bytes, static: KeyPair, ephemeral: KeyPair, message: bytes, payload: bytes) -> tuple[Keys, bytes]:
    """Answer an initiator's message. Return the keys and the reply."""
    transcript = _Transcript(prologue, message)
    transcript.mix_hash(ephemeral.public)
    transcript.mix_key(ephemeral.agree(message[:KEY_BYTES]))
    reply = ephemeral.public + transcript.encrypt(static.public)
    transcript.mix_key(static.agree(message[:KEY_BYTES]))
    reply += transcript.encrypt(payload)
    receive, send = transcript.derive(b"")
    return Keys(send, receive, transcript.hash), reply
