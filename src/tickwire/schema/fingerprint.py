"""Telling whether two peers were built from the same declarations, and if not, where they differ."""

import json
from typing import Any

import xxhash

# Levels of a description that say nothing to the reader of an error.
_TRANSPARENT = ("fields", "actors", "services", "replication")


def canonical(description: dict[str, Any]) -> str:
    """A description as JSON. Order is kept, because position is what travels."""
    return json.dumps(description, separators=(",", ":"))


def fingerprint(description: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(canonical(description).encode())


def first_difference(server: Any, client: Any, path: tuple[str, ...] = ()) -> str | None:
    """Name the first place at which two descriptions differ, such as `Ship.health.max`."""

    def name(*more: str) -> str:
        return ".".join(part for part in (*path, *more) if part not in _TRANSPARENT) or "the game"

    if isinstance(server, list) and isinstance(client, list) and len(server) == len(client):
        server, client = ({str(position): item for position, item in enumerate(side)} for side in (server, client))
    if not (isinstance(server, dict) and isinstance(client, dict)):
        return (
            None if server == client else f"{name()} is {server!r:.80} on the server and {client!r:.80} on the client"
        )
    for key in (*server, *client):
        if key not in client or key not in server:
            return f"{name(key)} is only on the {'server' if key in server else 'client'}"
        if difference := first_difference(server[key], client[key], (*path, key)):
            return difference
    if list(server) != list(client):
        return f"{name()} is in the order {list(server)} on the server and {list(client)} on the client"
    return None
