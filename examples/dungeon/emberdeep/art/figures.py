"""How each kind of actor looks. Each function is given an item of `world.drawn`, which is where it belongs by now."""

import math
from typing import NamedTuple

import pygame

import tickwire as tw

from ..rules.boss import AshKing
from ..rules.encounters import TOUCH, Brazier, Flame, Stairs
from ..rules.heroes import ARMS_REACH, Hero
from ..rules.items import Arm
from ..rules.loot import Ember, Loot
from ..rules.monsters import Bat, Brute, Cultist, Droplet, Hex, Monster, Pose, Skeleton, Slime
from ..rules.shots import Shot
from . import patterns
from .palette import BLOOD, CURSE, FIRE, FROST, GOLD, INK, LEAF, PIXEL, SEATS, TILE, WHITE, Colour, mix, shade
from .sprites import colour_of, icon, lettering, silhouette, sprite, squashed, turned
from .stage import Stage

CHEST = tw.Vec2(0, -0.15)  # Weapons and shots are drawn this far above the ground.


class Look(NamedTuple):
    frames: tuple[str, ...]
    tint: Colour
    bounce: float = 0.05
    lift: float = 0.0
    scale: int = PIXEL


LOOKS: dict[type[Monster], Look] = {
    Slime: Look((patterns.SLIME,), (150, 220, 70), bounce=0.16),
    Droplet: Look((patterns.DROPLET,), (150, 220, 70), bounce=0.2),
    Bat: Look(patterns.BAT, (160, 110, 210), lift=0.3),
    Skeleton: Look((patterns.SKELETON,), (236, 226, 200)),
    Cultist: Look((patterns.CULTIST,), (204, 52, 110), bounce=0.02, lift=0.1),
    Brute: Look((patterns.BRUTE,), (214, 106, 76)),
    AshKing: Look((patterns.ASH_KING,), (176, 40, 52), bounce=0.02, scale=PIXEL + 1),
}


def look_of(monster: Monster) -> Look:
    return LOOKS[type(monster)]


def draw_hero(stage: Stage, hero: Hero, is_moving: bool, is_flashing: bool) -> None:
    place, colour = hero.position, SEATS[hero.seat]
    stage.lighting.add_lantern(place, 3 if hero.is_down or hero.is_away else 9)
    stage.shine(lettering(hero.name + " (away)" * hero.is_away, 19, mix(colour, WHITE, 0.4)), place - (0, 1.1))
    if hero.is_down:
        stage.ring(place, ARMS_REACH, shade(colour, 0.8))
        stage.ring(place, ARMS_REACH, WHITE, hero.revival)
        stage.stand(sprite(patterns.GRAVE, colour), place)
        return
    stride = math.sin(stage.time_s * 15 + hero.seat) if is_moving else 0
    body = squashed(sprite(patterns.HEROES[hero.calling], colour), 0.025 * math.sin(stage.time_s * 4 + hero.seat))
    body = turned(silhouette(body, BLOOD) if is_flashing else body, 0.11 * stride)
    if hero.is_away or (hero.mercy_s and int(stage.time_s * 14) % 2):
        body.set_alpha(120)
    stage.stand(body, place, lift=0.1 * abs(stride))
    hand = tw.Vec2.from_angle(hero.aim, 0.48 - 0.5 * min(max(hero.reload_s, 0), 0.25))
    weapon = sprite(patterns.WEAPONS[hero.weapon.arm], colour_of(hero.weapon), sideways=True)
    stage.hold(turned(weapon, hero.aim), place + CHEST + hand, depth=place.y + hand.y + 0.1)


def draw_monster(stage: Stage, monster: Monster, age_s: float, is_flashing: bool) -> None:
    look, place, beat = look_of(monster), monster.position, stage.time_s * 9 + monster.id
    body = sprite(look.frames[int(beat) % len(look.frames)], look.tint, look.scale)
    squash = look.bounce * math.sin(beat)
    match monster.pose:
        case Pose.RISING:
            stage.ring(place, monster.RADIUS + 0.3, CURSE, min(age_s * 1.3, 1))
            stage.particles.flames(place, CURSE, monster.RADIUS, stage.dt)
            body = pygame.transform.scale_by(silhouette(body, INK), (1, min(age_s + 0.1, 1)))
        case Pose.WINDING_UP:
            squash, body = 0.16, body.copy()
            body.fill((90, 16, 0), special_flags=pygame.BLEND_RGB_ADD)
            draw_warning(stage, monster)
        case Pose.STRIKING if monster.lunge:
            squash = -0.12
            stage.particles.trail(place, shade(look.tint, 0.7), 50, stage.dt)
    body = squashed(body, squash)
    stage.stand(body, place, look.lift - (monster.RADIUS - 0.3) / 2, shadow=monster.RADIUS)
    stage.lighting.add(place - (0, 0.3), 1.6 + 2 * monster.RADIUS, shade(mix(look.tint, WHITE, 0.5), 0.36))
    top = place - (0, body.height / TILE + look.lift - 0.15 - monster.RADIUS / 2)
    if is_flashing:
        flash = silhouette(body, WHITE)
        flash.set_alpha(60 if isinstance(monster, AshKing) else 230)  # He is hit all the time.
        stage.shine(flash, top + tw.Vec2(0, body.height / TILE / 2))
    if isinstance(monster, AshKing):
        stage.fire(top + tw.Vec2(0, 0.1), FIRE, size=0.6 + 0.15 * monster.fury, reach=4)
    elif 0 < monster.health < monster.max_health:
        stage.shine(meter(monster.health / monster.max_health, BLOOD, (36, 7)), top - (0, 0.15))


