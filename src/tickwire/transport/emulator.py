"""Applies a `Network` to datagrams."""

from __future__ import annotations

import heapq
import itertools
import random
from collections import deque
from collections.abc import Sequence
from typing import Any

from tickwire.errors import ConfigError
from tickwire.transport.base import Address, Port, Transport
from tickwire.transport.network import Network
from tickwire.transport.traces import OPPORTUNITY_BYTES, CapacityTrace, DelayTrace

HEADER_BYTES = 28
"""IP and UDP, which take capacity too."""
MAX_HELD = 65_536
MAX_LINKS = 4096
_ROUNDING_S = 1e-9


class Conditions:
    """The network in force at one endpoint: for all its links, or for one address. It can change at any time."""

    def __init__(self, network: Network | None = None) -> None:
        self.default: Network | None = None
        self.special: dict[Address, Network] = {}
        self.set(network)

    def set(self, network: Network | None, address: Address = None) -> None:
        if network is not None and not isinstance(network, Network):
            raise ConfigError(f"expected a tickwire.Network, such as Network.named('4g'), not {network!r}")
        if address is None:
            self.default = network
        elif network is None:
            self.special.pop(address, None)
        else:
            self.special[address] = network

    def of(self, address: Address) -> Network | None:
        return self.special.get(address, self.default)


