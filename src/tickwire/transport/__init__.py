"""Sockets, the in-memory network, and the emulator that makes either of them bad."""

from tickwire.transport.base import Address, Transport
from tickwire.transport.emulator import Conditions
from tickwire.transport.memory import Hub, MemoryPlatform
from tickwire.transport.network import Network
from tickwire.transport.platform import Platform, SystemPlatform
from tickwire.transport.stream import Frame, Listener, Stream
from tickwire.transport.url import Url

__all__ = [
    "Address",
    "Conditions",
    "Frame",
    "Hub",
    "Listener",
    "MemoryPlatform",
    "Network",
    "Platform",
    "Stream",
    "SystemPlatform",
    "Transport",
    "Url",
]
