"""Draws a client's world in each frame, and adds what makes a hit feel like one.

Every handler has `drawn=True`, so it runs when the picture shows its cause: at once for the player's own hero and
shots, which are predicted, and a little after the news has arrived for everything else.
"""

import math
from collections import deque
from typing import NamedTuple

import pygame

import tickwire as tw

from ..rules.boss import AshKing
from ..rules.encounters import Brazier, Flame, Stairs
from ..rules.heroes import Hero
from ..rules.items import HANDLING
from ..rules.loot import Ember, Loot
from ..rules.monsters import Hex, Monster
from ..rules.shots import Shot
from . import figures
from .palette import BLOOD, CURSE, FIRE, GOLD, LEAF, PAPER, SEATS, Colour, shade
from .particles import scatter
from .sounds import Sound
from .sprites import colour_of, lettering
from .stage import Stage

FLASH_S, NUMBER_S = 0.08, 0.7


class Number(NamedTuple):
    image: pygame.Surface
    place: tw.Vec2
    since_s: float


class Scene:
    def __init__(self, screen: pygame.Surface, client: tw.Client) -> None:
        self.screen, self.client, self.world = screen, client, client.world
        self.enter_floor()
        client.on(tw.MapLoaded, lambda event: self.enter_floor())
        client.on(tw.Spawned, self.on_spawned, drawn=True)
        client.on(tw.Despawned, self.on_despawned, drawn=True)
        client.on_change(Shot, "struck", self.on_struck, drawn=True)
        client.on_change(Monster, "health", self.on_monster_hurt, drawn=True)
        client.on_change(Hero, "health", self.on_hero_health, drawn=True)
        client.on_change(Hero, "dashing", self.on_dash, drawn=True)
        client.on_change(Brazier, "flame", self.on_flame, drawn=True)

    def enter_floor(self) -> None:
        self.stage = Stage(self.screen, self.world.map)
        self.focus: tw.Vec2 = self.world.map.entrance
        self.shake = 0.0
        self.numbers: deque[Number] = deque(maxlen=40)
        self.last_places: dict[int, tw.Vec2] = {}
        self.dashing: set[int] = set()
        self.spawned_at_s: dict[int, float] = {}
        self.hit_at_s: dict[int, float] = {}

    # A frame

    def draw(self, focus: tw.Vec2, dt: float) -> None:
        stage, world = self.stage, self.world
        self.focus = self.focus.lerp(focus, 1 - math.exp(-9 * dt))
        self.shake *= math.exp(-10 * dt)
        stage.begin(self.focus + scatter(self.shake), dt)
        if world.map.depth == 0:
            figures.draw_hearth(stage, world.map.entrance, Flame.LIT)
        for stairs in world.drawn(Stairs):
            figures.draw_stairs(stage, stairs)
        for brazier in world.drawn(Brazier):
            figures.draw_brazier(stage, brazier)
        for loot in world.drawn(Loot):
            figures.draw_loot(stage, loot)
        for ember in world.drawn(Ember):
            figures.draw_ember(stage, ember)
        for monster in world.drawn(Monster):
            age_s = stage.time_s - self.spawned_at_s.get(monster.id, 0)
            figures.draw_monster(stage, monster, age_s, self.is_flashing(monster))
        self.draw_heroes()
        for shot in world.drawn(Shot):
            figures.draw_shot(stage, shot, self.colour_of_shot(shot))
        for hex in world.drawn(Hex):
            figures.draw_hex(stage, hex)
        for image, place, since_s in self.numbers:
            if (age_s := stage.time_s - since_s) < NUMBER_S:
                stage.shine(image, place - (0, 0.7 + math.sqrt(age_s)))
        stage.finish()

    def draw_heroes(self) -> None:
        heroes = self.world.drawn(Hero)
        for hero in heroes:
            is_moving = hero.position.distance_to(self.last_places.get(hero.id, hero.position)) > 0.5 * self.stage.dt
            figures.draw_hero(self.stage, hero, is_moving, self.is_flashing(hero))
            if hero.id in self.dashing:
                self.stage.particles.trail(hero.position + figures.CHEST, SEATS[hero.seat], 200, self.stage.dt, 16)
        self.last_places = {hero.id: hero.position for hero in heroes}

    def is_flashing(self, actor: tw.Actor) -> bool:
        return self.stage.time_s - self.hit_at_s.get(actor.id, -math.inf) < FLASH_S

    def colour_of_shot(self, shot: Shot) -> Colour:
        return next((SEATS[hero.seat] for hero in self.world.all(Hero) if hero.owner is shot.owner), PAPER)

    # What happens

    def on_spawned(self, event: tw.Spawned) -> None:
        match actor := event.actor.smoothed:
            case Shot() if actor.owner is self.client.player:
                Sound.SHOOT.play()
            case Monster():
                self.spawned_at_s[actor.id] = self.stage.time_s
                if isinstance(actor, AshKing):
                    self.boom(actor.position, FIRE, Sound.ROAR)

    def on_despawned(self, event: tw.Despawned) -> None:
        if not event.ended:  # It has only gone away, as everything does with its floor.
            return
        particles = self.stage.particles
        match actor := event.actor.smoothed:
            case Shot():
                particles.burst(actor.position + figures.CHEST, self.colour_of_shot(actor), 5, speed=5, size=5)
                if blast := HANDLING[actor.arm].blast:
                    particles.ring(actor.position, self.colour_of_shot(actor), blast)
            case Hex():
                particles.burst(actor.position, CURSE, 4, speed=3, size=5)
            case AshKing():
                particles.burst(actor.position, GOLD, 300, speed=30, size=18)
                self.boom(actor.position, FIRE, Sound.ROAR)
            case Monster():
                tint = figures.look_of(actor).tint
                particles.burst(actor.position, tint, int(50 * actor.RADIUS), speed=9, size=10)
                for _ in range(int(60 * actor.RADIUS)):
                    self.stage.stain(actor.position + scatter(2 * actor.RADIUS), shade(tint, 0.6))
                self.sound(Sound.KILL, actor.position, shake=0.2 * actor.RADIUS)
            case Loot():
                particles.burst(actor.position, colour_of(actor.item), 16, speed=6)
                self.sound(Sound.LOOT, actor.position)

    def on_struck(self, shot: Shot, old: tuple[int, ...]) -> None:
        for monster_id in set(shot.struck) - set(old):
            self.hit_at_s[monster_id] = self.stage.time_s
            self.sound(Sound.HIT, shot.smoothed.position)

    def on_monster_hurt(self, monster: Monster, old: int) -> None:
        overhead = monster.smoothed.position + scatter(monster.RADIUS) - (0, 1.5 * monster.RADIUS - 0.4)
        self.show_number(f"{old - monster.health}", overhead, PAPER)

    def on_hero_health(self, hero: Hero, old: int) -> None:
        place = hero.smoothed.position
        if self.world.map.depth == 0:  # Another calling has been chosen.
            return
        self.show_number(f"{hero.health - old:+}", place, LEAF if hero.health > old else BLOOD)
        self.stage.particles.burst(place, LEAF if hero.health > old else BLOOD, 14, speed=6)
        if hero.health < old:
            self.hit_at_s[hero.id] = self.stage.time_s
            if hero.owner is self.client.player:
                self.sound(Sound.HURT, place, shake=0.4)

    def on_dash(self, hero: Hero, old: bool) -> None:
        if hero.dashing:
            self.dashing.add(hero.id)
            self.sound(Sound.DASH, hero.smoothed.position)
        else:
            self.dashing.discard(hero.id)

    def on_flame(self, brazier: Brazier, old: Flame) -> None:
        self.boom(brazier.position, FIRE if brazier.flame is Flame.LIT else CURSE, Sound.FLAME)

    def boom(self, place: tw.Vec2, colour: Colour, sound: Sound) -> None:
        self.stage.particles.ring(place, colour, 5)
        self.sound(sound, place, shake=0.4)

    def sound(self, sound: Sound, place: tw.Vec2, shake: float = 0.0) -> None:
        if self.stage.shows(place):
            sound.play()
            self.shake = max(self.shake, shake)

    def show_number(self, text: str, place: tw.Vec2, colour: Colour) -> None:
        self.numbers.append(Number(lettering(text, 26, colour), place, self.stage.time_s))
