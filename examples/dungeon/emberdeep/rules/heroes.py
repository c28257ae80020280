"""A player's hero. `simulate` runs on the server, and ahead of it on that player's client."""

import enum
from typing import ClassVar

import tickwire as tw

from . import bags
from .items import HANDLING, Arm, Bag, Cloth, Potion, Power, Weapon
from .loot import Loot
from .monsters import Hex, Monster
from .shots import Shot

SPEED = 5.2
DASH_SPEED, DASH_S, DASH_REST_S = 17.0, 0.19, 1.1
MERCY_S = 0.7  # After a hit, nothing else hurts for this long.
ARMS_REACH = 1.4
SPREAD = 0.13


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    aim: tw.Angle = tw.field()
    shoot: bool = False
    dash: bool = tw.field(press=True)


class Calling(enum.Enum):
    """Each value is a first weapon, and health."""

    RANGER = Arm.BOW, 100
    MAGE = Arm.STAFF, 90
    KNIGHT = Arm.AXE, 130
    ROGUE = Arm.DAGGERS, 110

    @property
    def arm(self) -> Arm:
        return self.value[0]

    @property
    def health(self) -> int:
        return self.value[1]


class Hero(tw.Actor):
    RADIUS: ClassVar[float] = 0.25

    # All that `simulate` carries from one tick to the next.
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    aim: tw.Angle = tw.field(smooth=True, predicted=True)
    dashing: bool = tw.field(predicted=True)
    dash_way: tw.Vec2 = tw.field(predicted=True, when=tw.When.OWNER_ONLY)
    since_dash_s: float = tw.field(default=DASH_REST_S, predicted=True, when=tw.When.OWNER_ONLY)
    reload_s: float = tw.field(predicted=True, when=tw.When.OWNER_ONLY)

    # What only the server decides.
    seat: int = 0  # From 0 to 3, for a colour.
    calling: Calling = Calling.RANGER
    ready: bool = False
    health: int = tw.field(default=100, min=0, clamp=True)
    mercy_s: float = tw.field(step=0.1, min=0, clamp=True)
    revival: float = tw.field(step=0.02, min=0, max=1, clamp=True, smooth=True)
    kills: int = 0
    weapon: Weapon = Weapon(1, Arm.BOW)
    pack: Bag = tw.field(default=Bag(0, Cloth.PACK), when=tw.When.OWNER_ONLY)
    bonus: dict[Power, float] = tw.field(default_factory=lambda: dict.fromkeys(Power, 0.0))

    @property
    def name(self) -> str:
        return self.owner.name if self.owner else ""

    @property
    def max_health(self) -> int:
        return round(self.calling.health * (1 + self.bonus[Power.HEART]))

    @property
    def is_down(self) -> bool:
        return self.health == 0

    @property
    def is_away(self) -> bool:
        """Its player's link is down, or they have yet to come back to a saved game. Monsters leave it alone."""
        return not (self.owner and self.owner.connected)

    @property
    def dash_charge(self) -> float:
        return min(self.since_dash_s * (1 + 2 * self.bonus[Power.FEATHER]) / DASH_REST_S, 1.0)

    def simulate(self, controls: Controls, dt: float) -> None:
        if self.is_down:
            self.dashing = False
            return
        self.aim = controls.aim
        self.run(controls, dt)
        if self.reload_s > 0:
            self.reload_s -= dt
        if controls.shoot and self.reload_s <= 0:
            self.shoot()
        if self.world.is_server:
            self.suffer(dt)

    def run(self, controls: Controls, dt: float) -> None:
        if controls.dash and self.dash_charge == 1:
            self.since_dash_s = 0
            self.dash_way = controls.move.normalized() if controls.move.length() else tw.Vec2.from_angle(self.aim)
        self.dashing = self.since_dash_s < DASH_S
        self.since_dash_s = min(self.since_dash_s + dt, DASH_REST_S)
        walk = controls.move.clamped(1) * SPEED * (1 + min(self.bonus[Power.FEATHER], 0.6))
        self.position = self.world.map.slide(self.position, (self.dash_way * DASH_SPEED if self.dashing else walk) * dt)

    def shoot(self) -> None:
        handling, dice = HANDLING[self.weapon.arm], self.world.random
        self.reload_s += handling.reload_s / (1 + self.bonus[Power.HOURGLASS])
        count = handling.shots + int(self.bonus[Power.PRISM] + dice.random())
        damage = round(self.weapon.damage * (1 + self.bonus[Power.FANG]))
        for n in range(count):
            angle = self.aim + SPREAD * (n - (count - 1) / 2)
            shot = Shot(position=self.position, angle=angle, arm=self.weapon.arm, damage=damage)
            self.world.spawn(shot, owner=self.owner)

    def suffer(self, dt: float) -> None:
        """Take a hit from whatever touches the hero on its player's screen."""
        self.mercy_s -= dt
        if self.mercy_s or self.dashing or self.is_away:
            return
        threats: list[Hex | Monster] = [*self.world.all(Hex), *(m for m in self.world.all(Monster) if m.is_awake)]
        with self.world.rewind(self.owner):
            hit = next((t for t in threats if t.position.distance_to(self.position) < t.RADIUS + self.RADIUS), None)
        if hit:
            self.health -= round(hit.DAMAGE * (0.8 + 0.2 * self.world.map.depth))
            self.mercy_s = MERCY_S
            if isinstance(hit, Hex):
                self.world.despawn(hit)

    def heal(self, share: float) -> None:
        self.health = min(self.health + round(share * self.max_health), self.max_health)

    def carry(self, pack: Bag) -> None:
        self.pack, self.bonus = pack, bags.bonuses(pack)
        self.health = min(self.health, self.max_health)

    def train_as(self, calling: Calling) -> None:
        self.calling, self.weapon = calling, self.weapon.replace(arm=calling.arm)
        self.health = self.max_health

    # What a player may ask for. A request's `Refused` comes back to them as words to show.

    @tw.rpc.server
    def choose(self, calling: Calling, ready: bool) -> None:
        if self.world.map.depth == 0:
            self.train_as(calling)
            self.ready = ready

    @tw.rpc.request
    def pick_up(self, loot: Loot | None) -> None:
        if loot is None:
            raise tw.Refused("Someone was quicker")
        if self.is_down or loot.position.distance_to(self.position) > 2 * ARMS_REACH:  # Twice, to allow for lag.
            raise tw.Refused("That is out of reach")
        if isinstance(loot.item, Weapon):
            self.weapon, loot.item = loot.item, self.weapon
        else:
            self.carry(bags.stow(self.pack, loot.item))
            self.world.despawn(loot)

    @tw.rpc.request
    def move_item(self, serial: int, into: int) -> None:
        pack, item = bags.take(self.pack, serial)
        self.carry(bags.put(pack, item, into))

    @tw.rpc.request
    def drop_item(self, serial: int) -> None:
        pack, item = bags.take(self.pack, serial)
        self.carry(pack)
        self.world.spawn(Loot(position=self.world.map.slide(self.position, tw.Vec2.from_angle(self.aim)), item=item))

    @tw.rpc.request
    def drink(self) -> None:
        potion = next((item for item, _ in bags.unpack(self.pack) if isinstance(item, Potion)), None)
        if potion is None:
            raise tw.Refused("You have no potion")
        if not 0 < self.health < self.max_health:
            raise tw.Refused("A potion would not help")
        self.carry(bags.take(self.pack, potion.serial)[0])
        self.heal(0.5)
