import pytest

from tickwire.session.slew import Slew, SlewedClock

SLEW = Slew(faster=0.1, slower=0.2, far_off=5, hurried=0.5, leap=20)


@pytest.mark.parametrize(
    ("target", "time"),
    [(0, 110), (0.5, 110.5), (4, 111), (-4, 108), (15, 115), (-15, 105), (21, 131), (-1000, 105)],
)
def test_clock_closes_on_its_target_at_the_rate_for_the_error(target, time):
    clock = SlewedClock(SLEW)
    clock.set(100, 0)
    assert clock.advance(110, target) == pytest.approx(time)


def test_first_reading_is_at_the_target():
    assert SlewedClock(SLEW).advance(100, -7) == 93


def test_clock_stands_while_its_reference_is_back_in_time():
    clock = SlewedClock(SLEW)
    assert [clock.advance(reference, 0) for reference in (100, 90, 99, 101)] == [100, 100, 100, 101]
