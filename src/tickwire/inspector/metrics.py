"""A server's or a relay's stats in Prometheus's text format."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from tickwire.errors import MissingDependencyError

if TYPE_CHECKING:
    from prometheus_client import Metric

Samples = Iterable[tuple[dict[str, str], float]]
Family = tuple[str, str, Samples]
"""A name, which ends in _total for a counter; what it means; and its labelled values."""


def render(stats: Mapping[str, Any]) -> tuple[bytes, str]:
    """The text and its content type, from a `ServerStats` as JSON."""
    return _text_of(_Collector(stats))


def render_relay(stats: Mapping[str, Any]) -> tuple[bytes, str]:
    """The same from `Relay.stats`."""
    return _text_of(_RelayCollector(stats))


def _text_of(collector: _Collector | _RelayCollector) -> tuple[bytes, str]:
    try:
        from prometheus_client import CollectorRegistry, generate_latest
    except ImportError:
        raise MissingDependencyError("metrics need prometheus-client: pip install 'tickwire[metrics]'") from None
    registry = CollectorRegistry()
    registry.register(collector)
    return generate_latest(registry), "text/plain; version=0.0.4; charset=utf-8"


def _metric(family: Family) -> Metric:
    from prometheus_client.core import Metric

    name, meaning, samples = family
    kind = "counter" if name.endswith("_total") else "gauge"
    metric = Metric(f"tickwire_{name.removesuffix('_total')}", meaning, kind)
    for labels, value in samples:
        metric.add_sample(f"tickwire_{name}", labels, value)
    return metric


class _RelayCollector:
    def __init__(self, stats: Mapping[str, Any]) -> None:
        self._stats = stats

    def collect(self) -> Iterator[Metric]:
        for name, meaning, key in (
            ("links", "Hosts, guests, and those who have yet to say which they are.", "links"),
            ("hosts", "Hosts that hold a code.", "hosts"),
            ("guests", "Guests of those hosts, whether relayed or direct.", "guests"),
            ("pages", "Guests that are web pages.", "pages"),
            ("draining", "1 during a drain.", "draining"),
            ("forwarded_datagrams_total", "Datagrams forwarded.", "datagrams"),
            ("forwarded_bytes_total", "Their size, without UDP and IP headers.", "bytes"),
        ):
            yield _metric((f"relay_{name}", meaning, [({}, self._stats[key])]))
        drops = [({"reason": reason}, count) for reason, count in self._stats["drops"].items()]
        yield _metric(("relay_drops_total", "Datagrams dropped and requests refused.", drops))


class _Collector:
    def __init__(self, stats: Mapping[str, Any]) -> None:
        self._stats, self._figures = stats, stats["services"]["inspector"]

    def collect(self) -> Iterator[Metric]:
        from prometheus_client.core import HistogramMetricFamily

        details = [self._matches()] if "matches" in self._figures else [self._traffic(), self._players()]
        yield from map(_metric, itertools.chain(self._server(), *details))
        histogram = self._figures["tick"]["histogram"]
        bounds, counts = [*map(str, histogram["bounds_s"]), "+Inf"], itertools.accumulate(histogram["counts"])
        buckets = list(zip(bounds, counts, strict=True))
        yield HistogramMetricFamily("tickwire_tick_seconds", "Work in one tick.", buckets, histogram["total_s"])

    def _server(self) -> Iterator[Family]:
        stats, figures = self._stats, self._figures
        for name, meaning, value in (
            ("players", "Seats taken.", stats["players"]),
            ("connections", "Open connections.", stats["connections"]),
            ("tick_budget_seconds", "The length of a tick.", figures["tick"]["budget_ms"] / 1000),
            ("ticks_total", "Ticks run.", stats["ticks"]),
            ("skipped_ticks_total", "Ticks left out because the server fell behind.", stats["skipped_ticks"]),
            ("failures_total", "Exceptions in the game's code.", stats["failures"]),
            ("sent_bytes_total", "Datagrams sent.", stats["bytes_sent"]),
            ("received_bytes_total", "Datagrams received.", stats["bytes_received"]),
        ):
            yield name, meaning, [({}, value)]
        phases = [({"phase": phase}, time_ms / 1000) for phase, time_ms in stats["phase_ms"].items()]
        yield "phase_seconds_total", "Time spent, by phase.", phases
        yield "drops_total", "Datagrams and calls dropped.", [({"reason": r}, n) for r, n in stats["drops"].items()]
        others = [
            ({"service": service, "figure": name}, len(value) if isinstance(value, list) else value)
            for service, named in stats["services"].items()
            for name, value in named.items()
            if service not in ("inspector", "matches") and isinstance(value, (int, float, list))
        ]
        yield "service_figure", "The numbers in stats.services, and the lengths of its lists.", others

    def _matches(self) -> Iterator[Family]:
        """Totals alone. A series for each match or player would grow without bound, and a code lets anyone in."""
        counts = self._stats["services"]["matches"]
        states = {"running": counts["matches"] - counts["asleep"], "asleep": counts["asleep"]}
        yield "matches", "Matches that have not ended.", [({"state": state}, n) for state, n in states.items()]
        for name, meaning, value in (
            ("matches_started_total", "Matches started or restored.", counts["started"]),
            ("matches_limit", "How many matches there may be.", self._figures["max_matches"]),
            ("queued", "Clients that wait for a match.", counts["queued"]),
            ("spectators", "Spectators in all matches.", counts["spectators"]),
            ("actors", "Actors in all matches.", self._figures["actors"]),
            (
                "busiest_match_load_ratio",
                "The largest share of the time that one match takes.",
                max((match["load"] for match in self._figures["matches"]), default=0),
            ),
        ):
            yield name, meaning, [({}, value)]

    def _traffic(self) -> Iterator[Family]:
        classes = [({"class": row["name"]}, row) for row in self._figures["classes"]]
        fields = [(labels | {"field": row["name"]}, row) for labels, cls in classes for row in cls["fields"]]
        calls, channels = (
            [({label: row["name"], "direction": row["direction"]}, row) for row in self._figures[f"{label}s"]]
            for label in ("call", "channel")
        )
        for name, meaning, rows, key in (
            ("actors", "Actors in the world.", classes, "actors"),
            ("records_total", "Spawns and updates sent.", classes, "records"),
            ("field_bytes_total", "Actors' state sent, by field.", fields, "bytes"),
            ("calls_total", "RPCs and messages.", calls, "count"),
            ("call_bytes_total", "The size of RPCs and messages.", calls, "bytes"),
            ("channel_bytes_total", "Traffic by channel.", channels, "bytes"),
        ):
            yield name, meaning, [(labels, row[key]) for labels, row in rows]

    def _players(self) -> Iterator[Family]:
        """By id alone: a name is the player's own text, and does not belong in a monitoring system."""
        for name, meaning, key, scale in (
            ("rtt_seconds", "Smoothed round trip.", "rtt_ms", 1e-3),
            ("jitter_seconds", "How far one round trip is from the next.", "jitter_ms", 1e-3),
            ("loss_ratio", "The share of recent packets lost.", "loss", 1),
            ("starved_ratio", "The share of recent ticks in which bandwidth held updates back.", "starved", 1),
            ("actors", "Actors held.", "actors", 1),
            ("sent_bytes_total", "Sent to the player.", "bytes_sent", 1),
            ("received_bytes_total", "Received from the player.", "bytes_received", 1),
            ("corrections_total", "Mispredictions, as the client reports them.", "corrections", 1),
            ("missed_inputs_total", "Ticks that ran without the player's input.", "missed_inputs", 1),
        ):
            rows = self._figures["players"]
            yield f"player_{name}", meaning, [({"player": str(row["id"])}, row[key] * scale) for row in rows]
