"""How many joins succeed behind Linux's routers, and how soon they go direct. It needs root, iproute2 and nftables.

    python -m benchmarks.punching [--joins 10] [--guessing-joins 50]

Each join has two new homes, in network namespaces that reach nothing outside. The links have no delay. The time runs
from making the client until both ends are direct. The exit status is 1 if a join fails, or if routers that keep ports
take over 2 s.
"""

import argparse
import contextlib
import logging
import statistics
import sys
import tempfile
import time
from pathlib import Path

import tickwire as tw
from tests.relay.game import Echoing
from tests.relay.homes import ROUTERS, Internet, Players

TARGET_S = 2.0
ROUND_S = 6.0
"""Enough for one round of guesses."""
JOINS_AT_ONCE = 25
KEEPING = (
    ("drop rule", "drop rule"),
    ("drop rule", "no drop rule"),
    ("no drop rule", "no drop rule"),
    ("double, no drop rule", "no drop rule"),
    ("double, no drop rule", "double, no drop rule"),
)
GUESSING = ("symmetric", "drop rule"), ("symmetric", "no drop rule")


def join(net, url, kinds):
    """Whether it joined, and the seconds until direct, or None."""
    host, guest = (net.machine(ROUTERS[kind](net)) for kind in kinds)
    with Players() as players:
        server = players.start(host, tw.Server, Echoing(), url)
        code, began_at = players.until(lambda: server.code), time.monotonic()
        client = players.start(guest, tw.Client, Echoing, url, code=code)
        players.until(lambda: client.player or client.reason)
        if client.player is not None:
            player = server.world.player(client.player.id)
            with contextlib.suppress(TimeoutError):
                players.until(lambda: client.stats.path == player.stats.path == "direct", ROUND_S)
                return True, time.monotonic() - began_at
        return client.player is not None, None


def joins(pair, count):
    """The two kinds take turns as the host's."""
    for first in range(0, count, JOINS_AT_ONCE):
        with tempfile.TemporaryDirectory() as folder, Internet() as net:
            _, url = net.relay("--key-file", Path(folder, "key"))
            for number in range(first, min(first + JOINS_AT_ONCE, count)):
                yield join(net, url, pair[:: -1 if number % 2 else 1])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--joins", type=int, default=10)
    parser.add_argument("--guessing-joins", type=int, default=50)
    options, is_met = parser.parse_args(), True
    logging.disable(logging.WARNING)
    print("| Routers | Joined | Direct | Median, s | Slowest, s |\n|---|--:|--:|--:|--:|")
    for pair in (*KEEPING, *GUESSING, ("symmetric", "symmetric")):
        results = list(joins(pair, options.guessing_joins if pair in GUESSING else options.joins))
        joined, times = sum(has for has, _ in results), [each for _, each in results if each is not None]
        shown = f"{statistics.median(times):.2f} | {max(times):.2f}" if times else " | "
        print(f"| {'; '.join(pair)} | {joined} of {len(results)} | {len(times)} | {shown} |", flush=True)
        is_met &= joined == len(results) and (pair not in KEEPING or (len(times) == joined and max(times) <= TARGET_S))
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
