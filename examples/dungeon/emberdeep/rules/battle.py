"""The server's part of each tick of a fight."""

import itertools
import math

import tickwire as tw

from .heroes import ARMS_REACH, Hero
from .loot import Ember
from .monsters import Monster

EMBER_CHANCE, EMBER_HEALS = 0.1, 0.1
REVIVE_S, REVIVE_HEALS = 2.0, 0.4


def move_monsters(world: tw.World, heroes: list[Hero], dt: float) -> None:
    monsters, prey = world.all(Monster), [hero.position for hero in heroes]
    for (one, here), (other, there) in itertools.combinations([(each, each.position) for each in monsters], 2):
        if math.dist(here, there) < one.RADIUS + other.RADIUS:  # Or they would all walk in one heap.
            apart = (here - there).normalized() * 0.6
            one.recoil += apart / one.WEIGHT
            other.recoil -= apart / other.WEIGHT
    for monster in monsters:
        monster.act(min(prey, key=monster.position.distance_to), dt)


def bury_the_slain(world: tw.World) -> None:
    for monster in world.all(Monster):
        if monster.health == 0:
            if monster.last_hit_by and isinstance(slayer := monster.last_hit_by.pawn, Hero):
                slayer.kills += 1
            if world.random.random() < EMBER_CHANCE:
                world.spawn(Ember(position=monster.position))
            monster.die()


def gather_embers(world: tw.World, heroes: list[Hero]) -> None:
    for ember, hero in itertools.product(world.all(Ember), heroes):
        if ember.alive and hero.health < hero.max_health and hero.position.distance_to(ember.position) < 0.8:
            hero.heal(EMBER_HEALS)
            world.despawn(ember)


def revive_the_fallen(world: tw.World, heroes: list[Hero], dt: float) -> None:
    for fallen in world.all(Hero):
        if fallen.is_down:
            is_helped = any(hero.position.distance_to(fallen.position) < ARMS_REACH for hero in heroes)
            fallen.revival += (dt if is_helped else -dt / 2) / REVIVE_S
            if fallen.revival == 1:
                fallen.revival, fallen.mercy_s = 0, 2.0
                fallen.heal(REVIVE_HEALS)
