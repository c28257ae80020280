"""Decides when to reload, and leads the old worker and the new one through it."""

from __future__ import annotations

import contextlib
import math
import os
import queue
import signal
import sys
import time
from collections.abc import Iterator

from tickwire import ConfigError, TickwireError, logs
from tickwire.cli.reloading.handle import Handle
from tickwire.cli.reloading.messages import Closed, Done, Exited, Failed, Order, Read, Start
from tickwire.cli.reloading.sources import are_current, digest_of
from tickwire.cli.reloading.watcher import Watcher
from tickwire.hosting import Config
from tickwire.hosting.operating import DRAIN_SIGNALS

POLL_S = 0.25
"""On Windows, Ctrl+C does not interrupt a wait."""
EXIT_S, DISCARD_S = 5.0, 0.5
SLOW_S = 10.0
log = logs.get_logger("tickwire.hosting")


class _Over(Exception):
    """The server has closed for good."""

    def __init__(self, failure: Failed | None) -> None:
        self.failure = failure


class _Abandoned(Exception):
    """A reload has been overtaken by another edit, or by a signal."""


class Supervisor:
    def __init__(self, config: Config, config_file: str | None) -> None:
        if config.agones:
            raise ConfigError("--reload cannot be used with agones, which takes a server that closes for ended")
        self._config, self._config_file = config, config_file
        self._events: queue.SimpleQueue[tuple[Handle | None, object]] = queue.SimpleQueue()
        self._workers: list[Handle] = []
        self._running: Handle | None = None
        self._wish: Order | None = None
        self._inspect_token: str | None = None
        self._tried: dict[str, bytes] = {}
        """The sources as they were at the last attempt."""
        self._is_due = False
        self._ends_at = math.inf

    def run(self) -> int:
        """Return the exit code."""
        self._watcher = Watcher(lambda is_edit: self._events.put((None, is_edit)))
        try:
            with contextlib.closing(self._watcher), self._signals():
                try:
                    self._start()
                    self._keep_current()
                finally:
                    for worker in list(self._workers):
                        self._end(worker, EXIT_S if worker is self._running else DISCARD_S)
        except _Over as over:
            if over.failure is not None and not over.failure.traceback:
                raise TickwireError(over.failure.text) from None
            if over.failure is not None:
                _print_traceback(over.failure)
                return 1
        return 0

    @contextlib.contextmanager
    def _signals(self) -> Iterator[None]:
        numbers = signal.SIGINT, *DRAIN_SIGNALS
        previous = [signal.signal(each, lambda n, _: self._events.put((None, signal.Signals(n)))) for each in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, previous, strict=True):
                signal.signal(number, handler)

    def _start(self) -> None:
        worker = self._spawn()
        while (answer := self._next()[1]) is None and worker in self._workers and self._wish is None:
            pass
        if self._wish is not None:
            raise _Over(None)
        if isinstance(answer := answer or self._answer(worker), Done):
            answer = self._serve(worker, self._config, None)
        if isinstance(answer, Failed):
            raise _Over(answer)
        if self._config.seconds is not None:
            self._ends_at = time.monotonic() + self._config.seconds
        log.info("watching %s", _listed(list(worker.sources)))

    def _keep_current(self) -> None:
        while self._running is not None:
            if not self._is_due:
                self._next()
                continue
            self._is_due = False
            if self._wish is None and not are_current(self._running.sources):
                self._reload(self._running)

    def _reload(self, old: Handle) -> None:
        self._tried = {path: digest_of(path) for path in old.sources}
        log.info("%s changed", _listed([path for path in old.sources if self._tried[path] != old.sources[path]]))
        new = self._spawn()
        with contextlib.suppress(_Abandoned):
            if self._is_fit(old, new):
                self._hand_over(old, new)
        self._tried |= new.sources
        for worker in old, new:
            if worker is not self._running:
                self._end(worker, EXIT_S if worker is old else DISCARD_S)

    def _is_fit(self, old: Handle, new: Handle) -> bool:
        trouble, answer = "the new code does not load", self._answer(new, may_abandon=True)
        if isinstance(answer, Done):
            old.tell(Order.SAVE)
            trouble, answer = "the running game cannot be saved, and has to be started afresh", self._answer(old)
        if isinstance(answer, Done):
            new.tell(Start(self._config, answer.save, is_trial=True))
            trouble, answer = "the running game does not fit the new code", self._answer(new, may_abandon=True)
        self._abandon_if_overtaken(new)  # Nor is the error in a half-written file worth showing.
        if isinstance(answer, Failed):
            _show(trouble, answer)
        return isinstance(answer, Done)

    def _abandon_if_overtaken(self, new: Handle) -> None:
        if self._wish is not None or not are_current(new.sources):
            raise _Abandoned

    def _hand_over(self, old: Handle, new: Handle) -> None:
        old.tell(Order.HAND_OVER)
        save = self._answer(old)
        assert isinstance(save, Done)
        self._running = None
        if not isinstance(failure := self._serve(new, self._next_config(), save.save), Failed):
            log.info("reloaded")
        elif isinstance(self._serve(old, self._next_config(), save.save), Failed):
            raise _Over(failure)
        else:
            _show("the new code did not start", failure)

    def _serve(self, worker: Handle, config: Config, save: bytes | None) -> Done | Failed:
        worker.tell(Start(config, save, inspect_token=self._inspect_token))
        answer = self._answer(worker)
        if isinstance(answer, Done) and answer.config is not None:
            self._running, self._inspect_token = worker, answer.inspect_token
            self._config = self._config.replace(listen=answer.config.listen, inspect_port=answer.config.inspect_port)
        return answer

    def _next_config(self) -> Config:
        config = self._config
        return config if config.seconds is None else config.replace(seconds=max(self._ends_at - time.monotonic(), 0))

    def _spawn(self) -> Handle:
        self._workers.append(Handle(self._config, self._config_file, lambda *heard: self._events.put(heard)))
        return self._workers[-1]

    def _end(self, worker: Handle, patience_s: float) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
            worker.end(patience_s)

    def _answer(self, worker: Handle, may_abandon: bool = False) -> Done | Failed:
        warn_at = time.monotonic() + SLOW_S
        while worker in self._workers:
            speaker, answer = self._next()
            if speaker is worker and answer is not None:
                return answer
            if may_abandon and (self._is_due or self._wish is not None):
                self._abandon_if_overtaken(worker)
            if worker is self._running and time.monotonic() >= warn_at:
                warn_at = math.inf
                log.warning("the running server has not answered for %g s; is a tick stuck?", SLOW_S)
        return _crash_of(worker)

    def _next(self) -> tuple[Handle | None, Done | Failed | None]:
        """Deal with one event. If it is a worker's answer, return that."""
        try:
            worker, event = self._events.get(timeout=POLL_S)
        except queue.Empty:
            return None, None
        match event:
            case signal.Signals():
                self._on_signal(event)
            case bool(is_edit):
                self._is_due |= is_edit or not are_current(self._tried) or not self._tried
            case _ if worker is None or worker not in self._workers:
                pass
            case Read(path, digest):
                worker.sources.setdefault(path, digest)
                self._watcher.cover(path)
            case Done() | Failed():
                return worker, event
            case Closed(save=None):
                raise _Over(event.failure)
            case Closed(save=save):
                return worker, Done(save)
            case Exited():
                self._end(worker, EXIT_S)
                if worker is self._running:
                    raise _Over(_crash_of(worker))
        return None, None

    def _on_signal(self, number: signal.Signals) -> None:
        """They count as they do without reloading: drain, stop, and end even a tick that is stuck."""
        if self._wish is Order.STOP:
            for worker in list(self._workers):
                self._end(worker, 0)
            raise _Over(Failed("the server was ended before it had closed"))
        self._wish = Order.DRAIN if number in DRAIN_SIGNALS and self._wish is None else Order.STOP
        for worker in self._workers:
            worker.tell(self._wish)


def _crash_of(worker: Handle) -> Failed:
    return Failed(f"the server's process ended with code {worker.exit_code}")


def _listed(paths: list[str]) -> str:
    names = [os.path.basename(path) for path in paths]
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3) or "the game"


def _show(trouble: str, failure: Failed) -> None:
    _print_traceback(failure)
    log.error("not reloaded, since %s: %s. The old code runs on", trouble, failure.text)


def _print_traceback(failure: Failed) -> None:
    sys.stderr.write("".join(f"{logs.escape(line)}\n" for line in failure.traceback.splitlines()))
