"""The Ash King, who takes his attacks in turn, and is fiercer for each third of his health that he loses."""

import enum

import tickwire as tw

from .monsters import Bat, Brute, Monster, Skeleton


class Attack(enum.Enum):
    VOLLEY = enum.auto()
    CHARGE = enum.auto()
    SPIRAL = enum.auto()
    SUMMON = enum.auto()


class AshKing(Monster):
    HEALTH, SPEED, RANGE = 3600, 2.6, 12.0
    WIND_UP_S, STRIKE_S, REST_S = 0.8, 0.7, 1.3
    RADIUS, DAMAGE, WEIGHT = 1.0, 26, 40.0

    attack: Attack = Attack.SUMMON

    @property
    def fury(self) -> int:
        """0, 1 or 2."""
        return min(3 * (self.max_health - self.health) // self.max_health, 2)

    @property
    def lunge(self) -> float:
        return 12.0 if self.attack is Attack.CHARGE else 0.0

    def heading(self, prey: tw.Vec2) -> tw.Vec2:
        """He holds the middle of the room, unless his prey hides."""
        if not self.can_strike(prey):
            return super().heading(prey)
        throne: tw.Vec2 = self.world.map.rooms[-1].middle
        return (throne.lerp(prey, 0.4) - self.position).clamped(1)

    def wind_up(self) -> None:
        super().wind_up()
        self.attack = Attack(self.attack.value % len(Attack) + 1)

    def strike(self) -> None:
        match self.attack:
            case Attack.VOLLEY:
                for n in range(2 + self.fury):
                    self.world.after(0.3 * n, self.shoot_fan, 5 + n % 2)
            case Attack.CHARGE:
                self.world.after(self.STRIKE_S, self.shoot_ring, 14 + 5 * self.fury, 5.0)
            case Attack.SPIRAL:
                self.wait_s = 2.4
                for n in range(12):
                    self.world.after(0.2 * n, self.shoot_ring, 4 + self.fury, 4.5, 0.23 * n)
            case Attack.SUMMON:
                for kind in (Bat, Bat, Skeleton, Skeleton, Brute)[: 3 + self.fury]:
                    aside = tw.Vec2.from_angle(self.world.random.uniform(0, 7), 3)
                    place = self.world.map.slide(self.position, aside)
                    self.world.spawn(kind(position=place, toughness=self.toughness))

    def shoot_fan(self, count: int) -> None:
        for n in range(count):
            self.shoot(0.26 * (n - (count - 1) / 2), speed=7.0)
