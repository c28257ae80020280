# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Packs numbers into bits."""

from tickwire import native
from tickwire.replication import structs
from tickwire.replication.bits import DELTA_REACH, LOW_32, RAW, WIDTHS
from tickwire.world.storage.arrays import filled
from tickwire.world.storage.history import History
from tickwire.world.storage.shape import Shape

SMALL = 1024
NEAR = SMALL // 2


def _change_code(change: int) -> int:
    code = 2 * abs(change) - 1 - (change > 0)
    size = min([size for size in range(1, RAW) if code.bit_length() <= WIDTHS[size]])
    return (size | code << 3) << 5 | 3 + WIDTHS[size] if change else 3


def _count_code(count: int) -> int:
    bits = max(count.bit_length() - 1, 0)
    return (2 * count + 1 - (2 << bits) << bits) << 5 | 2 * bits + 1


# The bits for each small number, above five that count them. Choosing by branches would be mispredicted.
CHANGE_CODES = filled([_change_code(change) for change in range(-NEAR, NEAR + 1)], "i")
COUNT_CODES = filled([_count_code(count) for count in range(SMALL)], "i")


class BitWriter:
    def __init__(self) -> None:
        self.store: native.Store = {}
        self.words = native.halves(self.store, "words", 512)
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
            self.words = native.halves(self.store, "words", self.capacity)

    def put(self, value: int, bits: int) -> None:
        """At most 32 bits."""
        pending, pending_bits = self.pending | value << self.pending_bits, self.pending_bits + bits
        # Stored whether or not the word is full, because a branch here would often be mispredicted.
        self.words[self.count] = pending & LOW_32
        self.count += pending_bits >> 5
        self.pending, self.pending_bits = pending >> (pending_bits & 32), pending_bits & 31

    def put_wide(self, value: int, bits: int) -> None:
        if bits > 32:
            self.put(value & LOW_32, 32)
            self.put(value >> 32, bits - 32)
        else:
            self.put(value, bits)

    def put_count(self, value: int) -> None:
        """1 or more, in Elias's gamma code: 1 takes one bit, 2 and 3 take three, and so on."""
        if value < SMALL:
            self.put(COUNT_CODES[value] >> 5, COUNT_CODES[value] & 31)
        else:
            self.put_large_count(value)

    def put_large_count(self, value: int) -> None:
        bits = 0
        top = 1
        while value >> bits > 1:
            bits += 1
            top <<= 1
        self.put_wide(top, bits + 1)
        self.put_wide(value - top, bits)

    def put_word(self, new: int, old: int) -> None:
        if -DELTA_REACH <= new <= DELTA_REACH and -DELTA_REACH <= old <= DELTA_REACH:
            change = new - old
            if -NEAR <= change <= NEAR:
                self.put(CHANGE_CODES[NEAR + change] >> 5, CHANGE_CODES[NEAR + change] & 31)
                return
            code = 2 * abs(change) - 1 - (change > 0)
            if code <= LOW_32:
                size = 5 if code <= 0xFFFF else 6
                self.put(size, 3)
                self.put(code, WIDTHS[size])
                return
        elif new == old:
            self.put(0, 3)
            return
        self.put(RAW, 3)
        self.put(new & LOW_32, 32)
        self.put(new >> 32 & LOW_32, 32)

    def put_changes(self, history: History, shape: Shape, new: int, old: int, mask: int) -> None:
        """`put_word` for each word of the parts in `mask`, of two versions that start at `new` and `old`."""
        for word in range(shape.word_count):
            if mask >> shape.part[word] & 1:
                self.put_word(history.words[new + word], history.words[old + word])

    def put_bytes(self, data: bytes) -> None:
        self.reserve(8 * len(data) + 128)
        self.put_count(len(data) + 1)
        for byte in data:
            self.put(byte, 8)

    def align(self, start: int) -> int:
        """Fill the last word with zeros. Return how many bits there were from word `start` on."""
        size = self.size_bits() - 32 * start
        self.put(0, -self.pending_bits & 31)
        return size

    def append(self, source: "BitWriter", start: int, bits: int) -> None:
        """Copy bits that begin at word `start` of `source`, and that were aligned after they were written."""
        while bits > 32:
            self.put(source.words[start], 32)
            start, bits = start + 1, bits - 32
        self.put(source.words[start], bits)

    def put_heading(self, first: int, second: int, mask: int, mask_bits: int) -> None:
        """A zero, two counts and a mask."""
        if first == 1:
            self.put(2, 2)
        else:
            self.put(0, 1)
            self.put_count(first)
        self.put_count(second)
        self.put_wide(mask, mask_bits)

    def put_records(
        self, source: "BitWriter", rows: list[structs.Record], first: int, end: int, class_bits: int, room_bits: int
    ) -> int:
        """Add records to an update until it has about `room_bits`, and return the position of the first left out.

        Each starts with the gap from the last slot and, in a game with several classes, a bit that says whether a new
        class number follows. The loop is here because calls between kernels cannot be inlined.
        """
        last_slot, last_kind = -1, 0
        # This is `put`, on locals that can stay in the processor's registers.
        words, count, pending, pending_bits = self.words, self.count, self.pending, self.pending_bits
        for position in range(first, end):
            slot, kind, bits = rows[position].slot, rows[position].kind, rows[position].bits
            if 32 * count + pending_bits + bits > room_bits:
                end = position
                break
            if slot - last_slot < SMALL and kind == last_kind:
                code = COUNT_CODES[slot - last_slot]
                pending, pending_bits = (
                    pending | code >> 5 << pending_bits,
                    pending_bits + (code & 31) + (class_bits > 0),
                )
                words[count] = pending & LOW_32
                count, pending, pending_bits = (
                    count + (pending_bits >> 5),
                    pending >> (pending_bits & 32),
                    pending_bits & 31,
                )
            else:
                self.count, self.pending, self.pending_bits = count, pending, pending_bits
                self.put_count(slot - last_slot)
                if kind != last_kind:
                    self.put(1 | kind << 1, 1 + class_bits)
                elif class_bits:
                    self.put(0, 1)
                count, pending, pending_bits = self.count, self.pending, self.pending_bits
            start = rows[position].start
            while bits > 32:
                word = source.words[start]
                pending |= word << pending_bits
                words[count] = pending & LOW_32
                count, pending, start, bits = count + 1, pending >> 32, start + 1, bits - 32
            word = source.words[start]
            pending, pending_bits = pending | word << pending_bits, pending_bits + bits
            words[count] = pending & LOW_32
            count, pending, pending_bits = (
                count + (pending_bits >> 5),
                pending >> (pending_bits & 32),
                pending_bits & 31,
            )
            last_slot, last_kind = slot, kind
        self.count, self.pending, self.pending_bits = count, pending, pending_bits
        return end

    def take(self) -> bytes:
        size = (self.align(0) + 7) // 8
        data = native.bytes_of(self.words, size)
        self.reset()
        return data
