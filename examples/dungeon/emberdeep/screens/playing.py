"""The screen of a game, from its lobby to its end: it turns keys into controls, and picks what lies over the scene."""

from collections.abc import Callable

import pygame

import tickwire as tw

from ..art.figures import CHEST
from ..art.palette import GOLD
from ..art.scene import Scene
from ..connection import Connection
from ..rules.floors import Floor
from ..rules.heroes import ARMS_REACH, Controls, Hero
from ..rules.loot import Loot
from ..rules.quest import Pause, Phase, Quest
from . import overlays
from .chat import Chat
from .hud import Hud
from .inventory import Inventory
from .lobby import show_lobby
from .screen import Screen
from .ui import MIDDLE, Ui

MOVES = {
    (pygame.K_w, pygame.K_UP): (0, -1),
    (pygame.K_a, pygame.K_LEFT): (-1, 0),
    (pygame.K_s, pygame.K_DOWN): (0, 1),
    (pygame.K_d, pygame.K_RIGHT): (1, 0),
}


class Playing(Screen):
    def __init__(self, ui: Ui, connection: Connection, leave: Callable[[str], Screen | None]) -> None:
        self.connection, self.client, self.leave = connection, connection.client, leave
        self.scene = Scene(ui.screen, self.client)
        self.hud, self.chat = Hud(self.scene), Chat(self.client)
        self.inventory = Inventory(self.hud.report)

    def frame(self, ui: Ui) -> Screen | None:
        client = self.client
        if hero := client.mine(Hero):
            client.controls = self.read_controls(ui, hero)
        self.connection.update()
        wants_to_leave = self.show(ui)
        if not client.connected:
            ui.text("The link is down. Trying again...", (MIDDLE, 200), 32, GOLD)
        if wants_to_leave or client.reason:
            notice = client.reason or ""
            self.close()
            return self.leave(notice)
        return self

    def close(self) -> None:
        self.connection.close()

    def read_controls(self, ui: Ui, hero: Hero) -> Controls:
        aim = (ui.mouse - self.scene.stage.to_screen(hero.smoothed.position + CHEST)).angle()
        if self.chat.is_open or self.client.world.one(Quest).phase is Phase.LOBBY:
            return Controls(aim=aim)
        move = sum((tw.Vec2(way) for keys, way in MOVES.items() if ui.keys_held.intersection(keys)), tw.Vec2())
        shoot = pygame.BUTTON_LEFT in ui.buttons_held | ui.clicked and not self.inventory.is_open
        return Controls(move=move, aim=aim, shoot=shoot, dash=pygame.K_SPACE in ui.pressed)

    def show(self, ui: Ui) -> bool:
        """Returns whether the player asks to leave."""
        world, hero = self.client.world, self.client.mine(Hero)
        if hero is None:  # As it is for a moment between two runs.
            return False
        quest, wants_to_leave = world.one(Quest), False
        self.scene.draw(self.focus(hero), 0 if world.paused else ui.dt)
        if quest.phase is Phase.LOBBY:
            wants_to_leave = show_lobby(ui, self.connection, hero)
        elif quest.phase is Phase.DELVING:
            self.hud.show(ui, hero, self.loot_at_hand(hero))
            if not self.chat.is_open:
                self.read_keys(ui, hero)
            if self.inventory.is_open:
                self.inventory.show(ui, hero)
            elif world.paused:
                wants_to_leave = overlays.show_pause(ui, self.connection, quest)
        else:
            wants_to_leave = overlays.show_ending(ui, self.client, quest)
        self.hud.show_refusal(ui)
        self.chat.show(ui, quest)
        return wants_to_leave

    def focus(self, hero: Hero) -> tw.Vec2:
        """The camera follows the hero or, while that is down, a friend."""
        world = self.client.world
        floor: Floor = world.map
        if floor.depth == 0:
            return floor.entrance + tw.Vec2(0, 2.2)
        friends = (each for each in world.drawn(Hero) if hero.is_down and not (each.is_down or each.is_away))
        return self.scene.stage.framing(next(friends, hero.smoothed).position)

    def loot_at_hand(self, hero: Hero) -> Loot | None:
        near = [loot for loot in self.client.world.all(Loot) if loot.position.distance_to(hero.position) < ARMS_REACH]
        return min(near, key=lambda loot: loot.position.distance_to(hero.position), default=None)

    def read_keys(self, ui: Ui, hero: Hero) -> None:
        if pygame.K_TAB in ui.pressed or (pygame.K_ESCAPE in ui.pressed and self.inventory.is_open):
            self.inventory.toggle()
        elif pygame.K_ESCAPE in ui.pressed:
            self.client.send(Pause(not self.client.world.paused))
        if pygame.K_e in ui.pressed and (loot := self.loot_at_hand(hero)):
            self.hud.report(hero.pick_up(loot))
        if pygame.K_q in ui.pressed:
            self.hud.report(hero.drink())
