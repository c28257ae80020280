"""What lies on the ground, and the odds of each thing."""

import random

import tickwire as tw

from .items import RANKS, Arm, Bag, Charm, Cloth, Item, Potion, Power, Weapon


class Loot(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    item: Item = Potion(0)


class Ember(tw.Actor):
    """A little health for whoever walks over it."""

    position: tw.Vec2 = tw.field(step=0.01)


def new_serial(dice: random.Random) -> int:
    return dice.randrange(1, 2**31)


def roll_item(dice: random.Random, depth: int) -> Item:
    serial, rank = new_serial(dice), min(int(depth * 0.5 + dice.random() * 1.5), len(RANKS) - 1)
    choices: list[Item] = [
        Charm(serial, dice.choice(list(Power)), rank),
        Weapon(serial, dice.choice(list(Arm)), max(rank, 1)),
        Bag(serial, dice.choice([Cloth.SATCHEL, Cloth.RUNED_POUCH])),
        Potion(serial),
    ]
    return dice.choices(choices, weights=[10, 4, 3, 3])[0]
