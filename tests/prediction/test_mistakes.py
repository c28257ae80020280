"""Predicted code that a replay would get wrong is named; other code is left alone."""

import logging
import random
import types

import numpy as np
import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage


class Shot(tw.Actor):
    pass


def play(start, move):
    class Ship(Walker):
        def on_spawn(self):
            self.frames = 0
            self.state = start()

        def simulate(self, controls: Keys, dt: float) -> None:
            self.frames += 1
            move(self, controls)

    sim, _, client = stage(Ship, Shot)
    client.controls = Keys(dx=1, hold=True)
    return sim, client


def speed_up(ship, controls):
    ship.state += controls.dx
    ship.x += ship.state


def speed_up_in_place(ship, controls):
    ship.state[0] += controls.dx
    ship.x += ship.state[0]


def speed_up_an_object(ship, controls):
    ship.state.speed += controls.dx
    ship.x += ship.state.speed


def jump_on_the_edge(ship, controls):
    ship.x += controls.hold and not ship.state
    ship.state = controls.hold


def cool_down(ship, controls):
    ship.state = max(ship.state - 1, 0)
    if controls.hold and not ship.state:
        ship.state = 10
        ship.world.spawn(Shot())


@pytest.mark.parametrize(
    ("start", "move"),
    [
        (float, speed_up),
        (lambda: [0.0], speed_up_in_place),
        (lambda: np.zeros(2), speed_up_in_place),
        (lambda: types.SimpleNamespace(speed=0), speed_up_an_object),
        (bool, jump_on_the_edge),
        (int, cool_down),
    ],
)
def test_state_in_a_plain_attribute_is_named(start, move):
    sim, _ = play(start, move)
    with pytest.raises(tw.UsageError, match=r"(Ship\.x|spawn of a Shot) came out .* because Ship\.state is a plain"):
        sim.run(seconds=1)


def test_the_module_random_is_suspected():
    def jitter(ship, controls):
        ship.x += controls.dx * random.random()

    sim, _ = play(int, jitter)
    with pytest.raises(tw.UsageError, match=r"Ship\.x came out .* the module random"):
        sim.run(seconds=1)


def test_attributes_that_only_draw_see_each_tick_once():
    def leave_a_trail(ship, controls):
        ship.x += controls.dx
        ship.state.append(ship.x)

    sim, client = play(list, leave_a_trail)
    ship = client.mine(Walker)
    frames, length = ship.frames, len(ship.state)
    sim.run(ticks=20)
    assert (ship.frames - frames, len(ship.state) - length) == (20, 20)


def test_constant_corrections_are_logged_once_with_the_field(caplog):
    def drift(ship, controls):
        ship.x += ship.world.is_server

    with caplog.at_level(logging.WARNING, "tickwire"):
        sim, _ = play(int, drift)
        sim.run(seconds=10)
    assert [record.getMessage()[:31] for record in caplog.records] == ["Ship.x is corrected in most tic"]


@pytest.mark.parametrize("predicted", [False, True])
def test_corrections_that_come_of_a_rounded_field_name_it_and_a_cure_that_works(caplog, predicted):
    class Bolt(tw.Actor):
        position: tw.Vec2 = tw.field(predicted=True)
        angle: tw.Angle = tw.field(predicted=predicted)
        damage: float = 0.5

        def step(self, dt):
            self.position += tw.Vec2.from_angle(self.angle, 17 * dt)

    sim, world, _ = stage(Walker, Bolt)
    world.spawn(Bolt(angle=1.0))
    sim.run(seconds=6)
    cure = "If it reads Bolt.angle, which a client has only rounded, give that field predicted=True"
    assert [record.getMessage().split(". ")[-1] for record in caplog.records] == ([] if predicted else [cure])


def test_a_client_without_the_sync_test_finds_the_attribute_from_its_corrections():
    sim, client = play(float, speed_up)
    client.service(tw.Prediction).sync_test = False
    sim.run(seconds=1)
    sim.server.world.one(Walker).x += 1
    with pytest.raises(tw.UsageError, match=r"Ship\.state"):
        sim.run(seconds=10)


def test_another_players_changes_of_course_are_no_mistake(caplog):
    class Rival(Walker, forward_controls=True):
        pass

    sim, _, _, bob = stage(Rival, players=2)
    for tick in range(200):
        bob.controls = Keys(dx=tick % 3)
        sim.run(ticks=1)
    assert not caplog.records
