"""One connection as a pure state machine: handshake, encryption, acks, channels, fragments and pacing."""

from tickwire.protocol.channel import Allowance, Channel, Mailroom
from tickwire.protocol.channels import Channels
from tickwire.protocol.connection import Connection
from tickwire.protocol.handshake import Agreement, ClientHandshake, Init, ServerHandshake, WrongKeyError
from tickwire.protocol.noise import KeyPair
from tickwire.protocol.path import Path
from tickwire.protocol.reasons import Cause, Reason
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.reliable import BacklogError, Carrier, ReliableChannel
from tickwire.protocol.spec import ChannelSpec, Delivery, Priority
from tickwire.protocol.unreliable import TrackedChannel

__all__ = [
    "Agreement",
    "Allowance",
    "BacklogError",
    "Carrier",
    "Cause",
    "Channel",
    "ChannelSpec",
    "Channels",
    "ClientHandshake",
    "Connection",
    "Delivery",
    "Init",
    "KeyPair",
    "Mailroom",
    "Path",
    "Priority",
    "Reason",
    "Receipt",
    "ReliableChannel",
    "ServerHandshake",
    "TrackedChannel",
    "WrongKeyError",
]
