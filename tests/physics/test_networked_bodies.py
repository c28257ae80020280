"""Bodies as actors, through a real server and real clients."""

import math

import pytest

import tickwire as tw
from tests.physics.rig import (
    BAD,
    GO,
    GROUND,
    Car,
    Crate,
    Watch,
    Yard,
    come_to_rest,
    copy,
    crate_at,
    join,
    physics_stats,
    start,
)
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
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation

every_mode = pytest.mark.parametrize(
    "mode", [ErrorCorrection(), PredictiveInterpolation(), Resimulation()], ids=lambda mode: type(mode).__name__
)


@every_mode
def test_a_crash_over_a_bad_network_ends_the_same_everywhere(mode):
    sim = start(network=BAD)
    (ada, first), (bob, second) = join(sim, 0, mode=mode), join(sim, 24, 0.5, mode, heading_deg=180)
    crate = crate_at(sim, 6)
    ada.controls = bob.controls = GO
    sim.run(seconds=5, until=lambda: second in first.touching or crate in second.touching)
    sim.run(seconds=0.5)
    come_to_rest(sim)
    assert crate.position.x > 8


@every_mode
def test_a_bump_that_the_server_never_had_is_undone(mode):
    sim = start()
    ada, _ = join(sim, mode=mode)
    crate = crate_at(sim, 10)
    come_to_rest(sim)
    copy(ada, crate).apply_impulse((60, 0, 0))
    sim.run(seconds=0.25)
    assert copy(ada, crate).state.position.x > 10.3
    come_to_rest(sim)
    assert crate.position.x == pytest.approx(10, abs=0.01)


@every_mode
def test_a_pile_that_was_jostled_on_one_client_goes_back_to_sleep(mode):
    sim = start()
    pile = [crate_at(sim, 10, z, y) for z, y in ((-0.55, 0.5), (0.55, 0.5), (0, 1.5), (0, 2.5))]
    sim.run(seconds=3)
    ada, _ = join(sim, mode=mode)
    come_to_rest(sim)
    copy(ada, pile[0]).apply_impulse((40, 0, 0))
    come_to_rest(sim)


@every_mode
def test_a_placed_body_is_never_drawn_on_the_way(mode):
    sim = start()
    ada, car = join(sim, mode=mode)
    watch = Watch(sim, ada, car)
    car.place((3, 0.66, 0))
    sim.run(seconds=1)
    assert {round(at.x, 1) for at in watch.drawn} == {0, 3}


def test_the_mode_is_chosen_for_each_body_and_can_change():
    sim = start()
    ada, _ = join(sim, mode=PredictiveInterpolation())
    exact, steered = crate_at(sim, 10), crate_at(sim, 20)
    sim.run(seconds=1)
    copy(ada, exact).mode = Resimulation()
    steered.apply_impulse((0, 150, 0))
    sim.run(seconds=2.5)
    assert physics_stats(ada)["replays"] == 0
    exact.apply_impulse((0, 150, 0))
    sim.run(seconds=0.5)
    assert physics_stats(ada)["replays"] > 0


@pytest.mark.parametrize("mode", [PredictiveInterpolation(), Resimulation()], ids=["interpolation", "resimulation"])
def test_a_driver_feels_no_lag_and_others_follow_the_forwarded_inputs(mode):
    sim = start()
    (ada, car), (bob, _) = join(sim, mode=mode), join(sim, 0, -20, mode)
    sim.run(seconds=1)
    own, other = Watch(sim, ada, car), Watch(sim, bob, car)
    ada.controls = VehicleControls(throttle=1, steering=0.2)
    sim.run(ticks=2)
    assert copy(ada, car).state.velocity.x > 0.05 > car.velocity.x
    sim.run(seconds=3)
    assert car.velocity.length() > 10
    assert max(own.errors) < 0.02
    assert max(other.errors) < 0.4
    assert other.errors[-1] < 0.03
    for client in (ada, bob):
        assert copy(client, car).vehicle_state.engine_rpm == pytest.approx(car.vehicle_state.engine_rpm, rel=0.15)


