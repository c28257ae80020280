"""The monsters. Only the server moves them, and clients draw them between two updates.

All fight to one rhythm, which a player can learn: hunt, wind up, strike. The direction of a strike is fixed as the
wind-up begins, so there is time to step aside.
"""

import enum
import math
from typing import ClassVar

import tickwire as tw

from .floors import Floor

RISE_S = 1.0


class Pose(enum.Enum):
    RISING = enum.auto()
    HUNTING = enum.auto()
    WINDING_UP = enum.auto()
    STRIKING = enum.auto()


class Hex(tw.Actor):
    """What monsters shoot."""

    RADIUS: ClassVar[float] = 0.12
    DAMAGE: ClassVar[int] = 12

    position: tw.Vec2 = tw.field(step=0.02, smooth=True)
    velocity: tw.Vec2 = tw.field(step=0.01)

    def step(self, dt: float) -> None:
        self.position += self.velocity * dt
        if not self.world.map.fits(*self.position, girth=0):
            self.world.despawn(self)


class Monster(tw.Actor):
    HEALTH: ClassVar[int]
    SPEED: ClassVar[float]
    RANGE: ClassVar[float]  # It strikes from this near,
    LUNGE: ClassVar[float] = 0  # and moves this fast as it does.
    WIND_UP_S: ClassVar[float] = 0.5
    STRIKE_S: ClassVar[float] = 0.3
    REST_S: ClassVar[float] = 1.2
    RADIUS: ClassVar[float] = 0.4
    DAMAGE: ClassVar[int] = 10  # To whoever it touches.
    WEIGHT: ClassVar[float] = 1.0

    position: tw.Vec2 = tw.field(step=0.02, smooth=True)
    facing: tw.Angle = tw.field(smooth=True)
    pose: Pose = Pose.RISING
    health: int = tw.field(min=0, clamp=True)
    toughness: float = 1.0

    def on_spawn(self) -> None:
        self.wait_s = RISE_S
        self.recoil = tw.Vec2()
        self.last_hit_by: tw.Player | None = None
        if self.world.is_server:
            self.health = self.max_health

    @property
    def max_health(self) -> int:
        return round(self.HEALTH * self.toughness)

    @property
    def is_awake(self) -> bool:
        return self.pose is not Pose.RISING and self.health > 0

    @property
    def lunge(self) -> float:
        return self.LUNGE

    def act(self, prey: tw.Vec2, dt: float) -> None:
        self.wait_s -= dt
        velocity, self.recoil = self.recoil, self.recoil * 0.75
        match self.pose:
            case Pose.HUNTING:
                self.facing = (prey - self.position).angle()
                velocity += self.heading(prey) * self.SPEED
                if self.wait_s <= 0 and self.can_strike(prey):
                    self.wind_up()
            case Pose.WINDING_UP if self.wait_s <= 0:
                self.pose, self.wait_s = Pose.STRIKING, self.STRIKE_S
                self.strike()
            case Pose.STRIKING if self.wait_s > 0:
                velocity += tw.Vec2.from_angle(self.facing, self.lunge)
            case Pose.RISING | Pose.STRIKING if self.wait_s <= 0:
                self.pose, self.wait_s = Pose.HUNTING, self.REST_S * self.world.random.uniform(0.6, 1.4)
        self.position = self.world.map.slide(self.position, velocity * dt)

    def heading(self, prey: tw.Vec2) -> tw.Vec2:
        floor: Floor = self.world.map
        return floor.way(self.position, prey)

    def can_strike(self, prey: tw.Vec2) -> bool:
        return self.position.distance_to(prey) < self.RANGE and self.world.map.is_clear(self.position, prey)

    def wind_up(self) -> None:
        self.pose, self.wait_s = Pose.WINDING_UP, self.WIND_UP_S

    def strike(self) -> None:
        """What it does besides lunging."""

    def die(self) -> None:
        self.world.despawn(self)

    def hurt(self, damage: int, push: tw.Vec2, by: tw.Player | None) -> None:
        self.health -= damage
        self.recoil += push / self.WEIGHT
        self.last_hit_by = by

    def shoot(self, turn: float, speed: float) -> None:
        if self.alive:  # A timer can outlive it.
            self.world.spawn(Hex(position=self.position, velocity=tw.Vec2.from_angle(self.facing + turn, speed)))

    def shoot_ring(self, count: int, speed: float, turn: float = 0.0) -> None:
        for n in range(count):
            self.shoot(turn + math.tau * n / count, speed)


class Droplet(Monster):
    HEALTH, SPEED, RANGE, LUNGE = 10, 2.8, 2.0, 6.0
    RADIUS, DAMAGE, WEIGHT = 0.25, 6, 0.6


class Slime(Monster):
    """Leaps, and splits in two when it dies."""

    HEALTH, SPEED, RANGE, LUNGE = 34, 1.8, 3.2, 8.5

    def die(self) -> None:
        for side in (-1, 1):
            droplet = self.world.spawn(Droplet(position=self.position, toughness=self.toughness, pose=Pose.HUNTING))
            droplet.recoil = tw.Vec2.from_angle(self.facing + side * math.pi / 2, 7)
        super().die()


class Bat(Monster):
    """Fast and frail, and never flies straight."""

    HEALTH, SPEED, RANGE, LUNGE = 16, 4.0, 3.0, 10.0
    WIND_UP_S, RADIUS, DAMAGE, WEIGHT = 0.35, 0.3, 8, 0.6

    def heading(self, prey: tw.Vec2) -> tw.Vec2:
        return super().heading(prey).rotated(1.1 * math.sin(self.world.tick / 7 + self.id))


class Skeleton(Monster):
    """Keeps its distance, and shoots."""

    HEALTH, SPEED, RANGE = 30, 2.2, 8.0
    WIND_UP_S, REST_S = 0.55, 1.6

    def heading(self, prey: tw.Vec2) -> tw.Vec2:
        if not self.can_strike(prey):
            return super().heading(prey)
        is_crowded = self.position.distance_to(prey) < 4.5
        return tw.Vec2.from_angle(self.facing + (2.6 if is_crowded else 1.3) * (1 if self.id % 2 else -1))

    def strike(self) -> None:
        self.shoot(0, speed=8.5)


class Cultist(Skeleton):
    """Fills the room with slow rings."""

    HEALTH, SPEED, RANGE = 55, 1.5, 7.0
    WIND_UP_S, REST_S = 0.8, 2.6

    def strike(self) -> None:
        self.shoot_ring(10, speed=4.2)


class Brute(Monster):
    """Charges across the room."""

    HEALTH, SPEED, RANGE, LUNGE = 110, 1.7, 7.0, 13.0
    WIND_UP_S, STRIKE_S, REST_S = 0.75, 0.6, 2.0
    RADIUS, DAMAGE, WEIGHT = 0.6, 22, 5.0
