"""The curve on which corrections leave the picture."""

import itertools

import pytest

from tickwire.fading import Fade


def path(fade, steps, dt):
    offsets = [fade.offset]
    for _ in range(steps):
        fade.advance(dt)
        offsets.append(fade.offset)
    return offsets


def test_an_offset_shrinks_steadily_and_is_gone_on_time():
    offsets = path(Fade(8.0, 2.0), 9, 0.25)
    assert offsets[0] == 8
    assert offsets[4] == pytest.approx(8 / 3, rel=0.1)
    assert all(a > b for a, b in itertools.pairwise(offsets[:9]))
    assert offsets[8:] == [0, 0]


def test_the_frame_rate_does_not_change_the_curve():
    assert path(Fade(1.0, 1.0, 3.0), 3, 0.2)[-1] == pytest.approx(path(Fade(1.0, 1.0, 3.0), 60, 0.01)[-1])


@pytest.mark.parametrize("at_s", [0, 0.1, 0.3, 0.4999])
def test_the_rate_is_the_slope_of_the_offset(at_s):
    fade = Fade(2.0, 0.5, -7.0)
    fade.advance(at_s)
    rate = fade.rate
    before, after = path(fade, 1, 1e-6)
    assert rate == pytest.approx((after - before) / 1e-6, abs=1e-3)
    assert at_s or rate == -7


def test_a_correction_in_every_frame_does_not_hold_the_offset_up():
    fade = Fade(1.0, 0.2)
    for _ in range(20):
        fade = Fade(fade.offset, 0.2, fade.rate)
        fade.advance(1 / 60)
        assert fade.offset > -0.02
    assert abs(fade.offset) < 0.01


def test_with_no_time_nothing_is_hidden():
    fade = Fade(5.0, 0.0)
    assert (fade.done, fade.offset, fade.rate) == (True, 0, 0)
