"""Says in sentences what the figures show: why the game lags, and what takes the bandwidth."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from tickwire.inspector.bandwidth import EXACT, HEADER

BUSY_LOAD = 0.8
BUSY_MATCH_LOAD = 0.1
NAMES_SHOWN = 3
Figures = dict[str, Any]

_PHASES = {
    "receive": "reading packets and logins",
    "input": "the game's RPCs and on_message",
    "simulate": "the game's simulate, step and on_tick",
    "capture": "finding what changed",
    "send": "relevancy and packing",
    "flush": "encrypting and sending packets",
    "matchmaking": "on_queue, and the other services of the whole server",
    "matches": "their games, and packing what they send",
}

_OWN_PARTS = {
    EXACT: " That is its predicted fields at full precision, for the clients that predict it.",
    HEADER: " The updates are small and many; a lower update_rate would merge them.",
}

# For each figure of a player: where it starts to hurt, how it is shown, and what it means.
_LINK_TROUBLES: list[tuple[str, float, Callable[[float], str], str]] = [
    ("starved", 0.25, "{:.0%} of ticks".format, "Updates are held back for lack of bandwidth"),
    ("loss", 0.03, "{:.0%}".format, "Packets are being lost"),
    ("rtt_ms", 150, "{:.0f} ms".format, "The round trip is long"),
    ("jitter_ms", 30, "{:.0f} ms".format, "The delay is uneven"),
    ("corrections_s", 2, "{:.1f} a second".format, "Prediction is often corrected"),
    ("missed_inputs_s", 2, "{:.1f} a second".format, "Inputs miss their tick"),
]


def findings(figures: Figures) -> list[dict[str, str]]:
    """Each has a `level`: "problem" for the server, "warning" for some players, or "note"."""
    return [
        {"level": level, "text": text}
        for level, find in (("problem", _server), ("warning", _links), ("note", _notes))
        for text in find(figures)
    ]


def findings_of_matches(figures: Figures, failing: list[Figures]) -> list[dict[str, str]]:
    """For a whole `MatchServer`. Its `matches` have the highest load first."""
    problems = [*_server(figures), *(f"The match {match_name(match)} has raised most often." for match in failing)]
    busy = [f"{match_name(m)} ({m['load']:.0%})" for m in figures["matches"] if m["load"] >= BUSY_MATCH_LOAD]
    warnings = [f"A large share of the server's time goes to the match {_some(busy)}."] if busy else []
    return [
        {"level": level, "text": text}
        for level, texts in (("problem", problems), ("warning", warnings))
        for text in texts
    ]


def match_name(match: Figures) -> str:
    return f"#{match['number']} {match['code'] or '(private)'}"


def _server(figures: Figures) -> Iterator[str]:
    tick = figures["tick"]
    phase = max(tick["phase_ms"], key=tick["phase_ms"].get)
    cause = f"Most of the time goes to {phase}: {_PHASES.get(phase, phase)}."
    budget = f"of a {tick['budget_ms']:.1f} ms budget"
    if tick["load"] >= BUSY_LOAD:
        whole = "match" if "match" in figures else "server"
        yield f"The {whole} is overloaded: a tick takes {tick['mean_ms']:.1f} ms {budget}. {cause}"
    elif tick["max_ms"] > tick["budget_ms"]:
        yield f"Some ticks run long: the longest took {tick['max_ms']:.0f} ms {budget}. {cause}"
    elif tick["skipped"] and "match" not in figures:
        yield "The server is not updated often enough: something outside update() holds up its loop."
    if tick["skipped"]:
        yield f"Ticks skipped in the last seconds: {tick['skipped']}."
    if figures["recent_failures"]:
        yield f"Exceptions in the game's code in the last seconds: {figures['recent_failures']}. The log has them."


def _links(figures: Figures) -> Iterator[str]:
    if down := [player["name"] for player in figures["players"] if player["state"] == "link down"]:
        yield f"The link is down for {_some(down)}."
    playing = [player for player in figures["players"] if player["state"] == "playing"]
    for name, limit, show, meaning in _LINK_TROUBLES:
        if hurt := sorted((player for player in playing if player[name] >= limit), key=lambda player: -player[name]):
            listed = [f"{player['name']} ({show(player[name])})" for player in hurt]
            yield f"{meaning} for {_some(listed)}."


def _notes(figures: Figures) -> Iterator[str]:
    if figures.get("match", {}).get("state") == "asleep":
        yield "The match sleeps: only its timers and on_tick run, until something changes."
    if figures["paused"]:
        yield "The game is paused."
    if away := [player["name"] for player in figures["players"] if player["state"] == "away"]:
        yield f"Restored from the save, and not back yet: {_some(away)}."
    if impaired := [player["name"] for player in figures["players"] if player["network"] is not None]:
        yield f"The link is impaired on purpose for {_some(impaired)}."
    rates = {call["name"]: call["bytes_s"] for call in figures["calls"] if call["direction"] == "sent"}
    rates |= {
        f"{cls['name']}.{field['name']}": field["bytes_s"] for cls in figures["classes"] for field in cls["fields"]
    }
    dearest = max(rates, key=rates.__getitem__, default="")
    if rates.get(dearest):
        gloss = _OWN_PARTS.get(dearest.rpartition(".")[2], "")
        yield f"{dearest} costs most: {rates[dearest] / sum(rates.values()):.0%} of the state and calls sent.{gloss}"


def _some(names: list[str]) -> str:
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
