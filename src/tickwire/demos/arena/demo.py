"""Puts the arena together: the server, the bots, the player, and the switches."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.arena.bot import Bot
from tickwire.demos.arena.game import Arena, Controls, Ship
from tickwire.demos.kit import Demo, Options

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.arena.view import View

DEFAULT_BOTS = 5


class ArenaDemo(Demo):
    title = "tickwire arena"

    def __init__(self, options: Options, *urls: str, **server_options: Any) -> None:
        super().__init__(Arena(), options, *urls, **server_options)
        self.you = self.connect("you")
        for number in range(DEFAULT_BOTS if options.bots is None else options.bots):
            self.connect(f"bot {number + 1}")
        # With no window, a bot flies for the player too.
        self._bots = {c: Bot(seed) for seed, c in enumerate(self.clients) if c is not self.you or not options.windowed}
        if options.windowed or options.screenshot:
            self._view.listen()

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.arena.view import View

        return View(self.you, self.server.service(tw.Prediction), self.options.network or "perfect")

    def frame(self, dt: float) -> None:
        if not self.resting:
            for client, bot in self._bots.items():
                client.controls = bot.controls(client.world, dt)

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.handle(events)

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface)

    def rest(self) -> None:
        super().rest()
        for client in self.clients:
            client.controls = Controls()

    def figures(self) -> dict[str, Any]:
        predicted = [client.stats.services["prediction"] for client in self.clients]
        return {
            "kills": sum(ship.score for ship in self.server.world.all(Ship)),
            **{name: sum(figures[name] for figures in predicted) for name in ("corrections", "matched_spawns")},
        }
