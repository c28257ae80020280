"""The targets of benchmarks/prediction.py that are in virtual time: a 150 ms round trip, and 5% loss each way."""

import pytest

import tickwire as tw
from benchmarks.prediction import UnpredictedPong, pong_misses, punch_delays, rider_slides, shots_that_hit


def test_pong_bots_miss_at_most_once_a_minute_more_than_on_a_perfect_link_if_the_ball_is_predicted():
    allowed = pong_misses(0, 60, tw.Network()) + 1
    assert pong_misses(0, 60) <= allowed
    assert pong_misses(0, 20, game=UnpredictedPong) > allowed


@pytest.mark.parametrize(("moving", "seed"), [(False, 0), (True, 0), (True, 1), (True, 2)])
def test_a_punch_shows_in_one_tick(moving, seed):
    delays, counted = punch_delays(seed, 20, moving)
    assert max(delays) == 1 and len(delays) >= (18 if moving else 20)
    assert counted > 10 if moving else counted == 20  # One who turns away unseen may yet escape.


@pytest.mark.parametrize("steering", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_rider_is_drawn_sliding_less_than_5_cm(seed, steering):
    assert max(rider_slides(seed, 15, steering)) < 0.05


def test_a_rider_slides_over_a_platform_that_is_not_predicted():
    assert min(rider_slides(0, 3, False, "nobody")) > 0.05


@pytest.mark.parametrize("bolts", [False, True], ids=["hitscan", "projectile"])
def test_99_percent_of_hits_on_screen_count_on_the_server(bolts):
    runs = [shots_that_hit(seed, 500, bolts) for seed in range(2)]
    seen, counted = sum(len(screen) for screen, _ in runs), sum(len(screen & server) for screen, server in runs)
    assert 600 < seen < 900  # Some miss, so some graze.
    assert counted >= 0.99 * seen
