"""Counts bytes by channel, by class and field, and by call."""

from __future__ import annotations

from typing import NamedTuple

from tickwire.replication.server.half import ReplicationServer
from tickwire.replication.server.meter import Meter
from tickwire.session import Peer

Pairs = dict[str, tuple[int, int]]


class Totals(NamedTuple):
    """Everything since the start."""

    classes: list[tuple[int, int, list[int]]]
    """For each class: records, their bits, and the bits of each part."""
    calls: dict[tuple[str, bool], tuple[int, int]]
    """By name and whether outgoing: count and bytes."""
    channels: Pairs
    """Bytes sent and received."""


class Traffic:
    def __init__(self, replication: ReplicationServer) -> None:
        encoder = replication.pipeline.encoder
        self._class_count = len(replication.store.tables)
        self._meter = encoder.meter = Meter(self._class_count)
        self._calls: dict[tuple[str, bool], tuple[int, int]] = {}
        replication.calls.meter = self._count_call
        self._peers: dict[Peer, None] = {}
        self._departed: Pairs = {}
        self._channels: Pairs = {}
        self._departed_bytes = 0, 0

    def _count_call(self, name: str, outgoing: bool, count: int, size_bytes: int) -> None:
        had_count, had_bytes = self._calls.get((name, outgoing), (0, 0))
        self._calls[name, outgoing] = had_count + count, had_bytes + size_bytes

    def add_peer(self, peer: Peer) -> None:
        self._peers[peer] = None

    def remove_peer(self, peer: Peer) -> None:
        del self._peers[peer]
        self._departed = _with_channels(self._departed, [peer])
        sent, received = self._departed_bytes
        self._departed_bytes = sent + peer.connection.bytes_sent, received + peer.connection.bytes_received

    def link_bytes(self) -> tuple[int, int]:
        """The datagrams sent to this session's peers, and received from them."""
        sent, received = self._departed_bytes
        for peer in self._peers:
            sent += peer.connection.bytes_sent
            received += peer.connection.bytes_received
        return sent, received

    def totals(self) -> Totals:
        # A resume swaps a peer's control channel for a new one, and a total must never fall.
        for name, (sent, received) in _with_channels(self._departed, list(self._peers)).items():
            had_sent, had_received = self._channels.get(name, (0, 0))
            self._channels[name] = max(sent, had_sent), max(received, had_received)
        classes = [self._meter.read(kind) for kind in range(self._class_count)]
        return Totals(classes, dict(self._calls), dict(self._channels))


def _with_channels(base: Pairs, peers: list[Peer]) -> Pairs:
    totals, all_named = dict(base), [peer.channels.named for peer in peers]
    for name in all_named[0] if peers else ():
        sent, received = base.get(name, (0, 0))
        for named in all_named:
            channel = named[name]
            sent += channel.bytes_sent
            received += channel.bytes_received
        totals[name] = sent, received
    return totals
