"""Puts a crowd together: the server, the player, and bots who wander."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.crowd.game import OUTER_RADIUS, Campus, Controls, Lookout, Whirl
from tickwire.demos.crowd.tracks import read_tracks
from tickwire.demos.kit import Demo, Options

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.crowd.view import View

DEFAULT_BOTS = 7
DEFAULT_ACTORS, MAX_ACTORS = 10_000, 100_000


class CrowdDemo(Demo):
    title = "tickwire crowd"
    size = (1280, 700)

    def __init__(self, options: Options, actors: int | None = None, tracks: Path | None = None) -> None:
        if actors is not None and tracks is not None:
            raise tw.ConfigError("--tracks decides who walks, so leave out --actors")
        if actors is not None and not 1 <= actors <= MAX_ACTORS:
            raise tw.ConfigError(f"--actors must be from 1 to {MAX_ACTORS:,}, not {actors}")
        self.crowd = Campus(read_tracks(tracks)) if tracks else Whirl(actors or DEFAULT_ACTORS)
        super().__init__(self.crowd, options)
        self.you = self.connect("you")
        for number in range(DEFAULT_BOTS if options.bots is None else options.bots):
            self.connect(f"bot {number + 1}")
        # With no window, a bot wanders for the player too.
        self._bots = self.clients[1:] if options.windowed else self.clients

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.crowd.view import View

        return View(self.server, self.you, self.options.network or "perfect")

    def frame(self, dt: float) -> None:
        for client in self._bots if isinstance(self.crowd, Whirl) and not self.resting else ():
            if (lookout := client.world.mine(Lookout)) is not None:
                # Against the stream, so that many walkers come into sight and leave it.
                client.controls = Controls(move=(lookout.position.rotated(-1.58) / OUTER_RADIUS / 3).clamped(1))

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.steer()

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface)

    def rest(self) -> None:
        super().rest()
        self.crowd.walking = False
        for client in self.clients if isinstance(self.crowd, Whirl) else ():
            client.controls = Controls()

    def figures(self) -> dict[str, Any]:
        seen = [len(client.world.columns(self.crowd.walker)) for client in self.clients]
        figures = {
            "actors": len(self.server.world.columns(self.crowd.walker)),
            "actors_per_client": round(sum(seen) / len(seen)),
        }
        return figures | ({"pedestrians": self.crowd.arrivals} if isinstance(self.crowd, Campus) else {})
