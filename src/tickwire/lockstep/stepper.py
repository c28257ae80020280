"""Running a recorded match with no network."""

from __future__ import annotations

from typing import Any

import msgspec

from tickwire.errors import ProtocolError
from tickwire.lockstep import edition
from tickwire.lockstep.errors import Diverged, SnapshotError
from tickwire.lockstep.rules import rules_of
from tickwire.lockstep.run import Encoded, Run, Step
from tickwire.lockstep.snapshot import Snapshot

_decode_step = msgspec.msgpack.Decoder(tuple[int, int | None, list[Encoded]]).decode


class Stepper:
    """Starts from the bytes of the server's `snapshot()`. `game` is the game's class, or its `Lockstep`.

    A snapshot and the steps after it are a whole recording, which you can keep in a format of your own. A `Stepper`
    runs one with no network, and raises `Diverged` if `step` has changed since. A recording from an earlier tickwire
    runs by that version's rules, unless it relied on a `fixed` function that overflowed.

        server = game.service(Lockstep)
        snapshot, steps = server.snapshot(), []
        server.observers.append(lambda step: steps.append(step.data))
        ...  # The match runs.
        stepper = Stepper(Race, snapshot)
        for data in steps:
            stepper.advance(data)
    """

    def __init__(self, game: Any, snapshot: bytes) -> None:
        rules = rules_of(game)
        start = Snapshot.parse(snapshot, rules.classes)
        self._edition = start.edition
        with edition.run_by(self._edition):
            self._run = Run.restored(rules, start)
        self._run.reports_sharing = False  # The server that recorded it has said so, and played on.

    @property
    def state(self) -> Any:
        return self._run.state

    @property
    def tick(self) -> int:
        return self._run.tick

    @property
    def hash(self) -> int | None:
        return self._run.hash

    def advance(self, data: bytes | None = None) -> Step:
        """Run the next tick from its `Step.data`, or with no orders. After `Diverged` it has still advanced."""
        try:
            tick, recorded, orders = (self.tick + 1, None, []) if data is None else _decode_step(data)
            if tick != self.tick + 1:
                raise SnapshotError(f"the next tick is {self.tick + 1}, but this step is for tick {tick}")
            for _, command in orders:
                self._run.rules.decode(command)
        except (msgspec.DecodeError, ProtocolError) as error:
            raise SnapshotError(f"the step after tick {self.tick} is damaged, or of another game: {error}") from None
        with edition.run_by(self._edition):
            step = self._run.step(orders)
        if recorded is not None and step.hash not in (None, recorded):
            raise Diverged(f"tick {tick} did not come out as it was recorded; has step() changed since?", tick)
        return step
