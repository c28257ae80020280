"""The file that holds a server's save. It is only ever replaced whole, and by one server."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path

from tickwire.errors import SaveError
from tickwire.hosting.busy_files import patiently
from tickwire.transport import secrecy


class SaveFile:
    def __init__(self, name: str) -> None:
        """It is this server's until `close`, or until the process ends in any way."""
        self.name = name
        self._path = path = Path(os.path.realpath(name))  # A link stays a link, and shares its target's lock.
        self._draft = path.parent / f".{path.name}.tmp"
        try:
            if path.exists() and not (path.is_file() and os.access(path, os.R_OK | os.W_OK)):
                raise SaveError(f"cannot save to {name}: it is not a file that this user may read and write")
            # The save itself cannot be locked, since each write makes a new file. Removing this one would race.
            self._lock = open(path.parent / f".{path.name}.lock", "ab", opener=secrecy.open_private)  # noqa: SIM115
        except OSError as error:
            raise SaveError(f"cannot save to {name}: {error.strerror}") from None
        try:
            _lock(self._lock.fileno())
        except OSError as error:
            self._lock.close()
            if isinstance(error, (BlockingIOError, PermissionError)):
                raise SaveError(f"{name} is in use by another server; give each its own save") from None
            raise SaveError(f"cannot lock the save {name}: {error.strerror}") from None

    def read(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SaveError(f"cannot read the save {self.name}: {error.strerror}") from None

    def write(self, data: bytes) -> None:
        try:
            self._draft.unlink(missing_ok=True)  # Left by a kill.
            with open(self._draft, "xb", opener=secrecy.open_private) as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
            patiently(self._draft.replace, self._path)
        except OSError as error:
            with contextlib.suppress(OSError):
                self._draft.unlink()
            raise SaveError(f"cannot write the file: {error.strerror}") from None
        with contextlib.suppress(OSError):  # Windows, and some file systems, cannot sync a folder.
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        self._lock.close()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
