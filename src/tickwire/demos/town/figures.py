"""Draws one character from what its `Character` says that it is doing."""

import math

import tickwire as tw
from tickwire.demos.kit import window
from tickwire.demos.kit.window import Colour, colour_of, label, pygame
from tickwire.demos.town.cast import Emotion, Folk, Guard, Hero, Wolf
from tickwire.demos.town.scenery import shade
from tickwire.motion import Motion, Played, ahead

SCALE = 0.2
"""Pixels a centimetre."""
INK, SKIN, STEEL, FUR, HORSE = (30, 28, 36), (244, 204, 168), (214, 224, 238), (74, 72, 84), (124, 78, 46)
TABARD, ROSE = (62, 112, 204), (255, 110, 150)
HAIR = ((66, 44, 32), (222, 182, 92), (150, 70, 40), (36, 32, 36))
UP = tw.Vec2(0, -1)


def draw_folk(surface: pygame.Surface, folk: Folk, now_s: float) -> None:
    character, playing = folk.character, folk.character.playing
    feet, facing = folk.position * SCALE, tw.Vec2(ahead((0, 0), character.heading, 1))
    share = character.played_ms / playing.duration_ms if playing else 0.0
    moving = character.motion in (Motion.WALK, Motion.RUN)
    stride = math.sin(now_s * (9 if character.traits.walking else 16) + folk.id) * moving
    pygame.draw.ellipse(surface, (54, 56, 56), (feet.x - 6, feet.y - 2, 13, 5))
    if isinstance(folk, Hero):
        pygame.draw.ellipse(surface, window.ACCENT, (feet.x - 12, feet.y - 5, 24, 11), 2)
    if character.dead or character.motion in (Motion.KNOCK_DOWN, Motion.STAND_UP):
        _fallen(surface, folk, feet, share if character.motion == Motion.STAND_UP else 0.0, now_s)
    elif isinstance(folk, Wolf):
        _beast(surface, feet + facing * (7 * math.sin(share * math.pi)), facing, FUR, 1.0, stride)
    else:
        if character.traits.mounted:
            _beast(surface, feet, facing, HORSE, 1.5, stride)
            feet, stride = feet + UP * 7, 0.0
        hop = abs(math.sin(now_s * 7)) * 4 * (character.motion == Emotion.DANCE)
        _person(surface, folk, feet + UP * hop, facing, stride)
        if isinstance(folk, Guard):
            _sword(surface, feet + UP * 8, facing, playing, share)
    if playing and playing.motion in list(Emotion):
        _emotion(surface, folk, playing, now_s)
    if 0 < folk.health < 100:
        surface.fill(INK, (feet.x - 8, feet.y - 27, 16, 3))
        surface.fill(window.GOOD if folk.health > 35 else window.BAD, (feet.x - 8, feet.y - 27, 0.16 * folk.health, 3))


def draw_name(surface: pygame.Surface, hero: Hero) -> None:
    text = label(hero.name, window.ACCENT, 18)
    place = text.get_rect(midbottom=hero.position * SCALE + UP * 31)
    pygame.draw.rect(surface, INK, place.inflate(10, 4), border_radius=6)
    surface.blit(text, place)


def _clothes(folk: Folk) -> Colour:
    if isinstance(folk, Hero):
        return window.ACCENT
    return FUR if isinstance(folk, Wolf) else TABARD if isinstance(folk, Guard) else shade(colour_of(folk.id), 0.92)


def _blob(surface: pygame.Surface, colour: Colour, centre: tw.Vec2, radius: float) -> None:
    pygame.draw.aacircle(surface, INK, centre, radius + 1)
    pygame.draw.aacircle(surface, colour, centre, radius)


def _person(surface: pygame.Surface, folk: Folk, feet: tw.Vec2, facing: tw.Vec2, stride: float) -> None:
    for side in (-1, 1):
        hip = feet + tw.Vec2(2 * side, -5)
        pygame.draw.line(surface, INK, hip, hip - UP * 5 + facing * (3 * stride * side), 2)
    _blob(surface, _clothes(folk), feet + UP * 8, 5)
    head = feet + UP * (16 + abs(stride))
    _blob(surface, STEEL if isinstance(folk, Guard) else HAIR[folk.id % len(HAIR)], head, 4)
    if facing.y > -0.6:
        pygame.draw.aacircle(surface, SKIN, head + tw.Vec2(facing.x * 1.5, 1), 3)


