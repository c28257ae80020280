"""Hosted bodies in a replay are drawn where their hosts had them."""

import itertools
import random

import pytest

import tickwire as tw
from tests.authority.kit import Hosted, is_host
from tests.physics.rig import BAD, Car, crate_at, join, start
from tickwire.physics import Physics, VehicleControls
from tickwire.replay import Playback, Recorder


def test_a_replay_draws_a_hosted_car_evenly_however_its_uploads_arrived(tmp_path):
    sim = start(Hosted, BAD, services=[Recorder(tmp_path / "race.twr")])
    ada, car = join(sim)
    ada.controls = VehicleControls(throttle=0.3)
    sim.run(seconds=7)
    assert is_host(ada, car)
    sim.close()
    with Playback(Hosted, tmp_path / "race.twr") as playback:
        playback.seek(playback.replay.duration_s - 3)
        places = []
        for _ in range(150):
            playback.advance(1 / 60)
            places.append(playback.world.one(Car).smoothed.position.x)
    steps = [later - earlier for earlier, later in itertools.pairwise(places)]
    assert all(0.8 < later / earlier < 1.25 for earlier, later in itertools.pairwise(steps))


@pytest.mark.parametrize(("update_rate", "tolerance"), [(30, 0.03), (10, 0.1), (2, 0.8)])
def test_a_replay_draws_a_hosted_car_where_its_host_had_it_after_any_seek(update_rate, tolerance, tmp_path):
    sim = start(Hosted, BAD, services=[Recorder(tmp_path / "race.twr", checkpoint_s=2)])
    ada, car = join(sim)
    car.net.update_rate, truth = update_rate, {}
    sim.run(seconds=3, until=lambda: is_host(ada, car))
    ada.service(Physics).on_step.append(lambda tick: truth.update({tick: ada.mine(Car).state.position}))
    ada.controls = VehicleControls(throttle=0.2)
    sim.run(seconds=9)
    assert car.velocity.x > 5
    sim.close()
    ticks = sorted(truth)[15:-45]
    with Playback(Hosted, tmp_path / "race.twr") as playback:
        played = {}
        for tick in ticks:
            playback.advance((tick - playback.tick) / 30)
            played[tick] = playback.world.one(Car).smoothed.position
        assert max(played[tick].distance_to(truth[tick]) for tick in ticks) < tolerance
        for tick in random.Random(1).sample(ticks, 40):
            playback.seek(tick=tick)
            assert playback.world.one(Car).smoothed.position == played[tick]
            assert tuple(playback.world.smoothed(Car).position[0]) == played[tick]


def test_a_hosted_body_rests_until_it_is_pushed_and_jumps_when_it_is_placed(tmp_path):
    sim = start(Hosted, tw.Network(latency_ms=80), services=[Recorder(tmp_path / "race.twr")])
    ada, _ = join(sim)
    crate = crate_at(sim, 10)
    sim.run(until=lambda: is_host(ada, crate) and crate.asleep)
    sim.run(seconds=1)
    pushed_at = sim.server.tick
    crate.apply_impulse((200, 0, 0))
    sim.run(seconds=1)
    placed_at = sim.server.tick
    crate.place((10, 0.5, 30))
    sim.run(seconds=1)
    sim.close()
    with Playback(Hosted, tmp_path / "race.twr") as playback:
        playback.seek(tick=pushed_at)
        drawn = playback.world.get(crate.id).smoothed
        assert drawn.position.x == pytest.approx(10, abs=0.01)
        while not playback.finished:
            playback.advance(1 / 60)
            if playback.tick != placed_at:
                assert drawn.position.z == pytest.approx(30 * (playback.tick > placed_at), abs=1)
