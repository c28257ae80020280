"""Whatever rests on a body, asleep or on wheels, follows it when it moves and falls when it goes."""

import math
from dataclasses import replace

import pytest

import tickwire as tw
from tests.physics.rig import GO, GROUND, STOP, Car, Crate, come_to_rest, copy, join, start
from tickwire.authority import HostedPhysics
from tickwire.physics import BodySpec, Box, Fixture, Physics, RigidBody, VehicleControls
from tickwire.schema import Quat, Vec3

RIDE_HEIGHT = 0.652


class Parked(Car):
    stops_when_driver_leaves = True


class Ferry(RigidBody, update_rate=10):
    body = BodySpec(Box(20, 2, 12), mass_kg=100_000)
    course: Vec3
    turning: float = 0.0
    """Its own engines hold these, on every side."""

    def apply_forces(self, body, controls, dt):
        if self.course or self.turning:
            now = body.state.velocity
            body.set_velocities(now + (self.course - now).clamped(12 * dt), Vec3(0, self.turning, 0))


class Lift(RigidBody, update_rate=10):
    body = BodySpec(Box(20, 2, 12), kinematic=True)


class Plank(RigidBody, update_rate=10):
    body = BodySpec(Box(12, 0.2, 3), mass_kg=150)


class Raft(RigidBody, update_rate=10):
    body = BodySpec(Box(40, 1, 6), mass_kg=6000)

    def apply_forces(self, body, controls, dt):
        """It floats level, 5 m up, with nothing to slow it."""
        state = body.state
        body.set_velocities(
            Vec3(state.velocity.x, 0.2 + (5 - state.position.y) * 10, 0),
            state.rotation.rotate((0, 1, 0)).cross((0, 20, 0)),
        )


ICE = Fixture(Box(200, 1, 20), (0, 0.5, 200), friction=0)
PIVOT = Fixture(Box(0.2, 0.6, 4), (0, 0.3, -200))
HILL = Fixture(Box(60, 1, 60), (300, 10, 0), Quat.from_axis_angle((0, 0, 1), 0.2))
ACTORS = [Car, Parked, Crate, Ferry, Lift, Plank, Raft]


class Harbour(tw.Game, actors=ACTORS, services=[Physics(scenery=[GROUND, ICE, PIVOT, HILL])]):
    def on_tick(self, dt):
        self.each_tick(dt)

    def each_tick(self, dt):
        pass


class HostedHarbour(Harbour, services=[HostedPhysics()]):
    pass


everywhere = pytest.mark.parametrize("game", [Harbour, HostedHarbour], ids=["server", "hosted"])


class Loaded:
    """A ferry with a braked driver, a parked car and a stack of two crates on it, all asleep; and someone ashore."""

    def __init__(self, game, cls=Ferry):
        self.sim = sim = start(game)
        spawn = sim.server.world.spawn
        self.ferry = spawn(cls(position=(0, 1, 0)))
        join(sim, 0, 30)
        ada, driven = join(sim, 0, -30)
        ada.controls = STOP
        driven.place((-5, 2.66, 3))
        crates = [spawn(Crate(position=(3, y, 3))) for y in (2.5, 3.5)]
        self.riders = [driven, spawn(Parked(position=(5, 2.66, -3))), *crates]
        come_to_rest(sim)
        self.berths = self.places(self.ferry, self.riders)

    @staticmethod
    def places(ferry, riders):
        back = ferry.state.rotation.inverse()
        return [back.rotate(rider.state.position - ferry.state.position) for rider in riders]

    def slip(self):
        """The furthest that any side has a rider from its berth."""
        worlds = [client.world for client in self.sim.clients]
        worlds += [] if isinstance(self.sim.game, HostedHarbour) else [self.sim.server.world]
        return max(
            math.dist(place, berth)
            for world in worlds
            for place, berth in zip(
                self.places(world.get(self.ferry.id), [world.get(r.id) for r in self.riders]), self.berths, strict=True
            )
        )

    def assert_fallen(self):
        come_to_rest(self.sim)
        heights = [rider.position.y for rider in self.riders]
        assert heights[:3] == pytest.approx([RIDE_HEIGHT, RIDE_HEIGHT, 0.5], abs=0.02)
        assert heights[3] < 1.52


@everywhere
@pytest.mark.parametrize(("course", "turning"), [((2, 0, 0), 0), ((0, 0, 2), 0), ((0, 1, 0), 0), ((0, 0, 0), 0.3)])
def test_riders_follow_a_ferry_that_sails_lifts_or_turns(game, course, turning):
    harbour = Loaded(game)
    for step in range(1, 11):
        harbour.ferry.course, harbour.ferry.turning = Vec3(course) * step / 10, turning * step / 10
        harbour.sim.run(seconds=0.2)
    harbour.sim.run(seconds=5)
    assert harbour.ferry.position.distance_to((0, 1, 0)) + harbour.ferry.rotation.angle_to(Quat()) > 0.1
    assert harbour.slip() < 0.2


