"""The constants and the one integer encoding of the packet format."""

from tickwire import native
from tickwire.errors import ProtocolError

# The first byte of a datagram.
INIT = 1
COOKIE = 2
ACCEPT = 3
DATA = 4

# The first byte of a frame.
PADDING = 0
PING = 1
ACK = 2
CLOSE = 3
PATH_CHALLENGE = 4
PATH_RESPONSE = 5
SEGMENT = 6
MESSAGE = 7
FRAGMENT = 8


def write_varint(out: bytearray, value: int) -> None:
    """Seven bits a byte, low bits first. Counters travel whole, so none of them ever wraps."""
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)


class Writer:
    """Fills a buffer whose size is fixed, because a bytearray that grows is moved several times for each packet."""

    buffer: bytearray
    size: int

    def byte(self, value: int) -> None:
        self.buffer[self.size] = value
        self.size += 1

    def varint(self, value: int) -> None:
        while value >= 0x80:
            self.byte(value & 0x7F | 0x80)
            value >>= 7
        self.byte(value)

    def put(self, data: bytes) -> None:
        native.paste(self.buffer, self.size, data)
        self.size += len(data)

    def finish(self) -> bytearray:
        native.shorten(self.buffer, self.size)
        return self.buffer


def new_writer(most_bytes: int) -> Writer:
    writer = Writer.__new__(Writer)
    writer.buffer, writer.size = native.new_buffer(most_bytes), 0
    return writer


class Reader:
    """Reads a peer's bytes, and raises `ProtocolError` rather than running past their end."""

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position
        self.size = len(data)

    def byte(self) -> int:
        if self.position >= self.size:
            raise ProtocolError("a frame is cut short")
        self.position += 1
        return self.data[self.position - 1]

    def varint(self) -> int:
        value = 0
        for shift in range(0, 56, 7):
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise ProtocolError("a number is longer than 8 bytes")

    def take(self, count: int) -> bytes:
        if count > self.size - self.position:
            raise ProtocolError("a frame is cut short")
        self.position += count
        return self.data[self.position - count : self.position]
