"""Beacons: a light connection that reads status, makes the game's own requests and reserves seats, without joining."""

from tickwire.beacon.client import BeaconClient
from tickwire.beacon.requests import Request
from tickwire.beacon.server import BeaconServer
from tickwire.beacon.service import Beacon
from tickwire.beacon.wire import NoRoom, Party, Reservation, Status

__all__ = ["Beacon", "BeaconClient", "BeaconServer", "NoRoom", "Party", "Request", "Reservation", "Status"]
