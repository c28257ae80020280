"""Real processes and real sockets, with patience for a busy machine."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.systems import IS_WINDOWS
from tickwire.hosting import Config, host

ROOT = Path(__file__).parents[2]
SMALL = "tests.hosting.games:Small"
REPORTING = "tests.hosting.games:Reporting"
ANY_PORT = "udp://127.0.0.1:0"
SECRET = "0123456789abcdef" * 2
PATIENCE_S = 90


def wait_for(condition, clients=()):
    """Update the clients until the condition gives something, and return that."""
    give_up_at = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < give_up_at, "the condition never held"
        for client in clients:
            client.update()
        time.sleep(0.03)
    return found


@contextmanager
def command(*arguments, **options):
    words = [sys.executable, "-m", "tickwire", *map(str, arguments)]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as run:
        try:
            yield run
        finally:
            run.kill()


@contextmanager
def served(folder, *arguments, **options):
    """`tickwire serve`, and its pinned URL. The process's `drain` does what a supervisor does on this system."""
    file, drain = folder / "urls", folder / "drain"
    drain.unlink(missing_ok=True)
    with command("serve", *arguments, "--url-file", file, "--drain-file", drain, **options) as process:
        process.drain = drain.touch if IS_WINDOWS else process.terminate
        wait_for(lambda: file.exists() or process.poll() is not None)
        assert file.exists(), process.stderr.read()
        yield process, file.read_text().split()[0]


@contextmanager
def on_a_thread(game, services=(), **config):
    server = host(game, Config(listen=ANY_PORT, **config), services)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()
