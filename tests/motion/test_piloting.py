"""Walkers that their owners move, and the server checks."""

import random

import pytest

import tickwire as tw
from tests.motion.kit import BOW, STRIKE
from tests.motion.realm import LOSSY, Duo, Hero, Scene
from tickwire.motion import Function, Motion, Movement, Played, Started, skill


@pytest.fixture
def sim():
    return Duo()


def test_owner_moves_at_once_and_others_are_told_on_starting_every_300_ms_and_on_stopping(sim):
    known = len(sim.events(sim.bob, Started))
    sim.pilot.steer((1, 0))
    sim.run(ticks=1)
    assert sim.own.position.x > 0 == sim.hero.position.x
    sim.run(1)
    sim.pilot.steer(None)
    sim.rest()
    commands = [started.command for started in sim.events(sim.bob, Started)[known:]]
    assert [command.function for command in commands] == [Function.MOVE] * 4 + [Function.WAIT]
    assert [command.target[0] for command in commands] == pytest.approx([0, 150, 300, 450, 508], abs=26)
    assert sim.own.position == sim.hero.position == sim.seen.position == commands[-1].target
    assert (sim.seen.pilot, sim.hero.pilot, sim.events(sim.ada, Started)) == (None, None, [])
    assert sim.ada.stats.services["movement"]["ignored"] == known + 5


@pytest.mark.parametrize("seed", range(4))
def test_steady_walker_is_never_seen_going_backwards(seed):
    sim, seen = Duo(tw.Network.named("4g"), seed=seed), []
    sim.hero.change(walking=True)
    sim.run(1)
    sim.each_frame.append(lambda: seen.append((sim.seen.position.x, sim.hero.position.x)))
    sim.pilot.steer((1, 0))
    sim.run(3)
    for track in zip(*seen, strict=True):
        assert list(track) == sorted(track)
        assert track[-1] > 500


def test_owners_action_plays_once_everywhere_with_its_partner(sim):
    other = sim.spawn()
    sim.pilot.act(Function.EMOTION, BOW, heading=90, partner=other.id)
    sim.rest()
    for hero in (sim.own, sim.hero, sim.seen):
        assert [(played.motion, played.partner) for played in hero.played] == [(BOW, other.id)]
        assert hero.character.heading == 90


@pytest.mark.parametrize("network", [LOSSY, tw.Network.named("awful"), tw.Network.named("satellite")])
def test_honest_player_is_never_taken_for_a_cheat(network):
    sim, chance = Duo(network, seed=5, map="keep"), random.Random(5)
    for _ in range(60):
        match chance.randrange(8):
            case 0:
                sim.pilot.act(*chance.choice([(Function.ATTACK, 0), skill(STRIKE)]))
            case 1:
                sim.hero.change(speed=chance.choice([80, 100, 200]), mounted=chance.random() < 0.3)
            case 2:
                sim.pilot.steer(None)
            case _:
                sim.pilot.steer((chance.uniform(-0.7, 1), chance.uniform(-1, 1)))
        sim.run(chance.uniform(0.05, 0.8))
    sim.pilot.steer(None)
    sim.network = tw.Network()
    sim.rest()
    assert sim.figures["reports"] > 40
    assert (sim.hero.cheats, sim.hero.character.serial) == ([], 0)


@pytest.mark.parametrize(("x", "motions"), [(100, []), (101, []), (151, [Motion.KNOCK_DOWN, Motion.STAND_UP])])
def test_jump_beyond_the_slack_is_answered_with_a_correction(sim, x, motions):
    sim.pilot.move((x, 0), 90, moving=False)
    sim.rest()
    honest = x <= 100
    assert (len(sim.hero.cheats), sim.figures["cheats"]) == (not honest, not honest)
    assert sim.own.position == sim.seen.position == (x * honest, 0)
    assert sim.motions(sim.ada, sim.hero) == motions


def test_speed_hack_gains_no_ground(sim):
    sim.own.character.change(speed=300)
    sim.pilot.steer((1, 0))
    sim.run(4)
    assert sim.figures["cheats"] > 0
    assert sim.seen.position.x <= sim.hero.position.x + 100 < 4 * 500


def test_report_from_inside_terrain_is_a_cheat():
    sim = Duo(map="keep")
    sim.hero.teleport((990, 0))
    sim.run(0.5)
    sim.pilot.move((1010, 0), 90, moving=False)
    sim.rest()
    assert (sim.own.position, [command.target for command in sim.hero.cheats]) == ((990, 0), [(1010, 0)])


def test_reports_that_cross_a_correction_are_dropped_and_are_no_cheat(sim):
    sim.pilot.steer((1, 0))
    sim.run(0.5)
    sim.pilot.steer(None)
    sim.hero.teleport((0, 4000))
    sim.rest()
    assert (sim.own.position, sim.figures["stale_reports"], sim.hero.cheats) == ((0, 4000), 1, [])


def test_dead_owner_who_revives_itself_moves_nobody(sim):
    sim.hero.die()
    sim.run(0.5)
    sim.own.character.revive()
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.pilot.steer(None)
    sim.run(0.5)
    sim.hero.revive()
    sim.run(1)
    assert sim.seen.position == sim.hero.position == (0, 0)


def test_game_may_refuse_an_action(sim):
    sim.hero.forbidden = [Function.SKILL]
    sim.pilot.act(*skill(STRIKE))
    sim.rest()
    assert (sim.hero.played, sim.seen.played, sim.figures["refused_reports"]) == ([], [], 1)


