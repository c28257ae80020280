"""What lies over the scene in a fight: the party's health, the map, the goal, and what is at hand."""

import math

import pygame

import tickwire as tw

from ..art import patterns
from ..art.figures import meter
from ..art.palette import BLOOD, CURSE, EDGE, FADED, FIRE, FROST, GOLD, INK, LEAF, PAPER, SEATS, mix
from ..art.scene import Scene
from ..art.sprites import colour_of, icon, sprite
from ..rules import bags
from ..rules.boss import AshKing
from ..rules.digging import TITLES
from ..rules.encounters import Brazier, Flame, Stairs
from ..rules.heroes import Hero
from ..rules.items import Potion, describe
from ..rules.loot import Loot
from ..rules.quest import Quest
from .ui import HEIGHT, MIDDLE, WIDTH, Ui, box

MAP_SCALE = 3
FLAMES = {Flame.COLD: FROST, Flame.KINDLING: CURSE, Flame.LIT: FIRE}


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


class Hud:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.world = scene, scene.world
        self.refusal, self.refusal_s = "", 0.0

    def report(self, reply: tw.Reply[None]) -> None:
        """If the server refuses a request, show its words."""

        def on_done(reply: tw.Reply[None]) -> None:
            if isinstance(error := reply.exception(), tw.Refused):
                self.refusal, self.refusal_s = str(error), 2.0

        reply.add_done_callback(on_done)

    def show_refusal(self, ui: Ui) -> None:
        self.refusal_s -= ui.dt
        if self.refusal_s > 0:
            ui.text(self.refusal, (MIDDLE, HEIGHT - 116), 28, mix(BLOOD, PAPER, 0.4))

    def show(self, ui: Ui, hero: Hero, at_hand: Loot | None) -> None:
        self.show_party(ui)
        self.show_map(ui)
        self.show_goal(ui, hero)
        self.show_belt(ui, hero)
        if at_hand and not hero.is_down:
            self.show_label(ui, at_hand)
        if hero.is_down:
            ui.text("You are down. A friend can raise you by standing near.", (MIDDLE, 150), 30, GOLD)
        if self.scene.stage.time_s < 2.5 and not self.world.paused:
            ui.dim(max(1 - 2 * self.scene.stage.time_s, 0))
            ui.heading(TITLES[self.world.map.depth], 190)

    def show_party(self, ui: Ui) -> None:
        for row, hero in enumerate(sorted(self.world.all(Hero), key=lambda hero: hero.seat)):
            y, colour = 34 + 46 * row, SEATS[hero.seat]
            ui.image(sprite(patterns.GRAVE if hero.is_down else patterns.HEROES[hero.calling], colour, 2), (32, y))
            ui.text(hero.name, (54, y - 10), 22, FADED if hero.is_away else colour, "midleft")
            ui.text(str(hero.health), (214, y - 10), 20, anchor="midright")
            ui.image(meter(hero.health / hero.max_health, BLOOD, (160, 14)), (54, y + 8), "midleft")

    def show_map(self, ui: Ui) -> None:
        world, area = self.world, pygame.Rect(WIDTH - 216, 14, 202, 112)
        ui.panel(area, opacity=0.7)
        xs, ys = zip(*world.map.ground, strict=True)
        corner = tw.Vec2(area.center) - tw.Vec2(min(xs) + max(xs) + 1, min(ys) + max(ys) + 1) * MAP_SCALE / 2
        for x, y in world.map.ground:
            ui.screen.fill(EDGE, (corner.x + x * MAP_SCALE, corner.y + y * MAP_SCALE, MAP_SCALE, MAP_SCALE))
        marks = [(each.position, FLAMES[each.flame], 5) for each in world.all(Brazier)]
        marks += [(each.position, GOLD if each.is_open else INK, 5) for each in world.all(Stairs)]
        marks += [(each.position, SEATS[each.seat], 3) for each in world.drawn(Hero)]
        for place, colour, radius in marks:
            pygame.draw.circle(ui.screen, colour, corner + place * MAP_SCALE, radius)
        stats = self.scene.client.stats
        caption = f"Floor {world.map.depth}    {clock(world.one(Quest).elapsed_s)}    {stats.rtt_ms:.0f} ms"
        ui.text(caption, (area.centerx, area.bottom + 14), 20, FADED)

    def show_goal(self, ui: Ui, hero: Hero) -> None:
        braziers = self.world.all(Brazier)
        unlit = [each for each in braziers if each.flame is not Flame.LIT]
        if kings := self.world.drawn(AshKing):
            goal, places = "The Ash King", [kings[0].position]
            ui.image(meter(kings[0].health / kings[0].max_health, FIRE, (520, 20)), (MIDDLE, 56))
        elif kindling := next((each for each in unlit if each.flame is Flame.KINDLING), None):
            goal, places = f"Defend the flame: wave {kindling.wave} of {kindling.waves}", [kindling.position]
        elif unlit:
            goal = f"Light the braziers: {len(braziers) - len(unlit)} of {len(braziers)}"
            places = [each.position for each in unlit]
        else:
            goal = "Gather on the stairs" if braziers else "Enter the throne room"
            places = [self.world.map.rooms[-1].middle]
        ui.text(goal, (MIDDLE, 30), 30, GOLD)
        here = hero.smoothed.position
        if not self.scene.stage.shows(target := min(places, key=here.distance_to), margin=-1) and not hero.is_down:
            ahead = (target - here).normalized()
            tip = self.scene.stage.to_screen(here + ahead * (2 + 0.08 * math.sin(ui.time_s * 6)))
            pygame.draw.polygon(ui.screen, GOLD, [tip, *(tip - ahead.rotated(turn) * 16 for turn in (-0.5, 0.5))])

    def show_belt(self, ui: Ui, hero: Hero) -> None:
        potions = sum(isinstance(item, Potion) for item, _ in bags.unpack(hero.pack))
        slots = {
            "Tab": (icon(hero.weapon), colour_of(hero.weapon)),
            "Space": (sprite(patterns.CHEVRONS, FROST, sideways=True), LEAF if hero.dash_charge == 1 else EDGE),
            f"Q  x{potions}": (sprite(patterns.POTION), BLOOD if potions else EDGE),
        }
        for n, (key, (image, edge)) in enumerate(slots.items()):
            area = box(WIDTH - 182 + 68 * n, HEIGHT - 60, 60, 60)
            ui.panel(area, edge, opacity=0.7)
            ui.image(image, area.center)
            ui.text(key, (area.centerx, area.bottom + 12), 20, FADED)
        if hero.dash_charge < 1:
            below = self.scene.stage.to_screen(hero.smoothed.position + tw.Vec2(0, 0.55))
            ui.image(meter(hero.dash_charge, FROST, (36, 7)), below)

    def show_label(self, ui: Ui, loot: Loot) -> None:
        name, use = describe(loot.item)
        x, y = self.scene.stage.to_screen(loot.position - (0, 1.9))
        ui.panel(box(x, y, 290, 56), colour_of(loot.item))
        ui.text(f"E   {name}", (x, y - 11), 26, colour_of(loot.item))
        ui.text(use, (x, y + 13), 21)
