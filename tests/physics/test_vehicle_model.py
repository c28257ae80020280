import math

import pytest

from tickwire.errors import ConfigError
from tickwire.physics import (
    REVERSE,
    BodySpec,
    BodyState,
    Box,
    DrivetrainSpec,
    Fixture,
    Mesh,
    RapierEngine,
    VehicleControls,
    VehicleModel,
    VehicleSpec,
    VehicleState,
    WheelSpec,
)
from tickwire.schema import Quat, Vec3

DT = 1 / 60
MASS_KG = 1200
FLAT = Fixture(Box(2000, 2, 2000), (0, -1, 0))


class Rig:
    """One car, with no network."""

    def __init__(self, ground=FLAT, start=BodyState(Vec3(0, 0.65, 0))):  # noqa: B008
        self.engine = RapierEngine()
        self.engine.add_fixture(ground)
        self.body = self.engine.add_body(BodySpec(Box(4, 0.7, 1.8), mass_kg=MASS_KG), start)
        self.model = VehicleModel(VehicleSpec(), MASS_KG)
        self.state = VehicleState.at_rest(self.model.spec)

    def drive(self, seconds, **inputs):
        controls = VehicleControls(**inputs)
        for _ in range(round(seconds / DT)):
            self.state = self.model.step(self.engine, self.body, self.state, controls, DT)
            self.engine.step(DT)
        return self.body.state

    def copy(self):
        twin = Rig(start=self.body.state)
        twin.state = self.state
        return twin


def test_a_parked_car_sinks_by_its_weight_and_sleeps():
    rig = Rig(start=BodyState(Vec3(0, 1, 0)))
    parked = rig.drive(5)
    assert parked.asleep
    assert parked.position.y == pytest.approx(0.35 + 0.4 - MASS_KG * 9.81 / 4 / 30_000, abs=0.003)
    assert rig.drive(1, throttle=1).velocity.x > 3


def test_the_automatic_works_up_through_the_gears_and_back_down():
    rig = Rig()
    gears = []
    for inputs in [{"throttle": 1}] * 32 + [{"brake": 1}] * 16:
        rig.drive(0.5, **inputs)
        if rig.state.gear not in gears[-1:]:
            gears.append(rig.state.gear)
    assert gears == [1, 2, 3, 4, 3, 2, 1]
    assert rig.body.state.velocity.length() < 0.05


def test_a_held_gear_tops_out_at_the_rev_limit():
    limit_m_s = 6500 / 60 * math.tau / 11 * 0.35
    assert 0.95 * limit_m_s < Rig().drive(8, throttle=1, gear=1).velocity.x < limit_m_s
    assert Rig().drive(2, throttle=1, gear=REVERSE).velocity.x < -5


def test_at_a_crawl_the_turning_circle_is_the_geometric_one():
    rig = Rig()
    state = rig.drive(4, throttle=0.1, steering=1)
    assert state.position.z > 0
    rear_axle_radius = 2.6 / math.tan(math.radians(30))
    radius = state.velocity.length() / -state.angular_velocity.y
    assert radius == pytest.approx(math.hypot(rear_axle_radius, 1.3), rel=0.12)


def test_full_lock_at_speed_does_not_roll_the_car():
    rig = Rig()
    rig.drive(6, throttle=1)
    for _ in range(20):
        assert rig.drive(0.2, throttle=1, steering=1).rotation.rotate((0, 1, 0)).y > 0.98


def test_the_handbrake_locks_only_the_rear_wheels():
    rig = Rig()
    rig.drive(3, throttle=1)
    rig.drive(0.4, handbrake=1)
    assert [wheel.spin == 0 for wheel in rig.state.wheels] == [False, False, True, True]


