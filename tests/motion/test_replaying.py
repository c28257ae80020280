from pathlib import Path

import pytest

from tests.motion.kit import BOW, STRIKE
from tests.motion.realm import Hero, Realm, Scene
from tickwire.motion import Function, Motion, Played, Started, skill
from tickwire.replay import Playback, Recorder


def test_replay_shows_each_character_as_the_server_had_it(tmp_path):
    def state(hero):
        character = hero.character
        return (*hero.position, *character.position, character.motion * 10, character.playing and character.played_ms)

    history = {}
    with Scene(services=[Recorder(tmp_path / "realm.replay")]) as sim:
        hero = sim.spawn()
        script = {0: lambda: hero.command(*skill(STRIKE), target=(500, 0)), 70: lambda: hero.correct((0, 0))}
        for step in range(120):
            script.get(step, lambda: None)()
            sim.run(ticks=1)
            history[sim.server.tick] = state(hero)
    with Playback(Realm, tmp_path / "realm.replay") as playback:
        for tick in [*history, *sorted(history, reverse=True)[::7]]:
            if tick == playback.tick + 1:
                playback.advance(1 / 30)
            else:
                playback.seek(tick=tick)
            assert state(playback.world.get(hero.id)) == pytest.approx(history[tick], abs=1), tick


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
