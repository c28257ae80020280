"""A match with every service whose own bytes are in a replay. Its markers say what the server held.

`fixtures/released-0.1.twr` is this match as the first release (commit 105f82f) recorded it. So keep to what that
release had, and do not change what the classes declare.
"""

import sys
from dataclasses import dataclass

import numpy as np

import tickwire as tw
from tickwire.authority import HostedPhysics
from tickwire.lockstep import Lockstep, State, fixed
from tickwire.motion import Clip, Clips, Function, Motion, Movement, Traits, Walker
from tickwire.physics import Box, Fixture, Physics, Vehicle, VehicleControls
from tickwire.replay import Recorder, mark
from tickwire.testing import Simulation

CLIPS = Clips()
CLIPS.add(Motion.RUN, Clip(duration_s=0.5, accumulation=(0, -250, 0)))
CLIPS.add(Motion.ATTACK, Clip(duration_s=0.4))


class Kart(Vehicle, update_rate=10):
    pass


class Clown(Walker):
    initial_traits = Traits(model="clown")


class Balloon(tw.Actor, update_rate=2):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)

    def step(self, dt: float) -> None:
        self.position += (0, 3 * dt)

    @tw.rpc.multicast
    def squeak(self, tick: int) -> None: ...


class Bet(tw.Struct):
    coins: int


@dataclass
class Till(State):
    coins: np.ndarray
    reach: int = 0

    def step(self, tick, orders):
        self.coins += 1 + sum(order.command.coins for order in orders)
        self.reach += int(fixed.hypot(tick * 1000, 4000)) + int(fixed.sin(tick * 500)) + int(fixed.sqrt(tick * 999))


SERVICES = [
    Physics(scenery=[Fixture(Box(500, 2, 500), (0, -1, 0))]),
    HostedPhysics(),
    Movement(models={"clown": CLIPS}),
    Lockstep(Till, [Bet]),
]


class Fair(tw.Game, actors=[Kart, Clown, Balloon], services=SERVICES, tick_rate=20):
    def on_start(self):
        self.clown, self.balloon = self.world.spawn(Clown()), self.world.spawn(Balloon())
        self.service(Lockstep).start(Till(np.zeros(2, np.int64)))

    def on_join(self, player):
        self.world.spawn(Kart(position=(0, 0.66, 0)), owner=player)

    def on_tick(self, dt):
        tick, lockstep = self.world.tick, self.service(Lockstep)
        match tick % 80:
            case 10:
                self.clown.command(Function.ATTACK, target=(600, 0))
            case 50:
                self.clown.change(speed=150)
                self.clown.walk_to((600, 900))
                lockstep.issue(Bet(100))
            case 78:
                self.clown.teleport((0, 0))
                self.balloon.squeak(tick)
        if tick % 4 == 1:
            karts = [[k.state_tick, *k.position, k.vehicle_state.engine_rpm] for k in self.world.all(Kart)]
            held = {"clown": list(self.clown.position), "balloon": list(self.balloon.position), "karts": karts}
            mark(self, "held", held)


def record(path):
    recorder = Recorder(path, checkpoint_s=2)
    with Simulation(Fair(), network=tw.Network(latency_ms=30), services=[recorder], map="noon") as sim:
        sim.connect("ada").controls = VehicleControls(throttle=0.4, steering=0.2)
        sim.run(ticks=110 - sim.server.tick)
        sim.game.change_map("night")
        sim.run(ticks=70)
    return path


if __name__ == "__main__":
    record(sys.argv[1])
