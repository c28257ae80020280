"""The codes by which players name a match, or a host at a relay."""

import unicodedata

ALPHABET = "34679CDFHJKMNPRTVWXY"
"""No two look alike, and without vowels they spell no words."""
LENGTH = 8
"""That makes 25 billion codes."""


def code_from(randomness: bytes) -> str:
    number = int.from_bytes(randomness)
    return "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(LENGTH))


def tidied(typed: str) -> str:
    """Without what typing, or a chat program, adds: case, spaces, dashes, quotes and the like."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).upper()
