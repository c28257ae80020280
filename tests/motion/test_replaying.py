import pytest

from tests.motion.kit import STRIKE
from tests.motion.realm import Realm, Scene
from tickwire.motion import skill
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
