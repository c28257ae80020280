import os

import pytest

from tests.physics.storm import Storm

SEEDS = int(os.environ.get("TICKWIRE_FULL_SEEDS", "2"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_escapes_or_hangs_in_a_storm_and_all_agree_after_it(seed):
    Storm(seed).run(steps=40)
