"""Names the first place at which two descriptions differ, in the words of the declarations."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from tickwire.errors import TickwireError
from tickwire.schema import notation
from tickwire.schema.links import Description

# Levels of a description that say nothing to the reader of an error.
_TRANSPARENT = ("fields", "actors", "services", "replication")
_MOST_CHARACTERS = 80
_MALFORMED = TickwireError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError
"""What reading a description can raise. The server's may be anything."""

Path = tuple[str, ...]


def first_difference(server: Any, client: Any) -> str | None:
    """Such as `Ship.health.max is 100 on the server and 150 on the client`.

    Defaults come last. They are described in their wire form, which also changes with a step or an enum's members.
    """
    return next(_in_shape(server, client, ()), None) or next(_in_defaults(server, client, (), ()), None)


def _in_shape(server: Any, client: Any, path: Path) -> Iterator[str]:
    if _is_type(server) and _is_type(client):
        if (theirs := _written(server)) != (ours := _written(client)):
            yield _contrast(path, theirs, ours)
        # By their names first, since the numbers may be only positions.
        members = [list(side["members"]) for side in (server, client) if isinstance(side.get("members"), dict)]
        if len(members) == 2 and members[0] != members[1]:
            yield _contrast((*path, "members"), *map(_written, members))
        server, client = ({key: side[key] for key in side if key != "default"} for side in (server, client))
        for key in (*server, *client):
            if key not in server or key not in client:
                shown = [_written(side[key]) if key in side else "not set" for side in (server, client)]
                if key not in ("linked", "zero"):  # These follow from the structs inside, which say more.
                    yield _contrast((*path, key), *shown)
    if isinstance(server, list) and isinstance(client, list) and len(server) == len(client):
        server, client = _by_label(server, client)
    if not (isinstance(server, dict) and isinstance(client, dict)):
        if server != client or {type(server), type(client)} == {int, float}:  # A fingerprint tells 1 from 1.0.
            yield _contrast(path, _written(server), _written(client))
        return
    for key in (*server, *(key for key in client if key not in server)):
        if key in server and key in client:
            yield from _in_shape(server[key], client[key], (*path, key))
        else:
            yield f"{_name((*path, key))} is only on the {'server' if key in server else 'client'}"
    if list(server) != list(client):
        yield f"{_name(path)} is in the order {list(server)} on the server and {list(client)} on the client"


def _in_defaults(server: Any, client: Any, path: Path, links: Sequence[Description]) -> Iterator[str]:
    """The two have the same shape. A struct's fields come first, since its own default is made of theirs."""
    if isinstance(client, list):
        server, client = _by_label(server, client)
    if not isinstance(client, dict):
        return
    is_type = _is_type(client)
    links = notation.linked_structs(client, links) if is_type else links
    for key in client:
        if not (is_type and key == "default"):
            yield from _in_defaults(server[key], client[key], (*path, key), links)
    if is_type and server.get("default") != client.get("default"):
        yield _contrast((*path, "default"), _default(server, links), _default(client, links))


def _is_type(part: Any) -> bool:
    """A table of fields may have one that is named `type`, but that holds a description."""
    return isinstance(part, dict) and isinstance(part.get("type"), str)


def _by_label(server: list[Any], client: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Structs go by their names, and other items by their positions."""
    labels = [item.get("name") if _is_type(item) else None for item in client]
    if None in labels or len(set(labels)) < len(labels):
        labels = [str(position) for position in range(len(client))]
    return dict(zip(map(str, labels), server, strict=True)), dict(zip(map(str, labels), client, strict=True))


def _written(part: Any) -> str:
    try:
        if isinstance(part, list):
            return f"[{', '.join(map(_written, part))}]"
        return notation.annotation(part) if _is_type(part) else repr(part)
    except _MALFORMED:
        return "unreadable"


def _default(type: Description, links: Sequence[Description]) -> str:
    try:
        # A description leaves out both a zero and what a factory makes.
        return notation.default(type, links) + ("" if "default" in type else " (or a default_factory)")
    except _MALFORMED:
        return "unreadable"


def _name(path: Path) -> str:
    return ".".join(str(part) for part in path if part not in _TRANSPARENT) or "the game"


def _contrast(path: Path, theirs: str, ours: str) -> str:
    """Long ones are cut to the part where they begin to differ."""
    shared = sum(takewhile(bool, map(operator.eq, theirs, ours)))
    start = 0 if shared < _MOST_CHARACTERS * 3 // 4 else shared - _MOST_CHARACTERS // 2
    end = start + _MOST_CHARACTERS
    theirs, ours = (f"{'...' * bool(start)}{text[start:end]}{'...' * (len(text) > end)}" for text in (theirs, ours))
    return f"{_name(path)} is {theirs} on the server and {ours} on the client"
