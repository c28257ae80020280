"""A game in one file that hosts in a process of its own. Freeze it, then run `python frozen_host.py PROGRAM`.

That joins the frozen game, kills it outright, and expects to be told that its server has closed.
"""

import os
import pkgutil
import subprocess
import sys
import time

import psutil

import tickwire as tw


class Cave(tw.Game):
    def on_start(self) -> None:
        # Frozen, this finds nothing unless the runtime hooks of other packages ran in the server's process too.
        assert list(pkgutil.iter_modules(tw.__path__))


def host() -> None:
    server = tw.ServerProcess(Cave, "udp://127.0.0.1:0")
    print(server.pinned_urls[0], os.getpid(), flush=True)
    time.sleep(120)


def check(program: str) -> None:
    with subprocess.Popen([program], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as game:
        url, pid = game.stdout.readline().split()
        with tw.Client(Cave, url) as guest:
            while not (guest.player or guest.reason):
                guest.update()
                time.sleep(0.01)
            psutil.Process(int(pid)).kill()
            assert guest.reason is None, guest.reason
            while not guest.reason:
                guest.update()
                time.sleep(0.01)
    assert guest.reason.cause is tw.Cause.SHUTDOWN, guest.reason
    print(f"the frozen host was killed, and its guest was told: {guest.reason}")


if __name__ == "__main__":
    check(sys.argv[1]) if sys.argv[1:] else host()
