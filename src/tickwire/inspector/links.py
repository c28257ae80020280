"""The figures of one player and their link."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from tickwire.inspector.readings import NO_LINK, SILENT_S, Reading
from tickwire.inspector.reports import Reports
from tickwire.logs import escape
from tickwire.replication import seat_of, view_of
from tickwire.session import Peer
from tickwire.transport import Network
from tickwire.world import Player

NAME_LENGTH = 64
SHORTEST_SPAN_S = 2.0
NEAR_LIMIT = 0.8
_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Network)}


def name_of(player: Player) -> str:
    return escape(player.name[:NAME_LENGTH]) or f"player {player.id}"


def silent_s(peer: Peer) -> float:
    return max(peer.session.endpoint.now - peer.connection.heard_at, 0.0)


def is_silent(peer: Peer) -> bool:
    """Round trip and loss are measured by answers, so without any they stay as good as they were."""
    return not peer.connected or silent_s(peer) > min(SILENT_S, peer.session.limits.timeout_s * 0.75)


def path_of(peer: Peer) -> str:
    return peer.transport.path_to(peer.connection.path.address)


def emulated_by(peer: Peer, reports: Reports) -> str | None:
    """Which setting makes the link worse on purpose."""
    conditions, address = peer.session.platform.conditions, peer.connection.path.address
    if settings_of(conditions.of(address)):
        return "player" if address in conditions.special else "server"
    return "client" if peer in reports.emulating else None


def settings_of(network: Network | None) -> dict[str, Any] | None:
    """Those that differ from a perfect link."""
    if network is None:
        return None
    changed = {name: value for name, default in _DEFAULTS.items() if (value := getattr(network, name)) != default}
    return {name: True if name.endswith("_trace") else value for name, value in changed.items()}


def rates(old: Reading, new: Reading, player_id: int) -> dict[str, Any]:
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


def row(player: Player, window: list[Reading], now: Reading, reports: Reports) -> dict[str, Any]:
    link = now.link(player.id)
    found = {
        "id": player.id,
        "name": name_of(player),
        "state": _state(player),
        "actors": len(view_of(player).viewer.ledger.slots),
        "bytes_sent": link.bytes_sent,
        "bytes_received": link.bytes_received,
        "corrections": link.corrections,
        "missed_inputs": link.missed_inputs,
        **rates(_start(window, now, player.id), now, player.id),
        "starved": _starved(window, now, player.id),
    }
    if (seat := seat_of(player)) is None:
        return found | dict.fromkeys(("network", "emulated_by", "path", "silent_s", "is_tcp", "limited_by"))
    peer, speed = seat.peer, seat.peer.net_speed_bytes_s
    is_capped = link.allowed_bytes_s >= speed or found["sent_bytes_s"] >= NEAR_LIMIT * speed
    return found | {
        "network": settings_of(player.network),
        "emulated_by": emulated_by(peer, reports),
        "path": path_of(peer),
        "silent_s": silent_s(peer),
        "is_tcp": peer.transport.reliable,
        "limited_by": "net_speed" if is_capped else "link",
    }


def _start(window: list[Reading], now: Reading, player_id: int) -> Reading:
    """A newcomer's rates count from before they came, or one correction would be many a second."""
    first = next((reading for reading in window if player_id in reading.links), now)
    if first is window[0] or now.time_s - first.time_s >= SHORTEST_SPAN_S:
        return first
    return window[0]._replace(links={player_id: NO_LINK})


def _starved(window: list[Reading], now: Reading, player_id: int) -> float:
    """Since the client has been there to be sent anything."""
    old = now
    for reading in reversed([*window, now]):
        if player_id not in reading.links or not reading.link(player_id).is_served:
            break
        old = reading
    return float(rates(old, now, player_id)["starved"]) if now.time_s - old.time_s >= SHORTEST_SPAN_S else 0.0


def _state(player: Player) -> str:
    if (seat := seat_of(player)) is None:
        return "stand-in" if player.connected else "away"
    if seat.suspended:
        return "link down"
    return "silent" if is_silent(seat.peer) else "playing" if seat.peer.loaded else "loading"
