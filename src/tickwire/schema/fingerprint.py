"""Telling whether two peers were built from the same declarations."""

import json
from typing import Any

import xxhash


def canonical(description: dict[str, Any]) -> str:
    """A description as JSON. Order is kept, because position is what travels."""
    return json.dumps(description, separators=(",", ":"))


def fingerprint(description: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(canonical(description).encode())