def draw_warning(stage: Stage, monster: Monster) -> None:
    """Where a strike will go."""
    ahead = tw.Vec2.from_angle(monster.facing)
    if not monster.lunge:
        stage.glow(monster.position + CHEST + ahead * monster.RADIUS, 0.9, CURSE)
        return
    length = min(monster.lunge * monster.STRIKE_S, 8)
    for n in range(1, int(length / 0.7) + 1):
        tip = monster.position + ahead * (0.7 * n + monster.RADIUS)
        if not stage.floor.fits(tip.x, tip.y, girth=0):
            break
        left, right = (tip - ahead.rotated(side) * (0.1 + monster.RADIUS * 0.7) for side in (-0.9, 0.9))
        pygame.draw.lines(stage.screen, (255, 60, 50), False, [stage.to_screen(each) for each in (left, tip, right)], 5)


def draw_shot(stage: Stage, shot: Shot, colour: Colour) -> None:
    place = shot.position + CHEST
    stage.lighting.add(place, 2.2, shade(colour, 0.4))
    stage.particles.trail(
        place, colour, 90 if shot.arm is Arm.STAFF else 35, stage.dt, 11 if shot.arm is Arm.STAFF else 4
    )
    stage.glow(place, 0.7, shade(colour, 0.7))
    match shot.arm:
        case Arm.STAFF:
            stage.shine(sprite(patterns.ORB, colour), place)
        case Arm.BOW:
            stage.shine(turned(sprite(patterns.ARROW, colour, 2, sideways=True), shot.angle), place)
        case Arm.DAGGERS:
            stage.shine(turned(sprite(patterns.WEAPONS[shot.arm], colour, 2, sideways=True), shot.angle), place)
        case Arm.AXE:
            stage.shine(turned(sprite(patterns.WEAPONS[shot.arm], colour, sideways=True), stage.time_s * 20), place)


def draw_hex(stage: Stage, hex: Hex) -> None:
    stage.lighting.add(hex.position, 1.5, shade(CURSE, 0.5))
    stage.glow(hex.position + CHEST, 0.65, CURSE)
    stage.shine(sprite(patterns.ORB, CURSE, 2), hex.position + CHEST)


def draw_loot(stage: Stage, loot: Loot) -> None:
    colour = colour_of(loot.item)
    stage.stand(icon(loot.item), loot.position, lift=0.15 + 0.07 * math.sin(stage.time_s * 3 + loot.id), shadow=0.25)
    stage.lighting.add(loot.position, 2, shade(colour, 0.4))
    stage.glow(loot.position + CHEST, 1.0, shade(colour, 0.2))
    stage.particles.trail(loot.position - (0, 0.6), colour, 3, stage.dt, size=4)


def draw_ember(stage: Stage, ember: Ember) -> None:
    stage.glow(ember.position, 0.7, shade(BLOOD, 0.7))
    stage.shine(sprite(patterns.EMBER), ember.position + tw.Vec2(0, 0.06 * math.sin(stage.time_s * 5)))


def draw_hearth(stage: Stage, place: tw.Vec2, flame: Flame) -> None:
    stage.stand(sprite(patterns.BRAZIER), place, shadow=0.45)
    if flame is Flame.COLD:
        stage.ring(place, TOUCH - 0.1 + 0.06 * math.sin(stage.time_s * 3), FROST)
        stage.lighting.add(place, 4, shade(FROST, 0.6))
    else:
        colour, size, reach = (FIRE, 1.0, 11) if flame is Flame.LIT else (CURSE, 0.7, 6)
        stage.fire(place - (0, 0.45), colour, size, reach)


def draw_brazier(stage: Stage, brazier: Brazier) -> None:
    draw_hearth(stage, brazier.position, brazier.flame)


def draw_stairs(stage: Stage, stairs: Stairs) -> None:
    well = pygame.Rect(0, 0, 1.75 * TILE, 1.75 * TILE)
    well.center = stage.to_screen(stairs.position)
    pygame.draw.rect(stage.screen, (176, 166, 176), well.inflate(12, 12), border_radius=4)
    pygame.draw.rect(stage.screen, INK, well)
    for n in range(5):
        step = well.left + 3 + 3 * n, well.bottom - 15 * (n + 1), well.width - 6 - 6 * n, 12
        pygame.draw.rect(stage.screen, shade((150, 140, 156), 1 - 0.19 * n), step)
    if stairs.is_open:
        stage.ring(stairs.position, TOUCH, shade(GOLD, 0.8))
        stage.ring(stairs.position, TOUCH, LEAF, stairs.descent)
        stage.lighting.add(stairs.position, 6, GOLD)
        stage.glow(stairs.position, 2, shade(GOLD, 0.4))
    else:
        for x in range(well.left + 9, well.right, 15):
            pygame.draw.rect(stage.screen, (120, 124, 150), (x, well.top, 6, well.height))


def meter(share: float, colour: Colour, size: tuple[int, int]) -> pygame.Surface:
    image = pygame.Surface(size)
    image.fill(INK)
    inside = image.get_rect().inflate(-4, -4)
    image.fill(shade(colour, 0.25), inside)
    inside.width = math.ceil(inside.width * share)
    image.fill(colour, inside)
    image.fill(mix(colour, WHITE, 0.35), (inside.topleft, (inside.width, inside.height // 3)))
    return image
