"""Says in sentences what the figures show: why the game lags, and what takes the bandwidth.

A finding blames only what has been measured. Where a figure can have several causes, as a long round trip has, those
that the server knows of are tried first: its own delay, and a network that is emulated. The real link is blamed last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tickwire.inspector.bandwidth import EXACT, HEADER
from tickwire.inspector.blame import COLLECTOR, OUTSIDE
from tickwire.inspector.readings import INTERVAL_S, WINDOW

BUSY_LOAD, FULL_LOAD = 0.8, 0.95
BUSY_MATCH_LOAD = 0.1
NOTICEABLE_BYTES_S = 100
NAMES_SHOWN = INCIDENTS_SHOWN = 3
FRESH_S = 60.0
"""A long tick or an exception is a problem for so long, and then a note."""
LEVELS = PROBLEM, WARNING, NOTE = "problem", "warning", "note"
Figures = dict[str, Any]
Finding = tuple[str, str]

_PHASES = {
    "receive": "reading packets, logins and joins",
    "input": "RPCs and messages",
    "simulate": "simulate, step, timers, on_tick and physics",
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
_EMULATORS = {
    "player": "The link is impaired on purpose for {}.",
    "server": "The server emulates a network (--network, or network=) for {}.",
    "client": "A network is emulated (--network, or network=) by the client of {}.",
}


class Trouble(NamedTuple):
    figure: str
    limit: float
    show: Callable[[float], str]
    meaning: str
    servers_part: Callable[[Figures], float]
    """How much of the figure the server's own delay can account for."""


def _all_if_behind(tick: Figures) -> float:
    return float("inf") if tick["delay_ms"] > tick["budget_ms"] else 0.0


_OF_TICKS, _MS, _A_SECOND = "{:.0%} of ticks".format, "{:.0f} ms".format, "{:.1f} a second".format
STARVED = Trouble("starved", 0.25, _OF_TICKS, "Updates are held back for lack of bandwidth", _all_if_behind)
LOSS = Trouble("loss", 0.03, "{:.0%}".format, "Packets are being lost", lambda tick: 0.0)
# A packet waits for the end of one update, and its answer for the start of another.
RTT = Trouble("rtt_ms", 150, _MS, "The round trip is long", lambda tick: 2 * tick["delay_ms"])
JITTER = Trouble("jitter_ms", 30, _MS, "The delay is uneven", lambda tick: tick["delay_ms"])
MISSED = Trouble("missed_inputs_s", 2, _A_SECOND, "Inputs miss their tick", _all_if_behind)
OFTEN_CORRECTED_S = 2


def of_game(figures: Figures, whole: Figures | None) -> Figures:
    """`whole` has the `tick` and `incidents` of the `MatchServer`, whose delays are the match's too."""
    found = [*_ticks(figures, "match" if whole else "server"), *_events(figures["incidents"], False)]
    if whole is not None:
        found += _of_the_whole(whole, figures)
    links = list(_links(figures["players"], figures["tick"]))
    states = {player["state"] for player in figures["players"]}
    is_playing = "playing" in states and "loading" not in states
    return _judged([*found, *links, *_corrections(figures), *_notes(figures)], is_playing and not links)


def of_matches(figures: Figures, troubled: dict[str, list[int]]) -> Figures:
    """For a whole `MatchServer`. Its `matches` have the highest load first. `troubled` has matches' numbers."""
    found = [*_ticks(figures, "server"), *_events(figures["incidents"], True)]
    if busy := [f"{match_name(m)} ({m['load']:.0%})" for m in figures["matches"] if m["load"] >= BUSY_MATCH_LOAD]:
        found.append((WARNING, f"A large share of the server's time goes to the match {_some(busy)}."))
    for key, level, text in (
        ("silent", WARNING, "A player is silent, or their link is down, in the match {}."),
        ("poor", WARNING, "A player has a long round trip or loses packets in the match {}."),
        ("emulated", NOTE, "A network is emulated in the match {}."),
    ):
        if troubled[key]:
            found.append((level, text.format(_some([f"#{number}" for number in troubled[key]]))))
    return _judged(found, False)


def match_name(match: Figures) -> str:
    return f"#{match['number']} {match['code'] or '(private)'}"


def is_links_fault(trouble: Trouble, value: float, tick: Figures) -> bool:
    return value - trouble.servers_part(tick) >= trouble.limit


