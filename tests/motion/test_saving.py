"""A town through a save, a restart and a pause."""

import itertools
from pathlib import Path

import pytest

import tickwire as tw
from tests.motion.kit import BOW, STRIKE
from tests.motion.realm import LOSSY, SLOW, Duo, Hero, Scene, movement
from tickwire.motion import Function, Gate, Motion, Traits, Walker, skill
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation

FIXTURE = Path(__file__).parent / "format-1.save"


class Villager(Walker):
    initial_traits = Traits(model="hero")

    def on_spawn(self):
        self.motions = []

    def on_played(self, played):
        self.motions.append(int(played.motion))


class Village(tw.Game, actors=[Villager], services=[movement()]):
    pass


class Rerun(Hero):
    def on_played(self, played):
        self.played.append(int(played.motion))  # A `Played` cannot be saved.


class Town(tw.Game, actors=[Rerun], services=[movement()]):
    def on_join(self, player):
        player.viewpoint = (0, 0)


def busy_village():
    """`FIXTURE` is its save."""
    sim = Simulation(Village())
    names = "rider", "timed", "runner", "caster", "fallen", "dead", "bower", "striker", "moved", "idle"
    sim.game.folk = folk = {name: sim.server.world.spawn(Villager()) for name in names}
    sim.run(seconds=1)
    folk["rider"].change(mode="horse", mounted=True, speed=50)
    folk["rider"].command(Function.ATTACK, target=(500, 0))
    folk["timed"].change(model="")
    folk["timed"].command(Function.WAIT, target=(0, 900), duration_ms=1000, heading=90)
    folk["runner"].command(Function.MOVE, target=(100, 0))
    folk["caster"].command(*skill(STRIKE))
    folk["caster"].walk_to((0, -300))
    folk["fallen"].knock_down()
    folk["dead"].die()
    folk["dead"].walk_to((70, 70))
    folk["bower"].command(Function.EMOTION, BOW, partner=folk["idle"])
    folk["moved"].walk_to((900, 900))
    sim.run(ticks=8)
    folk["striker"].command(Function.ATTACK)
    folk["moved"].position = (-40, -40)
    folk["new"] = sim.server.world.spawn(Villager(position=(7, 7)))
    return sim


def facts(one):
    character = one.character
    doing = character.motion, character.gate, len(character.queue), character.playing and character.playing.partner
    return (*one.position, character.heading), (doing, character.traits, one.motions)


def test_walkers_go_on_as_they_would_have():
    sim = busy_village()
    again = Simulation(Village(), seed=9, restore=sim.server.save())
    for tick in range(90):
        for each in sim, again:
            each.run(ticks=1)
            if tick == 50:
                each.game.folk["dead"].revive()
        for name, one in sim.game.folk.items():
            (place, rest), (found_place, found_rest) = facts(one), facts(again.game.folk[name])
            assert found_place == pytest.approx(place, abs=1), (name, tick)
            assert tick % 7 or found_rest == rest, (name, tick)


def test_a_save_of_the_first_format_opens():
    sim = Simulation(Village(), restore=FIXTURE.read_bytes())
    folk, ada = sim.game.folk, sim.connect()
    assert folk["dead"].character.gate is Gate.DEAD and folk["rider"].character.traits.mounted
    sim.run(seconds=4)
    sim.assert_converged()
    places = [ada.world.get(folk[name].id).position for name in ("rider", "timed", "caster", "moved", "new")]
    assert places == [(500, 0), (0, 900), (0, -300), (-40, -40), (7, 7)]
    assert folk["rider"].motions == folk["striker"].motions == [Motion.ATTACK]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_player_rides_through_a_restart_and_is_not_blamed(seed):
    sim = Scene(LOSSY, Town, seed=seed)
    hero, guard = sim.spawn(owner=sim.ada, cls=Rerun), sim.spawn(cls=Rerun)
    sim.server.world.paused = True  # So that the world's time is not the server's.
    sim.run(2)
    sim.server.world.paused = False
    sim.ada.world.get(hero.id).pilot.steer((1, 0))
    guard.walk_to((0, 4000))
    sim.run(1.5)
    data, saved = sim.server.save(), hero.position
    sim.run(3)
    sim.server.close(restarting=True)
    sim.restart(data)
    hero, guard = (sim.server.world.get(each.id) for each in (hero, guard))
    sim.run(until=lambda: len(sim.events(sim.ada, tw.Joined)) == 2 and sim.ada.world.get(hero.id))
    assert hero.position == pytest.approx(saved, abs=1)
    pilot = sim.ada.world.get(hero.id).pilot
    pilot.steer((0, 1))
    sim.run(2)
    pilot.steer(None)
    assert sim.bob.world.get(guard.id).position.distance_to(guard.position) < 250
    sim.rest()
    assert hero.position == pytest.approx((saved.x, 1000), abs=40) and guard.position == (0, 4000)
    assert sim.figures["cheats"] == 0


