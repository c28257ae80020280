"""Puts a recording on the disk, a transaction at a time, without making a tick wait."""

from __future__ import annotations

import os
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from tickwire.background import Background
from tickwire.logs import get_logger
from tickwire.replay.format import APPLICATION_ID, TABLES, VERSION, Block, Header, ReplayError, seal

log = get_logger()
MAX_BACKLOG_BYTES = 64 << 20
LOCK_PATIENCE_S = 10.0
PAGE_BYTES = 4096
Row = tuple[str, tuple[int, Any, Any]]
"""The name of a table of three columns, and a row for it."""


class Writer:
    """After its first failure it writes nothing more, so the file is always the start of the match, with no holes."""

    def __init__(self, path: Path, header: Header, overwrite: bool, max_bytes: int | None, live: bool) -> None:
        """`live` is False on virtual time, where there is no tick to protect and nothing worth a disk sync."""
        self.path = path
        self.error: str | None = None
        self.size_bytes = self.saved_tick = 0
        self._max_bytes = max_bytes
        self._backlog_bytes = 0
        self._lock = threading.Lock()
        _claim(path, overwrite)
        self._owns_file = True
        self._database: sqlite3.Connection | None = None
        try:
            self._create(header, live)
        except sqlite3.Error as error:
            self._release()
            raise ReplayError(f"cannot record to {path}: {error}") from None
        # Going on after an error, such as running out of memory, would leave a hole.
        self.background = Background("tickwire-replay", lambda error: self.fail(repr(error)), has_thread=live)

    def _create(self, header: Header, live: bool) -> None:
        # A rollback journal, not WAL: after a crash, the one file is the whole recording.
        database = sqlite3.connect(self.path.absolute(), timeout=LOCK_PATIENCE_S, check_same_thread=False)
        self._database = database
        database.executescript(
            f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA synchronous = {'FULL' if live else 'OFF'}; BEGIN;"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; {TABLES}"
        )
        database.execute("INSERT INTO header VALUES (?, 0)", (seal(header),))
        database.commit()
        if self._max_bytes is not None:
            database.execute(f"PRAGMA max_page_count = {min(self._max_bytes // PAGE_BYTES, 2**31 - 2)}")

    def append(self, block: Block | None, rows: list[Row], size_bytes: int) -> None:
        with self._lock:
            waiting, self._backlog_bytes = self._backlog_bytes, self._backlog_bytes + size_bytes
        if waiting > MAX_BACKLOG_BYTES:
            self.fail(f"the disk is too slow, and {waiting >> 20} MiB are waiting for it")
        self.background.submit(self._append, block, rows, size_bytes)

    def finish(self) -> None:
        self.background.submit(self._finish)
        self.background.close()

    def abandon(self) -> None:
        """Let go of a file that is about to be replaced."""
        self.background.wait()
        self._owns_file = False
        self._release()

    def fail(self, why: str) -> None:
        if self.error is None:
            self.error = why
            log.error("the recording to %s has stopped, and the match goes on: %s", self.path, why)

    def _append(self, block: Block | None, rows: list[Row], size_bytes: int) -> None:
        statements: list[tuple[str, tuple[Any, ...]]] = [
            (f"INSERT INTO {table} VALUES (?, ?, ?)", row) for table, row in rows
        ]
        data = b""
        if block is not None:
            data = seal(block)
            row = block.first_tick, block.last_tick, block.checkpoint is not None, data
            statements.append(("INSERT INTO blocks VALUES (?, ?, ?, ?)", row))
        if self._commit(statements) and block is not None:
            self.size_bytes += len(data)
            self.saved_tick = block.last_tick
        with self._lock:
            self._backlog_bytes -= size_bytes

    def _commit(self, statements: list[tuple[str, tuple[Any, ...]]]) -> bool:
        if self.error is not None or self._database is None:
            return False
        try:
            with self._database:
                for statement, values in statements:
                    self._database.execute(statement, values)
        except sqlite3.Error as error:
            self.fail(self._explain(error))
        return self.error is None

    def _explain(self, error: sqlite3.Error) -> str:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_FULL:
            return str(error)
        limit = "" if self._max_bytes is None else f", or the file has reached max_bytes={self._max_bytes}"
        return f"the disk is full{limit}"

    def _finish(self) -> None:
        self._commit([("UPDATE header SET complete = 1", ())])
        self._release()

    def _release(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
        if self._owns_file and not self.saved_tick:  # It would only stand in the way of the next try.
            with suppress(OSError):
                self.path.unlink()


def _claim(path: Path, overwrite: bool) -> None:
    """Make an empty file for its owner alone, in a way that two recorders cannot both win.

    A replay holds settings and hidden fields. An old file is removed, not emptied, since others may have it open.
    SQLite gives its journal the same permissions.
    """
    try:
        if path.exists() and not path.is_file():
            raise ReplayError(f"cannot record to {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}")
        if overwrite:
            path.unlink(missing_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        raise ReplayError(
            f"{path} already exists; choose another name, or ask to overwrite it (overwrite=True, or --overwrite)"
        ) from None
    except FileNotFoundError:
        raise ReplayError(f"cannot record to {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise ReplayError(f"cannot record to {path}: {error.strerror}") from None
