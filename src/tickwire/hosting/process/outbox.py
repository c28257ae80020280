"""What the child tells its parent, with its output and its log. A parent that does not read must not stall a tick."""

from __future__ import annotations

import io
import logging
import queue
import sys
import threading
from collections.abc import Mapping
from typing import IO

from tickwire.hosting.process.messages import SCRIPT, Logged, Printed, send

MAX_WAITING = 10_000
"""Pieces of output and log records. Later ones are dropped, and counted."""
MAX_TEXT_LENGTH = 16_000_000
"""The same for all their text together."""
_PLAIN = (str, int, float, bool, type(None))


class Outbox:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._waiting: queue.SimpleQueue[tuple[object, int]] = queue.SimpleQueue()
        self._lock = threading.RLock()
        self._length = self._dropped = 0
        self._thread = threading.Thread(target=self._write, name="tickwire-reports", daemon=True)
        self._thread.start()

    def tell(self, report: object) -> None:
        self._waiting.put((report, 0))

    def mention(self, output: Printed | Logged, length: int) -> None:
        with self._lock:
            if self._waiting.qsize() >= MAX_WAITING or self._length >= MAX_TEXT_LENGTH:
                self._dropped += 1
            else:
                self._length += length
                self._waiting.put((output, length))

    def _write(self) -> None:
        for report, length in iter(self._waiting.get, (None, 0)):
            with self._lock:
                self._length -= length
                dropped = self._dropped if self._waiting.empty() or not length else 0
                self._dropped -= dropped
            if dropped:
                text = f"\n[{dropped} pieces of the server's output were dropped while this program did not run]\n"
                send(self._pipe, Printed("stderr", text))
            send(self._pipe, report)

    def close(self) -> None:
        """Wait until the parent has it all, or has gone."""
        self._waiting.put((None, 0))
        self._thread.join()

    def capture(self, levels: Mapping[str, int]) -> None:
        """From now on, output goes to the parent's streams and the log to the parent's handlers, and nowhere else."""
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        for logger in (logging.root, *logging.root.manager.loggerDict.values()):
            if isinstance(logger, logging.Logger):
                logger.handlers, logger.propagate = [], True
        logging.root.addHandler(_Handler(self))
        for name, level in levels.items():
            logging.getLogger(SCRIPT if name == "__main__" else name).setLevel(level)


class _Stream(io.TextIOWrapper):
    """A real text stream, since programs call `reconfigure` on it or write to its `buffer`."""

    def __init__(self, outbox: Outbox, name: str) -> None:
        super().__init__(_Bytes(outbox, name), "utf-8", "backslashreplace", "\n", line_buffering=True)


class _Bytes(io.RawIOBase):
    def __init__(self, outbox: Outbox, name: str) -> None:
        self._outbox, self.name = outbox, name

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2  # For faulthandler, and for programs that the game starts.

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._outbox.mention(Printed(self.name, bytes(data).decode(errors="replace")), len(data))
        return len(data)


class _Handler(logging.Handler):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__()
        self._outbox = outbox

    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record)  # It fills in `message` and `exc_text`.
        except Exception:
            self.handleError(record)
            return
        plain = {name: value if type(value) in _PLAIN else str(value) for name, value in vars(record).items()}
        name = "__main__" if record.name == SCRIPT else record.name
        plain |= {"name": name, "msg": str(record.message), "args": (), "exc_info": None}
        self._outbox.mention(Logged(plain), len(text))
