import os

import pytest

from tests.authority.storm import Storm

SEEDS = int(os.environ.get("TICKWIRE_FULL_SEEDS", "3"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_hosted_physics_is_safe_in_a_storm_and_agrees_after_it(seed):
    Storm(seed).run(steps=50)
