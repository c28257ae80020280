"""The code that is written for a struct must agree with its fields' kinds, on every value and in every error."""

import itertools
import math

import numpy as np
import pytest

import tickwire as tw
from tickwire.schema import check_message_size


class Text(str):
    pass


FIELDS = {
    "bool": (bool, {}),
    "int": (int, {}),
    "bounded int": (int, {"min": -2, "max": 9}),
    "clamped int": (int, {"min": -2, "max": 9, "clamp": True}),
    "float": (float, {}),
    "bounded float": (float, {"min": 0, "max": 1.5}),
    "stepped float": (float, {"step": 0.5, "min": 0, "max": 5}),
    "str": (str, {"max_length": 3}),
    "bytes": (bytes, {"max_length": 3}),
    "optional str": (str | None, {"max_length": 3}),
    "optional stepped float": (float | None, {"step": 0.5}),
    "optional vector": (tw.Vec2 | None, {}),
}
NUMBERS = [True, 0, 1, -2, -3, 9, 10, 2**63 - 1, 2**63, 1.5, 1.6, -0.1, math.nan, math.inf, np.int8(1), np.float32(1)]
TEXTS = ["abc", "abcd", "é", "\ud800", Text("a"), b"abc", b"abcd", bytearray(b"a"), memoryview(b"a")]
VALUES = [None, *NUMBERS, *TEXTS, [1, 2], {}]


def struct_of(**fields):
    options = {name: tw.field(**options) for name, (_, options) in fields.items()}
    return type("Box", (tw.Struct,), {"__annotations__": {name: cls for name, (cls, _) in fields.items()}, **options})


def outcome(function, value):
    try:
        result = function(value)
    except tw.FieldError as error:
        return type(error), str(error)
    return type(result), result


@pytest.mark.parametrize("declared", FIELDS.values(), ids=FIELDS)
def test_a_field_takes_and_refuses_what_its_kind_does(declared):
    cls = struct_of(item=declared)
    record, kind = cls.__kind__, cls.__kind__.fields[0].kind
    for value in VALUES:
        assert outcome(lambda v: cls(v).item, value) == outcome(kind.check, value)
        assert outcome(lambda v: cls(item=v).item, value) == outcome(kind.check, value)
        assert outcome(lambda v: record.from_wire([v]).item, value) == outcome(kind.from_wire, value)
        assert outcome(lambda v: record.to_wire(cls(v))[0], value) == outcome(
            lambda v: kind.to_wire(kind.check(v)), value
        )


@pytest.mark.parametrize("name", ["from", "two words", "x'); raise SystemExit('", "ﬁ", "value", "v0"])
def test_a_field_may_have_any_name(name):
    cls = struct_of(**{name: (str, {})})
    assert cls.__kind__.to_wire(cls(**{name: "a"})) == ("a",)
    assert getattr(cls.__kind__.from_wire(["a"]), name) == "a"


def test_the_texts_of_a_struct_count_together_towards_a_limit():
    cls, limits = struct_of(a=(str, {}), b=(bytes | None, {}), c=(tuple[int, str], {})), tw.Limits(unreliable_bytes=10)
    for a, b, c in itertools.product(range(0, 12, 5), range(2), range(0, 12, 5)):
        box = cls("x" * a, b"x" if b else None, (0, "x" * c))
        if a + b + c <= 10:
            check_message_size(cls.__kind__, box, limits, True, False)
        else:
            with pytest.raises(tw.LimitError, match="over the limit unreliable_bytes=10"):
                check_message_size(cls.__kind__, box, limits, True, False)
