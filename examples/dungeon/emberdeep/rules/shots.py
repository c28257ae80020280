"""What heroes shoot. The shooter predicts it, so it leaves at once and ends at its target on their screen."""

import math

import tickwire as tw

from .items import HANDLING, Arm
from .monsters import Monster

RADIUS = 0.25
PUSH = 4.0


class Shot(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.02, smooth=True, predicted=True)
    flown: float = tw.field(predicted=True, when=tw.When.OWNER_ONLY)
    struck: tuple[int, ...] = tw.field(predicted=True)  # The ids of monsters.
    angle: tw.Angle = tw.field(predicted=True)  # It never changes, but only a predicted field travels unrounded.
    arm: Arm
    damage: int

    def step(self, dt: float) -> None:
        handling = HANDLING[self.arm]
        self.position += tw.Vec2.from_angle(self.angle, handling.speed * dt)
        self.flown += handling.speed * dt
        is_spent = self.flown > handling.reach or not self.world.map.fits(*self.position, girth=0)
        with self.world.rewind(self.owner):
            targets = self.monsters_within(RADIUS)
            is_spent |= bool(targets) and not handling.pierces
            if is_spent and handling.blast:
                targets = self.monsters_within(handling.blast)
            elif not handling.pierces:
                targets = targets[:1]
        for monster in targets:
            self.struck += (monster.id,)
            if self.world.is_server:
                monster.hurt(self.damage, tw.Vec2.from_angle(self.angle, PUSH), by=self.owner)
        if is_spent:
            self.world.despawn(self)

    def monsters_within(self, reach: float) -> list[Monster]:
        """By id, since the order of `world.all` differs between the server and a client."""
        here = self.position
        near = (each for each in self.world.all(Monster) if math.dist(each.position, here) < reach + each.RADIUS)
        return sorted((each for each in near if each.is_awake and each.id not in self.struck), key=lambda each: each.id)
