"""Linux's calls for datagrams, with the least code around them. Compiled kernels get the bodies from the .pxd.

A relay that wakes for each datagram finds its caches cold, and the `socket` module's parsing and printing of addresses
then is a large part of its work. So for it an address is *packed*: a value that is only compared and
sent to. Each call is given a file both as an object and as its number, and uses one of them.
"""

from __future__ import annotations

import contextlib
import socket
from typing import Any

READ_BYTES = 2048
"""A longer datagram is cut off."""


def is_available() -> bool:
    """Whether `receive_many` and `send_run` may be called: only compiled, and on Linux."""
    return False


def receive_many(fileno: int, received: list[tuple[bytes, Any]]) -> bool:
    """Add a batch of datagrams and their sources, cutting up those that `UDP_GRO` joined. True if more may be waiting.

    An empty one is given as a zero byte. Raises `OSError`.
    """
    raise NotImplementedError


def send_run(fileno: int, datagrams: list[bytes], start: int, end: int, address: Any) -> None:
    """At most 64, of one size but for the last, in one call (`UDP_SEGMENT`). Raises `OSError`."""
    raise NotImplementedError


def pack(address: Any) -> object:
    return address


def unpack(packed: object) -> Any:
    return packed


def wait(epoll: Any, fileno: int, timeout_s: float) -> int:
    """The number of one file that is ready, or -1."""
    ready = epoll.poll(timeout_s, 1)
    return int(ready[0][0]) if ready else -1


def receive(sock: socket.socket, fileno: int) -> tuple[bytes, object] | None:
    """One datagram, and its packed source."""
    with contextlib.suppress(OSError):
        return sock.recvfrom(READ_BYTES)
    return None


def send(sock: socket.socket, fileno: int, datagram: bytes, packed: Any) -> None:
    """One that cannot be sent is lost, as it might be anywhere on the way."""
    with contextlib.suppress(OSError):
        sock.sendto(datagram, packed)
