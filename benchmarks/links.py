"""The figures in `docs/weak-links.md`: `python -m benchmarks.links TRACE.down ...`, with traces from Mahimahi."""

import sys
from pathlib import Path

from tests.protocol.weak_links import ages_s, excess_s, flock
from tickwire import Network

print("age of 100 moving actors, against the time since the link last passed anything")
for path in map(Path, sys.argv[1:]):
    network = Network.from_trace(path, latency_ms=20)
    seconds = network.down_trace.times_s[-1]
    ages, forced = ages_s(*flock(), network, seconds)
    print(
        f"{path.stem}, {seconds:.0f} s: oldest {ages.max():.1f} s against {forced.max():.1f}; "
        f"over 1 s for {(ages > 1).mean():.1%} against {(forced > 1).mean():.1%}; "
        f"over 1 s more than is forced for {(excess_s(ages, forced) > 1).mean():.1%}"
    )
