import itertools
from pathlib import Path

import pytest

import tickwire as tw
from tests.motion.kit import BOW, STRIKE
from tests.motion.realm import Hero, Realm, Scene, Statue
from tickwire.motion import Corrected, Function, Motion, Played, Started, skill
from tickwire.replay import Playback, Recorder


def test_replay_shows_each_character_as_the_server_had_it(tmp_path):
    def state(hero, position):
        character = hero.character
        return (*position, *character.position, character.motion * 10, character.playing and character.played_ms)

    history = {}
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        script = {0: lambda: hero.command(*skill(STRIKE), target=(500, 0)), 70: lambda: hero.correct((0, 0))}
        for step in range(120):
            script.get(step, lambda: None)()
            sim.run(ticks=1)
            history[sim.server.tick] = state(hero, hero.character.drawn_position), state(hero, hero.position)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        for tick in [*history, *sorted(history, reverse=True)[::7]]:
            if played_to := tick == playback.tick + 1:
                playback.advance(1 / 30)
            else:
                playback.seek(tick=tick)
            copy = playback.world.get(hero.id)
            # A seek skips what is left of a push's glide.
            assert state(copy, copy.position) == pytest.approx(history[tick][not played_to], abs=1), tick


class Sloth(Hero, update_rate=2):
    moves = 0

    @tw.on_change("position")
    def moved(self):
        self.moves += 1


class Zoo(Realm, actors=[Sloth]):
    pass


def film(path, hero, frame_s):
    with Playback(Zoo, path) as playback:
        frames, events = [], []
        while not playback.finished:
            events += playback.advance(frame_s)
            if copy := playback.world.get(hero.id):
                frames.append(copy.position.x)
    return [after - before for before, after in itertools.pairwise(frames)], events, copy


@pytest.mark.parametrize("frame_s", [1 / 50, 1 / 240])
@pytest.mark.parametrize("kind", ["server's", "player's", "dormant", "seldom sent"])
def test_replay_draws_a_walker_between_ticks(tmp_path, frame_s, kind):
    with Scene(game=Zoo, services=[Recorder(tmp_path / "zoo.replay")]) as sim:
        cls = {"dormant": Statue, "seldom sent": Sloth}.get(kind, Hero)
        hero = sim.spawn(owner=sim.ada if kind == "player's" else None, cls=cls)
        sim.ada.world.get(hero.id).pilot.steer((1, 0)) if hero.owner else hero.walk_to((5000, 0))
        sim.run(2)
    steps, _, copy = film(tmp_path / "zoo.replay", hero, frame_s)
    running = steps[-round(1.4 / frame_s) : -round(0.1 / frame_s)]
    assert running == pytest.approx([500 * frame_s] * len(running), rel=0.1)
    assert cls is not Sloth or copy.moves


@pytest.mark.parametrize(
    ("upset", "x", "eased"), [("correct", 940, True), ("correct", 1040, False), ("teleport", 830, False)]
)
def test_replay_eases_what_a_client_eases(tmp_path, upset, x, eased):
    with Scene(game=Zoo, map="keep", services=[Recorder(tmp_path / "zoo.replay")]) as sim:
        hero = sim.spawn((800, 0))
        getattr(hero, upset)((x, 0))
        sim.run(2)
    steps, events, copy = film(tmp_path / "zoo.replay", hero, 1 / 120)
    assert [event.eased for event in events if isinstance(event, Corrected)] == [eased]
    assert (copy.position.x, min(steps)) == (x, 0)
    assert max(steps) < 3 if eased else max(steps) == x - 800


def test_corpse_lies_at_the_end_of_its_fall_after_a_seek(tmp_path):
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        hero.die()
        sim.run(2)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        playback.seek(playback.replay.duration_s)
        assert playback.world.get(hero.id).character.played_ms == 1000


def test_a_replay_gives_each_event_once_and_none_that_a_seek_skips(tmp_path):
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        for target in ((0, 0), (300, 0)):
            hero.command(Function.ATTACK, target=target)
            sim.run(ticks=3)
            hero.change(speed=hero.character.traits.speed + 10)
            sim.run(seconds=3)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        events = []
        while not playback.finished:
            events += playback.advance(1 / 144)
        assert [type(event) for event in events if isinstance(event, Started | Played)] == [Started, Played] * 2
        assert [played.motion for played in playback.world.get(hero.id).played] == [Motion.ATTACK] * 2
        playback.seek(0)
        playback.seek(playback.replay.duration_s)
        assert not any(isinstance(event, Started | Played) for event in playback.advance(0))


def test_a_death_is_played_in_a_replay(tmp_path):
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        hero.die()
        sim.run(seconds=2)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        assert [event.motion for event in playback.advance(10) if isinstance(event, Played)] == [Motion.DEAD]


def test_replay_in_the_first_format_still_plays():
    """One walker bows to another after 10 m at double speed, is pushed a metre and dies. The other runs for 1 s."""
    with Playback(Realm, Path(__file__).with_name("first_format.replay")) as playback:
        events = []
        while not playback.finished:
            events += playback.advance(1 / 30)
        played = [(event.motion, event.partner) for event in events if isinstance(event, Played)]
        assert played == [(BOW, 2), (Motion.DEAD, None)]
        assert [hero.character.position for hero in playback.world.all(Hero)] == [(1000, 100), (492, 500)]


def test_replay_gives_every_action_of_one_tick(tmp_path):
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        for motion in (14, 15, 16):
            hero.command(Function.COMBO, motion)
        sim.run(seconds=2)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        assert [event.motion for event in playback.advance(10) if isinstance(event, Played)] == [14, 15, 16]
