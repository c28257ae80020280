"""Who is blamed, and what one player can cost."""

import pytest

import tickwire as tw
from tests.motion.kit import hero_clips
from tests.motion.realm import Duo, Hero, Realm
from tickwire.motion import Function, Motion, Movement, Started


def claim(sim, x, *, ago_s=0.0, function=Function.MOVE, velocity=(500, 0)):
    """A report from a client that makes them up."""
    time_ms = int((sim.ada.server_time_s - ago_s) * 1000)
    serial = sim.own.character.serial
    sim.own._motion_report(serial, function, 0, 90.0, tw.Vec2(x, 0), time_ms, None, tw.Vec2(velocity), False)


@pytest.mark.parametrize("outage_s", [3, 7, 15, 35])
def test_player_who_runs_through_an_outage_or_a_resume_keeps_the_ground(outage_s):
    sim = Duo()
    sim.hero.teleport((-10_000, 0))
    sim.run(0.5)
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.cut_off(sim.ada, outage_s)
    sim.run(4)
    assert (sim.hero.cheats, sim.hero.character.serial) == ([], 1)
    assert sim.hero.position.x == pytest.approx(-10_000 + 500 * (outage_s + 5), abs=250)


def test_player_who_runs_on_while_the_server_stands_still_keeps_the_ground():
    sim = Duo()
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.server.update, update = lambda: 0, sim.server.update
    sim.run(7)
    sim.server.update = update
    sim.run(3)
    assert (sim.hero.cheats, sim.hero.position.x) == ([], pytest.approx(500 * 11, abs=250))


def test_player_who_was_slowed_in_an_outage_is_put_back_without_blame():
    sim = Duo()
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.hero.change(speed=10)
    sim.cut_off(sim.ada, 7)
    sim.run(4)
    assert sim.hero.cheats == sim.hero.played == []
    assert sim.hero.position.x < 500 * 2.5 + 50 * 10


@pytest.mark.parametrize("hitch_s", [0.25, 0.6, 8])
@pytest.mark.parametrize("frames_before", [0, 5, 17, 18])
@pytest.mark.parametrize("lateness", [0, 1])
def test_controller_that_makes_up_for_a_hitch_is_no_cheat(hitch_s, frames_before, lateness):
    """The long step comes before the update that ends the hitch, or after it."""
    sim = Duo()
    sim.hero.change(mounted=True)
    sim.run(0.5)

    def step(seconds):
        sim.pilot.move(sim.own.position + tw.Vec2(800 * seconds, 0), 90, moving=True)

    for _ in range(frames_before):
        step(1 / 60)
        sim.run(1 / 60)
    sim.freeze(sim.ada, hitch_s)
    sim.run(hitch_s + (lateness - 0.5) / 60 - 1 / 60)
    sim.run(lateness / 60)
    step(hitch_s)
    for _ in range(40):
        sim.run(1 / 60)
        step(1 / 60)
    assert (sim.hero.cheats, sim.hero.character.serial) == ([], 0)


def test_controller_that_goes_on_from_where_it_is_drawn_is_no_cheat_after_a_push():
    sim = Duo()
    for frame in range(120):
        if frame == 30:
            sim.hero.correct(sim.hero.position + tw.Vec2(0, 140))
        sim.pilot.move(sim.own.position + tw.Vec2(8, 0), 90, moving=True)
        sim.run(1 / 60)
    assert (sim.hero.cheats, sim.own.position.y, sim.hero.character.serial) == ([], 140, 1)


@pytest.mark.parametrize("outage_s", [0, 7, 15])
@pytest.mark.parametrize("speed", [130, 300])
def test_speed_hack_is_caught_with_or_without_an_outage(speed, outage_s):
    sim = Duo()
    sim.own.character.change(speed=speed)
    sim.pilot.steer((1, 0))
    sim.cut_off(sim.ada, outage_s)
    sim.run(4)
    assert sim.hero.cheats
    assert sim.hero.position.x < 550 * (outage_s + 4) + 100


def test_player_who_ignores_being_slowed_is_caught():
    sim = Duo()
    sim.hero.change(speed=30)
    sim.run(0.5)
    sim.own.character.change(speed=100)
    sim.pilot.steer((1, 0))
    sim.run(4)
    assert sim.hero.cheats


def test_walk_that_is_dated_back_over_a_link_that_worked_gains_no_ground():
    sim = Duo()
    sim.run(20)
    for second in range(20):
        claim(sim, 500 * second, ago_s=19 - second)
    sim.rest()
    assert sim.hero.position == (0, 0)


@pytest.mark.parametrize("moving", [False, True])
def test_jump_after_standing_through_an_outage_is_caught(moving):
    sim = Duo()
    sim.cut_off(sim.ada, 7)
    sim.pilot.move((2000, 0), 90, moving=moving)
    sim.run(3)
    assert (len(sim.hero.cheats), sim.hero.position) == (1, (0, 0))


def test_step_across_a_thin_wall_is_taken_back():
    sim = Duo(map="keep")
    sim.hero.teleport((980, 0))
    sim.run(0.5)
    sim.pilot.move((1050, 0), 90, moving=False)
    sim.rest()
    assert sim.own.position == (980, 0)


