"""Sparks, flames and smoke: squares that drift, shrink and cool."""

import math
import random
from collections import deque
from dataclasses import dataclass

import pygame

import tickwire as tw

from .palette import TILE, WHITE, Colour, mix, shade


@dataclass(slots=True)
class Particle:
    place: pygame.Vector2
    velocity: pygame.Vector2
    colour: Colour
    size: float
    life_s: float
    drag: float
    age_s: float = 0.0


class Particles:
    def __init__(self) -> None:
        self.all: deque[Particle] = deque(maxlen=900)

    def add(self, place: tw.Vec2, velocity: tw.Vec2, colour: Colour, size: float, life_s: float, drag: float) -> None:
        life_s *= random.uniform(0.6, 1.2)
        self.all.append(Particle(pygame.Vector2(place), pygame.Vector2(velocity), colour, size, life_s, drag))

    def burst(self, place: tw.Vec2, colour: Colour, count: int, speed: float, size: float = 8) -> None:
        for _ in range(count):
            self.add(place, scatter(speed), colour, size * random.uniform(0.6, 1.3), life_s=0.5, drag=5)

    def ring(self, place: tw.Vec2, colour: Colour, radius: float) -> None:
        count = int(24 * radius)
        for n in range(count):
            self.add(place, tw.Vec2.from_angle(math.tau * n / count, radius * 10), colour, 10, life_s=0.4, drag=9)

    def trail(self, place: tw.Vec2, colour: Colour, per_s: float, dt: float, size: float = 7) -> None:
        for _ in range(int(per_s * dt + random.random())):
            self.add(place + scatter(0.12), scatter(0.6), colour, size, life_s=0.3, drag=2)

    def flames(self, place: tw.Vec2, colour: Colour, size: float, dt: float) -> None:
        for _ in range(int(60 * size * dt + random.random())):
            aside = scatter(0.25 * size)
            self.add(place + aside, tw.Vec2(-aside.x * 2, -2.1 * size), colour, 5 + 13 * size, life_s=0.55, drag=0)

    def draw(self, screen: pygame.Surface, corner: tw.Vec2, dt: float) -> None:
        for _ in range(len(self.all)):
            each = self.all.popleft()
            each.age_s += dt
            if (left := 1 - each.age_s / each.life_s) > 0:
                self.all.append(each)
                each.place += each.velocity * dt
                each.velocity *= math.exp(-each.drag * dt)
                colour = (
                    mix(each.colour, WHITE, 2 * left - 1.4) if left > 0.7 else shade(each.colour, 0.58 + 0.6 * left)
                )
                size, (x, y) = 2 + each.size * left, (each.place - corner) * TILE
                pygame.draw.rect(screen, colour, (x - size / 2, y - size / 2, size, size))


def scatter(most: float) -> tw.Vec2:
    return tw.Vec2.from_angle(random.uniform(0, math.tau), most * random.uniform(0.2, 1))
