"""A packet's header and encryption, and the window that turns away replays."""

from tickwire import native
from tickwire.errors import ProtocolError
from tickwire.protocol.noise import TAG_BYTES, Keys, cipher, invalid_tag
from tickwire.protocol.wire import DATA, Reader, new_writer

OVERHEAD_BYTES = 1 + 4 + 6 + TAG_BYTES
"""Type, connection id, a sequence of up to 42 bits, and the tag."""
WINDOW = 4096


class Envelope:
    """The header is authenticated, and its sequence is the nonce."""

    def __init__(self, connection_id: bytes, keys: Keys | None) -> None:
        self.prefix = bytes([DATA]) + connection_id
        self.header = new_writer(OVERHEAD_BYTES)
        self.header.put(self.prefix)
        self.encrypt = cipher(keys.send, keys.is_aes).encrypt if keys else None
        self.decrypt = cipher(keys.receive, keys.is_aes).decrypt if keys else None
        self.newest = -1
        self.seen = bytearray(WINDOW)
        self.nonce = bytearray(12)
        self.sequence = -1
        """Of the packet opened last."""
        self.skipped = 0
        """How many packets had not come when a later one did."""
        self.fault = ""
        """Why the last packet was not opened."""

    def nonce_of(self, sequence: int) -> bytearray:
        """As Noise lays it out: four zeros, then the counter, low byte first."""
        for position in range(8):
            self.nonce[4 + position] = sequence >> 8 * position & 0xFF
        return self.nonce

    def seal(self, sequence: int, body: bytearray) -> bytes:
        self.header.size = len(self.prefix)
        self.header.varint(sequence)
        header = native.cut(self.header.buffer, 0, self.header.size)
        return header + (body if self.encrypt is None else self.encrypt(self.nonce_of(sequence), body, header))

    def open(self, datagram: bytes) -> bytes | None:
        if not datagram.startswith(self.prefix):
            return self.refuse("unknown_connection")
        reader = Reader(datagram, len(self.prefix))
        try:
            sequence = reader.varint()
        except ProtocolError:
            return self.refuse("malformed")
        if sequence <= self.newest - WINDOW or (sequence <= self.newest and self.seen[sequence % WINDOW]):
            return self.refuse("replayed")
        body = datagram[reader.position :]
        if self.decrypt is not None:
            try:
                body = self.decrypt(self.nonce_of(sequence), body, datagram[: reader.position])
            except invalid_tag():
                return self.refuse("not_authentic")
        for unseen in range(max(self.newest + 1, sequence - WINDOW), sequence):
            self.seen[unseen % WINDOW] = 0
        self.seen[sequence % WINDOW] = 1
        self.skipped += max(sequence - self.newest - 1, 0)
        self.newest = max(self.newest, sequence)
        self.sequence = sequence
        return body

    def refuse(self, fault: str) -> bytes | None:
        self.fault = fault
        return None