@pytest.mark.parametrize(("seed", "offset"), [(1, 0), (2, 0.6), (3, 1.2)])
def test_cars_that_push_against_each_other_stay_near_the_truth_by_default(seed, offset):
    sim = start(network=tw.Network(latency_ms=75, jitter_ms=5, loss=0.05), seed=seed)
    (ada, first), (bob, second) = join(sim, 0), join(sim, 40, offset, heading_deg=180)
    sim.run(seconds=1)
    watches = [Watch(sim, client, car) for client in (ada, bob) for car in (first, second)]
    ada.controls = bob.controls = GO
    sim.run(seconds=5, until=lambda: second in first.touching)
    sim.run(seconds=5)
    for watch in watches:
        assert max(watch.errors) < 1
        assert sum(watch.errors) / len(watch.errors) < 0.1


@pytest.mark.parametrize("latency_ms", [50, 120])
def test_a_side_swipe_in_a_corner_is_steered_away_although_tyres_and_springs_resist(latency_ms):
    sim = start(network=tw.Network(latency_ms=latency_ms))
    ada, car = join(sim, mode=PredictiveInterpolation())
    ada.controls = VehicleControls(throttle=0.6, steering=0.2)
    sim.run(seconds=3)
    watch = Watch(sim, ada, car)
    car.apply_impulse((0, 0, 4000), car.position + tw.Vec3(1, 0, 0))
    sim.run(seconds=3.5)
    assert max(watch.errors) > 0.4
    assert max(watch.errors[-30:]) < 0.05


@pytest.mark.parametrize(("correct_owner", "drifts"), [(True, False), (False, True)])
@pytest.mark.parametrize("mode", [ErrorCorrection, PredictiveInterpolation])
def test_an_owner_who_is_not_corrected_drifts_away_alone(mode, correct_owner, drifts):
    sim, chosen = start(), mode(correct_owner=correct_owner)
    (ada, car), (bob, _) = join(sim, mode=chosen), join(sim, 0, -20, chosen)
    car.apply_impulse((6000, 0, 0))
    sim.run(seconds=2)
    assert copy(bob, car).state.position.distance_to(car.position) < 1
    assert (copy(ada, car).state.position.distance_to(car.position) > 5) == drifts


def shoved(mode, impulse=(3000, 0, 0), network=None, predicting=True):
    """The owner's view of a push that only the server knew of."""
    sim = start(**({"network": network} if network else {}))
    ada, car = join(sim, mode=mode)
    ada.service(tw.Prediction).predicting = predicting
    ada.controls = VehicleControls(throttle=0.3)
    sim.run(seconds=1.5)
    watch, before = Watch(sim, ada, car), physics_stats(ada)["replays"]
    car.apply_impulse(impulse)
    sim.run(seconds=2)
    return watch, physics_stats(ada)["replays"] - before


def test_one_replay_puts_a_surprise_right_and_its_jump_is_hidden():
    (hidden, replays), (bare, _) = shoved(Resimulation()), shoved(Resimulation(hide_s=0))
    assert replays == 1
    assert max(hidden.errors) > 0.3
    assert hidden.errors[-1] < 0.02
    assert hidden.jump < bare.jump / 2


def test_an_error_within_the_threshold_causes_no_replay():
    watch, replays = shoved(Resimulation(), (30, 0, 0))
    assert replays == 0
    assert 0.01 < watch.errors[-1] < 0.1


@pytest.mark.parametrize(
    "conditions", [{"network": tw.Network(latency_ms=300)}, {"predicting": False}], ids=["too old", "not predicting"]
)
def test_without_the_history_resimulation_falls_back_to_interpolation(conditions):
    watch, replays = shoved(Resimulation(), **conditions)
    assert replays == 0
    assert watch.errors[-1] < max(watch.errors) / 5


def test_a_thrown_body_arrives_where_it_is_by_now():
    sim = start()
    ada, _ = join(sim)
    crate = crate_at(sim, 10, y=20, velocity=(20, 5, 0))
    sim.run(until=lambda: copy(ada, crate))
    watch = Watch(sim, ada, crate)
    sim.run(seconds=1)
    assert max(watch.errors) < 0.01


def test_assigning_a_field_on_the_server_moves_a_sleeping_body():
    sim = start()
    join(sim)
    slid, moved = crate_at(sim, 10), crate_at(sim, 20)
    come_to_rest(sim)
    slid.velocity, moved.position = (5, 0, 0), (20, 3, 9)
    come_to_rest(sim)
    assert slid.position.x > 11
    assert moved.position == pytest.approx((20, 0.5, 9), abs=0.05)


