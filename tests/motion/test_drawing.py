"""What a viewer sees of a walker, frame by frame."""

import itertools
import math

import pytest

import tickwire as tw
from tests.motion.kit import STRIKE
from tests.motion.realm import LOSSY, SLOW, Duo, Realm, movement
from tickwire.motion import Corrected, Function, Motion, Traits, skill

STEADY = {"perfect": tw.Network(), "slow": tw.Network(latency_ms=150), "jittery": tw.Network(50, jitter_ms=8)}


class Millimetres(Realm, services=[movement(run_cm_s=4500, walk_cm_s=1500, speed_slack_cm=1000)]):
    pass


def film(sim, copy):
    frames = []
    sim.each_frame.append(lambda: frames.append(copy.position))
    return frames


def steps_x(frames):
    return [after.x - before.x for before, after in itertools.pairwise(frames)]


@pytest.mark.parametrize("link", STEADY)
@pytest.mark.parametrize(
    ("game", "traits", "cm_s"),
    [
        (Realm, {}, 500),
        (Realm, {"walking": True, "speed": 30}, 60),
        (Realm, {"mounted": True, "speed": 250}, 2000),
        (Millimetres, {"model": ""}, 4500),
    ],
)
def test_player_who_starts_and_stops_is_drawn_going_only_forwards_and_close_behind(link, game, traits, cm_s):
    sim = Duo(STEADY[link], game)
    sim.hero.change(**traits)
    sim.run(0.5)
    frames = film(sim, sim.seen)
    for seconds in (2, 0.05, 0.31, 0.7):
        sim.pilot.steer((1, 0))
        sim.run(seconds)
        assert sim.own.position.x - sim.seen.position.x < cm_s * (2 * STEADY[link].latency_ms + 200) / 1000
        sim.pilot.steer(None)
        sim.run(0.25)
    sim.rest()
    assert -0.001 < min(steps_x(frames)) < max(steps_x(frames)) < 1.3 * cm_s / 60 + 1


@pytest.mark.parametrize("owned", [True, False])
def test_changes_of_pace_are_drawn_going_only_forwards(owned):
    sim = Duo()
    hero = sim.hero if owned else sim.spawn()
    frames = film(sim, sim.bob.world.get(hero.id))
    sim.pilot.steer((1, 0)) if owned else hero.walk_to((9000, 0))
    for traits in ({"speed": 300}, {"speed": 40}, {"mounted": True}, {"speed": 100}, {"speed": 0}):
        sim.run(0.77)
        hero.change(**traits)
    sim.run(2)
    assert min(steps_x(frames)) > -0.001
    assert frames[-1] == pytest.approx(hero.position, abs=1)


def test_corners_are_drawn_where_the_player_turned():
    sim = Duo()
    path, frames = film(sim, sim.own), film(sim, sim.seen)
    for direction in [(1, 0), (0, 1), (0, -1), (-1, 1), (1, 0), None]:
        sim.pilot.steer(direction)
        sim.run(0.45)
    sim.rest()
    # The player's own frames are 8 cm apart.
    assert max(min(math.dist(frame, point) for point in path) for frame in frames) < 6


def test_player_who_runs_at_a_wall_in_an_outage_is_never_put_in_it():
    sim = Duo(map="keep")
    frames = film(sim, sim.seen), film(sim, sim.hero)
    sim.pilot.steer((1, 0))
    sim.run(1.95)
    sim.cut_off(sim.ada, 2)
    sim.rest()
    assert 985 < max(frame.x for frame in itertools.chain(*frames)) < 1000


def test_controller_that_sidesteps_at_half_pace_is_drawn_so():
    sim = Duo()
    frames, headings = film(sim, sim.seen), set()
    for _ in range(120):
        sim.pilot.move(sim.own.position + tw.Vec2(4, 0), 0, moving=True)
        sim.run(1 / 60)
        headings.add(sim.seen.character.heading)
    assert steps_x(frames)[30:] == pytest.approx([4] * 89, abs=2)
    assert sim.own.position.x - sim.seen.position.x < 240 * 0.3
    assert headings == {0}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("link", [LOSSY, tw.Network.named("awful")])
def test_runner_on_a_bad_link_never_turns_back_and_the_lag_drains_after_it(link, seed):
    sim = Duo(link, seed=seed)
    frames = film(sim, sim.seen)
    sim.pilot.steer((1, 0))
    sim.run(8)
    sim.network = SLOW
    sim.run(12)
    assert min(steps_x(frames)) > -0.001
    assert sim.own.position.x - sim.seen.position.x < 150


@pytest.mark.parametrize(("outage_s", "jumps"), [(0.4, 0), (4, 1)])
@pytest.mark.parametrize("who", ["owner", "viewer", "viewer of the server's"])
def test_short_outage_is_made_up_on_foot_and_a_long_one_in_one_jump(who, outage_s, jumps):
    sim = Duo()
    hero = sim.spawn() if "server" in who else sim.hero
    seen = sim.bob.world.get(hero.id)
    frames = film(sim, seen)
    sim.pilot.steer((1, 0)) if hero.owner else hero.walk_to((15_000, 0))
    sim.cut_off(sim.ada if who == "owner" else sim.bob, outage_s)
    sim.run(6)
    assert (sim.own if hero.owner else hero).position.x - seen.position.x < 0.6 * 500
    assert sum(step > 1.25 * 500 / 60 + 1 for step in steps_x(frames)) == jumps
    assert len(sim.events(sim.bob, Corrected)) == jumps


def test_viewer_who_hears_late_that_a_walker_was_rooted_ends_where_it_stands():
    sim = Duo()
    hero = sim.spawn()
    hero.command(Function.ATTACK, target=(500, 0))
    sim.run(0.5)
    hero.change(speed=0)
    sim.cut_off(sim.bob, 1)
    sim.run(3)
    seen = sim.bob.world.get(hero.id)
    assert (seen.position, seen.character.traits) == ((250, 0), Traits(model="hero", speed=0))
    hero.change(speed=100)
    sim.rest()
    assert (seen.position, sim.motions(sim.bob, hero)[-1]) == ((500, 0), Motion.ATTACK)


def test_viewer_who_gets_commands_in_a_burst_plays_each_action_and_is_not_left_behind_their_gates():
    sim = Duo()
    hero = sim.spawn()
    sim.bob.network = tw.Network(loss=1)
    for leg in range(1, 5):
        hero.command(*skill(STRIKE), target=(100 * leg, 0))
        sim.run(1.1)
    sim.bob.network = None
    sim.run(until=lambda: sim.motions(sim.bob, hero))
    assert sim.motions(sim.bob, hero) == [Motion.SKILL + STRIKE] * 4
    assert sim.bob.world.get(hero.id).character.gate is None