@everywhere
@pytest.mark.parametrize("field", ["velocity", "position"])
def test_riders_follow_a_ferry_whose_field_is_assigned_in_every_tick(game, field):
    harbour = Loaded(game)
    ferry, world = harbour.ferry, harbour.sim.server.world
    began = world.tick

    def sail(dt):
        speed = min((world.tick - began) * dt, 2)
        setattr(ferry, field, (speed, 0, 0) if field == "velocity" else ferry.position + Vec3(speed * dt, 0, 0))

    harbour.sim.game.each_tick = sail
    harbour.sim.run(seconds=5)
    assert ferry.position.x > 6
    assert harbour.slip() < 0.2
    harbour.sim.game.each_tick = lambda dt: None
    come_to_rest(harbour.sim)
    harbour.sim.run(seconds=1.5)
    assert bool(ferry.host) == (game is HostedHarbour)


@everywhere
@pytest.mark.parametrize(("position", "carry"), [((4, 1, 0), False), ((-60, 1, 0), True)])
def test_riders_come_along_on_a_short_jump_or_when_asked(game, position, carry):
    harbour = Loaded(game)
    harbour.ferry.place(position, Quat.from_axis_angle((0, 1, 0), 1.5), carry=carry)
    come_to_rest(harbour.sim)
    assert harbour.ferry.position.x == pytest.approx(position[0], abs=0.05)
    assert harbour.slip() < 0.2


@everywhere
def test_riders_come_along_on_a_jump_upwards(game):
    harbour = Loaded(game)
    harbour.ferry.place((0, 4, 0), Quat.from_axis_angle((0, 1, 0), 1.5))
    harbour.sim.run(ticks=5)
    assert harbour.ferry.position.y > 3.5
    for place, berth in zip(harbour.places(harbour.ferry, harbour.riders), harbour.berths, strict=True):
        assert place == pytest.approx(berth, abs=0.15)
    come_to_rest(harbour.sim)
    assert min(rider.position.y for rider in harbour.riders) > 2.4


@everywhere
@pytest.mark.parametrize("how", ["despawned", "placed", "assigned", "shrunk"])
def test_riders_fall_when_the_ferry_goes(game, how):
    harbour = Loaded(game)
    if how == "despawned":
        harbour.sim.server.world.despawn(harbour.ferry)
    elif how == "shrunk":
        harbour.ferry.body = BodySpec(Box(1, 1, 1))
    elif how == "placed":
        harbour.ferry.place((-60, 1, 0))
    else:
        harbour.ferry.position = (-60, 1, 0)
    harbour.assert_fallen()


@everywhere
def test_riders_follow_a_kinematic_lift_and_fall_with_it_when_it_is_let_go(game):
    harbour = Loaded(game, Lift)
    lift, sim = harbour.ferry, harbour.sim
    lift.velocity = (0.5, 0.5, 0)
    lift.apply_impulse((0, 0, 1e6))
    sim.run(seconds=2)
    lift.velocity = (0, 0, 0)
    come_to_rest(sim)
    assert lift.position == pytest.approx((1, 2, 0), abs=0.1)
    assert harbour.slip() < 0.1
    lift.body = replace(lift.body, kinematic=False, mass_kg=50_000)
    come_to_rest(sim)
    assert [body.position.y for body in (lift, harbour.riders[1])] == pytest.approx([1, 2 + RIDE_HEIGHT], abs=0.02)


@pytest.mark.parametrize("cls", [Ferry, Lift])
def test_a_deck_whose_position_is_assigned_in_every_tick_stays_in_the_air(cls):
    sim = start(Harbour)
    deck, crate = (sim.server.world.spawn(each(position=(0, y, 0))) for each, y in ((cls, 9), (Crate, 10.5)))
    sim.game.each_tick = lambda dt: setattr(deck, "position", (sim.server.tick * dt, 9, 0))
    sim.run(seconds=6)
    assert deck.position == pytest.approx((6, 9, 0), abs=0.05)
    assert crate.position == pytest.approx((6, 10.5, 0), abs=0.1)


def test_riders_fall_although_their_hosts_missed_the_moment():
    harbour = Loaded(HostedHarbour)
    for client in harbour.sim.clients:
        harbour.sim.freeze(client, 3)
    harbour.sim.server.world.despawn(harbour.ferry)
    harbour.sim.run(seconds=4)
    harbour.assert_fallen()


