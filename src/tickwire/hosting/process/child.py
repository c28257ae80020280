"""The process that runs the server."""

from __future__ import annotations

import contextlib
import dataclasses
import faulthandler
import os
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tickwire.errors import UsageError
from tickwire.hosting.autosave import Autosave, Saving, SavingMatchServer, SavingServer
from tickwire.hosting.lifecycle import Lifecycle
from tickwire.hosting.process import launch, messages, parcel
from tickwire.hosting.process.messages import Close, Closed, Failed, Save, Saved, Start, State
from tickwire.hosting.process.outbox import Outbox
from tickwire.hosting.turns import Turns
from tickwire.limits import Limits
from tickwire.match_server import MatchServer
from tickwire.runner import Runner
from tickwire.server import Server

ORPHAN_S = 10.0
"""How long a server may take to close once its parent is gone."""
WATCH_S = 0.25

is_loading = False
"""Whether this is a child that is importing the game. If that starts another child, there would be no end of them."""
HOST_LINGERS_S = 3.0


def main() -> None:
    """It never returns."""
    orders, reports = launch.pipes()
    outbox = Outbox(reports)
    try:
        _Child(messages.receive(orders), outbox).run()
    except BaseException as error:
        outbox.tell(Failed.of(error))
    with contextlib.suppress(Exception):
        sys.stdout.flush()
        sys.stderr.flush()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    outbox.close()
    sys.exit()  # The usual way out, so that the game's own files are flushed and its `atexit` functions run.


def _parent_id() -> int:
    """It changes when the parent dies. On Windows it does not, and no fork makes it needed."""
    return 0 if sys.platform == "win32" else os.getppid()


class _Child:
    def __init__(self, orders: Iterator[Any], outbox: Outbox) -> None:
        self._outbox, self._parent = outbox, _parent_id()
        self._start: Start = next(orders)
        self._saves: queue.SimpleQueue[Save] = queue.SimpleQueue()
        self._close: Close | None = None
        self._is_alone = False
        self._state: State | None = None
        self._server: Runner
        # A service manager, or the end of a login, signals every process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._wish_to_close(Close()))
        threading.Thread(target=self._listen, args=(orders,), name="tickwire-orders", daemon=True).start()
        threading.Thread(target=self._watch, name="tickwire-watchdog", daemon=True).start()

    def _wish_to_close(self, order: Close) -> None:
        self._close = self._close or order

    def _listen(self, orders: Iterator[Any]) -> None:
        for order in orders:
            (self._saves.put if isinstance(order, Save) else self._wish_to_close)(order)
        self._is_alone = True

    def _watch(self) -> None:
        """A fork of the parent keeps the pipe open, so the parent's id is watched too."""
        load_by = time.monotonic() + self._start.load_s
        while not self._is_alone and _parent_id() == self._parent:
            if is_loading and time.monotonic() > load_by:
                self._outbox.tell(Failed.of(self._still_loading()))
                self._outbox.close()
                os._exit(1)
            time.sleep(WATCH_S)
        self._wish_to_close(Close())
        time.sleep(ORPHAN_S)
        os._exit(1)

    def _still_loading(self) -> UsageError:
        stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
        where = next((frame for frame in reversed(stack) if frame.name == "<module>"), stack[-1])
        return UsageError(
            f"after {self._start.load_s:g} s, the server's process was still at line {where.lineno} of "
            f"{where.filename}; {parcel.FIX}"
        )

    def run(self) -> None:
        server = self._server = self._make(**self._load())
        self._report()
        server.run()
        error = server.service(Autosave).final_error if isinstance(server, Saving) else None
        self._outbox.tell(Closed(Failed.of(error) if error else None))

    def _load(self) -> dict[str, Any]:
        global is_loading
        sys.argv = self._start.argv
        self._outbox.capture(self._start.log_levels)  # So that the game's `basicConfig` does not open its file again.
        with contextlib.suppress(OSError, RuntimeError):
            faulthandler.enable()
        is_loading = True
        try:
            return parcel.unpack(self._start)
        except (SystemExit, EOFError) as error:
            did = "reads the keyboard" if isinstance(error, EOFError) else "exits"
            raise UsageError(f"the server's process imports the game, and that {did}; {parcel.FIX}") from error
        finally:
            is_loading = False
            self._outbox.capture(self._start.log_levels)

    def _make(
        self, game: Any, urls: list[str], matches: int | None, save: str | None, save_every_s: float, **options: Any
    ) -> Runner:
        make: Callable[..., Runner] = Server if matches is None else MatchServer
        services = [*options.pop("services", ()), Turns(self._obey)]
        if matches is not None:
            options["limits"] = dataclasses.replace(options.get("limits") or Limits(), matches=matches)
        elif isinstance(game, type):
            game = game()
        if save is not None:
            make = partial(SavingServer if matches is None else SavingMatchServer, save=save, every_s=save_every_s)
            services += [] if any(isinstance(service, Lifecycle) for service in services) else [Lifecycle()]
        server = make(game, *urls, services=services, **options)
        if isinstance(server, Saving):
            # A host's program closes its own client first, which must not take the host out of the last save.
            server.session.endpoint.host_lingers_s = HOST_LINGERS_S
            server.start_saving()
        return server

    def _obey(self) -> None:
        close = self._close  # Read first, so that a save which was asked for before it is made.
        while not self._saves.empty():
            self._saves.get()
            try:
                self._outbox.tell(Saved(self._server.save()))
            except Exception as error:
                self._outbox.tell(Saved(Failed.of(error)))
        self._report()
        if close is not None:
            self._server.close(close.reason, restarting=close.restarting)

    def _report(self) -> None:
        server, told = self._server, self._state
        code, reason = server.code, server.relay_reason
        if told is None or (told.code, told.relay_reason) != (code, reason):
            self._state = State(os.getpid(), server.urls, server.pinned_urls, code, reason)
            self._outbox.tell(self._state)
