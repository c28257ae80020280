"""Puts the arena together: the player, the bots and the window, and then a server for them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.arena.bot import Bot
from tickwire.demos.arena.game import Arena, Controls, Ship
from tickwire.demos.kit import Demo, Options
from tickwire.demos.kit.demo import Playable

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.arena.view import View
    from tickwire.prediction import PredictionServer

DEFAULT_BOTS = 5


class ArenaPlayers(Playable):
    """This program's side of an arena, wherever its server is."""

    title = "tickwire arena"

    def take_seats(self, name: str, default_bots: int, server: PredictionServer | None) -> None:
        options, self._prediction = self.options, server
        self.you = self.connect(name)
        for number in range(default_bots if options.bots is None else options.bots):
            self.connect(f"bot {number + 1}")
        # With no window, a bot flies for the player too.
        self._bots = {c: Bot(seed) for seed, c in enumerate(self.clients) if c is not self.you or not options.windowed}
        self._is_drawn = options.windowed or options.screenshot is not None
        if self._is_drawn:
            self._view.listen()

    @property
    def code(self) -> str | None:
        return self.you.code

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.arena.view import View

        return View(self.you, self._prediction, self.options.network or "perfect")

    def frame(self, dt: float) -> None:
        if self._is_drawn:
            self._view.frame()
        if not self.resting:
            for client, bot in self._bots.items():
                client.controls = bot.controls(client.world, dt)

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.handle(events)

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface, self.code)

    def rest(self) -> None:
        super().rest()
        for client in self.clients:
            client.controls = Controls()

    def figures(self) -> dict[str, Any]:
        predicted = [client.stats.services["prediction"] for client in self.clients]
        return {
            "kills": sum(ship.score for ship in self.you.world.all(Ship)),
            **{name: sum(figures[name] for figures in predicted) for name in ("corrections", "matched_spawns")},
        }


class ArenaDemo(ArenaPlayers, Demo):
    def __init__(self, game: Arena, options: Options, name: str, *urls: str) -> None:
        super().__init__(game, options, *urls)
        self.take_seats(name, DEFAULT_BOTS, self.server.service(tw.Prediction))