def _beast(surface: pygame.Surface, feet: tw.Vec2, facing: tw.Vec2, coat: Colour, size: float, stride: float) -> None:
    along, back = tw.Vec2(facing.x, facing.y * 0.7) * size, feet + UP * (6 * size)
    for end in (-3, 3):
        pygame.draw.line(surface, INK, back + along * end, feet + along * (end + end * stride * 0.7), 2)
    pygame.draw.line(surface, shade(coat, 0.6), back, back - along * 11 + UP * 3, 3)
    for colour, rim in ((INK, 1), (coat, 0)):
        for step in (-3, 0, 3):
            pygame.draw.aacircle(surface, colour, back + along * step, 3.6 * size + rim)
    head = back + along * 7 + UP * (3 * size)
    for side in (-2, 2):
        pygame.draw.line(surface, INK, head + tw.Vec2(side, 0), head + tw.Vec2(side, -6), 2)
    _blob(surface, shade(coat, 1.5), head, 3.2)
    pygame.draw.aacircle(surface, shade(coat, 2.2), head + along * 3, 2)


def _fallen(surface: pygame.Surface, folk: Folk, feet: tw.Vec2, risen: float, now_s: float) -> None:
    spine, light = tw.Vec2.from_angle(-risen * math.pi / 2), 0.6 if folk.character.dead else 1.0
    _blob(surface, shade(_clothes(folk), light), feet + UP * 3, 5)
    head = feet + UP * 3 + spine * 8
    _blob(surface, shade(shade(FUR, 1.5) if isinstance(folk, Wolf) else SKIN, light), head, 3.5)
    if folk.character.dead:
        for stroke in (tw.Vec2(2, 2), tw.Vec2(2, -2)):
            pygame.draw.line(surface, window.BAD, head - stroke, head + stroke, 2)
        return
    for star in range(3):
        x, y = tw.Vec2.from_angle(now_s * 7 + star * math.tau / 3)
        pygame.draw.aacircle(surface, (255, 240, 120), head + tw.Vec2(8 * x, 3 * y - 9), 2)


def _sword(surface: pygame.Surface, chest: tw.Vec2, facing: tw.Vec2, playing: Played | None, share: float) -> None:
    if playing is None or playing.motion in list(Emotion):
        hand = chest + tw.Vec2(math.copysign(6, facing.x), 1)
        pygame.draw.line(surface, STEEL, hand, hand + UP * 11, 2)
        return
    whirls = playing.skill is not None
    sweep, reach = (2 * math.tau, 16 + 26 * share) if whirls else (2.4, 19)
    tip = facing.angle() + sweep * (share - 0.5)
    angles = [tip - (4.5 if whirls else 1.3) * step / 12 for step in range(13)]
    outer = [chest + tw.Vec2.from_angle(angle, reach) for angle in angles]
    inner = [chest + tw.Vec2.from_angle(angle, reach - 5 + step * 0.4) for step, angle in enumerate(angles)]
    colour = (130, 226, 255) if whirls else (255, 250, 226)
    pygame.draw.polygon(surface, colour, outer + inner[::-1])
    pygame.draw.aalines(surface, colour, True, outer + inner[::-1])
    pygame.draw.line(surface, STEEL, chest + tw.Vec2.from_angle(tip, 5), chest + tw.Vec2.from_angle(tip, 17), 2)


def _emotion(surface: pygame.Surface, folk: Folk, playing: Played, now_s: float) -> None:
    """A pair shares one bubble."""
    partner = folk.world.get(playing.partner or folk.id, Folk) or folk
    if partner.id < folk.id:
        return
    centre = (folk.position + partner.position) * (SCALE / 2) + UP * (33 + 1.5 * math.sin(now_s * 4 + folk.id))
    x, y = centre
    pygame.draw.polygon(surface, window.TEXT, [(x - 3, y + 6), (x + 3, y + 6), (x, y + 12)])
    pygame.draw.aacircle(surface, window.TEXT, centre, 8.5)
    if playing.motion == Emotion.HUG:
        for side in (-2.4, 2.4):
            pygame.draw.aacircle(surface, ROSE, (x + side, y - 1.5), 3)
        pygame.draw.polygon(surface, ROSE, [(x - 5, y), (x + 4.5, y), (x, y + 5)])
    elif playing.motion == Emotion.DANCE:
        pygame.draw.aacircle(surface, TABARD, (x - 1.5, y + 3), 2.6)
        pygame.draw.lines(surface, TABARD, False, [(x, y + 3), (x, y - 5), (x + 4, y - 3)], 2)
    else:
        for side in (-4, 0, 4):
            surface.fill(INK, (x + side - 1, y - 1, 2, 2))
