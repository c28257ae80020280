"""The course of a run: who is in it, which floor it is on, and how it ends. These hooks run on the server alone."""

from typing import NamedTuple

import tickwire as tw

from . import battle
from .boss import AshKing
from .digging import CAMP, THRONE_DEPTH, dig, floor_name
from .encounters import Brazier, Lair, Stairs, furnish
from .floors import Floor
from .heroes import Calling, Hero
from .items import Arm, Bag, Cloth, Potion, Weapon
from .loot import Ember, Loot, new_serial
from .monsters import Bat, Brute, Cultist, Droplet, Hex, Monster, Skeleton, Slime
from .quest import BackToCamp, Pause, Phase, Quest, Say, printable
from .shots import Shot

SEATS = 4
MAX_NAME = 12
WAIT_FOR_ABSENT_S = 20
MAX_KEEPSAKES = 32


class Keepsake(NamedTuple):
    """What a hero had when its player left."""

    calling: Calling
    weapon: Weapon
    pack: Bag
    health: int
    kills: int


class Emberdeep(
    tw.Game,
    actors=[
        *(Quest, Hero, Shot, Loot, Ember, Lair, Brazier, Stairs),
        *(Hex, Slime, Droplet, Bat, Skeleton, Cultist, Brute, AshKing),
    ],
    messages=[Say, Pause, BackToCamp],
    max_players=SEATS,
    version="1",
):
    def __init__(self) -> None:
        self.keepsakes: dict[str, Keepsake] = {}

    @classmethod
    def load_map(cls, name: str) -> Floor:
        return dig(name or CAMP)

    @property
    def quest(self) -> Quest:
        return self.world.one(Quest)

    # Floors

    def on_start(self) -> None:
        if self.world.map.depth == 0:
            self.world.spawn(Quest())
        furnish(self.world)
        for hero in self.world.all(Hero):
            hero.position, hero.revival = self.place_for(hero.seat), 0
            hero.net.teleport()
            hero.heal(0.35)

    def descend(self) -> None:
        self.quest.phase = Phase.DELVING
        name = floor_name(self.world.map.depth + 1, self.world.random.getrandbits(32))
        self.change_map(name, keep=[self.quest, *self.world.all(Hero)])

    def place_for(self, seat: int) -> tw.Vec2:
        floor: Floor = self.world.map
        return floor.entrance + tw.Vec2(1.6 * seat - 2.4, 1.2 if seat in (1, 2) else 0.2)

    def on_restore(self) -> None:
        self.world.paused, self.quest.paused_by = self.quest.phase is Phase.DELVING, ""
        self.world.after(WAIT_FOR_ABSENT_S, self.dismiss_the_absent)

    def dismiss_the_absent(self) -> None:
        for player in self.world.players:
            if not player.connected:
                self.dismiss(player)

    # Players

    def on_join(self, player: tw.Player) -> None:
        if player.pawn:  # It has come down the stairs with them.
            return
        if len(self.world.all(Hero)) == SEATS:  # Those who are absent from a saved game hold no seat against others.
            self.dismiss(next(other for other in self.world.players if other.pawn and not other.connected))
        party, dice = self.world.all(Hero), self.world.random
        wish = printable(player.name)[:MAX_NAME] or "Stranger"
        names = wish, *(f"{wish} {n}" for n in range(2, SEATS + 1))
        player.name = next(name for name in names if all(hero.name != name for hero in party))
        seat = min(set(range(SEATS)) - {hero.seat for hero in party})
        beside = next((hero.position for hero in party if self.world.map.depth), self.place_for(seat))
        hero = self.world.spawn(Hero(seat=seat, position=beside, mercy_s=3.0), owner=player)
        if kept := self.keepsakes.pop(player.name, None):
            hero.calling, hero.weapon, pack, hero.health, hero.kills = kept
            hero.carry(pack)
        else:
            hero.weapon = Weapon(new_serial(dice), Arm.BOW, rank=self.world.map.depth // 2)
            hero.carry(Bag(0, Cloth.PACK, (Potion(new_serial(dice)),)))
            hero.train_as(list(Calling)[seat])
        self.quest.tell(f"{player.name} {'is back' if kept else 'has joined'}")

    def on_leave(self, player: tw.Player) -> None:
        self.retire_hero(player)

    def dismiss(self, player: tw.Player) -> None:
        self.retire_hero(player)
        player.kick("the party has gone on")

    def retire_hero(self, player: tw.Player) -> None:
        if isinstance(hero := player.pawn, Hero):
            self.keepsakes[player.name] = Keepsake(hero.calling, hero.weapon, hero.pack, hero.health, hero.kills)
            self.keepsakes = dict(list(self.keepsakes.items())[-MAX_KEEPSAKES:])
            self.world.despawn(hero)
            self.quest.tell(f"{player.name} has left")

    @tw.on_message(Say)
    def say(self, player: tw.Player, message: Say) -> None:
        if isinstance(hero := player.pawn, Hero) and (text := printable(message.text)):
            self.quest.tell(f"{player.name}: {text}", hero.seat)

    @tw.on_message(Pause)
    def pause(self, player: tw.Player, message: Pause) -> None:
        if self.quest.phase is Phase.DELVING:
            self.world.paused, self.quest.paused_by = message.paused, player.name

    @tw.on_message(BackToCamp)
    def back_to_camp(self, player: tw.Player, message: BackToCamp) -> None:
        if self.quest.phase in (Phase.WON, Phase.LOST):
            self.keepsakes.clear()
            self.change_map(CAMP)

    # A tick

    def on_tick(self, dt: float) -> None:
        party = self.world.all(Hero)
        present = [hero for hero in party if not hero.is_away]
        standing = [hero for hero in present if not hero.is_down]
        match self.quest.phase:
            case Phase.LOBBY if present and all(hero.ready for hero in present):
                self.descend()
            case Phase.DELVING if party and all(hero.is_down for hero in party):
                self.quest.phase = Phase.LOST
            case Phase.DELVING if standing:
                self.delve(standing, dt)

    def delve(self, heroes: list[Hero], dt: float) -> None:
        world = self.world
        self.quest.elapsed_s += dt
        battle.bury_the_slain(world)
        battle.move_monsters(world, heroes, dt)
        battle.gather_embers(world, heroes)
        battle.revive_the_fallen(world, heroes, dt)
        for lair in world.all(Lair):
            lair.tend(heroes)
        for brazier in world.all(Brazier):
            brazier.tend(heroes)
        for stairs in world.all(Stairs):
            stairs.tend(heroes, dt)
            if stairs.descent == 1:
                self.descend()
                return
        if world.map.depth == THRONE_DEPTH and not world.all(Lair) and not world.all(AshKing):
            self.quest.phase = Phase.WON
            world.despawn_many([*world.all(Monster), *world.all(Hex)])
