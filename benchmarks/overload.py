"""The racing demo on a share of one core: python benchmarks/overload.py [--shares 1 0.5 0.25] [--seconds 20]

The server and six clients take turns, as in the demo. Virtual time advances by the CPU time of each turn, divided by
the share, so other work on the machine hardly changes the result.
"""

import argparse
import logging
import time

from rich.console import Console
from rich.table import Table

import tickwire as tw
from tickwire.demos.racing.bot import Bot
from tickwire.demos.racing.game import Car, HostedRacing, Racing, Standing
from tickwire.testing import Simulation

CARS, UPDATE_S = 6, 1 / 240


def race(game, share, seconds):
    sim = Simulation(game(), network=tw.Network(latency_ms=1), frame_rate=60)
    bots = {sim.connect(): Bot(sim.server.world.map, seed) for seed in range(CARS)}
    sim.run(seconds=1.5)
    before = sim.server.stats.services.get("authority", {}).get("handovers", 0)
    end, frames = sim.now + seconds, []
    while (began := sim.now) < end:
        for side in (sim.server, *bots):
            cpu_s = time.process_time()
            side.update()
            sim.hub.now += (time.process_time() - cpu_s) / share
        sim.hub.now = max(sim.now, began + UPDATE_S)
        frames.append(sim.now - began)
        for client, bot in bots.items():
            client.controls = bot.controls(client.world.mine(Car).state, frames[-1])
    return (
        f"{max(standing.metres for standing in sim.server.world.all(Standing)):.0f} m",
        f"{sum(frame**2 for frame in frames) / sum(frames) * 1000:.0f} ms",  # As a moment picked at random meets it.
        str(sim.server.stats.services.get("authority", {}).get("handovers", 0) - before),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[1, 0.5, 0.25, 0.1])
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    logging.disable()
    table = Table("share of a core", "simulated by", "the leader drove", "frame", "handovers")
    for share in arguments.shares:
        for name, game in (("clients", HostedRacing), ("the server", Racing)):
            table.add_row(f"{share:g}", name, *race(game, share, arguments.seconds))
    Console().print(table)


if __name__ == "__main__":
    main()
