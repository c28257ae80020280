"""Actors, players, the world, RPC, relevancy and priority."""

from tickwire.replication.events import Despawned, Joined, PlayerJoined, PlayerLeft, Received, Spawned
from tickwire.replication.inbound.replica import Replica
from tickwire.replication.model.actor import Actor, Role
from tickwire.replication.model.calls import on_change, rpc
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.net import Net
from tickwire.replication.model.player import Player
from tickwire.replication.model.spec import Relevancy
from tickwire.replication.outbound.outlet import Outlet
from tickwire.replication.service import Replication
from tickwire.replication.storage.columns import Columns
from tickwire.replication.world import Timer, World
from tickwire.session.reply import Reply, RequestFailed

__all__ = [
    "Actor",
    "Catalog",
    "Columns",
    "Despawned",
    "Joined",
    "Net",
    "Outlet",
    "Player",
    "PlayerJoined",
    "PlayerLeft",
    "Received",
    "Relevancy",
    "Replica",
    "Replication",
    "Reply",
    "RequestFailed",
    "Role",
    "Spawned",
    "Timer",
    "World",
    "on_change",
    "rpc",
]
