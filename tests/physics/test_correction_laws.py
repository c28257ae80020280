"""Modes 1 and 2 on one real body, with states handed in directly."""

import math

import pytest

from tickwire.physics import BodySpec, BodyState, Box, ErrorCorrection, Fixture, PredictiveInterpolation, RapierEngine
from tickwire.physics.modes.corrector import Timing
from tickwire.physics.modes.error_correction import ErrorCorrector
from tickwire.physics.modes.predictive_interpolation import Interpolator
from tickwire.schema import Quat, Vec3

DT = 1 / 60
FRESH = Timing(age_s=0.0, rtt_s=0.1, interval_s=0.1)
WALL = Fixture(Box(0.2, 10, 10), (1, 0, 0))


class Rig:
    def __init__(self, settings, gravity=(0, 0, 0), fixtures=(), start=BodyState()):  # noqa: B008
        self.engine = RapierEngine(gravity)
        for fixture in fixtures:
            self.engine.add_fixture(fixture)
        self.body = self.engine.add_body(BodySpec(Box(1, 1, 1), angular_damping=0), start)
        self.law = (ErrorCorrector if isinstance(settings, ErrorCorrection) else Interpolator)(settings, self.body, DT)

    def run(self, ticks):
        for _ in range(ticks):
            self.law.correct()
            self.engine.step(DT)
        return self.body.state


def yawed(degrees):
    return Quat.from_axis_angle((0, 1, 0), math.radians(degrees))


def test_within_tolerance_nothing_happens():
    rig = Rig(ErrorCorrection())
    rig.law.aim(BodyState(Vec3(0.004, 0, 0), yawed(0.5)), FRESH)
    assert rig.run(5) == BodyState()
    rig.law.aim(BodyState(Vec3(0.006, 0, 0), yawed(0.5)), FRESH)  # Only the sum of the two is over.
    assert rig.run(1) != BodyState()


def test_pose_and_velocities_are_blended_towards_the_extrapolated_target():
    rig = Rig(ErrorCorrection(position_lerp=0.25))
    rig.law.aim(BodyState(Vec3(0.9, 0, 0), yawed(10), Vec3(10, 0, 0)), FRESH)
    rig.law.correct()
    # A tenth of the 100 ms round trip at 10 m/s puts the target at 1 m.
    assert rig.body.state.position == pytest.approx((0.25, 0, 0))
    assert rig.body.state.rotation.angle_to(yawed(4)) < 1e-5
    assert rig.body.state.velocity == pytest.approx((10 + 0.75 * 100 * DT, 0, 0))
    assert rig.body.state.angular_velocity == pytest.approx((0, math.radians(6) * 10 * DT, 0), abs=1e-6)


@pytest.mark.parametrize("at_once", [False, True])
def test_a_correction_is_applied_at_once_or_queued_but_never_twice(at_once):
    rig = Rig(ErrorCorrection(position_lerp=0.5, at_once=at_once))
    rig.law.aim(BodyState(Vec3(1, 0, 0)), FRESH)
    assert rig.body.state.position.x == (0.5 if at_once else 0)
    rig.law.correct()
    assert rig.body.state.position.x == 0.5


@pytest.mark.parametrize(("x", "snaps"), [(3.9, 0), (4.1, 1)])
def test_a_large_error_snaps(x, snaps):
    rig = Rig(ErrorCorrection())
    rig.law.aim(BodyState(Vec3(x, 0, 0)), FRESH)
    assert (rig.run(1).position.x > 1, rig.law.snaps) == (bool(snaps), snaps)


def test_error_correction_snaps_after_half_a_second_stuck():
    rig = Rig(ErrorCorrection(), fixtures=[WALL], start=BodyState(Vec3(0.4, 0, 0)))
    rig.law.aim(BodyState(Vec3(2, 0, 0)), FRESH)
    assert rig.run(28).position.x < 0.5
    assert rig.run(8).position.x == pytest.approx(2)


