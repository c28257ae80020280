"""Keeps each client's store equal to its share of the server's.

On the server, a *viewer* stands for one client. In each tick, *capture* gives every actor that changed a new *version*
in its history. Each viewer then finds what it may see (its *interest*), spawns and despawns on the reliable *stream*,
and is sent a *record* for each actor that it is *owed*: the difference from a *baseline*, a version that it has
acknowledged. Its *ledger* has those versions. On a client, a `Replica` stores records and publishes the newest.
Actors that every client sees alike form the *commons*, whose datagrams are packed once for all its *followers*.

- What a viewer may not see is never written for it: no field, no actor, no id.
- A version reaches a client in one form only, because later records are differences from it.
- Each datagram is useful alone. If one is lost, the current value is sent, not the lost one.
- A client acknowledges a datagram only when it has stored every record in it.
- The game's code runs after a message has been stored, never in the middle of one.
"""

from tickwire.replication.client.replica import Replica
from tickwire.replication.events import Despawned, Joined, PlayerJoined, PlayerLeft, Spawned
from tickwire.replication.server.outlet import Outlet
from tickwire.replication.server.view import seat_of, view_of
from tickwire.replication.service import Replication

__all__ = [
    "Despawned",
    "Joined",
    "Outlet",
    "PlayerJoined",
    "PlayerLeft",
    "Replica",
    "Replication",
    "Spawned",
    "seat_of",
    "view_of",
]
