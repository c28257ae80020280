import itertools

import numpy as np
import pytest

import tickwire as tw
from tests.prediction.kit import SPEED, Ball, Relayed, Runner, Stick, figure, record, start, wander

FAR = tw.Network(latency_ms=75)
POLICIES = pytest.mark.parametrize("ticking", ["fixed", "independent"])


@POLICIES
def test_the_owner_moves_in_the_tick_of_the_key_press(ticking):
    sim, client, mine, theirs = start(FAR, ticking=ticking)
    before, tick = mine.position, client.world.tick
    client.controls = Stick(move=(1, 0))
    sim.run(until=lambda: client.world.tick > tick)
    assert mine.position - before == pytest.approx((SPEED / 30, 0))
    assert theirs.position == before


@POLICIES
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("jitter_ms", "loss", "most"), [(0, 0, 0), (20, 0, 0), (0, 0.05, 0.01), (20, 0.05, 0.01)])
def test_a_deterministic_game_is_seldom_corrected(ticking, seed, jitter_ms, loss, most):
    sim, client, mine, theirs = start(FAR.replace(jitter_ms=jitter_ms, loss=loss), seed, 60, ticking=ticking)
    before = figure(client, "corrections")
    wander(sim, client, 40)
    assert figure(client, "corrections") - before <= most * 40 * 30
    client.controls = Stick()
    sim.run(seconds=2)
    assert mine.position == theirs.position


def test_a_correction_is_applied_at_once_and_drawn_gradually():
    sim, client, mine, theirs = start(FAR)
    home, before = mine.position, figure(client, "corrections")
    drawn = record(sim, lambda: mine.smoothed.position.x - home.x)
    theirs.position += (3, 0)
    sim.run(until=lambda: mine.position != home)
    assert mine.position == theirs.position
    sim.run(seconds=1)
    assert figure(client, "corrections") == before + 1
    assert -1e-9 <= min(np.diff(drawn)) <= max(np.diff(drawn)) < 0.3
    assert drawn[-1] == pytest.approx(3)


def test_a_teleport_snaps_whoever_makes_it():
    sim, client, mine, theirs = start(FAR)
    other = sim.connect().world.get(mine.id)
    home = mine.position.y
    drawn = record(sim, lambda: [round(runner.smoothed.position.y - home, 1) for runner in (mine, other)])
    theirs.position += (0, 100)
    theirs.net.teleport()
    sim.run(seconds=1)
    client.controls = Stick(blink=True)
    sim.run(seconds=1)
    assert [set(heights) for heights in zip(*drawn, strict=True)] == [{0, 100, 200}] * 2


@POLICIES
def test_a_press_shorter_than_a_tick_counts_once_and_so_do_its_effects(ticking):
    sim, client, mine, theirs = start(FAR.replace(jitter_ms=30, loss=0.3, burst=2, duplicate=0.2), ticking=ticking)
    for _ in range(100):
        client.controls = Stick(shoot=True)
        client.controls = Stick(move=(1, 0))
        theirs.position += (0, 0.1)
        sim.run(ticks=3)
    sim.network = tw.Network()
    sim.run(seconds=2)
    assert figure(client, "replayed_ticks") > 300
    assert (theirs.shots, mine.shots, mine.effects, mine.bangs) == (100,) * 4


def test_a_missing_input_repeats_the_last_for_a_while_but_not_its_press():
    sim, client, _, theirs = start(FAR)
    client.controls = Stick(move=(1, 0), shoot=True)
    sim.run(until=lambda: theirs.shots)
    sim.drop(client)
    before = theirs.position.x
    sim.run(seconds=3)
    assert theirs.shots == 1
    assert 1.0 <= (theirs.position.x - before) / SPEED < 1.4


@POLICIES
def test_a_fast_clock_buys_no_extra_time(ticking):
    sim, *_ = start(ticking=ticking, warm_up_s=0)
    cheat = sim.connect(clock=lambda: sim.now * 1.5)
    runner = sim.server.players[1].pawn
    cheat.controls = Stick(move=(1, 0))
    before = runner.runs
    sim.run(ticks=300)
    assert runner.position.x > 0
    assert runner.runs - before <= 300 + 3


def test_the_lead_follows_the_link_and_a_cautious_one_never_shrinks():
    leads = {}
    for policy in ("adaptive", "cautious"):
        sim, client, _, _ = start(tw.Network(latency_ms=20), lead=policy)
        ticks = record(sim, lambda client=client: client.world.tick)
        for network in (tw.Network(latency_ms=20), tw.Network(latency_ms=150, jitter_ms=40), tw.Network(latency_ms=20)):
            sim.network = network
            wander(sim, client, 12)
            leads.setdefault(policy, []).append(figure(client, "lead_ms"))
        assert ticks == sorted(ticks)
    near, far, back = leads["adaptive"]
    assert 20 < near < 90 and 190 < far < 290 and 20 < back < 90
    assert leads["cautious"][2] >= leads["cautious"][1] > 190


def test_forwarded_controls_let_others_predict_too():
    behind = {}
    for cls in (Runner, Relayed):
        sim, client, mine, _ = start(FAR.replace(loss=0.05), pawn=cls)
        seen = sim.connect().world.get(mine.id)
        client.controls = Stick(move=(1, 0))
        sim.run(seconds=3)
        behind[cls] = abs(mine.smoothed.position.x - seen.smoothed.position.x)
        client.controls = Stick()
        sim.run(seconds=2)
        assert seen.smoothed.position == pytest.approx(mine.position, abs=0.01)
    assert behind[Relayed] < 0.7 and behind[Runner] > SPEED * 0.15


