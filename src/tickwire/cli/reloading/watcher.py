"""Says when Python files in some folders have been written, and the writing has stopped."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections.abc import Callable

from tickwire import logs
from tickwire.errors import MissingDependencyError

QUIET_S = 0.2
"""An editor may save in several steps, and a formatter or a checkout may follow with more files."""
STEP_MS = 50
log = logs.get_logger("tickwire.hosting")


class Watcher:
    def __init__(self, notify: Callable[[bool], None]) -> None:
        """`notify` runs on a thread: with True after an edit, and with False when one may have been missed."""
        try:
            from watchfiles import watch
        except ImportError:
            raise MissingDependencyError("--reload needs watchfiles: pip install 'tickwire[reload]'") from None
        # It logs each change, and in a log beside the game that would be another.
        logging.getLogger("watchfiles").setLevel(logging.WARNING)
        self._watch, self._notify = watch, notify
        self._folders = frozenset[str]()
        self._force_polling: bool | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tickwire-watcher")
        self._thread.start()

    def cover(self, file: str) -> None:
        """Without subfolders, where a whole environment may be."""
        self._folders |= {os.path.dirname(file)}

    def _present(self) -> set[str]:
        return set(filter(os.path.isdir, self._folders))

    def _run(self) -> None:
        while not self._closing.wait(STEP_MS / 1000):
            try:
                if folders := self._present():
                    self._watch_until_edited(folders)
            except FileNotFoundError:
                pass  # A folder has just gone.
            except (OSError, RuntimeError) as error:
                if not self._force_polling:
                    log.warning("the system does not report changes to files (%s); polling for them", error)
                self._force_polling = True

    def _watch_until_edited(self, folders: set[str]) -> None:
        """It starts afresh after each edit, since a checkout may have replaced a folder."""
        edited_at, has_begun = math.inf, False
        for changes in self._watch(
            *folders,
            watch_filter=None,  # With one, a file that is written all the time would keep it from yielding.
            recursive=False,
            step=STEP_MS,
            rust_timeout=2 * STEP_MS,
            yield_on_timeout=True,
            stop_event=self._closing,
            force_polling=self._force_polling,
        ):
            if any(_could_be_imported(path) for _, path in changes):
                edited_at = time.monotonic()
            elif time.monotonic() >= edited_at + QUIET_S:
                self._notify(True)
                return
            elif edited_at == math.inf and folders != self._present():
                return
            elif edited_at == math.inf and not has_begun:
                self._notify(False)
            has_begun = True

    def close(self) -> None:
        self._closing.set()
        self._thread.join()


def _could_be_imported(path: str) -> bool:
    """Not an editor's `.#game.py`, `game.py~` or `.game.py.swp`."""
    return path.endswith(".py") and not os.path.basename(path).startswith((".", "#", "~"))
