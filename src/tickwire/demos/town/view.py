"""Draws the town as one client sees it, and reads that player's keys."""

import itertools
from collections import deque

import tickwire as tw
from tickwire.demos.kit import window
from tickwire.demos.kit.window import panel, pygame
from tickwire.demos.town import figures, scenery
from tickwire.demos.town.cast import WHIRLWIND, Emotion, Folk, Hero
from tickwire.demos.town.plan import TOWN
from tickwire.motion import Function, skill

NETWORKS = ("4g", "3g", "bad", "awful", "satellite", "perfect")
ACTIONS = {
    pygame.K_SPACE: (Function.ATTACK, 0),
    pygame.K_q: skill(WHIRLWIND),
    pygame.K_e: (Function.EMOTION, Emotion.DANCE),
}
METER_FRAMES = 180


class View:
    def __init__(self, client: tw.Client, network: str) -> None:
        self._client = client
        self._scenery = scenery.paint((round(TOWN.width * figures.SCALE), round(TOWN.height * figures.SCALE)))
        self._network, self._networks = network.rpartition("/")[2], itertools.cycle(NETWORKS)
        self._shows_targets = False
        self._meter = deque([(0.0, 0)], maxlen=METER_FRAMES)
        """The time and the bytes received, at each of the last frames."""

    def handle(self, events: list[pygame.event.Event]) -> None:
        pressed = {event.key for event in events if event.type == pygame.KEYDOWN}
        self._shows_targets ^= pygame.K_t in pressed
        if pygame.K_n in pressed:
            self._network = next(self._networks)
            self._client.network = tw.Network.named(self._network)
        hero = self._client.world.mine(Hero)
        if hero is None or hero.pilot is None:
            return
        hero.pilot.steer(window.steering())
        for key in pressed & ACTIONS.keys():
            hero.pilot.act(*ACTIONS[key])

    def draw(self, surface: pygame.Surface) -> None:
        world, now_s = self._client.world, self._client.server_time_s
        surface.blit(self._scenery, (0, 0))
        crowd = sorted(world.drawn(Folk), key=lambda folk: folk.position.y)
        for folk in crowd if self._shows_targets else ():
            if (walk := folk.character.walking_to) and walk.target:
                target = tw.Vec2(walk.target) * figures.SCALE
                pygame.draw.aaline(surface, window.TEXT, folk.position * figures.SCALE, target)
                pygame.draw.aacircle(surface, window.TEXT, target, 2)
        for folk in crowd:
            figures.draw_folk(surface, folk, now_s)
        for hero in world.drawn(Hero):
            figures.draw_name(surface, hero)
        self._draw_panels(surface, crowd, now_s)

    def _draw_panels(self, surface: pygame.Surface, crowd: list[Folk], now_s: float) -> None:
        stats = self._client.stats
        self._meter.append((now_s, stats.bytes_received))
        then_s, had_bytes = self._meter[0]
        rate = (stats.bytes_received - had_bytes) / max(now_s - then_s, 0.1)
        walking = sum(folk.character.walking_to is not None for folk in crowd)
        link = f"round trip {stats.rtt_ms:.0f} ms, loss {stats.loss:.0%}"
        panel(surface, [f"{len(crowd)} characters, {walking} walking", (f"{rate / 1000:.1f} kB/s", window.GOOD)])
        panel(surface, [f"N  network: {self._network}", (link, window.DIM)], "topright")
        panel(surface, ["WASD walk, space attack, Q whirlwind, E dance, T show targets"], "bottomleft")
