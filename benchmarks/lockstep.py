"""What lockstep costs beside the game's own step, and what it sends, by the number of units."""

import statistics
import time

import tickwire as tw
from tickwire.demos.battle.game import Battle, Battlefield
from tickwire.lockstep import Lockstep, Status
from tickwire.testing import Simulation

ROUNDS, TICKS = 7, 20


def measure(units: int) -> str:
    sim = Simulation(Battle(units), frame_rate=20)
    bare = Battlefield.muster(units)
    sim.run(seconds=5)  # Until the history is full.
    for tick in range(100):
        bare.step(tick, [])
    pairs = []
    for _ in range(ROUNDS):
        began = time.process_time()
        for tick in range(TICKS):
            bare.step(tick, [])
        middle = time.process_time()
        sim.run(ticks=TICKS)
        pairs.append((middle - began, time.process_time() - middle))
    step_ms = statistics.median(step_s for step_s, _ in pairs) / TICKS * 1000
    ratio = statistics.median(server_s / step_s for step_s, server_s in pairs)
    payload, datagrams = traffic(sim)
    return f"| {units:,} | {step_ms:.2f} ms | {ratio:.2f} | {payload:.0f} B/s | {datagrams:,.0f} B/s |"


def traffic(sim: Simulation[Battle]) -> tuple[float, float]:
    client = sim.connect()
    sim.run(until=lambda: client.service(Lockstep).status is Status.PLAYING)
    sim.run(seconds=1)
    before = client.stats
    sim.run(seconds=5)
    after = client.stats
    return (payload_of(after) - payload_of(before)) / 5, (after.bytes_received - before.bytes_received) / 5


def payload_of(stats: tw.LinkStats) -> int:
    return sum(stats.channel_bytes_received.values()) + stats.services["bulk"]["tcp_bytes_received"]


if __name__ == "__main__":
    print("| Units | The game's step | Server tick ÷ step | Payload to a client | Whole datagrams |")
    print("|---" * 5 + "|")
    for count in (2_000, 20_000, 200_000):
        print(measure(count), flush=True)
