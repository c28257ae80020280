"""How long an autosave and a replay's checkpoint hold the tick, at 100,000 actors. `docs/saves.md` has the figures.

Times are the CPU's, of the thread that ticks and with garbage collection on.
"""

import gc
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import tickwire as tw
from tickwire.hosting import Config, host
from tickwire.replay import Recorder

ACTORS, RUNS, RATE, EVERY_S = 100_000, 5, 30, 60


class Tree(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.01)
    yaw: tw.Angle = 0.0
    health: int = 100
    name: str = "oak"


class Chest(Tree):
    items: list[int] = tw.field(default_factory=lambda: [1, 2, 3])

    def on_spawn(self) -> None:
        self.opened = 0


class Item(tw.Struct):
    name: str
    count: int


@dataclass
class Plan:
    goal: str
    path: list[int]


class Villager(Tree):
    bag: dict[str, Item] = tw.field(default_factory=lambda: {"left": Item("axe", 1), "right": Item("log", 3)})

    def on_spawn(self) -> None:
        self.plan = Plan("chop", [1, 2, 3])


class Crop(Tree):
    def on_spawn(self) -> None:
        self.world.after(3600, self.grow, 1)

    def grow(self, stage: int) -> None:
        self.health = stage


class Forest(tw.Game, actors=[Tree, Chest, Villager, Crop], tick_rate=RATE):
    pass


class Run:
    """A real server, on a clock that runs as fast as it can."""

    def __init__(self, cls: type[Tree], folder: str) -> None:
        self.now, self.folder = 0.0, folder
        config = Config(listen="udp://127.0.0.1:0", save=Path(folder, "forest.save"), save_every_s=EVERY_S)
        self.server = host(Forest(), config, clock=lambda: self.now, services=[Recorder(None, checkpoint_s=4)])
        self.server.world.spawn_many(cls, ACTORS, position=np.random.default_rng(0).uniform(0, 1000, (ACTORS, 3)))
        for _ in range(RATE):
            self.tick()
        gc.collect()  # Or the one that the spawns have earned would fall on any tick.

    def tick(self) -> float:
        self.now += 1 / RATE
        began = time.thread_time()
        self.server.update()
        return 1000 * (time.thread_time() - began)

    def autosave(self) -> tuple[float, float, float]:
        """Its longest tick, which takes the picture, the longest of the others, and all of them."""
        saves, ticks = self.saves(), []
        while self.now + 1.5 / RATE < self.due_at():
            self.tick()
        while self.saves() == saves:
            ticks.append(self.tick())
        ticks.sort()
        return ticks[-1], ticks[-2], sum(ticks)

    def saves(self) -> int:
        return self.server.stats.services["autosave"]["saves"]

    def due_at(self) -> float:
        return self.now - self.server.stats.services["autosave"]["age_s"] + EVERY_S

    def record(self) -> tuple[float, float]:
        """The first tick of a recording, and the longest over five checkpoints."""
        self.server.service(Recorder).start(Path(self.folder, "forest.twr"))
        figures = self.tick(), max(self.tick() for _ in range(21 * RATE))
        self.server.service(Recorder).stop()
        return figures


def measure(cls: type[Tree]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        run = Run(cls, folder)
        with run.server:
            recording = run.record()  # Before the first autosave is due.
            holds, longest, totals = zip(*[run.autosave() for _ in range(RUNS)], strict=True)
            return [statistics.median(holds), max(holds), max(longest), statistics.median(totals), *recording]


if __name__ == "__main__":
    columns = "A save's longest tick", "At worst", "Its longest other tick", "In all", "A recording's first tick"
    print("| Each actor has, and the ms that it costs |", " | ".join(columns), "| A checkpoint's longest |")
    print("|---|" + "--:|" * 6)
    for title, cls in {
        "numbers and a string": Tree,
        "also a list and an attribute": Chest,
        "a dict of structs, and a dataclass with a list": Villager,
        "a timer with an argument": Crop,
    }.items():
        print(f"| {title} |", " | ".join(f"{figure:.0f}" for figure in measure(cls)), "|", flush=True)
