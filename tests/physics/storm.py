"""A seeded storm over physics: a walled yard whose bodies are driven, stacked, moved, rebuilt and taken away.

The oracle uses no engine and no ray of the service. From poses and sizes alone it asks that nothing leaves the yard,
that nothing rests in the air or in the ground, and that every client rests on the server's very numbers.
"""

import itertools
import math
import random
from dataclasses import replace

import tickwire as tw
from tests.physics.rig import GROUND, STOP
from tickwire.physics import (
    BodySpec,
    Box,
    ErrorCorrection,
    Fixture,
    Physics,
    PredictiveInterpolation,
    Resimulation,
    RigidBody,
    Sphere,
    Vehicle,
    VehicleControls,
)
from tickwire.schema import Quat, Vec3
from tickwire.testing import Simulation

HALF, MAX_CLIENTS, MAX_LOOSE = 30, 3, 8
WALLS = [Fixture(Box(10, 400, 90), (side * (HALF + 5), 190, 0)) for side in (-1, 1)]
WALLS += [Fixture(Box(90, 400, 10), (0, 190, side * (HALF + 5))) for side in (-1, 1)]
LINKS = [*(tw.Network.named(name) for name in ("lan", "4g", "3g", "bad")), tw.Network(loss=1)]
MODES = [Resimulation(), Resimulation(), PredictiveInterpolation(), ErrorCorrection()]
LOOSE = [
    BodySpec(Box(1, 1, 1), mass_kg=20),
    BodySpec(Box(2, 0.5, 1.5), mass_kg=60, restitution=0.3),
    BodySpec(Sphere(0.6), mass_kg=30, linear_damping=1, angular_damping=2),
]
DECK = BodySpec(Box(9, 1, 6), mass_kg=4000)
AWAY_WITHIN_S, GAP = 4.0, 0.06


class Car(Vehicle, update_rate=10):
    stops_when_driver_leaves = True


class Thing(RigidBody, update_rate=10):
    pass


