"""Moves 100 MiB over loopback, by the bulk channel and by a plain socket: python benchmarks/bulk.py

The plain socket compresses the same chunks at the same level on as many threads. It neither encrypts nor confirms.
Sender and receiver are in one process, so CPU time covers both. It also covers the two game loops, which the plain
socket lacks.
"""

import io
import socket
import statistics
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from rich.console import Console
from rich.table import Table

import tickwire as tw
from tickwire.bulk import Bulk, Route, Snapshot

SIZE_BYTES = 100 << 20
PAIRS = 5
TARGET = 0.7
FRAME_S = 0.001
PING_S = 0.02
SETTINGS = Bulk()


class Ping(tw.Message):
    pass


class Depot(tw.Game, messages=[Ping], services=[SETTINGS]):
    outgoing: bytes | None = None

    def on_tick(self, dt: float) -> None:
        if self.outgoing is not None:
            data, self.outgoing = self.outgoing, None
            self.service(Bulk).send_snapshot(self.world.players[0], data)


def samples() -> Iterator[tuple[str, bytes]]:
    rng = np.random.default_rng(1)
    columns = [rng.integers(0, high, SIZE_BYTES // 16, dtype="<i4") for high in (1 << 20, 1 << 20, 100, 4)]
    yield "unit columns", np.concatenate(columns).tobytes()
    yield "noise", rng.bytes(SIZE_BYTES)
    yield "zeros", bytes(SIZE_BYTES)


def by_plain_socket(data: bytes) -> bytes:
    view, step = memoryview(data), SETTINGS.chunk_bytes

    def compress(first: int) -> bytes:
        starts = range(first, min(first + SETTINGS.slice_bytes, len(data)), step)
        chunks = (zlib.compress(view[start : start + step], SETTINGS.level) for start in starts)
        return b"".join(len(chunk).to_bytes(4) + chunk for chunk in chunks)

    def send(sock: socket.socket) -> None:
        with sock, ThreadPoolExecutor(2) as executor:
            for piece in executor.map(compress, range(0, len(data), SETTINGS.slice_bytes)):
                sock.sendall(piece)

    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as sock:
        sender = threading.Thread(target=send, args=[listener.accept()[0]])
        sender.start()
        received = io.BytesIO()
        with sock.makefile("rb") as stream:
            while header := stream.read(4):
                received.write(zlib.decompress(stream.read(int.from_bytes(header))))
        sender.join()
    return received.getvalue()


class Match:
    """A server under `run`, and a client that updates every millisecond and keeps its link's round trips."""

    def __init__(self, server: tw.Server[Depot], client: tw.Client) -> None:
        self.server, self.client = server, client
        self.rtts_ms: list[float] = []
        self._pinged_at = 0.0

    def frame(self) -> list[tw.Event]:
        time.sleep(FRAME_S)
        connection = self.client.session.connection
        if self.client.player and connection and time.perf_counter() - self._pinged_at >= PING_S:
            self._pinged_at = time.perf_counter()
            self.rtts_ms.append(connection.recovery.rtt.latest_s * 1000)
            self.client.send(Ping())
        if self.client.reason:
            raise SystemExit(f"the client was closed: {self.client.reason}")
        return self.client.update()

    def idle(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.frame()

    def by_bulk_channel(self, data: bytes) -> bytes:
        self.server.game.outgoing = data
        while True:
            for event in self.frame():
                if isinstance(event, Snapshot):
                    return event.data

    def take_rtts_ms(self) -> list[float]:
        rtts_ms, self.rtts_ms = self.rtts_ms, []
        return rtts_ms


@contextmanager
def running_match() -> Iterator[Match]:
    server = tw.Server(Depot(), "udp://127.0.0.1:0")
    serving = threading.Thread(target=server.run)
    serving.start()
    try:
        with tw.Client(Depot, server.urls[0]) as client:
            match = Match(server, client)
            while not (client.player and client.service(Bulk).status.route == Route.TCP):
                match.frame()
            yield match
    finally:
        server.stop()
        serving.join()


def timed(move: Callable[[bytes], bytes], data: bytes) -> tuple[float, float]:
    """Seconds of CPU, and seconds on the wall."""
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    received = move(data)
    spent = time.process_time() - cpu_s, time.perf_counter() - wall_s
    if received != data:
        raise SystemExit("the data was changed on the way")
    return spent


def spread(rtts_ms: list[float]) -> str:
    return f"{statistics.median(rtts_ms):.1f} / {np.percentile(rtts_ms, 95):.1f}"


def main() -> None:
    title = f"Medians of {PAIRS} interleaved pairs. Ratios are bulk to plain throughput; the target is {TARGET}"
    headers = "data", "ratio, wall", "ratio, CPU", "bulk MiB/s", "idle RTT ms, p50 / p95", "busy RTT ms"
    table = Table(*headers, title=title)
    for name, data in samples():
        plain, bulk, idle_ms, busy_ms = [], [], [], []
        for _ in range(PAIRS):
            plain.append(timed(by_plain_socket, data))
            with running_match() as match:
                match.idle(0.5)
                idle_ms += match.take_rtts_ms()
                bulk.append(timed(match.by_bulk_channel, data))
                busy_ms += match.take_rtts_ms()
        cpu_ratio, wall_ratio = np.median(np.divide(plain, bulk), axis=0)
        mib_s = (SIZE_BYTES >> 20) / np.median(bulk, axis=0)[1]
        table.add_row(name, f"{wall_ratio:.2f}", f"{cpu_ratio:.2f}", f"{mib_s:.0f}", spread(idle_ms), spread(busy_ms))
    Console().print(table)


if __name__ == "__main__":
    main()
