import pytest

from tests.motion.kit import BOW, GUARD, STRIKE, Solo
from tickwire.motion import Corrected, Function, Gate, Motion, skill


def open_ground(x, y):
    return False


def test_only_a_higher_serial_is_taken():
    solo = Solo()
    taken = [solo.hero.correct((x, 0), serial) for x, serial in [(10, 2), (20, 2), (30, 1), (40, 3), (50, None)]]
    assert taken == [True, False, False, True, True]
    assert (solo.hero.position, solo.hero.serial, solo.stage.counts.stale_corrections) == ((50, 0), 4, 2)


def test_correction_ends_the_walk_at_the_corrected_point():
    solo = Solo()
    solo.give(Function.ATTACK, target=(1000, 0))
    solo.run(200)
    solo.hero.correct((90, 30))
    solo.run(5000)
    assert (solo.hero.position, solo.hero.idle, solo.motions) == ((90, 30), True, [])


def test_100_points_on_the_way_are_probed():
    probed = []
    solo = Solo(is_blocked=lambda x, y: probed.append(x))
    solo.hero.correct((100, 0))
    assert probed == pytest.approx(list(range(1, 101)))


def test_clear_way_is_eased_over_one_second():
    solo = Solo(is_blocked=open_ground)
    solo.hero.correct((100, 0))
    assert (solo.hero.position, solo.hero.drawn_position) == ((100, 0), (0, 0))
    drawn = []
    for _ in range(9):
        solo.run(111)
        drawn.append(solo.hero.drawn_position[0])
    assert 0 < drawn[0] < drawn[-1] < 100
    assert drawn == sorted(drawn)
    solo.run(1)
    assert solo.hero.drawn_position == (100, 0)
    assert solo.events == [Corrected(1, (0, 0), (100, 0), eased=True)]


@pytest.mark.parametrize("terrain", [None, lambda x, y: 36.5 < x < 37.5, lambda x, y: x == 100])
def test_blocked_way_or_no_terrain_takes_the_position_as_it_is(terrain):
    solo = Solo(is_blocked=terrain)
    solo.hero.correct((100, 0))
    assert solo.hero.position == solo.hero.drawn_position == (100, 0)


def test_second_correction_eases_on_from_where_it_is_drawn():
    solo = Solo(is_blocked=open_ground)
    solo.hero.correct((100, 0))
    solo.run(300)
    drawn = solo.hero.drawn_position
    solo.hero.correct((100, 100))
    assert solo.hero.drawn_position == pytest.approx(drawn)


@pytest.mark.parametrize("ease_ms", [0, 1000])
@pytest.mark.parametrize(("distance", "gate"), [(150, None), (150.001, Gate.KNOCKED_DOWN)])
def test_over_150_knocks_down(distance, gate, ease_ms):
    solo = Solo(is_blocked=open_ground, ease_ms=ease_ms)
    solo.hero.correct((distance, 0))
    assert solo.hero.gate is gate


@pytest.mark.parametrize("terrain", [None, lambda x, y: 200 < x < 210])
@pytest.mark.parametrize(("knock_down", "motions"), [(None, []), (True, [Motion.KNOCK_DOWN])])
def test_blocked_way_or_no_terrain_fakes_no_fall(terrain, knock_down, motions):
    solo = Solo(is_blocked=terrain)
    solo.hero.correct((400, 0), knock_down=knock_down)
    solo.run(0)
    assert (solo.hero.drawn_position, solo.motions) == ((400, 0), motions)


def test_knocked_down_actor_stands_up_before_it_goes_on():
    solo = Solo(is_blocked=open_ground)
    solo.give(Function.EMOTION, BOW)
    solo.hero.correct((200, 0))
    solo.give(Function.ATTACK)
    solo.run(999)
    assert solo.motions == [BOW, Motion.KNOCK_DOWN, Motion.STAND_UP]
    solo.run(1)
    assert solo.hero.motion == Motion.ATTACK


@pytest.mark.parametrize("number", [STRIKE, GUARD])
def test_actor_in_a_skill_is_moved_but_not_knocked_down(number):
    solo = Solo(is_blocked=open_ground)
    solo.give(*skill(number))
    solo.hero.correct((500, 0))
    assert (solo.hero.position, solo.hero.motion) == ((500, 0), Motion.SKILL + number)


def test_thresholds_are_settings():
    probed = []
    solo = Solo(is_blocked=lambda x, y: probed.append(x), probes=4, ease_ms=10, knock_down_cm=50)
    solo.hero.correct((60, 0))
    solo.run(10)
    assert (probed, solo.hero.drawn_position, solo.hero.gate) == ([15, 30, 45, 60], (60, 0), Gate.KNOCKED_DOWN)


def test_teleport_neither_eases_nor_knocks_down_and_forgets_the_queue():
    solo = Solo(is_blocked=open_ground)
    solo.give(*skill(STRIKE))
    solo.give(Function.MOVE, target=(100, 0))
    solo.hero.teleport((9000, 0))
    assert (solo.hero.drawn_position, solo.hero.idle) == ((9000, 0), True)


def test_failing_terrain_leaves_the_character_as_it_was():
    solo = Solo(is_blocked=lambda x, y: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        solo.hero.correct((100, 0), 1)
    assert (solo.hero.position, solo.hero.serial) == ((0, 0), 0)