def test_game_may_refuse_a_walk(sim):
    sim.hero.forbidden = [Function.MOVE, Function.WAIT]
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.pilot.steer(None)
    sim.rest()
    assert (sim.own.position, sim.hero.cheats, sim.events(sim.ada, Played)) == ((0, 0), [], [])


def test_flood_of_reports_is_not_passed_on(sim):
    for _ in range(50):
        sim.pilot.act(Function.ATTACK)
    sim.rest()
    assert (len(sim.seen.played), sim.figures["skipped_reports"]) == (8, 42)


@pytest.mark.parametrize(("function", "argument"), [(6, 0), (256, 0), (2, -1), (2, 1 << 16)])
def test_report_that_is_no_command_closes_only_its_sender(sim, function, argument):
    sim.own._motion_report(0, function, argument, 0.0, tw.Vec2(), 0, None, tw.Vec2(), False)
    sim.run(1)
    assert ("validator" in str(sim.ada.reason), sim.bob.reason) == (True, None)


def test_server_can_borrow_a_players_walker_and_hand_it_on(sim):
    sim.network = LOSSY
    sim.pilot.steer((1, 0))
    sim.run(0.7)
    sim.hero.owner = None
    sim.hero.walk_to((0, 300))
    sim.rest()
    assert (sim.own.pilot, sim.own.position) == (None, (0, 300))
    sim.hero.owner = sim.player(sim.bob)
    sim.run(until=lambda: sim.seen.pilot)
    sim.seen.pilot.move((0, 350), 180, moving=False)
    sim.rest()
    assert sim.own.position == (0, 350)


def test_walker_of_a_player_who_crashes_stops_when_the_next_report_is_overdue(sim):
    sim.pilot.steer((1, 0))
    sim.run(0.8)
    sim.drop(sim.ada)
    sim.rest()
    assert sim.seen.position.x == pytest.approx(300 + 0.375 * 500, abs=20)


def test_player_who_restarts_takes_the_walker_up_where_it_is(sim):
    first = sim.connect("cy", token="secret")
    hero = sim.spawn(owner=first)
    first.world.get(hero.id).pilot.steer((0, 1))
    sim.run(0.8)
    sim.drop(first)
    second = sim.connect("cy", token="secret")
    second.world.get(hero.id).pilot.steer((0, 1))
    sim.run(1)
    second.world.get(hero.id).pilot.steer(None)
    sim.rest()
    assert (hero.position.y, hero.cheats) == (pytest.approx(300 + 0.375 * 500 + 500, abs=30), [])


def test_owner_who_loses_sight_of_its_walker_with_a_report_in_flight_ends_in_step(sim):
    sim.pilot.move((60, 0), 90, moving=False)
    sim.server.world.hide(sim.hero, sim.player(sim.ada))
    sim.run(ticks=1)
    sim.server.world.reset_visibility(sim.hero, sim.player(sim.ada))
    sim.rest()
    assert not sim.own.alive
    assert sim.ada.world.get(sim.hero.id).position == sim.seen.position == (0, 0)


def test_each_split_screen_player_has_a_pilot(sim):
    child = sim.ada.add_player("kid")
    sim.run(until=lambda: child.player)
    second = sim.server.world.spawn(Hero(), owner=sim.player(child))
    sim.run(0.5)
    child.mine(Hero).pilot.move((0, 60), 180, moving=False)
    sim.pilot.move((60, 0), 90, moving=False)
    sim.rest()
    assert (sim.hero.position, second.position) == ((60, 0), (0, 60))
    assert sim.ada.service(Movement).stage.local == {sim.hero.id, second.id}


@pytest.mark.parametrize("gap_s", [0.1, 0.2])
def test_the_server_plays_an_attack_that_its_copy_had_not_reached_when_the_next_action_came(gap_s):
    sim = Scene(tw.Network())
    hero = sim.spawn(owner=sim.ada)
    pilot = sim.ada.world.get(hero.id).pilot
    pilot.steer((0, 1))
    sim.run(seconds=1.1)
    pilot.steer(None)
    assert pilot.act(Function.ATTACK)
    sim.run(seconds=gap_s)
    assert pilot.act(Function.COMBO, Motion.COMBO)
    sim.rest()
    assert [played.command.function for played in hero.played] == [Function.ATTACK, Function.COMBO]


def test_walker_that_on_tick_spawns_has_its_pilot_when_first_seen(sim):
    sim.game.chores.append(lambda: sim.server.world.spawn(Hero(), owner=sim.player(sim.bob)))
    sim.run(until=lambda: len(sim.bob.world.all(Hero)) == 2)
    assert sim.bob.world.mine(Hero).pilot is not None


def test_pilot_that_the_game_kept_does_nothing_in_a_cutscene_and_works_after_it(sim):
    sim.hero.owner = None
    sim.run(0.5)
    assert (sim.pilot.move((50, 0), 90, moving=False), sim.pilot.act(Function.ATTACK)) == (False, False)
    sim.rest()
    sim.hero.owner = sim.player(sim.ada)
    sim.run(0.5)
    sim.pilot.steer((1, 0))
    sim.run(1)
    sim.pilot.steer(None)
    sim.rest()
    assert (sim.hero.position.x, sim.own.played) == (pytest.approx(500, abs=20), [])


def test_position_follows_a_controllers_step_at_once(sim):
    for _ in range(3):
        sim.pilot.move(sim.own.position + tw.Vec2(2, 0), 90, moving=True)
    assert sim.own.position == (6, 0)
