"""Cache prefetching: all of it. It is in this package because both the gate and replication call it.

Little of what a tick touches is still in the processor's cache from the last one. The loops that go from actor to
actor, or from peer to peer, jump about in memory, so each step would cost several waits, one after the other. Each
function here starts the loads that its caller will need a little later. So the waits overlap.

On `benchmarks.tick`, a tick takes this much longer without them:

    the server's loops over actors, with 10,000 or 100,000 of them      15% to 50%
    its loop over viewers, with 100 or 500 of them                      2% to 6%
    the gate's loops over peers, with 500 of them                       10%
    a client's loop over records                                        20% to 80%

The colder the cache, as on a shared machine, the more. Measure before adding one.

A prefetch changes no result. Compiled kernels get the bodies from `prefetch.pxd`; interpreted, there is nothing to do.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tickwire.protocol.connection import Connection
    from tickwire.replication.server.viewer import Viewer
    from tickwire.replication.structs import Holding, Node
    from tickwire.session.peer import Peer
    from tickwire.world.storage.arrays import Array
    from tickwire.world.storage.history import History
    from tickwire.world.storage.table import Table

AHEAD = 8
"""By how many actors prefetching leads the work, in loops that do both."""


def prefetch_row(table: Table, row: int, entry: int) -> None:
    """For capture: a row's values, and the entry of the history that they will go to."""


def prefetch_actor(
    index: int, nodes: list[Node], versions: Array[int], kinds: Array[int], places: Array[int], plans: Array[int]
) -> None:
    """For sharing: what decides the baseline of an actor's shared record."""


def prefetch_versions(history: History, entry: int, base_entry: int) -> None:
    """For the encoder: the two versions that a record is the difference of."""


def prefetch_viewers(viewers: list[Viewer], position: int) -> list[Viewer] | None:
    """For `prefetch_turns`: the next few viewers, which it returns at the positions where they are due."""
    return None


def prefetch_parts(ledger: object, interest: object, outlet: object, references: object) -> None:
    """For `prefetch_turns`: what a viewer's parts refer to."""


def prefetch_interest(observers: list[Any], points: list[float], player_ids: list[int]) -> None:
    """For `prefetch_turns`: who a viewer's players are, and where they looked from."""


def prefetch_members(owner: object) -> None:
    """For `prefetch_turns`: the first few objects that one refers to."""


def prefetch_budget(connection: Connection) -> None:
    """For `prefetch_turns`: what says how much a client may be sent."""


def prefetch_ledger(
    indices: list[int], flags: list[int], count: int, notes: list[int], first_note: int, end_note: int
) -> None:
    """For `prefetch_turns`, by way of a ledger: its slots, and both ends of its unconfirmed notes."""


def prefetch_shipment(cargo: list[int], start: int, end: int, following: object) -> None:
    """For a ledger: the records of the next shipment that it will settle, and the shipment after that."""


def prefetch_acked(holdings: list[Holding], cargo: list[int], start: int, end: int, slot_mask: int) -> None:
    """For a ledger: what a client holds of each actor in a datagram that has arrived."""


def prefetch_due(holdings: list[Holding], slot: int, nodes: list[Node], index: int) -> None:
    """For the scan: what a client holds of an actor, and the shared record that it may be sent."""


def prefetch_upcoming(holdings: list[Holding], slot: int) -> None:
    """For booking, which waits for no memory of its own: what the next viewer holds."""


def prefetch_ways(ways: Array[int], first: int, versions: Array[int], kinds: Array[int], index: int) -> None:
    """For a record that is not shared: where the encoder may have it from another client."""


def prefetch_cells(points: Array[float], indices: Array[int], first: int, end: int) -> None:
    """For the grid: the actors in a line of cells."""


def prefetch_slot(cells: list[int], home: int) -> None:
    """For an actor that is about to get a slot or lose one: its cell in the viewer's table."""


def prefetch_candidate(index: int, handles: list[Any], *arrays: Array[Any]) -> None:
    """For the search for spawns: what judging an actor and spawning it will read in the registry."""


def prefetch_received(table: Table, place: int, distance: int, shown: Array[int], received: Array[int]) -> None:
    """For a client's mirror: what storing and showing a version will touch.

    That takes in the last two versions, and the baseline if the actor changes in every tick.
    """


def prefetch_senders(peers: dict[bytes, Peer], arrivals: list[tuple[bytes, Any]], position: int, id_bytes: int) -> None:
    """For the gate: the connections that will read the next few datagrams."""


def prefetch_recipients(peers: list[Peer], position: int) -> None:
    """For the gate: the next few connections, and what they have queued."""
