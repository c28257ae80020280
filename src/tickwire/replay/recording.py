"""One file being recorded: what a spectator is sent, cut into blocks.

A checkpoint is what a new spectator has been sent by the time that it holds the whole world. It then takes the place of
the old one, so each stretch between checkpoints can be read alone. It joins some ticks early and is sent a share of
the actors in each, because sending a large world at once would stall the tick.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from tickwire.lockstep import Lockstep, StateError, Step
from tickwire.replay.format import CALL, MESSAGE, PLAYERS_CAME, SNAPSHOT, STEP, Block, Checkpoint, Schema
from tickwire.replay.tap import Tap
from tickwire.replay.writer import Row, Writer
from tickwire.replication import Replication
from tickwire.schema import unpack
from tickwire.session import ServerSession

BLOCK_S = 0.5
"""What a crash can cost, apart from the block that is on its way to the disk."""
MAX_LEAD_TICKS = 32
"""How early the new spectator joins. The actors that it already holds are recorded twice meanwhile."""


class Recording:
    def __init__(
        self, session: ServerSession, writer: Writer, schema: Schema, checkpoint_s: float, groups: Sequence[Hashable]
    ) -> None:
        self.writer, self._may_have_slept = writer, bool(session.code)
        self._block_ticks = max(math.floor(BLOCK_S / session.tick_s + 1e-9), 1)
        self._checkpoint_ticks = max(round(checkpoint_s / session.tick_s), 1)
        self._lead_ticks = min(math.ceil(self._checkpoint_ticks / 2), MAX_LEAD_TICKS)
        self._new_tap = partial(Tap, session.service(Replication), groups, schema)
        self._tap = self._new_tap()
        self._next_tap: Tap | None = None
        self._gathered: list[bytes] = []
        """The next checkpoint, so far."""
        self._block: Block | None = None
        self._last_tick = self._due_tick = self._flushed_bytes = 0
        self._notes: list[tuple[str, Any, Any]] = []
        self._rows: list[Row] = []
        self._lockstep = session.service(Lockstep) if schema.commands else None
        self._in_match = False
        if self._lockstep is not None:
            self._lockstep.observers.append(self._on_step)
            self._take_snapshot()

    def _on_step(self, step: Step) -> None:
        if step.tick:
            self._tap.add(STEP, step.data)
        else:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        """An empty one says that no match is running."""
        assert self._lockstep is not None
        self._in_match = self._lockstep.state is not None
        try:
            self._tap.add(SNAPSHOT, self._lockstep.snapshot() if self._in_match else b"")
        except StateError as error:
            self.writer.fail(str(error))

    def note(self, table: str, name: Any, data: Any) -> None:
        """A row for the tick that is running, or else for the next."""
        self._notes.append((table, name, data))

    @property
    def is_flushed(self) -> bool:
        """Whether all that has happened is on its way to the disk."""
        block = self._block
        is_empty = block is not None and not block.frames and block.checkpoint is None
        return is_empty and self._next_tap is None and not (self._notes or self._rows or self._tap.entries)

    def capture(self, tick: int) -> None:
        if self._may_have_slept and tick > self._last_tick + 1 and self._block is not None and self._next_tap is None:
            self._due_tick = max(self._due_tick, tick + self._lead_ticks - 1)  # An overdue one is spread out too.
        ticks_left = max(self._due_tick - tick, 0)
        if self._block is not None and self._next_tap is None and ticks_left < self._lead_ticks:
            self._next_tap = self._new_tap()
            self.writer.background.spread(self._next_tap.take_in(ticks_left + 1))
        self.writer.background.advance()

    def send(self, tick: int) -> None:
        block = self._block
        if block is None:
            block = self._block = Block(tick, tick, Checkpoint([], []), [])
            self._due_tick = tick - 1 + self._checkpoint_ticks
        block.last_tick = self._last_tick = tick
        if self._in_match and self._lockstep is not None and self._lockstep.state is None:
            self._take_snapshot()
        if entries := self._tap.take():
            block.frames.append((tick, entries))
        for entry in entries:
            if entry[0] == PLAYERS_CAME:
                self._notes += [("players", id, name) for id, name in unpack(entry[1:])]
        if self._notes:
            self._stamp_notes()
        if self._next_tap is not None:
            self._gathered += [entry for entry in self._next_tap.take(self._tap) if entry[0] not in (CALL, MESSAGE)]
        if self._next_tap is not None and not self.writer.background.has_steps:
            self._flush(block)
            self._hand_over(self._next_tap)
        elif tick - block.first_tick + 1 >= self._block_ticks:
            self._flush(block)

    def _stamp_notes(self) -> None:
        self._rows += [(table, (self._last_tick, name, data)) for table, name, data in self._notes]
        self._notes = []

    def _flush(self, block: Block) -> None:
        size_bytes, self._flushed_bytes = self._tap.bytes_sent - self._flushed_bytes, self._tap.bytes_sent
        self.writer.append(block if block.last_tick >= block.first_tick else None, self._rows, size_bytes)
        self._block, self._rows = Block(self._last_tick + 1, self._last_tick, None, []), []

    def _hand_over(self, tap: Tap) -> None:
        assert self._block is not None
        self._tap.close()
        self._tap, self._next_tap = tap, None
        if self._in_match:
            self._take_snapshot()
        self._block.checkpoint, self._gathered = Checkpoint(self._gathered + tap.take(), tap.corrections()), []
        self._due_tick, self._flushed_bytes = self._last_tick + self._checkpoint_ticks, 0

    def finish(self) -> None:
        """Not between `capture` and `send`."""
        self._tap.close()
        if self._next_tap is not None:
            self._next_tap.close()
        if self._lockstep is not None:
            self._lockstep.observers.remove(self._on_step)
        if self._block is not None:
            self._stamp_notes()
            self._flush(self._block)
        self.writer.finish()
