"""One running copy of the simulation. The server, each client, playback and the checker all step through this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tickwire.lockstep import edition
from tickwire.lockstep.errors import SharingError
from tickwire.lockstep.history import History
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.sharing import explain_shared
from tickwire.lockstep.snapshot import Camera, Snapshot
from tickwire.lockstep.state import Order
from tickwire.schema import pack

Encoded = tuple[int, bytes]
"""An order: the player, and the command's bytes."""


@dataclass(frozen=True, repr=False)
class Step:
    """One tick that has run."""

    tick: int
    hash: int | None
    """Of the state after it. None on the ticks that `hash_every` leaves out."""
    _encoded: Sequence[Encoded]
    _rules: Rules

    @cached_property
    def orders(self) -> list[Order]:
        return [Order(player, self._rules.decode(data)) for player, data in self._encoded]

    @property
    def data(self) -> bytes:
        """All of it, for `Stepper.advance`."""
        return pack((self.tick, self.hash, self._encoded))

    def __repr__(self) -> str:
        return f"<Step {self.tick} with {len(self._encoded)} orders>"


def _unguarded(callback: Callable[..., Any], *arguments: Any) -> Any:
    return callback(*arguments)


class Run:
    def __init__(self, rules: Rules, state: Any, tick: int = 0, history_ticks: int = 0) -> None:
        self.rules, self.state, self.tick = rules, state, tick
        self.history = History(history_ticks, rules.history_bytes)
        self._camera = Camera(rules.classes)
        first = self.snapshot()
        if first.splits_objects:
            raise SharingError(explain_shared(state, rules.classes), tick)
        self.reports_sharing = True
        """Whether the next step that puts one object in two places is an error."""
        self.history.add(first)
        self.hash: int | None = first.hash

    @classmethod
    def restored(cls, rules: Rules, snapshot: Snapshot, history_ticks: int = 0) -> Run:
        run = cls(rules, snapshot.build(rules.classes), snapshot.tick, history_ticks)
        run.state.on_restore()
        return run

    def snapshot(self) -> Snapshot:
        return self._camera.take(self.state, self.tick)

    def step(self, encoded: Sequence[Encoded], guard: Callable[..., Any] = _unguarded) -> Step:
        """A `step` that raises under a guard still counts: if it raised on every peer, they still agree."""
        orders = [Order(player, self.rules.decode(data)) for player, data in encoded]
        self.tick += 1
        self.hash = None
        guard(self.state.step, self.tick, orders)
        if self.tick % self.rules.hash_every == 0 and (snapshot := guard(self.snapshot)) is not None:
            self.history.add(snapshot)
            self.hash = snapshot.hash
            if snapshot.splits_objects and edition.running.get() > 1:
                self._split(snapshot, guard)
        return Step(self.tick, self.hash, encoded, self.rules)

    def _split(self, snapshot: Snapshot, guard: Callable[..., Any]) -> None:
        """Where the error is only logged, every peer goes on as one that joined at this tick would, so all agree."""
        classes = self.rules.classes
        if self.reports_sharing:
            self.reports_sharing = False
            guard(_refuse_sharing, self.tick, explain_shared(self.state, classes, self._camera.edited))
        fresh = snapshot.build(classes)
        for name in classes.fields[classes.root]:
            object.__setattr__(self.state, name, getattr(fresh, name))
        guard(self.state.on_restore)


def _refuse_sharing(tick: int, why: str) -> None:
    raise SharingError(why, tick)
