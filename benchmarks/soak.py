"""Bots come and go on loopback for a long time; the memory and descriptors of both processes must stay flat.

    python benchmarks/soak.py [--minutes 20] [--bots 200]

One bot in ten uses WebSocket. One in five vanishes without a goodbye, and the server finds out by the timeout.
The exit status is 1 if anything grew, or if a bot was turned away or thrown out.
"""

import argparse
import gc
import itertools
import multiprocessing
import random
import statistics
import sys
import time
from collections import Counter
from typing import NamedTuple

import psutil

import tickwire as tw
from tickwire.bulk import Bulk

RATE = 2
STAY_FRAMES = (10 * RATE, 50 * RATE)
"""In frames, so that a busy machine slows the crowd rather than thinning it."""
SAMPLES = 40
MOST_GROWTH = 0.05
"""From the second quarter of the run to the last, by their medians. The first quarter warms up."""


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Parcel(tw.Message):
    data: bytes


class Walker(tw.Actor, relevant_within=20.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    notes: list[str] = tw.field(default_factory=list)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position = (self.position + controls.move * 4 * dt).clamped(150)

    @tw.rpc.request
    def note(self, text: str) -> int:
        self.notes = [*self.notes[-3:], text]
        spark = self.world.spawn(Spark(position=self.position))
        self.world.after(2, lambda: spark.world.despawn(spark))
        return len(self.notes)


class Spark(tw.Actor, relevant_within=20.0):
    position: tw.Vec2 = tw.field(step=0.1)


class Park(tw.Game, actors=[Walker, Spark], messages=[Parcel], services=[Bulk()], tick_rate=RATE, max_players=100_000):
    def on_join(self, player: tw.Player) -> None:
        position = self.world.random.uniform(-100, 100), self.world.random.uniform(-100, 100)
        player.viewpoint = self.world.spawn(Walker(position=position), owner=player)

    def on_message(self, player: tw.Player, message: tw.Message) -> None:
        player.send(message)


class Usage(NamedTuple):
    resident_mb: float
    blocks: int
    """Python's own allocations, which show a small leak long before the resident size does."""
    descriptors: int

    @classmethod
    def now(cls) -> "Usage":
        gc.collect()
        process = psutil.Process()
        descriptors = process.num_handles() if sys.platform == "win32" else process.num_fds()
        return cls(round(process.memory_info().rss / 1e6, 1), sys.getallocatedblocks(), descriptors)


def serve(pipe) -> None:
    with tw.Server(Park(), "udp://127.0.0.1:0", "ws://127.0.0.1:0", limits=tw.Limits(resume_s=5.0)) as server:
        pipe.send(server.urls)
        while True:
            server.update()
            time.sleep(0.1)
            if pipe.poll():
                if not pipe.recv():
                    return
                pipe.send((Usage.now(), server.stats.connections, server.stats.failures))


class Crowd:
    def __init__(self, urls: list[str], size: int) -> None:
        self.urls, self.size, self.random = urls, size, random.Random(0)
        self.leaves_at: dict[tw.Client, float] = {}
        self.frames = 0
        self.tally: Counter[str] = Counter()

    def frame(self) -> None:
        self.frames = now = self.frames + 1
        chance = self.random.random
        for _ in range(min(self.size - len(self.leaves_at), 10)):
            self.leaves_at[tw.Client(Park, self.urls[chance() < 0.1])] = now + self.random.uniform(*STAY_FRAMES)
        for client, leaves_at in list(self.leaves_at.items()):
            self.tally.update(type(e).__name__ for e in client.update() if isinstance(e, (tw.Joined, tw.Received)))
            if client.reason is not None:
                self.tally[f"failed: {client.reason}"] += 1
            elif now >= leaves_at:
                # Closing with data on its way would wait for the server, and hold up all the other bots.
                if client.connected and client.session.channels.is_flushed():
                    client.session.abandon() if chance() < 0.2 else client.close()
            elif (walker := client.world.mine(Walker)) and chance() < 0.2:
                client.controls = Controls(move=(2 * chance() - 1, 2 * chance() - 1))
                walker.note(f"at {now}")
                if chance() < 0.02:
                    client.send(Parcel(self.random.randbytes(100_000)))
            if client.reason is not None:
                del self.leaves_at[client]

    def close(self) -> None:
        while self.leaves_at:
            self.leaves_at.popitem()[0].close()


def is_flat(who: str, samples: list[Usage]) -> bool:
    quarter, flat = len(samples) // 4, True
    for name, series in zip(Usage._fields, zip(*samples, strict=True), strict=True):
        early, late = statistics.median(series[quarter : 2 * quarter]), statistics.median(series[-quarter:])
        print(f"{who} {name}: {early:g} -> {late:g} ({late / early - 1:+.1%})")
        flat &= late <= early * (1 + MOST_GROWTH)
    return flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--bots", type=int, default=200)
    options = parser.parse_args()
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True).start()
    crowd, servers, crowds, began = Crowd(pipe.recv(), options.bots), [], [], time.monotonic()

    def ask() -> tuple[Usage, int, int]:
        pipe.send(True)
        return pipe.recv()

    idle, longest_s = ask()[0], 0.0
    for sample in range(1, SAMPLES + 1):
        while (now := time.monotonic() - began) < options.minutes * 60 * sample / SAMPLES:
            crowd.frame()
            longest_s = max(longest_s, time.monotonic() - began - now)
            time.sleep(max(now + 1 / RATE - (time.monotonic() - began), 0))
        usage, connections, _ = ask()
        servers.append(usage)
        crowds.append(Usage.now())
        print(f"{now:5.0f} s, {connections} connections; server {tuple(usage)}; bots {tuple(crowds[-1])}", flush=True)
    crowd.close()
    for waited_s in itertools.count():
        emptied, connections, failures = ask()
        if not connections or waited_s > 60:
            break
        time.sleep(1)
    pipe.send(False)
    print(f"{dict(crowd.tally)}; {failures} exceptions on the server\nbefore: {idle}\nemptied: {emptied}")
    print(f"the longest frame took {longest_s:.1f} s; on a machine so busy that this nears the timeout, bots fail")
    flat = is_flat("server", servers) & is_flat("bots", crowds)
    clean = not (failures or connections or any(key.startswith("failed") for key in crowd.tally))
    return 0 if flat and clean and emptied.descriptors == idle.descriptors else 1


if __name__ == "__main__":
    sys.exit(main())