class Lane:
    """One direction of one link. It decides each datagram's fate at the moment of sending."""

    def __init__(self, rng: random.Random, is_down: bool) -> None:
        self._rng, self._is_down = rng, is_down
        self._network: Network | None = None

    def _begin(self, network: Network, now: float) -> None:
        self._network = network
        self._trace = network.down_trace if self._is_down else network.up_trace
        self._began_at = self._busy_until = self._last_arrival = now
        self._losing = False
        self._queue: deque[tuple[float, int]] = deque()
        self._queue_bytes = 0
        self._trace_bytes = 0

    def arrivals(self, network: Network | None, size_bytes: int, now: float) -> Sequence[float]:
        """When copies of a datagram arrive: none if it is lost, two if it is duplicated."""
        if network is None:
            return (now,)
        if network is not self._network:
            self._begin(network, now)
        departure = None if size_bytes > (network.mtu_bytes or size_bytes) else self._depart(network, size_bytes, now)
        if departure is None or self._loses(network):
            return ()
        rng = self._rng
        delay_s = max(network.latency_ms + rng.uniform(-1, 1) * network.jitter_ms, 0) / 1000
        if isinstance(self._trace, DelayTrace):
            delay_s += self._trace.one_way_s(now - self._began_at)
        arrival = self._last_arrival = max(departure + delay_s, self._last_arrival)
        if network.reorder and rng.random() < network.reorder:
            arrival += rng.random() * network.reorder_ms / 1000
        if network.duplicate and rng.random() < network.duplicate:
            return arrival, arrival + rng.random() * network.jitter_ms / 1000
        return (arrival,)

    def end_arrival(self, now: float) -> float:
        """The end of a link is never lost, and does not overtake the goodbye that was sent before it."""
        return now if self._network is None else max(now, self._last_arrival)

    def _loses(self, network: Network) -> bool:
        chance = network.loss
        if network.burst > 1 and chance < 1:
            # Two states, whose runs have the mean length `burst` and whose long-run share is `loss`.
            recovery = min(1 / network.burst, (1 - chance) / (chance or 1))
            chance = 1 - recovery if self._losing else recovery * chance / (1 - chance)
        self._losing = chance > 0 and self._rng.random() < chance
        return self._losing

    def _depart(self, network: Network, size_bytes: int, now: float) -> float | None:
        """When the datagram has crossed the bottleneck, or None if the queue before it is full."""
        trace = self._trace if isinstance(self._trace, CapacityTrace) else None
        if trace is None and network.bandwidth_kbps is None:
            return now
        size_bytes += HEADER_BYTES
        while self._queue and self._queue[0][0] <= now:
            self._queue_bytes -= self._queue.popleft()[1]
        if self._queue_bytes + size_bytes > network.queue_bytes:
            return None
        departure = max(self._busy_until, now)
        if network.bandwidth_kbps is not None:
            departure += size_bytes * 8 / (network.bandwidth_kbps * 1000)
        if trace is not None:
            # Opportunities that pass unused are gone.
            passed_bytes = trace.index_at(now - self._began_at) * OPPORTUNITY_BYTES
            self._trace_bytes = max(self._trace_bytes, passed_bytes) + size_bytes
            departure = max(departure, self._began_at + trace.time_of((self._trace_bytes - 1) // OPPORTUNITY_BYTES))
        self._busy_until = departure
        self._queue.append((departure, size_bytes))
        self._queue_bytes += size_bytes
        return departure


class DelayLine:
    """Datagrams on their way."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, bytes, Address]] = []
        self._order = itertools.count()

    def put(self, arrivals: Sequence[float], datagram: bytes, address: Address) -> None:
        for arrival in arrivals:
            if len(self._heap) < MAX_HELD:
                heapq.heappush(self._heap, (arrival - _ROUNDING_S, next(self._order), datagram, address))

    def take(self, now: float) -> list[tuple[bytes, Address]]:
        due = []
        while self._heap and self._heap[0][0] <= now:
            due.append(heapq.heappop(self._heap)[2:])
        return due

    def next_due(self) -> float:
        return self._heap[0][0] if self._heap else float("inf")


class Impaired(Transport):
    """A real transport behind an emulated network, in both directions."""

    def __init__(self, inner: Transport, conditions: Conditions, rng: random.Random, is_server: bool) -> None:
        self.inner, self._conditions, self._rng, self._is_server = inner, conditions, rng, is_server
        self.url, self.remote = inner.url, inner.remote
        self.encrypted, self.reliable = inner.encrypted, inner.reliable
        self.proves_addresses = inner.proves_addresses
        self.max_payload_bytes, self.overhead_bytes = inner.max_payload_bytes, inner.overhead_bytes
        self._lanes: dict[Address, tuple[Lane, Lane]] = {}
        self._outgoing, self._incoming = DelayLine(), DelayLine()

    def _lanes_to(self, address: Address) -> tuple[Lane, Lane]:
        if address not in self._lanes:
            if len(self._lanes) >= MAX_LINKS:
                del self._lanes[next(iter(self._lanes))]
            self._lanes[address] = Lane(self._rng, self._is_server), Lane(self._rng, not self._is_server)
        return self._lanes[address]

    def _flush(self, until: float, now: float) -> None:
        for datagram, address in self._outgoing.take(until):
            self.inner.send([datagram], address, now)

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        received = self.inner.receive(now)
        self.url, self.fault = self.inner.url, self.inner.fault  # A renewed certificate changes the URL's pin.
        if not (self._lanes or self._conditions.default or self._conditions.special):
            return received
        self._flush(now, now)
        for datagram, address in received:
            lane, network = self._lanes_to(address)[1], self._conditions.of(address)
            arrivals = lane.arrivals(network, len(datagram), now) if datagram else (lane.end_arrival(now),)
            self._incoming.put(arrivals, datagram, address)
        return self._incoming.take(now)

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        conditions = self._conditions
        network = conditions.of(address) if conditions.special else conditions.default
        if network is None:
            self.inner.send(datagrams, address, now)
            return
        lane = self._lanes_to(address)[0]
        for datagram in datagrams:
            self._outgoing.put(lane.arrivals(network, len(datagram), now), datagram, address)
        self._flush(now, now)

    def sender(self) -> Transport:
        return self if self._conditions.default or self._conditions.special else self.inner

    def forget(self, address: Address) -> None:
        self._lanes.pop(address, None)
        self._conditions.set(None, address)
        self.inner.forget(address)

    def admit(self, address: Address, ticket: bytes) -> None:
        self.inner.admit(address, ticket)

    def path_to(self, address: Address) -> str:
        return self.inner.path_to(address)

    def filenos(self) -> list[int]:
        return self.inner.filenos()

    def next_due(self) -> float:
        return min(self._outgoing.next_due(), self._incoming.next_due(), self.inner.next_due())

    def close(self) -> None:
        # What is on its way would still have arrived.
        self._flush(float("inf"), 0.0)
        self.inner.close()

    def abandon(self) -> None:
        self.inner.abandon()


class ImpairedPort(Impaired, Port):
    inner: Port

    @property
    def local(self) -> tuple[Any, ...]:
        return self.inner.local

    def send_short(self, datagram: bytes, address: tuple[Any, ...], hops: int) -> None:
        self.inner.send_short(datagram, address, hops)  # It is meant to die before the emulated part of the way.
