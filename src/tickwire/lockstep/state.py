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
    """Subclass it as a `@dataclass`. Its fields are all that is hashed and saved, so `step` may rely on no more."""

    def step(self, tick: int, orders: Sequence[Order]) -> None:
        """Advance by one tick. It runs on every peer, with the same orders in the same order. The first tick is 1."""
        raise NotImplementedError

    def check(self, player: int, command: Any) -> None:
        """Raise `Refused("why")` to turn down a player's command. It runs on the server alone: change nothing.

        Other commands may run before this one, so `step` must still cope with one that has become impossible.
        """

    def on_restore(self) -> None:
        """Rebuild caches from the fields. A state that comes from a snapshot gets this call instead of `__init__`."""
