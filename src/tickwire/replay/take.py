"""One file being recorded: what a spectator is sent, cut into blocks.

A checkpoint is simply what a new spectator is sent in its first tick. From then on it takes the place of the old one,
so each stretch between checkpoints can be read alone.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

from tickwire.lockstep import Lockstep, StateError, Step
from tickwire.protocol.wire import Reader
from tickwire.replay.decoder import Decoder
from tickwire.replay.format import PLAYERS_CAME, SNAPSHOT, SPAWN, STEP, UPDATE, Block, Checkpoint, Schema
from tickwire.replay.writer import Row, Writer
from tickwire.replication import Outlet, Replication, wire
from tickwire.schema import unpack
from tickwire.session import ServerSession

BLOCK_S = 0.5
"""What a crash can cost, apart from the block that is on its way to the disk."""
ENTRY_BYTES = 60_000
_UPDATE, _STATE, _STREAM = bytes([UPDATE]), wire.STATE.name, wire.STREAM.name


class Tap(Outlet):
    """Nothing is lost or reordered on the way here, so the three channels become one list."""

    def __init__(self) -> None:
        super().__init__(ENTRY_BYTES)
        self.entries: list[bytes] = []
        self.news: list[bytes] = []
        """Those of `entries` that came on the stream."""

    def write(self, channel: str, data: bytes) -> None:
        if channel == _STATE:
            data = _UPDATE + data
        elif channel == _STREAM:
            self.news.append(data)
        else:
            reader = Reader(data)
            reader.varint()
            data = data[reader.position :]
        self.entries.append(data)

    def add(self, kind: int, data: bytes) -> None:
        self.bytes_sent += len(data)
        self.entries.append(bytes([kind]) + data)


class InitialValues:
    """Fields that are sent with the spawn alone. A new spectator would be sent their present values instead."""

    def __init__(self, schema: Schema) -> None:
        self._parts = [[n for n, field in enumerate(cls.fields, 1) if field.initial] for cls in schema.actors]
        self._decoder = Decoder(schema) if any(self._parts) else None
        self._by_id: dict[int, list[tuple[int, int, Any]]] = {}

    def note(self, entry: bytes) -> None:
        for _, entity in self._decoder.read_spawns(entry) if self._decoder else ():
            parts = [part for part in self._parts[entity.kind] if entity.shown >> part & 1]
            self._by_id[entity.id] = [(entity.id, part, entity.values[part]) for part in parts]

    def for_checkpoint(self, entries: list[bytes]) -> list[tuple[int, int, Any]]:
        if self._decoder is not None:
            alive = [e.id for entry in entries if entry[0] == SPAWN for _, e in self._decoder.read_spawns(entry)]
            self._by_id = {id: self._by_id[id] for id in alive if id in self._by_id}
        return [value for values in self._by_id.values() for value in values]


class Take:
    def __init__(
        self, session: ServerSession, writer: Writer, schema: Schema, checkpoint_s: float, groups: Sequence[Hashable]
    ) -> None:
        self.writer = writer
        self._replication, self._groups = session.service(Replication), groups
        self._block_ticks = max(math.floor(BLOCK_S / session.tick_s + 1e-9), 1)
        self._checkpoint_ticks = max(round(checkpoint_s / session.tick_s), 1)
        self._initial = InitialValues(schema)
        self._tap, self._next_tap = Tap(), Tap()
        self._viewer = self._replication.spectate(self._tap, groups)
        self._next_viewer: Any = None
        self._block: Block | None = None
        self._last_tick = self._checkpoint_tick = self._flushed_bytes = 0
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

    def capture(self, tick: int) -> None:
        # No game code runs between here and `send`, so the new spectator is sent state and no calls.
        if self._block is not None and tick - self._checkpoint_tick >= self._checkpoint_ticks:
            self._next_tap = Tap()
            self._next_viewer = self._replication.spectate(self._next_tap, self._groups)

    def send(self, tick: int) -> None:
        tap, block = self._tap, self._block
        if block is None:
            block = self._block = Block(tick, tick, Checkpoint([], []), [])
            self._checkpoint_tick = tick - 1
        block.last_tick = self._last_tick = tick
        if self._in_match and self._lockstep is not None and self._lockstep.state is None:
            self._take_snapshot()
        if tap.entries:
            block.frames.append((tick, tap.entries))
            tap.entries = []
        if tap.news:
            self._read_news()
        if self._notes:
            self._stamp_notes()
        if self._next_viewer is not None:
            self._flush(block)
            self._hand_over()
        elif tick - block.first_tick + 1 >= self._block_ticks:
            self._flush(block)

    def _read_news(self) -> None:
        for entry in self._tap.news:
            if entry[0] == SPAWN:
                self._initial.note(entry)
            elif entry[0] == PLAYERS_CAME:
                self._notes += [("players", id, name) for id, name in unpack(entry[1:])]
        self._tap.news = []

    def _stamp_notes(self) -> None:
        self._rows += [(table, (self._last_tick, name, data)) for table, name, data in self._notes]
        self._notes = []

    def _flush(self, block: Block) -> None:
        size_bytes, self._flushed_bytes = self._tap.bytes_sent - self._flushed_bytes, self._tap.bytes_sent
        self.writer.append(block if block.last_tick >= block.first_tick else None, self._rows, size_bytes)
        self._block, self._rows = Block(self._last_tick + 1, self._last_tick, None, []), []

    def _hand_over(self) -> None:
        assert self._block is not None
        self._replication.close_viewer(self._viewer)
        self._viewer, self._next_viewer, self._tap = self._next_viewer, None, self._next_tap
        if self._in_match:
            self._take_snapshot()
        entries, self._tap.entries, self._tap.news = self._tap.entries, [], []
        self._block.checkpoint = Checkpoint(entries, self._initial.for_checkpoint(entries))
        self._checkpoint_tick, self._flushed_bytes = self._last_tick, 0

    def finish(self) -> None:
        """Not between `capture` and `send`."""
        self._replication.close_viewer(self._viewer)
        if self._lockstep is not None:
            self._lockstep.observers.remove(self._on_step)
        if self._block is not None:
            self._stamp_notes()
            self._flush(self._block)
        self.writer.finish()
