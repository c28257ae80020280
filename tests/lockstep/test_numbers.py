"""The random source and fixed-point arithmetic."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import tickwire as tw
from tickwire.lockstep import Random, fixed

INT32 = [-(2**31), -(2**31) + 1, -65537, -65536, -3, -1, 0, 1, 2, 65535, 65536, 2**31 - 1]
VALUES = np.concatenate([INT32, np.random.default_rng(0).integers(-(2**31), 2**31, 60)]).astype(np.int32)
A, B = (side.ravel() for side in np.meshgrid(VALUES, VALUES))
PAIRS = list(zip(A.tolist(), B.tolist(), strict=True))


def test_it_gives_splitmix64s_reference_numbers_singly_and_in_arrays():
    reference = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    single, mixed = Random(1234567), Random(1234567)
    assert [single.bits() for _ in reference] == reference
    assert [mixed.bits(), *mixed.bits((1, 2))[0].tolist(), mixed.bits()] == reference


def test_integers_cover_their_range_evenly():
    counts = Counter(Random(1).integers(-2, 3, 50_000).tolist())
    assert sorted(counts) == [-2, -1, 0, 1, 2] and all(9600 < count < 10_400 for count in counts.values())
    single = Random(-1)
    assert [single.integers(-5, 2**62) for _ in range(9)] == Random(-1).integers(-5, 2**62, 9).tolist()
    assert Random(2).chance(1, 4, 40_000).mean() == pytest.approx(0.25, abs=0.01)


def test_shuffles_give_every_order_and_move_whole_rows():
    source, orders = Random(3), Counter()
    for _ in range(1200):
        source.shuffle(items := [1, 2, 3])
        orders[tuple(items)] += 1
    assert len(orders) == 6 and min(orders.values()) > 150
    source.shuffle(rows := np.arange(20).reshape(10, 2))
    assert sorted(rows.tolist()) == np.arange(20).reshape(10, 2).tolist() != rows.tolist()
    assert {source.choice("ab") for _ in range(30)} == {"a", "b"} and source.fork().bits() != source.fork().bits()


def test_wrong_arguments_are_named():
    for call in (lambda: Random(0.5), lambda: Random().integers(3, 3), lambda: Random().choice([])):
        with pytest.raises(tw.ConfigError):
            call()
    with pytest.raises(tw.FieldTypeError, match=r"convert with fixed\.of"):
        fixed.mul(1.5, 2)
    for call in (lambda: fixed.of(math.nan), lambda: fixed.sqrt(np.array([4, -1]))):
        with pytest.raises(tw.FieldError):
            call()
    with pytest.raises(ZeroDivisionError):
        fixed.div(1, np.array([1, 0]))


def test_arithmetic_is_exact_over_all_of_int32():
    assert fixed.mul(A, B).tolist() == [math.floor(Fraction(a * b, 65536)) for a, b in PAIRS]
    assert fixed.div(A[B != 0], B[B != 0]).tolist() == [math.floor(Fraction(a * 65536, b)) for a, b in PAIRS if b]
    assert fixed.hypot(A, B).tolist() == [math.isqrt(a * a + b * b) for a, b in PAIRS]
    assert fixed.lerp(A, B, fixed.HALF).tolist() == [(a + b) // 2 for a, b in PAIRS]


def test_plain_ints_give_plain_ints():
    results = [fixed.of(1.5), fixed.sqrt(fixed.of(2.25)), fixed.mul(fixed.of(0.5), fixed.of(3)), fixed.atan2(1, 0)]
    assert results == [98304, 98304, 98304, 16384] and {type(result) for result in results} == {int}
    assert fixed.normalize(-3, 4, 1000) == (-600, 800) and fixed.normalize(0, 0) == (0, 0)
    assert fixed.to_float(98304) == 1.5


def test_square_roots_are_exact_beside_large_squares():
    near = [root * root + off for root in (1, 94906267, 2**31, 3037000499) for off in (-1, 0, 1)] + [2**63 - 1]
    assert fixed.isqrt(np.array(near)).tolist() == [math.isqrt(n) for n in near]


def test_every_sine_and_cosine_is_the_nearest():
    turns = np.arange(-fixed.ONE, 2 * fixed.ONE)
    for ours, theirs in ((fixed.sin, np.sin), (fixed.cos, np.cos)):
        assert np.abs(ours(turns) - theirs(turns * math.tau / fixed.ONE) * fixed.ONE).max() < 0.500001


def test_atan2_is_within_one_step():
    assert np.abs(fixed.atan2(A, B) - np.arctan2(A, B, dtype=float) / math.tau * fixed.ONE).max() < 0.51
