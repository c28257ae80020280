"""A server's stats, for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tickwire.inspector.findings import match_name
from tickwire.logs import escape

MAX_ROWS = 10
MAX_DESYNCS = 3
_COLOURS = {"problem": "bold red", "warning": "yellow", "note": "dim"}


def render(stats: Mapping[str, Any]) -> RenderableType:
    """From a `ServerStats` as a dict: `vars(server.stats)`, or the JSON at /api/stats."""
    figures = stats["services"]["inspector"]
    tick = figures["tick"]
    desyncs = stats["services"].get("lockstep", {}).get("desyncs", [])
    lines = [
        _text(
            f"{_headline(stats)}, {figures['actors']} actors, "
            f"{_rate(figures['sent_bytes_s'])} out, {_rate(figures['received_bytes_s'])} in",
            "bold",
        ),
        _text(
            f"tick: mean {tick['mean_ms']:.2f}, p99 {tick['p99_ms']:.2f}, max {tick['max_ms']:.2f} "
            f"of {tick['budget_ms']:.1f} ms; load {tick['load']:.0%}"
        ),
        _text("  ".join(f"{phase} {time_ms:.2f}" for phase, time_ms in tick["phase_ms"].items())),
        *([_text(figures["verdict"], "green")] if figures["verdict"] else []),
        *(_text(finding["text"], _COLOURS[finding["level"]]) for finding in figures["findings"]),
        *(_text(f"Desync of {each['name'][:64]}: {each['text'][:300]}", "red") for each in desyncs[-MAX_DESYNCS:]),
    ]
    if "matches" in figures:
        return Group(*lines, _matches(figures["matches"], stats["services"]["matches"]["matches"]))
    return Group(*lines, _players(figures["players"]), Columns([*_corrections(figures), *_traffic(figures)]))


def _headline(stats: Mapping[str, Any]) -> str:
    figures = stats["services"]["inspector"]
    if "matches" in figures:
        counts = stats["services"]["matches"]
        return (
            f"{figures['game']}: {counts['matches']} matches ({counts['asleep']} asleep), {stats['players']} players, "
            f"{counts['spectators']} spectators, {counts['queued']} queued"
        )
    match = f", match {match_name(figures['match'])}" if "match" in figures else ""
    return f"{figures['game']}{match}: tick {figures['tick']['number']}, {len(figures['players'])} players"


def _matches(matches: list[dict[str, Any]], total: int) -> Table:
    rows = [
        [
            match_name(match),
            match["state"],
            match["links"] or "",
            f"{match['load']:.1%}",
            str(match["failures"]),
            str(match["players"]),
            str(match["relayed"]),
            f"{match['rtt_ms']:.0f} ms",
            f"{match['loss']:.1%}",
            _rate(match["sent_bytes_s"]),
        ]
        for match in matches[:MAX_ROWS]
    ]
    table = _table(("match", "state", "links", "load", "raised", "players", "relayed", "rtt", "loss", "out"), rows)
    more = f"and {total - len(rows)} more; " if total > len(rows) else ""
    table.caption = f"{more}--match NUMBER looks into one" if rows else None
    return table


def _text(text: str, style: str = "") -> Text:
    """A `Text` is never read as markup."""
    return Text(escape(text), style)


def _rate(bytes_s: float) -> str:
    if bytes_s < 1000:
        return f"{bytes_s:.0f} B/s"
    return f"{bytes_s / 1e3:.1f} kB/s" if bytes_s < 1e6 else f"{bytes_s / 1e6:.2f} MB/s"


def _table(headings: Iterable[str], rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 0), show_edge=True)
    for number, heading in enumerate(headings):
        # In a narrow terminal a name folds, and no figure is cut short.
        table.add_column(heading, justify="right" if number else "left", no_wrap=number > 0, overflow="fold")
    for row in rows[:MAX_ROWS]:
        table.add_row(*map(_text, row))
    if len(rows) > MAX_ROWS:
        table.caption = f"and {len(rows) - MAX_ROWS} more"
    return table


def _players(players: list[dict[str, Any]]) -> Table:
    worst_first = sorted(
        players, key=lambda player: (player["state"] not in ("silent", "link down"), -player["rtt_ms"])
    )
    headings = "player", "link", "path", "rtt", "loss", "out", "in", "corrected", "sees"
    return _table(headings, [_player(player) for player in worst_first])


def _player(player: dict[str, Any]) -> list[str]:
    is_measured = player["state"] in ("playing", "loading")
    return [
        f"{player['id']} {player['name']}",
        "emulated" if player["state"] == "playing" and player["emulated_by"] else player["state"],
        player["path"] or "-",
        f"{player['rtt_ms']:.0f} ms" if is_measured else "-",
        "-" if not is_measured else "TCP" if player["is_tcp"] and not player["loss"] else f"{player['loss']:.1%}",
        _rate(player["sent_bytes_s"]),
        _rate(player["received_bytes_s"]),
        str(player["corrections"]),
        str(player["actors"]),
    ]


def _corrections(figures: Mapping[str, Any]) -> list[Table]:
    names = {player["id"]: player["name"][:16] for player in figures["players"]}
    rows = [
        [
            f"{row['class']}.{row['field']}",
            f"{'own ' if row['is_own'] else ''}{row['actor']}",
            names.get(row["player"], str(row["player"])),
            f"{row['count_s']:.1f}/s",
            str(row["count"]),
        ]
        for row in figures["corrections"]
    ]
    return [_table(("corrected", "last actor", "for", "rate", "total"), rows)] if rows else []


def _traffic(figures: Mapping[str, Any]) -> list[Table]:
    fields = [(f"{cls['name']}.{row['name']}", row) for cls in figures["classes"] for row in cls["fields"]]
    fields.sort(key=lambda pair: -pair[1]["bytes_s"])
    tables = [_table(("field", "out"), [[name, _rate(row["bytes_s"])] for name, row in fields if row["bytes"]])]
    for kind in ("call", "channel"):
        rows = [[row["name"], row["direction"], _rate(row["bytes_s"])] for row in figures[f"{kind}s"]]
        tables.append(_table((kind, "", "rate"), rows))
    return [table for table in tables if table.row_count]
