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


def test_a_seek_waits_for_its_map_and_a_later_seek_replaces_it(path):
    night = Future()

    class Slow(Street):
        @classmethod
        def load_map(cls, name):
            return night if name == "night" else name

    with Playback(Slow, path) as playback:
        playback.seek(2)
        playback.seek(8.5)
        playback.advance(1)
        assert (playback.time_s, playback.world.map, playback.world.one(Lamp).map) == (8.5, "day", "day")
        playback.seek(3)
        playback.advance(1)
        assert playback.time_s == 4
        playback.seek(8.5)
        night.set_result("night")
        playback.advance(0)
        assert (playback.time_s, playback.world.map, playback.world.one(Lamp).map) == (8.5, "night", "night")


def test_a_map_that_failed_to_load_is_tried_again_and_not_played_without(path):
    missing = {"night"}

    class Partial(Street):
        @classmethod
        async def load_map(cls, name):
            if name in missing:
                raise FileNotFoundError(name)
            return name

    with Playback(Partial, path) as playback:
        for _ in range(2):
            with pytest.raises(FileNotFoundError):
                for _ in range(5):
                    playback.advance(100)
        missing.clear()
        while not playback.finished:
            playback.advance(100)
        assert playback.world.one(Lamp).map == "night"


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


def test_an_actor_ends_in_play_but_not_with_its_map_or_in_a_seek(tmp_path):
    with Simulation(Street(), map="day", services=[Recorder(tmp_path / "street.twr")]) as sim:
        extra = sim.server.world.spawn(Lamp())
        sim.run(seconds=1)
        sim.server.world.despawn(extra)
        sim.run(seconds=1)
        sim.game.change_map("night")
        sim.run(seconds=1)
    with Playback(Street, tmp_path / "street.twr") as playback:
        assert [event.ended for event in playback.advance(9) if isinstance(event, tw.Despawned)] == [True, False]
        playback.seek(0.5)
        assert [event.ended for event in playback.advance(0) if isinstance(event, tw.Despawned)] == [False]


def test_the_same_map_twice_in_one_tick_plays(tmp_path):
    with Simulation(Street(), map="day", services=[Recorder(tmp_path / "street.twr")]) as sim:
        sim.run(seconds=1)
        sim.game.change_map("night")
        sim.game.change_map("night")
        sim.run(seconds=1)
    with Playback(Street, tmp_path / "street.twr") as playback:
        assert [event.name for event in playback.advance(9) if isinstance(event, tw.MapLoaded)][1:] == ["night"] * 2


def test_handlers_run_in_the_order_of_the_events_and_may_seek(path):
    with Playback(Street, path) as playback:
        heard = []
        playback.advance(7)
        playback.on(tw.Event, heard.append)
        playback.on(tw.Spawned, lambda event: playback.seek(1) if event.actor.map == "night" else None)
        assert playback.advance(1.5) == heard[:3]
        assert [type(event) for event in heard[:3]] == [tw.MapLoaded, tw.Spawned, tw.Despawned]
        assert (playback.time_s, playback.world.map) == (1, "day")
