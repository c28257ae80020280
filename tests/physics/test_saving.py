"""A race, simulated by the server or hosted, through a save, a restart and a pause."""

import copy as copying
from pathlib import Path

import pytest

import tickwire as tw
from tests.authority.kit import Hosted, hosting, is_host, pair
from tests.physics.rig import BAD, DT, GO, Car, Crate, Watch, Yard, come_to_rest, copy, crate_at, join, start
from tickwire.physics import BodySpec, Box, Fixture, Physics, RigidBody, Sphere, VehicleControls, VehicleSpec

FIXTURE = Path(__file__).parent / "format-1.save"
DECK = BodySpec(Box(6, 0.4, 6), kinematic=True)
both = pytest.mark.parametrize("game", [Yard, Hosted])


def restored(sim):
    return start(type(sim.game), seed=9, restore=sim.server.save())


def deck_at(sim, x, y):
    deck = Crate(position=(x, y, 0))
    deck.body = DECK
    return sim.server.world.spawn(deck)


def busy_yard():
    """`FIXTURE` is its save."""
    sim = start()
    car = sim.server.world.spawn(Car(position=(0, 0.66, 20), autopilot=VehicleControls(throttle=1, steering=0.2)))
    ferry, lift, trapdoor = deck_at(sim, 20, 1), deck_at(sim, 40, 1), deck_at(sim, 60, 5)
    bodies = {"car": car, "ferry": ferry, "sleeper": crate_at(sim, 0), "kicked": crate_at(sim, 5)}
    bodies |= {"rider": crate_at(sim, 20, y=1.7), "lifted": crate_at(sim, 40, y=1.7)}
    bodies |= {"dropped": crate_at(sim, 60, y=5.7), "ball": crate_at(sim, 10)}
    ferry.velocity = (0, 0, 1)
    bodies["ball"].body, car.vehicle = BodySpec(Sphere(0.5), mass_kg=2), VehicleSpec(wheels=car.vehicle.wheels[::-1])
    sim.run(seconds=2)
    assert all(bodies[name].asleep for name in ("sleeper", "kicked", "lifted", "dropped"))
    bodies["kicked"].apply_impulse((100, 100, 0), point=(5, 1, 0))
    bodies["ball"].velocity = (0, 0, -3)
    lift.place((40, 1, -50), carry=True)
    sim.server.world.despawn(trapdoor)
    sim.game.bodies = bodies
    return sim


def test_bodies_go_on_as_they_would_have():
    sim = busy_yard()
    again = restored(sim)
    for name, body in sim.game.bodies.items():
        assert (again.game.bodies[name].state[:4], again.game.bodies[name].body) == (body.state[:4], body.body)
    assert again.game.bodies["car"].vehicle_state == sim.game.bodies["car"].vehicle_state
    assert again.game.bodies["car"].vehicle == sim.game.bodies["car"].vehicle
    for each in sim, again:
        each.run(ticks=20)
    for name, body in sim.game.bodies.items():
        assert again.game.bodies[name].position == pytest.approx(body.position, abs=0.03), name
    assert again.game.bodies["sleeper"].asleep


def test_a_save_of_the_first_format_opens():
    sim = start(restore=FIXTURE.read_bytes())
    sim.run(ticks=20)
    bodies = sim.game.bodies
    assert bodies["kicked"].position.x > 7 and bodies["dropped"].position.y < 4 and bodies["car"].velocity.length() > 5
    assert bodies["lifted"].position == pytest.approx((40, 1.7, -50), abs=0.05)


def test_an_impulse_on_its_way_to_a_host_is_saved():
    sim, ada, _, _, _ = pair()
    crate = crate_at(sim, 8, -4)
    sim.run(seconds=1.5)
    assert is_host(ada, crate)
    ada.network = tw.Network(loss=1)
    crate.apply_impulse((0, 200, 0))
    sim.run(ticks=2)
    again = restored(sim)
    assert all(body.host is None and body.driver is None for body in again.server.world.all(RigidBody))
    again.run(ticks=1)
    assert again.server.world.get(crate.id).velocity.y == pytest.approx(10 - 9.81 * DT, abs=0.1)


@both
def test_drivers_ride_through_a_restart(game):
    sim = start(game, BAD)
    (ada, first), (bob, second) = join(sim), join(sim, 0, 10)
    ada.controls = bob.controls = GO
    sim.run(seconds=1)
    data, saved_x = sim.server.save(), first.position.x
    sim.run(seconds=3)
    sim.server.close(restarting=True)
    sim.restart(data)
    first, second = (sim.server.world.get(car.id) for car in (first, second))
    assert first.position.x == saved_x
    sim.run(until=lambda: first.driver and second.driver and (game is Yard or (first.host and second.host)))
    sim.run(seconds=2)
    assert min(first.velocity.x, second.velocity.x) > 8
    assert copy(bob, first).state.position.distance_to(first.position) < 5
    if game is Hosted:
        assert not hosting(sim)["replaced"] and "impossible" not in hosting(sim)["refused"]
    come_to_rest(sim)


