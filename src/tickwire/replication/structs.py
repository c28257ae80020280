"""Fields that are used together, and so lie together in memory. Compiled kernels get C structs from `structs.pxd`.

Take one out of its array with `holding_at` and the like: in C, `array[position]` would be a copy.
"""

from dataclasses import dataclass
from operator import getitem

from tickwire.native import Store, extended


@dataclass(slots=True)
class Holding:
    """What one client has of one actor."""

    sent: int = 0
    """The version sent last."""
    acked: int = 0
    """The newest version acknowledged, or -1."""
    since: int = 0
    """Acks count only for what was sent from this tick on."""
    held: int = 0
    """Bit n says that version `acked - n` was acknowledged."""
    view: int = 0
    """Where the registry's `masks` has the parts that the client is sent."""


@dataclass(slots=True)
class Node:
    """A record of an actor's newest version, in the encoder's arena."""

    version: int = 0
    baseline: int = 0
    """For the whole state, -1 less the mask of the parts to keep."""
    mask: int = 0
    made_at: int = 0
    kind: int = 0
    start: int = 0
    """Its first word in the arena."""
    bits: int = 0
    copies: int = 0
    index: int = 0
    entry: int = 0
    base_entry: int = 0
    """Where the history has the version and the baseline."""
    recent: int = 0
    """In a shared node, bit n says that the actor changed at `made_at - n`."""


@dataclass(slots=True)
class Record:
    """A node or a rest mark on its way into an update for one client."""

    cargo: int = 0
    """What the ledger is to remember of it."""
    slot: int = 0
    kind: int = 0
    start: int = 0
    bits: int = 0


@dataclass(slots=True)
class Member:
    """An actor in the commons."""

    version: int = 0
    admitted_in: int = 0
    changed_in: int = 0
    stirred_in: int = 0
    """Issues: its first; its last with a new version; and its last with that or a rest mark."""
    recent: int = 0
    """Bit n says that it had a new version in the issue `changed_in - n`."""
    moved_at: int = 0
    """The tick of its last change, while a rest mark is still to come. Or 0."""
    id: int = 0
    index: int = 0
    plan: int = 0


def members(store: Store, count: int) -> list[Member]:
    return extended(store, "members", count, Member)


def new_member(array: list[Member], position: int) -> Member:
    array[position] = Member()
    return array[position]


def records(store: Store, count: int) -> list[Record]:
    return extended(store, "records", count, Record)


def holdings(store: Store, count: int) -> list[Holding]:
    return extended(store, "holdings", count, Holding)


def nodes(store: Store, count: int) -> list[Node]:
    return extended(store, "nodes", count, Node)


member_at = record_at = holding_at = node_at = getitem
