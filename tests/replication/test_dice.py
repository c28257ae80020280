"""`world.random`."""

import copy
import pickle
import random
from collections import Counter

import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Casino(tw.Game):
    pass


def dice(seed=0):
    return Simulation(Casino(), seed).server.world.random


def untempered(word):
    """The word of a Mersenne Twister's state that gave this result."""
    for shift, mask in ((-18, 0xFFFFFFFF), (15, 0xEFC60000), (7, 0x9D2C5680), (-11, 0xFFFFFFFF)):
        original = word
        for _ in range(5):
            original = word ^ (original << shift if shift > 0 else original >> -shift) & mask
        word = original
    return word


def can_be_foretold(generator):
    seer = random.Random()
    seer.setstate((3, (*(untempered(generator.getrandbits(32)) for _ in range(624)), 624), None))
    return [seer.getrandbits(32) for _ in range(4)] == [generator.getrandbits(32) for _ in range(4)]


def test_watching_the_rolls_does_not_tell_the_next():
    assert can_be_foretold(random.Random(1)) and not can_be_foretold(dice())


def test_it_repeats_for_a_simulations_seed():
    assert dice(1).sample(range(99), 9) == dice(1).sample(range(99), 9) != dice(2).sample(range(99), 9)


def test_rolls_are_even():
    rolls = dice()
    faces = Counter(rolls.randint(1, 6) for _ in range(6000)), Counter(int(rolls.random() * 6) for _ in range(6000))
    assert all(len(counts) == 6 and all(880 < count < 1120 for count in counts.values()) for counts in faces)
    for bits in (0, 1, 64, 65, 100):
        assert max(rolls.getrandbits(bits) for _ in range(50)).bit_length() == bits


def test_a_games_own_seed_gives_the_standard_sequence():
    rolls = dice()
    rolls.seed(7)
    assert rolls.sample(range(99), 9) == random.Random(7).sample(range(99), 9)


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda rolls: pickle.loads(pickle.dumps(rolls))])
def test_a_copy_goes_on_alike(twin_of):
    rolls = dice()
    rolls.random()
    twin = twin_of(rolls)
    assert [twin.random() for _ in range(300)] == [rolls.random() for _ in range(300)]
