"""Login, seats, tickets, resume, the shared clock, and the seam that every feature plugs into."""

from tickwire.guard import Guard
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.session.client import ClientSession
from tickwire.session.clock import Clock
from tickwire.session.credentials import Credentials
from tickwire.session.events import ChildLeft, Disconnected, Event, MapLoaded, Reconnecting, Resumed
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.rate import RateLimit
from tickwire.session.reply import Reply, RequestFailed
from tickwire.session.server import ServerSession
from tickwire.session.service import Blueprint, ClientHalf, ServerHalf, Service
from tickwire.session.stats import LinkStats, ServerStats
from tickwire.session.tickets import Tickets

__all__ = [
    "Blueprint",
    "ChannelSpec",
    "ChildLeft",
    "ClientHalf",
    "ClientSession",
    "Clock",
    "Credentials",
    "Delivery",
    "Disconnected",
    "Event",
    "Guard",
    "LinkStats",
    "Login",
    "MapLoaded",
    "Peer",
    "Priority",
    "RateLimit",
    "Reconnecting",
    "Reply",
    "RequestFailed",
    "Resumed",
    "Seat",
    "ServerHalf",
    "ServerSession",
    "ServerStats",
    "Service",
    "Tickets",
]
