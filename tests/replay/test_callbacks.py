"""What a game's own code sees while a replay moves."""

from concurrent.futures import Future

import pytest

import tickwire as tw
from tests.lockstep.kit import game as skirmish
from tickwire.lockstep import Lockstep, Status
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation


class Lamp(tw.Actor):
    def on_spawn(self):
        self.map, self.blinks = self.world.map, 0
        self.blink()

    def blink(self):
        self.blinks += 1
        self.world.after(1, self.blink)


class Street(tw.Game, actors=[Lamp]):
    @classmethod
    def load_map(cls, name):
        return name

    def on_start(self):
        self.world.spawn(Lamp())


@pytest.fixture
def path(tmp_path):
    with Simulation(Street(), map="day", services=[Recorder(tmp_path / "street.twr")]) as sim:
        sim.run(seconds=8)
        sim.game.change_map("night")
        sim.run(seconds=1)
    return tmp_path / "street.twr"


def test_playing_waits_for_each_map_before_it_spawns_that_maps_actors(path):
    loads = {"day": Future(), "night": Future()}

    class Slow(Street):
        @classmethod
        def load_map(cls, name):
            return loads[name]

    with Playback(Slow, path) as playback:
        for name, load in loads.items():
            playback.advance(100)
            assert playback.world.map != name
            load.set_result(name)
            playback.advance(100)
            assert playback.world.one(Lamp).map == name
        assert playback.finished


@pytest.mark.parametrize("time_s", [0.5, 5])
def test_a_timer_outlives_a_seek(path, time_s):
    with Playback(Street, path) as playback:
        playback.advance(2.5)
        playback.seek(time_s)
        playback.advance(2)
        assert playback.world.one(Lamp).blinks == 5


def test_lockstep_observers_hear_the_ticks_that_are_played_and_not_those_that_are_skipped(tmp_path):
    game = skirmish()
    with Simulation(game(), services=[Recorder(tmp_path / "battle.twr")]) as sim:
        sim.run(seconds=4)
    with Playback(game, tmp_path / "battle.twr") as playback:
        rerun, heard = playback.service(Lockstep), []
        rerun.observers.append(lambda step: heard.append(step.tick))
        playback.seek(2)
        first = rerun.tick + 1
        playback.advance(1)
        assert heard == list(range(first, first + 20))
        assert (rerun.status, rerun.verified_tick) == (Status.PLAYING, rerun.tick)
