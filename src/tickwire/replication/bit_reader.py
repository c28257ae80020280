# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Unpacks numbers from bits. Bounds checks stay on here, because they are a peer's."""

from tickwire.errors import ProtocolError
from tickwire.replication.bits import DELTA_REACH, LOW_32, RAW, TWO_31, WIDTHS


class BitReader:
    def __init__(self, data: bytes, position: int) -> None:
        self.start(data, position, len(data))

    def start(self, data: bytes, position: int, end: int) -> None:
        self.data, self.position, self.size = data, position, end
        self.pending = self.pending_bits = 0
        self.was_raw = False
        """Whether the last change was the word itself."""

    def at_end(self) -> bool:
        """Every record starts with a count, which has a set bit, so trailing zeros are the end."""
        return self.position >= self.size and not self.pending

    def get(self, bits: int) -> int:
        """At most 32 bits."""
        if self.pending_bits < bits:
            self.refill(bits)
        value = self.pending
        self.pending >>= bits
        self.pending_bits -= bits
        return value - (self.pending << bits)

    def refill(self, bits: int) -> int:
        count = min((63 - self.pending_bits) >> 3, self.size - self.position)
        for position in range(self.position, self.position + count):
            byte = self.data[position]
            self.pending |= byte << self.pending_bits
            self.pending_bits += 8
        self.position += count
        if self.pending_bits < bits:
            raise ProtocolError("sent a record that is cut short")
        return count

    def get_wide(self, bits: int) -> int:
        if bits <= 32:
            return self.get(bits)
        low = self.get(32)
        return low | self.get(bits - 32) << 32

    def get_count(self) -> int:
        if self.pending & 1:  # The usual count, as bits that have not been read yet are zeros.
            self.pending >>= 1
            self.pending_bits -= 1
            return 1
        bits = 0
        top = 1
        while not self.get(1):
            bits += 1
            top <<= 1
            if bits > 48:
                raise ProtocolError("sent a count that is too large")
        return top + self.get_wide(bits)

    def get_change(self) -> int:
        size = self.get(3)
        self.was_raw = size == RAW
        if self.was_raw:
            low = self.get(32)
            return ((self.get(32) ^ TWO_31) - TWO_31) * (LOW_32 + 1) + low
        code = self.get(WIDTHS[size])
        return ((code >> 1) + (size > 0)) * (1 - 2 * (code & 1))

    def get_word(self, old: int) -> int:
        change = self.get_change()
        return change if self.was_raw else old + change * (-DELTA_REACH <= old <= DELTA_REACH)

    def get_bytes(self) -> bytes:
        size = self.get_count() - 1
        if size > self.size - self.position + (self.pending_bits >> 3):
            raise ProtocolError("sent a record that is cut short")
        data = bytearray(size)
        for position in range(size):
            data[position] = self.get(8)
        return bytes(data)
