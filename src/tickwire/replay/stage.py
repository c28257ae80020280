"""Puts frames into an ordinary client world."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

from tickwire.calls import wire as letters
from tickwire.limits import Limits
from tickwire.lockstep import Lockstep
from tickwire.prediction.picture import Picture
from tickwire.prediction.smoothing import Smoothing
from tickwire.replay.cursor import Cursor
from tickwire.replay.decoder import Decoder, Frame
from tickwire.replay.describing import catalog_of, service_of
from tickwire.replay.file import ReplayFile
from tickwire.replay.format import CALL, MESSAGE, SNAPSHOT, STEP
from tickwire.replay.lookahead import Lookahead
from tickwire.replay.mapping import Mapping
from tickwire.replay.rerun import Rerun
from tickwire.replay.staging import Staging
from tickwire.replay.window import Window
from tickwire.replication import Replica, wire
from tickwire.replication.wire import date_of
from tickwire.schema import pack
from tickwire.session import Blueprint, Event, Guard
from tickwire.world import Actor, PredictionHooks


class Stage(PredictionHooks):
    def __init__(self, file: ReplayFile, blueprint: Blueprint, emit: Callable[[Event], None], guard: Guard) -> None:
        schema, rules = file.header.schema, service_of(blueprint, Lockstep)
        catalog = copy.copy(catalog_of(blueprint))
        self.tick_rate = catalog.tick_rate = file.header.tick_rate  # The world's ticks are the file's.
        self._file, self.mapping = file, Mapping(schema, blueprint)
        self.rerun = Rerun(rules, schema, file.path, emit, guard) if rules else None
        self.replica = Replica(catalog, emit, guard)
        self.store, self.world = self.replica.store, self.replica.world
        self.store.prediction, self.store.access.limits = self, Limits(collection_items=schema.max_items)
        self._staging = Staging(self.mapping.plans, catalog.class_bits)
        self.smoothing = Smoothing(self.store, 0.0, 0.0)
        self.picture = Picture(self.store, self.smoothing, self.replica.calls.catch_up, patience=0.0)
        self.store.picture = self.picture  # type: ignore[assignment]
        self._lookahead = Lookahead(self.store, self.mapping)
        self.smoothing.samplers = self._lookahead.samplers
        self._shift = 0
        """A replica's ticks must never go back, so they are the file's plus all that was ever rewound."""
        self._map_tick = 0
        """The frame of a tick is shown just before the picture gets there. That of a new map cuts to it."""

    def look_at(self, tick: float) -> None:
        """Call it before showing a frame too, with a tick that is past the one before."""
        tick = max(tick, self._map_tick)
        self.picture.now = self.smoothing.view_tick = tick + self._shift
        self._lookahead.look_at(tick, self._shift)
        if self.rerun is not None:
            self.rerun.fraction = tick % 1 or 1.0

    def run_timers_before(self, tick: int) -> None:
        """Quiet ticks have no frames."""
        store = self.store
        while not store.is_paused and (due := store.timers.next_tick()) is not None and due < store.beat.tick_at(tick):
            store.tick += due - store.world_tick
            self.look_at(store.tick)
            store.run_timers()

    def window(self, cls: type[Actor], fields: Sequence[str], behind_s: float, ahead_s: float) -> Window:
        return Window(self._file, cls.__name__, fields, behind_s, ahead_s)

    def show(self, frame: Frame, cursor: Cursor, is_new_map: bool) -> None:
        """`cursor` has just given the frame."""
        self.store.tick, state = frame.tick, cursor.state
        if is_new_map:
            self._map_tick = frame.tick
            self.look_at(frame.tick)
        if frame.is_checkpoint and self.rerun is not None and self.rerun.diverged:
            self.rerun.restore(state.snapshot, state.steps)
        self._feed(date_of(frame.tick + self._shift))
        self._arrive(frame, whole=False)
        self._lookahead.watch(frame.spawned + [entity for entity in frame.updated if entity.changed & 1], cursor)
        for kind, body in frame.letters:
            self._post(kind, body, frame, state)
        gone = [entity.id for entity in frame.despawned]
        self._depart(gone, set(gone) if is_new_map else frame.vanished, [id for id, _ in frame.left])

    def jump(self, cursor: Cursor) -> None:
        """Change the world into the cursor's state, in one step. Actors that are in both stay the same objects."""
        state, tick = cursor.state, cursor.tick
        store, staged, frame = self.store, self._staging.slots, Frame(tick)
        self._shift, self._map_tick = self._shift + max(store.tick - tick, 0), 0
        store.timers.shift(cursor.beat.tick_at(tick) - store.world_tick)
        store.tick, store.beat, store.replaying = tick, cursor.beat, True
        try:
            self.picture.run(math.inf)
            gone = [id for id in staged if id not in state.entities]
            self._depart(gone, set(gone), [id for id in store.players if id not in state.players])
            self._lookahead.forget()
            self.smoothing.view_tick = tick + self._shift
            for actor in store.actors.values():  # Or they would be drawn gliding from where they were.
                store.table_for(actor).history.clear(actor.__handle__.place)
            frame.came = list(state.players.items())
            frame.restated = [(id, name, id not in state.away) for id, name in state.players.items()]
            for id, entity in state.entities.items():
                (frame.updated if id in staged else frame.spawned).append(entity)
            self._arrive(frame, whole=True)
            self.replica.apply()
            self._lookahead.watch(state.entities.values(), cursor)
            self.picture.run(math.inf)
            for id in state.players:  # Oldest first again.
                store.players[id] = store.players.pop(id)
            if self.rerun is not None:
                self.rerun.restore(state.snapshot, state.steps)
        finally:
            store.replaying = False

    def _arrive(self, frame: Frame, whole: bool) -> None:
        if frame.came:
            self._feed(bytes([wire.PLAYERS_CAME]) + pack(frame.came))
        if frame.restated:
            self._feed(bytes([wire.PLAYERS_STATUS]) + pack(frame.restated))
        if frame.spawned:
            self._feed(self._staging.spawns(frame.spawned, frame.tick, self._shift))
        if frame.updated and self._staging.slots:
            # A checkpoint holds the tick before its block. With its block's, it would say that its actors stood still.
            tick = frame.tick - 1 if frame.is_checkpoint else frame.tick
            self._feed(self._staging.updates(frame.updated, whole, tick, self._shift))

    def _post(self, kind: int, body: Any, frame: Frame, state: Decoder) -> None:
        if kind == MESSAGE and (message := self.mapping.message(*body)):
            self._feed(bytes([letters.MESSAGE]) + pack(message))
        elif kind == CALL and body[0] in self._staging.slots:
            id, number, arguments = body
            entity = state.entities.get(id) or {entity.id: entity for entity in frame.despawned}[id]
            if call := self.mapping.call(entity.kind, number, arguments):
                self._feed(bytes([letters.CALL]) + pack((id, *call)))
        elif kind == SNAPSHOT and self.rerun is not None:
            self.rerun.restore(body, [])
        elif kind == STEP and self.rerun is not None:
            self.rerun.step(body)

    def _depart(self, actors: list[int], vanished: set[int], players: list[int]) -> None:
        for kind, ids in (wire.VANISH, list(vanished)), (wire.DESPAWN, [id for id in actors if id not in vanished]):
            if ids:
                self._feed(bytes([kind]) + self._staging.despawns(ids)[1:])
        if players:
            self._feed(bytes([wire.PLAYERS_LEFT]) + pack(players))
        self.replica.apply()
        self.replica.publisher.flush_held()  # For the fields that a service draws.

    def _feed(self, message: bytes) -> None:
        self.replica.receive(wire.STREAM.name, message)
