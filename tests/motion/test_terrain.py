"""Nobody is rounded, pushed or drawn into a wall, and nobody stays in one."""

import pytest

import tickwire as tw
from tests.motion.kit import hero_clips
from tests.motion.realm import Duo, Realm
from tickwire.motion import Corrected, Function, Movement


def in_block(map, x, y):
    return 300 <= x < 400 and -600 <= y < 600


class Yard(Realm, services=[Movement(models={"hero": hero_clips()}, is_blocked=in_block)]):
    pass


def yard(position):
    sim = Duo(game=Yard)
    sim.hero.teleport(position)
    sim.run(1)
    return sim


def trespasses(sim, *heroes):
    found = []
    sim.each_frame.append(lambda: found.extend(hero.position for hero in heroes if in_block(None, *hero.position)))
    return found


def test_controller_that_slides_along_a_wall_within_rounding_of_it_is_no_cheat():
    sim = yard((295, 0))
    for frame in range(60):
        sim.pilot.move((299.7, 8 * frame), 180, moving=True)
        sim.run(1 / 60)
    sim.pilot.act(Function.ATTACK)
    sim.pilot.move((299.7, 480), 180, moving=False)
    sim.rest()
    assert (sim.hero.position, sim.hero.character.serial, len(sim.hero.played)) == ((299, 480), 1, 1)


@pytest.mark.parametrize(
    ("start", "push", "end"), [(280, 320, 299), (200, 399, 299), (280, 299.7, 299), (420, 350, 400)]
)
def test_push_into_a_wall_stops_at_it(start, push, end):
    sim = yard((start, 0))
    inside = trespasses(sim, sim.own, sim.hero, sim.seen)
    sim.hero.correct((push, 0))
    sim.rest()
    assert (sim.own.position, inside, sim.hero.played) == ((end, 0), [], [])
    assert sim.events(sim.bob, Corrected)[-1].eased


@pytest.mark.parametrize("way", [(-1, 0), (1, 0), (0, 1)])
@pytest.mark.parametrize("controller", [False, True])
def test_player_who_is_put_inside_a_wall_comes_out_on_the_near_side_without_blame(way, controller):
    sim = yard((330, 0))
    assert sim.own.position == (330, 0)
    for _ in range(60):
        step = sim.own.position + tw.Vec2(way) * 5
        if not controller:
            sim.pilot.steer(way)
        elif in_block(None, *sim.own.position) or not in_block(None, *step):
            sim.pilot.move(step, 0, moving=True)
        sim.run(1 / 60)
    assert (sim.own.position.x < 300, sim.hero.position.x < 300, sim.hero.cheats) == (True, True, [])


def test_player_who_runs_back_at_a_wall_while_a_push_is_eased_is_not_drawn_in_it():
    sim = yard((295, 0))
    inside = trespasses(sim, sim.own, sim.seen)
    sim.hero.correct((160, 0))
    sim.pilot.steer((1, 0))
    sim.run(2)
    assert (inside, sim.own.position.x > 290) == ([], True)


@pytest.mark.parametrize("outage_s", [0.7, 1.2])
@pytest.mark.parametrize("who", ["owner", "viewer", "viewer of the server's"])
def test_late_news_is_made_up_around_a_wall(who, outage_s):
    sim = yard((250, 300))
    hero = sim.spawn((250, 300)) if "server" in who else sim.hero
    inside, link = trespasses(sim, hero, sim.bob.world.get(hero.id)), sim.ada if who == "owner" else sim.bob
    sim.server.world.after(0.4, lambda: setattr(link, "network", tw.Network(loss=1)))
    sim.server.world.after(0.4 + outage_s, lambda: setattr(link, "network", None))
    for way, seconds in [((0, 1), 0.7), ((1, 0), 0.4), ((0, -1), 1.5), ((0, 0), 0)]:
        sim.pilot.steer(way) if hero.owner else hero.walk_to(hero.position + tw.Vec2(way) * 500 * seconds)
        sim.run(seconds)
    sim.rest()
    assert (inside, hero.position.x > 400, hero.position.y < 0) == ([], True, True)
    if outage_s < 1:
        assert len(sim.events(sim.bob, Corrected)) == 1  # The teleport: it came on foot.


def test_walker_whose_way_round_a_wall_was_skipped_jumps_instead_of_crossing_it():
    sim = yard((280, 560))
    inside = trespasses(sim, sim.hero, sim.seen)
    sim.ada.network = tw.Network(loss=1)
    for way, seconds in [((0, 1), 0.15), ((1, 0), 0.3), ((0, -1), 0.3), *[((1, 0), 0.04), ((0, -1), 0.04)] * 5]:
        sim.pilot.steer(way)
        sim.run(seconds)
    sim.pilot.steer(None)
    sim.ada.network = None
    sim.run(2)
    sim.rest()
    assert (inside, sim.figures["skipped_reports"] > 0, sim.hero.position.x > 400) == ([], True, True)
