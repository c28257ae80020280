"""How deep a recursive value may go.

A struct's *level* counts it and the structs, tuples and collections around it in one field, argument or message. The
kinds of a recursive type are unrolled as values reach them, so each knows its level, and so does a list that is edited
in place deep inside a value.
"""

from contextvars import ContextVar

DEEPEST = 64
"""Whatever `Limits.nesting` says. Each level takes several frames of Python's stack, which has about 1,000."""

client_nesting: ContextVar[int | None] = ContextVar("client_nesting", default=None)
"""The server's `Limits.nesting` while it decodes what clients sent, and None where the sender is trusted."""


def too_deep(label: str, nesting: int) -> str:
    limit = f"the limit nesting={nesting}" if nesting < DEEPEST else f"{DEEPEST}, the most that nesting= can allow"
    return f"{label} is nested too deeply, over {limit}; keep a long chain in a list, and refer to items by index"
