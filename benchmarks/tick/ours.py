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
from tickwire.replication import Replication

SETTLING_TICKS = 60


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

    tick_s, apply_s, deferred = [], [], 0
    for number, (values, rows) in enumerate(ticks):
        (game.plan_actors if by_actor else game.plan_columns)(values, rows)
        if number == WARM_UP_TICKS:
            bytes_before = links.payload_bytes
        spent_s, deferred_before = tick(), deferred
        deferred = server.service(Replication).stats()["records_deferred"]
        # Now and then a few lost packets look like a stall, and one client is held back. Such a tick does not count.
        if number >= WARM_UP_TICKS and deferred == deferred_before:
            tick_s.append(spent_s)
            apply_s.append(links.apply_s)
    payload_bytes, figures = links.payload_bytes - bytes_before, server.stats.services["replication"]
    if len(tick_s) < 0.9 * workload.TIMED_TICKS:
        raise AssertionError("updates were deferred in more than a tenth of the ticks")
    if server.stats.failures or server.stats.skipped_ticks:
        raise AssertionError(f"the server did not do all of its work: {server.stats}")
    game.write = None
    for _ in range(SETTLING_TICKS):
        tick()
    links.verify(values)
    return {
        "tick_ms": 1000 * statistics.median(tick_s),
        "p99_ms": 1000 * float(np.percentile(tick_s, 99)),
        "apply_ms": 1000 * statistics.median(apply_s),
        "payload_bytes": payload_bytes,
        "sent_per_packed": figures["records_sent"] / figures["records_packed"],
        "memory_mb": psutil.Process().memory_info().rss / 1e6,
        "compiled": tw.is_compiled(),
    }


if __name__ == "__main__":
    order = json.loads(sys.argv[1])
    print(json.dumps(run(Case(**order["case"]), order["sockets"], order["by_actor"])))
