"""Puts the race together: the server, the bots, the player, and the mode."""

from __future__ import annotations

import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.kit import Demo, Options
from tickwire.demos.racing.bot import Bot
from tickwire.demos.racing.game import MAX_CARS, Car, HostedRacing, Racing, Standing
from tickwire.physics import ErrorCorrection, Mode, PredictiveInterpolation, Resimulation, RigidBody, VehicleControls

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.racing.view import View

DEFAULT_BOTS = 5
MAX_TURN_S = 0.05
"""The most that the race goes on while the server and the clients each update once."""
MODES: dict[str, Mode] = {
    "correction": ErrorCorrection(),
    "interpolation": PredictiveInterpolation(),
    "resimulation": Resimulation(),
}


class RaceClock:
    """Goes into slow motion on a machine that cannot run the server and every client in real time.

    Otherwise each turn would have more ticks to catch up on than the last, until there were two frames a second.
    """

    def __init__(self) -> None:
        self._turn_at, self._real_turn_at = 0.0, time.perf_counter()

    def __call__(self) -> float:
        return self._turn_at + min(time.perf_counter() - self._real_turn_at, MAX_TURN_S)

    def begin_turn(self) -> None:
        self._turn_at, self._real_turn_at = self(), time.perf_counter()


class RacingDemo(Demo):
    title = "tickwire racing"

    def __init__(self, options: Options, mode: str, rate: float) -> None:
        bots = DEFAULT_BOTS if options.bots is None else options.bots
        if bots >= MAX_CARS:
            raise tw.ConfigError(f"--bots must be below {MAX_CARS} here, since each runs physics of its own")
        if not 1 <= rate <= 60:
            raise tw.ConfigError(f"--rate must be from 1 to 60, not {rate:g}")
        self.hosted, self.rate = mode == "hosted", rate
        self._clock, self._frame_at = RaceClock(), 0.0
        super().__init__((HostedRacing if self.hosted else Racing)(rate), options, clock=self._clock)
        self.mode = "resimulation" if self.hosted else mode
        """That of the player's client. The bots keep the default."""
        for number in range(bots):
            # All the clients share one processor, so a bot simulates other cars only if it may have to host them.
            self.connect(f"bot {number + 1}", options={"blind": not self.hosted}, clock=self._clock)
        self.you = self.connect("you", clock=self._clock)
        # With no window, a bot drives for the player too.
        driven = [client for client in self.clients if client is not self.you or not options.windowed]
        self._bots = {client: Bot(self.server.world.map, seed) for seed, client in enumerate(driven)}

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.racing.view import View

        return View(self)

    def update(self) -> None:
        self._clock.begin_turn()
        super().update()

    def frame(self, dt: float) -> None:
        now = self._clock()
        dt, self._frame_at = now - self._frame_at, now
        for body in self.you.world.all(RigidBody):
            body.mode = MODES[self.mode]
        if not self.resting:
            for client, bot in self._bots.items():
                if (car := client.world.mine(Car)) is not None:
                    client.controls = bot.controls(car.state, dt)
            if self.options.windowed or self.options.screenshot:
                self._view.advance(dt)

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.handle(events)

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface)

    def rest(self) -> None:
        super().rest()
        for client in self.clients:
            client.controls = VehicleControls(brake=1, handbrake=1)

    def converged(self) -> bool:
        """Each client's own simulation must have come to rest where the server has the body, too."""
        bodies = [body for client in self.clients for body in client.world.all(RigidBody)]
        return super().converged() and all(body.state.rests_at(body.authoritative_state) for body in bodies)

    def figures(self) -> dict[str, Any]:
        yours, server = self.you.stats.services["physics"], self.server.stats.services
        figures = {
            "mode": "hosted" if self.hosted else self.mode,
            "leader_metres": round(max((standing.metres for standing in self.server.world.all(Standing)), default=0)),
            "snaps": yours["snaps"],
            "replays": yours["replays"],
            "server_steps": server["physics"]["steps"],
        }
        return figures | dict(server.get("authority", {}))
