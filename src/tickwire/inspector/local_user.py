"""Whose program is at the other end of a loopback connection. Linux lists every socket with its user, in /proc/net."""

from __future__ import annotations

import contextlib
import os
import socket
import struct
import sys
from pathlib import Path

_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")


def can_tell() -> bool:
    if sys.platform != "linux":  # On Windows, any user may make a folder of that name.
        return False
    with contextlib.suppress(OSError), open(_TABLES[0]) as table:
        table.readline()
        return bool(table.readline())  # The caller's own listener at least, unless the table is only a pretence.
    return False


def is_own(connection: socket.socket) -> bool:
    """Whether it is from this process's user, or from root, who can read the process's memory anyway."""
    theirs, ours = _spellings(*connection.getpeername()[:2]), _spellings(*connection.getsockname()[:2])
    for path in _TABLES:
        with contextlib.suppress(OSError), open(path) as table:
            for _, local, remote, _, _, _, _, user, _, inode, *_ in map(str.split, table):
                # A socket that its program has closed has no inode, and is listed as root's.
                if local in theirs and remote in ours and inode != "0":
                    return sys.platform != "win32" and int(user) in (0, os.geteuid())
    return False


def _spellings(host: str, port: int) -> list[str]:
    """As the tables have it: 32-bit words in the machine's byte order. An IPv6 socket may dial an IPv4 address."""
    if ":" in host:
        addresses = [socket.inet_pton(socket.AF_INET6, host)]
    else:
        addresses = [socket.inet_aton(host), socket.inet_pton(socket.AF_INET6, f"::ffff:{host}")]
    return ["".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", each)) + f":{port:04X}" for each in addresses]
