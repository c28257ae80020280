import math

import numpy as np
import pytest

import tickwire as tw
from tests.prediction.kit import SPEED, Stick, Target, figure, record, start

ROUGH = tw.Network(latency_ms=75, jitter_ms=20, loss=0.05)


def watch(network=ROUGH, seed=1, velocity=(SPEED, 0), **options):
    sim, client, _, _ = start(network, seed, frame_rate=144, warm_up_s=0, **options)
    target = sim.server.world.spawn(Target())
    target.velocity = tw.Vec2(velocity)
    sim.run(seconds=4)
    return sim, client, target, client.world.get(target.id)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("update_rate", [None, 10])
def test_a_remote_actor_is_drawn_at_an_even_pace(seed, update_rate):
    sim, _, target, seen = watch(seed=seed)
    target.net.update_rate = update_rate
    sim.run(seconds=1)
    drawn = record(sim, lambda: seen.smoothed.position.x)
    sim.run(seconds=30)
    steps = np.diff(drawn) / (SPEED / 144)
    assert steps.min() >= 0
    assert np.mean(abs(steps - 1) <= 0.1) >= 0.99


def test_the_delay_adapts_to_jitter():
    sim, client, _, _ = watch(tw.Network(latency_ms=100))
    delays = [figure(client, "delay_ms")]
    sim.network = tw.Network(latency_ms=100, jitter_ms=60)
    sim.run(seconds=6)
    delays.append(figure(client, "delay_ms"))
    assert 100 < delays[0] < 175
    assert delays[1] > delays[0] + 30


def test_an_actor_that_starts_after_a_rest_does_not_jump_and_stops_where_it_should():
    sim, _, target, seen = watch(velocity=(0, 0))
    drawn = record(sim, lambda: seen.smoothed.position.x)
    for _ in range(10):
        for velocity in ((SPEED, 0), (0, 0)):
            target.velocity = tw.Vec2(velocity)
            sim.run(seconds=1)
        assert drawn[-1] == pytest.approx(target.position.x, abs=0.006)
    assert np.mean(abs(np.diff(drawn)) > 1.2 * SPEED / 144) < 0.01


def test_extrapolation_is_bounded():
    sim, _, _, seen = watch(max_extrapolation_s=0.1)
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=2)
    assert seen.smoothed.position.x - seen.position.x == pytest.approx(SPEED * 0.1, abs=0.05)


def stop_unheard(outage_s, **options):
    """Where an actor is drawn in each frame, and where it stopped while nothing arrived."""
    sim, client, target, seen = watch(**options)
    drawn = record(sim, lambda: (seen.smoothed.position.x, client.world.smoothed(Target).position[0, 0]))
    sim.network = tw.Network(latency_ms=75, loss=1.0)
    sim.run(seconds=outage_s / 4)
    target.velocity = tw.Vec2()
    sim.run(seconds=outage_s * 3 / 4)
    sim.network = ROUGH
    sim.run(seconds=3)
    xs, columns = np.array(drawn).T
    assert xs[-1] == pytest.approx(target.position.x, abs=0.006) and (xs == columns).all()
    return xs, target.position.x


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("outage_s", [0.14, 0.3, 0.6])
def test_an_actor_whose_stop_is_lost_neither_passes_it_nor_jumps(outage_s, seed):
    xs, wall = stop_unheard(outage_s, seed=seed)
    assert xs.max() <= wall + 0.006 and 0 <= np.diff(xs).min() <= np.diff(xs).max() < 2 * SPEED / 144


def test_with_extrapolation_it_glides_back():
    xs, wall = stop_unheard(0.14, max_extrapolation_s=0.2)
    assert xs.max() > wall + 0.3 and abs(np.diff(xs)).max() < 2 * SPEED / 144


@pytest.mark.parametrize("seed", range(3))
def test_an_actor_that_paces_between_two_walls_stays_between_them_on_a_bursty_link(seed):
    sim, _, target, seen = watch(tw.Network(latency_ms=75, jitter_ms=20, loss=0.15, burst=3), seed, (0, 0))
    drawn = record(sim, lambda: seen.smoothed.position.x)
    for speed in (SPEED, 0, -SPEED, 0) * 15:
        target.velocity = tw.Vec2(speed, 0)
        sim.run(ticks=15)
    assert -0.006 <= min(drawn) < max(drawn) <= SPEED / 2 + 0.006
    assert abs(np.diff(drawn)).max() < 0.5


def test_a_teleport_that_arrives_late_is_still_not_drawn_as_a_move():
    sim, _, target, seen = watch(velocity=(1, 0))
    drawn = record(sim, lambda: seen.smoothed.position.y)
    for _ in range(10):
        sim.network = tw.Network(latency_ms=75, loss=0.5, reorder=0.5, reorder_ms=200)
        target.position += (0, 100)
        target.net.teleport()
        sim.run(seconds=0.5)
    assert {y % 100 for y in drawn} == {0}


def test_the_delay_reaches_across_lost_updates():
    delays = [figure(watch(tw.Network(latency_ms=100, loss=loss))[1], "delay_ms") for loss in (0, 0.1)]
    assert delays[0] + 25 < delays[1] < delays[0] + 110


