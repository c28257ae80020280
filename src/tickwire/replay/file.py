"""Opens a replay file and hands out its rows. Whatever is wrong with it comes out as a `ReplayError`."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from tickwire.errors import ProtocolError, UsageError
from tickwire.replay.format import APPLICATION_ID, VERSION, Block, Header, ReplayError, unseal

T = TypeVar("T")
_SYMPTOMS = (
    ProtocolError,
    msgspec.DecodeError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def uri_of(path: Path, mode: str) -> str:
    """With every separator escaped, since SQLite would take the server of a UNC path for a host, and refuse it."""
    return f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"


class ReplayFile:
    """A file that is still being recorded is seen as it was when it was opened."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._database: sqlite3.Connection | None = None
        try:
            self._open()
            self._read_header()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        path = self.path
        try:
            if not path.is_file():
                raise ReplayError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
            if not path.stat().st_size:
                raise ReplayError(f"{path} is empty")
            try:
                application, self.version = self._identify("ro")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                    raise
                # The recorder was killed in the middle of a write, which has to be undone.
                application, self.version = self._identify("rw")
        except OSError as error:
            raise ReplayError(f"cannot read {path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise self._explain(error) from None
        if application != APPLICATION_ID:
            raise ReplayError(f"{path} is not a tickwire replay; it is another program's SQLite database")
        if not 1 <= self.version <= VERSION:
            advice = "; upgrade tickwire" if self.version > VERSION else ""
            raise ReplayError(
                f"{path} has replay format {self.version}, and this tickwire reads 1 to {VERSION}{advice}"
            )

    def _identify(self, mode: str) -> tuple[int, int]:
        self.close()
        database = self._database = sqlite3.connect(uri_of(self.path, mode), uri=True, check_same_thread=False)
        database.execute("PRAGMA trusted_schema = OFF")
        ((application,),) = database.execute("PRAGMA application_id")
        ((version,),) = database.execute("PRAGMA user_version")
        return application, version

    def _read_header(self) -> None:
        # Replays are passed around, and a view in place of a table could be a query that never ends.
        if self.rows("SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index')", tuple[int]):
            raise ReplayError(f"{self.path} is damaged: it holds more than tables")
        with self.reading("in its header"):
            ((data, complete, first, last),) = self.rows(
                "SELECT data, complete, (SELECT min(first_tick) FROM blocks),"
                " (SELECT last_tick FROM blocks ORDER BY first_tick DESC LIMIT 1) FROM header",
                tuple[bytes, int, int | None, int | None],
            )
            self.header = unseal(data, Header)
        if first is None or last is None:
            raise ReplayError(f"{self.path} holds nothing: its recorder has not written a tick")
        self.complete, self.first_tick, self.last_tick = bool(complete), first, last

    def _explain(self, error: Exception) -> ReplayError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return ReplayError(f"{self.path} is not a tickwire replay")
        if code == sqlite3.SQLITE_CORRUPT:
            return ReplayError(f"{self.path} is damaged, or was copied only in part")
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY):
            return ReplayError(f"cannot read {self.path}: {error}")
        return ReplayError(f"{self.path} is damaged: {error}")

    def rows(self, query: str, row: type[T], *values: Any) -> list[T]:
        """All at once, so that no lock is left in the way of a recorder."""
        if self._database is None:
            raise UsageError(f"the replay {self.path} is closed")
        try:
            return [msgspec.convert(found, row) for found in self._database.execute(query, values).fetchall()]
        except (sqlite3.Error, msgspec.ValidationError, UnicodeDecodeError) as error:
            raise self._explain(error) from None

    def checkpoint_for(self, tick: int) -> int:
        """The first tick of the last block with a checkpoint that starts no later than `tick`."""
        query = "SELECT max(first_tick) FROM blocks WHERE checkpoint AND first_tick <= ?"
        found = self.rows(query, tuple[int | None], tick)[0][0]
        return self.first_tick if found is None else found

    def block(self, first_tick: int) -> Block:
        """Call it inside `reading`."""
        found = self.rows("SELECT data FROM blocks WHERE first_tick = ?", tuple[bytes], first_tick)
        block = unseal(found[0][0], Block) if found else None
        if block is None or not first_tick == block.first_tick <= block.last_tick:
            raise ValueError("a part of the match is missing")
        return block

    def time_of(self, tick: float) -> float:
        return (tick - self.first_tick) / self.header.tick_rate

    @contextmanager
    def reading(self, where: str | int) -> Iterator[None]:
        """For code that trips over what the file holds. `where` is a phrase or a tick."""
        try:
            yield
        except ReplayError:
            raise
        except _SYMPTOMS as error:
            place = where if isinstance(where, str) else f"at {self.time_of(where):.1f} s"
            why = f"it names {error}, which it does not hold" if isinstance(error, KeyError) else error
            raise ReplayError(f"{self.path} is damaged {place}: {why}") from None

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
