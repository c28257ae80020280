"""What the bots count, and what a load test makes of it."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tickwire.hosting.histogram import Histogram, Percentiles
from tickwire.hosting.load.advice import advice_for
from tickwire.hosting.workload import TickTimes


@dataclass
class Tally:
    """Every field adds up across processes."""

    started: int = 0
    joined: int = 0
    playing: int = 0
    queued: int = 0
    outages: int = 0
    moves: int = 0
    rejoins: int = 0
    codes: Counter[str] = field(default_factory=Counter, repr=False)
    failures: Counter[str] = field(default_factory=Counter)
    join_ms: Histogram = field(default_factory=Histogram)
    rtt_ms: Histogram = field(default_factory=Histogram)
    played_s: float = 0.0
    bytes_received: int = 0
    bytes_sent: int = 0
    frames: int = 0
    late_frames: int = 0

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            for name, value in vars(tally).items():
                vars(total)[name] += value
        return total


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a load test measured. `tickwire bots --json` prints these fields. Percentiles are right to within 2%."""

    bots: int
    """How many tried to join."""
    joined: int
    failures: dict[str, int]
    """How many bots were turned away, were thrown out, raised, or were not in the game at the end, by reason."""
    outages: int
    """How often a bot lost its link and began to reconnect."""
    matches: int | None = None
    """How many different ones the bots were in. None unless it is a `MatchServer`."""
    moves: int = 0
    """How often the game moved a bot to another match."""
    rejoins: int = 0
    """How often a bot's match ended, and it asked for another."""
    advice: list[str] = field(default_factory=list)
    """For each of the server's limits that turned bots away, what to change."""
    seconds: float
    processes: int
    join_ms: Percentiles | None
    """From making the client to `Joined`, with any time in a queue."""
    rtt_ms: Percentiles | None
    """Each bot's smoothed round trip, sampled twice a second."""
    tick_ms: Percentiles | None = None
    """The server's work in each tick after the ramp, with receiving and sending. With many matches, it is for one tick
    of them all. The server tells this to anyone who asks its beacon. It is None with `--no-beacon`, or on a server of
    your own that lacks `Beacon()` and `Workload()`.
    """
    tick_budget_ms: float | None = None
    skipped_ticks: int | None = None
    down_bytes_per_bot_s: float
    """This and the next count datagrams after the join, without IP and UDP headers."""
    up_bytes_per_bot_s: float
    late_frames: float
    """The share of the bots' own frames that overran. If it is high, the figures describe the bots' machine."""

    @classmethod
    def of(cls, tally: Tally, seconds: float, processes: int) -> Report:
        return cls(
            bots=tally.started,
            joined=tally.joined,
            failures=dict(tally.failures.most_common()),
            outages=tally.outages,
            matches=len(tally.codes) or None,
            moves=tally.moves,
            rejoins=tally.rejoins,
            advice=advice_for(tally.failures),
            seconds=round(seconds, 2),
            processes=processes,
            join_ms=tally.join_ms.percentiles(),
            rtt_ms=tally.rtt_ms.percentiles(),
            down_bytes_per_bot_s=round(tally.bytes_received / tally.played_s, 1) if tally.played_s else 0.0,
            up_bytes_per_bot_s=round(tally.bytes_sent / tally.played_s, 1) if tally.played_s else 0.0,
            late_frames=round(tally.late_frames / max(tally.frames, 1), 3),
        )

    def with_ticks(self, before: TickTimes, after: TickTimes) -> Report:
        ticks = Histogram(after.buckets)
        ticks -= Histogram(before.buckets)
        return dataclasses.replace(
            self,
            tick_ms=ticks.percentiles(),
            tick_budget_ms=round(after.budget_ms, 2),
            skipped_ticks=after.skipped - before.skipped,
        )
