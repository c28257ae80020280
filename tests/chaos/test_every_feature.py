import os

import pytest

from tests.chaos.everything import FullStorm

SEEDS = int(os.environ.get("TICKWIRE_FULL_SEEDS", "4"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_feature_keeps_its_promises_through_the_same_storm(seed, tmp_path):
    FullStorm(seed, tmp_path / "storm.twr").run(steps=40)
