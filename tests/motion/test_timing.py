import pytest

from tests.motion.kit import Solo
from tickwire.errors import ConfigError, FieldError
from tickwire.motion import Command, Function, Motion, Settings, Stage, Started, Traits, skill


def gaps(delays, **options):
    solo, seen = Solo(**options), []
    for delay in delays:
        solo.give(Function.WAIT, late_ms=delay)
        seen.append(solo.hero.queue.gap_ms)
    return seen


@pytest.mark.parametrize("start_ms", [0, 50, 2**31, 2**32 - 1])
def test_gap_closes_in_on_a_steady_delay(start_ms):
    assert gaps([100] * 5, start_ms=start_ms) == [30, 51, 65, 75, 82]


def test_gap_truncates_toward_zero():
    assert [gaps([delay])[0] for delay in (-5, -4, -3, 3, 4)] == [-1, -1, 0, 0, 1]


def test_gap_weight_is_a_setting():
    assert gaps([100, 100], gap_percent=50) == [50, 75]


def test_each_actor_has_its_own_gap():
    solo = Solo()
    other = solo.stage.add(2, (0, 0))
    solo.give(Function.WAIT, late_ms=100)
    assert (solo.hero.queue.gap_ms, other.queue.gap_ms) == (30, 0)


@pytest.mark.parametrize("start_ms", [5000, 2**32 - 20, 2**31 - 20])
def test_command_is_due_at_its_time_plus_the_gap(start_ms):
    solo = Solo(start_ms=start_ms)
    solo.give(Function.WAIT, late_ms=200)  # gap 60
    solo.give(Function.ATTACK)  # gap 42
    solo.run(41)
    assert solo.motions == []
    solo.run(1)
    assert solo.motions == [Motion.ATTACK]


def test_first_in_is_first_out_whatever_the_times():
    solo = Solo(start_ms=10_000)
    solo.give(Function.COMBO, 14, late_ms=-500)  # due in 350
    solo.give(Function.COMBO, 15, late_ms=900)
    solo.run(349)
    assert solo.motions == []
    solo.run(1)
    assert solo.motions == [14, 15]


@pytest.mark.parametrize(("ahead_ms", "released"), [(1000, False), (1001, True)])
@pytest.mark.parametrize("start_ms", [0, 2**32 - 500])
def test_valve_releases_a_head_that_is_too_far_ahead(start_ms, ahead_ms, released):
    solo = Solo(start_ms=start_ms, gap_percent=0)
    solo.give(Function.ATTACK, late_ms=-ahead_ms)
    assert bool(solo.motions) is released


def test_valve_can_be_turned_off():
    solo = Solo(gap_percent=0, valve_ms=None)
    solo.give(Function.ATTACK, late_ms=-60_000)
    solo.run(59_999)
    assert solo.motions == []
    solo.run(1)
    assert solo.motions == [Motion.ATTACK]


def test_overflow_applies_the_oldest_at_once_and_counts_it():
    solo = Solo(queue_commands=3, gap_percent=0)
    for motion in (14, 15, 16):
        solo.give(Function.COMBO, motion, late_ms=-500)
    assert (solo.motions, solo.stage.counts.overflowed) == ([], 0)
    solo.give(Function.COMBO, 17, late_ms=-500)
    assert (solo.motions, solo.stage.counts.overflowed, len(solo.hero.queue)) == ([14], 1, 3)


def test_command_starts_at_its_own_moment_within_a_long_frame():
    solo = Solo(gap_percent=0)
    solo.give(Function.WAIT, target=(1000, 0), late_ms=-300)
    solo.run(500)
    assert solo.hero.position == pytest.approx((100, 0))
    assert [event.time_ms for event in solo.events if isinstance(event, Started)] == [300]


def test_clock_that_steps_back_moves_nobody_back():
    solo = Solo(start_ms=1000)
    solo.give(Function.WAIT, target=(1000, 0))
    solo.run(200)
    solo.run(-100)
    assert solo.hero.position == pytest.approx((100, 0))


def test_unknown_ids_and_the_local_player_are_ignored():
    solo = Solo()
    solo.stage.local.add(1)
    assert not solo.stage.push(Command(1, Function.ATTACK), 0)
    assert not solo.stage.push(Command(99, Function.ATTACK), 0)
    solo.run(100)
    assert (solo.events, solo.stage.counts.ignored) == ([], 2)


def test_function_numbers():
    assert [int(function) for function in Function] == [0, 1, 2, 3, 4, 5, 0x80]
    assert skill(127, loops=15, moving=True) == (0xFF, 0x1F)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Command(1, 6), FieldError, "0 to 5, or a skill"),
        (lambda: Command(1, 256), FieldError, "function"),
        (lambda: Command(1, 0, -1), FieldError, "Command.argument"),
        (lambda: Command(1, 0, target=(float("nan"), 0)), FieldError, "Command.target"),
        (lambda: Command(1, 0, target=(1, 2, 3)), FieldError, "Command.target"),
        (lambda: Command(1, 0, heading=float("inf")), FieldError, "Command.heading"),
        (lambda: Command(1, 0, duration_ms=-1), FieldError, "Command.duration_ms"),
        (lambda: skill(128), FieldError, "skill's number"),
        (lambda: skill(1, loops=16), FieldError, "loop count"),
        (lambda: Traits(attack_speed=0), FieldError, "Traits.attack_speed"),
        (lambda: Traits(speed=1.5), FieldError, "Traits.speed"),
        (lambda: Settings(queue_commands=0), ConfigError, "Settings.queue_commands"),
        (lambda: Settings(ease_ms=-1), ConfigError, "Settings.ease_ms"),
        (lambda: Settings(gap_percent=101), ConfigError, "Settings.gap_percent"),
        (lambda: Settings(valve_ms="off"), ConfigError, "Settings.valve_ms"),
        (lambda: Stage(models={"wolf": "wolf/motlist.txt"}), ConfigError, "read_motlist"),
    ],
)
def test_bad_values_are_refused_by_name(make, error, message):
    with pytest.raises(error, match=message):
        make()
