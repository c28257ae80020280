"""Puts a recording on the disk, a transaction at a time, without making a tick wait."""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tickwire.background import Background
from tickwire.logs import get_logger
from tickwire.replay.disk import Disk
from tickwire.replay.file import uri_of
from tickwire.replay.format import APPLICATION_ID, TABLES, VERSION, Block, Header, ReplayError, seal
from tickwire.transport import secrecy

log = get_logger()
MAX_BACKLOG_BYTES = 64 << 20
MAX_SHARED_BACKLOG_BYTES, FAIR_BACKLOG_BYTES = 256 << 20, 128 << 10
"""While all the matches together have more than the first waiting, those that have more than the second stop."""
LOCK_PATIENCE_S = 10.0
PAGE_BYTES = 4096
Row = tuple[str, tuple[int, Any, Any]]
"""The name of a table of three columns, and a row for it."""


class Writer:
    """After its first failure it writes nothing more, so the file is always the start of the match, with no holes.

    With a `Disk` it is one of a thousand. It then leaves even the tables of a new file to that disk's threads, and
    holds no descriptor between transactions.
    """

    def __init__(self, header: Header, max_bytes: int | None, live: bool, disk: Disk | None = None) -> None:
        """`live` is False on virtual time, where there is no tick to protect and nothing worth a disk sync."""
        self.path: Path | None = None
        self._absolute_path = Path()
        self.error: str | None = None
        self.is_wanted = True
        """If not, the file is removed when it is finished."""
        self.size_bytes = self.saved_tick = 0
        self.header, self._max_bytes, self._live, self._disk = header, max_bytes, live, disk
        self._backlog: list[tuple[Block | None, list[Row]]] = []
        self._backlog_bytes = self._unwritten_bytes = 0
        """With, and without, what is being written just now."""
        self._lock = threading.Lock()
        self._owns_file = False
        self._database: sqlite3.Connection | None = None
        # Going on after an error, such as running out of memory, would leave a hole.
        self.background = Background(
            "tickwire-replay", lambda error: self.fail(repr(error)), live, None if disk is None else disk.lane()
        )

    def open_later(self, choose: Callable[[], Path], overwrite: bool) -> None:
        """Even making an empty file can take a second on a busy disk. A failure becomes the `error`."""

        def job() -> None:
            try:
                self._take(choose(), overwrite)
            except ReplayError as error:
                self.fail(str(error))
            self._transact(self._create)

        self.background.submit(job)

    def _take(self, path: Path, overwrite: bool) -> None:
        self.path, self._absolute_path = path, path.absolute()
        _claim(path, overwrite)
        self._owns_file = True

    def open(self, path: Path, overwrite: bool) -> None:
        self._take(path, overwrite)
        if self._disk is not None:
            self.background.submit(self._transact, self._create)
            return
        try:
            self._create(self._connect())
        except sqlite3.Error as error:
            self._release()
            raise ReplayError(f"cannot record to {path}: {error}") from None

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            # A rollback journal, not WAL: after a crash, the one file is the whole recording.
            uri = uri_of(self._absolute_path, "rw")
            self._database = sqlite3.connect(uri, timeout=LOCK_PATIENCE_S, check_same_thread=False, uri=True)
            self._database.executescript(
                f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA synchronous = {'FULL' if self._live else 'OFF'}"
            )
            if self._max_bytes is not None:
                self._database.execute(f"PRAGMA max_page_count = {min(self._max_bytes // PAGE_BYTES, 2**31 - 2)}")
        if sys.platform == "win32":
            # On Unix, SQLite gives each transaction's journal the file's permissions. Here it takes over an empty one.
            with suppress(OSError):
                os.close(secrecy.open_private(self._journal, os.O_WRONLY | os.O_CREAT))
        return self._database

    @property
    def _journal(self) -> Path:
        return Path(f"{self._absolute_path}-journal")

    def _disconnect(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def _create(self, database: sqlite3.Connection) -> None:
        database.executescript(
            f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; {TABLES}"
        )
        database.execute("INSERT INTO header VALUES (?, 0)", (seal(self.header),))
        database.commit()

    def append(self, block: Block | None, rows: list[Row], size_bytes: int) -> None:
        with self._lock:
            waiting, self._backlog_bytes = self._backlog_bytes, self._backlog_bytes + size_bytes
            self._backlog.append((block, rows))
            is_first = len(self._backlog) == 1
            self._unwritten_bytes += size_bytes
        is_crowded = self._disk is not None and self._disk.backlog_bytes > MAX_SHARED_BACKLOG_BYTES
        if waiting > (FAIR_BACKLOG_BYTES if is_crowded else MAX_BACKLOG_BYTES):
            self.fail(f"the disk is too slow, and {waiting / (1 << 20):.1f} MiB are waiting for it")
        if self._disk is not None:
            self._disk.add_backlog(size_bytes)
        if is_first:
            self.background.submit(self._write_backlog)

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
            log.error("the recording to %s has stopped, and the match goes on: %s", self.path or "a file", why)
            if self._disk is not None:
                self._disk.count_failure()

    def _write_backlog(self) -> None:
        """Among many files, a disk that has fallen behind catches up by syncing once for several blocks."""
        with self._lock:
            backlog, self._backlog = self._backlog, []
            size_bytes, self._unwritten_bytes = self._unwritten_bytes, 0
        try:
            for batch in [[each] for each in backlog] if self._disk is None else [backlog]:
                self._write([block for block, _ in batch if block], [row for _, rows in batch for row in rows])
        finally:
            with self._lock:
                self._backlog_bytes -= size_bytes
            if self._disk is not None:
                self._disk.add_backlog(-size_bytes)

    def _write(self, blocks: list[Block], rows: list[Row]) -> None:
        sealed = [(block.first_tick, block.last_tick, block.checkpoint is not None, seal(block)) for block in blocks]

        def insert(database: sqlite3.Connection) -> None:
            for table, row in rows:
                database.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", row)
            database.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?)", sealed)

        if self._transact(insert) and blocks:
            self.size_bytes += sum(len(data) for *_, data in sealed)
            self.saved_tick = blocks[-1].last_tick

    def _transact(self, work: Callable[[sqlite3.Connection], object]) -> bool:
        if self.error is not None or not self._owns_file:
            return False
        try:
            with self._connect() as database:
                work(database)
        except sqlite3.Error as error:
            self.fail(self._explain(error))
        finally:
            if self._disk is not None:
                self._disconnect()
        return self.error is None

    def _explain(self, error: sqlite3.Error) -> str:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_FULL:
            return str(error)
        limit = "" if self._max_bytes is None else f", or the file has reached max_bytes={self._max_bytes}"
        return f"the disk is full{limit}"

    def _finish(self) -> None:
        self._transact(lambda database: database.execute("UPDATE header SET complete = 1"))
        self._release()

    def _release(self) -> None:
        self._disconnect()
        with suppress(OSError):
            if self._owns_file and not self._journal.stat().st_size:  # The last transaction wrote nothing.
                self._journal.unlink()
        # An empty one would only stand in the way of the next try.
        if self._owns_file and not (self.saved_tick and self.is_wanted):
            with suppress(OSError):
                self._absolute_path.unlink()
        self._owns_file = False


def _claim(path: Path, overwrite: bool) -> None:
    """Make an empty file for its owner alone, in a way that two recorders cannot both win.

    A replay holds settings and hidden fields. An old file is removed, not emptied, since others may have it open.
    """
    try:
        if path.exists() and not path.is_file():
            raise ReplayError(f"cannot record to {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}")
        if overwrite:
            path.unlink(missing_ok=True)
        os.close(secrecy.open_private(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        raise ReplayError(
            f"{path} already exists; choose another name, or ask to overwrite it (overwrite=True, or --overwrite)"
        ) from None
    except FileNotFoundError:
        raise ReplayError(f"cannot record to {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise ReplayError(f"cannot record to {path}: {error.strerror}") from None
