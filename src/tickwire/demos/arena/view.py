"""Draws the arena as one client sees it, and reads that player's keys."""

from __future__ import annotations

import itertools
from collections import deque

import tickwire as tw
from tickwire.demos.arena.game import HALF_HEIGHT, HALF_WIDTH, LASER_TICKS, SHIP_RADIUS, Controls, Rocket, Ship
from tickwire.demos.kit import window
from tickwire.demos.kit.window import colour_of, label, panel, pygame
from tickwire.prediction import PredictionServer

SCALE = 20
BEAM_S, EXPLOSION_S = 0.25, 0.6
NETWORKS = ("4g", "3g", "bad", "awful", "satellite", "perfect")
HULL = ((1.2, 0.0), (-0.8, 0.8), (-0.4, 0.0), (-0.8, -0.8))


class View:
    def __init__(self, client: tw.Client, server: PredictionServer, network: str) -> None:
        self._client, self._prediction = client, client.service(tw.Prediction)
        self._switches = {
            pygame.K_1: ("prediction", self._prediction, "predicting"),
            pygame.K_2: ("interpolation", self._prediction, "interpolating"),
            pygame.K_3: ("lag compensation", server, "rewinding"),
        }
        self._network, self._networks = network.rpartition("/")[2], itertools.cycle(NETWORKS)
        self._centre = tw.Vec2()
        self._beams: deque[tuple[float, Ship, float, bool]] = deque(maxlen=64)
        self._explosions: deque[tuple[float, tw.Vec2, float]] = deque(maxlen=64)

    def listen(self) -> None:
        """Start each effect when the picture gets there."""
        self._client.on(Ship.beam, self._add_beam, drawn=True)
        self._client.on_change(Ship, "cooldown", self._add_own_beam, drawn=True)
        self._client.on(Ship.explode, lambda ship, position: self._add_explosion(position, 1.0), drawn=True)
        self._client.on(tw.Despawned, self._add_impact, drawn=True)

    def _add_beam(self, ship: Ship, length: float, hit: bool) -> None:
        if ship.owner is not self._client.player:
            self._beams.append((self._client.server_time_s, ship, length, hit))

    def _add_own_beam(self, ship: Ship, old_cooldown: int) -> None:
        """The call would take a round trip, but the cooldown is predicted. A correction moves it only a little."""
        if old_cooldown + LASER_TICKS / 2 < ship.cooldown <= LASER_TICKS:
            length, victim = ship.trace_laser(ship.world.drawn(Ship))
            self._beams.append((self._client.server_time_s, ship, length, victim is not None))

    def _add_impact(self, event: tw.Despawned) -> None:
        if event.ended and isinstance(event.actor, Rocket):
            self._add_explosion(event.actor.position, 0.25)

    def _add_explosion(self, position: tw.Vec2, size: float) -> None:
        self._explosions.append((self._client.server_time_s, position, size))

    def handle(self, events: list[pygame.event.Event]) -> None:
        for event in events:
            if event.type == pygame.KEYDOWN and event.key in self._switches:
                _, half, name = self._switches[event.key]
                setattr(half, name, not getattr(half, name))
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_n:
                self._network = next(self._networks)
                self._client.network = tw.Network.named(self._network)
        if (ship := self._client.world.mine(Ship)) is not None:
            keys, (left, _, right) = pygame.key.get_pressed(), pygame.mouse.get_pressed()
            x, y = window.steering()
            aim = (tw.Vec2(pygame.mouse.get_pos()) - self._point(ship.position)).angle()
            self._client.controls = Controls(move=(x, y), aim=aim, laser=left, rocket=right or keys[pygame.K_SPACE])

    def _point(self, position: tw.Vec2) -> tw.Vec2:
        return self._centre + position * SCALE

    def _hull(self, position: tw.Vec2, heading: float) -> list[tw.Vec2]:
        return [self._point(position + tw.Vec2(corner).rotated(heading) * SHIP_RADIUS) for corner in HULL]

    def draw(self, surface: pygame.Surface) -> None:
        self._centre = tw.Vec2(surface.get_rect().center)
        surface.fill(window.BACKGROUND)
        for x, y in itertools.product(range(-int(HALF_WIDTH), 28, 3), range(-int(HALF_HEIGHT) + 1, 17, 3)):
            pygame.draw.circle(surface, window.GRID, self._point(tw.Vec2(x, y)), 2)
        self._draw_effects(surface)
        world = self._client.world
        for rocket in world.drawn(Rocket):
            tip, colour = rocket.position, colour_of(rocket.owner.id if rocket.owner else 0)
            pygame.draw.aaline(surface, colour, self._point(tip), self._point(tip - tw.Vec2.from_angle(rocket.heading)))
            pygame.draw.aacircle(surface, colour, self._point(tip), 4)
        for ship in world.drawn(Ship):
            self._draw_ship(surface, ship)
        self._draw_panels(surface)

    def _draw_effects(self, surface: pygame.Surface) -> None:
        now = self._client.server_time_s
        for began, ship, length, hit in self._beams:
            if (age := (now - began) / BEAM_S) < 1:
                start = ship.smoothed.position
                end = start + tw.Vec2.from_angle(ship.smoothed.heading, length)
                colour = pygame.Color(window.ACCENT if hit else window.DIM).lerp(window.BACKGROUND, age)
                pygame.draw.line(surface, colour, self._point(start), self._point(end), 3 if hit else 1)
        for began, position, size in self._explosions:
            if (age := (now - began) / EXPLOSION_S) < 1:
                colour = pygame.Color(window.BAD).lerp(window.BACKGROUND, age)
                pygame.draw.aacircle(surface, colour, self._point(position), (10 + 60 * age) * size, 3)

    def _draw_ship(self, surface: pygame.Surface, ship: Ship) -> None:
        colour = colour_of(ship.owner.id if ship.owner else 0)
        if ship.role is tw.Role.AUTONOMOUS:
            ghost = [self._prediction.confirmed(ship, name) for name in ("position", "heading")]
            pygame.draw.aalines(surface, window.DIM, True, self._hull(*ghost))
        pygame.draw.polygon(surface, colour, self._hull(ship.position, ship.heading))
        pygame.draw.aalines(surface, colour, True, self._hull(ship.position, ship.heading))
        x, y = self._point(ship.position)
        pygame.draw.rect(surface, window.GRID, (x - 18, y - 32, 36, 4))
        pygame.draw.rect(
            surface, window.GOOD if ship.health > 35 else window.BAD, (x - 18, y - 32, 0.36 * ship.health, 4)
        )
        name = label(ship.name, colour, 18)
        surface.blit(name, name.get_rect(midbottom=(x, y - 35)))

    def _draw_panels(self, surface: pygame.Surface) -> None:
        stats = self._client.stats
        predicted = stats.services["prediction"]
        switches = [
            (f"{key}  {title}: on", window.GOOD) if getattr(half, name) else (f"{key}  {title}: off", window.BAD)
            for key, (title, half, name) in enumerate(self._switches.values(), 1)
        ]
        panel(surface, [*switches, f"N  network: {self._network}"])
        link = f"round trip {stats.rtt_ms:.0f} ms, loss {stats.loss:.0%}, {predicted['corrections']} corrections"
        times = f"predicting {predicted['lead_ms']:.0f} ms ahead, drawing others {predicted['delay_ms']:.0f} ms behind"
        panel(surface, [link, times, ("the outline is where the server last had you", window.DIM)], "bottomleft")
        panel(surface, [("WASD fly, left button laser, right button rocket", window.DIM)], "bottomright")
        best = sorted(self._client.world.all(Ship), key=lambda ship: -ship.score)[:8]
        panel(surface, [(f"{s.score}  {s.name}", colour_of(s.owner.id if s.owner else 0)) for s in best], "topright")
