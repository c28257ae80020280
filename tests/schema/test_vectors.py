import copy
import functools
import math
import operator
import pickle
import random

import numpy as np
import pygame
import pytest

import tickwire as tw
from tickwire.testing import Simulation


def test_vectors_take_any_sequence():
    assert tw.Vec2(1, 2) + pygame.Vector2(1, 1) - np.array([0.5, 0.5]) == (1.5, 2.5)
    assert np.float64(2) * tw.Vec3([1, 2, 3]) == (2, 4, 6)


def test_mistakes_from_other_libraries_say_what_to_write():
    with pytest.raises(TypeError, match=r"\.dot\(\)"):
        tw.Vec2(1, 2) * tw.Vec2(1, 2)
    with pytest.raises(AttributeError, match="immutable"):
        tw.Vec2(1, 2).x += 1


def test_rotations_compose_and_interpolate():
    quarter = tw.Quat.from_axis_angle((0, 0, 1), math.pi / 2)
    assert (quarter * quarter).rotate((1, 0, 0)) == pytest.approx((-1, 0, 0))
    assert tw.Quat().slerp(quarter, 1 / 3).rotate((1, 0, 0)) == pytest.approx((math.sqrt(3) / 2, 0.5, 0))


class Point(tw.Vec2):
    pass


class Dot(tw.Actor):
    position: tw.Vec2
    place: tw.Vec3


class Dots(tw.Game, actors=[Dot]):
    pass


@pytest.mark.parametrize("cls", [tw.Vec2, tw.Vec3])
def test_arithmetic_gives_the_bits_of_the_same_sums_on_floats(cls):
    rng = random.Random(1)
    numbers = [0.0, -0.0, -1.0, -1.5, 1e-300, 1e150, *(rng.uniform(-9, 9) for _ in range(12))]
    for _ in range(500):
        a, b = ([rng.choice(numbers) for _ in cls()] for _ in range(2))
        v, factor, pairs, length = cls(a), rng.choice(numbers) or 3, list(zip(a, b, strict=True)), math.hypot(*a)
        for w in cls(b), tuple(b), b, np.array(b):
            for got, expected in [
                (v + w, [x + y for x, y in pairs]),
                (v - w, [x - y for x, y in pairs]),
                (v.lerp(w, factor), [x + (y - x) * factor for x, y in pairs]),
            ]:
                assert repr(got) == f"{cls.__name__}{tuple(expected)}"
            assert v.dot(w) == functools.reduce(operator.add, [x * y for x, y in pairs])
        for got, expected in [
            (tuple(b) + v, [x + y for x, y in pairs]),
            (tuple(b) - v, [y - x for x, y in pairs]),
            (v * factor, [x * factor for x in a]),
            (factor * v, [x * factor for x in a]),
            (v / factor, [x / factor for x in a]),
            (-v, [-x for x in a]),
            (v.normalized(), [x / length for x in a] if length else a),
            (v.clamped(2), [x * 2 / length for x in a] if length > 2 else a),
        ]:
            assert repr(got) == f"{cls.__name__}{tuple(expected)}"


def test_a_vector_or_a_component_that_is_kept_never_changes():
    dot, step = Simulation(Dots()).game.world.spawn(Dot()), tw.Vec2(1, 2)
    vectors, components = [], []
    for n in range(1, 60):
        dot.position += step * 1
        dot.place += (1, 2, 3)
        assert hash(step * n) == hash(dot.position) == hash((n, 2 * n))
        if n % 3:
            vectors.append((n, dot.position, step * n, dot.place))
        components.append((n, dot.position.x, (step * n).y, dot.place.z))
    assert all(row == [(n, 2 * n), (n, 2 * n), (n, 2 * n, 3 * n)] for n, *row in vectors)
    assert all(row == [n, 2 * n, 3 * n] for n, *row in components)


@pytest.mark.parametrize("vector", [tw.Vec2(1, 2), tw.Vec3(1, 2, 3), tw.Quat(), Point(1, 2)])
def test_vectors_are_pickled_and_copied(vector):
    pickled = [pickle.loads(pickle.dumps(vector, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    for twin in *pickled, copy.copy(vector), copy.deepcopy(vector):
        assert type(twin) is type(vector) and twin == vector


def test_a_games_own_vector_class_survives_methods():
    point = Point(3, 4)
    results = [-point, point.normalized(), point.clamped(2.5), point.lerp((5, 4), 0.5)]
    assert results == [(-3, -4), (0.6, 0.8), (1.5, 2), (4, 4)] and set(map(type, results)) == {Point}
    assert point + point == point * 2 == tw.Vec2(3, 4) + point == (6, 8)
    assert tw.Vec2(1, 1) - point == -(point - tw.Vec2(1, 1)) == (-2, -3)


def test_an_array_of_vectors_gives_an_array():
    rows = np.array([[1.0, 1.0], [2.0, 2.0]])
    assert (tw.Vec2(1, 2) + rows).tolist() == (rows + tw.Vec2(1, 2)).tolist() == [[2, 3], [3, 4]]
    assert (tw.Vec2(1, 2) - rows).tolist() == [[0, 1], [-1, 0]]


@pytest.mark.parametrize(
    ("error", "mistake"),
    [
        (ValueError, lambda v: v + tw.Vec3(1, 2, 3)),
        (ValueError, lambda v: tw.Vec3(1, 2, 3) - v),
        (ValueError, lambda v: v.dot((1,))),
        (TypeError, lambda v: v + "12"),
        (TypeError, lambda v: v + 1),
        (TypeError, lambda v: v * "2"),
        (TypeError, lambda v: v / "2"),
        (TypeError, lambda v: 2 / v),
        (ZeroDivisionError, lambda v: v / 0),
    ],
)
def test_wrong_operands_are_refused(error, mistake):
    with pytest.raises(error):
        mistake(tw.Vec2(1, 2))


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: sum([tw.Vec2(1, 2), tw.Vec2(3, 4)]), TypeError, r"write sum\(vectors, Vec2\(\)\)"),
        (lambda: sum([tw.Vec3(1, 2, 3)]), TypeError, r"write sum\(vectors, Vec3\(\)\)"),
        (lambda: tw.Vec2(1, 2) + 1, TypeError, r"not with 1; .* write \(1, 1\)"),
        (lambda: 0.5 - tw.Vec3(), TypeError, r"write \(0.5, 0.5, 0.5\)"),
        (lambda: operator.add(tw.Vec2(), (1, 2, 3)), ValueError, r"of 2 numbers, but \(1, 2, 3\) has 3"),
        (lambda: tw.Vec3().dot(tw.Vec2()), ValueError, r"of 3 numbers, but Vec2\(0.0, 0.0\) has 2"),
        (lambda: tw.Vec2().distance_to(tw.Vec3()), ValueError, "of 2 numbers, but Vec3.* has 3"),
        (lambda: tw.Vec2().lerp(None, 0.5), TypeError, "of 2 numbers, not with None"),
        (lambda: tw.Vec2("1", "2"), TypeError, r"not text such as '1'; convert each with float\(\)"),
        (lambda: tw.Vec2("12", "34"), TypeError, "not text"),
        (lambda: tw.Quat("0", "0", "0", "1"), TypeError, "not text"),
    ],
)
def test_an_operand_that_does_not_fit_is_named_with_the_cure(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_components_that_are_left_out_are_zero():
    assert tw.Vec2(1) == (1, 0) and tw.Vec3(1) == (1, 0, 0)
