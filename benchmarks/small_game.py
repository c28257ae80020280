"""A small game, written as games usually are: 8 players and 200 actors, an actor at a time.

    python -m benchmarks.small_game

Players steer predicted ships and fire. Drones chase the ships, bolts fly and hit them, and each hit is a call to
every client. The server and the clients are real, over loopback, and take turns on a virtual clock. A client has two
frames a tick, and reads every drawn position in each. It runs once compiled and once interpreted.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import tickwire as tw

PLAYERS, ACTORS = 8, 200
TICK_RATE, FRAMES_PER_TICK = 30, 2
WARM_UP_TICKS, TIMED_TICKS = 60, 300
WIDTH = 1000


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    fire: bool = False


class Ship(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.1, min=0, max=WIDTH, clamp=True, smooth=True, predicted=True)
    reload_s: float = tw.field(predicted=True)
    name: str = ""
    score: int = 0

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move.clamped(1) * 200 * dt
        self.reload_s = max(self.reload_s - dt, 0)
        if controls.fire and not self.reload_s:
            self.reload_s = 0.5
            self.world.spawn(Bolt(position=self.position, velocity=controls.move * 400), owner=self.owner)


class Bolt(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.1, smooth=True, predicted=True)
    velocity: tw.Vec2 = tw.field(step=0.1, predicted=True)
    left_s: float = tw.field(default=1.0, predicted=True)

    def step(self, dt: float) -> None:
        self.position += self.velocity * dt
        self.left_s -= dt
        if self.left_s <= 0:
            self.world.despawn(self)


class Drone(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.1, smooth=True)
    health: int = tw.field(default=100, min=0, max=100)

    @tw.rpc.multicast
    def flash(self) -> None:
        pass


class Swarm(tw.Game, actors=[Ship, Bolt, Drone], tick_rate=TICK_RATE):
    hits = 0
    spent_s = 0.0
    """In `on_tick`."""

    def somewhere(self) -> tuple[float, float]:
        return self.world.random.uniform(0, WIDTH), self.world.random.uniform(0, WIDTH)

    def on_start(self) -> None:
        self.world.random.seed(1)

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Ship(name=player.name, position=self.somewhere()), owner=player)

    def on_tick(self, dt: float) -> None:
        began = time.process_time()
        ships, drones = self.world.all(Ship), self.world.all(Drone)
        for number, drone in enumerate(drones if ships else ()):
            drone.position += (ships[number % len(ships)].position - drone.position).clamped(60) * dt
        for bolt in self.world.all(Bolt):
            at = bolt.position
            if drone := next((each for each in drones if each.alive and math.dist(each.position, at) < 10), None):
                self.hit(drone, bolt)
        for _ in range(ACTORS - len(self.world.all())):
            self.world.spawn(Drone(position=self.somewhere()))
        self.spent_s = time.process_time() - began

    def hit(self, drone: Drone, bolt: Bolt) -> None:
        self.hits += 1
        drone.flash()
        drone.health -= 50
        if not drone.health:
            bolt.owner.pawn.score += 1
            self.world.despawn(drone)
        self.world.despawn(bolt)


def play() -> dict[str, Any]:
    """Medians, in milliseconds of CPU time."""
    now, network = 0.0, tw.Network(latency_ms=30, jitter_ms=5, loss=0.01)
    server = tw.Server(Swarm(), "udp://127.0.0.1:0", clock=lambda: now)
    clients = [
        tw.Client(Swarm, server.urls[0], name=str(n), clock=lambda: now, network=network) for n in range(PLAYERS)
    ]
    spent_s: dict[str, list[float]] = {"tick": [], "on_tick": [], "update": [], "drawing": []}
    for tick in range(-WARM_UP_TICKS, TIMED_TICKS):
        if not tick:
            spent_s, sent_bytes = {name: [] for name in spent_s}, server.stats.bytes_sent
        serving_s, updating_s, drawing_s = 0.0, 0.0, 0.0
        for _ in range(FRAMES_PER_TICK):
            now += 1 / (TICK_RATE * FRAMES_PER_TICK)
            began = time.process_time()
            server.update()
            serving_s += time.process_time() - began
            for number, client in enumerate(clients):
                client.controls = Controls(move=(math.cos(now + number), math.sin(now + number)), fire=True)
                began = time.process_time()
                client.update()
                updated = time.process_time()
                drawn = [actor.position for cls in (Ship, Bolt, Drone) for actor in client.world.drawn(cls)]
                updating_s, drawing_s = updating_s + updated - began, drawing_s + time.process_time() - updated
        frames = PLAYERS * FRAMES_PER_TICK
        figures = serving_s, server.game.spent_s, updating_s / frames, drawing_s / frames
        for times, figure in zip(spent_s.values(), figures, strict=True):
            times.append(figure)
    if server.stats.failures or any(client.reason for client in clients) or not server.game.hits:
        raise AssertionError(f"the game was not played: {server.stats}")
    if len(drawn) < 0.9 * ACTORS:
        raise AssertionError(f"a client draws only {len(drawn)} actors")
    return {f"{name}_ms": 1000 * statistics.median(times) for name, times in spent_s.items()} | {
        "kb_s": (server.stats.bytes_sent - sent_bytes) / PLAYERS / (TIMED_TICKS / TICK_RATE) / 1000,
        "compiled": tw.is_compiled(),
    }


def measure() -> dict[str, Any]:
    results = {}
    for title, interpreted in (("compiled", ""), ("interpreted", "1")):
        command = sys.executable, "-m", "benchmarks.small_game", "--once"
        environment = os.environ | {"TICKWIRE_INTERPRETED": interpreted}
        results[title] = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1], env=environment))
        if results[title]["compiled"] == bool(interpreted):
            raise AssertionError(f"the kernels were not {title}")
    return results


def tables(results: dict[str, Any]) -> str:
    lines = [
        f"| {PLAYERS} players, {ACTORS} actors | Server's tick, ms | Of that, `on_tick` | Share of a core "
        "| Client's update, ms | Reading what is drawn, ms | Share of a frame at 60 Hz | kB/s to a client |",
        "| --- | --: | --: | --: | --: | --: | --: | --: |",
    ]
    for title, row in results.items():
        frame_share = (row["update_ms"] + row["drawing_ms"]) * TICK_RATE * FRAMES_PER_TICK / 1000
        lines.append(
            f"| {title} | **{row['tick_ms']:.2f}** | {row['on_tick_ms']:.2f} | {row['tick_ms'] * TICK_RATE / 1000:.1%} "
            f"| **{row['update_ms']:.2f}** | {row['drawing_ms']:.2f} | {frame_share:.1%} | {row['kb_s']:.0f} |"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    print(json.dumps(play()) if sys.argv[1:] == ["--once"] else tables(measure()))
