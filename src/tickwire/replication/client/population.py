"""Actors coming to a client and leaving it."""

from __future__ import annotations

from functools import partial
from typing import Any

from tickwire import native
from tickwire.calls import RpcReceiver
from tickwire.errors import ProtocolError
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.client.decoder import Decoder
from tickwire.replication.client.foretold import Impacts, UndrawnEnd
from tickwire.replication.client.mirror import Mirror
from tickwire.replication.client.publisher import Publisher
from tickwire.replication.events import Despawned, Spawned
from tickwire.replication.wire import TICK_BITS, WAITING_BYTES
from tickwire.world import Actor, ClientStore, Origin
from tickwire.world.rows import create, withdraw

new_object = object.__new__
plain_on_spawn, plain_on_despawn = Actor.on_spawn, Actor.on_despawn


class Population:
    def __init__(self, store: ClientStore, publisher: Publisher, known: dict[int, Actor], calls: RpcReceiver) -> None:
        self.store, self.publisher, self.calls = store, publisher, calls
        self.emit, self.drawn_handlers = calls.emit, calls.drawn_handlers
        self.decoder = Decoder(publisher.mirrors, store.catalog.class_bits)
        self.specs = store.catalog.specs
        self.known = known
        """What the server says that the client holds. Prediction can add to the world, and take from it."""
        self.waiting = 0
        """How many relevant actors the server has yet to send."""
        self.impacts, self.drawn_impacts = Impacts(store.catalog.tick_rate), Impacts(store.catalog.tick_rate)
        self.undrawn: dict[Actor, UndrawnEnd] = {}

    def read_spawns(self, data: bytes) -> None:
        reader, end = self.decoder.reader, max(len(data) - WAITING_BYTES, 0)
        reader.start(data, end, len(data))
        self.waiting = reader.get(8 * WAITING_BYTES)
        reader.start(data, min(end, 1), end)
        tick = reader.get_wide(TICK_BITS)
        arrivals: list[tuple[Actor, Mirror, bool]] = []
        id = 0
        while not reader.at_end():
            slot = reader.get_count() - 1
            id = reader.get_word(id)
            arrivals.append(self.read_spawn(reader, slot, id, tick))
        # All of them exist before any is filled in, so that they can refer to each other.
        for actor, _, _ in arrivals:
            self.publisher.came_or_went(False, actor.__handle__.id)
        for actor, mirror, _ in arrivals:
            self.publisher.publish(actor, mirror, True)
        arrive = self.store.picture.arrive
        for actor, mirror, was_predicted in arrivals:
            if was_predicted or mirror.shape.exact_word >= 0:
                self.store.prediction.on_spawn(actor)
            if not was_predicted:
                arrive(actor.__handle__)
                self.announce(actor)

    def read_spawn(self, reader: BitReader, slot: int, id: int, tick: int) -> tuple[Actor, Mirror, bool]:
        store = self.store
        self.decoder.claim(slot)
        if id <= 0 or id in self.known:
            raise ProtocolError(f"spawned the actor {id}, which is not new")
        kind = reader.get(self.decoder.class_bits)
        mirror, spec = self.decoder.mirror(kind), self.specs[kind]
        predicted = None
        if reader.get(1):
            origin = Origin(reader.get_count(), tick + 1 - reader.get_count(), reader.get_count() - 1)
            predicted = store.prediction.claim(spec.cls, origin)
        actor: Any = predicted
        if predicted is None:
            actor = create(store, mirror.table, spec, id)
        else:
            store.rename(predicted, id)
        self.known[id] = actor
        place = actor.__handle__.place
        mirror.admit(place)
        self.decoder.open(slot, actor, place, kind, tick)
        mirror.read(reader, tick, place)
        if not mirror.settle(tick) or not mirror.history.holds(place):
            raise ProtocolError("spawned an actor without its whole state")
        return actor, mirror, predicted is not None

    def read_despawns(self, data: bytes, ended: bool) -> None:
        reader = BitReader(data, 1)  # Its own, since the game's code runs in between.
        slot = -1
        while not reader.at_end():
            slot += reader.get_count()
            self.despawn(slot, ended)

    def expect_despawns(self, data: bytes) -> None:
        """The echo of a message that is still to come on the stream."""
        reader, actors = BitReader(data, 1), self.decoder.actors
        slot = -1
        while not reader.at_end():
            slot += reader.get_count()
            if slot < len(actors) and actors[slot] is not None:
                self.store.picture.expect_end(actors[slot].__handle__, self.store.message_tick)

    def clear(self) -> None:
        for slot, actor in enumerate(self.decoder.actors):
            if actor is not None:
                self.despawn(slot, False)
        self.waiting = 0
        self.impacts.until.clear()
        self.drawn_impacts.until.clear()
        self.undrawn.clear()

    def despawn(self, slot: int, ended: bool) -> None:
        mirror = self.decoder.mirror_at(slot)
        actor: Any = self.decoder.close(slot)
        handle = actor.__handle__
        del self.known[handle.id]
        store, was_there = self.store, handle.table is not None
        tick = 0 if handle.seed else store.message_tick  # What is predicted is drawn past that tick already.
        if mirror.shape.exact_word >= 0:
            store.prediction.on_despawn(actor, ended)
        self.publisher.forget(actor, mirror)
        self.publisher.came_or_went(False, handle.id)
        withdraw(store, actor)
        store.picture.depart(handle, mirror.table, tick)
        if was_there:
            self.bid_farewell(actor, ended)

    def announce(self, actor: Actor) -> None:
        if type(actor).on_spawn is not plain_on_spawn:
            self.store.call.aside(self.store.guard, actor.on_spawn)
        event = self.about(Spawned, actor)
        self.emit(event)
        if not (self.undrawn and self.take_back(actor)) and self.drawn_handlers:
            self.calls.await_picture(event)

    def take_back(self, actor: Actor) -> bool:
        """Whether it is back before its picture has ended, so that the drawn handlers need hear of neither."""
        end = self.undrawn.pop(actor, None)
        if end is None or end.due != actor.__handle__.drawn_at:
            return False
        end.is_taken_back = True
        if end.event.ended:
            self.drawn_impacts.discard(actor)
        return True

    def foretell_farewell(self, actor: Actor, ended: bool) -> None:
        """For a despawn that a correction may take back."""
        self.call_on_despawn(actor)
        self.emit(self.despawned(actor, ended and self.impacts.add(actor, self.store.tick)))
        event = self.despawned(actor, ended and self.drawn_impacts.add(actor, self.store.tick))
        end = self.undrawn[actor] = UndrawnEnd(event, actor.__handle__.drawn_at)
        self.store.picture.when_drawn(actor.__handle__, 0, partial(self.draw_farewell, end))

    def draw_farewell(self, end: UndrawnEnd) -> None:
        if self.undrawn.get(end.event.actor) is end:
            del self.undrawn[end.event.actor]
        if not end.is_taken_back:
            self.calls.run_drawn(end.event)

    def bid_farewell(self, actor: Actor, ended: bool) -> None:
        self.call_on_despawn(actor)
        event = self.despawned(actor, ended and not self.has_had(self.impacts, actor))
        self.emit(event)
        if self.drawn_handlers:
            is_news = ended and not self.has_had(self.drawn_impacts, actor)
            self.calls.await_picture(event if is_news == event.ended else self.despawned(actor, is_news))

    def has_had(self, impacts: Impacts, actor: Actor) -> bool:
        return bool(impacts.until) and impacts.has(actor, self.store.tick)

    def call_on_despawn(self, actor: Actor) -> None:
        if type(actor).on_despawn is not plain_on_despawn:
            self.store.call.aside(self.store.guard, actor.on_despawn)

    def despawned(self, actor: Actor, ended: bool) -> Any:
        event = self.about(Despawned, actor)
        if not ended:
            native.set_attribute(event, "ended", False)
        return event

    def about(self, cls: Any, actor: Actor) -> Any:
        """An event. A frozen dataclass's own constructor takes as long as the rest of a spawn."""
        event = new_object(cls)
        native.set_attribute(event, "actor", actor)
        return event
