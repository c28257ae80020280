"""Many two-player card matches in one process, beside Colyseus rooms: python -m benchmarks.matches.

Each run starts a server and its players in processes of their own, over loopback. It reads the server's processor time
and memory, first while nothing happens and then while each match has a move a second.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).parent
SETTLE_S = 3.0
IDLE_S = 8.0
COMMANDS = {
    "tickwire": [[sys.executable, "-m", f"benchmarks.matches.{module}"] for module in ("game", "players")],
    "Colyseus": [["node", str(HERE / "colyseus" / f"{script}.mjs")] for script in ("server", "players")],
}


class Figures(NamedTuple):
    idle_cores: float
    playing_cores: float
    megabytes: float


@contextmanager
def started(*command: str) -> Iterator[psutil.Popen]:
    with psutil.Popen(
        command, cwd=HERE.parents[1], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def busy_s(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def run(side: str, game: str, matches: int, seconds: float) -> Figures:
    serve, play = COMMANDS[side]
    with (
        started(*serve, game) as server,
        started(*play, game, server.stdout.readline().strip(), str(matches)) as players,
    ):
        if (formed := players.stdout.readline().strip()) != str(matches):
            raise SystemExit(f"{side} formed {formed or 'no'} matches, not {matches}")
        time.sleep(SETTLE_S)
        before = busy_s(server)
        time.sleep(IDLE_S)
        idle_cores = (busy_s(server) - before) / IDLE_S
        if game == "Tickless":
            return Figures(idle_cores, 0.0, 0.0)
        for length_s in SETTLE_S, seconds:  # The first lets Node compile its hot code.
            before = busy_s(server)
            print(length_s, file=players.stdin, flush=True)
            answered = int(players.stdout.readline())
        if answered < 0.95 * matches * seconds:
            raise SystemExit(f"{side} answered {answered} of {matches * seconds:.0f} moves")
        playing_cores = (busy_s(server) - before) / seconds
        return Figures(idle_cores, playing_cores, server.memory_info().rss / 1e6)


def medians(runs: list[Figures]) -> Figures:
    return Figures(*map(statistics.median, zip(*runs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1000)
    parser.add_argument(
        "--seconds", type=float, default=30.0, help="of play; less may or may not hold a full collection"
    )
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * options.matches + 256, most_files), most_files))
    print("| Matches | Idle, % of a core | A move a second, % | Times Colyseus's | MB |")
    print("|---|--:|--:|--:|--:|")
    for game, matches in ("Cards", options.matches // 10), ("Cards", options.matches), ("Polling", options.matches):
        pairs = [[run(side, game, matches, options.seconds) for side in COMMANDS] for _ in range(options.pairs)]
        both = [medians(list(side)) for side in zip(*pairs, strict=True)]
        ratios = sorted(ours.playing_cores / theirs.playing_cores for ours, theirs in pairs)
        cells = [
            f"{matches:,}" + ", with `on_tick`" * (game == "Polling"),
            ", ".join(f"{100 * side.idle_cores:.1f}" for side in both),
            ", ".join(f"{100 * side.playing_cores:.1f}" for side in both),
            f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
            ", ".join(f"{side.megabytes:.0f}" for side in both),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    bare = medians([run("tickwire", "Tickless", options.matches, options.seconds) for _ in range(options.pairs)])
    print(f"\nKeep-alives alone take {100 * bare.idle_cores:.1f}% of a core for {options.matches:,} matches.")


if __name__ == "__main__":
    main()
