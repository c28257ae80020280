"""What a game supplies: a state that steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

SERVER = 0
"""The `player` of an order that the server gave."""


class Order(NamedTuple):
    """A command, and the id of the player who gave it."""

    player: int
    command: Any


class State:
    """Subclass it as a `@dataclass`. Its fields are all that is hashed and saved, so `step` may rely on no more.

    It may hold None, bool, int, float, str, bytes, lists, tuples, dicts, deques, enums, NumPy arrays and scalars,
    tickwire's vectors, `Random`, and those dataclasses, named tuples and `tw.Struct`s that its annotations name.
    Anything else raises a `StateError` with its path. A state over `Limits.reliable_to_client_bytes` raises
    `LimitError`.

    A snapshot would make two of a mutable object that is in two places, so `start` raises `StateError` with both paths.
    Tuples, frozen dataclasses, `tw.Struct`s and read-only arrays may be shared. If `step` shares an object, a
    `Simulation` raises. A real server logs it once, and every peer goes on with two copies.

    Put a large array that never changes over `bytes`, with `np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape)`.
    Nothing can write to it, so it is hashed once. An array that is only read-only can be unlocked, so it is hashed like
    any other. An array keeps its memory layout (transposed, cropped or reversed) in a snapshot, so `ravel` and
    `reshape` do the same on every peer.
    """

    def step(self, tick: int, orders: Sequence[Order]) -> None:
        """Advance by one tick. It runs on every peer, with the same orders in the same order. The first tick is 1."""
        raise NotImplementedError

    def check(self, player: int, command: Any) -> None:
        """Raise `Refused("why")` to turn down a player's command. It runs on the server alone: change nothing.

        Other commands may run before this one, so `step` must still cope with one that has become impossible.
        """

    def on_restore(self) -> None:
        """Rebuild caches from the fields. A state that comes from a snapshot gets this call instead of `__init__`."""
