"""An action and a correction that pass each other on the way."""

import pytest

import tickwire as tw
from tests.motion.realm import Duo
from tickwire.motion import Function, Motion


def attacks(sim):
    """How many the server, the owner and the viewer played."""
    return [sum(played.motion == Motion.ATTACK for played in hero.played) for hero in (sim.hero, sim.own, sim.seen)]


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("frames", range(-4, 10))
def test_attack_outlives_a_push_and_is_played_once_where_that_leaves_it(frames, running):
    """The push comes before the attack, while it is on its way, and while it waits for its turn."""
    sim = Duo()
    sim.pilot.steer((1, 0) if running else None)
    sim.run(0.5)
    sim.pilot.steer(None)
    deeds = [lambda: sim.hero.correct((sim.hero.position.x, 10)), lambda: sim.pilot.act(Function.ATTACK, heading=180)]
    first, second = deeds if frames < 0 else reversed(deeds)
    first()
    sim.run(abs(frames) / 60)
    second()
    sim.rest()
    assert (attacks(sim), sim.hero.position.y, sim.hero.played[0].command.heading) == ([1, 1, 1], 10, 180)


def test_attack_that_is_over_on_its_screen_before_two_pushes_arrive_leaves_all_facing_alike():
    sim = Duo(tw.Network(latency_ms=600))
    sim.hero.correct((10, 0))
    sim.pilot.act(Function.ATTACK, heading=180)
    sim.run(0.1)
    sim.hero.correct((20, 0))
    sim.run(3)
    sim.rest()
    assert attacks(sim) == [1, 1, 1]


@pytest.mark.parametrize(
    "upset",
    [
        lambda hero: hero.knock_down(),
        lambda hero: hero.teleport((10, 0)),
        lambda hero: (hero.die(), hero.revive()),
        lambda hero: (hero.knock_down(), hero.correct((10, 0))),
        lambda hero: (hero.correct((10, 0)), setattr(hero, "forbidden", [Function.ATTACK])),
        lambda hero: setattr(hero, "owner", None),
    ],
)
def test_fall_teleport_death_refusal_or_new_owner_cuts_it_short(upset):
    sim = Duo()
    upset(sim.hero)
    sim.pilot.act(Function.ATTACK)
    sim.rest()
    assert attacks(sim) == [0, 1, 0]


@pytest.mark.parametrize(("x", "played"), [(1050, 1), (1010, 0)])
def test_attack_from_a_refused_place_is_played_at_the_last_good_one_unless_it_is_a_cheats(x, played):
    sim = Duo(map="keep")
    sim.hero.teleport((980, 0))
    sim.run(0.5)
    sim.pilot.move((x, 0), 90, moving=False)
    sim.pilot.act(Function.ATTACK)
    sim.rest()
    assert [each.command.target for each in sim.hero.played] == [(980, 0)] * played