def test_an_impulse_off_centre_spins_the_body():
    sim = start()
    crate = crate_at(sim, 0, y=50)
    crate.apply_impulse((20, 0, 0), (0, 50, 0.5))
    sim.run(ticks=1)
    assert crate.velocity.x == pytest.approx(1)
    assert crate.angular_velocity.y == pytest.approx(0.5 * 20 / (20 / 6), rel=0.01)


def test_bodies_at_rest_send_nothing():
    sim = start()
    join(sim)
    crate_at(sim, 10)
    sim.run(seconds=4)
    before = sim.server.stats.services["replication"]["records_sent"]
    sim.run(seconds=1)
    assert sim.server.stats.services["replication"]["records_sent"] == before


def test_a_body_that_leaves_a_clients_range_leaves_its_engine():
    sim = start()
    ada, _ = join(sim)
    crate = crate_at(sim, 10)

    def is_in_the_way():
        return ada.service(Physics).engine.cast_ray(tw.Vec3(5, 0.5, 0), tw.Vec3(1, 0, 0), 10) is not None

    for x, expected in ((10, True), (500, False), (10, True)):
        crate.place((x, 0.5, 0))
        sim.run(seconds=0.5)
        assert is_in_the_way() == expected


def test_a_client_that_was_frozen_rejoins_the_present():
    sim = start()
    (ada, car), (bob, _) = join(sim), join(sim, 0, -20)
    ada.controls = GO
    sim.freeze(bob, 2)
    sim.run(seconds=2.5)
    watch = Watch(sim, bob, car)
    sim.run(seconds=0.5)
    assert max(watch.errors) < 0.3


def test_the_whole_vehicle_state_travels_and_can_be_set():
    sim = start()
    ada, car = join(sim, mode=Resimulation(distance=0))
    ada.controls = GO
    sim.run(seconds=1)
    state = car.vehicle_state
    car.vehicle_state = state._replace(wheels=tuple(wheel._replace(window=7) for wheel in state.wheels))
    sim.run(seconds=0.5)
    mine, tick = copy(ada, car).vehicle_state, ada.world.tick
    sim.run(until=lambda: sim.server.tick == tick)
    assert mine.wheels[0].window == mine.wheels[0].sample_count == 7
    assert mine.last_velocity == pytest.approx(car.vehicle_state.last_velocity, abs=0.02)
    assert mine.wheels[0] == pytest.approx(car.vehicle_state.wheels[0], abs=0.05)


class Careful(Car):
    stops_when_driver_leaves = True


class Thrust(tw.Input):
    push: float = tw.field(step=0.01, min=0, max=1)


class Ball(RigidBody, update_rate=10):
    body = BodySpec(Sphere(0.66))

    def simulate(self, controls: Thrust, dt: float) -> None: ...

    def apply_forces(self, body, controls, dt):
        if controls and controls.push:
            body.apply_impulse((controls.push * 10 * dt, 0, 0))


class Garage(Yard, actors=[Careful, Ball]):
    pass


@pytest.mark.parametrize(("cls", "stops"), [(Car, False), (Careful, True)])
def test_a_vehicle_may_stop_when_its_driver_leaves(cls, stops):
    sim = start(Garage)
    ada, car = join(sim, cls=cls)
    ada.controls = GO
    sim.run(seconds=1.5)
    sim.server.world.possess(car.owner, None)
    sim.run(seconds=1.5)
    assert (car.velocity.length() < 0.1) == (copy(ada, car).state.velocity.length() < 0.1) == stops


def test_an_autopilot_drives_on_every_side():
    sim = start()
    ada, _ = join(sim)
    car = sim.server.world.spawn(Car(position=(0, 0.66, 10), autopilot=GO))
    sim.run(seconds=0.5)
    watch = Watch(sim, ada, car)
    sim.run(seconds=2)
    assert car.position.x > 10
    assert max(watch.errors) < 0.05


def test_a_body_with_forces_of_its_own_is_predicted_and_replayed():
    sim = start(Garage)
    ada, ball = join(sim, cls=Ball, mode=Resimulation())
    sim.run(seconds=1)
    watch, ada.controls = Watch(sim, ada, ball), Thrust(push=1)
    ball.apply_impulse((0, 0, 3))
    sim.run(seconds=2)
    assert ball.position.x > 10
    assert physics_stats(ada)["replays"] > 0
    assert watch.errors[-1] < 0.05


