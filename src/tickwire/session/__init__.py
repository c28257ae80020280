"""Login, seats, tickets, resume, the shared clock, and the seam that every feature plugs into.

A server is one `Endpoint`: sockets, a key, and a `Gate` that gives each datagram to its connection. Each connection
belongs to one `ServerSession` at a time, which is a match with its own seats, services and clock. It begins and ends in
the *entrance* session. A `Server` has only that one; at a `MatchServer`'s, an usher takes each login on to a match.

- A peer changes session only while it holds no seat. To move a player is to end their connection and expect a new one,
  so nothing that one match has sent can be taken for another's.
- Seats are freed between ticks, and sessions end between updates, so nothing vanishes under the game's feet.
"""

from tickwire.guard import Guard
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.rate import RateLimit
from tickwire.session.client import ClientSession
from tickwire.session.clock import Clock
from tickwire.session.credentials import Credentials
from tickwire.session.endpoint import Endpoint
from tickwire.session.events import ChildLeft, Disconnected, Event, MapLoaded, Moved, Queued, Reconnecting, Resumed
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.reply import Reply, RequestFailed
from tickwire.session.server import ServerSession
from tickwire.session.service import Blueprint, ClientHalf, ServerHalf, Service
from tickwire.session.stats import LinkStats, ServerStats
from tickwire.session.tickets import Tickets
from tickwire.session.wishes import NewMatch, QuickMatch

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
    "Endpoint",
    "Event",
    "Guard",
    "LinkStats",
    "Login",
    "MapLoaded",
    "Moved",
    "NewMatch",
    "Peer",
    "Priority",
    "Queued",
    "QuickMatch",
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
