"""A TCP side channel for snapshots and other large payloads, so that they never choke the game link.

Each peer has a `Link`: an outbox, an inbox, and two ways between them, the socket and the main link. A payload is cut
into chunks that may take either way, and stays in the outbox until the receiver confirms it. So a lost socket or an
outage delays a payload and never loses it. It ends early only when it is cancelled, superseded or refused, or when the
peer goes on answering on the main link without confirming it.
"""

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
