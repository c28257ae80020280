"""Cars and crates, as flat-shaded blocks."""

from __future__ import annotations

import functools
import itertools
import math
from typing import NamedTuple

import tickwire as tw
from tickwire.demos.kit.window import Colour, pygame
from tickwire.demos.racing.game import CRATE_SIZE, Car
from tickwire.demos.racing.scenery import DEPTH, HEIGHT, project, shaded
from tickwire.physics import BodyState, Box, RigidBody

_GLASS, _TYRE, _LAMP, _BRAKE_LAMP = (40, 54, 78), (16, 17, 22), (255, 246, 200), (255, 60, 50)
_SUN, _TO_CAMERA = tw.Vec3(-0.4, 0.85, -0.2).normalized(), tw.Vec3(0, DEPTH, HEIGHT)
_CORNERS = list(itertools.product((-0.5, 0.5), repeat=3))
_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_TOP, _BOTTOM = 3, 2


class Block(NamedTuple):
    corners: list[tw.Vec3]
    colour: Colour | None = None
    top: Colour | None = None
    """None stands for the paint, in both."""


@functools.lru_cache(1024)
def block(
    centre: tuple[float, float, float],
    size: tuple[float, float, float],
    colour: Colour | None = None,
    top: Colour | None = None,
    taper: tuple[float, float] = (1.0, 1.0),
    yaw: float = 0.0,
) -> Block:
    corners = []
    for x, y, z in _CORNERS:
        along, across = taper if y > 0 else (1.0, 1.0)
        ground = tw.Vec2(x * size[0] * along, z * size[2] * across).rotated(yaw)
        corners.append(tw.Vec3(ground.x, y * size[1], ground.y) + centre)
    return Block(corners, colour, top)


_HULL = [
    block((0, -0.05, 0), (4.0, 0.55, 1.7), taper=(0.96, 0.92)),
    *(block((1.82, 0.22, z), (0.2, 0.04, 0.36), _LAMP, _LAMP) for z in (-0.52, 0.52)),
    block((-0.25, 0.47, 0), (2.3, 0.5, 1.5), _GLASS, taper=(0.52, 0.8)),
    block((-1.8, 0.55, 0), (0.36, 0.07, 1.8), _TYRE, (34, 38, 50)),
]
_BRAKE_LAMPS = [block((-2.02, 0.1, z), (0.16, 0.2, 0.5), _BRAKE_LAMP, _BRAKE_LAMP) for z in (-0.5, 0.5)]
_CRATE = [block((0, 0, 0), (CRATE_SIZE,) * 3)]


def blocks_of(body: RigidBody, steering: float, braking: bool) -> list[Block]:
    if not isinstance(body, Car):
        return _CRATE
    wheels = []
    for build, wheel in zip(body.vehicle.wheels, body.vehicle_state.wheels, strict=True):
        x, y, z = build.mount
        size, yaw = (
            (2.2 * build.radius, 1.7 * build.radius, 0.34),
            math.radians(round(steering * build.steer_deg / 3) * 3),
        )
        wheels.append(block((x, y - round(wheel.spring_length, 1), z * 1.08), size, _TYRE, _TYRE, yaw=yaw))
    return [*wheels, *(_BRAKE_LAMPS if braking else ()), *_HULL]


def draw_blocks(surface: pygame.Surface, camera: tw.Vec2, body: RigidBody, blocks: list[Block], paint: Colour) -> None:
    """`body` is from `world.drawn`."""
    position, rotation = body.position, body.rotation
    forward, up, right = (rotation.rotate(axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    (fu, fv), (uu, uv), (ru, rv) = (project(*axis) for axis in (forward, up, right))
    u, v = tw.Vec2(project(*position)) - camera
    normals = -forward, forward, -up, up, -right, right
    lit = [(n, 0.62 + 0.42 * normal.dot(_SUN)) for n, normal in enumerate(normals) if normal.dot(_TO_CAMERA) > -0.5]
    upright = up.dot(_TO_CAMERA) > 0
    # The top goes last, since tapered sides lean in under it.
    lit.sort(key=lambda face: (face[0] == _TOP and upright, normals[face[0]].dot(_TO_CAMERA)))
    for corners, colour, top in blocks if upright else reversed(blocks):
        pixels = [(u + fu * x + uu * y + ru * z, v + fv * x + uv * y + rv * z) for x, y, z in corners]
        for number, light in lit:
            fill = shaded((top if number == _TOP else colour) or paint, light)
            face = [pixels[corner] for corner in _FACES[number]]
            pygame.draw.polygon(surface, fill, face)
            pygame.draw.aalines(surface, fill, True, face)


def footprint(body: RigidBody, pose: BodyState, camera: tw.Vec2, grown: float = 0.0) -> list[tw.Vec2]:
    """The body's outline at that pose, on the ground."""
    shape = body.body.shape
    assert isinstance(shape, Box)
    forward = pose.rotation.rotate((1, 0, 0))
    heading, outline = math.atan2(forward.z, forward.x), []
    for corner in _FACES[_BOTTOM]:
        along, _, across = _CORNERS[corner]
        x, z = tw.Vec2(along * (shape.length + grown), across * (shape.width + grown)).rotated(heading)
        outline.append(tw.Vec2(project(pose.position.x + x, 0, pose.position.z + z)) - camera)
    return outline
