"""A game's rules about impulses and contacts give the same result whoever simulates."""

import pytest

import tickwire as tw
from tests.authority.kit import Hosted
from tests.physics.rig import GO, Yard, crate_at, join, start
from tickwire.physics import BodySpec, Box, RayHit, RigidBody, Sphere


class Ball(RigidBody, update_rate=15):
    body = BodySpec(Sphere(1), mass_kg=10, restitution=0.6)


class Lift(RigidBody, update_rate=10):
    body = BodySpec(Box(4, 0.4, 4), kinematic=True)


@pytest.fixture(params=[Yard, Hosted])
def pitch(request):
    class Pitch(request.param, actors=[Ball, Lift]):
        pass

    sim = start(Pitch, network=tw.Network(latency_ms=80))
    ada, car = join(sim)
    ball = crate_at(sim, 7, y=1, cls=Ball)
    sim.run(seconds=3)
    assert bool(ball.host) == (request.param is Hosted)
    return sim, ada, car, ball


@pytest.mark.parametrize("ticks", [1, 4])
@pytest.mark.parametrize("how", ["place", "assign"])
def test_stopping_a_body_cancels_an_earlier_impulse(pitch, how, ticks):
    sim, _, _, ball = pitch
    ball.apply_impulse((100, 0, 0))
    sim.run(ticks=ticks)
    if how == "place":
        ball.place((7, 1, 8))
    else:
        ball.velocity = ball.angular_velocity = (0, 0, 0)
    sim.run(seconds=1)
    assert ball.velocity.length() < 0.1


def test_assigning_only_the_position_keeps_an_earlier_impulse(pitch):
    sim, _, _, ball = pitch
    ball.apply_impulse((100, 0, 0))
    sim.run(ticks=1)
    ball.position = (7, 50, 8)
    sim.run(seconds=1)
    assert ball.velocity.x == pytest.approx(10, abs=0.5)


def test_resting_contacts_are_mutual_and_end_with_a_placing(pitch):
    sim, _, car, ball = pitch
    lift, crate = crate_at(sim, 0, 10, y=2, cls=Lift), crate_at(sim, 0, 10, y=3)
    ball.place((0, 2.05, 0))
    sim.run(seconds=2)
    for _ in range(4):
        sim.run(seconds=1)
        assert [each.touching for each in (car, ball, lift, crate)] == [[ball], [car], [crate], [lift]]
    ball.place((20, 30, 0))
    for _ in range(20):
        sim.run(ticks=1)
        assert car.touching == ball.touching == []


def test_a_kick_on_touch_is_not_repeated_while_it_is_on_its_way(pitch):
    sim, ada, car, ball = pitch
    ada.controls, kicks = GO, 0
    for _ in range(75):
        sim.run(ticks=1)
        assert (ball in car.touching) == (car in ball.touching)
        if ball in car.touching:
            ball.apply_impulse((100, 0, 0))
            kicks += 1
    assert 1 <= kicks <= 2


def test_a_jump_from_the_ground_is_not_repeated_while_it_is_on_its_way(pitch):
    sim, _, _, ball = pitch
    jumps = 0
    for _ in range(25):
        if None in ball.touching:
            ball.apply_impulse((0, 80, 0))
            jumps += 1
        sim.run(ticks=1)
    assert 1 <= jumps <= 2


def test_a_body_that_is_pushed_along_the_ground_keeps_touching_it(pitch):
    sim, _, _, ball = pitch
    for _ in range(25):
        ball.apply_impulse((3, 0, 0))
        sim.run(ticks=1)
        assert ball.touching == [None]


def test_a_ray_hit_unpacks_into_three():
    body = object()
    hit = RayHit(2.0, tw.Vec3(0, 1, 0), 0.5, body)
    assert (tuple(hit), hit.body) == ((2.0, (0, 1, 0), 0.5), body)
