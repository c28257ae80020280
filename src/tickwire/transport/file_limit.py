"""How many sockets and files a process may have open."""

import contextlib
import sys

WANTED = 10_240
"""The most that every version of macOS grants."""


def raise_file_limit() -> None:
    """macOS starts a program with 256, which strangers on one port would use up. The hard limit is left alone."""
    if sys.platform != "win32" and sys.platform != "emscripten":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = WANTED if hard == resource.RLIM_INFINITY else min(WANTED, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
