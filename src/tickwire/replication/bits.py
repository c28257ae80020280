"""How numbers are packed into bits, low bits first: the constants that those who read and write share."""

from tickwire.world.storage.arrays import filled

LOW_32 = 0xFFFFFFFF
TWO_31 = 0x80000000
DELTA_REACH = 1 << 61
"""Between words no larger than this, a difference cannot overflow."""
RAW = 7
WIDTHS = filled([0, 3, 5, 7, 10, 16, 32, 0], "i")
"""A changed word is a size class in 3 bits, then its difference in that many bits. Class 7 is the word itself."""
CHANGES, REST, WHOLE = range(3)
"""The forms of a record."""
BATCH_RECORDS = 32
"""How many a client parses before it stores them."""
ONE = 1
"""A kernel's .pxd gives it 64 bits, which a literal has not."""
