"""The arena's actors and rules."""

from __future__ import annotations

from collections.abc import Iterable

import tickwire as tw

HALF_WIDTH, HALF_HEIGHT = 27.0, 16.5
SHIP_RADIUS = 0.9
THRUST, DRAG = 60.0, 5.0
LASER_RANGE, LASER_DAMAGE, LASER_TICKS = 30.0, 15, 10
ROCKET_SPEED, ROCKET_DAMAGE, ROCKET_TICKS, ROCKET_FUEL = 20.0, 35, 24, 45


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    aim: tw.Angle = tw.field()
    laser: bool = tw.field(press=True)
    rocket: bool = tw.field(press=True)


class Ship(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    heading: tw.Angle = tw.field(smooth=True, predicted=True)
    velocity: tw.Vec2 = tw.field(step=0.01, predicted=True, when=tw.When.OWNER_ONLY)
    cooldown: int = tw.field(predicted=True, when=tw.When.OWNER_ONLY)
    reloading: int = tw.field(predicted=True, when=tw.When.OWNER_ONLY)
    health: int = tw.field(default=100, min=0, max=100, clamp=True)
    score: int = 0
    name: str = ""

    def simulate(self, controls: Controls, dt: float) -> None:
        velocity = self.velocity + (controls.move.clamped(1) * THRUST - self.velocity * DRAG) * dt
        self.velocity = velocity if velocity.length() > 0.05 else (0, 0)
        x, y = self.position + self.velocity * dt
        self.position = min(max(x, -HALF_WIDTH), HALF_WIDTH), min(max(y, -HALF_HEIGHT), HALF_HEIGHT)
        self.heading = controls.aim
        self.cooldown, self.reloading = max(self.cooldown - 1, 0), max(self.reloading - 1, 0)
        if controls.rocket and not self.reloading:
            self.reloading = ROCKET_TICKS
            nose = self.position + tw.Vec2.from_angle(self.heading, SHIP_RADIUS)
            self.world.spawn(Rocket(position=nose, heading=self.heading), owner=self.owner)
        if controls.laser and not self.cooldown:
            self.cooldown = LASER_TICKS
            if self.world.is_server:
                self.fire_laser()

    def trace_laser(self, ships: Iterable[Ship]) -> tuple[float, Ship | None]:
        """How far the beam goes, and which of these ships ends it."""
        direction, reach, victim = tw.Vec2.from_angle(self.heading), LASER_RANGE, None
        for other in ships:
            along = (other.position - self.position).dot(direction)
            is_ahead = 0 < along < reach and other != self
            if is_ahead and other.position.distance_to(self.position + direction * along) < SHIP_RADIUS:
                reach, victim = along, other
        return reach, victim

    def fire_laser(self) -> None:
        with self.world.rewind(self.owner):
            reach, victim = self.trace_laser(self.world.all(Ship))
        self.beam(reach, victim is not None)
        if victim is not None:
            victim.hurt(LASER_DAMAGE, self)

    def hurt(self, damage: int, attacker: Ship | None) -> None:
        self.health -= damage
        if not self.health:
            if attacker is not None:
                attacker.score += 1
            self.explode(self.position)
            self.respawn()

    def respawn(self) -> None:
        uniform = self.world.random.uniform
        self.position = uniform(-HALF_WIDTH, HALF_WIDTH) * 0.9, uniform(-HALF_HEIGHT, HALF_HEIGHT) * 0.9
        self.velocity, self.health = (0, 0), 100
        self.net.teleport()

    @tw.rpc.server
    def rename(self, name: str) -> None:
        self.name = name[:16]

    @tw.rpc.multicast(reliable=False)
    def beam(self, length: float, hit: bool) -> None: ...

    @tw.rpc.multicast(reliable=False)
    def explode(self, position: tw.Vec2) -> None: ...


class Rocket(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    heading: tw.Angle = tw.field()
    fuel: int = tw.field(default=ROCKET_FUEL, predicted=True, when=tw.When.OWNER_ONLY)

    def step(self, dt: float) -> None:
        self.position += tw.Vec2.from_angle(self.heading, ROCKET_SPEED * dt)
        self.fuel -= 1
        # The shooter's client runs this too, so the rocket ends at the ship that they see it hit.
        with self.world.rewind(self.owner):
            victim = next((ship for ship in self.world.all(Ship) if self.hits(ship)), None)
        if victim is not None and self.owner is not None and self.world.is_server:
            victim.hurt(ROCKET_DAMAGE, next(iter(self.world.owned_by(self.owner, Ship)), None))
        if victim is not None or not self.fuel:
            self.world.despawn(self)

    def hits(self, ship: Ship) -> bool:
        return ship.position.distance_to(self.position) < SHIP_RADIUS + 0.3 and ship.owner is not self.owner


class Sighting(tw.Struct):
    name: str
    score: int
    health: int
    position: tw.Vec2 = tw.field(step=0.01)


class RollCall(tw.Message):
    """By which a guest of the demo checks what it sees."""


class Roll(tw.Message):
    ships: dict[int, Sighting]


class Arena(tw.Game, actors=[Ship, Rocket], messages=[RollCall, Roll], tick_rate=30, max_players=512):
    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Ship(name=player.name[:16]), owner=player).respawn()