@pytest.mark.parametrize("settings", [ErrorCorrection(), PredictiveInterpolation()])
def test_a_body_comes_to_sleep_on_its_target_despite_friction(settings):
    floor = Fixture(Box(20, 1, 20), (0, -1, 0))
    rig = Rig(settings, (0, -9.81, 0), [floor])
    rig.law.aim(BodyState(Vec3(1, 0, 0), yawed(20), asleep=True), FRESH)
    state = rig.run(240)
    assert state.asleep
    assert state.position == pytest.approx((1, 0, 0), abs=1e-3)
    assert state.rotation.angle_to(yawed(20)) < 1e-3


def test_a_body_that_is_put_to_sleep_does_not_keep_a_new_one_from_moving():
    rig = Rig(ErrorCorrection())
    rig.body.state = BodyState(asleep=True)
    newcomer = rig.engine.add_body(BodySpec(Box(1, 1, 1)), BodyState(Vec3(5, 0, 0), velocity=Vec3(1, 0, 0)))
    assert rig.run(60).asleep
    assert newcomer.state.position.x == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("removed", [False, True])
def test_a_pile_that_was_put_to_sleep_falls_when_it_loses_its_support(removed):
    rig = Rig(ErrorCorrection(), (0, -9.81, 0), [Fixture(Box(50, 2, 50), (0, -1.5, 0))], BodyState(asleep=True))
    top = rig.engine.add_body(BodySpec(Box(1, 1, 1)), BodyState(Vec3(0, 1, 0), asleep=True))
    rig.run(200)
    assert top.state == BodyState(Vec3(0, 1, 0), asleep=True)
    if removed:
        rig.engine.remove_body(rig.body)
    else:
        rig.body.apply_impulse((15, 0, 0))
    for _ in range(120):
        rig.engine.step(DT)
    assert top.state.position.y == pytest.approx(0, abs=0.25)


def test_the_target_is_carried_to_the_present_and_on():
    rig = Rig(PredictiveInterpolation())
    rig.law.aim(BodyState(Vec3(), Quat(), Vec3(5, 0, 0), Vec3(0, 1, 0)), FRESH._replace(age_s=0.2))
    state = rig.run(120)
    assert state.position == pytest.approx((5 * 2.2, 0, 0), abs=0.01)
    assert state.rotation.angle_to(yawed(math.degrees(2.2))) < 0.01


def test_an_old_state_of_a_falling_body_does_not_hold_it_back():
    rig = Rig(PredictiveInterpolation(), gravity=(0, -10, 0))
    then = rig.run(30)
    rig.run(12)
    rig.law.aim(then, FRESH._replace(age_s=12 * DT))
    assert rig.run(18).velocity.y == pytest.approx(-10, abs=1e-3)


def test_steering_is_gentler_on_a_slower_link():
    def covered(rtt_s, interval_s):
        rig = Rig(PredictiveInterpolation())
        rig.law.aim(BodyState(Vec3(1, 0, 0)), Timing(0.0, rtt_s, interval_s))
        return rig.run(10).position.x

    assert covered(0.02, 0.02) > covered(0.2, 0.02) > covered(0.2, 0.2) > 0


@pytest.mark.parametrize(("settings", "survives"), [(PredictiveInterpolation(), True), (ErrorCorrection(), False)])
def test_a_local_push_survives_only_predictive_interpolation(settings, survives):
    rig = Rig(settings)
    rig.run(10)
    rig.body.apply_impulse((0, 0, 3))
    rig.run(3)
    rig.law.aim(BodyState(), FRESH._replace(age_s=0.1))  # From before the push.
    assert (rig.run(3).velocity.z == pytest.approx(3)) == survives


def test_steering_never_takes_a_body_through_a_wall_until_it_gives_up():
    rig = Rig(PredictiveInterpolation(), fixtures=[WALL])
    for _ in range(18):
        rig.law.aim(BodyState(Vec3(3, 0, 0)), FRESH)
        assert rig.run(6).position.x < 0.45
    for _ in range(6):
        rig.law.aim(BodyState(Vec3(3, 0, 0)), FRESH)
        rig.run(6)
    assert rig.law.snaps == 1
    assert rig.body.state.position.x == pytest.approx(3, abs=0.2)