class Storm:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        physics = Physics(scenery=[GROUND, *WALLS])

        class Yard(tw.Game, actors=[Car, Thing], services=[physics], tick_rate=rng.choice([30, 30, 60])):
            def on_join(game, player):
                game.world.spawn(Car(**self.drop_zone(Car.body)), owner=player)

        self.sim = Simulation(Yard(), seed, LINKS[0], frame_rate=60)
        self.world, self.ids, self.down_since = self.sim.server.world, {}, {}
        self.sim.each_frame.append(self.check)

    def run(self, steps):
        for action in (self.deck, self.join, self.join, self.spawn, self.spawn):
            action()
        actions = {
            self.steer: 4, self.link: 3, self.hitch: 1, self.join: 1, self.spawn: 4, self.deck: 1, self.despawn: 2,
            self.place: 2, self.push: 2, self.false_push: 1, self.rebuild: 2, self.pin: 1, self.hide: 1,
        }  # fmt: skip
        for _ in range(2):
            for _ in range(steps // 2):
                self.rng.choices(list(actions), list(actions.values()))[0]()
                self.sim.run(seconds=self.rng.choice([0.05, 0.2, 1.0]))
            self.demand_rest()
            self.take_a_support()
            self.demand_rest()

    # What happens.

    @property
    def bodies(self):
        return self.world.all(RigidBody)

    def some_thing(self):
        return self.rng.choice(self.world.all(Thing) or [None])

    def drop_zone(self, spec, but=None):
        """Above everything, and often right above something."""
        rng, others = self.rng, [body for body in self.bodies if body is not but]
        x, _, z = rng.choice(others).position if others and rng.random() < 0.7 else (rng.uniform(-20, 20),) * 3
        x, z, radius = max(-22, min(x + rng.uniform(-0.2, 0.2), 22)), max(-22, min(z, 22)), spec.shape.radius
        near = [b for b in others if math.hypot(b.position.x - x, b.position.z - z) < radius + b.body.shape.radius]
        top = max([b.position.y + extent(b, Vec3(0, 1, 0)) for b in near], default=0)
        return {"position": (x, top + 1, z), "rotation": Quat.from_axis_angle((0, 1, 0), rng.uniform(0, math.tau))}

    def join(self):
        if len(self.sim.clients) < MAX_CLIENTS:
            client, mode = self.sim.connect(), self.rng.choice(MODES)
            self.ids[client] = client.player.id
            client.on(tw.Spawned, lambda event: setattr(event.actor, "mode", mode))

    def steer(self):
        throttle, steering = self.rng.choice([0, 0.4, 1]), self.rng.uniform(-1, 1)
        self.rng.choice(self.sim.clients).controls = VehicleControls(throttle=throttle, steering=steering)

    def link(self):
        client = self.rng.choice(self.sim.clients)
        client.network = self.rng.choice(LINKS)
        if client.network.loss == 1:
            self.down_since.setdefault(client, self.sim.now)
        else:
            self.down_since.pop(client, None)

    def hitch(self):
        self.sim.freeze(self.rng.choice(self.sim.clients), self.rng.choice([0.2, 0.9, 2.5]))

    def spawn(self, spec=None):
        if len(self.world.all(Thing)) < MAX_LOOSE:
            spec = spec or self.rng.choice(LOOSE)
            thing = Thing(**self.drop_zone(spec))
            thing.body = spec
            self.world.spawn(thing)

    def deck(self):
        if all(thing.body.shape != DECK.shape for thing in self.world.all(Thing)):
            self.spawn(DECK)

    def despawn(self):
        if thing := self.some_thing():
            self.world.despawn(thing)

    def place(self, body=None):
        body = body or self.rng.choice(self.bodies)
        if not body.body.kinematic:
            body.place(**self.drop_zone(body.body, but=body))

    def push(self, world=None):
        if bodies := (world or self.world).all(RigidBody):
            body = self.rng.choice(bodies)
            body.apply_impulse(Vec3(self.rng.uniform(-4, 4), 2, self.rng.uniform(-4, 4)) * body.body.mass_kg)

    def false_push(self):
        self.push(self.rng.choice(self.sim.clients).world)

    def rebuild(self, thing=None):
        """Never to a larger size, which could wedge it."""
        if thing := thing or self.some_thing():
            thing.body = replace(LOOSE[2], shape=Sphere(max(thing.body.shape.thickness / 3, 0.2)))

    def pin(self):
        if thing := self.some_thing():
            thing.body = replace(thing.body, kinematic=not thing.body.kinematic)
            thing.velocity = thing.angular_velocity = (0, 0, 0)

    def hide(self):
        if (thing := self.some_thing()) and (players := list(self.world.players)):
            self.world.hide(thing, self.rng.choice(players))

    def take_a_support(self):
        """With everything asleep, the lowest thing that bears another goes."""
        bearers = [a for a in self.world.all(Thing) if any(b is not a and gap(a, b) < 0.7 for b in self.bodies)]
        if bearers:
            lowest = min(bearers, key=lambda thing: thing.position.y)
            self.rng.choice([self.world.despawn, self.place, self.rebuild])(lowest)

    # Safety.

    def check(self):
        for body in self.bodies:
            x, y, z = body.position
            assert max(abs(x), abs(z)) < HALF + 0.5 and y > -0.5, f"{body} has left the yard, at {body.position}"
        for client, since in self.down_since.items():
            player = self.world.player(self.ids[client])
            if player and self.sim.now - since > AWAY_WITHIN_S:
                assert all(car.driver is not player for car in self.world.all(Car)), f"{player} still drives"

    # Progress.

    def demand_rest(self):
        sim = self.sim
        self.down_since.clear()
        for client in sim.clients:
            client.network, client.controls = tw.Network(latency_ms=40), STOP
        for thing, player in itertools.product(self.world.all(Thing), self.world.players):
            self.world.reset_visibility(thing, player)
        began = calm_since = sim.now
        while sim.now - calm_since < 0.75:
            sim.run(seconds=0.25)
            if found := list(self.disagreements(may_creep=sim.now - began > 10)):
                assert sim.now - began < 30, found
                calm_since = sim.now
        for body in self.bodies:
            self.check_support(body)

    def disagreements(self, may_creep=False):
        """A ball under a car, or four tons on a small box, may creep for minutes. Clients must keep up with that."""
        for body, client in itertools.product(self.bodies, self.sim.clients):
            seen = client.world.get(body.id)
            if may_creep and seen and not body.asleep:
                if body.velocity.length() > 0.1 or math.dist(seen.smoothed.position, body.position) > 0.15:
                    yield f"{body} still moves, or is elsewhere for player {self.ids[client]}"
            elif not (client.connected and seen and body.asleep and seen.state.asleep):
                yield f"{body} (asleep: {body.asleep}) is not at rest for player {self.ids[client]}"
            elif (
                max(math.dist(at.position, seen.position) for at in (seen.state, seen.smoothed)) > 1e-6
                or math.dist(seen.position, body.position) > 1e-3  # The field's own step.
                or seen.smoothed.rotation.angle_to(body.rotation) > 2e-3
                or seen.body != body.body
            ):
                yield f"{body} rests at {seen.smoothed.position} for player {self.ids[client]}, not {body.position}"

    def check_support(self, body):
        if body.body.kinematic:
            return
        others = [other for other in self.bodies if other is not body]
        clearance = body.position.y - extent(body, Vec3(0, 1, 0))
        slack = GAP + 0.45 * isinstance(body, Car)  # Its wheels reach further than its body.
        assert clearance > -GAP, f"{body} rests {-clearance:.2f} m in the ground"
        assert min([clearance, *(gap(body, other) for other in others)]) < slack, f"{body} hangs at {body.position}"


def axes_of(body):
    return [body.rotation.rotate(axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]


def extent(body, direction):
    """How far it reaches from its centre along a unit direction."""
    shape = body.body.shape
    if isinstance(shape, Sphere):
        return shape.radius
    sizes = shape.length, shape.height, shape.width
    return sum(abs(axis.dot(direction)) * size / 2 for axis, size in zip(axes_of(body), sizes, strict=True))


def gap(first, second):
    """The two are at least this far apart, by the theorem of separating axes."""
    between, ours, theirs = second.position - first.position, axes_of(first), axes_of(second)
    candidates = [between, *ours, *theirs, *(a.cross(b) for a in ours for b in theirs)]
    directions = [each.normalized() for each in candidates if each.length() > 1e-3]
    return max(abs(between.dot(way)) - extent(first, way) - extent(second, way) for way in directions)
