"""Writes recorded actors as the messages that a client of today's game would be sent."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from typing import Any

from tickwire.replay.decoder import EDITED, Entity
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.wire import DESPAWN, SPAWN, TICK_BITS, UPDATE, WAITING_BYTES
from tickwire.schema import pack

UNFIT: Any = object()
"""What a converter returns for a value that the field cannot hold. The field then reads as its default."""
HEADER_BITS = 600
WORD_BITS = 70


class Plan:
    """How to fill one of the game's classes from a recorded one. The lists are by the game's parts."""

    def __init__(
        self, kind: int, sizes: list[int], sources: list[int], converters: list[Callable[[Any], Any] | None]
    ) -> None:
        self.kind, self.sizes, self.converters = kind, sizes, converters
        self.sources = sources
        """The recorded part, or -1."""
        self.most_bits = HEADER_BITS + WORD_BITS * (sum(sizes) + 2 * len(sizes))


class Staging:
    """It gives out slots of its own, since the file's change at each checkpoint and a client's must not."""

    def __init__(self, plans: list[Plan | None], class_bits: int) -> None:
        self.plans, self.class_bits = plans, class_bits
        self.slots: dict[int, int] = {}
        """By id."""
        self.free: list[int] = []
        self.writer = BitWriter()

    def begin(self, kind: int, tick: int) -> None:
        self.writer.reset()  # A damaged file may have broken off the last message.
        self.writer.put(kind, 8)
        self.writer.put_wide(tick, TICK_BITS)

    def spawns(self, entities: list[Entity], tick: int, shift: int) -> bytes:
        """`shift` is added to every tick."""
        writer = self.writer
        self.begin(SPAWN, tick + shift)
        last_id = 0
        for entity in entities:
            plan = self.plans[entity.kind]
            if plan is None:
                continue
            slot = heapq.heappop(self.free) if self.free else len(self.slots)
            self.slots[entity.id] = slot
            writer.reserve(plan.most_bits)
            writer.put_count(slot + 1)
            writer.put_word(entity.id, last_id)
            last_id = entity.id
            writer.put(plan.kind, self.class_bits + 1)
            self.write_record(entity, plan, -1, tick)
        return writer.take() + bytes(WAITING_BYTES)

    def updates(self, entities: list[Entity], whole: bool, tick: int, shift: int) -> bytes:
        by_slot = {}
        for entity in entities:
            if entity.id in self.slots:
                by_slot[self.slots[entity.id]] = entity
        writer = self.writer
        self.begin(UPDATE, tick + shift)
        last_slot = -1
        for slot in sorted(by_slot):
            entity = by_slot[slot]
            plan = self.plans[entity.kind]
            assert plan is not None
            writer.reserve(plan.most_bits)
            writer.put_count(slot - last_slot)
            last_slot = slot
            if self.class_bits:
                writer.put(1 | plan.kind << 1, self.class_bits + 1)
            self.write_record(entity, plan, -1 if whole else entity.changed, tick)
        return writer.take()

    def despawns(self, ids: list[int]) -> bytes:
        slots = []
        for id in ids:
            if id in self.slots:
                slots.append(self.slots.pop(id))
        writer = self.writer
        writer.reset()
        writer.reserve(128 * len(slots) + 8)
        writer.put(DESPAWN, 8)
        last_slot = -1
        for slot in sorted(slots):
            writer.put_count(slot - last_slot)
            last_slot = slot
            heapq.heappush(self.free, slot)
        return writer.take()

    def write_record(self, entity: Entity, plan: Plan, changed: int, tick: int) -> None:
        """Always in the form of a whole state, with the parts that are not in `changed` marked as kept."""
        writer = self.writer
        if not 0 <= entity.made_at <= tick:
            raise ValueError(f"the actor {entity.id} has a state from the future")
        writer.put(3, 2)
        writer.put_count(tick - entity.made_at + 1)
        for part in range(len(plan.sizes)):
            source = plan.sources[part]
            if source < 0 or not entity.shown >> source & 1:
                writer.put(0, 2)
            elif not changed >> source & 1:
                writer.put(2, 2)
            else:
                convert = plan.converters[part]
                self.write_part(plan, part, convert(entity.values[source]) if convert else entity.values[source])

    def write_part(self, plan: Plan, part: int, value: Any) -> None:
        writer, size = self.writer, plan.sizes[part]
        if value is UNFIT:
            writer.put(0, 2)
            return
        writer.put(1, 1)
        if size > 0:
            for word in range(size):
                writer.put_word(value[word], 0)
        else:
            writer.put_bytes(pack([[value]] if size == EDITED else value))
            writer.reserve(plan.most_bits)
