"""Draws the battle from one client's state, and reads that player's mouse and keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwire.demos.battle.game import CAMP_RADIUS, FULL_HEALTH, Battlefield, Rally
from tickwire.demos.battle.terrain import CAMPS, HEIGHT, WIDTH
from tickwire.demos.kit import window
from tickwire.demos.kit.window import label, panel, pygame
from tickwire.lockstep import Lockstep, fixed

if TYPE_CHECKING:
    from tickwire.demos.battle.demo import BattleDemo

SCALE = 1.25
COLOURS = ((70, 190, 255), (255, 96, 84), (255, 200, 70), (190, 130, 255))
SPARK = (255, 250, 230)
NEWS = {"good": window.GOOD, "bad": window.BAD, "block": window.DIM}
HEIGHTS = (-60, -1, 0, 5, 100)
SHADES = ((7, 14, 32), (18, 46, 78), (62, 70, 66), (28, 36, 36), (40, 52, 44))


class View:
    def __init__(self, demo: BattleDemo) -> None:
        self._demo, self._lockstep = demo, demo.you.service(Lockstep)
        self._map: pygame.Surface | None = None
        shares = np.linspace(1, 0, FULL_HEALTH + 1)[None, :, None] ** 1.5
        self._palette = (np.array(COLOURS)[:, None] * (1 - shares) + np.array(SPARK) * shares).astype(np.uint8)

    def handle(self, events: list[pygame.event.Event]) -> None:
        for event in events if self._lockstep.state and not self._demo.you.reason else ():
            if event.type == pygame.KEYDOWN and event.key == pygame.K_d:
                self._demo.sabotage()
            elif event.type == pygame.MOUSEBUTTONDOWN:
                x, y = (
                    min(max(int(at / SCALE), 0), end - 1) for at, end in zip(event.pos, (WIDTH, HEIGHT), strict=True)
                )
                if event.button == pygame.BUTTON_LEFT:
                    self._demo.march(self._demo.you, x, y)
                elif event.button == pygame.BUTTON_RIGHT:
                    self._lockstep.issue(Rally(x, y))

    def draw(self, surface: pygame.Surface) -> None:
        state: Battlefield | None = self._lockstep.state
        if state is None:
            surface.fill(window.BACKGROUND)
            panel(surface, ["waiting for the snapshot"])
            return
        self._map = self._map or _paint_map(state.ground, surface.get_size())
        surface.blit(self._map, (0, 0))
        self._draw_units(surface, state)
        names = {player.id: player.name for player in self._demo.you.world.players}
        for army, camp, colour in zip(state.armies, CAMPS, COLOURS, strict=True):
            pygame.draw.aacircle(surface, colour, np.multiply(army.goal, SCALE).tolist(), 7, 2)
            text = label(f"{names.get(army.commander or 0, 'no commander')}: {army.losses:,} lost", colour)
            box = text.get_rect(midtop=(camp[0] * SCALE, (camp[1] + CAMP_RADIUS) * SCALE + 10))
            pygame.draw.rect(surface, window.BACKGROUND, box.inflate(14, 8), border_radius=6)
            surface.blit(text, box)
        self._draw_panels(surface, state)

    def _draw_units(self, surface: pygame.Surface, state: Battlefield) -> None:
        units, (width, height) = state.units, surface.get_size()
        x, y = (fixed.to_float(units.position + units.velocity * (self._lockstep.fraction - 1)) * SCALE).astype(np.intp)
        x, y = x.clip(0, width - 2), y.clip(0, height - 2)
        colours = self._palette[units.army, units.health.clip(0, FULL_HEALTH)]
        glow = pygame.Surface((width // 8, height // 8))
        cells = x // 8 * glow.height + y // 8
        light = [np.bincount(cells, channel, glow.width * glow.height) for channel in colours.T]
        light_up = (np.stack(light, axis=-1) / 26).clip(0, 110).astype(np.uint8)
        pygame.surfarray.blit_array(glow, light_up.reshape(glow.width, glow.height, 3))
        glow = pygame.transform.smoothscale(pygame.transform.gaussian_blur(glow, 3), (width, height))
        surface.blit(glow, (0, 0), special_flags=pygame.BLEND_RGB_ADD)
        pixels = pygame.surfarray.pixels3d(surface)
        pixels[x + 1, y] = pixels[x, y + 1] = pixels[x + 1, y + 1] = colours - (colours >> 2)
        pixels[x, y] = colours

    def _draw_panels(self, surface: pygame.Surface, state: Battlefield) -> None:
        demo = self._demo
        figures = [
            (f"{len(state.units.health):,} units on {len(demo.clients)} clients", window.ACCENT),
            (f"{demo.payload_bytes_s(demo.you):.0f} B/s down, beside blocks and snapshots", window.TEXT),
            (f"tick {self._lockstep.tick}: {self._lockstep.status.value}", window.TEXT),
            (f"command delay: {demo.lockstep.delay_ticks} ticks", window.TEXT),
        ]
        panel(surface, figures)
        keys = ("click: march by a flow field", "right click: head straight there", "D: force a desync")
        panel(surface, [(key, window.DIM) for key in keys], "topright")
        if demo.news:
            panel(surface, [(text[:120], NEWS[kind]) for kind, text in demo.news], "bottomright")


def _paint_map(ground: NDArray[np.int8], size: tuple[int, int]) -> pygame.Surface:
    heights: Any = ground.T.astype(np.float32)
    colours = np.stack([np.interp(heights, HEIGHTS, channel) for channel in zip(*SHADES, strict=True)], axis=-1)
    sunlight = (np.roll(heights, (-3, -3), (0, 1)) - np.roll(heights, (3, 3), (0, 1))) * (heights > 0)
    sunlight[:3] = sunlight[-3:] = sunlight[:, :3] = sunlight[:, -3:] = 0
    colours *= 1 + sunlight[..., None].clip(-30, 30) / 110
    surface = pygame.transform.smoothscale(pygame.surfarray.make_surface(colours.astype(np.uint8)), size)
    for (x, y), colour in zip(CAMPS, COLOURS, strict=True):
        pygame.draw.aacircle(surface, [part // 2 for part in colour], (x * SCALE, y * SCALE), CAMP_RADIUS * SCALE, 2)
    return surface
