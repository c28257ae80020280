"""Servers as processes of this machine."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwire.errors import ConfigError
from tickwire.hosting.busy_files import patiently
from tickwire.hosting.config import KEYS, PREFIX, Config
from tickwire.hosting.fleets.scheduler import KILL_MARGIN_S, Placement, Scheduler, State, belongs
from tickwire.transport import Url, secrecy

if TYPE_CHECKING:
    import psutil  # It is imported where it is used, since a page has none.

LAUNCH_S = 10.0
"""How long a match's folder may be without its record before the launch counts as failed."""
_LOG_TAIL_BYTES = 1000


class LocalProcesses(Scheduler):
    """The matches outlive this program. Each has a folder under `folder`, with its log.

    Only their owner can read those folders. The processes outlive the terminal too, unless Windows runs it in a job
    that lets no process out, as some CI runners and service wrappers do.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".tickwire") -> None:
        self.folder = Path(folder).absolute()

    def placements(self, fleet: str) -> list[Placement]:
        found = []
        for home in self.folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):  # Another program has just forgotten it.
                if belongs(home.name, fleet) and home.is_dir():
                    found.append(self._placement(home))
        return found

    def placement(self, fleet: str, name: str) -> Placement | None:
        with contextlib.suppress(FileNotFoundError):
            if belongs(name, fleet) and (self.folder / name).is_dir():
                return self._placement(self.folder / name)
        return None

    def _placement(self, home: Path) -> Placement:
        record = _record(home)
        if record is None and time.time() - home.stat().st_mtime < LAUNCH_S:
            return Placement(home.name, State.STARTING)
        running = _process(home) is not None
        # Read after looking for the process: a server empties the file, and only then exits.
        urls = tuple(patiently((home / "urls").read_text, "utf-8").split()) if (home / "urls").exists() else None
        if not running or record is None:
            if urls == ():
                return Placement(home.name, State.ENDED)
            cause = "it was killed or crashed" if urls else _last_line(home / "log")
            return Placement(home.name, State.FAILED, f"{cause} (see {home / 'log'})")
        if not urls:
            return Placement(home.name, State.STARTING if urls is None else State.DRAINING)
        return Placement(home.name, State.UNREACHABLE, "", urls, urls[0], record["reserve_secret"])

    def start(self, name: str, config: Config) -> bool:
        home = self.folder / name
        try:
            if not self.folder.exists():
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                (self.folder / ".gitignore").write_text("*\n")  # The records hold secrets.
            home.mkdir(0o700)
        except FileExistsError:
            if home.is_dir():
                return False
            raise ConfigError(f"cannot keep a match in {home}: a file is in the way") from None
        except OSError as error:
            raise ConfigError(f"cannot keep a match in {home}: {error.strerror}") from None
        listen = tuple(str(dataclasses.replace(Url.parse(url), port=0)) for url in config.listen)
        settings = {PREFIX + key.upper() for key in (*KEYS, "config")}
        environment = {variable: value for variable, value in os.environ.items() if variable not in settings}
        environment["PYTHONIOENCODING"] = "utf-8"  # As the log is read, whatever the machine's code page.
        with open(home / "log", "wb", opener=secrecy.open_private) as log:
            process = _start_apart(
                [sys.executable, "-m", "tickwire", "serve", "--url-file", str(home / "urls")],
                # It makes its own key, and so knows that no earlier run has spent a join token that names it.
                env=environment | config.replace(listen=listen, key=None, drain_file=home / "drain").environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        # Waiting keeps it from lingering as a zombie in a backend that runs for months.
        threading.Thread(target=process.wait, name=f"tickwire-{name}", daemon=True).start()
        while process.returncode is None and not _is_match(process.pid, home):
            time.sleep(0.002)  # Its command line can be read only a moment after the start.
        with open(home / "draft", "w", opener=secrecy.open_private) as draft:
            json.dump({"pid": process.pid, "reserve_secret": config.reserve_secret}, draft)
        patiently((home / "draft").replace, home / "match.json")
        return True

    def stop(self, name: str) -> None:
        """By a file, since Windows has no signal for a process that is outside the sender's terminal."""
        with contextlib.suppress(FileNotFoundError):
            os.close(secrecy.open_private(self.folder / name / "drain", os.O_WRONLY | os.O_CREAT))

    def forget(self, name: str) -> None:
        home = self.folder / name
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            if process := _process(home):
                process.kill()
                process.wait(KILL_MARGIN_S)  # Until it is gone, Windows may keep its log.
        for file in ("match.json", "draft", "drain", "urls", "log"):
            with contextlib.suppress(FileNotFoundError, PermissionError):  # Somebody is reading it; next time, then.
                patiently((home / file).unlink)
        with contextlib.suppress(OSError):  # What someone else put there stays.
            home.rmdir()


def _start_apart(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Neither Ctrl+C nor the end of this terminal reaches it."""
    if sys.platform != "win32":
        return subprocess.Popen(command, start_new_session=True, **options)
    # A hidden console of its own. With none, a virtual environment's launcher would open a window for the real Python.
    flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    try:  # SSH and some terminals put all that they start in a job, which ends with them.
        return subprocess.Popen(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
    except PermissionError:  # The job lets nothing out.
        return subprocess.Popen(command, creationflags=flags, **options)


def _record(home: Path) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = json.loads(patiently((home / "match.json").read_text))
    except (FileNotFoundError, ValueError):
        return None
    return record


def _process(home: Path) -> psutil.Process | None:
    import psutil

    record = _record(home)
    with contextlib.suppress(psutil.NoSuchProcess):
        if record is not None and _is_match(record["pid"], home):
            return psutil.Process(record["pid"])
    return None


def _is_match(pid: int, home: Path) -> bool:
    """Process ids are reused, so the id alone must never get a signal."""
    import psutil

    try:
        return home / "urls" in map(Path, psutil.Process(pid).cmdline())  # Windows ignores case.
    except psutil.Error:
        return False


def _last_line(log: Path) -> str:
    tail = b""
    with contextlib.suppress(FileNotFoundError), open(log, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
        tail = file.read()
    return (tail.decode(errors="replace").strip().splitlines() or ["it exited without a word"])[-1]
