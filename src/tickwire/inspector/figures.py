"""Turns readings into the JSON that `stats`, the page, the terminal view and the metrics all show."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from tickwire.inspector import bandwidth, findings, links, reports
from tickwire.inspector.readings import BOUNDS_S, GameReadings, Reading, Readings
from tickwire.session import ServerSession
from tickwire.world import ServerStore


def current(
    session: ServerSession, store: ServerStore, readings: GameReadings, whole: Readings | None, **more: Any
) -> dict[str, Any]:
    """Totals are as of now. Rates and percentiles cover the last five to six seconds. `whole` is a `MatchServer`'s."""
    readings.catch_up()
    now, window = readings.read(), readings.window()
    span_s = now.time_s - window[0].time_s
    corrections = reports.rows(readings.corrections_at_window_start(), readings.reports.counts, span_s)
    figures: dict[str, Any] = of_session(session, readings, now) | {
        "paused": store.is_paused,
        "actors": len(store.actors),
        "players": [links.row(player, window, now, readings.reports) for player in store.players.values()],
        "corrections": corrections,
        **bandwidth.rows(store, (window[0], readings.totals_at_window_start()), (now, readings.traffic.totals())),
        **more,
    }
    of_whole = None if whole is None else of_session(session.endpoint.entrance, whole, whole.read())
    figures["tick"]["delay_ms"] = (of_whole or figures)["tick"]["delay_ms"]
    return figures | findings.of_game(figures, of_whole) | {"corrections": corrections[: reports.MAX_SHOWN]}


def of_session(session: ServerSession, readings: Readings, now: Reading) -> dict[str, Any]:
    """Those that need no world."""
    old = readings.window_start()
    rates = _server_rates(old, now)
    times_s, (counts, total_s) = readings.tick_times_s() or [0.0], readings.histogram()
    return {
        "game": session.blueprint.name,
        "map": session.map_name,
        "time_s": now.time_s,
        "uptime_s": now.time_s - readings.first_time_s,
        "max_players": session.blueprint.max_players,
        "recent_failures": now.failures - old.failures,
        "incidents": readings.stopwatch.incidents.rows(session.endpoint.now),
        "network": links.settings_of(session.platform.conditions.default),
        "tick": {
            "number": session.tick,
            "budget_ms": session.tick_s * 1000,
            "mean_ms": sum(times_s) / len(times_s) * 1000,
            "p50_ms": _percentile(times_s, 0.5) * 1000,
            "p99_ms": _percentile(times_s, 0.99) * 1000,
            "max_ms": times_s[-1] * 1000,
            **{name: rates[name] for name in ("phase_ms", "load", "skipped")},
            "culprit": readings.culprit(),
            "delay_ms": readings.delay_s(now) * 1000,
            "histogram": {"bounds_s": list(BOUNDS_S), "counts": counts, "total_s": total_s},
        },
        "sent_bytes_s": rates["sent_bytes_s"],
        "received_bytes_s": rates["received_bytes_s"],
    }


def server_history(readings: Readings, after_s: float) -> list[dict[str, Any]]:
    return [
        {"time_s": new.time_s, "max_ms": new.longest_tick_s * 1000, **_server_rates(old, new)}
        for old, new in _steps(readings, after_s)
    ]


def link_history(readings: Readings, player_id: int, after_s: float) -> list[dict[str, Any]]:
    return [
        {"time_s": new.time_s, **links.rates(old if player_id in old.links else new, new, player_id)}
        for old, new in _steps(readings, after_s)
        if player_id in new.links
    ]


def _steps(readings: Readings, after_s: float) -> Iterator[tuple[Reading, Reading]]:
    history, first = readings.history, len(readings.history)
    while first > 1 and history[first - 1].time_s > after_s:
        first -= 1
    return ((history[at - 1], history[at]) for at in range(first, len(history)))


def _percentile(ordered: Sequence[float], share: float) -> float:
    return ordered[math.ceil(share * len(ordered)) - 1]


def _server_rates(old: Reading, new: Reading) -> dict[str, Any]:
    span_s, ticks = new.time_s - old.time_s or math.inf, new.ticks - old.ticks or math.inf
    spent_s = {phase: total_s - old.phase_s[phase] for phase, total_s in new.phase_s.items()}
    return {
        "phase_ms": {phase: time_s * 1000 / ticks for phase, time_s in spent_s.items()},
        "load": min((sum(spent_s.values()) + new.dozed_s - old.dozed_s) / span_s, 1.0),
        "skipped": new.skipped_ticks - old.skipped_ticks,
        "sent_bytes_s": (new.bytes_sent - old.bytes_sent) / span_s,
        "received_bytes_s": (new.bytes_received - old.bytes_received) / span_s,
    }
