"""Replication as a service."""

from typing import Any

from tickwire.replication.client.half import ReplicationClient
from tickwire.replication.server.half import ReplicationServer
from tickwire.replication.wire import EVENTS, STATE, STREAM
from tickwire.session import ClientSession, ServerSession, Service
from tickwire.world.catalog import Catalog


class Replication(Service[ReplicationServer, ReplicationClient]):
    """Part of every game. Another service finds the world at `session.service(Replication).world`."""

    name = "replication"
    channels = (STATE, EVENTS, STREAM)

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def describe(self) -> dict[str, Any]:
        return self.catalog.describe()

    def server(self, session: ServerSession) -> ReplicationServer:
        return ReplicationServer(self.catalog, session)

    def client(self, session: ClientSession) -> ReplicationClient:
        return ReplicationClient(self.catalog, session)