def test_ice_lengthens_the_stop():
    def stopping_distance(friction):
        ground = Fixture(FLAT.shape, FLAT.position, friction=friction)
        return Rig(ground, BodyState(Vec3(0, 0.65, 0), velocity=Vec3(10, 0, 0))).drive(6, brake=1).position.x

    assert stopping_distance(0.2) == pytest.approx(10**2 / (2 * 0.2 * 1.4 * 9.81), rel=0.1)
    assert stopping_distance(1.0) < 9


def test_the_brake_holds_on_a_slope_of_triangles():
    slope = Fixture(Mesh([(-50, -10, -50), (-50, -10, 50), (50, 10, 0)], [(0, 1, 2)]))
    rig = Rig(slope, BodyState(Vec3(0, 0.67, 0), Quat.from_axis_angle((0, 0, 1), math.atan(0.2))))
    held = rig.drive(2, brake=1).position
    assert rig.drive(3, brake=1).position.distance_to(held) < 0.01
    assert rig.drive(2, throttle=0.01).velocity.x < -1


@pytest.mark.parametrize(("name", "axis"), [("pitch", (0, 0, 1)), ("roll", (1, 0, 0)), ("yaw", (0, -1, 0))])
def test_air_controls_turn_the_car_about_their_own_axis(name, axis):
    spin = Rig(start=BodyState(Vec3(0, 50, 0))).drive(0.5, **{name: 1}).angular_velocity
    assert spin.normalized() == pytest.approx(axis, abs=1e-4)


@pytest.fixture(scope="module")
def cornering():
    rig = Rig()
    rig.drive(2, throttle=1)
    rig.drive(0.2, throttle=1, steering=1)
    return rig


def test_a_copy_of_the_state_drives_on_identically(cornering):
    original = Rig()
    original.drive(2, throttle=1)
    original.drive(0.2, throttle=1, steering=1)
    copied = cornering.copy().drive(1, throttle=1, steering=-1)
    assert copied.position.distance_to(original.drive(1, throttle=1, steering=-1).position) < 1e-3


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("last_velocity", Vec3(5, 0, 5)),
        ("engine_rpm", 900.0),
        ("gear", 3),
        ("shifting_s", 0.2),
        ("spin", 0.0),
        ("displacement", 0.3),
        ("spring_length", 0.0),
        ("averaged_length", 0.1),
        ("sample_count", 0),
        ("window", 8),
    ],
)
def test_each_field_of_the_state_changes_where_the_car_goes(cornering, name, value):
    plain, edited = cornering.copy(), cornering.copy()
    if name in VehicleState._fields:
        edited.state = edited.state._replace(**{name: value})
    else:
        edited.state = edited.state._replace(wheels=tuple(w._replace(**{name: value}) for w in edited.state.wheels))
    first, second = (rig.drive(0.1, throttle=1, steering=1) for rig in (plain, edited))
    assert first.velocity.distance_to(second.velocity) > 1e-3


def test_a_wheel_turns_on_from_the_angle_that_it_is_given(cornering):
    rig = cornering.copy()
    rig.state = rig.state._replace(wheels=tuple(wheel._replace(angle=1.0) for wheel in rig.state.wheels))
    rig.drive(DT)
    assert [wheel.angle for wheel in rig.state.wheels] == pytest.approx([1 + w.spin * DT for w in rig.state.wheels])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Box(1, 0, 1), "Box.height"),
        (lambda: BodySpec(Box(1, 1, 1), mass_kg=math.nan), "BodySpec.mass_kg"),
        (lambda: Fixture(Box(1, 1, 1), (0, 0)), "Fixture.position"),
        (lambda: Mesh([(0, 0, 0)], [(0, 1, 2)]), "indices below 1"),
        (lambda: WheelSpec(mount=(0, 0, 0), window=0), "WheelSpec.window"),
        (lambda: DrivetrainSpec(ratios=()), "DrivetrainSpec.ratios"),
        (lambda: VehicleSpec(wheels=()), "driven wheel"),
    ],
)
def test_a_bad_build_is_refused_by_name(build, cause):
    with pytest.raises(ConfigError, match=cause):
        build()
