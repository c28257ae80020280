# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Bit-packing, low bits first. Bounds checks stay on here, because the reader takes a peer's bytes."""

from tickwire.errors import ProtocolError
from tickwire.replication.storage.arrays import filled, grown, zeros

LOW_32 = 0xFFFFFFFF
TWO_31 = 0x80000000
DELTA_REACH = 1 << 61
"""Between words no larger than this, a difference cannot overflow."""
RAW = 7
WIDTHS = filled([0, 3, 5, 7, 10, 16, 32, 0], "i")
"""A changed word is a size class in 3 bits, then its difference in that many bits. Class 7 is the word itself."""
SMALL = 1024
CLASSES = filled([1] * 8 + [2] * 24 + [3] * 96 + [4] * 896, "i")


class BitWriter:
    def __init__(self) -> None:
        self.words = zeros(512, "I")
        self.view = memoryview(self.words).cast("B")
        self.capacity = 512
        self.count = 0
        self.pending = 0
        self.pending_bits = 0

    def reset(self) -> None:
        self.count = self.pending = self.pending_bits = 0

    def size_bits(self) -> int:
        return self.count * 32 + self.pending_bits

    def reserve(self, bits: int) -> None:
        """Call it before `put`, which does not check."""
        if self.count + bits // 32 + 4 > self.capacity:
            self.capacity = 2 * (self.count + bits // 32 + 4)
            self.words = grown(self.words, self.capacity)
            self.view = memoryview(self.words).cast("B")

    def put(self, value: int, bits: int) -> None:
        """At most 32 bits."""
        self.pending |= value << self.pending_bits
        self.pending_bits += bits
        if self.pending_bits >= 32:
            self.words[self.count] = self.pending & LOW_32
            self.count += 1
            self.pending >>= 32
            self.pending_bits -= 32

    def put_wide(self, value: int, bits: int) -> None:
        if bits > 32:
            self.put(value & LOW_32, 32)
            self.put(value >> 32, bits - 32)
        else:
            self.put(value, bits)

    def put_count(self, value: int) -> None:
        """1 or more, in Elias's gamma code: 1 takes one bit, 2 and 3 take three, and so on."""
        bits = 0
        top = 1
        while value >> bits > 1:
            bits += 1
            top <<= 1
        if bits < 16:
            self.put(top | (value - top) << (bits + 1), 2 * bits + 1)
        else:
            self.put_wide(top, bits + 1)
            self.put_wide(value - top, bits)

    def put_word(self, new: int, old: int) -> None:
        if new == old:
            self.put(0, 3)
            return
        if -DELTA_REACH <= new <= DELTA_REACH and -DELTA_REACH <= old <= DELTA_REACH:
            change = new - old
            code = 2 * abs(change) - 1 - (change > 0)
            if code <= 0xFFFF:
                size = CLASSES[code] if code < SMALL else 5
                self.put(size | code << 3, 3 + WIDTHS[size])
                return
            if code <= LOW_32:
                self.put(6, 3)
                self.put(code, 32)
                return
        self.put(RAW, 3)
        self.put(new & LOW_32, 32)
        self.put(new >> 32 & LOW_32, 32)

    def put_bytes(self, data: bytes) -> None:
        self.reserve(8 * len(data) + 128)
        self.put_count(len(data) + 1)
        for byte in data:
            self.put(byte, 8)

    def align(self) -> None:
        if self.pending_bits:
            self.put(0, 32 - self.pending_bits)

    def append(self, source: "BitWriter", start: int, bits: int) -> None:
        """Copy bits that begin at word `start` of `source`, and that were aligned after they were written."""
        while bits > 32:
            self.put(source.words[start], 32)
            start += 1
            bits -= 32
        self.put(source.words[start], bits)

    def put_record(self, gap: int, mark: int, mark_bits: int, source: "BitWriter", start: int, bits: int) -> None:
        """A count, a few bits and `append` in one call, since calls between kernels cannot be inlined."""
        self.put_count(gap)
        self.put(mark, mark_bits)
        self.append(source, start, bits)

    def take(self) -> bytes:
        size = (self.size_bits() + 7) // 8
        self.align()
        data = self.view[:size].tobytes()
        self.reset()
        return data


class BitReader:
    def __init__(self, data: bytes, position: int) -> None:
        self.data = data
        self.position = position
        self.size = len(data)
        self.pending = 0
        self.pending_bits = 0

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
        bits = 0
        top = 1
        while not self.get(1):
            bits += 1
            top <<= 1
            if bits > 48:
                raise ProtocolError("sent a count that is too large")
        return top + self.get_wide(bits)

    def get_word(self, old: int) -> int:
        size = self.get(3)
        if size == RAW:
            low = self.get(32)
            return ((self.get(32) ^ TWO_31) - TWO_31) * (LOW_32 + 1) + low
        if not size or not -DELTA_REACH <= old <= DELTA_REACH:
            self.get(WIDTHS[size])
            return old
        code = self.get(WIDTHS[size])
        return old + ((code >> 1) + 1) * (1 - 2 * (code & 1))

    def get_bytes(self) -> bytes:
        size = self.get_count() - 1
        if size > self.size - self.position + (self.pending_bits >> 3):
            raise ProtocolError("sent a record that is cut short")
        data = bytearray(size)
        for position in range(size):
            data[position] = self.get(8)
        return bytes(data)
