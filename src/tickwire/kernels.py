"""Whether the hot loops run compiled. Setting TICKWIRE_INTERPRETED=1 runs their Python source instead."""

from __future__ import annotations

import functools
import importlib.util
import logging
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec


class _SourceFinder:
    """Prefers a module's source to the extension beside it."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        for folder in path if path and name.startswith("tickwire.") else ():
            source = os.path.join(folder, name.rpartition(".")[2] + ".py")
            if os.path.exists(source):
                return importlib.util.spec_from_file_location(name, source)
        return None


_ASKED_FOR = os.environ.get("TICKWIRE_INTERPRETED", "0") not in ("", "0")
if _ASKED_FOR:
    sys.meta_path.insert(0, _SourceFinder())


def is_compiled() -> bool:
    """Whether the replication kernels run as C. Either way they give the same bytes.

    The first server or client of a process that runs interpreted logs a warning. A server that needs the speed can test
    this, and exit. The figures below are from a two-core AMD EPYC, with Python 3.11 and gcc 12.

    **The build.** `python3 run.py build` compiles 70 kernels from nothing in 98 s of CPU time, spread over the cores,
    beside 281 s for the 50 of 0.1.0. The ratio is 0.35, where the target is a third. Each build was timed once, by
    `time`, and they started together. The load average was about 20, which inflates both.

    **Its flags.** Against the `-O3` build, a tick takes 0.98 to 1.03 times as long in six of the seven cases of the
    benchmark; the one with 500 clients was not compared. These are medians of two or three pairs of runs, which took
    turns of five ticks and were timed by CPU time. That comparison is with all of gcc's passes. Without those that
    `setup.py` leaves out, a tick of 10,000 actors takes 0.99 times as long, a message 1.00 to 1.01 times, and a
    correction, a save's longest tick or playing a replay at most 1.04 times. These are medians of three pairs that ran
    at once on one core.

    **An abi3 wheel** reaches Python objects through function calls. A server's tick takes 1.16 times as long with it
    (1.13 to 1.18), and a client takes 1.18 times as long to apply an update (1.15 to 1.22). These are medians of five
    pairs. Each pair ran this command with both builds at once on one core, timed by CPU time:

    ```sh
    python -m benchmarks.tick.ours '{"case": {"actors": 10000, "clients": 100}, "sockets": false, "by_actor": true}'
    ```
    """
    return not str(importlib.import_module("tickwire.replication.bit_reader").__file__).endswith(".py")


@functools.cache
def say_if_interpreted() -> None:
    if not is_compiled() and not _ASKED_FOR:
        logging.getLogger("tickwire").warning(
            "tickwire is running interpreted, which is many times slower; install it with a C compiler present"
        )
