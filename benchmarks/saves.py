"""How long a save of 100,000 actors holds the tick, beside pickling the same values as dataclasses."""

import pickle
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import make_dataclass
from typing import Any

import numpy as np

import tickwire as tw
from tickwire.testing import Simulation

ACTORS, RUNS = 100_000, 5


class Tree(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.01)
    yaw: tw.Angle = 0.0
    health: int = 100
    name: str = "oak"


class Chest(Tree):
    items: list[int] = tw.field(default_factory=lambda: [1, 2, 3])

    def on_spawn(self) -> None:
        self.opened = 0


class Forest(tw.Game, actors=[Tree, Chest]):
    pass


def measure(cls: type[Tree]) -> list[float]:
    sim = Simulation(Forest())
    server = sim.server
    actors = server.world.spawn_many(cls, ACTORS, position=np.random.default_rng(0).uniform(0, 1000, (ACTORS, 3)))
    twin = make_dataclass("Twin", list(tw.to_dict(actors[0])))
    twin.__module__, globals()["Twin"] = __name__, twin
    twins: list[Any] = [twin(**tw.to_dict(actor)) for actor in actors]
    sim.run(ticks=3)
    rows = []
    with ThreadPoolExecutor(1) as thread:
        for _ in range(RUNS):
            began = time.perf_counter()
            finish = server.begin_save()
            frozen_at = last = time.perf_counter()
            rest, longest_s = thread.submit(finish), 0.0
            while not rest.done():
                time.sleep(0.001)
                sim.run(ticks=1)
                longest_s, last = max(longest_s, time.perf_counter() - last), time.perf_counter()
            done_at = time.perf_counter()
            pickle.dumps(twins)
            rows.append((frozen_at - began, longest_s, done_at - began, time.perf_counter() - done_at))
    return [1000 * statistics.median(column) for column in zip(*rows, strict=True)]


if __name__ == "__main__":
    print("| Each actor has | `begin_save`, ms | Longest tick meanwhile, ms | In all, ms | pickle, ms |")
    print("|---|--:|--:|--:|--:|")
    for title, cls in ("numbers and a string", Tree), ("also a list and an attribute", Chest):
        print(f"| {title} |", " | ".join(f"{figure:.0f}" for figure in measure(cls)), "|")
