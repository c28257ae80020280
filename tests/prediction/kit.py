"""A shooter small enough to reason about."""

import random

import tickwire as tw
from tickwire.testing import Simulation

SPEED = 8.0


class Stick(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    aim: tw.Vec2 = tw.field()
    shoot: bool = tw.field(press=True)
    throw: bool = tw.field(press=True)
    blink: bool = tw.field(press=True)


class Target(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    heading: tw.Angle = tw.field(smooth=True)
    spin: tw.Quat = tw.field(smooth=True)
    hits: int = 0

    def on_spawn(self):
        self.velocity = tw.Vec2()

    def step(self, dt):
        self.position += self.velocity * dt


class Ball(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    age: int = tw.field(predicted=True)

    def step(self, dt):
        self.position += (30 * dt, 0)
        self.age += 1
        if self.age == 40:
            self.world.despawn(self)


class Runner(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    balls: int = tw.field(default=1000, predicted=True)
    shots: int = 0

    def on_spawn(self):
        self.runs, self.effects, self.bangs = 0, 0, 0

    def simulate(self, controls: Stick, dt: float) -> None:
        self.runs += 1
        self.position += controls.move * SPEED * dt
        if controls.blink:
            self.position += (0, 100)
            self.net.teleport()
        if controls.throw and self.balls:
            self.balls -= 1
            self.world.spawn(Ball(position=self.position), owner=self.owner)
        if controls.shoot:
            self.effects += not self.world.replaying
            self.bang()
            self.fire(controls.aim)

    def fire(self, aim):
        self.shots += 1
        with self.world.rewind(self.owner):
            for target in self.world.all(Target):
                target.hits += target.position.distance_to(aim) < 0.25

    @tw.rpc.server
    def snipe(self, aim: tw.Vec2) -> None:
        self.fire(aim)

    @tw.rpc.multicast
    def bang(self) -> None:
        self.bangs += 1


class Relayed(Runner, forward_controls=True):
    pass


def start(network=None, seed=1, frame_rate=None, pawn=Runner, warm_up_s=4, **settings):
    """The simulation, a client, its runner, and the server's copy of that."""

    class Range(tw.Game, actors=[Runner, Relayed, Target, Ball], services=[tw.Prediction(**settings)]):
        def on_join(self, player):
            self.world.spawn(pawn(), owner=player)

    sim = Simulation(Range(), seed=seed, network=network, frame_rate=frame_rate)
    client = sim.connect()
    wander(sim, client, warm_up_s)
    client.controls = Stick()
    sim.run(seconds=1)
    return sim, client, client.world.mine(Runner), sim.server.world.one(Runner)


def wander(sim, client, seconds):
    """A new direction in every tick, so that any missed input shows."""
    rng = random.Random(sim.server.tick)
    for _ in range(round(seconds * 30)):
        client.controls = Stick(move=(rng.uniform(-1, 1), rng.uniform(-1, 1)))
        sim.run(ticks=1)


def figure(client, name):
    return client.stats.services["prediction"][name]


def record(sim, read):
    values = []
    sim.each_frame.append(lambda: values.append(read()))
    return values
