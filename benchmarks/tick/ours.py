"""One run of tickwire's side. It prints one JSON object."""

import json
import statistics
import sys
import time
from typing import Any

import numpy as np
import psutil

import tickwire as tw
from benchmarks.tick import workload
from benchmarks.tick.game import OpenField, WideField
from benchmarks.tick.links import TICK_S, Socketless, Sockets
from benchmarks.tick.workload import WARM_UP_TICKS, Case

SETTLING_TICKS = 60


class DeferredError(AssertionError):
    """Now and then congestion control takes jitter for a queue, and holds a client back. Such a run does not count."""


def run(case: Case, sockets: bool, by_actor: bool) -> dict[str, Any]:
    ticks, clock = workload.trace(case), [0.0]
    values, _ = next(ticks)
    game = (OpenField if case.everyone_sees_all else WideField)(values)
    server = tw.Server(game, "udp://127.0.0.1:0", clock=lambda: clock[0])
    links = (Sockets if sockets else Socketless)(server, case, clock)

    def tick() -> float:
        clock[0] += TICK_S
        began = time.perf_counter()
        links.in_tick()
        server.update()
        spent_s = time.perf_counter() - began
        links.between_ticks()
        return spent_s

    tick_s, apply_s = [], []
    for number, (values, rows) in enumerate(ticks):
        (game.plan_actors if by_actor else game.plan_columns)(values, rows)
        if number == WARM_UP_TICKS:
            bytes_before, deferred_before = (
                links.payload_bytes,
                server.stats.services["replication"]["records_deferred"],
            )
        tick_s.append(tick())
        apply_s.append(links.apply_s)
    payload_bytes, figures = links.payload_bytes - bytes_before, server.stats.services["replication"]
    if figures["records_deferred"] != deferred_before:
        raise DeferredError("updates were deferred while ticks were timed")
    if server.stats.failures or server.stats.skipped_ticks:
        raise AssertionError(f"the server did not do all of its work: {server.stats}")
    game.write = None
    for _ in range(SETTLING_TICKS):
        tick()
    links.verify(values)
    return {
        "tick_ms": 1000 * statistics.median(tick_s[WARM_UP_TICKS:]),
        "p99_ms": 1000 * float(np.percentile(tick_s[WARM_UP_TICKS:], 99)),
        "apply_ms": 1000 * statistics.median(apply_s[WARM_UP_TICKS:]),
        "payload_bytes": payload_bytes,
        "sent_per_packed": figures["records_sent"] / figures["records_packed"],
        "memory_mb": psutil.Process().memory_info().rss / 1e6,
        "compiled": tw.is_compiled(),
    }


if __name__ == "__main__":
    order = json.loads(sys.argv[1])
    arguments = Case(**order["case"]), order["sockets"], order["by_actor"]
    try:
        result = run(*arguments)
    except DeferredError as error:
        print(f"{error}; trying once more", file=sys.stderr)
        result = run(*arguments)
    print(json.dumps(result))
