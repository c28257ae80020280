"""Starting the child, with two pipes that only it inherits. Its command line holds nothing but their numbers."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import ExitStack
from typing import IO, Any

from tickwire.errors import UsageError

FLAG = "--tickwire-server"
"""PyInstaller's runtime hook looks for it too."""
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[4:]; from tickwire.hosting.process.child import main; main()"
_NO_WINDOW = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
"""Many pygame programs open their window as they are imported."""


def launch() -> tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]:
    """The process, the pipe for orders and the one for reports. Its `stdout` has what bypasses Python's streams."""
    with ExitStack() as theirs, ExitStack() as on_failure:
        (read, write), (read_back, write_back) = os.pipe(), os.pipe()
        theirs.callback(os.close, read)
        theirs.callback(os.close, write_back)
        orders = on_failure.enter_context(open(write, "wb", buffering=0))
        reports = on_failure.enter_context(open(read_back, "rb", buffering=0))
        numbers, options = _inherited(read, write_back)
        process = subprocess.Popen(
            _command([FLAG, *map(str, numbers)]),
            # Not a pipe of ours: on Windows, a thread that reads standard input blocks the loading of libraries.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env=os.environ | _NO_WINDOW,
            **options,
        )
        on_failure.pop_all()
    return process, orders, reports


def _command(arguments: list[str]) -> list[str]:
    if getattr(sys, "_tickwire_hook", False):
        return [sys.executable, *arguments]
    if getattr(sys, "frozen", False) or hasattr(sys.modules.get("__main__"), "__compiled__") or not sys.executable:
        raise UsageError(
            "this program has no Python to start, so a ServerProcess would only open the game again; "
            "freeze it with PyInstaller, where tickwire is installed with its hooks, or use a Server"
        )
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    return [sys.executable, *flags, "-c", _BOOTSTRAP, *arguments, *map(str, sys.path)]


def _inherited(*descriptors: int) -> tuple[list[int], dict[str, Any]]:
    """The child leaves the parent's terminal, so that Ctrl+C, Ctrl+Z and a closed console reach the parent alone."""
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in descriptors]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)})
        return handles, {"startupinfo": startup, "creationflags": subprocess.CREATE_NO_WINDOW}
    else:  # noqa: RET505
        return list(descriptors), {"pass_fds": descriptors, "start_new_session": True}


def pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: the pipe for orders and the one for reports. Programs that the game starts do not get them."""
    numbers = [int(number) for number in sys.argv[2:4]]
    if sys.platform == "win32":
        import msvcrt

        numbers = [msvcrt.open_osfhandle(number, os.O_NOINHERIT) for number in numbers]
    for number in numbers:
        os.set_inheritable(number, False)
    return open(numbers[0], "rb", buffering=0), open(numbers[1], "wb", buffering=0)
