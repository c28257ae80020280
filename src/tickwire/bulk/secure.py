"""A stream's authentication, encryption and heartbeat.

    client                                         server
                                             <-    CHALLENGE, 16 random bytes
    PROOF, 16 random bytes, ticket, a seal   ->
                                             <-    a sealed heartbeat, or REJECTED

The ticket only names the slot. The keys come from the slot's secret, which travels on the main link alone, and from
both random parts. So a recorded proof is of no use on another socket, and no two sockets share a key.

A sealed frame is SEALED, its nonce in 8 bytes, and the ChaCha20-Poly1305 ciphertext. Control frames may pass the
others, so they have the odd nonces and the others the even ones; each run must rise.
"""

from __future__ import annotations

import hmac
from typing import NamedTuple

from tickwire.bulk import wire
from tickwire.bulk.settings import BulkSettings
from tickwire.protocol import noise
from tickwire.protocol.noise import TAG_BYTES, nonce
from tickwire.session.tickets import TICKET_BYTES
from tickwire.transport import Frame, Stream

CHALLENGE, PROOF, REJECTED, SEALED = b"\x01", b"\x02", b"\x03", b"\x04"
RANDOM_BYTES = 16
SECRET_BYTES = 32
_HEADER_BYTES = 9


class Proof(NamedTuple):
    random: bytes
    ticket: bytes
    seal: Frame

    @classmethod
    def parse(cls, frame: Frame) -> Proof | None:
        data, seal_at = frame.data, 1 + RANDOM_BYTES + TICKET_BYTES
        if not data.startswith(PROOF) or len(data) != seal_at + _HEADER_BYTES + TAG_BYTES:
            return None
        return cls(data[1 : 1 + RANDOM_BYTES], data[1 + RANDOM_BYTES : seal_at], Frame(data[seal_at:], True))

    def frame(self) -> Frame:
        return Frame(PROOF + self.random + self.ticket + self.seal.data, control=True)


class Cipher:
    def __init__(self, secret: bytes, challenge: bytes, client_random: bytes, is_server: bool) -> None:
        down, up = (
            noise.cipher(hmac.digest(secret, b"tickwire bulk " + way + challenge + client_random, "sha256"))
            for way in (b"down", b"up")
        )
        self._sending, self._receiving = (down, up) if is_server else (up, down)
        self._sent, self._received = [-2, -1], [-2, -1]

    def seal(self, data: bytes, control: bool) -> Frame:
        self._sent[control] += 2
        header = SEALED + self._sent[control].to_bytes(8, "little")
        return Frame(header + self._sending.encrypt(nonce(self._sent[control]), data, header), control)

    def open(self, frame: Frame) -> bytes | None:
        """None if it was altered, forged or replayed."""
        header = frame.data[:_HEADER_BYTES]
        counter = int.from_bytes(header[1:], "little")
        if counter % 2 != frame.control or counter <= self._received[frame.control]:
            return None
        try:
            data = self._receiving.decrypt(nonce(counter), memoryview(frame.data)[_HEADER_BYTES:], header)
        except noise.invalid_tag():
            return None
        self._received[frame.control] = counter
        return data


class SecureSocket:
    """An authenticated stream of chunks."""

    def __init__(self, stream: Stream, cipher: Cipher, settings: BulkSettings, now: float) -> None:
        self.stream, self._cipher, self._settings = stream, cipher, settings
        stream.max_frame_bytes = wire.max_frame_bytes(settings.chunk_bytes)
        self._heard_at = now
        self._beat_at = float("-inf")
        self.bytes_sent = self.bytes_received = 0

    def has_room(self) -> bool:
        return self.stream.has_room()

    def send(self, chunk: bytes, now: float) -> None:
        self.bytes_sent += len(chunk)
        self.stream.send(self._cipher.seal(chunk, control=False), now)

    def receive(self, now: float) -> bytes | None:
        """The next chunk, or b"" for a heartbeat. Silence is judged only when nothing is left to read."""
        frame = self.stream.receive(now)
        if frame is None:
            if now - self._heard_at >= self._settings.dead_s:
                self.stream.close(f"nothing heard for {self._settings.dead_s:g} s")
            return None
        self._heard_at = now
        data = self._cipher.open(frame)
        if data is None:
            # Anyone on the path can do this, so it costs the socket and not the player.
            self.stream.close("a frame was altered on the way")
        self.bytes_received += len(data or b"")
        return data

    def flush(self, now: float) -> None:
        if now - self._beat_at >= self._settings.heartbeat_s:
            self._beat_at = now
            self.stream.send(self._cipher.seal(b"", control=True), now)
        self.stream.flush(now)
