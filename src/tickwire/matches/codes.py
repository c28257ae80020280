"""The codes by which players name a match."""

import unicodedata
from collections.abc import Callable

ALPHABET = "34679CDFHJKMNPRTVWXY"
"""No two look alike, and without vowels they spell no words."""
LENGTH = 8
"""That makes 25 billion codes."""


def new_code(entropy: Callable[[int], bytes]) -> str:
    number = int.from_bytes(entropy(16))
    return "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(LENGTH))


def tidied(typed: str) -> str:
    """Without what typing, or a chat program, adds: case, spaces, dashes, quotes and the like."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).upper()
