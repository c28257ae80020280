"""A match that an earlier version recorded comes out as it did then. Never record a fixture again."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

import tickwire as tw
from tickwire.lockstep import Desynced, Lockstep, State, fixed
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation

FIXTURES = Path(__file__).parent / "fixtures"


class Select(tw.Struct):
    unit: int


@dataclass
class Patrol(State):
    units: list[list[int]] = field(default_factory=lambda: [[0, 0], [0, 0]])
    selected: list[int] | None = None

    def step(self, tick, orders):
        for _, command in orders:
            self.selected = self.units[command.unit]
        if self.selected is not None:
            self.selected[0] += 1
        self.units[0][1] += fixed.normalize(1, 1)[0]


class Watch(tw.Game, services=[Lockstep(Patrol, commands=[Select])], tick_rate=10):
    def on_start(self):
        self.service(Lockstep).start(Patrol())


def record(path, selects):
    with Simulation(Watch(), services=[Recorder(path)]) as sim:
        if selects:
            sim.server.service(Lockstep).issue(Select(1))
        sim.run(until=lambda: sim.server.service(Lockstep).tick == 20)
    return path


@pytest.mark.parametrize(("edition", "units"), [(1, [[0, 20 * 65536], [19, 0]]), ("today", [[0, 20 * 46341], [0, 0]])])
def test_a_replay_runs_by_the_rules_that_it_was_made_with(edition, units, tmp_path):
    path = record(tmp_path / "new.twr", False) if edition == "today" else FIXTURES / f"edition-{edition}.twr"
    with Playback(Watch, path) as playback:
        events, half = playback.advance(5), playback.service(Lockstep)
        assert (half.state.units, half.verified_tick) == (units, 20)
        assert not [event for event in events if isinstance(event, Desynced)]
    assert fixed.normalize(1, 1)[0] == pytest.approx(fixed.ONE / 2**0.5, abs=1)
