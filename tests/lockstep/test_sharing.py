"""One object in two places of a state."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import tickwire as tw
from tests.lockstep.kit import Heal, game, half, join
from tickwire.lockstep import Desynced, Random, State, StateError, Stepper
from tickwire.testing import Simulation


class March(tw.Struct):
    path: list[int]


@dataclass(frozen=True)
class Breed:
    speed: int = 1


@dataclass
class Unit:
    health: int = 9


@dataclass
class Army(State):
    units: list[Unit | Breed | March] = field(default_factory=lambda: [Unit()])
    selected: object = None

    def step(self, tick, orders):
        if orders:
            self.selected = self.units[0]
        if isinstance(self.selected, Unit):
            self.selected.health += 1


def start(units, selected):
    sim = Simulation(game(None, Army)(), frame_rate=20)
    half(sim.server).start(Army(units, selected))
    return sim


def twice(value):
    return [value], value


def constant(array):
    array.flags.writeable = False
    return array


GRID = np.zeros((4, 4))


@pytest.mark.parametrize("value", [[0], {}, bytearray(1), Unit(), Random(), np.zeros(2), ([0],)], ids=repr)
def test_one_mutable_object_in_two_fields_is_an_error_at_the_start(value):
    with pytest.raises(StateError, match=r"Army.units\[0\].* is the same object as Army.selected"):
        start(*twice(value))


def test_arrays_that_overlap_are_an_error_at_the_start():
    with pytest.raises(StateError, match=r"Army.units\[0\] shares memory with Army.selected"):
        start([GRID[1]], GRID[:, 2])


@pytest.mark.parametrize(
    "fields",
    [*map(twice, [(1, 2), Breed(), March([1]), tw.Vec2(1, 2), constant(np.zeros(2))]), ([GRID[:, 0]], GRID[:, 1])],
)
def test_what_cannot_change_or_does_not_overlap_may_be_shared(fields):
    sim = start(*fields)
    ada = join(sim)
    sim.run(seconds=1)
    assert half(ada).verified_tick > 10 and not sim.events(ada, Desynced)


def test_a_step_that_shares_is_reported_once_and_all_peers_still_agree():
    sim = start([Unit()], None)
    server, steps = half(sim.server), []
    snapshot = server.snapshot()
    server.observers.append(lambda step: steps.append(step.data))
    server.issue(Heal(0))
    with pytest.raises(StateError, match=r"tick 1: Army.units\[0\] is the same object as Army.selected.*frozen=True"):
        sim.run(ticks=1)
    late = join(sim)
    sim.run(seconds=1)
    assert half(late).verified_tick > 10 and not sim.events(late, Desynced)
    stepper = Stepper(type(sim.game), snapshot)
    for data in steps:
        stepper.advance(data)
    assert stepper.state == server.state