def test_angles_and_rotations_take_the_short_way():
    sim, _, target, seen = watch(tw.Network(latency_ms=50))
    target.heading, target.spin = math.pi - 0.3, tw.Quat.from_axis_angle((0, 0, 1), math.pi - 0.6)
    sim.run(seconds=1)
    first = seen.smoothed.spin
    drawn = record(
        sim, lambda: (math.remainder(seen.smoothed.heading - math.pi, math.tau), seen.smoothed.spin.angle_to(first))
    )
    target.heading, target.spin = 0.3 - math.pi, tw.Quat.from_axis_angle((0, 0, 1), 0.6 - math.pi)
    sim.run(seconds=1)
    headings, turned = np.array(drawn).T
    assert len(set(headings)) > 4
    assert headings == pytest.approx(turned / 2 - 0.3, abs=0.005)


def test_the_column_form_agrees_with_each_actor():
    sim, client, _, _ = watch()
    for number, target in enumerate(sim.server.world.spawn_many(Target, 20)):
        target.velocity = tw.Vec2(number, 1)
    client.controls = Stick(move=(1, 1))
    sim.run(seconds=1.01)
    for cls in {type(actor) for actor in client.world.all()}:
        expected = [list(actor.smoothed.position) for actor in client.world.all(cls)]
        assert client.world.smoothed(cls).position.tolist() == expected != client.world.columns(cls).position.tolist()


def hit_rate(rewinding=True, by_rpc=False, seed=1, **options):
    sim, client, target, seen = watch(tw.Network(latency_ms=100, jitter_ms=10, loss=0.02), seed, (20, 0), **options)
    sim.server.service(tw.Prediction).rewinding = rewinding
    for _ in range(300):
        if by_rpc:
            client.world.all()[0].snipe(seen.smoothed.position)
        else:
            client.controls = Stick(aim=seen.smoothed.position, shoot=True)
        sim.run(seconds=0.11)
    sim.run(seconds=1)
    assert target.position.x == pytest.approx(20 * (sim.now - 1), abs=40)
    return target.hits / 300


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ticking", ["fixed", "independent"])
def test_shots_at_the_drawn_position_hit(seed, ticking):
    assert hit_rate(seed=seed, ticking=ticking) >= 0.99


def test_shots_made_by_rpc_hit_too_unless_their_packet_was_lost():
    assert hit_rate(by_rpc=True) >= 0.95


def test_shots_miss_without_rewinding_or_past_its_cap():
    assert hit_rate(rewinding=False) < 0.05
    assert hit_rate(max_rewind_s=0.1) < 0.05


def test_a_rewind_is_undone_except_for_what_was_assigned():
    sim, _, target, _ = watch()
    world, other = sim.server.world, sim.server.world.spawn(Target())
    sim.clients[0].controls = Stick(move=(1, 0))
    other.velocity = tw.Vec2(1, 0)
    sim.run(seconds=1)
    present = target.position
    with pytest.raises(KeyError), world.rewind(world.players[0]):
        assert target.position.x < present.x - 1
        target.hits, other.position = 5, (77, 77)
        raise KeyError
    assert (target.position, target.hits, other.position) == (present, 5, (77, 77))


def set_off_unheard(lost_ticks, has_rested, has_company, update_rate=None):
    """The longest step that is drawn of an actor whose updates are lost for a while."""
    network = tw.Network(latency_ms=40)
    sim, client, target, seen = watch(network, velocity=(0, 0) if has_rested else (SPEED, 0))
    target.net.update_rate = update_rate
    if has_company:
        sim.server.world.spawn(Target()).velocity = tw.Vec2(0, SPEED)
    sim.run(seconds=3)
    drawn = record(sim, lambda: seen.smoothed.position.x)
    client.network, target.velocity = tw.Network(latency_ms=40, loss=1.0), tw.Vec2(SPEED, 0)
    sim.run(ticks=lost_ticks)
    client.network = network
    sim.run(seconds=1)
    assert np.diff(drawn).min() >= 0
    return np.diff(drawn).max()


@pytest.mark.parametrize("has_company", [False, True])
@pytest.mark.parametrize(("lost_ticks", "update_rate"), [(3, None), (6, None), (12, None), (12, 10)])
def test_an_actor_whose_start_is_lost_catches_up_like_one_that_was_moving(lost_ticks, update_rate, has_company):
    rested, moving = (set_off_unheard(lost_ticks, each, has_company, update_rate) for each in (True, False))
    assert rested < 1.3 * moving


def test_a_loss_long_ago_does_not_slow_a_single_move():
    sim, client, target, seen = watch(tw.Network(latency_ms=40), velocity=(0, 0))
    client.network = tw.Network(latency_ms=40, loss=0.7)
    sim.run(seconds=3)
    client.network = tw.Network(latency_ms=40)
    sim.run(seconds=3)
    drawn, start_x = record(sim, lambda: seen.smoothed.position.x), target.position.x
    target.position += (1, 0)
    sim.run(seconds=1)
    assert 0 < sum(0.01 < x - start_x < 0.99 for x in drawn) <= 144 / 30 + 1
