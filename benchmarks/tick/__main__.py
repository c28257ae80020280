"""python -m benchmarks.tick [--pairs N] [--json FILE] [--plot FILE]"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.tick import report, runs
from benchmarks.tick.runs import Match
from benchmarks.tick.workload import Case

FULL = Match("10,000 actors, 100 clients, all moving", Case(10_000, 100), 5)
SHARED = Case(1000, 100, everyone_sees_all=True)
MATCHES = [
    Match("10,000 actors, 100 clients, 20% moving", Case(10_000, 100, 20), 5),
    FULL,
    Match("20% moving, written an actor at a time", Case(10_000, 100, 20), 4, by_actor=True),
    Match("all moving, written an actor at a time", Case(10_000, 100), 4, by_actor=True),
    Match("10,000 actors, 500 clients, sockets on our side only", Case(10_000, 500), 8, sockets=True),
    Match("100,000 actors, 100 clients, 20% moving", Case(100_000, 100, 20), 8),
    Match("1,000 actors that all 100 see, both sides encrypting", SHARED, 0.7, sockets=True, tls=True),
    Match("the same, with Colyseus in plaintext", SHARED, sockets=True),
]
GROWTH = {"ten times the actors": Case(100_000, 100), "ten times the clients": Case(10_000, 1000)}


def measure(pairs: int) -> dict[str, Any]:
    matches = []
    for match in MATCHES:
        print(match.title, file=sys.stderr)
        matches.append(runs.play(match, pairs))
    print("other ways, growth and messages", file=sys.stderr)
    order = runs.order_for(FULL)
    ticks = {
        "compiled": runs.python("ours", order),
        "interpreted": runs.python("ours", order, TICKWIRE_INTERPRETED="1"),
        "dicts and msgspec, by hand": runs.python("by_hand", order),
        **{title: runs.python("ours", runs.order_for(Match(title, case))) for title, case in GROWTH.items()},
    }
    return {
        "pairs": pairs,
        "matches": matches,
        "other_ticks_ms": {title: figures["tick_ms"] for title, figures in ticks.items()},
        "messages_per_s": runs.python("messages"),
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--pairs", type=int, default=3, help="how many times each side runs each case")
    parser.add_argument("--json", type=Path, help="write the figures here too")
    parser.add_argument("--plot", type=Path, help="draw the tick times into this image")
    arguments = parser.parse_args()
    results = measure(arguments.pairs)
    print(report.tables(results))
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))
    if arguments.plot:
        report.plot(results, arguments.plot)


if __name__ == "__main__":
    main()
