"""What the townsfolk do all day. A life is a generator that yields how many seconds to wait."""

import math
from collections.abc import Iterator

from tickwire.demos.town.cast import WHIRLWIND, Emotion, Folk, Wolf
from tickwire.demos.town.plan import GARDENS, SQUARE, STREETS, YARD, Box
from tickwire.motion import Function, Motion, ahead, heading_to, skill
from tickwire.motion.geometry import Point

Life = Iterator[float]
TRIES = 12


def _until_idle(*folk: Folk) -> Life:
    while not all(one.character.idle for one in folk):
        yield 0.15


def _reachable(areas: tuple[Box, ...], within_cm: float, *folk: Folk) -> Point | None:
    world = folk[0].world
    for _ in range(TRIES):
        spot: Point = world.map.spot(world.random, areas)
        if all(math.dist(one.place, spot) < within_cm and world.map.is_open(one.place, spot) for one in folk):
            return spot
    return None


def stroll(one: Folk) -> Life:
    while True:
        if spot := _reachable(STREETS + GARDENS, 1800, one):
            one.walk_to(spot)
        yield from _until_idle(one)
        yield one.world.random.uniform(0.3, 2)


def courtship(left: Folk, right: Folk) -> Life:
    random = left.world.random
    while True:
        emotion = random.choice(list(Emotion))
        for one, other in ((left, right), (right, left)):
            one.command(Function.EMOTION, emotion, heading=heading_to(one.place, other.place), partner=other)
        yield from _until_idle(left, right)
        while not (spot := _reachable((SQUARE, *GARDENS), 700, left, right)):
            yield 0.3
        left.walk_to((spot[0] - 35, spot[1]))
        right.walk_to((spot[0] + 35, spot[1]))
        yield from _until_idle(left, right)


def duel(one: Folk, foe: Folk) -> Life:
    one._foe, random = foe, one.world.random
    if isinstance(one, Wolf):
        moves = [(Function.ATTACK, 0), (Function.MOB_SKILL, 0)]
    else:
        moves = [(Function.ATTACK, 0), (Function.COMBO, Motion.COMBO), (Function.COMBO, Motion.COMBO + 1)]
    while True:
        yield random.uniform(0.2, 0.9)
        if foe.character.dead or not YARD.holds(*one.place):
            if spot := _reachable((YARD,), 700, one):
                one.walk_to(spot)
        else:
            heading = heading_to(one.place, foe.place)
            target = ahead(foe.place, heading, -100)
            move = skill(WHIRLWIND) if not isinstance(one, Wolf) and random.random() < 0.25 else random.choice(moves)
            if one.world.map.is_open(one.place, target):
                one.command(*move, target=target, heading=heading)
        yield from _until_idle(one)
