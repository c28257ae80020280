"""A computer player. It sees only what its client sees."""

import random

import tickwire as tw
from tickwire.demos.arena.game import Controls, Ship

KEEP_AWAY = 12.0


class Bot:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._circling = self._random.choice((-1, 1))

    def controls(self, world: tw.World, dt: float) -> Controls:
        ship, chance = world.mine(Ship), self._random.random
        others = [other.position for other in world.drawn(Ship) if other != ship]
        if ship is None or not others:
            return Controls()
        if chance() < dt / 2:
            self._circling = -self._circling
        offset = min(others, key=ship.position.distance_to) - ship.position
        towards = offset.normalized()
        move = towards * ((offset.length() - KEEP_AWAY) / 6) + towards.rotated(1.57 * self._circling)
        move -= ship.position * 0.02
        aim = offset.angle() + self._random.gauss(0, 0.04)
        return Controls(move=move.clamped(0.8), aim=aim, laser=chance() < dt, rocket=chance() < dt / 2)