@both
@pytest.mark.parametrize("pause_s", [0.1, 4])
def test_a_pause_stops_everything_and_is_not_made_up(game, pause_s):
    sim, ada, first, bob, second = pair(game)
    ada.controls = bob.controls = GO
    sim.run(seconds=1.5)
    watches = [Watch(sim, client, car) for client in (ada, bob) for car in (first, second)]
    hosts, states = (first.host_id, first.epoch), (first.state, second.state)
    sim.server.world.paused = True
    sim.run(seconds=pause_s)
    assert (first.state, second.state) == states
    assert pause_s < 1 or all(len(set(watch.drawn[12:])) == 1 for watch in watches)
    sim.server.world.paused = False
    sim.run(seconds=1)
    most = first.velocity.x / 60
    for watch in watches:
        steps = [after.x - before.x for before, after in zip(watch.drawn, watch.drawn[1:], strict=False)]
        assert min(steps) > -0.01 and max(steps) < 2 * most
    assert 0.9 * states[0].velocity.x < first.position.x - states[0].position.x < 1.1 * first.velocity.x
    assert (first.host_id, first.epoch) == hosts
    if game is Hosted:
        assert not hosting(sim)["replaced"] and "impossible" not in hosting(sim)["refused"]
    come_to_rest(sim)


@both
def test_what_the_game_does_in_a_pause_is_shown_and_an_impulse_waits(game):
    sim, ada, _, bob, _ = pair(game)
    moved, kicked = crate_at(sim, 8, -4), crate_at(sim, 12, -4)
    sim.run(seconds=1.5)
    sim.server.world.paused = True
    kicked.apply_impulse((0, 200, 0))
    for height in 5, 6:
        moved.position = (8, height, -4)
        sim.run(ticks=3)
    sim.run(seconds=4)
    for client in ada, bob:
        assert copy(client, moved).smoothed.position == pytest.approx((8, 6, -4), abs=0.002)
        assert copy(client, kicked).smoothed.position.y == pytest.approx(0.5, abs=0.01)
    sim.server.world.paused = False
    sim.run(seconds=0.5)
    assert 4 < moved.position.y < 5.5 and 2.5 < kicked.position.y < 5


def test_names_with_an_underscore_are_the_games():
    sim = start()
    ada, car = join(sim)
    names = "_store", "_twin", "_push", "_carries", "_add_push", "_match_wheels", "_unmanned_controls"
    for name in names:
        setattr(car, name, 1)
        setattr(copy(ada, car), name, 1)
    car.place((5, 0.66, 0))
    car.apply_impulse((0, 0, 10))
    other = sim.server.world.spawn(copying.deepcopy(car))
    other.place((5, 0.66, 9))
    come_to_rest(sim)
    assert [getattr(car, name) for name in names] == [1] * len(names)
    assert (car.position.z, other.position.z) == pytest.approx((0, 9), abs=0.1)


@both
@pytest.mark.parametrize("seed", [1, 2])
def test_a_paused_race_restarts_paused_and_goes_on_over_a_bad_network(game, seed):
    sim = start(game, BAD, seed=seed)
    (ada, first), (bob, _) = join(sim), join(sim, 0, 10)
    ada.controls = bob.controls = GO
    sim.run(seconds=2)
    sim.server.world.paused = True
    sim.run(seconds=1)
    data, state = sim.server.save(), first.state
    sim.server.close(restarting=True)
    sim.restart(data)
    first = sim.server.world.get(first.id)
    sim.run(until=lambda: len(sim.events(bob, tw.Joined)) == 2 and copy(bob, first))
    sim.run(seconds=1)
    assert first.state == state
    assert copy(bob, first).smoothed.position == pytest.approx(state.position, abs=0.002)
    for _ in range(3):
        sim.server.world.paused = False
        sim.run(seconds=1)
        sim.server.world.paused = True
        sim.run(seconds=1)
    sim.server.world.paused = False
    assert 2.5 * state.velocity.x < first.position.x - state.position.x < 3 * first.velocity.x
    if game is Hosted:
        assert first.host and not hosting(sim)["replaced"] and "impossible" not in hosting(sim)["refused"]
    come_to_rest(sim)


def test_a_sleeper_falls_if_the_floor_is_lower_after_a_restore():
    def town(floor):
        scenery = [Fixture(Box(99, 2, 99), position=(0, floor - 1, 0))]
        return type("Town", (tw.Game,), {}, actors=[Crate], services=[Physics(scenery=scenery)])

    sim = start(town(0))
    crate = sim.server.world.spawn(Crate(position=(0, 1, 0)))
    sim.run(until=lambda: crate.asleep)
    assert restored(sim).server.world.one(Crate).asleep
    lower = start(town(-3), restore=sim.server.save())
    lower.run(seconds=3)
    assert lower.server.world.one(Crate).position.y == pytest.approx(crate.position.y - 3, abs=0.02)
