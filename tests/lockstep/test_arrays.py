"""An array from a snapshot behaves as the original does."""

from dataclasses import dataclass

import numpy as np
import pytest

from tests.lockstep.kit import game, half, join, simulate
from tickwire.lockstep import State, StateError, Stepper


@dataclass
class Crater(State):
    terrain: np.ndarray
    other: np.ndarray | None = None

    def step(self, tick, orders):
        if tick == 10:
            self.terrain.flags.writeable = True
            self.terrain[1] = 9
            self.terrain.flags.writeable = False


def locked(array):
    array.flags.writeable = False
    return array


def restored(array):
    sim = simulate(start=lambda: Crater(array), state=Crater)
    return Stepper(game(state=Crater), half(sim.server).snapshot()).state.terrain


@pytest.mark.parametrize("order", "CF")
def test_a_late_joiner_gets_what_was_written_to_an_unlocked_array(order):
    sim = simulate(start=lambda: Crater(locked(np.zeros((2, 2), np.int64, order))), state=Crater)
    early = join(sim)
    sim.run(seconds=1)
    for client in (early, join(sim, "late")):
        assert half(client).state.terrain.tolist() == [[0, 0], [9, 9]]


def test_writing_to_a_shared_read_only_array_is_named():
    terrain = locked(np.zeros(4))
    sim = simulate(start=lambda: Crater(terrain, terrain), state=Crater)
    with pytest.raises(StateError, match=r"Crater.other is the same object as Crater.terrain.*has been written to"):
        sim.run(seconds=1)


def test_an_array_over_bytes_cannot_be_unlocked_after_a_snapshot_either():
    copy = restored(np.frombuffer(bytes(range(12)), np.uint8).reshape(3, 4)[::-1, 1:])
    assert copy.tolist() == [[9, 10, 11], [5, 6, 7], [1, 2, 3]]
    with pytest.raises(ValueError, match="WRITEABLE"):
        copy.flags.writeable = True


def behaviour(array):
    shapes = [(-1,), (array.shape[0], -1), (-1, array.shape[-1])]
    views = [np.shares_memory(array, each) for each in (array.ravel(), array.ravel("K"), *map(array.reshape, shapes))]
    return array.tolist(), [int(x) for x in np.nditer(array)], array.flags.f_contiguous, views


def test_a_snapshot_keeps_the_memory_layout():
    random = np.random.default_rng(1)
    cuts = [slice(None), slice(None), slice(1, 3), slice(None, None, 2), slice(None, None, -1), slice(1)]
    for _ in range(100):
        array = np.arange(120).reshape(4, 5, 6)[tuple(cuts[at] for at in random.integers(6, size=3))]
        array = array.transpose(random.permutation(3))
        assert behaviour(restored(array)) == behaviour(array), array.strides
