"""How numbers are packed into bits, low bits first: the constants that the reader and the writer share."""

from tickwire.replication.storage.arrays import filled

LOW_32 = 0xFFFFFFFF
TWO_31 = 0x80000000
DELTA_REACH = 1 << 61
"""Between words no larger than this, a difference cannot overflow."""
RAW = 7
WIDTHS = filled([0, 3, 5, 7, 10, 16, 32, 0], "i")
"""A changed word is a size class in 3 bits, then its difference in that many bits. Class 7 is the word itself."""
SMALL = 1024
CLASSES = filled([1] * 8 + [2] * 24 + [3] * 96 + [4] * 896, "i")
LOGARITHMS = filled([max(value.bit_length() - 1, 0) for value in range(SMALL)], "i")
