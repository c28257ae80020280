"""Draws the race as the player's client sees it, and reads the keys."""

from __future__ import annotations

import itertools
import math

import tickwire as tw
from tickwire.demos.kit import window
from tickwire.demos.kit.window import Colour, colour_of, label, pygame
from tickwire.demos.racing import dashboard
from tickwire.demos.racing.demo import MODES, RacingDemo
from tickwire.demos.racing.game import Car
from tickwire.demos.racing.models import blocks_of, draw_blocks, footprint
from tickwire.demos.racing.scenery import GRASS, Scenery, project
from tickwire.physics import AUTOMATIC, REVERSE, BodyState, Physics, RigidBody, VehicleControls

NETWORKS = ("4g", "3g", "bad", "awful", "perfect")
WOOD: Colour = (214, 160, 92)
STEERING_PER_S = 4.0
SKID_M_S = 2.5


class View:
    def __init__(self, demo: RacingDemo) -> None:
        self._demo, self._client = demo, demo.you
        self._physics, self._prediction = demo.you.service(Physics), demo.you.service(tw.Prediction)
        self._track = demo.server.world.map
        self._scenery = Scenery(self._track)
        self._network = (demo.options.network or "perfect").rpartition("/")[2]
        self._networks = itertools.cycle(NETWORKS)
        self._look_ahead = tw.Vec3()
        self._steering = self._frame_s = 0.0
        self._tyres: dict[tuple[int, int], tw.Vec3] = {}
        """Where each tyre that is sliding was in the last frame."""

    def handle(self, events: list[pygame.event.Event]) -> None:
        car = self._client.world.mine(Car)
        for key in [event.key for event in events if event.type == pygame.KEYDOWN]:
            if 0 <= key - pygame.K_1 < len(MODES):
                self._demo.mode = list(MODES)[key - pygame.K_1]
            elif key == pygame.K_n:
                self._network = next(self._networks)
                for client in self._demo.clients:
                    client.network = tw.Network.named(self._network)
            elif key == pygame.K_r and car is not None:
                car.rescue()
        if car is not None:
            self._client.controls = self._controls(car.state, pygame.key.get_pressed())

    def _controls(self, state: BodyState, keys: pygame.key.ScancodeWrapper) -> VehicleControls:
        speed = state.velocity.dot(state.rotation.rotate((1, 0, 0)))
        turn = (keys[pygame.K_d] or keys[pygame.K_RIGHT]) - (keys[pygame.K_a] or keys[pygame.K_LEFT])
        reach = STEERING_PER_S * self._frame_s
        # A key is all or nothing, so it is given less lock at speed.
        self._steering += min(max(turn / (1 + abs(speed) / 14) - self._steering, -reach), reach)
        up, down = keys[pygame.K_w] or keys[pygame.K_UP], keys[pygame.K_s] or keys[pygame.K_DOWN]
        reversing = down and not up and speed < 1
        return VehicleControls(
            steering=self._steering,
            throttle=float(up or reversing),
            brake=float(down and not reversing),
            handbrake=float(keys[pygame.K_SPACE]),
            gear=REVERSE if reversing else AUTOMATIC,
        )

    def advance(self, dt: float) -> None:
        self._frame_s, world, sliding = dt, self._client.world, {}
        if (mine := world.mine(Car)) is not None:
            self._look_ahead = self._look_ahead.lerp(mine.state.velocity * 0.45, -math.expm1(-dt * 1.5))
        for car in world.drawn(Car):
            state = car.state
            if abs(state.velocity.dot(state.rotation.rotate((0, 0, 1)))) > SKID_M_S:
                for number, wheel in enumerate(car.vehicle.wheels[2:]):
                    at = sliding[car.id, number] = car.position + car.rotation.rotate(wheel.mount)
                    if (last := self._tyres.get((car.id, number), at)).distance_to(at) < 3:
                        self._scenery.skid(last, at)
        self._tyres = sliding

    def _paint(self, body: RigidBody) -> Colour:
        if self._demo.hosted:
            return colour_of(body.host_id) if body.host_id else window.DIM
        return colour_of(body.owner.id) if body.owner else WOOD

    def draw(self, surface: pygame.Surface) -> None:
        world = self._client.world
        mine = world.mine(Car)
        x, _, z = mine.smoothed.position + self._look_ahead if mine else tw.Vec3()
        corner = tw.Vec2(project(x, 0, z)) - surface.get_rect().center - self._scenery.origin
        corner = tw.Vec2(round(corner.x), round(corner.y))
        camera = corner + self._scenery.origin
        surface.fill(GRASS)
        surface.blit(self._scenery.picture, -corner)
        on_screen = surface.get_rect().inflate(120, 120).collidepoint
        bodies = [body for body in world.drawn(RigidBody) if on_screen(tw.Vec2(project(*body.position)) - camera)]
        bodies.sort(key=lambda body: body.position.z + body.position.y)
        for body in bodies:
            self._draw_ground_marks(surface, camera, body)
        for body in bodies:
            controls = self._prediction.controls_at(body, world.__store__.tick)
            steering, brake = (controls.steering, controls.brake) if isinstance(controls, VehicleControls) else (0, 0)
            draw_blocks(surface, camera, body, blocks_of(body, steering, brake > 0), self._paint(body))
        for car in bodies:
            if isinstance(car, Car):
                hosting = " (host)" if car.owner and car.host is car.owner else ""
                name = label(car.name + hosting, window.TEXT if car == mine else self._paint(car), 18)
                above = tw.Vec2(project(*car.position)) - camera - (0, 34)
                surface.blit(name, name.get_rect(midbottom=above))
        dashboard.draw(surface, self._demo, self._track, self._network)

    def _draw_ground_marks(self, surface: pygame.Surface, camera: tw.Vec2, body: RigidBody) -> None:
        shadow = BodyState(body.position + tw.Vec3(0.4, 0, 0.2) * body.position.y, body.rotation)
        pygame.draw.polygon(surface, (28, 32, 40), footprint(body, shadow, camera, 0.2))
        if isinstance(body, Car) and (host := body.host) is not None:
            for hosts_car in body.world.owned_by(host, Car):
                ends = [tw.Vec2(project(*car.position)) - camera for car in (body, hosts_car.smoothed)]
                pygame.draw.aaline(surface, self._paint(body), ends[0], ends[1])
        if (target := self._physics.target(body)) is not None and not body.state.asleep:
            pygame.draw.aalines(surface, window.ACCENT, True, footprint(body, target, camera, 0.9))
