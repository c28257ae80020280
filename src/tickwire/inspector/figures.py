"""Turns readings into the JSON that `stats`, the page, the terminal view and the metrics all show."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import Any

from tickwire.inspector import bandwidth
from tickwire.inspector.findings import findings
from tickwire.inspector.readings import BOUNDS_S, GameReadings, Reading, Readings
from tickwire.logs import escape
from tickwire.replication import view_of
from tickwire.replication.server.view import PlayerView
from tickwire.session import ServerSession
from tickwire.transport import Network
from tickwire.world import Player, ServerStore

NAME_LENGTH = 64
_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Network)}


def name_of(player: Player) -> str:
    return escape(player.name[:NAME_LENGTH]) or f"player {player.id}"


def current(session: ServerSession, store: ServerStore, readings: GameReadings, **more: Any) -> dict[str, Any]:
    """Totals are as of now. Rates and percentiles cover the last five to six seconds."""
    readings.catch_up()
    now, window = readings.read(), readings.window()
    figures = of_session(session, readings, now) | {
        "paused": store.is_paused,
        "actors": len(store.actors),
        "players": [_player(player, window, now) for player in store.players.values()],
        **bandwidth.rows(store, (window[0], readings.totals_at_window_start()), (now, readings.traffic.totals())),
        **more,
    }
    return figures | {"findings": findings(figures)}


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
        "tick": {
            "number": session.tick,
            "budget_ms": session.tick_s * 1000,
            "mean_ms": sum(times_s) / len(times_s) * 1000,
            "p50_ms": _percentile(times_s, 0.5) * 1000,
            "p99_ms": _percentile(times_s, 0.99) * 1000,
            "max_ms": times_s[-1] * 1000,
            **{name: rates[name] for name in ("phase_ms", "load", "skipped")},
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
        {"time_s": new.time_s, **_link_rates(old if player_id in old.links else new, new, player_id)}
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


def _link_rates(old: Reading, new: Reading, player_id: int) -> dict[str, Any]:
    was, link = old.link(player_id), new.link(player_id)
    span_s, ticks = new.time_s - old.time_s or math.inf, new.ticks - old.ticks or math.inf
    # A player who restarts their program keeps the seat, but counts from zero again.
    return {
        "rtt_ms": link.rtt_ms,
        "jitter_ms": link.jitter_ms,
        "loss": link.loss,
        "allowed_bytes_s": link.allowed_bytes_s,
        "sent_bytes_s": max(link.bytes_sent - was.bytes_sent, 0) / span_s,
        "received_bytes_s": max(link.bytes_received - was.bytes_received, 0) / span_s,
        "corrections_s": max(link.corrections - was.corrections, 0) / span_s,
        "missed_inputs_s": max(link.missed_inputs - was.missed_inputs, 0) / span_s,
        "starved": min(max(link.starved_ticks - was.starved_ticks, 0) / ticks, 1.0),
    }


def _player(player: Player, window: list[Reading], now: Reading) -> dict[str, Any]:
    link, old = now.link(player.id), next((reading for reading in window if player.id in reading.links), now)
    return {
        "id": player.id,
        "name": name_of(player),
        "state": _state(view_of(player)),
        "actors": len(view_of(player).viewer.ledger.slots),
        "network": None if view_of(player).seat is None else _impairment(player.network),
        "bytes_sent": link.bytes_sent,
        "bytes_received": link.bytes_received,
        "corrections": link.corrections,
        "missed_inputs": link.missed_inputs,
        **_link_rates(old, now, player.id),
    }


def _state(player: PlayerView) -> str:
    if player.seat is None:
        return "stand-in" if player.player.connected else "away"
    if player.seat.suspended:
        return "link down"
    return "playing" if player.seat.peer.loaded else "loading"


def _impairment(network: Network | None) -> dict[str, Any] | None:
    """The settings that differ from a perfect link."""
    if network is None:
        return None
    changed = {name: value for name, default in _DEFAULTS.items() if (value := getattr(network, name)) != default}
    return {name: True if name.endswith("_trace") else value for name, value in changed.items()}
