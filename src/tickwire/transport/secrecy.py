"""What this process keeps from others: from the machine's other users, and from every folder that it serves.

The sets belong to the process and not to one server, because a server must not hand out its neighbour's secrets either.
`web.withheld` reads them.
"""

from __future__ import annotations

import contextlib
import os
import stat
import sys

from tickwire.logs import get_logger

if sys.platform == "win32":
    from tickwire.transport import windows_access

AnyPath = str | os.PathLike[str]
HEAD_BYTES = 64 * 1024
"""How much of a file is looked at."""
_SHORTEST_SECRET = 12
"""Less could be in any file by chance."""

paths: set[str] = set()
heads: set[bytes] = set()
"""Of the server's own files: where they are, and how they began, by which a copy is known."""
secrets: set[bytes] = set()

_log = get_logger("tickwire.transport")


def folded(data: bytes) -> bytes:
    """Lower case, without zeros or a byte-order mark, so that ASCII reads the same in each encoding of Unicode."""
    return data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").lower()


def keep(secret: str | bytes) -> None:
    """Serve no file that holds it. Bytes may be there as they are, or in hexadecimal."""
    forms = [secret.strip().encode(errors="replace")] if isinstance(secret, str) else [secret, secret.hex().encode()]
    secrets.update(form for form in map(folded, forms) if len(form) >= _SHORTEST_SECRET)


def keep_file(path: AnyPath) -> None:
    """Serve neither the file at this path, nor a copy of what it holds now."""
    paths.add(os.path.abspath(path))
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            heads.update(filter(None, [file.read(HEAD_BYTES)]))


def open_private(path: AnyPath, flags: int) -> int:
    """An `opener` for `open`, to write: a file that it makes is its owner's alone from the first moment."""
    if sys.platform == "win32":
        return windows_access.create_private(os.fspath(path), flags)
    return os.open(path, flags, 0o600)


def make_private(descriptor: int) -> None:
    """For a file that another program made, such as a shell."""
    if sys.platform == "win32":
        windows_access.make_private(windows_access.path_of(descriptor))
    else:
        os.fchmod(descriptor, 0o600)


def tighten(path: AnyPath) -> None:
    """Close a file that holds a secret to other users, or warn if that is not in this user's power.

    A file that is open to its group and to nobody else was made so on purpose, and stays.
    """
    try:
        mode = os.stat(path).st_mode
        if sys.platform == "win32":
            if not (stat.S_ISREG(mode) and windows_access.is_open_to_all(os.fspath(path))):
                return
            windows_access.make_private(os.fspath(path))
        else:
            if not (stat.S_ISREG(mode) and mode & stat.S_IRWXO):
                return
            os.chmod(path, mode & stat.S_IRWXU)
        _log.warning("%s holds a secret and was open to other users; it is now its owner's alone", path)
    except OSError as error:
        _log.warning("%s holds a secret, and cannot be closed to other users: %s", path, error.strerror)
