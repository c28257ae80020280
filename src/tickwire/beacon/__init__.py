"""Beacons: a light connection that reads status, makes the game's own requests and reserves seats, without joining.

Each match has a `BeaconServer`, whose ledger alone promises that match's seats. A `MatchServer` has one more beacon, at
its entrance. That one tells of the whole server, and passes each reservation on to a match. Tickets and keys start with
their match's code, so the entrance keeps no record of them.
"""

from tickwire.beacon.client import BeaconClient
from tickwire.beacon.requests import Request
from tickwire.beacon.server import BeaconServer
from tickwire.beacon.service import Beacon
from tickwire.beacon.wire import Listing, Load, NoRoom, Page, Party, Reservation, Status

__all__ = [
    "Beacon",
    "BeaconClient",
    "BeaconServer",
    "Listing",
    "Load",
    "NoRoom",
    "Page",
    "Party",
    "Request",
    "Reservation",
    "Status",
]
