"""The clients of a run: with sockets or without. Either way acks lag 2 to 5 ticks, and 2% of packets are lost."""

import random
import time
from collections import defaultdict, deque
from typing import Any

import tickwire as tw
from tickwire.replication import Outlet, Replica, Replication
from tickwire.session import Guard

LOSS = 0.02
LAG_TICKS = range(2, 6)
TICK_S = 1 / 30
VERIFIED = 4
"""How many socketless clients decode what they are sent."""


class LaggingOutlet(Outlet):
    """It only keeps what it is given. `Socketless.between_ticks` decides its fate."""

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
    def __init__(self, server: tw.Server[Any], count: int, clock: list[float]) -> None:
        self._outlets = [LaggingOutlet() for _ in range(count)]
        for number, outlet in enumerate(self._outlets):
            server.add_stand_in(str(number), outlet)
        catalog = server.world._catalog
        self._replicas = [Replica(catalog, lambda event: None, Guard(True)) for _ in range(min(VERIFIED, count))]
        self.worlds: list[tw.World] = [replica.world for replica in self._replicas]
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

    def _apply(self, number: int, outlet: LaggingOutlet, kept: list[bool]) -> list[bool]:
        replica, began = self._replicas[number], time.perf_counter()
        for data in outlet.stream:
            replica.receive("stream", data)
        kept = [arrived and replica.store(data) for (data, _), arrived in zip(outlet.packets, kept, strict=True)]
        replica.apply()
        if number == 0:
            self.apply_s = time.perf_counter() - began
        return kept


class Sockets:
    """Real clients on loopback, updated between the server's timed updates."""

    apply_s = 0.0

    def __init__(self, server: tw.Server[Any], count: int, clock: list[float]) -> None:
        self._server = server
        # A datagram is read in the tick after it is due, which adds to the lag.
        network = tw.Network(latency_ms=1000 * TICK_S * 1.25, jitter_ms=1000 * TICK_S * 0.74, loss=LOSS)
        self._clients = [
            tw.Client(type(server.game), server.urls[0], name=str(number), clock=lambda: clock[0], network=network)
            for number in range(count)
        ]
        self.worlds = [client.world for client in self._clients]
        while not all(client.service(Replication).progress == 1 for client in self._clients):
            if clock[0] > 60:
                raise AssertionError("the clients did not all join")
            clock[0] += TICK_S
            server.update()
            self.between_ticks()

    @property
    def payload_bytes(self) -> int:
        sent = [peer.stats.channel_bytes_sent for peer in self._server.session.peers]
        return sum(channels["state"] + channels["stream"] for channels in sent)

    def in_tick(self) -> None:
        pass

    def between_ticks(self) -> None:
        for client in self._clients:
            client.update()
