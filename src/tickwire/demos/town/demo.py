"""Puts the town together: the server, the player, and bots who walk as players do."""

from __future__ import annotations

import random
from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.kit import Demo, Options
from tickwire.demos.town.cast import WHIRLWIND, Hero
from tickwire.demos.town.game import Town
from tickwire.demos.town.plan import STREETS
from tickwire.motion import Function, Pilot, skill

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.town.view import View

DEFAULT_BOTS = 2
BOT_WHIMS_PER_S = 0.8


def pilot_of(client: tw.Client) -> Pilot | None:
    hero = client.world.mine(Hero)
    return hero.pilot if hero else None


class TownDemo(Demo):
    title = "tickwire town"

    def __init__(self, options: Options, *urls: str, **server_options: Any) -> None:
        bots = DEFAULT_BOTS if options.bots is None else options.bots
        self.town = Town(players=1 + bots)
        super().__init__(self.town, options, *urls, **server_options)
        self.you = self.connect("you")
        for number in range(bots):
            self.connect(f"bot {number + 1}")
        # With no window, a bot walks for the player too.
        self._bots = self.clients[1:] if options.windowed else self.clients
        self._random = random.Random(0)

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.town.view import View

        return View(self.you, self.options.network or "perfect")

    def frame(self, dt: float) -> None:
        for client in self._bots:
            pilot = pilot_of(client)
            if pilot is None or self.resting or self._random.random() > BOT_WHIMS_PER_S * dt:
                continue
            if self._random.random() < 0.3:
                pilot.act(*self._random.choice([skill(WHIRLWIND), (Function.ATTACK, 0)]))
            else:
                pilot.steer(tw.Vec2(client.world.map.spot(self._random, STREETS)) - tw.Vec2(pilot.character.position))

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.handle(events)

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface)

    def rest(self) -> None:
        super().rest()
        self.town.rest()
        for pilot in filter(None, map(pilot_of, self.clients)):
            pilot.steer(None)

    def figures(self) -> dict[str, Any]:
        figures, tally = self.server.stats.services["movement"], self.town.tally
        return {
            **{name: figures[name] for name in ("characters", "reports", "cheats")},
            "messages": figures["news"],
            "blows": sum(tally[name] for name in ("attack", "combo", "mob_skill", "skill")),
            "emotions": tally["emotion"],
            "knock_backs": tally["knock_back"],
            "deaths": tally["death"],
        }
