"""A lockstep match is recorded as snapshots and commands, so playing it is running it again."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickwire import lockstep
from tickwire.errors import FieldError
from tickwire.lockstep import Desynced, Diverged, Lockstep, SnapshotError, Status, Step, Synced, Why
from tickwire.replay.converting import Converter
from tickwire.replay.format import ReplayError, Schema
from tickwire.schema import pack, unpack
from tickwire.session import Event, Guard


class Rerun:
    """`playback.service(Lockstep)`. It reads as a client's half does."""

    def __init__(
        self, rules: Lockstep, schema: Schema, path: Path, emit: Callable[[Event], None], guard: Guard
    ) -> None:
        self._rules, self._path, self._emit, self._guard = rules, path, emit, guard
        same = json.dumps(schema.commands) == json.dumps(rules.kind.describe())
        self._old_commands, self._converter = None if same else schema.commands, Converter(schema)
        self._run: lockstep.Stepper | None = None
        self.observers: list[Callable[[Step], object]] = []
        """Each is called after every tick that is played, and none that a seek skips."""
        self.verified_tick = 0
        self.fraction = 1.0
        """How far the present is from the last tick to this one."""
        self.diverged = False
        """Whether the state has stopped being the recorded one. The next checkpoint puts it right."""

    @property
    def state(self) -> Any:
        """None while no match is running."""
        return self._run.state if self._run else None

    @property
    def tick(self) -> int:
        return self._run.tick if self._run else 0

    @property
    def hash(self) -> int | None:
        return self._run.hash if self._run else None

    @property
    def status(self) -> Status:
        return Status.PLAYING if self._run else Status.NO_MATCH

    def restore(self, snapshot: bytes, steps: list[bytes]) -> None:
        why, self._run, self.diverged = Why.DESYNC if self.diverged else Why.JOINED, None, False
        if not snapshot:
            return
        try:
            self._run = lockstep.Stepper(self._rules, snapshot)
        except SnapshotError as error:
            raise ReplayError(f"the lockstep match in {self._path} cannot be played: {error}") from None
        self._emit(Synced(self._run.tick, why))
        self.verified_tick = self._run.tick
        for step in steps:
            self._advance(step)

    def step(self, data: bytes) -> None:
        if (step := self._advance(data)) is not None:
            for observer in list(self.observers):
                self._guard(observer, step)

    def _advance(self, data: bytes) -> Step | None:
        if self._run is None:
            raise ValueError("a lockstep tick comes before its snapshot")
        if self._old_commands is not None:
            tick, hash, orders = unpack(data)
            data = pack((tick, hash, [(player, new) for player, old in orders if (new := self._converted(old))]))
        try:
            step = self._run.advance(data)
            self.verified_tick = self.verified_tick if self.diverged else step.tick
            return step
        except Diverged as error:
            if not self.diverged:
                self._emit(Desynced(error.tick, error.tick, ()))
            self.diverged = True
        except SnapshotError:
            raise
        except Exception as error:  # The server went on after it too.
            self._guard.report(error, "step")
        return None

    def _converted(self, command: bytes) -> bytes | None:
        assert self._old_commands is not None
        try:
            return pack(self._converter.value(self._old_commands, unpack(command), self._rules.kind))
        except FieldError:
            return None
