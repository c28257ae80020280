"""The race's actors and rules."""

from __future__ import annotations

import math
from typing import Any

import tickwire as tw
from tickwire.authority import HostedPhysics
from tickwire.demos.racing.track import Track, facing
from tickwire.physics import BodySpec, Box, Physics, RigidBody, Vehicle

MAX_CARS = 24
SYNC_RANGE = 110.0
RIDE_HEIGHT = 0.66
CRATE_SIZE = 1.2
CRATE_STACKS = ((70.0, 4.5), (215.0, -4.0), (370.0, 4.0))
"""Along the track, and to the right of its middle."""
NOWHERE = 0, -1e6, 0
RESCUE_AFTER_S = 2.0


class Car(Vehicle, relevant_within=SYNC_RANGE, update_rate=10):
    name: str = ""
    _overturned_s = 0.0

    @tw.rpc.server
    def rescue(self) -> None:
        track: Track = self.world.map
        along = track.locate(self.position)
        x, z = track.point(along)
        self.place((x, RIDE_HEIGHT + 1, z), facing(track.direction(along)))


class Crate(RigidBody, relevant_within=SYNC_RANGE, update_rate=10):
    body = BodySpec(Box(CRATE_SIZE, CRATE_SIZE, CRATE_SIZE), mass_kg=30, friction=0.6, restitution=0.2)


class Standing(tw.Actor, update_rate=4):
    """Seen at any distance, unlike the car."""

    metres: float = tw.field(step=1.0)
    host_id: int = 0


class Racing(
    tw.Game,
    actors=[Car, Crate, Standing],
    services=[Physics(scenery=Track.fixtures)],
    tick_rate=60,
    max_players=MAX_CARS,
):
    def __init__(self, update_rate: float = 10, crates: bool = True) -> None:
        self._update_rate, self._crates = update_rate, crates
        self._standings: dict[Car, Standing] = {}

    @classmethod
    def load_map(cls, name: str) -> Track:
        return Track()

    def on_start(self) -> None:
        track: Track = self.world.map
        for along, right in CRATE_STACKS if self._crates else ():
            for across, level in ((-0.55, 0), (0.55, 0), (0.0, 1)):
                x, z = track.point(along, right + across * CRATE_SIZE)
                position = tw.Vec3(x, (level + 0.5) * CRATE_SIZE, z)
                crate = self.world.spawn(Crate(position=position, rotation=facing(track.direction(along))))
                crate.net.update_rate = self._update_rate

    def on_login(self, login: tw.Login) -> dict[str, Any]:
        """With the option `blind`, a player is sent their own car alone."""
        return login.options

    def on_join(self, player: tw.Player) -> None:
        track: Track = self.world.map
        slot = (player.id - 1) % MAX_CARS
        along = -6.0 - 4.5 * slot
        x, z = track.point(along, 3.0 if slot % 2 else -3.0)
        car = Car(name=player.name[:16], position=tw.Vec3(x, RIDE_HEIGHT, z), rotation=facing(track.direction(along)))
        car.net.update_rate = self._update_rate
        self.world.spawn(car, owner=player)
        player.viewpoint = NOWHERE if (player.data or {}).get("blind") else car
        self._standings[car] = self.world.spawn(Standing(metres=along), owner=player)

    def on_leave(self, player: tw.Player) -> None:
        self._standings = {car: standing for car, standing in self._standings.items() if car.owner is not player}

    def on_tick(self, dt: float) -> None:
        track: Track = self.world.map
        if self.world.tick % 6:
            return
        for car, standing in self._standings.items():
            standing.metres += math.remainder(track.locate(car.position) - standing.metres, track.length)
            standing.host_id = car.host_id
            overturned = car.rotation.rotate((0, 1, 0)).y < 0.5
            car._overturned_s = car._overturned_s + 6 * dt if overturned else 0.0
            if car._overturned_s > RESCUE_AFTER_S:
                car.rescue()


class HostedRacing(Racing, services=[HostedPhysics()]):
    pass
