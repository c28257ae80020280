"""What a floor holds: lairs that wake, braziers that must be defended, and the stairs that those open."""

import enum
import math

import tickwire as tw

from .boss import AshKing
from .digging import THRONE_DEPTH
from .floors import Floor, Room, middle_of
from .heroes import Hero
from .loot import Loot, roll_item
from .monsters import Bat, Brute, Cultist, Monster, Skeleton, Slime

DWELLERS: dict[int, list[type[Monster]]] = {
    1: [Slime, Slime, Bat, Skeleton],
    2: [Slime, Slime, Bat, Bat, Skeleton, Skeleton, Brute],
    3: [Slime, Bat, Bat, Skeleton, Skeleton, Cultist, Brute],
    4: [Slime, Slime, Bat, Bat, Skeleton, Cultist, Cultist, Brute],
}
TOUCH = 1.6
DESCENT_S = 1.5  # With the whole party on the stairs. A part of it takes longer.


class Lair(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
    """A room whose monsters rise when a hero walks in. No client is told of it."""

    room: Room

    def tend(self, heroes: list[Hero]) -> None:
        if any(self.room.holds(hero.position) for hero in heroes):
            if self.world.map.depth == THRONE_DEPTH:
                self.world.spawn(AshKing(position=self.room.middle, toughness=toughness(THRONE_DEPTH, len(heroes))))
            else:
                raise_wave(self.world, self.room, heroes, size=3)
            self.world.despawn(self)


class Flame(enum.Enum):
    COLD = enum.auto()
    KINDLING = enum.auto()
    LIT = enum.auto()


class Brazier(tw.Actor):
    room: Room
    flame: Flame = Flame.COLD
    wave: int = 0

    @property
    def position(self) -> tw.Vec2:
        return self.room.middle

    @property
    def waves(self) -> int:
        return 2 if self.world.map.depth < 3 else 3

    def tend(self, heroes: list[Hero]) -> None:
        if self.flame is Flame.COLD and any(hero.position.distance_to(self.position) < TOUCH for hero in heroes):
            self.flame = Flame.KINDLING
        if self.flame is Flame.KINDLING:
            left = sum(monster.position.distance_to(self.position) < 12 for monster in self.world.all(Monster))
            if self.wave < self.waves and left <= 1:
                self.wave += 1
                raise_wave(self.world, self.room, heroes, size=4 + self.wave // 2)
            elif not left:
                self.flame = Flame.LIT
                self.reward(heroes)

    def reward(self, heroes: list[Hero]) -> None:
        count = len(heroes) + 1
        for n in range(count):
            place = self.position + tw.Vec2.from_angle(math.tau * n / count, 1.7)
            self.world.spawn(Loot(position=place, item=roll_item(self.world.random, self.world.map.depth)))


class Stairs(tw.Actor):
    position: tw.Vec2
    is_open: bool = False
    descent: float = tw.field(step=0.02, min=0, max=1, clamp=True, smooth=True)

    def tend(self, heroes: list[Hero], dt: float) -> None:
        self.is_open = all(brazier.flame is Flame.LIT for brazier in self.world.all(Brazier))
        share = sum(hero.position.distance_to(self.position) < TOUCH for hero in heroes) / len(heroes)
        self.descent += (share**1.5 if self.is_open and share else -1) * dt / DESCENT_S


def furnish(world: tw.World) -> None:
    floor: Floor = world.map
    if floor.depth == THRONE_DEPTH:
        world.spawn(Lair(room=floor.rooms[-1]))
    elif floor.depth:
        _, *between, last = floor.rooms
        shrines = world.random.sample(between, 2 if floor.depth == 1 else 3)
        for room in (*between, last):
            world.spawn(Brazier(room=room) if room in shrines else Lair(room=room))
        world.spawn(Stairs(position=last.middle))


def toughness(depth: int, party_size: int) -> float:
    return (0.75 + 0.25 * depth) * (0.4 + 0.6 * party_size)


def raise_wave(world: tw.World, room: Room, heroes: list[Hero], size: int) -> None:
    floor: Floor = world.map
    places = [middle_of(tile) for tile in room.tiles if tile in floor.ground]
    world.random.shuffle(places)
    places.sort(key=lambda place: any(hero.position.distance_to(place) < 3.5 for hero in heroes))
    for place in places[: round((size + floor.depth / 2) * (0.8 + 0.2 * len(heroes)))]:
        kind = world.random.choice(DWELLERS[floor.depth])
        world.spawn(kind(position=place, toughness=toughness(floor.depth, len(heroes))))
