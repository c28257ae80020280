"""The random source and fixed-point arithmetic."""

import decimal
import math
import os
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


def of_any_size(bits):
    """Each magnitude is as likely as any other, and so are the values beside a power of two."""
    sizes = st.integers(0, bits)
    within = sizes.flatmap(lambda size: st.integers(-(2**size), 2**size - 1))
    edges = st.builds(lambda size, sign, off: sign * 2**size + off, sizes, st.sampled_from([-1, 1]), st.integers(-1, 1))
    return (within | edges).filter(lambda value: -(2**bits) <= value < 2**bits)


def forms(value):
    """The same number as each kind of scalar and array that can hold it."""
    kinds = [
        kind for kind in (np.int64, np.uint64, np.int32, np.uint8) if np.iinfo(kind).min <= value <= np.iinfo(kind).max
    ]
    arrays = [np.array([value] * 2, kind) for kind in (*kinds, object)]
    return st.sampled_from([*arrays, value, *(kind(value) for kind in kinds), np.array(value)])


def give(data, count, bits=66):
    values = [data.draw(of_any_size(63) | of_any_size(bits)) for _ in range(count)]
    return values, [data.draw(forms(value)) for value in values]


def one_value(result, given):
    if any(np.ndim(each) for each in given):
        assert result.dtype == np.int64 and result.shape == (2,) and result[0] == result[1]
        return int(result[0])
    assert type(result) is int
    return result


EXACT = {
    "mul": lambda a, b: math.floor(Fraction(a * b, 65536)),
    "div": lambda a, b: math.floor(Fraction(a * 65536, b)),
    "lerp": lambda a, b, share: math.floor(a + (b - a) * Fraction(share, 65536)),
    "isqrt": lambda n: math.isqrt(n),
    "sqrt": lambda a: math.isqrt(a * 65536),
    "hypot": lambda x, y: math.isqrt(x * x + y * y),
}
thorough = settings(max_examples=int(os.environ.get("TICKWIRE_SEEDS", "200")) // 2, deadline=None, derandomize=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", EXACT)
@thorough
@given(st.data())
def test_at_every_magnitude_a_result_is_exact_or_does_not_fit(name, data):
    values, arguments = give(data, EXACT[name].__code__.co_argcount)
    try:
        right = EXACT[name](*values)
    except (ValueError, ZeroDivisionError) as error:
        with pytest.raises(type(error)):
            getattr(fixed, name)(*arguments)
        return
    if -(2**63) <= right < 2**63:
        assert one_value(getattr(fixed, name)(*arguments), arguments) == right
    else:
        with pytest.raises(tw.FieldError, match=rf"fixed\.{name} does not fit.*140,737,488,355,328"):
            getattr(fixed, name)(*arguments)


@pytest.mark.filterwarnings("error")
@thorough
@given(st.data())
def test_at_every_magnitude_a_normalized_vector_is_within_one_step(data):
    (x, y, length), arguments = give(data, 3)
    with decimal.localcontext(prec=80):
        norm = decimal.Decimal(x * x + y * y).sqrt() or 1
        right = [part * length / decimal.Decimal(norm) for part in (x, y)]
    try:
        got = [one_value(part, arguments) for part in fixed.normalize(*arguments)]
    except tw.FieldError:
        assert max(map(abs, right)) > 2**63 - 1
    else:
        assert all(abs(Fraction(theirs) - ours) < 1 for ours, theirs in zip(got, right, strict=True))


@pytest.mark.filterwarnings("error")
@thorough
@given(st.data())
def test_at_every_magnitude_angles_are_the_nearest(data):
    (y, x), arguments = give(data, 2)
    assert abs(one_value(fixed.atan2(*arguments), arguments) - math.atan2(y, x) / math.tau * 65536) < 0.51
    for ours, theirs in ((fixed.sin, math.sin), (fixed.cos, math.cos)):
        assert abs(one_value(ours(arguments[0]), arguments[:1]) - theirs(y % 65536 * math.tau / 65536) * 65536) < 0.51


@pytest.mark.filterwarnings("error")
@thorough
@given(st.floats() | st.floats(-(2**48), 2**48) | of_any_size(70) | st.fractions() | st.decimals(), st.booleans())
def test_any_number_becomes_the_nearest_or_does_not_fit(number, in_array):
    argument = np.array([number] * 2) if in_array else number
    try:
        right = round(Fraction(number) * 65536)
    except (ValueError, OverflowError):
        right = math.inf
    if -(2**63) <= right < 2**63:
        assert one_value(fixed.of(argument), [argument]) == right
    else:
        with pytest.raises(tw.FieldError, match="does not fit"):
            fixed.of(argument)


def test_lengths_are_exact_beside_squares_that_pass_64_bits():
    sides = [2**bits + off for bits in (31, 32, 40, 49, 50, 53, 62) for off in (-1, 0, 1)]
    for side in sides:
        others = [0, 1, math.isqrt(2 * side), math.isqrt(2 * side) + 1]
        assert fixed.hypot(np.array([side]), np.array(others)).tolist() == [math.isqrt(side**2 + n**2) for n in others]


def test_the_shortest_vectors_are_normalized_too():
    for one in (1, np.array([1])):
        assert np.ravel(fixed.normalize(one, -one)).tolist() == pytest.approx([65536 / 2**0.5, -65536 / 2**0.5], abs=1)


@pytest.mark.parametrize(("times", "out_of"), [(0.25, 1), (2.5, 100), (np.float32(0.5), 3), (0.0, 1), (1.0, 1)])
def test_a_chance_with_a_fraction_has_its_true_odds(times, out_of):
    many, source = Random(1).chance(times, out_of, 400_000), Random(1)
    assert many.mean() == pytest.approx(times / out_of, rel=0.03)
    assert [source.chance(times, out_of) for _ in range(200)] == many[:200].tolist()
    assert np.array_equal(Random(1).chance(2.0, 6, 200), Random(1).chance(2, 6, 200))


@pytest.mark.parametrize(
    ("draw", "why"),
    [
        (lambda source: source.chance(float("nan"), 1), "are a number"),
        (lambda source: source.chance(np.array([1, 2]), 6), "pass size="),
        (lambda source: source.chance(1, 2.5), "out_of must be an int"),
        (lambda source: source.integers(0, 2.5), "high must be an int"),
        (lambda source: source.permutation([3, 1, 2]), "count must be an int"),
    ],
)
def test_a_draw_that_would_be_wrong_is_an_error(draw, why):
    with pytest.raises((TypeError, ValueError), match=why):
        draw(Random(1))
