"""What a game does in every frame, as a multiple of the CPU time of its plain peer: python -m benchmarks.frame

The two sides of a row take turns in one process, and its figure is the median of the ratios of those turns. Both sides
include the `for` loop over the actors.
"""

import os
import statistics
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

import tickwire as tw
from tickwire.testing import Simulation

ACTORS = 1000
TURNS = 31
FRAME_RATE = 60
FRAMES_A_TURN = 10
SPAWNS_A_TICK = 100
LIFE_TICKS = 5

Side = Callable[[], float]
"""Takes a turn, and returns the seconds that one operation took."""


class Bird(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    health: int = 100


class Drone(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.01, smooth=True)


@dataclass
class PlainBird:
    position: Any
    health: int = 100


class Sky(tw.Game, actors=[Bird, Drone]):
    pass


class Flock(Sky):
    def on_start(self) -> None:
        self.world.spawn_many([Bird(position=(n, 0)) for n in range(ACTORS)])

    def on_tick(self, dt: float) -> None:
        self.world.columns(Bird).position += (3 * dt, dt)


def cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def moving(movers: list[Any], velocity: Any) -> Side:
    def move(velocity: Any = velocity, dt: float = 1 / 30) -> None:
        for mover in movers * 10:
            mover.position += velocity * dt

    return lambda: cpu_s(move) / (10 * len(movers))


def move_sides(cls: type[tw.Actor], ours: Any, theirs: Any) -> tuple[Side, Side]:
    actors = Simulation(Sky()).game.world.spawn_many(cls, ACTORS)
    return moving(actors, ours), moving([PlainBird(theirs * 0) for _ in range(ACTORS)], theirs)


def read_plain(world: tw.World) -> None:
    for bird in world.all(Bird):
        bird.position  # noqa: B018


def read_drawn(world: tw.World) -> None:
    for bird in world.drawn(Bird):
        bird.position  # noqa: B018


def read_smoothed(world: tw.World) -> None:
    for bird in world.all(Bird):
        bird.smoothed.position  # noqa: B018


def reading(read: Callable[[tw.World], None]) -> Side:
    """Each actor once after each update of the client, which samples nothing ahead. All move, and none spawns."""
    sim = Simulation(Flock(), frame_rate=FRAME_RATE)
    world, times = sim.connect().world, []
    sim.each_frame.append(lambda: times.append(cpu_s(partial(read, world))))
    sim.run(seconds=2)
    assert len(world.drawn(Bird)) == ACTORS

    def turn() -> float:
        times.clear()
        sim.run(seconds=FRAMES_A_TURN / FRAME_RATE)
        return statistics.mean(times) / ACTORS

    return turn


def spawn_sides() -> tuple[Side, Side]:
    """As with bullets: some come in each tick, and go a few ticks later, when a client has been sent them."""
    sim = Simulation(Sky())
    sim.connect()
    world, by_id, position = sim.game.world, {}, tw.Vec2(1, 2)
    batches: deque[list[Bird]] = deque([] for _ in range(LIFE_TICKS))
    plain_batches: deque[range] = deque(range(0) for _ in range(LIFE_TICKS))

    def ours() -> None:
        batches.append([world.spawn(Bird(position=position, health=50)) for _ in range(SPAWNS_A_TICK)])
        for bird in batches.popleft():
            world.despawn(bird)

    def theirs() -> None:
        plain_batches.append(range(plain_batches[-1].stop, plain_batches[-1].stop + SPAWNS_A_TICK))
        for id in plain_batches[-1]:
            by_id[id] = PlainBird(position=position, health=50)
        for id in plain_batches.popleft():
            del by_id[id]

    def turn(work: Callable[[], None]) -> float:
        total_s = 0.0
        for _ in range(LIFE_TICKS):
            total_s += cpu_s(work)
            sim.run(ticks=1)
        return total_s / (LIFE_TICKS * SPAWNS_A_TICK)

    return partial(turn, ours), partial(turn, theirs)


class Case(NamedTuple):
    peer: str
    target: float
    sides: Callable[[], tuple[Side, Side]]


CASES = {
    "`a.position += v * dt`": Case(
        "the same with `pygame.Vector2`", 2, lambda: move_sides(Bird, tw.Vec2(3, 1), pygame.Vector2(3, 1))
    ),
    "The same with a `Vec3`": Case(
        "the same with `pygame.Vector3`", 2, lambda: move_sides(Drone, tw.Vec3(3, 1, 2), pygame.Vector3(3, 1, 2))
    ),
    "A position from `world.drawn`": Case(
        "the field, from `world.all`", 2, lambda: (reading(read_drawn), reading(read_plain))
    ),
    "A position from `.smoothed`": Case(
        "the field, from `world.all`", 2, lambda: (reading(read_smoothed), reading(read_plain))
    ),
    "A spawn and a despawn": Case("a dataclass, made and put in and out of a dict", 15, spawn_sides),
}


def compare(case: Case) -> tuple[float, float, float]:
    """The ratio, and the seconds of our side and of the peer."""
    ours, theirs = case.sides()
    ours(), theirs()
    turns = [(ours(), theirs()) for _ in range(TURNS)]
    ratio, ours_s, theirs_s = map(statistics.median, zip(*((a / b, a, b) for a, b in turns), strict=True))
    return ratio, ours_s, theirs_s


def measure() -> dict[str, float]:
    """Our time divided by the peer's, by the names in `CASES`."""
    return {name: compare(case)[0] for name, case in CASES.items()}


def main() -> None:
    print("| Case | Peer | tickwire | The peer | Ratio | At most |\n|---|---|--:|--:|--:|--:|")
    for name, case in CASES.items():
        ratio, ours_s, theirs_s = compare(case)
        times = f"{ours_s * 1e9:,.0f} ns | {theirs_s * 1e9:,.0f} ns"
        print(f"| {name} | {case.peer} | {times} | {ratio:.1f} | {case.target} |", flush=True)


if __name__ == "__main__":
    main()
