"""Bounds the values in a client's MessagePack before any is built.

One byte can stand for an empty list, which takes 64 in memory. So a message within its limit of bytes, which the bulk
channel compresses to a few kilobytes, could still take a gigabyte and stop the server for seconds.
"""

from tickwire.errors import LimitError, ProtocolError
from tickwire.limits import Limits

VALUES_PER_ITEM = 8
"""Room for the largest collection, of small structs."""

_SCALARS = {0xCA: 4, 0xCB: 8} | {0xCC + n: 1 << n % 4 for n in range(8)} | {0xD4 + n: 1 + (1 << n) for n in range(5)}
"""By first byte: how many more follow."""
_BLOBS = {first + n: (1 << n, first == 0xC7) for first in (0xC4, 0xC7, 0xD9) for n in range(3)}
"""By first byte: the size of the length, and whether a byte for the type follows it."""
_CONTAINERS = {0xDC: (2, 1), 0xDD: (4, 1), 0xDE: (2, 2), 0xDF: (4, 2)}
"""By first byte: the size of the length, and the values in each entry."""


def check_values(
    data: bytes, limits: Limits, start: int = 0, error: type[LimitError | ProtocolError] = ProtocolError
) -> int:
    """Return how many there are. The sender passes `LimitError`. Malformed data is left for the decoder to name."""
    most = most_values(limits)
    if (count := _count(data, start, most)) > most:
        raise error(too_many_values(limits))
    return count


def most_values(limits: Limits) -> int:
    return VALUES_PER_ITEM * limits.collection_items


def too_many_values(limits: Limits) -> str:
    return (
        f"a message to the server has more than {most_values(limits)} values, over the limit of {VALUES_PER_ITEM} "
        f"times collection_items={limits.collection_items}; send large data as bytes"
    )


def _count(data: bytes, position: int, most: int) -> int:
    """It stops once there are more than `most`."""
    declared = 1
    for passed in range(most + 1):
        if declared > most or passed == declared or position >= len(data):
            break
        first = data[position]
        position += 1
        if 0x80 <= first < 0xA0:
            declared += (first & 0x0F) * (2 if first < 0x90 else 1)
        elif 0xA0 <= first < 0xC0:
            position += first & 0x1F
        elif first in _SCALARS:
            position += _SCALARS[first]
        elif first in _BLOBS:
            size, is_typed = _BLOBS[first]
            position += size + is_typed + int.from_bytes(data[position : position + size], "big")
        elif first in _CONTAINERS:
            size, each = _CONTAINERS[first]
            declared += each * int.from_bytes(data[position : position + size], "big")
            position += size
    return declared
