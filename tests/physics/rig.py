"""A yard with a wall in it, shared by the tests of networked and of hosted physics."""

import itertools
import math

import tickwire as tw
from tickwire.physics import BodySpec, Box, Fixture, Physics, RigidBody, Vehicle, VehicleControls
from tickwire.testing import Simulation

DT = 1 / 30
RTT_100 = tw.Network(latency_ms=50)
BAD = tw.Network(latency_ms=50, jitter_ms=15, loss=0.1, duplicate=0.05)
GO, STOP = VehicleControls(throttle=1), VehicleControls(brake=1, handbrake=1)
GROUND = Fixture(Box(4000, 2, 4000), (0, -1, 0))
WALL = Fixture(Box(1, 10, 40), (-30, 5, 0))


class Car(Vehicle, update_rate=10, relevant_within=100.0):
    pass


class Crate(RigidBody, update_rate=10, relevant_within=100.0):
    body = BodySpec(Box(1, 1, 1), mass_kg=20)


class Yard(tw.Game, actors=[Car, Crate], services=[Physics(scenery=[GROUND, WALL])]):
    pass


def start(game=Yard, network=RTT_100, seed=1, **options):
    return Simulation(game(), seed=seed, network=network, frame_rate=60, **options)


def join(sim, x=0.0, z=0.0, mode=None, cls=Car, heading_deg=0, **options):
    """A client, and on the server the car that it drives."""
    client = sim.connect(**options)
    if mode is not None:
        client.on(tw.Spawned, lambda event: setattr(event.actor, "mode", mode))
    player = sim.server.world.player(client.player.id)
    rotation = tw.Quat.from_axis_angle((0, 1, 0), math.radians(heading_deg))
    player.viewpoint = car = sim.server.world.spawn(cls(position=(x, 0.66, z), rotation=rotation), owner=player)
    sim.run(until=lambda: client.world.get(car.id))
    return client, car


def crate_at(sim, x, z=0.0, y=0.5, cls=Crate, **fields):
    return sim.server.world.spawn(cls(position=(x, y, z), **fields))


def copy(client, actor):
    return client.world.get(actor.id)


def physics_stats(client):
    return client.stats.services["physics"]


def come_to_rest(sim):
    """Stop everyone, and demand that every client's own simulation ends where the server has each body."""
    sim.network = RTT_100
    for client in sim.clients:
        client.controls = STOP
    worlds = [sim.server.world, *(client.world for client in sim.clients)]
    sim.run(seconds=0.5)
    sim.run(seconds=20, until=lambda: all(body.state.asleep for world in worlds for body in world.all(RigidBody)))
    sim.run(seconds=1.2)
    sim.assert_converged()
    for client in sim.clients:
        for body in client.world.all(RigidBody):
            assert body.state.asleep
            assert body.smoothed.position.distance_to(sim.server.world.get(body.id).position) < 0.005


class Watch:
    """Follows one body on one client, frame by frame."""

    def __init__(self, sim, client, actor):
        self.drawn, self._local, self._true = [], {}, {}

        def look():
            self.drawn.append(copy(client, actor).smoothed.position)
            self._local.setdefault(client.world.tick, copy(client, actor).state.position)
            self._true[actor.state_tick] = actor.position

        sim.each_frame.append(look)

    @property
    def errors(self):
        """Between the client's copy and the authority's, at the same tick."""
        return [at.distance_to(self._true[tick]) for tick, at in self._local.items() if tick in self._true]

    @property
    def jump(self):
        """The most that a frame's movement differed from that of the frame before."""
        moves = [after - before for before, after in itertools.pairwise(self.drawn)]
        return max(a.distance_to(b) for a, b in itertools.pairwise(moves))
