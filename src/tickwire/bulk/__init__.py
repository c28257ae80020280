"""A TCP side channel for snapshots and other large payloads, so that they never choke the game link."""

from tickwire.bulk.arrivals import Block, Snapshot, Upload
from tickwire.bulk.client import BulkClient
from tickwire.bulk.errors import CorruptPayloadError, PayloadError
from tickwire.bulk.server import BulkServer
from tickwire.bulk.service import Bulk
from tickwire.bulk.status import Broadcast, Outcome, Route, Status, Transfer

__all__ = [
    "Block",
    "Broadcast",
    "Bulk",
    "BulkClient",
    "BulkServer",
    "CorruptPayloadError",
    "Outcome",
    "PayloadError",
    "Route",
    "Snapshot",
    "Status",
    "Transfer",
    "Upload",
]