def _judged(found: list[Finding], are_links_good: bool) -> Figures:
    found.sort(key=lambda finding: LEVELS.index(finding[0]))
    verdict = (
        "Ticks fit their budget, and no player's link shows trouble." if are_links_good else "Ticks fit their budget."
    )
    return {
        "findings": [{"level": level, "text": text} for level, text in found],
        "verdict": verdict if all(level == NOTE for level, _ in found) else None,
    }


# The server's own time.


def _is_overloaded(tick: Figures, uptime_s: float) -> bool:
    """One very long tick raises the load too. A slow match is made to rest, which keeps its load low."""
    is_busy = tick["load"] >= BUSY_LOAD and tick["max_ms"] / 1000 < min(uptime_s, WINDOW * INTERVAL_S) / 2
    is_resting = tick["load"] >= BUSY_LOAD / 2 and tick["p50_ms"] > tick["budget_ms"]
    return tick["culprit"] is not None and (is_busy or is_resting)


def _ticks(figures: Figures, subject: str) -> Iterator[Finding]:
    tick, names_match = figures["tick"], subject != "match"
    incidents = [each for each in figures["incidents"] if each["kind"] == "long_tick"]
    if _is_overloaded(tick, figures["uptime_s"]):
        culprit = tick["culprit"]
        how = "" if tick["load"] >= FULL_LOAD or tick["mean_ms"] > tick["budget_ms"] else "nearly "
        takes = f"at a load of {tick['load']:.0%}, a tick takes {tick['mean_ms']:.1f} of its {tick['budget_ms']:.1f} ms"
        yield PROBLEM, f"The {subject} is {how}overloaded: {takes}. {_cause(culprit, names_match)}"
        incidents = [each for each in incidents if (each["phase"], each["what"]) != (culprit["phase"], culprit["what"])]
    # A stall that is still going on must not be pushed out of view by lesser ones.
    for each in sorted(incidents, key=lambda each: (each["ago_s"] > FRESH_S, -each["ms"]))[:INCIDENTS_SHOWN]:
        yield _level(each), _long_tick(each, tick["budget_ms"], subject, names_match)
    if tick["skipped"]:
        yield PROBLEM, f"Ticks that the {subject} skipped in the last seconds: {tick['skipped']}."


def _long_tick(incident: Figures, budget_ms: float, subject: str, names_match: bool) -> str:
    if incident["phase"] == OUTSIDE:
        why = "Something outside update() held up its loop, or the process was suspended."
        why = f"{COLLECTOR} held it up." if incident["what"] else why
        return f"The server was not updated for {_time(incident['ms'])}, {_when(incident)}. {why}"
    took = f"A tick of the {subject} took {_time(incident['ms'])} of a {budget_ms:.1f} ms budget, {_when(incident)}."
    idle = " It computed for less than half of that: it slept or waited, or the machine was busy or suspended it."
    return f"{took} {_cause(incident, names_match)}{idle if incident['was_idle'] else ''}"


def _cause(culprit: Figures, names_match: bool) -> str:
    phase = f"{culprit['phase_share']:.0%} in the phase {culprit['phase']}"
    if not culprit["what"]:
        return f"It spent {phase}: {_PHASES[culprit['phase']]}."
    where = f" of the match #{culprit['match']}" if names_match and culprit["match"] else ""
    return f"It spent {phase}, and {culprit['share']:.0%} in {culprit['what']}{where}."


def _of_the_whole(whole: Figures, figures: Figures) -> Iterator[Finding]:
    """Without what the match has said already. Only the whole server knows whether it was idle."""
    told = {(figures["match"]["number"], each["what"]) for each in figures["incidents"]}
    others = [each for each in whole["incidents"] if each.get("was_idle") or (each["match"], each["what"]) not in told]
    return _ticks(whole | {"incidents": others}, "whole server")


def _events(incidents: list[Figures], names_match: bool) -> Iterator[Finding]:
    for kind in ("desync", "exception"):
        for each in [each for each in incidents if each["kind"] == kind][:INCIDENTS_SHOWN]:
            where = f" in the match #{each['match']}" if names_match and each["match"] else ""
            if kind == "desync":
                yield PROBLEM, f"Desync: the state of {each['what']} differed from the server's{where}, {_when(each)}."
            else:
                yield _level(each), f"{each['what']}{where}, {_when(each)}. The log has more."


