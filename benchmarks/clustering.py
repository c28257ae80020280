"""Times clustering at 200 and 2,000 vehicles, at one density: python benchmarks/clustering.py"""

import math
import random
import statistics
import time

from rich.console import Console
from rich.table import Table

from tickwire.authority import Clustering, Occupant, Site, cluster, merging

TICK_MS = 1000 / 30
VEHICLES_PER_KM2 = 500
SYNC_RANGE = 100.0
REPEATS = 31


def layout(count: int, seed: int) -> list[Site]:
    rng = random.Random(seed)
    side = 1000 * math.sqrt(count / VEHICLES_PER_KM2)
    return [
        Site(n, (rng.uniform(0, side), 0.0, rng.uniform(0, side)), SYNC_RANGE, [Occupant(n, rng.uniform(10, 150))])
        for n in range(count)
    ]


def cpu_ms(sites: list[Site], policy: Clustering) -> float:
    start = time.process_time()
    cluster(sites, policy)
    return (time.process_time() - start) * 1000


def main() -> None:
    build = "interpreted" if merging.__file__.endswith(".py") else "compiled"
    title = f"Median CPU time of {REPEATS} layouts, {VEHICLES_PER_KM2} vehicles a km², {build}"
    table = Table("strategy", "reach", "200 vehicles", "of a 30 Hz tick", "2,000 vehicles", "ratio", title=title)
    policies = [Clustering(strategy=s, reach=r) for s in ("merge", "rounds", "score") for r in ("host", "mutual")]
    runs: dict[Clustering, list[list[float]]] = {policy: [] for policy in policies}
    for seed in range(REPEATS):  # Interleaved, so that a change in the machine's load falls on all alike.
        layouts = [layout(count, seed) for count in (200, 2000)]
        for policy in policies:
            runs[policy].append([cpu_ms(sites, policy) for sites in layouts])
    for policy, times in runs.items():
        small, large = map(statistics.median, zip(*times, strict=True))
        figures = f"{small:.1f} ms", f"{small / TICK_MS:.0%}", f"{large:.1f} ms", f"{large / small:.1f}"
        table.add_row(policy.strategy, policy.reach, *figures)
    Console().print(table)


if __name__ == "__main__":
    main()
