"""Figures about links and servers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tickwire.protocol import Connection


@dataclass(frozen=True)
class LinkStats:
    """One link, as one end sees it. Bytes are whole datagrams, since the login."""

    rtt_ms: float = 0.0
    jitter_ms: float = 0.0
    loss: float = 0.0
    """The share of the last few seconds' packets that never arrived.

    Packets that are only late, reordered or unread by a program that hitches do not count, so the figure lags by about
    two seconds.
    """
    bytes_sent: int = 0
    bytes_received: int = 0
    rate_bytes_s: float = 0.0
    """What congestion control allows this end to send.

    The JavaScript client sends little, and is not limited. Every other sender, including its server, reacts in these
    ways:

    - When the round trip grows, it lowers its rate to what was delivered, and raises it again gently. If the round trip
      stays longer, it takes that for the length of the path, and restores its rate.
    - It ignores up to 20% loss, since a wireless link loses packets at any rate. With more, it lowers its rate, for the
      sake of a small buffer or a policer.
    - On a quiet link, it ignores one small packet without an answer, until the next is overdue too.
    - While acks are overdue, it sends a trickle, which thins out to 4% of what it sent before, or 500 B/s. It does so
      too when only the acks are held up, and each packet of the trickle that is lost then makes state up to a second
      older.
    - When acks answer little of what is overdue, it sends 500 B/s until the backlog has drained.
    """
    channel_bytes_sent: Mapping[str, int] = field(default_factory=dict)
    channel_bytes_received: Mapping[str, int] = field(default_factory=dict)
    drops: Counter[str] = field(default_factory=Counter)
    """What this end dropped, by reason. On a server, it covers all links."""
    services: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    path: str = "direct"
    """It is "relayed" while datagrams go through a relay, and "direct" otherwise."""

    @classmethod
    def of(
        cls, connection: Connection, services: Mapping[str, Mapping[str, Any]] | None = None, path: str = "direct"
    ) -> LinkStats:
        rtt, channels = connection.recovery.rtt, connection.channels.named
        return cls(
            rtt_ms=rtt.smoothed_s * 1000 if rtt.samples else 0.0,
            jitter_ms=rtt.jitter_s * 1000,
            loss=connection.recovery.loss(),
            bytes_sent=connection.bytes_sent,
            bytes_received=connection.bytes_received,
            rate_bytes_s=connection.congestion.rate_bytes_s,
            channel_bytes_sent={name: channel.bytes_sent for name, channel in channels.items()},
            channel_bytes_received={name: channel.bytes_received for name, channel in channels.items()},
            drops=Counter(connection.mailroom.drops),
            services=services or {},
            path=path,
        )


@dataclass(frozen=True)
class ServerStats:
    connections: int
    players: int
    bytes_sent: int
    bytes_received: int
    ticks: int
    """How many were run."""
    skipped_ticks: int
    """How many were left out because the server fell behind."""
    phase_ms: Mapping[str, float]
    """Time spent since the start, by phase."""
    drops: Counter[str]
    """Datagrams and calls that were dropped, by reason."""
    failures: int
    """Exceptions in the game's code."""
    services: Mapping[str, Mapping[str, Any]]
