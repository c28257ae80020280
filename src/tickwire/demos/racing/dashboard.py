"""What is drawn over the race: the mode, the standings, the map and the dials."""

from __future__ import annotations

import functools
import math

import tickwire as tw
from tickwire.demos.kit import window
from tickwire.demos.kit.window import Colour, colour_of, label, panel, pygame
from tickwire.demos.racing.demo import RacingDemo
from tickwire.demos.racing.game import Car, Standing
from tickwire.demos.racing.track import Track
from tickwire.physics import REVERSE

TITLES = {
    "correction": "error correction",
    "interpolation": "predictive interpolation",
    "resimulation": "resimulation",
}
MAP_SCALE = 0.8
CARD = (6, 8, 14, 210)


def draw(surface: pygame.Surface, demo: RacingDemo, track: Track, network: str) -> None:
    client = demo.you
    modes = [
        (f"{key}  {title}", window.GOOD if name == demo.mode else window.DIM)
        for key, (name, title) in enumerate(TITLES.items(), 1)
    ]
    panel(surface, [*modes, f"N  network: {network}"])
    stats, physics = client.stats, client.stats.services["physics"]
    who = "clients simulate; colours show who hosts what" if demo.hosted else "the server simulates"
    lines: list[str | tuple[str, Colour]] = [
        who,
        f"{demo.rate:g} updates a second, round trip {stats.rtt_ms:.0f} ms, loss {stats.loss:.0%}",
        f"{physics['snaps']} snaps, {physics['replays']} replays",
        ("outlines are the targets of corrections", window.ACCENT),
        ("WASD drive, space handbrake, R back on the track", window.DIM),
    ]
    panel(surface, lines, "bottomleft")
    standings = sorted(client.world.all(Standing), key=lambda standing: -standing.metres)
    racers = [(s, s.owner, colour_of(s.host_id if demo.hosted else s.owner.id)) for s in standings if s.owner]
    rows = [
        (f"{place}  {owner.name}   lap {max(int(standing.metres // track.length), 0) + 1}", colour)
        for place, (standing, owner, colour) in enumerate(racers[:10], 1)
    ]
    panel(surface, rows, "topright")
    card = pygame.Surface((350, 150), pygame.SRCALPHA)
    pygame.draw.rect(card, CARD, card.get_rect(), border_radius=8)
    _draw_map(card, track, [(s.metres, colour, owner is client.player) for s, owner, colour in racers])
    if (car := client.world.mine(Car)) is not None:
        _draw_dial(card, car)
    surface.blit(card, card.get_rect(bottomright=surface.get_rect().inflate(-24, -24).bottomright))


@functools.lru_cache(1)
def _map_of(track: Track) -> tuple[tw.Vec2, list[tw.Vec2]]:
    """Where the world's origin is on the card, and the track's line."""
    outline = track.outline(0, every=6)
    middle = tw.Vec2([(min(axis) + max(axis)) / 2 for axis in zip(*outline, strict=True)])
    centre = tw.Vec2(108, 75) - middle * MAP_SCALE
    return centre, [centre + point * MAP_SCALE for point in outline]


def _draw_map(card: pygame.Surface, track: Track, dots: list[tuple[float, Colour, bool]]) -> None:
    centre, line = _map_of(track)
    pygame.draw.aalines(card, window.DIM, True, line)
    for metres, colour, is_yours in sorted(dots, key=lambda dot: dot[2]):
        at = centre + track.point(metres) * MAP_SCALE
        if is_yours:
            pygame.draw.aacircle(card, window.TEXT, at, 6)
        pygame.draw.aacircle(card, colour, at, 4)


def _draw_dial(card: pygame.Surface, car: Car) -> None:
    centre, state, marks = tw.Vec2(278, 80), car.vehicle_state, 28
    revs = state.engine_rpm / car.vehicle.drivetrain.max_rpm
    for mark in range(marks):
        share = mark / (marks - 1)
        ray = tw.Vec2.from_angle(math.radians(140 + 260 * share))
        colour = (52, 60, 80) if share > revs else window.BAD if share > 0.85 else window.ACCENT
        pygame.draw.aaline(card, colour, centre + ray * 48, centre + ray * 58, 3)
    for text, colour, size, below in (
        (f"{car.state.velocity.length() * 3.6:.0f}", window.TEXT, 46, -4),
        ("km/h", window.DIM, 18, 18),
        ("R" if state.gear == REVERSE else f"gear {state.gear}", window.TEXT, 20, 46),
    ):
        words = label(text, colour, size)
        card.blit(words, words.get_rect(center=centre + tw.Vec2(0, below)))
