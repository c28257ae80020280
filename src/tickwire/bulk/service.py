"""The bulk channel as a service."""

from dataclasses import dataclass
from typing import Any

from tickwire.bulk.client import BulkClient
from tickwire.bulk.entrance import BulkEntrance
from tickwire.bulk.server import BulkServer
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.wire import CHUNKS, NOTES
from tickwire.session import ClientSession, ServerSession, Service


@dataclass(frozen=True, kw_only=True)
class Bulk(BulkSettings, Service[BulkServer, BulkClient]):
    """Declare it on the game: `services=[Bulk()]`. From then on, large reliable messages use it unasked."""

    name = "bulk"
    channels = (NOTES, CHUNKS)

    def describe(self) -> dict[str, Any]:
        return {"chunk_bytes": self.chunk_bytes, "heartbeat_s": float(self.heartbeat_s)}

    def server(self, session: ServerSession) -> BulkServer:
        entrance = session.endpoint.entrance.halves.find(Bulk) if session.code else None
        return BulkServer(self, session, entrance)

    def entrance(self, session: ServerSession) -> BulkEntrance:
        return BulkEntrance(self, session)

    def client(self, session: ClientSession) -> BulkClient:
        return BulkClient(self, session)
