"""How an operator reaches a running server or relay: by signals, a drain file and a URL file."""

from __future__ import annotations

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tickwire import logs
from tickwire.errors import ConfigError
from tickwire.hosting.busy_files import patiently
from tickwire.transport import secrecy

if sys.platform == "win32":
    DRAIN_SIGNALS = (signal.SIGTERM, signal.SIGBREAK)  # No other process can send the first.
else:
    DRAIN_SIGNALS = (signal.SIGTERM,)
LOOK_FOR_DRAIN_S = 0.2
log = logs.get_logger("tickwire.hosting")


@contextmanager
def signals(drain: Callable[[], None], is_draining: Callable[[], bool], stop: Callable[[], None]) -> Iterator[None]:
    """SIGTERM drains. Ctrl+C stops, and so does SIGTERM during a drain."""

    def handle(number: int, frame: object) -> None:
        # Ctrl+C is handled here too, because a KeyboardInterrupt could land in the middle of a tick.
        if number in DRAIN_SIGNALS and not is_draining():
            drain()
        else:
            stop()
            signal.signal(number, signal.SIG_DFL)  # If a tick is stuck, one more ends the process.

    numbers = (*DRAIN_SIGNALS, signal.SIGINT) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def draining_on(file: str | None, drain: Callable[[], None]) -> Iterator[None]:
    """A thread looks for it, since a slow disk must not hold up a tick."""
    is_over = threading.Event()

    def watch(path: str) -> None:
        while not os.path.exists(path):
            if is_over.wait(LOOK_FOR_DRAIN_S):
                return
        log.info("the drain_file %s exists", path)
        drain()

    if file is not None:
        threading.Thread(target=watch, args=(os.path.abspath(file),), name="tickwire-drain", daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def check_url_file(path: Path) -> None:
    readable = path.is_file() and os.access(path, os.R_OK)
    if path.exists() and not (readable and all(b"://" in word for word in path.read_bytes().split())):
        raise ConfigError(f"the url_file {path} exists and holds something else; name another")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise ConfigError(f"cannot write the url_file {path}: its folder is missing or read-only")


def publish(urls: Sequence[str], file: str | None) -> None:
    """Whoever waits for the file never reads half of it."""
    if file is None:
        return
    path = Path(file)
    check_url_file(path)
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            draft = Path(folder, "urls")
            with open(draft, "w", encoding="utf-8", opener=secrecy.open_private) as lines:
                lines.writelines(f"{url}\n" for url in urls)
            patiently(draft.replace, path)
        secrecy.keep_file(path)
    except OSError as error:
        raise ConfigError(f"cannot write the url_file {path}: {error.strerror}") from None