class Pillar(Realm, services=[Movement(models={"hero": hero_clips()}, is_blocked=lambda _, x, y: x * x + y * y < 9e4)]):
    pass


def test_player_who_hugs_a_round_wall_is_never_corrected():
    sim = Duo(game=Pillar)
    sim.hero.teleport((303, 0))
    sim.run(0.5)
    for _ in range(240):
        x, y = sim.own.position
        sim.pilot.steer(tw.Vec2(-y, x) + tw.Vec2(x, y) * (302 - sim.own.position.distance_to((0, 0))) / 10)
        sim.run(1 / 60)
    assert (sim.hero.character.serial, sim.own.position.y > 0, sim.own.position.x > 0) == (1, True, True)


def test_claimed_velocity_moves_the_servers_walker_no_faster_than_it_can_go():
    sim = Duo()
    claim(sim, 0, velocity=(2_000_000_000, 0))
    sim.run(1)
    assert sim.hero.position.x == pytest.approx(550 * 0.375, abs=1)


def test_actions_outlive_steps_in_a_burst():
    sim = Duo()
    sim.ada.network = tw.Network(loss=1)
    sim.pilot.act(Function.ATTACK)
    sim.pilot.steer((1, 0))
    sim.run(6)
    sim.ada.network = None
    sim.run(3)
    assert [played.motion for played in sim.hero.played] == [Motion.ATTACK]


@pytest.mark.parametrize("reach_cm", [0, 2_000_000_000])
def test_flood_costs_bounded_terrain_tests_near_the_walker_and_bounded_news(reach_cm):
    asked = []

    class Counted(Realm, services=[Movement(is_blocked=lambda _, x, y: asked.append(x))]):
        pass

    sim = Duo(game=Counted)
    for client in sim.clients:
        client.service(Movement).stage.is_blocked = None
    news = sim.figures["news"]
    for _ in range(120):
        for _ in range(20):
            claim(sim, reach_cm)
        sim.run(1 / 60)
    assert sim.figures["reports"] > 2000
    assert len(sim.events(sim.bob, Started)) <= sim.figures["news"] - news + 1 <= 2 * 30 + 8 + 1
    assert 0 < len(asked) <= (2 * 30 + 8) * 200
    assert max(asked) < 400


@pytest.mark.parametrize("walkers", [1, 20])
def test_reports_are_paid_for_from_the_senders_work_budget(walkers):
    sim = Duo(limits=tw.Limits(values_per_s=4000))
    heroes = [sim.server.world.spawn(Hero(), owner=sim.player(sim.ada)) for _ in range(walkers)]
    sim.run(2)
    before = dict(sim.figures)
    for frame in range(120):
        for at in range(20):
            sim.ada.world.get(heroes[(frame + at) % walkers].id).pilot.act(Function.ATTACK)
        sim.run(1 / 60)
    # Judging one costs 20 values and passing it on 40. The budget may be overdrawn once, by what one frame sent.
    paid = sum(price * (sim.figures[name] - before[name]) for name, price in [("reports", 20), ("news", 40)])
    sim.run(2)
    paid_later = sum(price * (sim.figures[name] - before[name]) for name, price in [("reports", 20), ("news", 40)])
    assert 4000 < paid < 4000 * 2.25 + 2 * 20 * 60
    assert (paid_later > paid, sim.ada.connected) == (True, True)


def test_honest_player_with_two_hundred_walkers_is_not_held_back():
    sim = Duo()
    sim.bob.close()
    heroes = [sim.server.world.spawn(Hero(), owner=sim.player(sim.ada)) for _ in range(199)] + [sim.hero]
    sim.run(0.5)
    for hero in sim.ada.world.all(Hero):
        hero.pilot.steer((1, 0))
    sim.run(3)
    assert min(hero.position.x for hero in heroes) > 500 * 2.75
    assert sim.figures["cheats"] == 0


class Scribe(Hero):
    @tw.rpc.server
    def write(self, numbers: list[int]) -> None:
        pass


class Library(Realm, actors=[Scribe]):
    pass


def test_player_whose_reports_wait_behind_a_large_call_is_no_cheat():
    sim = Duo(game=Library, limits=tw.Limits(values_per_s=1000))
    scribe = sim.spawn(owner=sim.ada, cls=Scribe)
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.ada.world.get(scribe.id).write([0] * 8000)
    sim.run(7)
    assert sim.hero.position.x < 1000
    sim.run(7)
    assert (sim.hero.cheats, sim.ada.connected) == ([], True)
    assert sim.own.position.x - sim.hero.position.x < 250


def test_long_way_between_two_reports_does_not_cross_a_thin_wall():
    class Fenced(Realm, services=[Movement(is_blocked=lambda _, x, y: 1002 < x < 1014)]):
        pass

    sim = Duo(game=Fenced)
    claim(sim, 0, velocity=(0, 0))
    sim.run(4.5)
    claim(sim, 2000, function=Function.WAIT)
    sim.rest()
    assert sim.hero.position == (0, 0)
