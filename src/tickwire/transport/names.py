"""Looking up a host's name. The system may take many seconds over it, so only a listener's start waits for it."""

from __future__ import annotations

import socket
import threading
from collections.abc import Sequence
from typing import Any

from tickwire.errors import TransportError
from tickwire.transport.hosts import ip_of

SocketAddress = tuple[Any, ...]
"""As `socket` takes it: an IP address and a port, and for IPv6 also the flow and the scope."""
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Lookup:
    """It never blocks. An IP address and `localhost` are done at once, and any other name on a thread of its own."""

    def __init__(self, host: str, port: int) -> None:
        self.addresses: list[SocketAddress] | None = None
        """None until it is done. Then all that were found, which may be none."""
        self.fault = ""
        """Why there are none."""
        self._host, self._port = host, port
        self._thread: threading.Thread | None = None
        self.is_immediate = host == "localhost" or ip_of(host) is not None
        if host == "localhost":
            # Tokens go to this name unproved, so no name server may say where it is (RFC 6761, section 6.3).
            self._find(list(_LOOPBACK.values()), socket.AI_NUMERICHOST)
        elif self.is_immediate:
            self._find([host], socket.AI_NUMERICHOST)
        else:
            # A daemon, because a lookup cannot be cancelled and must not keep the program from ending.
            thread = threading.Thread(None, self._find, "tickwire lookup", ([host], 0), daemon=True)
            try:
                thread.start()
                self._thread = thread
            except RuntimeError as error:
                self.fault, self.addresses = f"cannot look up the host {host}: {error}", []

    def _find(self, hosts: Sequence[str], flags: int) -> None:
        found: list[SocketAddress] = []
        cause = "it has no address"
        for host in hosts:
            try:
                found += [entry[4] for entry in socket.getaddrinfo(host, self._port, 0, socket.SOCK_DGRAM, 0, flags)]
            except (OSError, ValueError) as error:  # A name that is not well formed raises UnicodeError.
                cause = getattr(error, "strerror", None) or str(error)
        self.fault = "" if found else f"cannot find the host {self._host}: {cause}"
        # IPv4 comes first, so that a server and a client that are given one name agree. This is set last.
        self.addresses = sorted(dict.fromkeys(found), key=lambda address: ":" in address[0])

    def wait(self) -> SocketAddress:
        """Block until it is done, and return the first address. Raises `TransportError` if there is none."""
        if self._thread is not None:
            self._thread.join()
        if not self.addresses:
            raise TransportError(self.fault)
        return self.addresses[0]


def family_of(address: SocketAddress) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address[0] else socket.AF_INET


def dialable(address: SocketAddress) -> SocketAddress:
    """A server's own address may name every interface. To a client, that means this machine."""
    return (_LOOPBACK.get(address[0], address[0]), *address[1:])
