"""What one bot of a load test does."""

from __future__ import annotations

import random
from collections.abc import Mapping
from typing import Any

from tickwire.client import Client
from tickwire.replication import Replication
from tickwire.schema import Input, Kind, Vec2, Vec3
from tickwire.schema.atoms import LiteralKind
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, VectorKind
from tickwire.session import Event

HOLD_S = 0.5
"""How long a random bot keeps its controls, on average."""
_WIDEST_RANGE = 1e6


class Bot:
    """Subclass it and override `update`. Left as it is, it joins and does nothing.

    Its `random` is its own seeded `random.Random`. A bot that calls `self.client.close()` in `update` leaves without a
    failure. One that raises leaves and counts as a failure, and the first traceback of each kind is logged.
    """

    client: Client
    """There from the first `on_event` or `update`."""

    def __init__(self, number: int, seed: int) -> None:
        self.number = number
        """From 0, across all processes."""
        self.random = random.Random(f"{seed}/{number}")

    def login(self) -> Mapping[str, Any]:
        """Keywords for this bot's `Client`, such as `name`, `token` and `match`. They win over the test's own.

        The others are `options`, `network`, `code` and `spectate`.
        """
        return {}

    def on_event(self, event: Event) -> None:
        """Each event of `client.update()`."""

    def update(self, dt: float) -> None:
        """Once a frame, from the join on, except while it is between two matches."""


class RandomBot(Bot):
    """Holds random controls for about half a second at a time. It needs to know nothing of the game."""

    def update(self, dt: float) -> None:
        if self.client.controls is None or self.random.random() < dt / HOLD_S:
            cls = self._input()
            if cls is not None:
                chosen = {field.name: self._value(field.kind) for field in cls.__kind__.fields}
                self.client.controls = cls(**{name: value for name, value in chosen.items() if value is not None})

    def _input(self) -> type[Input] | None:
        services = self.client.session.blueprint.services if self.client.session.blueprint else ()
        specs = [spec for s in services if isinstance(s, Replication) for spec in s.catalog.specs]
        return next((spec.controls for spec in specs if spec.controls and self.client.mine(spec.cls)), None)

    def _value(self, kind: Kind) -> Any:
        """None leaves a field at its default."""
        match kind:
            case BoolKind():
                return self.random.random() < 0.5
            case EnumKind():
                return self.random.choice(list(kind.cls))
            case LiteralKind():
                return self.random.choice(kind.values)
            case FloatKind(turn=turn) if turn:
                return self.random.uniform(-turn / 2, turn / 2)
            case IntKind() | FloatKind():
                low, high = kind.low, kind.high
                if high - low > _WIDEST_RANGE:
                    middle = min(max(0, low), high)
                    low, high = max(low, middle - 1), min(high, middle + 1)
                is_whole = isinstance(kind, IntKind)
                return self.random.randint(int(low), int(high)) if is_whole else self.random.uniform(low, high)
            case VectorKind() if kind.cls in (Vec2, Vec3):
                return [self._value(kind.component) for _ in range(kind.size)]
        return None
