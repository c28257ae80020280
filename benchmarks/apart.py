"""Keeps clients away from a server under test: in another process and, where the system allows, on another core."""

import contextlib
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any


class Remote:
    """An object in the other process."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def begin(self, method: str, *arguments: object) -> None:
        self._pipe.send((method, arguments))

    def is_done(self) -> bool:
        return self._pipe.poll()

    def result(self) -> Any:
        return self._pipe.recv()

    def call(self, method: str, *arguments: object) -> Any:
        self.begin(method, *arguments)
        return self.result()


@contextlib.contextmanager
def apart(make: Callable[..., object], *arguments: object) -> Iterator[Remote]:
    """Make an object in a new process. Until the block ends, this process keeps to one core, and that to the others."""
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    pipe, far_end = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(far_end, cores[1:], make, arguments))
    process.start()
    far_end.close()
    _keep_to(cores[:1])
    try:
        pipe.recv()
        yield Remote(pipe)
    finally:
        _keep_to(cores)
        process.kill()
        process.join()
        pipe.close()


def _keep_to(cores: list[int]) -> None:
    if sys.platform == "linux" and cores:
        os.sched_setaffinity(0, cores)


def _serve(pipe: Connection, cores: list[int], make: Callable[..., object], arguments: tuple[object, ...]) -> None:
    _keep_to(cores)
    if sys.platform != "win32":  # Each client has a socket.
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(most, 8192)), most))
    subject = make(*arguments)
    pipe.send(None)
    while True:
        method, arguments = pipe.recv()
        pipe.send(getattr(subject, method)(*arguments))
