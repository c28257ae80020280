"""A player made of code, for company and for tests. It knows only what its client draws, and has the same controls."""

import math
import random

import tickwire as tw

from .rules import bags
from .rules.encounters import TOUCH, Brazier, Flame, Stairs
from .rules.floors import Floor, steps_to, tile_at
from .rules.heroes import ARMS_REACH, Controls, Hero
from .rules.items import HANDLING, Charm, Item, Potion, Weapon
from .rules.loot import Ember, Loot
from .rules.monsters import Hex, Monster, Pose

WAYS = [tw.Vec2(), *(tw.Vec2.from_angle(math.tau * n / 8) for n in range(8))]


class Bot:
    """It decides anew every `reaction_s`, aims off by about `tremor` radians, and leaves loot be for `manners_s`."""

    def __init__(
        self, client: tw.Client, seed: int = 0, reaction_s: float = 0.2, tremor: float = 0.1, manners_s: float = 0.0
    ) -> None:
        self.client, self.world, self.dice = client, client.world, random.Random(seed)
        self.reaction_s, self.tremor, self.manners_s = reaction_s, tremor, manners_s
        self.noticed_at_s: dict[Loot, float] = {}
        self.decide_at_s = 0.0
        self.request: tw.Reply[None] | None = None

    def play(self) -> None:
        """Call it in every frame."""
        hero, now_s = self.client.mine(Hero), self.client.server_time_s
        if hero is None or self.world.paused or now_s < self.decide_at_s:
            return
        self.decide_at_s = now_s + self.reaction_s
        self.noticed_at_s = {loot: self.noticed_at_s.get(loot, now_s) for loot in self.world.all(Loot)}
        if self.world.map.depth == 0:
            if not hero.ready:
                hero.choose(hero.calling, ready=True)
        elif not hero.is_down:
            self.client.controls = self.steer(hero)
            if self.request is None or self.request.done():
                self.request = self.rummage(hero)

    def steer(self, hero: Hero) -> Controls:
        floor: Floor = self.world.map
        here, monsters = hero.position, self.world.drawn(Monster)
        foe = min(monsters, key=lambda monster: monster.position.distance_to(here), default=None)
        reach = HANDLING[hero.weapon.arm].reach
        in_sight = bool(foe and foe.position.distance_to(here) < reach and floor.is_clear(here, foe.position))
        fallen = [friend.position for friend in self.world.all(Hero) if friend.is_down]
        if fallen:
            wish = self.walk(here, fallen[0])
        elif foe and in_sight:
            is_near = foe.position.distance_to(here) < min(reach * 0.65, 5)
            wish = (foe.position - here).normalized().rotated((2.2 if is_near else 0.9) * (-1) ** hero.seat)
        else:
            wish = self.walk(here, foe.position if foe else self.errand(hero))

        dangers = self.dangers(here, monsters)

        def peril(way: tw.Vec2) -> float:
            return sum(max(girth + 0.8 - math.dist(place, here + way * 1.1), 0) for place, girth in dangers)

        def merit(way: tw.Vec2) -> float:
            walls = sum(not floor.fits(*(here + way * ahead)) for ahead in (0.8, 2))
            return way.dot(wish) - 3 * peril(way) - walls

        move = max(WAYS, key=merit) if dangers or (in_sight and not fallen) else wish
        aim = (foe.position - here).angle() + self.dice.gauss(0, self.tremor) if foe and in_sight else move.angle()
        return Controls(move=move, aim=aim, shoot=in_sight, dash=peril(tw.Vec2()) > 0.6 and self.dice.random() < 0.5)

    def walk(self, here: tw.Vec2, goal: tw.Vec2) -> tw.Vec2:
        floor: Floor = self.world.map
        return floor.way(here, goal) if here.distance_to(goal) > 0.7 else tw.Vec2()

    def dangers(self, here: tw.Vec2, monsters: list[Monster]) -> list[tuple[tw.Vec2, float]]:
        """Circles that will soon be unhealthy."""
        circles = [(each.position + each.velocity * s, 0.1) for each in self.world.drawn(Hex) for s in (0.15, 0.35)]
        for monster in monsters:
            lunge = monster.lunge * monster.STRIKE_S if monster.pose in (Pose.WINDING_UP, Pose.STRIKING) else 0
            ahead = tw.Vec2.from_angle(monster.facing)
            circles += [(monster.position + ahead * n, monster.RADIUS + 0.3) for n in range(int(lunge) + 1)]
        return [(place, girth) for place, girth in circles if math.dist(place, here) < girth + 2]

    def errand(self, hero: Hero) -> tw.Vec2:
        """Where to go when there is nothing to fight."""
        world, here = self.world, hero.position
        finds = [loot.position for loot in self.coveted(hero)]
        finds += [ember.position for ember in world.all(Ember) if hero.health < 0.8 * hero.max_health]
        if near := [place for place in finds if place.distance_to(here) < 9]:
            return min(near, key=here.distance_to)
        leader = min((each for each in world.all(Hero) if not each.is_away), key=lambda each: each.seat, default=hero)
        goals = [brazier.position for brazier in world.all(Brazier) if brazier.flame is not Flame.LIT]
        goals = goals or [stairs.position for stairs in world.all(Stairs)] or [world.map.rooms[-1].middle]
        goal = min(goals, key=lambda goal: steps_to(world.map, tile_at(goal)).get(tile_at(leader.position), 0))
        if leader is hero or leader.position.distance_to(goal) < TOUCH:
            return goal
        return leader.position if leader.position.distance_to(here) > 1.5 + 0.7 * hero.seat else here

    def coveted(self, hero: Hero) -> list[Loot]:
        before_s = self.client.server_time_s - self.manners_s
        return [loot for loot, at_s in self.noticed_at_s.items() if at_s <= before_s and wants(hero, loot.item)]

    def rummage(self, hero: Hero) -> tw.Reply[None] | None:
        packed = list(bags.unpack(hero.pack))
        if hero.health < 0.35 * hero.max_health and any(isinstance(item, Potion) for item, _ in packed):
            return hero.drink()
        for loot in self.coveted(hero):
            if loot.position.distance_to(hero.position) < ARMS_REACH:
                return hero.pick_up(loot)
        plain = [item for item, boost in packed if isinstance(item, Charm) and boost == 1]
        runed = [bag for bag in bags.bags_in(hero.pack) if bag.boost > 1 and len(bag.contents) < bag.slots]
        return hero.move_item(plain[0].serial, runed[0].serial) if plain and runed else None


def wants(hero: Hero, item: Item) -> bool:
    if isinstance(item, Weapon):
        return item.rank > hero.weapon.rank
    try:
        bags.stow(hero.pack, item)
    except tw.Refused:
        return False
    return True
