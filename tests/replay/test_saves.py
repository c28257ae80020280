"""Replays of games that pause, that were restored from a save, or whose names have changed since."""

import pytest

import tickwire as tw
from tests.replay import kit
from tests.replay.kit import Joust, brawl, played, recording, state_of
from tickwire.replay import Playback, Recorder, Replay
from tickwire.testing import Simulation

PAUSED_TICKS = {*range(11, 46), *range(53, 58)}


@pytest.fixture
def paused(tmp_path):
    """The file, and by the server's tick what its world said. One pause begins at a checkpoint, and spans several."""
    truth = {}
    with recording(tmp_path / "match.twr", checkpoint_s=0.5) as sim:
        world = sim.server.world
        world.spawn(kit.Arrow())
        for tick in range(1, 81):
            world.paused = tick in PAUSED_TICKS
            sim.run(ticks=1)
            truth[sim.server.tick] = world.paused, world.tick
    assert truth[80] == (False, 40)
    return tmp_path / "match.twr", truth


def test_a_pause_plays_and_seeks_as_it_happened(paused):
    path, truth = paused
    with Playback(Joust, path) as playback:
        for tick in truth:
            playback.advance(0.05 if tick > 1 else 0)
            assert (playback.tick, playback.world.paused, playback.world.tick) == (tick, *truth[tick])
        for tick in [*reversed(truth), *list(truth)[::7]]:
            playback.seek(tick=tick)
            assert (playback.world.paused, playback.world.tick) == truth[tick]


@pytest.mark.parametrize("step_s", [0.02, 4])
def test_timers_stand_still_in_a_pause(paused, step_s):
    path, _ = paused
    with Playback(Joust, path) as playback:
        playback.advance(0)
        world, rung = playback.world, []
        for ticks in range(1, 40):
            world.after(ticks / 20, lambda: rung.append((world.tick, world.paused)))
        while not playback.finished:
            playback.advance(step_s)
        assert rung == [(tick, False) for tick in range(2, 41)]


def test_a_timer_keeps_its_time_over_a_seek_into_a_pause(paused):
    path, _ = paused
    with Playback(Joust, path) as playback:
        playback.seek(tick=70)
        world, rung = playback.world, []
        world.after(0.25, lambda: rung.append(world.tick))
        playback.seek(tick=20)
        playback.advance(4)
        assert rung == [15]


@pytest.mark.parametrize("overwrite", [False, True])
def test_each_run_of_a_restored_game_has_a_whole_replay_of_its_own(tmp_path, overwrite):
    save, runs = None, {}
    for name in ("match.twr", "match.2.twr", "match.3.twr"):
        recorder, truth = Recorder(tmp_path / "match.twr", overwrite, checkpoint_s=0.5), []
        with Simulation(Joust(), frame_rate=20, services=[recorder], restore=save) as sim:
            world = sim.server.world

            def note(world=world, truth=truth):
                truth.append((world.tick, world.paused, state_of(world), [p.connected for p in world.players]))

            brawl(sim, 2, 30, note)
            world.paused = not world.paused
            brawl(sim, 1, 10, note)
            sim.connect(name)
            save, runs[name] = sim.server.save(), truth
    for name, truth in runs.items():
        with Playback(Joust, tmp_path / name) as playback:
            world, seen = playback.world, []
            assert playback.time_s == 0 and playback.replay.complete and 2 <= playback.replay.duration_s < 3
            for at in range(len(truth)):
                playback.advance(0.05 if at else 0)
                note(world, seen)
            assert seen == truth
    with Replay(tmp_path / "match.2.twr") as replay:
        assert replay.first_tick > 40 and "match.twr" in str(replay.players)


class Item(tw.Struct):
    name: str
    amount: int = tw.field(was="count")


class Chat(tw.Message):
    line: str = tw.field(was="text")


class Rider(tw.Actor, was="Knight"):
    life: int = tw.field(default=100, min=0, max=100, clamp=True, was=["hp", "health"])
    health: int = 7
    foe: "Rider | None" = tw.field(default=None, was="target")
    bag: list[Item] = tw.field(default_factory=list)

    @tw.rpc.multicast
    def shout(self, word: str, at: "Rider | None" = None) -> None:
        self.shouted_at = at


class Tourney(tw.Game, actors=[Rider], messages=[Chat], tick_rate=20): ...


def test_was_finds_renamed_classes_and_fields(tmp_path):
    with recording(tmp_path / "match.twr") as sim:
        knight = sim.server.world.spawn(kit.Knight(health=42, bag=[kit.Item("gem", 3)]))
        knight.target = knight
        sim.run(ticks=2)
        knight.shout("ho", knight)
        sim.server.world.broadcast(kit.Chat("hello", None))
        sim.run(ticks=2)
    playback, events = played(tmp_path / "match.twr", Tourney)
    rider = playback.world.one(Rider)
    assert (rider.life, rider.health, rider.foe, rider.shouted_at) == (42, 7, rider, rider)
    assert rider.bag == [Item("gem", 3)] and Chat("hello") in [getattr(event, "message", event) for event in events]
    assert "Rider.health is new" in playback.changes
    assert not [line for line in playback.changes if any(name in line for name in ("Knight", "life", "foe"))]
