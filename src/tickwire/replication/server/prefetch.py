"""Cache prefetching: all of it.

Little of what a tick touches is still in the processor's cache from the last one, and the loops that go from actor to
actor jump about in memory, so each actor would cost several waits, one after the other. Each function here starts the
loads that its caller will need a few actors later, and returns at once. So the waits overlap.

On `benchmarks.tick`, with 10,000 actors, the server's tick takes 15% to 50% longer without these, and a client's 30% to
80% longer. Most of the server's gain is from `prefetch_versions` and `prefetch_row`. Measure before adding one: in the
grid, in the search for spawns and ahead of a client's turn, prefetching gained 4% at most.

A prefetch changes no result. Compiled kernels get the bodies from `prefetch.pxd`; interpreted, there is nothing to do.
"""

from __future__ import annotations

from tickwire.replication.server.registry import Registry
from tickwire.replication.structs import Holding, Node
from tickwire.world.storage.history import History
from tickwire.world.storage.table import Table

AHEAD = 8
"""By how many actors prefetching leads the work, in loops that do both."""


def prefetch_row(table: Table, row: int, entry: int) -> None:
    """For capture: a row's values, and the entry of the history that they will go to."""


def prefetch_actor(registry: Registry, nodes: list[Node], index: int) -> None:
    """For sharing: what decides the baseline of an actor's shared record."""


def prefetch_versions(history: History, entry: int, base_entry: int) -> None:
    """For the encoder: the two versions that a record is the difference of."""


def prefetch_due(holdings: list[Holding], slot: int, nodes: list[Node], index: int) -> None:
    """For the scan: what a client holds of an actor, and the shared record that it may be sent."""


def prefetch_acked(holdings: list[Holding], cargo: list[int], start: int, end: int, slot_mask: int) -> None:
    """For the ledger: what a client holds of each actor in a datagram that has arrived."""


def prefetch_received(history: History, place: int, distance: int) -> None:
    """For a client's mirror: the next version, the last two, and the baseline if the actor changes in every tick."""
