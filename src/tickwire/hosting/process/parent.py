"""`ServerProcess`."""

from __future__ import annotations

import atexit
import contextlib
import logging
import os
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future
from typing import IO, Any, Self

from tickwire import logs
from tickwire.errors import ConfigError, LimitError, TickwireError, UsageError
from tickwire.game import Game, blueprint_of
from tickwire.hosting.config import SAVE_EVERY_S, Config
from tickwire.hosting.process import child, messages, parcel
from tickwire.hosting.process.launch import launch
from tickwire.hosting.process.messages import Close, Closed, Failed, Logged, Printed, Save, Saved, Start, State
from tickwire.protocol import Reason

LOAD_S = 60.0
CLOSE_S = 30.0
"""How long `close` waits for a server that is stuck, before it kills it."""
MAX_SAVES = 16
"""Asked for and not yet made. So few orders always fit in the pipe, and sending one never blocks."""
MAX_REASON_LENGTH = 500
_LAST_WORDS_BYTES = 2000
log = logs.get_logger("tickwire.hosting")


class ServerProcess:
    """A server in a process of its own, which plays on whatever the host's window does, and ends with this program.

    `game` is the class, or an instance that can be pickled. It returns once the server listens, or raises what the
    server raised. `matches` makes it a `MatchServer` with that many at most. `save` is a file that keeps the game: it
    is restored at the start, and saved every `save_every_s` and at the end. Other keywords go to the server.

    They travel through a pipe, so a `key` is never on a command line. `clock` and `platform` cannot be given. The start
    takes as long as starting Python and importing the game.

    If the game's class is in a module that the script imports, the script does not run again, and needs no guard. If it
    is in the script, above `if __name__ == "__main__":`, the script runs again without what is under that guard. A
    pygame window that it opens there is invisible, but another library's is not. It raises `UsageError` for a class in
    a script with no guard, under the guard, in a function or typed at a prompt. A game that PyInstaller has frozen does
    not need `freeze_support`, and another freezer raises `UsageError`.

    The server's `print` output comes out of this program's streams. Its log, with any crash, goes to this program's
    handlers. While this program is frozen, up to 10,000 lines wait, and later ones are dropped.

    Ctrl+C, Ctrl+Z and a closed console reach only this program, so it can catch `KeyboardInterrupt` and still save. A
    server that is stuck in a tick is killed 30 s after `stop` or `close`, or 10 s after this program has gone.

    With `save`, a player on this machine keeps their seat for 3 s after leaving, so the host is in the last save even
    if their client closes first. A guest who leaves earlier loses their actors.
    """

    def __init__(
        self,
        game: Game | type[Game],
        *urls: str,
        matches: int | None = None,
        save: str | os.PathLike[str] | None = None,
        save_every_s: float = SAVE_EVERY_S,
        **server_options: Any,
    ) -> None:
        if child.is_loading:
            raise UsageError(f"the server's process imports the game, and that starts a ServerProcess; {parcel.FIX}")
        name = blueprint_of(type(game) if isinstance(game, Game) else game).name
        if isinstance(game, Game) and game.__rules__ is not None:
            raise UsageError(f"this {name} has been given to a Server before; make a new one")
        if isinstance(game, Game) and matches is not None:
            raise UsageError(f"with matches=, ServerProcess takes the class {name}, and not an instance")
        if unfit := server_options.keys() & {"clock", "platform", "urls"}:
            raise ConfigError(f"a ServerProcess takes no {min(unfit)}=; use a Server")
        checked = Config().replace(matches=matches, save=save, save_every_s=save_every_s)
        own = {name: getattr(checked, name) for name in ("matches", "save", "save_every_s")}
        start = Start(
            sys.argv, _log_levels(), LOAD_S, *parcel.pack({"game": game, "urls": urls} | own | server_options)
        )
        self._state: State
        self._error: Exception | None = None
        self._save_error: Exception | None = None
        self._saves: deque[Future[bytes]] = deque()
        self._last_words = b""
        self._has_started = self._is_closing = False
        self._lock = threading.RLock()
        self._answered, self._ended = threading.Event(), threading.Event()
        self._owner = os.getpid()
        self._process, self._orders, reports = launch()
        self._echo = threading.Thread(target=self._echo_output, name="tickwire-server-output", daemon=True)
        self._echo.start()
        threading.Thread(target=self._listen, args=(reports,), name="tickwire-server", daemon=True).start()
        atexit.register(self._close_at_exit)
        try:
            self._tell(start)
            while not self._answered.wait(0.1):  # On Windows, Ctrl+C does not end a wait.
                pass
        except BaseException:
            self._is_closing = True
            self._process.kill()
            raise
        if not self._has_started:
            raise self._error or TickwireError("the server's process ended as it started")

    @property
    def urls(self) -> list[str]:
        """Where it listens, with the real ports."""
        return list(self._state.urls)

    @property
    def pinned_urls(self) -> list[str]:
        """The same with the server's public key. A client given one accepts no other server."""
        return list(self._state.pinned_urls)

    @property
    def code(self) -> str | None:
        """What friends join by, through a relay. None until the relay has answered, and after the end."""
        return None if self.closed else self._state.code

    @property
    def relay_reason(self) -> Reason | None:
        """Why the relay gives no code, in words for a player."""
        return self._state.relay_reason

    @property
    def pid(self) -> int:
        """The id of the server's process."""
        return self._state.pid

    @property
    def closed(self) -> bool:
        """Whether the process has ended, for any reason. Its ports are free by then."""
        return self._ended.is_set()

    @property
    def error(self) -> Exception | None:
        """Why it ended, if it crashed or its last save failed. That is logged too."""
        return self._error

    def save(self) -> bytes:
        """As `Server.save`. It waits for the server's next update."""
        return self.request_save().result()

    def request_save(self) -> Future[bytes]:
        """`save` that does not wait. Poll the future's `done()` in each frame."""
        future: Future[bytes] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            if self._is_closing:
                raise UsageError("the server is closed")
            if len(self._saves) >= MAX_SAVES:
                raise LimitError(f"{MAX_SAVES} saves are under way; wait for one before you ask for the next")
            self._saves.append(future)
            self._tell(Save())
        return future

    def stop(self, reason: str = "the server is shutting down", *, restarting: bool = False) -> None:
        """`close` that does not wait. `closed` says when it is done."""
        with self._lock:
            if not self._is_closing:
                self._is_closing = True
                self._tell(Close(str(reason)[:MAX_REASON_LENGTH], restarting))
                timer = threading.Thread(target=self._kill_if_stuck, name="tickwire-server-end", daemon=True)
                with contextlib.suppress(RuntimeError):  # No thread starts while Python exits; `close` waits then.
                    timer.start()

    def close(self, reason: str = "the server is shutting down", *, restarting: bool = False) -> None:
        """As `Server.close`, and wait for the process to end. Raises `SaveError` if the last save to `save` failed."""
        self.stop(reason, restarting=restarting)
        self._kill_if_stuck()
        self._ended.wait(CLOSE_S)
        error, self._save_error = self._save_error, None
        if error is not None:
            raise error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _close_at_exit(self) -> None:
        if os.getpid() == self._owner:  # Not in a fork of this program.
            with contextlib.suppress(TickwireError):  # It has been logged.
                self.close()

    def _kill_if_stuck(self) -> None:
        if not self._ended.wait(CLOSE_S):
            self._error = self._error or TickwireError(f"the server did not close within {CLOSE_S:g} s, and was killed")
            self._process.kill()

    def _tell(self, order: Start | Save | Close) -> None:
        with self._lock:
            if not self._orders.closed:
                messages.send(self._orders, order)

    def _listen(self, reports: IO[bytes]) -> None:
        has_closed = False
        try:
            for report in messages.receive(reports):
                if isinstance(report, (Closed, Failed)):
                    failure = report if isinstance(report, Failed) else report.failure
                    self._error = failure.error() if failure else None
                    has_closed = isinstance(report, Closed)
                    self._save_error = self._error if has_closed else None
                    break
                with contextlib.suppress(Exception):  # Such as a stream that is closed, or a filter that raises.
                    self._handle(report)
        finally:
            self._finish(has_closed)

    def _handle(self, report: object) -> None:
        match report:
            case State():
                self._state, self._has_started = report, True
                self._answered.set()
            case Saved(outcome=bytes() as data):
                self._saves.popleft().set_result(data)
            case Saved(outcome=Failed() as failure):
                self._saves.popleft().set_exception(failure.error())
            case Printed():
                _print(report.stream, report.text)
            case Logged(attributes=attributes):
                logger = logging.getLogger(attributes["name"])
                if logger.isEnabledFor(attributes["levelno"]):
                    logger.handle(logging.makeLogRecord(attributes))

    def _echo_output(self) -> None:
        """What libraries in C write, and Python itself when it cannot start or crashes."""
        assert self._process.stdout is not None
        with self._process.stdout as output:
            while data := output.read(4096):
                self._last_words = (self._last_words + data)[-_LAST_WORDS_BYTES:]
                with contextlib.suppress(Exception):
                    _print("stderr", data.decode(errors="replace"))

    def _finish(self, has_closed: bool) -> None:
        with self._lock:
            self._is_closing = True
            self._orders.close()  # If a thread of the game's keeps the process alive, its watchdog ends it.
        try:
            self._process.wait(CLOSE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._echo.join(0.5)  # A program that the game started may hold that pipe.
        if not has_closed and self._error is None:
            self._error = TickwireError(f"the server's process ended with the exit code {self._process.returncode}")
            if self._last_words.strip():
                self._error.add_note(self._last_words.decode(errors="replace").strip())
        if self._has_started and not has_closed:
            log.error("the server has crashed: %s", self._error, exc_info=self._error)
        while self._saves:
            self._saves.popleft().set_exception(UsageError("the server closed before it made the save"))
        atexit.unregister(self._close_at_exit)
        self._ended.set()
        self._answered.set()


def _print(name: str, text: str) -> None:
    if (stream := getattr(sys, name)) is not None:  # A program without a console has none.
        encoding = getattr(stream, "encoding", None) or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()


def _log_levels() -> dict[str, int]:
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {logger.name: logger.level for logger in loggers if isinstance(logger, logging.Logger)}
