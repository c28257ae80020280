"""Draws the field: ships, rockets, and the light that they give off."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections import deque

import numpy as np

import tickwire as tw
from tickwire.demos.arena.game import HALF_HEIGHT, HALF_WIDTH, LASER_TICKS, SHIP_RADIUS, Rocket, Ship
from tickwire.demos.kit import window
from tickwire.demos.kit.window import Colour, colour_of, label, pygame

SCALE = 16
FIELD = pygame.Rect(0, 0, 2 * (HALF_WIDTH + SHIP_RADIUS) * SCALE, 2 * (HALF_HEIGHT + SHIP_RADIUS) * SCALE)
FIELD.midleft = 24, 350
BEAM_S, EXPLOSION_S, TRAIL_S = 0.3, 0.9, 0.45
MAX_TRAILS = 64
SPARKS = 26
HULL = (1.3, 0.0), (-0.8, 0.85), (-0.4, 0.0), (-0.8, -0.85)
FLOOR: Colour = (10, 13, 27)
WHITE: Colour = (255, 255, 255)
FIRE: Colour = (255, 150, 80)


def point_of(position: tw.Vec2) -> tw.Vec2:
    return tw.Vec2(FIELD.center) + position * SCALE


class Scene:
    def __init__(self, client: tw.Client) -> None:
        self._client = client
        self._beams: deque[tuple[float, Ship, float, bool]] = deque(maxlen=64)
        self._explosions: deque[tuple[float, tw.Vec2, float, Colour]] = deque(maxlen=64)
        self._trails: dict[int, deque[tuple[float, tw.Vec2]]] = {}

    def listen(self) -> None:
        """Start each effect when the picture gets there."""
        self._client.on(Ship.beam, self._add_beam, drawn=True)
        self._client.on_change(Ship, "cooldown", self._add_own_beam, drawn=True)
        self._client.on(Ship.explode, lambda ship, position: self._add_explosion(ship, position, 1.0), drawn=True)
        self._client.on(tw.Despawned, self._add_impact, drawn=True)

    def _add_beam(self, ship: Ship, length: float, hit: bool) -> None:
        if ship.owner is not self._client.player:
            self._beams.append((self._client.server_time_s, ship, length, hit))

    def _add_own_beam(self, ship: Ship, old_cooldown: int) -> None:
        """The call would take a round trip, but the cooldown is predicted. A correction moves it only a little."""
        if old_cooldown + LASER_TICKS / 2 < ship.cooldown:
            length, victim = ship.trace_laser(ship.world.drawn(Ship))
            self._beams.append((self._client.server_time_s, ship, length, victim is not None))

    def _add_impact(self, event: tw.Despawned) -> None:
        if event.ended and isinstance(event.actor, Rocket):
            self._add_explosion(event.actor, event.actor.position, 0.3)

    def _add_explosion(self, actor: tw.Actor, position: tw.Vec2, size: float) -> None:
        self._explosions.append((self._client.server_time_s, position, size, _colour(actor)))

    def draw(self, surface: pygame.Surface) -> None:
        world, now = self._client.world, self._client.server_time_s
        ships, rockets = world.drawn(Ship), world.drawn(Rocket)
        surface.blit(_backdrop(surface.size))
        surface.set_clip(FIELD)
        self._draw_trails(surface, [*ships, *rockets], now)
        self._draw_beams(surface, now)
        self._draw_explosions(surface, now)
        for rocket in rockets:
            tail = rocket.position - tw.Vec2.from_angle(rocket.heading, 0.5)
            _glow(surface, rocket.position, 1.3, _colour(rocket), 0.9)
            pygame.draw.aaline(surface, WHITE, point_of(rocket.position), point_of(tail), 3)
        for ship in ships:
            _glow(surface, ship.position, 2.8, _colour(ship), 0.35)
        surface.set_clip(None)
        for ship in ships:
            self._draw_ship(surface, ship)

    def note_trails(self) -> None:
        """In every frame, even one that is not drawn."""
        world = self._client.world
        actors: list[Ship | Rocket] = [*world.drawn(Ship), *world.drawn(Rocket)]
        del actors[MAX_TRAILS:]
        self._trails = {actor.id: self._trails.get(actor.id) or deque(maxlen=32) for actor in actors}
        for actor in actors:
            self._trails[actor.id].append((self._client.server_time_s, actor.position))

    def _draw_trails(self, surface: pygame.Surface, actors: list[Ship | Rocket], now: float) -> None:
        for actor in actors:
            for (then, start), (at, end) in itertools.pairwise(self._trails.get(actor.id, ())):
                fresh, has_respawned = 1 - (now - at) / TRAIL_S, start.distance_to(end) > 1 + 30 * (at - then)
                if fresh > 0 and not has_respawned:
                    width = 1 + round(fresh * (7 if isinstance(actor, Ship) else 3))
                    pygame.draw.line(
                        surface, _faded(_colour(actor), 0.4 * fresh), point_of(start), point_of(end), width
                    )

    def _draw_beams(self, surface: pygame.Surface, now: float) -> None:
        for began, ship, length, hit in self._beams:
            if (left := 1 - (now - began) / BEAM_S) > 0:
                start = ship.smoothed.position
                end = start + tw.Vec2.from_angle(ship.smoothed.heading, length)
                for colour, strength, width in (_colour(ship), 0.4, 7 if hit else 4), (WHITE, 1 if hit else 0.7, 1):
                    pygame.draw.aaline(surface, _faded(colour, strength * left), point_of(start), point_of(end), width)
                if hit:
                    _glow(surface, end, 2.2, window.ACCENT, left)

    def _draw_explosions(self, surface: pygame.Surface, now: float) -> None:
        for began, position, size, colour in self._explosions:
            if (left := 1 - (now - began) / EXPLOSION_S) > 0:
                spread, chance = size * (1 - left**3), random.Random(began)
                for _ in range(SPARKS):
                    reach = tw.Vec2.from_angle(chance.uniform(0, math.tau), chance.uniform(1.5, 5.5) * spread)
                    ends = point_of(position + reach * 0.75), point_of(position + reach)
                    pygame.draw.aaline(surface, _faded(colour, left), *ends, 2)
                _glow(surface, position, 6 * size, FIRE, left**2)

    def _draw_ship(self, surface: pygame.Surface, ship: Ship) -> None:
        is_away = ship.owner is not None and not ship.owner.connected
        colour, (x, y) = _faded(_colour(ship), 0.35 if is_away else 1), point_of(ship.position)
        if ship.role is tw.Role.AUTONOMOUS:
            confirmed = self._client.service(tw.Prediction).confirmed
            pygame.draw.aalines(
                surface, window.DIM, True, _hull(confirmed(ship, "position"), confirmed(ship, "heading"))
            )
            pygame.draw.aacircle(surface, _faded(colour, 0.6), (x, y), 1.6 * SCALE, 1)
        hull = _hull(ship.position, ship.heading)
        for corners, shade in (hull, colour), (hull[:3], _faded(colour, 0.7)):
            pygame.draw.polygon(surface, shade, corners)
            pygame.draw.aalines(surface, shade, True, corners)
        side = 1 if ship.position.y < 2.5 - HALF_HEIGHT else -1  # Under the ship when there is no room above.
        bar = pygame.Rect(x - 16, y + 32 * side - 1, 32, 3)
        pygame.draw.rect(surface, (37, 44, 66), bar, border_radius=2)
        bar.width = math.ceil(0.32 * ship.health)
        pygame.draw.rect(surface, window.GOOD if ship.health > 35 else window.BAD, bar, border_radius=2)
        name = label(ship.name, colour, 18)
        surface.blit(name, name.get_rect(center=(x, y + 43 * side)).clamp(FIELD))


def _colour(actor: tw.Actor) -> Colour:
    return colour_of(actor.owner.id if actor.owner else 0)


def _faded(colour: Colour, strength: float) -> Colour:
    red, green, blue, _ = pygame.Color(FLOOR).lerp(colour, min(strength, 1))
    return red, green, blue


def _hull(position: tw.Vec2, heading: float) -> list[tw.Vec2]:
    return [point_of(position + tw.Vec2(corner).rotated(heading) * SHIP_RADIUS) for corner in HULL]


def _glow(surface: pygame.Surface, position: tw.Vec2, radius: float, colour: Colour, strength: float) -> None:
    light = _light(round(radius * SCALE), colour, round(min(strength, 1) * 20) / 20)
    surface.blit(light, light.get_rect(center=point_of(position)), special_flags=pygame.BLEND_RGB_ADD)


@functools.lru_cache(1024)
def _light(radius: int, colour: Colour, strength: float) -> pygame.Surface:
    across = np.linspace(-1, 1, 2 * radius)
    brightness = np.clip(1 - np.hypot(across[:, None], across), 0, 1) ** 2 * strength
    return pygame.surfarray.make_surface((brightness[..., None] * colour).astype(np.uint8))


@functools.lru_cache(1)
def _backdrop(size: tuple[int, int]) -> pygame.Surface:
    x, y = np.linspace(-1, 1, size[0]), np.linspace(-0.8, 1.2, size[1])
    outwards = np.clip(np.hypot(x[:, None], y) / 1.2, 0, 1)[..., None]
    surface = pygame.Surface(size)
    pygame.surfarray.blit_array(surface, ((1 - outwards) * (22, 28, 51) + outwards * (8, 10, 18)).astype(np.uint8))
    for spread, colour in (5, (19, 25, 48)), (3, (26, 34, 66)), (1, (84, 104, 170)), (0, FLOOR):
        pygame.draw.rect(surface, colour, FIELD.inflate(2 * spread, 2 * spread), border_radius=12 + spread)
    surface.set_clip(FIELD)
    for at in range(-27, 28, 3):
        across, down = point_of(tw.Vec2(at, at))
        pygame.draw.line(surface, (17, 22, 43), (across, FIELD.top), (across, FIELD.bottom))
        pygame.draw.line(surface, (17, 22, 43), (FIELD.left, down), (FIELD.right, down))
    chance = random.Random(1)
    for _ in range(140):
        star = chance.uniform(FIELD.left + 9, FIELD.right - 9), chance.uniform(FIELD.top + 9, FIELD.bottom - 9)
        surface.fill(_faded((190, 205, 255), chance.uniform(0.12, 0.45)), (star, (chance.choice((1, 1, 2)),) * 2))
    surface.set_clip(None)
    return surface
