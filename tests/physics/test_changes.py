"""What a game does to a body in mid-play: rebuilds it, places it, throws it, casts rays at it."""

import math
from dataclasses import replace

import pytest

import tickwire as tw
from tests.physics.rig import GO, Car, Crate, Watch, Yard, come_to_rest, copy, crate_at, join, start
from tickwire.physics import BodySpec, Box, DrivetrainSpec, Physics, RigidBody, Sphere, VehicleSpec
from tickwire.replay import Playback, Recorder

BALL = BodySpec(Sphere(2), mass_kg=5)


def test_an_assigned_body_reaches_every_client_and_a_replay(tmp_path):
    with start(services=[Recorder(tmp_path / "yard.twr")]) as sim:
        ada, _ = join(sim)
        grown, other = crate_at(sim, 10), crate_at(sim, 20)
        sim.run(seconds=1)
        grown.body = BALL
        bob, _ = join(sim, 0, 10)
        come_to_rest(sim)
        assert grown.position.y == pytest.approx(2, abs=0.01)
        assert copy(ada, grown).body == copy(bob, grown).body == BALL != other.body == Crate.body
        assert bob.service(Physics).cast_ray((10, 9, 0), (0, -1, 0)).point.y == pytest.approx(4, abs=0.01)
    with Playback(Yard, tmp_path / "yard.twr") as playback:
        playback.seek(2)
        assert playback.world.get(grown.id).body == BALL


def test_a_body_can_be_assigned_before_the_spawn():
    sim, crate = start(), Crate(position=(0, 5, 0))
    crate.body = BALL
    sim.server.world.spawn(crate)
    sim.run(seconds=2)
    assert crate.position.y == pytest.approx(2, abs=0.01)


def test_an_assigned_vehicle_is_driven_and_predicted():
    sim = start()
    (ada, weak), (bob, usual) = join(sim), join(sim, 0, 10)
    weak.vehicle = replace(weak.vehicle, drivetrain=DrivetrainSpec(torque_nm=65))
    sim.run(seconds=0.5)
    watch = Watch(sim, ada, weak)
    ada.controls = bob.controls = GO
    sim.run(seconds=1.5)
    assert 1 < weak.velocity.x < usual.velocity.x / 3
    assert max(watch.errors) < 0.02


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda car, seen: setattr(car, "body", Box(1, 1, 1)), "must be a BodySpec"),
        (lambda car, seen: setattr(seen, "body", BALL), "only the server"),
        (lambda car, seen: setattr(car, "body", replace(BALL, kinematic=True)), "cannot be kinematic"),
        (lambda car, seen: setattr(car, "vehicle", VehicleSpec(wheels=car.vehicle.wheels[:3])), "has 4 wheels"),
        (lambda car, seen: seen.place((0, 1, 0)), "only the server"),
        (lambda car, seen: Car().place((0, 1, 0)), "once it is spawned"),
    ],
)
def test_a_change_that_cannot_be_made_raises(act, cause):
    ada, car = join(start())
    with pytest.raises(tw.TickwireError, match=cause):
        act(car, copy(ada, car))


def test_a_fast_car_that_is_placed_at_rest_stays_there():
    sim = start()
    car = sim.server.world.spawn(Car(position=(0, 0.66, 0), autopilot=GO))
    sim.run(seconds=4)
    car.autopilot = None
    car.place((0, 0.66, 0))
    sim.run(seconds=2)
    assert car.position.x == pytest.approx(0, abs=0.05)


def test_a_ray_names_the_actor_that_it_meets_and_can_leave_one_out():
    sim = start()
    ada, car = join(sim)
    crate = crate_at(sim, 10)
    sim.run(seconds=1)
    for side in (sim.server, ada):
        cast, own = side.service(Physics).cast_ray, side.world.get(car.id)
        assert cast(own.position, (5, 0, 0)).actor is own
        hit = cast(own.position, (5, 0, 0), ignore=own)
        assert hit.actor is side.world.get(crate.id)
        assert (hit.distance, hit.point.x, hit.normal.x) == pytest.approx((9.5, 9.5, -1), abs=0.01)
        assert cast(own.position, (5, 0, 0), 9, ignore=own) is None
        assert cast((0, 3, 9), (0, -1, 0)).actor is None
        for direction in ((0, 0, 0), (math.nan, 1, 0)):
            with pytest.raises(tw.UsageError, match="a ray needs"):
                cast((0, 3, 9), direction)


class Throw(tw.Input):
    throw: bool = tw.field(press=True)


class Grenade(RigidBody, update_rate=10):
    body = BodySpec(Box(0.2, 0.2, 0.2))


class Thrower(tw.Actor):
    thrown: int = tw.field(predicted=True)
    jammed: bool = tw.field(when=tw.When.NEVER)

    def simulate(self, controls: Throw, dt: float) -> None:
        if controls.throw and not self.jammed:
            self.thrown += 1
            self.world.spawn(Grenade(position=(0, 2, 0), velocity=(10, 6, 0)))


class Range(Yard, actors=[Grenade, Thrower]):
    def on_join(self, player):
        self.thrower = self.world.spawn(Thrower(), owner=player)


def thrown(jammed):
    sim = start(Range, tw.Network(latency_ms=100))
    ada = sim.connect()
    sim.run(seconds=1)
    sim.game.thrower.jammed, ada.controls = jammed, Throw(throw=True)
    sim.run(until=lambda: ada.world.all(Grenade))
    ada.controls = Throw()
    return sim, ada, ada.world.one(Grenade)


def test_a_predicted_spawn_flies_at_once_and_goes_on_smoothly_when_it_is_confirmed():
    sim, ada, grenade = thrown(jammed=False)
    sim.run(ticks=1)
    drawn = []
    sim.each_frame.append(lambda: drawn.append(grenade.smoothed.position.x))
    sim.run(ticks=3)
    assert grenade.id < 0
    sim.run(seconds=0.8)
    assert grenade.id == sim.server.world.one(Grenade).id
    assert drawn == pytest.approx([drawn[0] + 10 * frame / 60 for frame in range(len(drawn))], abs=0.1)
    assert ada.stats.services["physics"]["replays"] == 0


def test_a_predicted_spawn_that_the_server_never_made_leaves_the_engine():
    sim, ada, grenade = thrown(jammed=True)
    sim.run(seconds=1.5)
    assert not grenade.alive
    assert ada.stats.services["physics"]["bodies"] == 0
