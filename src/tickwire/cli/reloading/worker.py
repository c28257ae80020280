"""The process that runs one version of the game, as the supervisor tells it to."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import queue
import signal
import sys
import tempfile
import threading
import time
import traceback
from typing import Any

from tickwire import Game, MatchServer, Server, TickwireError, logs
from tickwire.cli.inspecting import inspector_for, inspector_port, inspector_shown, inspector_token
from tickwire.cli.loading import load_game
from tickwire.cli.reloading.messages import Closed, Done, Failed, Order, Read, Start
from tickwire.cli.reloading.sources import SourceFinder
from tickwire.hosting import Config, Lifecycle, host
from tickwire.hosting.config import SAVE_EVERY_S
from tickwire.hosting.operating import DRAIN_SIGNALS
from tickwire.hosting.serving import run_without_signals
from tickwire.hosting.turns import Turns
from tickwire.transport import Url, secrecy

ORPHAN_S = 10.0
"""How long a server may take to close once its supervisor is gone."""
log = logs.get_logger("tickwire.hosting")


def work(pipe: Any, game: str, log_level: str, config_file: str | None) -> None:
    logs.configure(log_level)
    if config_file is not None:
        secrecy.keep_file(config_file)
    _Worker(pipe).run(game)


class _Worker:
    def __init__(self, pipe: Any) -> None:
        self._pipe, self._lock = pipe, threading.Lock()
        self._orders: queue.SimpleQueue[Order | Start] = queue.SimpleQueue()
        self._wishes: set[Order] = set()
        """To drain or to stop. They hold for a server that is started later, too."""
        self._files: set[str] = set()
        self._server: Server[Any] | MatchServer[Any]
        self._last_save: bytes | None = None
        self._is_handing_over = False
        # A terminal or a service manager signals the supervisor as well, so only that one counts the signals.
        signal.signal(signal.SIGINT, lambda *_: self._wishes.add(Order.STOP))
        for number in DRAIN_SIGNALS:
            signal.signal(number, lambda *_: self._wishes.add(Order.DRAIN))
        threading.Thread(target=self._listen, name="tickwire-orders", daemon=True).start()

    def _listen(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while (order := self._pipe.recv()) is not Order.EXIT:
                (self._wishes.add if order in (Order.DRAIN, Order.STOP) else self._orders.put)(order)
        self._wishes.add(Order.STOP)
        self._orders.put(Order.EXIT)
        time.sleep(ORPHAN_S)
        os._exit(1)

    def _tell(self, message: object) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._pipe.send(message)

    def _note_source(self, path: str, digest: bytes) -> None:
        self._files.add(path)
        self._tell(Read(path, digest))

    def run(self, reference: str) -> None:
        sys.meta_path.insert(0, SourceFinder(reference, self._note_source))
        try:
            game = load_game(reference)
        except (Exception, SystemExit) as error:
            self._tell(self._describe(error))
            return
        self._tell(Done())
        while (order := self._orders.get()) is not Order.EXIT:
            try:
                if isinstance(order, Start):
                    (self._try if order.is_trial else self._serve)(game, order)
            except (Exception, SystemExit) as error:
                self._tell(self._describe(error))

    def _try(self, game: type[Game], start: Start) -> None:
        """With the same services, but none of the running server's ports and files."""
        config, save = start.config, start.save
        with tempfile.TemporaryDirectory(prefix="tickwire-") as folder:
            config = config.replace(
                **dict.fromkeys(("save", "url_file", "static", "origins", "cert", "cert_key")),
                save_every_s=SAVE_EVERY_S,
                listen="udp://127.0.0.1:0",
                discoverable=False,
                inspect_host="127.0.0.1",
                inspect_port=0,
                record=config.record and os.path.join(folder, os.path.basename(config.record)),
            )
            host(game, config, inspector_for(config), restore=save).close(restarting=True)
        self._tell(Done())

    def _serve(self, game: type[Game], start: Start) -> None:
        config, save = start.config, start.save
        services = [*inspector_for(config, start.inspect_token), Turns(self._obey, self._before_closing)]
        server = self._server = host(game, config, services, restore=None if config.save else save)
        self._is_handing_over, failure = False, None
        token = inspector_token(server) if config.inspect else None
        self._tell(Done(config=_with_the_ports_of(server, config), inspect_token=token))
        try:
            with inspector_shown(server, config):
                run_without_signals(server, config)
        except (Exception, SystemExit) as error:
            failure = self._describe(error)
        self._tell(Closed(self._last_save if self._is_handing_over else None, failure))

    def _obey(self) -> None:
        server = self._server
        if Order.STOP in self._wishes:
            server.stop()
        elif Order.DRAIN in self._wishes:
            server.service(Lifecycle).drain()
        elif not self._orders.empty():
            order = self._orders.get()
            if order is Order.SAVE:
                self._tell(self._save())
            elif order is Order.HAND_OVER:
                self._is_handing_over = True
                server.close("the server is restarting", restarting=True)
            else:
                self._orders.put(order)

    def _save(self) -> Done | Failed:
        try:
            self._last_save = self._server.save()
        except Exception as error:
            return self._describe(error)
        return Done(self._last_save)

    def _before_closing(self) -> None:
        if self._is_handing_over and isinstance(outcome := self._save(), Failed):
            log.error("%s. The game goes on from the save of a moment ago", outcome.text)

    def _describe(self, error: BaseException) -> Failed:
        """Only the game's own frames are shown."""
        described = traceback.TracebackException.from_exception(error)
        own = [frame for frame in described.stack if os.path.realpath(frame.filename) in self._files]
        if isinstance(error, TickwireError) and not own:
            return Failed(str(error))
        if own or isinstance(error, SyntaxError):
            described.stack = traceback.StackSummary.from_list(own)
        return Failed(f"{type(error).__name__}: {error}", "".join(described.format()))


def _with_the_ports_of(server: Server[Any] | MatchServer[Any], config: Config) -> Config:
    pairs = zip(map(Url.parse, config.listen), map(Url.parse, server.urls), strict=True)
    listen = [str(dataclasses.replace(asked, port=asked.port or given.port)) for asked, given in pairs]
    return config.replace(listen=listen, inspect_port=inspector_port(server) if config.inspect else None)