@pytest.mark.parametrize(("network", "pause_s"), [(SLOW, 0.05), (SLOW, 5), (LOSSY, 5)])
def test_a_pause_stops_every_walker_and_is_not_made_up(network, pause_s):
    sim = Duo(network)
    guard = sim.spawn()
    guard.walk_to((2500, 0))
    sim.pilot.steer((1, 0))
    sim.run(1)
    walkers = [side.world.get(one.id) for side in (sim.server, sim.ada, sim.bob) for one in (guard, sim.hero)]
    frames = []
    sim.each_frame.append(lambda: frames.append([one.position.x for one in walkers]))
    before = [guard.position.x, sim.hero.position.x]
    sim.server.world.paused = True
    sim.run(pause_s)
    assert [guard.position.x, sim.hero.position.x] == before
    if pause_s > 1:
        assert all(frame == frames[-1] for frame in frames[90:])
        assert not sim.pilot.act(Function.ATTACK) and not sim.pilot.move((0, 0), 0, moving=True)
        late = sim.connect("late")
        sim.run(1)
        assert late.world.get(guard.id).position.x == pytest.approx(before[0], abs=2)
    sim.server.world.paused = False
    sim.run(seconds=1)
    assert guard.position.x == pytest.approx(before[0] + 500, abs=1)
    assert sim.hero.position.x == pytest.approx(before[1] + 500, abs=20 if network is SLOW else 150)
    if network is SLOW:
        steps = [b - a for pair in itertools.pairwise(frames) for a, b in zip(*pair, strict=True)]
        assert min(steps) >= 0 and max(steps) < 26  # A tick's walk is 17.
    sim.pilot.steer(None)
    sim.rest()
    assert sim.figures["cheats"] == 0 and sim.own.character.serial == 0


def test_an_action_that_crosses_a_pause_waits_for_its_end():
    sim = Duo()
    assert sim.pilot.act(Function.ATTACK)
    sim.server.world.paused = True
    sim.run(1)
    sim.hero.world.spawn(other := Hero())
    sim.run(0.5)
    other.teleport((300, 0))
    other.walk_to((900, 0))
    sim.run(3)
    assert sim.hero.played == [] and other.position == sim.bob.world.get(other.id).position == (300, 0)
    sim.server.world.paused = False
    sim.rest()
    assert [played.motion for played in sim.hero.played] == [Motion.ATTACK]


@pytest.mark.parametrize("is_back", [False, True])
def test_an_action_that_crosses_a_pause_outlasts_a_restart(is_back):
    sim = Scene(SLOW, Town)
    hero = sim.spawn(owner=sim.ada, cls=Rerun)
    pilot = sim.ada.world.get(hero.id).pilot
    pilot.steer((1, 0))
    sim.run(1)
    assert pilot.act(Function.ATTACK)
    pilot.steer(None)
    sim.server.world.paused = True
    sim.run(1)
    for _ in range(2):
        sim.restart(sim.server.save())
    if is_back:
        sim.run(until=lambda: sim.events(sim.ada, tw.Resumed) and sim.ada.world.get(hero.id))
    hero = sim.server.world.get(hero.id)
    assert hero.played == []
    sim.server.world.paused = False
    sim.run(15)
    sim.rest()
    assert hero.played.count(Motion.ATTACK) == 1 and sim.figures["cheats"] == 0


@pytest.mark.parametrize("outage_s", [2.5, 4])
def test_a_player_who_missed_a_pause_is_corrected_but_not_blamed(outage_s):
    sim = Duo()
    sim.pilot.steer((0, 1))
    sim.run(1)
    sim.server.world.paused, sim.ada.network = True, tw.Network(loss=1)
    for at_s in range(1, 9):
        sim.run(0.5)
        sim.server.world.paused = at_s < 7
        sim.ada.network = tw.Network(loss=1) if at_s < 2 * outage_s else None
    sim.run(2)
    sim.pilot.steer(None)
    sim.rest()
    assert sim.figures["cheats"] == 0 and 1000 < sim.hero.position.y < 1900


def test_a_replay_has_the_pause(tmp_path):
    history = {}
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        hero.walk_to((1500, 0))
        for step in range(90):
            sim.server.world.paused = 20 <= step < 50
            sim.run(ticks=1)
            history[sim.server.tick] = hero.position.x
    with Playback(type(sim.game), tmp_path / "realm.replay") as playback:
        for tick in [*history, *sorted(history, reverse=True)[::7]]:
            playback.advance(1 / 30) if tick == playback.tick + 1 else playback.seek(tick=tick)
            copy = playback.world.get(hero.id)
            assert (copy.position.x, copy.character.position[0]) == pytest.approx((history[tick],) * 2, abs=1), tick


def test_names_with_an_underscore_are_the_games():
    sim = Scene()
    hero = sim.spawn()
    for one in hero, sim.bob.world.get(hero.id):
        one._presence = one._present = one._motion_hear = one._motion_news = 1
    hero.walk_to((300, 0))
    sim.rest()
    assert (sim.bob.world.get(hero.id).position, hero._presence) == ((300, 0), 1)


def test_a_paused_town_restarts_paused():
    sim = Scene(LOSSY, Town)
    guard = sim.spawn(cls=Rerun)
    guard.walk_to((2000, 0))
    sim.run(1)
    sim.server.world.paused = True
    sim.run(2)
    data, saved = sim.server.save(), guard.position
    sim.server.close(restarting=True)
    sim.restart(data)
    sim.run(until=lambda: len(sim.events(sim.bob, tw.Joined)) == 2 and sim.bob.world.get(guard.id))
    sim.run(1)
    guard, seen = sim.server.world.get(guard.id), sim.bob.world.get(guard.id)
    assert guard.position == saved and seen.position == pytest.approx(saved, abs=2)
    sim.server.world.paused = False
    sim.run(1)
    assert guard.position.x == pytest.approx(saved.x + 500, abs=1) and 0 < guard.position.x - seen.position.x < 200
    sim.rest()
