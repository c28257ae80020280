"""The start of a match's code is the number of its process, written in the alphabet of codes."""

from tickwire import codes

MAX_OWN_LENGTH = 3
"""Of the fleet's own `code_prefix`, which comes first. That leaves room for three million processes."""
_BASE = len(codes.ALPHABET)


def prefix_of(serial: int) -> str:
    higher, digit = divmod(serial, _BASE)
    return (prefix_of(higher) if higher else "") + codes.ALPHABET[digit]


def serial_in(code: str, own_prefix: str) -> int | None:
    """None if no process of the fleet could have made this code."""
    digits = code[len(own_prefix) : -codes.LENGTH]
    if not (digits and code.startswith(own_prefix) and set(code) <= set(codes.ALPHABET)):
        return None
    serial = 0
    for digit in digits:
        serial = serial * _BASE + codes.ALPHABET.index(digit)
    return serial if prefix_of(serial) == digits else None
