"""The supervisor's end of a worker."""

from __future__ import annotations

import contextlib
import multiprocessing
import threading
from collections.abc import Callable

from tickwire.cli.reloading.messages import Exited, Order, Start
from tickwire.cli.reloading.worker import work
from tickwire.hosting import Config


class Handle:
    def __init__(self, config: Config, config_file: str | None, hear: Callable[[Handle, object], None]) -> None:
        """The worker imports the game at once, and answers `Done` or `Failed`. `hear` runs on a thread."""
        self.sources: dict[str, bytes] = {}
        """The digest of each file that it has imported."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=work, args=(theirs, config.game, config.log_level, config_file))
        self._process.start()
        theirs.close()
        threading.Thread(target=self._listen, args=(hear,), name="tickwire-worker", daemon=True).start()

    def _listen(self, hear: Callable[[Handle, object], None]) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                hear(self, self._pipe.recv())
        hear(self, Exited())

    def tell(self, order: Order | Start) -> None:
        with contextlib.suppress(OSError):  # `Exited` follows.
            self._pipe.send(order)

    def end(self, patience_s: float) -> None:
        self.tell(Order.EXIT)
        self._process.join(patience_s)
        self._process.kill()
        self._process.join()

    @property
    def exit_code(self) -> int | None:
        return self._process.exitcode
