"""What a Python team might write for itself: dicts, a grid of buckets and msgspec, with no acks and no sockets."""

import json
import statistics
import sys
import time
from collections import defaultdict

import msgspec

from benchmarks.tick import workload
from benchmarks.tick.workload import VIEW_CM, Case

NAMES = ("x", "y", "z", "yaw", "health", "state")
TICKS = 20


def run(case: Case) -> dict[str, float]:
    actors: list[dict[str, int]] = [{} for _ in range(case.actors)]
    views: list[set[int]] = [set() for _ in range(case.clients)]
    encode, tick_s = msgspec.msgpack.Encoder().encode, []
    for _, (values, rows) in zip(range(TICKS), workload.trace(case), strict=False):
        given = [
            (row, dict(zip(NAMES, new, strict=True)))
            for row, new in zip(rows.tolist(), values[rows].tolist(), strict=True)
        ]
        began, changes, cells = time.perf_counter(), {}, defaultdict(list)
        for row, new in given:
            changes[row] = dict(new.items() - actors[row].items())
            actors[row] = new
        for row, actor in enumerate(actors):
            cells[actor["x"] // VIEW_CM, actor["y"] // VIEW_CM].append((row, actor["x"], actor["y"]))
        for client, old in enumerate(views):
            x, y = actors[client]["x"], actors[client]["y"]
            around = [cells[x // VIEW_CM + dx, y // VIEW_CM + dy] for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
            near = views[client] = {
                row for cell in around for row, u, v in cell if (u - x) ** 2 + (v - y) ** 2 <= VIEW_CM**2
            }
            spawns, updates = (
                {row: actors[row] for row in near - old},
                {row: changes[row] for row in near & old if row in changes},
            )
            encode((spawns, updates, old - near))
        tick_s.append(time.perf_counter() - began)
    return {"tick_ms": 1000 * statistics.median(tick_s[1:])}


if __name__ == "__main__":
    print(json.dumps(run(Case(**json.loads(sys.argv[1])["case"]))))