def _level(incident: Figures) -> str:
    return PROBLEM if incident["ago_s"] <= FRESH_S else NOTE


def _when(incident: Figures) -> str:
    ago_s, count = incident["ago_s"], incident["count"]
    ago = f"{ago_s:.0f} s ago" if ago_s < 120 else f"{ago_s / 60:.0f} min ago"
    return ago if count == 1 else f"{ago} ({count:,} times so far)"


def _time(time_ms: float) -> str:
    return _MS(time_ms) if time_ms < 1000 else f"{time_ms / 1000:.1f} s"


# The players.


def _links(players: list[Figures], tick: Figures) -> Iterator[Finding]:
    if down := [player["name"] for player in players if player["state"] == "link down"]:
        yield WARNING, f"The link is down for {_some(down)}."
    if silent := [player for player in players if player["state"] == "silent"]:
        names = _listed(silent, "silent_s", "for {:.0f} s".format)
        yield WARNING, f"Nothing has come from {names}. The link is cut, or their program stands still."
    playing, delayed = [player for player in players if player["state"] == "playing"], {}
    for trouble in STARVED, LOSS, RTT, JITTER, MISSED:
        capped, emulated, real = [], [], []
        for player in (player for player in playing if player[trouble.figure] >= trouble.limit):
            if trouble is STARVED and player["limited_by"] == "net_speed":
                capped.append(player)
            elif player["emulated_by"]:
                emulated.append(player)
            elif is_links_fault(trouble, player[trouble.figure], tick):
                real.append(player)
            else:
                delayed[player["id"]] = player["name"]
        for hurt, level, text in (
            (capped, WARNING, "Updates are held back by the limit net_speed_bytes_s for {1}."),
            (real, WARNING, "{} for {}."),
            (emulated, NOTE, "{} for {}, on an emulated network."),
        ):
            if hurt:
                yield level, text.format(trouble.meaning, _listed(hurt, trouble.figure, trouble.show))
    if delayed:
        own = f"The server itself keeps packets waiting for about {_time(tick['delay_ms'])}"
        yield NOTE, f"{own}, which can explain the poor figures of {_some(list(delayed.values()))}."


def _corrections(figures: Figures) -> Iterator[Finding]:
    """No cause is given: the link, a late server and the game's code can each be it."""
    hurt = [p for p in figures["players"] if p["state"] == "playing" and p["corrections_s"] >= OFTEN_CORRECTED_S]
    if hurt:
        ids = {player["id"] for player in hurt}
        rows = (row for row in figures["corrections"] if row["is_own"] and row["player"] in ids and row["count_s"])
        most = next((f", most often in {row['class']}.{row['field']}" for row in rows), "")
        yield WARNING, f"Prediction is often corrected for {_listed(hurt, 'corrections_s', _A_SECOND)}{most}."


def _notes(figures: Figures) -> Iterator[Finding]:
    players = figures["players"]
    if figures.get("match", {}).get("state") == "asleep":
        yield NOTE, "The match sleeps: only its timers and on_tick run, until something changes."
    if figures["paused"]:
        yield NOTE, "The game is paused."
    for key, value, text in (
        ("state", "away", "Restored from the save, and not back yet: {}."),
        *(("emulated_by", by, text) for by, text in _EMULATORS.items()),
        ("path", "relayed", "The relay carries the traffic of {}."),
    ):
        if names := [player["name"] for player in players if player[key] == value]:
            yield NOTE, text.format(_some(names))
    rates = {call["name"]: call["bytes_s"] for call in figures["calls"] if call["direction"] == "sent"}
    rates |= {
        f"{cls['name']}.{field['name']}": field["bytes_s"] for cls in figures["classes"] for field in cls["fields"]
    }
    dearest = max(rates, key=rates.__getitem__, default="")
    if rates.get(dearest, 0) >= NOTICEABLE_BYTES_S:
        share, gloss = rates[dearest] / sum(rates.values()), _OWN_PARTS.get(dearest.rpartition(".")[2], "")
        yield NOTE, f"{dearest} costs most: {share:.0%} of the state and calls sent.{gloss}"


def _listed(players: Iterable[Figures], figure: str, show: Callable[[float], str]) -> str:
    worst_first = sorted(players, key=lambda player: -player[figure])
    return _some([f"{player['name']} ({show(player[figure])})" for player in worst_first])


def _some(names: list[str]) -> str:
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
