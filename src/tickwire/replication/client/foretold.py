"""Predicted ends, which a correction may take back."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import ref

from tickwire.replication.events import Despawned
from tickwire.world import Actor

ONE_END_S = 1.0
"""An actor that ends again so soon, after a correction has brought it back, has had its explosion."""


@dataclass
class UndrawnEnd:
    """One that the picture has yet to reach."""

    event: Despawned
    due: float
    is_taken_back: bool = False


class Impacts:
    """The predicted ends of which some handlers have been told."""

    def __init__(self, tick_rate: float) -> None:
        self._ticks = ONE_END_S * tick_rate
        self.until: dict[ref[Actor], float] = {}
        """Oldest first, and until which tick another end is no news."""

    def has(self, actor: Actor, tick: int) -> bool:
        return tick <= self.until.get(ref(actor), -1)

    def add(self, actor: Actor, tick: int) -> bool:
        """Return whether it is news."""
        while self.until and next(iter(self.until.values())) < tick:
            del self.until[next(iter(self.until))]
        if self.has(actor, tick):
            return False
        self.until[ref(actor)] = tick + self._ticks
        return True

    def discard(self, actor: Actor) -> None:
        self.until.pop(ref(actor), None)
