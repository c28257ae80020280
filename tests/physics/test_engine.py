"""What Rapier's parameters were chosen for: speed, spin, smooth floors, thin walls, sleep and other units."""

import itertools
import math

import pytest

import tickwire as tw
from tickwire.physics import (
    BodySpec,
    BodyState,
    Box,
    Fixture,
    Mesh,
    Physics,
    RapierEngine,
    RigidBody,
    Sphere,
    Vehicle,
    VehicleSpec,
    VehicleState,
)
from tickwire.schema import Quat, Vec3
from tickwire.testing import Simulation

SPACE, EARTH = (0, 0, 0), (0, -9.81, 0)


def grid(flipped=False, welded=True):
    """A floor of 1 m squares, 100 long."""
    points = [(x - 2, 0, z - 2) for x in range(101) for z in range(6)]
    corners = [x * 6 + z for x in range(100) for z in range(5)]
    triangles = [t[:: -1 if flipped else 1] for c in corners for t in ((c, c + 1, c + 6), (c + 1, c + 7, c + 6))]
    if not welded:
        points = [points[index] for triangle in triangles for index in triangle]
        triangles = [(at, at + 1, at + 2) for at in range(0, len(points), 3)]
    return [Mesh(points, [*triangles, (0, 0, 1)])]


def floor(kind, friction):
    if kind == "tiles":
        return [Fixture(Box(4, 1, 10), (x, -0.5, 0), friction=friction) for x in range(0, 100, 4)]
    if kind == "box":
        return [Fixture(Box(400, 1, 10), (0, -0.5, 0), friction=friction)]
    return [Fixture(mesh, friction=friction) for mesh in grid(kind == "flipped", kind != "unwelded")]


def world(gravity=SPACE, fixtures=()):
    engine = RapierEngine(gravity)
    for fixture in fixtures:
        engine.add_fixture(fixture)
    return engine


def add(engine, shape, position, velocity=SPACE, spin=SPACE, **spec):
    state = BodyState(Vec3(position), Quat(), Vec3(velocity), Vec3(spin))
    return engine.add_body(BodySpec(shape, angular_damping=0, **spec), state)


def run(engine, body, seconds, rate=30):
    states = []
    for _ in range(round(seconds * rate)):
        engine.step(1 / rate)
        states.append(body.state)
    return states


@pytest.mark.parametrize("kind", ["box", "mesh"])
@pytest.mark.parametrize("rate", [20, 60])
@pytest.mark.parametrize(("radius", "speed"), [(0.11, 10), (0.11, 25), (0.028, 4), (0.5, 20)])
def test_a_ball_rolls_on_at_its_speed(kind, rate, radius, speed):
    engine = world(EARTH, floor(kind, 1))
    ball = add(engine, Sphere(radius), (0, radius, 0.3), (speed, 0, 0), (0, 0, -speed / radius))
    states = run(engine, ball, 3, rate)
    assert states[-1].velocity.x == pytest.approx(speed, rel=0.04)
    assert states[-1].position.x == pytest.approx(3 * speed, rel=0.06)
    assert max(abs(state.position.y - radius) for state in states) < 0.15 * radius


@pytest.mark.parametrize("kind", ["box", "tiles", "mesh", "flipped", "unwelded"])
@pytest.mark.parametrize("speed", [3, 8, 30])
def test_a_crate_slides_as_far_as_friction_says_and_never_hops(kind, speed):
    engine = world(EARTH, floor(kind, 0.05))
    states = run(engine, add(engine, Box(0.5, 0.5, 0.5), (0, 0.25, 0.3), (speed, 0, 0), friction=0.05), 3)
    assert states[-1].position.x == pytest.approx(speed * 3 - 0.05 * 9.81 * 3**2 / 2, rel=0.01)
    assert max(abs(state.position.y - 0.25) for state in states) < 0.002


@pytest.mark.parametrize("shape", [Sphere(0.05), Box(0.1, 0.1, 0.1)], ids=["ball", "cube"])
@pytest.mark.parametrize(
    ("target", "speed"),
    [*itertools.product(["box", "mesh", "body"], [60, 400, 3000]), ("oncoming body", 60), ("oncoming body", 300)],
)
def test_a_fast_body_does_not_pass_through_a_thin_one(target, shape, speed):
    for start in (-3.1, -3.7, -4.4):
        sheet = Mesh([(0, -9, -9), (0, 9, -9), (0, 0, 9)], [(0, 1, 2)])
        engine = world(fixtures={"box": [Fixture(Box(0.05, 9, 9))], "mesh": [Fixture(sheet)]}.get(target, ()))
        wall = None
        if "body" in target:
            wall = add(engine, Box(0.05, 2, 2), SPACE, (-40 * (target != "body"), 0, 0), mass_kg=1000)
        last = run(engine, add(engine, shape, (start, 0, 0), (speed, 0, 0)), 0.3)[-1]
        assert last.position.x < (wall.state.position.x if wall else 0)
        assert last.velocity.x < speed / 10


