"""A place in a replay file, and the state at that place."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Iterator

from tickwire.replay.decoder import Decoder, Frame
from tickwire.replay.file import ReplayFile
from tickwire.replay.format import BEAT, Checkpoint
from tickwire.world.clock import Beat


class Cursor:
    def __init__(self, file: ReplayFile) -> None:
        self.file = file
        with file.reading("in its header"):
            self.state = Decoder(file.header.schema)
        self.tick = file.first_tick - 1
        """The last one that `state` includes."""
        self.beat = Beat()
        self._next_block, self._has_state = file.first_tick, False
        self._frames: deque[tuple[int, list[bytes]]] = deque()

    def fork(self) -> Cursor:
        """Another cursor that goes on from the last frame, with the actors alone."""
        twin = copy.copy(self)
        twin.state, twin._frames = self.state.copy(), self._frames.copy()
        return twin

    def advance(self, tick: int) -> Iterator[Frame]:
        """Every frame up to `tick`. Each must be used before the next is taken, because they share their entities."""
        file = self.file
        while self._frames or self._next_block <= tick:
            if self._frames and self._frames[0][0] > tick:
                break
            with file.reading(self._frames[0][0] if self._frames else self._next_block):
                frame = self._read(self.state, *self._frames.popleft()) if self._frames else self._open_block()
            if frame is not None:
                yield frame
        self.tick = tick

    def _read(self, state: Decoder, tick: int, entries: list[bytes]) -> Frame:
        frame = state.read(tick, entries)
        for kind, body in frame.letters:
            if kind == BEAT:
                is_paused, world_tick, network_tick = body
                self.beat = Beat(bool(is_paused), int(world_tick), int(network_tick))
        return frame

    def _open_block(self) -> Frame | None:
        block = self.file.block(self._next_block)
        if block.checkpoint is None and not self._has_state:
            raise ValueError("a checkpoint is missing")
        self._has_state, self._next_block = True, block.last_tick + 1
        self._frames.extend(block.frames)
        if block.checkpoint is None:
            return None
        before, self.state = self.state, self._restore(block.checkpoint)
        frame = difference(before, self.state, block.first_tick)
        frame.is_checkpoint = True
        return frame

    def _restore(self, checkpoint: Checkpoint) -> Decoder:
        state, self.beat = Decoder(self.file.header.schema), Beat()
        self._read(state, 0, checkpoint.entries)
        for id, part, value in checkpoint.initial:
            entity = state.entities[id]
            if entity.shown >> part & 1:
                entity.values[part] = tuple(value) if state.sizes[entity.kind][part] > 0 else value
        return state

    def at(self, tick: int) -> Cursor:
        """A cursor at `tick`: this one if going on is the shortest way, and else a new one, from a checkpoint."""
        start, cursor = self.file.checkpoint_for(tick), self
        if not start <= self.tick <= tick:
            cursor = Cursor(self.file)
            cursor._next_block = start
        for _ in cursor.advance(tick):
            pass
        return cursor


def difference(old: Decoder, new: Decoder, tick: int) -> Frame:
    """What takes one state to another. At a checkpoint that is nearly always nothing."""
    frame = Frame(tick)
    frame.came = [player for player in new.players.items() if player[0] not in old.players]
    frame.left = [player for player in old.players.items() if player[0] not in new.players]
    frame.despawned = [entity for id, entity in old.entities.items() if id not in new.entities]
    frame.vanished = {entity.id for entity in frame.despawned}
    for id, entity in new.entities.items():
        if (before := old.entities.get(id)) is None:
            frame.spawned.append(entity)
        elif before.values != entity.values or before.shown != entity.shown:
            pairs = enumerate(zip(before.values, entity.values, strict=True))
            entity.changed = sum(1 << part for part, (a, b) in pairs if a != b) | before.shown ^ entity.shown
            frame.updated.append(entity)
    return frame
