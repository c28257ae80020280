"""Windows refuses to replace or remove a file that a program has open, and to open one that is being replaced.

Virus scanners, backups and whoever polls a file all do so for a moment.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
PATIENCE_S = 2.0 if sys.platform == "win32" else 0.0


def patiently(action: Callable[..., T], *arguments: object) -> T:
    """It may sleep, so it is not for a tick."""
    give_up_at = time.monotonic() + PATIENCE_S
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if time.monotonic() >= give_up_at:
                raise
        time.sleep(0.01)