@pytest.mark.parametrize(("velocity", "spin"), [((0.004, 0, 0), SPACE), (SPACE, (0, 0.004, 0)), (SPACE, (0, 900, 0))])
def test_nothing_slows_a_body_in_empty_space(velocity, spin):
    engine = world()
    last = run(engine, add(engine, Box(1, 1, 1), SPACE, velocity, spin), 5)[-1]
    assert last.position == pytest.approx(tuple(Vec3(velocity) * 5), rel=0.05)
    assert last.angular_velocity == pytest.approx(spin, rel=0.01)


def test_a_ball_starts_down_a_slope_of_half_a_degree():
    slope = math.radians(0.5)
    engine = world(EARTH, [Fixture(Box(50, 2, 50), (0, -1, 0), Quat.from_axis_angle((0, 0, 1), -slope))])
    last = run(engine, add(engine, Sphere(0.5), (0, 0.5, 0)), 4)[-1]
    assert last.velocity.x == pytest.approx(5 / 7 * 9.81 * math.sin(slope) * 4, rel=0.05)


@pytest.mark.parametrize("height", [1.0, 1.3, 1.6, 1.9])
def test_a_bounce_within_a_tick_counts_as_a_touch(height):
    engine = world(fixtures=[Fixture(Box(9, 1, 9), (0, -0.5, 0), restitution=1)])
    ball = add(engine, Sphere(0.1), (0, height, 0), (0, -30, 0), restitution=1)
    while run(engine, ball, 1 / 20, 20)[0].velocity.y < 0:
        pass
    assert ball.touching() == [None]
    run(engine, ball, 2 / 20, 20)
    assert ball.touching() == []


def test_a_ray_meets_a_body_at_its_surface():
    engine = world()
    body = add(engine, Box(2, 2, 2), (5, 0, 0))
    hit = engine.cast_ray(Vec3(), Vec3(1, 0, 0), 10)
    assert (hit.distance, hit.body) == (pytest.approx(4, abs=1e-5), body)


@pytest.mark.parametrize("size", [0.02, 1, 64])
def test_a_stack_stands_and_sleeps_in_any_unit(size):
    class Block(RigidBody):
        body = BodySpec(Box(size, size, size))

    ground = Fixture(Box(20 * size, size, 20 * size), (0, -size / 2, 0))

    class Table(tw.Game, actors=[Block], services=[Physics(scenery=[ground], gravity=(0, -9.81 * size, 0))]):
        pass

    sim = Simulation(Table())
    blocks = [sim.server.world.spawn(Block(position=(0, (0.3 + 1.1 * level) * size, 0))) for level in range(4)]
    sim.run(seconds=3)
    assert all(block.asleep for block in blocks)
    assert [block.position.y / size for block in blocks] == pytest.approx([0.5, 1.5, 2.5, 3.5], abs=0.03)


class Shell(RigidBody, update_rate=10):
    body = BodySpec(Sphere(0.1), angular_damping=0)


class Rocket(Vehicle):
    pass


class Void(tw.Game, actors=[Shell, Rocket], services=[Physics(gravity=SPACE)]):
    pass


def test_any_speed_and_spin_reach_the_client():
    sim = Simulation(Void(), network=tw.Network(latency_ms=30))
    ada = sim.connect()
    shell = sim.server.world.spawn(Shell(velocity=(8000, 0, 0), angular_velocity=(0, 5000, 0)))
    sim.run(seconds=1)
    seen = ada.world.get(shell.id)
    assert shell.position.x == pytest.approx(8000, rel=1e-3)
    for state in (seen.state, seen.authoritative_state):
        assert (state.velocity.x, state.angular_velocity.y) == pytest.approx((8000, 5000), rel=1e-3)


@pytest.mark.parametrize(("speed", "spin", "size_bytes"), [(300, 1000, 55), (500, 10, 69), (10, -3000, 69)])
def test_a_vehicles_state_grows_to_hold_its_speeds(speed, spin, size_bytes):
    rest, rocket = VehicleState.at_rest(VehicleSpec()), Simulation(Void()).server.world.spawn(Rocket())
    wheels = tuple(wheel._replace(spin=spin) for wheel in rest.wheels)
    rocket.vehicle_state = rest._replace(last_velocity=Vec3(speed, 0, 0), wheels=wheels)
    assert len(rocket.packed_state) == size_bytes
    assert (rocket.vehicle_state.last_velocity.x, rocket.vehicle_state.wheels[3].spin) == (speed, spin)


@pytest.mark.parametrize(
    "act",
    [
        lambda body: body.apply_impulse((math.nan, 0, 0)),
        lambda body: body.apply_impulse((1, 0, 0), (math.inf, 0, 0)),
        lambda body: body.apply_angular_impulse((1e30, 0, 0)),
        lambda body: body.set_velocities(Vec3(math.nan, 0, 0), Vec3()),
        lambda body: body.set_load(Vec3(), Vec3(math.nan, 0, 0)),
    ],
)
def test_a_force_that_is_no_number_is_refused_and_the_body_goes_on(act):
    engine = world()
    body = add(engine, Sphere(1), SPACE, (1, 0, 0))
    with pytest.raises(tw.FieldError, match="must be finite"):
        act(body)
    assert run(engine, body, 1)[-1].position.x == pytest.approx(1, abs=1e-3)


def test_a_mesh_with_no_area_is_refused():
    with pytest.raises(tw.ConfigError, match="area"):
        world(fixtures=[Fixture(Mesh([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]))])
