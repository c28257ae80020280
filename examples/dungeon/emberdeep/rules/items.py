"""What can be carried, and what it does. An item's `serial` names it in calls, wherever it has moved meanwhile."""

import enum
from typing import NamedTuple

import tickwire as tw

RANKS = "Worn", "Fine", "Radiant", "Mythic"


class Arm(enum.Enum):
    BOW = "quick and far"
    STAFF = "bursts on impact"
    AXE = "cuts through a crowd"
    DAGGERS = "three at a time"


class Handling(NamedTuple):
    damage: int
    reload_s: float
    speed: float
    reach: float
    shots: int = 1
    pierces: bool = False
    blast: float = 0.0


HANDLING = {
    Arm.BOW: Handling(damage=11, reload_s=0.26, speed=17, reach=11),
    Arm.STAFF: Handling(damage=17, reload_s=0.56, speed=11, reach=9, blast=1.5),
    Arm.AXE: Handling(damage=19, reload_s=0.5, speed=11, reach=6, pierces=True),
    Arm.DAGGERS: Handling(damage=7, reload_s=0.4, speed=15, reach=6.5, shots=3),
}


class Power(enum.Enum):
    """Each value is what it improves, and by what share for each rank of a charm."""

    FANG = "damage", 0.08
    HOURGLASS = "rate of fire", 0.07
    FEATHER = "speed and dash", 0.05
    HEART = "health", 0.1
    PRISM = "chance of an extra shot", 0.12


class Cloth(enum.Enum):
    """Each value is a kind of bag's slots, and what it multiplies the charms in it by."""

    PACK = 6, 1.0
    SATCHEL = 4, 1.0
    RUNED_POUCH = 3, 1.5


class Weapon(tw.Struct):
    serial: int
    arm: Arm
    rank: int = 0

    @property
    def damage(self) -> float:
        return HANDLING[self.arm].damage * (1 + 0.3 * self.rank)


class Charm(tw.Struct):
    serial: int
    power: Power
    rank: int = 0

    @property
    def bonus(self) -> float:
        return self.power.value[1] * (1 + self.rank)


class Potion(tw.Struct):
    serial: int


class Bag(tw.Struct):
    serial: int
    cloth: Cloth
    contents: tuple["Item", ...] = ()

    @property
    def slots(self) -> int:
        return self.cloth.value[0]

    @property
    def boost(self) -> float:
        return self.cloth.value[1]


Item = Weapon | Charm | Potion | Bag


def describe(item: Item, boost: float = 1.0) -> tuple[str, str]:
    """Its name, and what it is good for."""
    match item:
        case Weapon():
            return f"{RANKS[item.rank]} {item.arm.name.lower()}", f"{item.damage:.0f} damage, {item.arm.value}"
        case Charm():
            return f"{RANKS[item.rank]} {item.power.name.lower()}", f"+{item.bonus * boost:.0%} {item.power.value[0]}"
        case Potion():
            return "Potion", "Q restores half your health"
        case Bag():
            runes = f", charms inside x{item.boost}" if item.boost > 1 else ""
            return item.cloth.name.replace("_", " ").capitalize(), f"{item.slots} slots{runes}"
