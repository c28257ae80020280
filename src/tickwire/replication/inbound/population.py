"""Actors coming to a client and leaving it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.events import Despawned, Spawned
from tickwire.replication.inbound.decoder import Decoder
from tickwire.replication.inbound.mirror import Mirror
from tickwire.replication.inbound.publisher import Publisher
from tickwire.replication.inbound.world import ClientWorld
from tickwire.replication.model.actor import Actor
from tickwire.replication.storage.accessors import attach, detach
from tickwire.replication.storage.table import Handle
from tickwire.replication.wire import TICK_BITS, WAITING_BYTES
from tickwire.session import Event


class Population:
    def __init__(self, world: ClientWorld, publisher: Publisher, emit: Callable[[Event], None]) -> None:
        self.world, self.publisher, self.emit = world, publisher, emit
        self.decoder = Decoder(publisher.mirrors, world._catalog.class_bits)
        self.classes = [spec.cls for spec in world._catalog.specs]
        self.known: dict[int, Actor] = {}
        """What the server says that the client holds. Prediction can add to the world, and take from it."""
        self.waiting = 0
        """How many relevant actors the server has yet to send."""

    def read_spawns(self, data: bytes) -> None:
        reader, end = self.decoder.reader, max(len(data) - WAITING_BYTES, 0)
        reader.start(data, end, len(data))
        self.waiting = reader.get(8 * WAITING_BYTES)
        reader.start(data, min(end, 1), end)
        tick = reader.get_wide(TICK_BITS)
        arrivals: list[tuple[Actor, Mirror, int, bool]] = []
        id = 0
        while not reader.at_end():
            slot = reader.get_count() - 1
            id = reader.get_word(id)
            arrivals.append(self.read_spawn(reader, slot, id, tick))
        # All of them exist before any is filled in, so that they can refer to each other.
        for actor, _, _, _ in arrivals:
            self.publisher.came_or_went(False, actor._id)
        for actor, mirror, _, _ in arrivals:
            self.publisher.publish(actor, mirror, True)
        for actor, mirror, pawn_id, was_predicted in arrivals:
            if pawn_id or mirror.shape.exact_word >= 0:
                self.world._foresight.on_spawn(actor, pawn_id)
            if not was_predicted:
                self.announce(actor)

    def read_spawn(self, reader: BitReader, slot: int, id: int, tick: int) -> tuple[Actor, Mirror, int, bool]:
        world = self.world
        self.decoder.claim(slot)
        if id <= 0 or id in self.known:
            raise ProtocolError(f"spawned the actor {id}, which is not new")
        kind = reader.get(self.decoder.class_bits)
        mirror, cls = self.decoder.mirror(kind), self.classes[kind]
        pawn_id = reader.get_count() if reader.get(1) else 0
        predicted = world._foresight.claim(cls, pawn_id, reader.get_count()) if pawn_id else None
        actor: Any = predicted
        if predicted is None:
            actor = Handle.__new__(cls)
            Handle.__init__(actor)
            actor._world = world
            mirror.table.add(actor)
        else:
            world._actors.pop(actor._id, None)
        actor._id = id
        self.known[id] = actor
        if actor._table is not None:
            world._enter(actor)
        mirror.admit(actor._place)
        self.decoder.open(slot, actor, kind, tick)
        mirror.read(reader, tick, actor._place)
        if not mirror.settle(tick) or not mirror.history.holds(actor._place):
            raise ProtocolError("spawned an actor without its whole state")
        return actor, mirror, pawn_id, predicted is not None

    def read_despawns(self, data: bytes) -> None:
        reader = BitReader(data, 1)  # Its own, since the game's code runs in between.
        slot = -1
        while not reader.at_end():
            slot += reader.get_count()
            mirror = self.decoder.mirror_at(slot)
            actor: Any = self.decoder.close(slot)
            del self.known[actor._id]
            self.publisher.forget(actor, mirror)
            self.publisher.came_or_went(False, actor._id)
            if mirror.shape.exact_word >= 0:
                self.world._foresight.on_despawn(actor)
            self.withdraw(actor)
            mirror.table.release(actor)

    def announce(self, actor: Actor) -> None:
        if type(actor).on_spawn is not Actor.on_spawn:
            self.world._guard(actor.on_spawn)
        self.emit(Spawned(actor))

    def present(self, actor: Actor) -> None:
        """Give a row to an actor that holds its own values: a predicted one, or one that was withdrawn."""
        attach(self.world._table_for(actor), actor, actor.__spec__.accessors)
        self.world._enter(actor)
        self.world._set_link(actor, actor._link, actor._parent_id)

    def withdraw(self, actor: Actor, quietly: bool = False) -> None:
        """Take an actor out of the world. It keeps its history."""
        if actor._table is not None:
            self.world._exit(actor)
            detach(actor._table, actor, actor.__spec__.accessors)
            if not quietly:
                self.bid_farewell(actor)

    def bid_farewell(self, actor: Actor) -> None:
        if type(actor).on_despawn is not Actor.on_despawn:
            self.world._guard(actor.on_despawn)
        self.emit(Despawned(actor))
