import math

import numpy as np
import pygame
import pytest

import tickwire as tw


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
