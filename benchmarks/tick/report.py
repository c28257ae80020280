"""The results as Markdown tables and a plot."""

from pathlib import Path
from typing import Any

APPLY_TARGET, MESSAGE_TARGET = 3, 1.3


def _table(headings: str, rows: list[list[str]]) -> str:
    columns = headings.split("|")
    lines = [columns, ["---"] + ["--:"] * (len(columns) - 1), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _judged(ratio: float, least: float | None) -> str:
    return "" if least is None else f"{least:g}: {'met' if ratio >= least else 'missed'}"


def _both(match: dict[str, Any], key: str, form: str, scale: float = 1) -> list[str]:
    return [format(match[side][key] * scale, form) for side in ("tickwire", "colyseus")]


def _message_row(name: str, rate: float, ratio: float) -> list[str]:
    target = MESSAGE_TARGET if "typed" in name or "calls" in name else None
    return [name, f"{rate / 1000:.0f}", f"{ratio:.2f}", _judged(ratio, target)]


def tables(results: dict[str, Any]) -> str:
    ticks, costs = [], []
    for match in results["matches"]:
        spread = f"**{match['ratio']:.2f}** ({match['ratios'][0]:.2f} to {match['ratios'][-1]:.2f})"
        verdict = _judged(match["ratio"], match["target"])
        ticks.append(
            [match["title"], *_both(match, "tick_ms", ".1f"), spread, verdict, ", ".join(_both(match, "p99_ms", ".1f"))]
        )
        applying = (
            f"{', '.join(_both(match, 'apply_ms', '.0f', 1000))} (**{match['apply_ratio']:.1f}**)"
            if match["apply_ratio"]
            else ""
        )
        ours = match["tickwire"]
        sizes = ", ".join(_both(match, "bytes_per_change", ".1f"))
        verdict = _judged(match["apply_ratio"], APPLY_TARGET) if match["apply_ratio"] else ""
        costs.append(
            [match["title"], sizes, applying, verdict, f"{ours['sent_per_packed']:.1f}", f"{ours['memory_mb']:.0f}"]
        )
    others, rates = results["other_ticks_ms"], results["messages_per_s"]
    return "\n".join(
        [
            _table("Case|tickwire, ms|Colyseus, ms|Times as fast|Target|99th percentiles, ms", ticks),
            _table(
                "Case|Bytes a change: tickwire, Colyseus|A client's tick, µs (ratio)|Target|Sends a packing|Server, MB",
                costs,
            ),
            _table(
                "10,000 actors, 100 clients, all moving|Tick, ms|Times the first",
                [[title, f"{ms:.1f}", f"{ms / others['compiled']:.1f}"] for title, ms in others.items()],
            ),
            _table(
                "Reliable 32 B messages|Thousands a second|Times aioquic's|Target",
                [_message_row(name, rate, rate / rates["aioquic"]) for name, rate in rates.items()],
            ),
        ]
    )


def plot(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    matches, figure = results["matches"][::-1], Figure((9, 3.8), layout="constrained")
    axes = figure.subplots()
    for offset, side, name, colour in (
        (0.2, "tickwire", "tickwire", "#2a7de1"),
        (-0.2, "colyseus", "Colyseus", "#b0b6c2"),
    ):
        bars = axes.barh(
            [n + offset for n in range(len(matches))],
            [m[side]["tick_ms"] for m in matches],
            0.38,
            color=colour,
            label=name,
        )
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(len(matches)), [match["title"] for match in matches], fontsize=9)
    axes.set_xlabel("median server tick, ms (shorter is better)")
    axes.margins(x=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=100)
