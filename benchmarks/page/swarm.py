"""The game, and the client that times itself. The same file runs in the page and on the desktop."""

import math
import statistics
import time

import tickwire as tw
from tickwire.page import frames, server_url

ACTORS = 50
WARM_UP, MEASURED = 120, 900


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Bee(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    heading: tw.Angle = tw.field(smooth=True)


class Keeper(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move * 5 * dt


class Swarm(tw.Game, actors=[Bee, Keeper], tick_rate=30):
    def on_start(self) -> None:
        for _ in range(ACTORS):
            self.world.spawn(Bee())

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Keeper(), owner=player)

    def on_tick(self, dt: float) -> None:
        for bee in self.world.all(Bee):
            bee.heading = (bee.id + self.world.tick * dt) % math.tau - math.pi
            bee.position += tw.Vec2(math.cos(bee.heading), math.sin(bee.heading)) * 5 * dt


async def main(url: str = "") -> str:
    """The mean, median and 99th percentile of an update, and the mean of reading what to draw, in milliseconds."""
    updates, readings = [], []
    with tw.Client(Swarm, server_url(url)) as client:
        async for _ in frames():
            client.controls = Controls(move=(1, 0))
            began = time.perf_counter()
            client.update()
            updated = time.perf_counter()
            seen = [bee.position for bee in client.world.drawn(Bee)]
            if len(seen) == ACTORS:
                updates.append((updated - began) * 1000)
                readings.append((time.perf_counter() - updated) * 1000)
            if len(updates) == WARM_UP + MEASURED or client.reason:
                break
    times = sorted(updates[WARM_UP:])
    figures = statistics.mean(times), statistics.median(times), times[len(times) * 99 // 100]
    return "ms: " + " ".join(f"{each:.2f}" for each in (*figures, statistics.mean(readings[WARM_UP:])))
