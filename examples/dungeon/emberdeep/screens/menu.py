"""The screens before a game: the title, games nearby, and the code."""

import functools
from collections.abc import Callable

import pygame

import tickwire as tw

from ..art import patterns
from ..art.figures import draw_hearth
from ..art.palette import BLOOD, FADED, GOLD, PAPER, SEATS, mix
from ..art.sprites import sprite
from ..art.stage import Stage
from ..connection import Connection, Gateway
from ..rules.digging import CAMP, dig
from ..rules.encounters import Flame
from ..rules.game import MAX_NAME, Emberdeep
from ..rules.heroes import Calling
from .joining import Joining
from .screen import Screen
from .ui import HEIGHT, MIDDLE, Ui, box

COLUMN = 330  # The middle of the buttons.


class Title(Screen):
    def __init__(self, gateway: Gateway, screen: pygame.Surface) -> None:
        self.gateway, self.stage, self.notice = gateway, Stage(screen, dig(CAMP)), ""

    def frame(self, ui: Ui) -> Screen | None:
        profile = self.gateway.profile
        self.draw_backdrop(ui, "Your name")
        profile.name = ui.entry(profile.name, box(COLUMN, 290), MAX_NAME)
        if ui.button("Continue", box(COLUMN, 370), enabled=profile.save_file.exists()):
            return self.enter(self.gateway.host)
        if ui.button("Host a new game", box(COLUMN, 426)):
            profile.set_aside_save()
            return self.enter(self.gateway.host)
        if ui.button("Games nearby", box(COLUMN, 482)):
            return Nearby(self)
        if ui.button("Enter a code", box(COLUMN, 538)):
            return CodeEntry(self)
        return None if ui.button("Quit", box(COLUMN, 594)) else self

    def draw_backdrop(self, ui: Ui, caption: str) -> None:
        stage, fire = self.stage, self.stage.floor.entrance
        stage.begin(fire - (4.5, 2.2), ui.dt)
        draw_hearth(stage, fire, Flame.LIT)
        for seat, (calling, colour) in enumerate(zip(Calling, SEATS, strict=True)):
            stage.stand(sprite(patterns.HEROES[calling], colour), fire + tw.Vec2.from_angle(2.9 + 1.2 * seat, 1.9))
        stage.finish()
        ui.heading("Emberdeep", 84, scale=8)
        ui.text("Light the braziers. Find the stairs. Fell the Ash King.", (MIDDLE, 160), 28, GOLD)
        ui.panel(box(COLUMN, 432, 388, 420), opacity=0.7)
        ui.text(caption, (COLUMN, 248), 22, FADED)
        ui.text(self.notice, (MIDDLE, HEIGHT - 52), 28, mix(BLOOD, PAPER, 0.4))

    def enter(self, connect: Callable[[], Connection], back: Screen | None = None) -> Screen:
        """Start to connect. If that fails, or when the game is over, the player comes back with the reason."""

        def leave(notice: str) -> Screen:
            self.notice = notice[:1].upper() + notice[1:]
            return back or self

        self.notice = ""
        try:
            return Joining(connect(), leave)
        except (tw.TickwireError, OSError) as error:
            return leave(str(error))


class Nearby(Screen):
    ROWS = 5

    def __init__(self, title: Title) -> None:
        self.title, self.discovery = title, tw.Discovery(Emberdeep)

    def frame(self, ui: Ui) -> Screen:
        games = self.discovery.update()[: self.ROWS]
        self.title.draw_backdrop(ui, "Games on this network" if games else "Looking for games on this network...")
        for row, game in enumerate(games):
            # A full game is on offer too, since one of its seats may be this player's own.
            area, status = box(COLUMN, 290 + 58 * row), game.status
            if ui.button(f"{status.name[:22]}   {status.players}/{status.max_players}", area, game.reason is None):
                self.close()
                return self.title.enter(functools.partial(self.title.gateway.join, game.url))
            if game.reason and area.collidepoint(ui.mouse):
                self.title.notice = game.reason
        if ui.button("Back", box(COLUMN, 594)) or pygame.K_ESCAPE in ui.pressed:
            self.close()
            return self.title
        return self

    def close(self) -> None:
        self.discovery.close()


class CodeEntry(Screen):
    def __init__(self, title: Title) -> None:
        self.title, self.code = title, ""

    def frame(self, ui: Ui) -> Screen:
        self.title.draw_backdrop(ui, "The code on your friend's screen")
        self.code = ui.entry(self.code, box(COLUMN, 302, height=72), max_length=10, size=52).upper()
        if ui.button("Join", box(COLUMN, 382), enabled=bool(self.code)) or pygame.K_RETURN in ui.pressed:
            return self.title.enter(functools.partial(self.title.gateway.join_by_code, self.code), back=self)
        return self.title if ui.button("Back", box(COLUMN, 594)) or pygame.K_ESCAPE in ui.pressed else self
