"""The clients of a run: with sockets or without. Either way acks lag 2 to 5 ticks, and 2% of packets are lost."""

import multiprocessing
import random
import time
from collections import defaultdict, deque
from multiprocessing.connection import Connection
from typing import Any

import tickwire as tw
from benchmarks.tick.game import verify
from benchmarks.tick.workload import Case, Ints
from tickwire.replication import Outlet, Replica
from tickwire.session import Guard

LOSS = 0.02
LAG_TICKS = range(2, 6)
TICK_S = 1 / 30
VERIFIED = 4
"""How many clients decode what they are sent. The others only acknowledge it: real ones are on other machines, and
here their worlds would push the server's out of the processor's cache."""


class LaggingOutlet(Outlet):
    """It only keeps what it is given. `Socketless.between_ticks` decides its fate."""

    __slots__ = ("in_flight", "packets", "read_marks", "sent_marks", "stream")

    def __init__(self) -> None:
        super().__init__()
        self.packets: list[tuple[bytes, Any]] = []
        self.stream: list[bytes] = []
        self.sent_marks = self.read_marks = 0
        self.in_flight: deque[tuple[int, int]] = deque()

    def send_state(self, data: bytes, receipt: Any) -> None:
        self.packets.append((data, receipt))

    def send_stream(self, data: bytes) -> int:
        self.stream.append(data)
        self.sent_marks += 1
        return self.sent_marks

    def delivered(self) -> int:
        return self.read_marks


class Socketless:
    def __init__(self, server: tw.Server[Any], case: Case, clock: list[float]) -> None:
        self._case, self._outlets = case, [LaggingOutlet() for _ in range(case.clients)]
        for number, outlet in enumerate(self._outlets):
            server.add_stand_in(str(number), outlet)
        catalog = server.world.__store__.catalog
        self._replicas = [Replica(catalog, lambda event: None, Guard(True)) for _ in range(min(VERIFIED, case.clients))]
        self._due: dict[int, list[Any]] = defaultdict(list)
        self._random, self._tick = random.Random(1), 0
        self.payload_bytes = 0
        self.apply_s = 0.0
        """What the first client took over the last tick."""

    def in_tick(self) -> None:
        """Acting on acks and losses is the server's work, so it is timed."""
        for settle in self._due.pop(self._tick, ()):
            settle()

    def between_ticks(self) -> None:
        self._tick += 1
        for number, outlet in enumerate(self._outlets):
            self.payload_bytes += sum(map(len, outlet.stream)) + sum(len(data) for data, _ in outlet.packets)
            kept = [self._random.random() >= LOSS for _ in outlet.packets]
            if number < len(self._replicas):
                kept = self._apply(number, outlet, kept)
            lag = self._random.choice(LAG_TICKS)
            for (_, receipt), arrived in zip(outlet.packets, kept, strict=True):
                self._due[self._tick + lag - 1].append(receipt.delivered if arrived else receipt.lost)
            outlet.in_flight.append((self._tick + lag - 1, outlet.sent_marks))
            while outlet.in_flight and outlet.in_flight[0][0] <= self._tick:
                outlet.read_marks = outlet.in_flight.popleft()[1]
            outlet.packets, outlet.stream = [], []

    def verify(self, values: Ints) -> None:
        for number, replica in enumerate(self._replicas):
            verify(self._case, values, number, replica.world)

    def _apply(self, number: int, outlet: LaggingOutlet, kept: list[bool]) -> list[bool]:
        replica, began = self._replicas[number], time.perf_counter()
        for data in outlet.stream:
            replica.receive("stream", data)
        for position in range(len(kept)):
            kept[position] = kept[position] and replica.accept(outlet.packets[position][0])
        replica.apply()
        if number == 0:
            self.apply_s = time.perf_counter() - began
        return kept


class Sockets:
    """Real clients on loopback. They have a process of their own, which runs between the server's timed updates."""

    apply_s = 0.0

    def __init__(self, server: tw.Server[Any], case: Case, clock: list[float]) -> None:
        self._server, self._clock = server, clock
        self._pipe, far_end = multiprocessing.Pipe()
        arguments = far_end, type(server.game), server.urls[0], case
        multiprocessing.get_context("spawn").Process(target=_run_clients, args=arguments, daemon=True).start()
        far_end.close()
        while not self.between_ticks():
            if clock[0] > 60:
                raise AssertionError("the clients did not all join")
            clock[0] += TICK_S
            server.update()

    @property
    def payload_bytes(self) -> int:
        sent = [peer.stats.channel_bytes_sent for peer in self._server.session.peers]
        return sum(channels["state"] + channels["stream"] for channels in sent)

    def in_tick(self) -> None:
        pass

    def between_ticks(self) -> bool:
        """Whether all the clients have their worlds."""
        self._pipe.send(self._clock[0])
        while not self._pipe.poll():  # Colyseus's side never sleeps either, and a core that has slept starts cold.
            pass
        return bool(self._pipe.recv())

    def verify(self, values: Ints) -> None:
        self._pipe.send(values)
        self._pipe.recv()


def _run_clients(pipe: Connection, game: type[tw.Game], url: str, case: Case) -> None:
    # A datagram is read in the tick after it is due, which adds to the lag.
    network = tw.Network(latency_ms=1000 * TICK_S * 1.25, jitter_ms=1000 * TICK_S * 0.74, loss=LOSS)
    now = 0.0
    clients = [tw.Client(game, url, name=str(n), clock=lambda: now, network=network) for n in range(case.clients)]
    all_in = False
    while isinstance(order := pipe.recv(), float):
        now = order
        for client in clients:
            client.update()
            if client.reason:
                raise AssertionError(client.reason)
        if not all_in and all(client.progress == 1 for client in clients):
            all_in = True
            for client in clients[VERIFIED:]:
                _stop_decoding(client)
        pipe.send(all_in)
    for number, client in enumerate(clients[:VERIFIED]):
        verify(case, order, number, client.world)
    pipe.send(None)


def _stop_decoding(client: Any) -> None:
    client.session.channels.named["state"].accept = lambda data: True
    client._replication.replica.receive = lambda channel, data: True