@pytest.mark.parametrize("asleep", [False, True], ids=["fell asleep", "spawned asleep"])
def test_sleepers_fall_when_scenery_is_taken_out_of_the_engine(asleep):
    sim = start(Harbour)
    spawn = sim.server.world.spawn
    riders = [spawn(Parked(position=(0, 1.66, 200))), spawn(Crate(position=(9, 1.5, 200), asleep=asleep))]
    sim.run(seconds=3)
    assert all(rider.asleep for rider in riders)
    native = sim.server.service(Physics).engine.world
    native.remove_collider(next(handle for handle, each in native.colliders if each.friction == 0))
    sim.run(seconds=8)
    assert [rider.position.y for rider in riders] == pytest.approx([RIDE_HEIGHT, 0.5], abs=0.02)


def test_a_car_drives_on_a_moving_ferry_as_on_land():
    def driven(speed):
        sim = start(Harbour)
        raft = sim.server.world.spawn(Raft(position=(0, 5, 0), velocity=(speed, 0, 0)))
        car = sim.server.world.spawn(Parked(position=(-10, 6.16, 0), velocity=(speed, 0, 0)))
        sim.run(seconds=1)
        car.autopilot = GO
        sim.run(seconds=1.5)
        return car.velocity.x - speed, raft.velocity.x - speed, car.vehicle_state.gear

    car, raft, gear = driven(0)
    assert car > 5
    assert raft == pytest.approx(-car * 1200 / 6000, rel=0.05)  # Momentum is kept.
    assert driven(20) == (pytest.approx(car, rel=0.1), pytest.approx(raft, abs=0.2), gear)


def test_a_creeping_raft_does_not_slide_from_under_sleepers():
    sim = start(Harbour)
    spawn = sim.server.world.spawn
    raft, car, crate = (
        spawn(Raft(position=(0, 5, 0))),
        spawn(Parked(position=(0, 6.16, 0))),
        spawn(Crate(position=(0, 6, 2))),
    )
    sim.run(seconds=3)
    raft.velocity = (0.015, 0, 0)
    sim.run(seconds=20)
    assert raft.position.x > 0.2
    assert (car.position.x, crate.position.x) == pytest.approx((raft.position.x,) * 2, abs=0.03)


@pytest.mark.parametrize("turn", [0.5, 1, 2, 4])
def test_a_crate_on_a_cars_roof_falls_asleep(turn):
    sim = start(Harbour)
    car = sim.server.world.spawn(Parked(position=(0, 0.66, 0)))
    crate = sim.server.world.spawn(Crate(position=(1.2, 1.8, 0.3), rotation=Quat.from_axis_angle((0, 1, 0), turn)))
    sim.run(seconds=3)
    assert car.asleep and crate.asleep
    assert crate.touching == [car]


@pytest.mark.parametrize(("tilt", "y"), [(0.005, 1.497), (0.01, 1.5)])
def test_a_sleeper_that_is_put_a_little_inside_another_does_not_float_off_and_wake(tilt, y):
    sim = start(Harbour)
    upper = Crate(position=(0.2, y, 50), rotation=Quat.from_axis_angle((0, 0, 1), tilt), asleep=True)
    crates = sim.server.world.spawn_many([Crate(position=(0, 0.5, 50), asleep=True), upper])
    for _ in range(120):
        sim.run(ticks=1)
        assert all(crate.asleep for crate in crates)


def test_a_car_tips_a_seesaw_and_holds_it_down_asleep():
    sim = start(Harbour)
    plank = sim.server.world.spawn(Plank(position=(0, 0.7, -200)))
    sim.run(seconds=1)
    car = sim.server.world.spawn(Parked(position=(3, 1.5, -200)))
    sim.run(seconds=6)
    assert car.asleep and plank.asleep
    assert plank.rotation.rotate((1, 0, 0)).y == pytest.approx(-0.1, abs=0.01)


def test_a_wheel_does_not_fling_a_light_body():
    class Tile(RigidBody):
        body = BodySpec(Box(1, 0.1, 1), mass_kg=0.5)

    class Littered(Harbour, actors=[Tile]):
        pass

    sim = start(Littered)
    tile = sim.server.world.spawn(Tile(position=(6, 0.05, 0.8)))
    car = sim.server.world.spawn(Car(position=(0, 0.66, 0), autopilot=GO))
    speeds = []
    sim.each_frame.append(lambda: speeds.append(tile.velocity.length()))
    sim.run(seconds=3)
    assert car.position.x > 15
    assert max(speeds) < 2


@pytest.mark.parametrize("heading_deg", [0, 90])
def test_a_braked_car_sleeps_on_a_hill_and_rolls_when_the_brake_is_let_go(heading_deg):
    sim = start(Harbour)
    ada, car = join(sim)
    ada.controls = STOP
    car.place((300, 11.2, 0), Quat(HILL.rotation) * Quat.from_axis_angle((0, 1, 0), math.radians(heading_deg)))
    come_to_rest(sim)
    assert car.position.x == pytest.approx(300, abs=0.2)
    ada.controls = VehicleControls()
    sim.run(seconds=2)
    assert (car.position.x < 298) == (copy(ada, car).state.position.x < 298) == (heading_deg == 0)
