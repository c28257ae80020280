"""A random source that is part of the state."""

from __future__ import annotations

import operator
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickwire.errors import ConfigError, FieldTypeError
from tickwire.lockstep import edition

T = TypeVar("T")
Size = int | tuple[int, ...]
_MASK = 2**64 - 1
_GAMMA, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


@dataclass
class Random:
    """SplitMix64, in integers alone, so its numbers depend on no machine and no version of Python or NumPy.

    Keep it in a field of the state. An array of n numbers is the same as n single ones. Players can predict it.
    """

    seed: int = 0
    draws: int = 0
    """How many numbers it has given. In a desync report, this shows that one peer drew more than the other."""

    def __post_init__(self) -> None:
        if not isinstance(self.seed, (int, np.integer)):
            raise ConfigError(f"a seed is a whole number, not {self.seed!r}")
        self.seed = int(self.seed) & _MASK

    @overload
    def bits(self) -> int: ...
    @overload
    def bits(self, size: Size) -> NDArray[np.uint64]: ...
    def bits(self, size: Size | None = None) -> Any:
        """64 random bits, or an array of them."""
        if size is None:
            self.draws += 1
            z = (self.seed + self.draws * _GAMMA) & _MASK
            z = (z ^ z >> 30) * _FIRST & _MASK
            z = (z ^ z >> 27) * _SECOND & _MASK
            return z ^ z >> 31
        count, u64 = np.empty(size, np.bool_).size, np.uint64
        many = np.arange(self.draws + 1, self.draws + count + 1, dtype=u64) * u64(_GAMMA) + u64(self.seed)
        self.draws += count
        many = (many ^ many >> u64(30)) * u64(_FIRST)
        many = (many ^ many >> u64(27)) * u64(_SECOND)
        return (many ^ many >> u64(31)).reshape(size)

    @overload
    def integers(self, low: int, high: int) -> int: ...
    @overload
    def integers(self, low: int, high: int, size: Size) -> NDArray[np.int64]: ...
    def integers(self, low: int, high: int, size: Size | None = None) -> Any:
        """From `low` up to, but without, `high`. One draw each; the bias is under (high - low) / 2**64."""
        low, high = _whole(low, "low"), _whole(high, "high")
        if not -(2**63) <= low < high <= 2**63 or high - low >= 2**63:
            raise ConfigError(f"integers needs low < high, both within 64 bits, not {low} and {high}")
        if size is None:
            return low + self.bits() % (high - low)
        return (self.bits(size) % np.uint64(high - low)).astype(np.int64) + low

    @overload
    def chance(self, times: float, out_of: int) -> bool: ...
    @overload
    def chance(self, times: ArrayLike, out_of: int, size: Size) -> NDArray[np.bool_]: ...
    def chance(self, times: Any, out_of: int, size: Size | None = None) -> Any:
        """`chance(1, 6)` is true one time in six, and `chance(0.25, 1)` one in four. One draw each.

        With `size`, `times` may be an array.
        """
        out_of, is_first_edition = _whole(out_of, "out_of"), edition.running.get() == 1
        if not 0 < out_of < 2**63:
            raise ConfigError(f"chance needs an out_of above 0 and within 64 bits, not {out_of}")
        if type(times) is not int and not is_first_edition:
            odds = np.asarray(times)
            if odds.size > 1 and size is None:
                raise ConfigError(f"one draw would decide all {odds.size} chances; pass size={odds.shape}")
            if odds.dtype.kind not in "iub":
                return self._fractional_chance(odds, out_of, size)
        return (self.integers(0, out_of) if size is None else self.integers(0, out_of, size)) < times

    def _fractional_chance(self, odds: NDArray[Any], out_of: int, size: Size | None) -> Any:
        """The whole part decides as it does alone. On a tie, the draw's top bits are held against the fraction."""
        if odds.dtype.kind not in "fO" or np.isnan(odds := odds.astype(np.float64)).any():
            raise ConfigError(f"the odds of a chance are a number, not {odds!s:.60}")
        bits = np.uint64(self.bits()) if size is None else self.bits(size)
        hits = (bits >> np.uint64(32)) / 2.0**32 < odds - bits % np.uint64(out_of)
        return bool(hits) if size is None else hits

    def choice(self, items: Sequence[T]) -> T:
        if not len(items):
            raise ConfigError("there is nothing to choose from")
        return items[self.integers(0, len(items))]

    def permutation(self, count: int) -> NDArray[np.int64]:
        """The numbers below `count`, in a random order."""
        return np.argsort(self.bits(_whole(count, "count")), kind="stable").astype(np.int64)

    def shuffle(self, items: MutableSequence[Any] | NDArray[Any]) -> None:
        order = self.permutation(len(items))
        items[:] = items[order] if isinstance(items, np.ndarray) else [items[at] for at in order.tolist()]

    def fork(self) -> Random:
        """A source of its own for one part of the game, so that its draws do not shift the others'."""
        return Random(self.bits())


def _whole(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise FieldTypeError(f"{name} must be an int, not {value!r:.60}") from None