@POLICIES
def test_a_predicted_spawn_is_one_actor_through_replays_and_becomes_the_servers(ticking):
    sim, client, mine, theirs = start(FAR, ticking=ticking)
    theirs.position += (0, 5)
    sim.run(ticks=1)
    client.controls = Stick(throw=True)
    sim.run(until=lambda: client.world.all(Ball))
    ball, born, home = client.world.one(Ball), client.world.tick, mine.position
    assert (ball.id < 0, sim.server.world.all(Ball)) == (True, [])
    ages = record(sim, lambda: (ball.age, client.world.tick - born + 1, len(client.world.all(Ball))))
    sim.run(ticks=20)
    assert all(age == ticks and count == 1 for age, ticks, count in ages)
    assert ball.id == sim.server.world.one(Ball).id
    assert ball.position == pytest.approx(home + tw.Vec2(ball.age, 5))
    sim.run(seconds=2)
    events = [type(e) for e in sim.events(client) if isinstance(getattr(e, "actor", None), Ball)]
    assert events == [tw.Spawned, tw.Despawned]


def test_a_spawn_that_the_server_does_not_make_is_withdrawn():
    sim, client, mine, theirs = start(FAR)
    theirs.balls = 0
    client.controls = Stick(throw=True)
    sim.run(until=lambda: client.world.all(Ball))
    sim.run(seconds=0.3)
    assert (client.world.all(Ball), mine.balls, figure(client, "withdrawn_spawns")) == ([], 0, 1)


def test_a_frozen_client_jumps_to_the_present_with_bounded_work():
    sim, client, mine, theirs = start(FAR)
    client.controls = Stick(move=(1, 0))
    sim.run(seconds=1)
    sim.freeze(client, 5)
    runs = mine.runs
    sim.run(seconds=5.02)
    (event,) = sim.events(client, tw.Skipped)
    assert event.seconds == pytest.approx(5, abs=0.1)
    assert mine.runs - runs <= 2 * 30 + 5
    client.controls, before = Stick(move=(0, 1)), theirs.position.y
    sim.run(seconds=0.3)
    assert theirs.position.y > before
    sim.run(seconds=0.5)
    corrections = figure(client, "corrections")
    wander(sim, client, 3)
    assert figure(client, "corrections") == corrections


def test_a_drifting_clock_is_corrected_gradually_on_a_server_that_has_run_for_a_month():
    sim, first, _, _ = start(FAR.replace(jitter_ms=15), frame_rate=30, warm_up_s=0)
    first.close()
    sim.server.session.started_at -= 30 * 86_400
    client = sim.connect(clock=lambda: 12_345 + sim.now * 1.0001)
    sim.run(seconds=3)
    times = record(sim, lambda: (client.server_time_s, sim.server.session.time_s))
    sim.run(seconds=600)
    assert max(abs(estimate - truth) for estimate, truth in times) < 1 / 30
    assert all(0.95 < (b[0] - a[0]) * 30 < 1.05 for a, b in itertools.pairwise(times))
    client.controls = Stick(move=(1, 0))
    sim.run(seconds=1)
    assert sim.server.world.one(Runner).position.x > 5


def gaps_in(trace):
    """When, in seconds, the link carried nothing or was very slow."""
    if trace.suffix == ".down":
        times = [np.loadtxt(trace.with_suffix(suffix)) / 1000 for suffix in (".down", ".up")]
        return [(t[at], t[at + 1]) for t in times for at in np.flatnonzero(np.diff(t) > 0.25)]
    names = trace.read_text().split()
    began, delay = (
        np.loadtxt(trace, skiprows=1, usecols=[names.index("pub_time(ms)"), names.index("delay(ms)")]).T / 1000
    )
    began -= began[0]
    return [(start, start + length) for start, length in zip(began, delay, strict=True) if length > 0.15]


@pytest.mark.parametrize("trace", ["ATT-LTE-driving-2016.down", "5g-round-trips.txt"])
def test_play_recovers_after_each_gap_of_a_real_link(data, trace):
    sim, client, mine, theirs = start(frame_rate=60)
    sim.network = tw.Network.from_trace(data / trace)
    gaps, predicted, right = gaps_in(data / trace), {}, []
    for _ in range(120 * 30):
        wander(sim, client, 1 / 30)
        predicted[client.world.tick] = mine.position
        right.append(predicted.get(sim.server.tick) == theirs.position)
    ends = [end for _, end in gaps if end < 118 and not any(start < end + 2 and end < later for start, later in gaps)]
    assert len(ends) >= 1
    for end in ends:
        assert any(right[round(end * 30) + 15 : round(end * 30) + 45]), f"no control after the gap at {end} s"
    assert np.mean(right) > 0.75
    assert sim.events(client, tw.Reconnecting) == []
    sim.network = tw.Network()
    client.controls = Stick()
    sim.run(seconds=2)
    assert mine.position == theirs.position
    assert sim.server.tick - client.service(tw.Prediction).view_tick < 8


def test_with_prediction_off_the_owner_waits_for_the_server():
    sim, client, mine, _ = start(FAR)
    client.service(tw.Prediction).predicting = False
    client.controls, before = Stick(move=(1, 0)), mine.position
    sim.run(seconds=0.14)
    assert mine.position == before
    sim.run(seconds=0.2)
    assert mine.position.x > before.x


@pytest.mark.parametrize("seed", range(12))
def test_a_split_screen_player_has_control_whichever_of_its_seat_and_its_pawn_comes_first(seed):
    sim, client, _, _ = start(FAR.replace(loss=0.4, reorder=0.4), seed, 30, warm_up_s=0)
    child = client.add_player()
    child.controls = Stick(move=(1, 0))
    sim.run(seconds=20, until=lambda: len(sim.server.players) == 2 and sim.server.players[1].pawn.position.x > 1)
    assert child.mine(Runner).role is tw.Role.AUTONOMOUS
