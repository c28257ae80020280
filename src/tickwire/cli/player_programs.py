"""The players' processes of `tickwire play`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time

from tickwire import logs

LEAVE_S = 3.0
"""How long a program has to end by itself once its server has closed, and again once it has been asked to."""
POLL_S = 0.05
log = logs.get_logger("tickwire.hosting")


class PlayerPrograms:
    def __init__(self) -> None:
        self._running: dict[int, subprocess.Popen[bytes]] = {}
        self._started = 0
        self.has_failed = False

    def start(self, command: list[str]) -> None:
        # SDL would put each window in the middle of the screen, where only the last could be seen.
        place = self._started % 6
        position = {"SDL_VIDEO_WINDOW_POS": f"{40 + 160 * place},{60 + 70 * place}"}
        self._started += 1
        self._running[self._started] = _start_deaf(command, position | dict(os.environ))

    def poll(self) -> int:
        """How many are running."""
        for number, process in list(self._running.items()):
            if (code := process.poll()) is not None:
                del self._running[number]
                if code:
                    self.has_failed = True
                    log.error("window %d ended with the exit code %d", number, code)
        return len(self._running)

    def close(self) -> None:
        with contextlib.suppress(KeyboardInterrupt):  # Another Ctrl+C only cuts the wait short.
            give_up_at = time.monotonic() + LEAVE_S
            while self.poll() and time.monotonic() < give_up_at:
                time.sleep(POLL_S)
        _end([process.pid for process in self._running.values()])
        for process in self._running.values():
            process.wait()
        self._running.clear()


def _start_deaf(command: list[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
    """It shares the terminal and ends with that, but does not hear Ctrl+C, which would print a traceback from each."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, creationflags=flags)
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL)
    finally:
        signal.signal(signal.SIGINT, previous)


def _end(ids: list[int]) -> None:
    """With what they have started: in a virtual environment on Windows, python.exe is only a launcher."""
    import psutil

    processes = []
    for id in ids:
        with contextlib.suppress(psutil.Error):
            processes += [parent := psutil.Process(id), *parent.children(recursive=True)]
    try:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        psutil.wait_procs(processes, LEAVE_S)
    finally:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