def test_lag_compensation_leaves_bodies_in_the_present():
    sim = start()
    _, car = join(sim)
    crate = crate_at(sim, 10, y=50)
    sim.run(seconds=1)
    present = crate.position
    with sim.server.world.rewind(car.owner):
        assert crate.position == present


def test_smoothed_columns_show_the_local_simulation():
    sim = start()
    ada, _ = join(sim)
    crate = crate_at(sim, 10, y=50)
    sim.run(seconds=1)
    assert tuple(ada.world.smoothed(Crate).position[0]) == copy(ada, crate).smoothed.position
    assert copy(ada, crate).smoothed.position.y < crate.position.y


def test_each_map_has_its_own_scenery():
    def floor(height):
        return [Fixture(Box(50, 2, 50), (0, height - 1, 0))]

    class Tower(tw.Game, actors=[Crate], services=[Physics(scenery=floor)]):
        @classmethod
        def load_map(cls, name):
            return float(name or 0)

        def on_join(self, player):
            player.viewpoint = (0, 0, 0)

    sim = start(Tower)
    ada, crate = sim.connect(), crate_at(sim, 0)
    sim.run(seconds=1)
    sim.game.change_map("-3", keep=[crate])
    sim.run(seconds=4)
    assert crate.position.y == pytest.approx(-2.5, abs=0.02)
    assert copy(ada, crate).state.rests_at(crate.state)


def test_a_race_can_be_recorded_and_played_back(tmp_path):
    with Simulation(Yard(), services=[Recorder(tmp_path / "race.twr")]) as sim:
        ada, car = join(sim)
        ada.controls = GO
        sim.run(seconds=2)
        position, gear = car.position, car.vehicle_state.gear
        sim.run(seconds=0.5)
    with Playback(Yard, tmp_path / "race.twr") as playback:
        playback.seek(car.state_tick / 30 - 0.5)
        shown = playback.world.one(Car)
        assert shown.smoothed.position.distance_to(position) < 1.5 < position.x
        assert shown.vehicle_state.gear == gear


def test_the_same_seed_gives_the_same_race():
    def race():
        sim = start(network=BAD)
        ada, car = join(sim, mode=Resimulation())
        crate, ada.controls = crate_at(sim, 4), GO
        sim.run(seconds=2)
        return crate.state, copy(ada, car).state, ada.stats.bytes_received

    assert race() == race()


def game_with(*actors, **physics):
    class Wrong(tw.Game, actors=list(actors), services=[Physics(**physics)]):
        pass


def body_with(base=RigidBody, **attributes):
    return type("Odd", (base,), {"__module__": __name__, **attributes})


@pytest.mark.parametrize(
    ("declare", "cause"),
    [
        (lambda: type("Bare", (tw.Game,), {}, actors=[Crate]), "Crate needs the physics service"),
        (lambda: game_with(), "no RigidBody"),
        (lambda: game_with(body_with(body=Box(1, 1, 1))), "Odd.body must be a BodySpec"),
        (lambda: game_with(body_with(mode=Resimulation)), "Odd.mode must be"),
        (lambda: game_with(body_with(Vehicle, simulate=Ball.simulate)), "must take VehicleControls"),
        (lambda: game_with(Crate, scenery=[Box(1, 1, 1)]), "must hold Fixtures"),
        (lambda: game_with(Crate, scenery=GROUND), "list of Fixtures"),
        (lambda: game_with(Crate, gravity=(0, math.nan, 0)), "gravity"),
        (lambda: Resimulation(distance=-1), "Resimulation.distance"),
        (lambda: Crate().apply_impulse((1, 0, 0)), "not in a world"),
        (lambda: crate_at(start(), 0).apply_impulse((math.inf, 0, 0)), "must be finite"),
        (lambda: crate_at(start(), 0).place((0, math.nan, 0)), "position"),
    ],
)
def test_a_mistake_is_named(declare, cause):
    with pytest.raises(tw.TickwireError, match=cause):
        declare()


def test_a_wrong_mode_on_one_actor_is_reported_once_and_the_body_goes_on():
    sim = start()
    ada, car = join(sim)
    copy(ada, car).mode = "smooth"
    with pytest.raises(tw.ConfigError, match="not 'smooth'"):
        sim.run(ticks=1)
    car.apply_impulse((2000, 0, 0))
    come_to_rest(sim)
