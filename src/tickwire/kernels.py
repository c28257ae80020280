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
    this, and exit.
    """
    return not str(importlib.import_module("tickwire.replication.bit_reader").__file__).endswith(".py")


@functools.cache
def say_if_interpreted() -> None:
    if not is_compiled() and not _ASKED_FOR:
        logging.getLogger("tickwire").warning(
            "tickwire is running interpreted, which is many times slower; install it with a C compiler present"
        )
