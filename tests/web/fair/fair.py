"""A game with every feature that the Python client has in a page."""

from dataclasses import dataclass

import numpy as np

import tickwire as tw
from tickwire.bulk import Bulk
from tickwire.lockstep import Lockstep, Random, State, fixed
from tickwire.motion import Clip, Clips, Motion, Movement, Traits, Walker

clips = Clips()
clips.add(Motion.RUN, Clip(duration_s=0.5, accumulation=(0, -250, 0)))


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Cart(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    serial: int = 2**40 + 1

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move * 80 * dt


class Clown(Walker):
    initial_traits = Traits(model="clown")


class Gallop(tw.Struct):
    speed: int = tw.field(min=0, max=10 * fixed.ONE)


@dataclass
class Herd(State):
    position: np.ndarray
    random: Random
    speed: int = 0

    def step(self, tick, orders):
        for _, command in orders:
            self.speed = command.speed
        self.position += fixed.mul(self.random.integers(0, 900 * fixed.ONE, len(self.position)), self.speed)


SERVICES = [Bulk(), Lockstep(Herd, commands=[Gallop]), Movement(models={"clown": clips})]


class Fair(tw.Game, actors=[Cart, Clown], services=SERVICES, max_players=4):
    pass
