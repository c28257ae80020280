"""A file of each format version must play for ever. Never record a fixture again: add one for a new version."""

import enum
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import tickwire as tw
from tests.replay.kit import recording
from tickwire.lockstep import Desynced, Lockstep, State
from tickwire.replay import Playback, mark
from tickwire.replay.format import VERSION

FIXTURES = Path(__file__).parent / "fixtures"


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


class Coin(tw.Struct):
    worth: int


class Cheer(tw.Message):
    by: tw.Player | None


class Steer(tw.Input):
    left: bool


class Runner(tw.Actor, forward_controls=True):
    position: tw.Vec2 = tw.field(step=0.25, smooth=True, predicted=True)
    turn: tw.Quat = tw.field()
    exact: float = 0.0
    huge: int = 0
    mood: Mood = Mood.CALM
    lane: int = tw.field(when=tw.When.INITIAL_ONLY)
    hidden: int = tw.field(when=tw.When.OWNER_ONLY)
    purse: list[Coin] = tw.field(default_factory=list)
    notes: dict[str, bytes] = tw.field(default_factory=dict)

    def simulate(self, controls: Steer, dt: float) -> None: ...

    @tw.rpc.multicast(reliable=False)
    def wave(self, times: int) -> None: ...


class Flag(tw.Actor):
    holder: Runner | None = None


@dataclass
class Bank(State):
    vault: np.ndarray

    def step(self, tick, orders):
        self.vault += 1 + sum(order.command.worth for order in orders)


class Race(tw.Game, actors=[Runner, Flag], messages=[Cheer], services=[Lockstep(Bank, [Coin])], tick_rate=10):
    def on_start(self):
        self.service(Lockstep).start(Bank(np.zeros(2, np.int64)))

    def on_join(self, player):
        self.runner = self.world.spawn(Runner(lane=4, hidden=9), owner=player)

    def on_tick(self, dt):
        tick, runner = self.world.tick, self.runner
        runner.position, runner.exact, runner.huge = (tick / 4, -(tick**3)), tick / 3, -(7**22) // tick
        runner.lane += tick > 1
        if tick % 5 == 0:
            runner.purse.append(Coin(tick))
        if tick == 12:
            runner.mood, runner.turn, runner.notes = Mood.ANGRY, (0, 1, 0, 0), {"é": b"\0\xff"}
            self.flag = self.world.spawn(Flag(holder=runner))
            runner.wave(2), self.world.broadcast(Cheer(runner.owner)), mark(self, "lap", [1])
            self.service(Lockstep).issue(Coin(100))
        if tick == 25:
            self.world.despawn(self.flag)


def record(path):
    with recording(path, Race(), checkpoint_s=1, metadata={"heat": 2}) as sim:
        sim.server.add_stand_in("ada")
        sim.run(ticks=30)
    return path


def check(world, tick):
    runner, late = world.one(Runner), tick >= 12
    assert (runner.position, runner.exact, runner.huge) == ((tick / 4, -(tick**3)), tick / 3, -(7**22) // tick)
    assert (runner.lane, runner.hidden, runner.owner.name) == (4, 0, "ada")
    assert runner.purse == [Coin(worth) for worth in range(5, tick + 1, 5)]
    assert (runner.mood, runner.turn, runner.notes) == (
        (Mood.ANGRY, (0, 1, 0, 0), {"é": b"\0\xff"}) if late else (Mood.CALM, tw.Quat(), {})
    )
    assert [flag.holder for flag in world.all(Flag)] == [runner] * (12 <= tick < 25)


@pytest.mark.parametrize("version", [*range(1, VERSION + 1), "today"])
def test_a_file_of_every_version_plays_and_seeks(version, tmp_path):
    path = record(tmp_path / "race.twr") if version == "today" else FIXTURES / f"version-{version}.twr"
    with Playback(Race, path) as playback:
        replay, events, waves = playback.replay, [], []
        assert replay.format_version == (VERSION if version == "today" else version)
        assert (replay.game, replay.duration_s, replay.metadata, replay.players) == ("Race", 3, {"heat": 2}, {1: "ada"})
        assert [(marker.tick, marker.name, marker.data) for marker in replay.markers] == [(12, "lap", [1])]
        playback.on(Runner.wave, lambda runner, times: waves.append((runner.world.tick, times)))
        for tick in range(1, 31):
            events += playback.advance(0.1 * (tick > 1))
            check(playback.world, tick)
        assert waves == [(12, 2)]
        assert [event.message.by.name for event in events if isinstance(event, tw.Received)] == ["ada"]
        assert not [event for event in events if isinstance(event, Desynced)]
        for tick in range(1, 31)[::-1]:
            playback.seek(tick=tick)
            check(playback.world, tick)
        playback.seek(tick=30)
        assert playback.service(Lockstep).state.vault.tolist() == [130, 130]
