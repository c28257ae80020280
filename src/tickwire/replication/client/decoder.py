# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Finds the actor that each record of an update is for."""

from __future__ import annotations

from typing import Any

from tickwire.errors import ProtocolError
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.client.mirror import Mirror
from tickwire.replication.wire import AT, AT_BYTES, BY_ID, TICK_BITS
from tickwire.world.storage.arrays import grown, zeros


class Decoder:
    def __init__(self, mirrors: list[Mirror], class_bits: int) -> None:
        self.mirrors, self.class_bits = mirrors, class_bits
        self.actors: list[Any] = []
        """By slot, as are the arrays."""
        self.kinds, self.places, self.spawned_at = zeros(0, "i"), zeros(0, "i"), zeros(0, "q")
        self.capacity = 0
        self.slots: dict[int, int] = {}
        """By id."""
        self.reader = BitReader(b"", 0)
        self.tick = -1
        """Of the update read last."""

    def mirror(self, kind: int) -> Mirror:
        if kind >= len(self.mirrors):
            raise ProtocolError(f"sent an actor of class {kind}, which does not exist")
        return self.mirrors[kind]

    def claim(self, slot: int) -> None:
        if slot > len(self.actors) or (slot < len(self.actors) and self.actors[slot] is not None):
            raise ProtocolError(f"spawned into slot {slot}, which is not free")

    def open(self, slot: int, actor: Any, place: int, kind: int, tick: int) -> None:
        if slot == self.capacity:
            self.capacity = max(2 * self.capacity, 32)
            self.kinds, self.places = grown(self.kinds, self.capacity), grown(self.places, self.capacity)
            self.spawned_at = grown(self.spawned_at, self.capacity)
        if slot == len(self.actors):
            self.actors.append(None)
        self.actors[slot], self.slots[actor.__handle__.id] = actor, slot
        self.kinds[slot], self.places[slot], self.spawned_at[slot] = kind, place, tick

    def mirror_at(self, slot: int) -> Mirror:
        if slot >= len(self.actors) or self.actors[slot] is None:
            raise ProtocolError(f"despawned slot {slot}, which is empty")
        return self.mirrors[self.kinds[slot]]

    def close(self, slot: int) -> Any:
        actor, self.actors[slot], self.kinds[slot] = self.actors[slot], None, -1
        del self.slots[actor.__handle__.id]
        return actor

    def undated(self, data: bytes, newest_tick: int, own_tick: int) -> tuple[int, bytes]:
        """A message's tick, which is 0 unless it says, and the rest of it. Only the low bits travel."""
        if not data or data[0] != AT:
            return 0, data
        if len(data) <= AT_BYTES:
            raise ProtocolError("sent a malformed tick")
        near, span, low_bits = max(newest_tick, own_tick), 1 << 8 * AT_BYTES, 0
        for position in range(AT_BYTES, 0, -1):
            low_bits = low_bits << 8 | data[position]
        return near + (low_bits - near + span // 2 & span - 1) - span // 2, data[1 + AT_BYTES :]

    def read(self, data: bytes, position: int) -> bool:
        """Store every record of an update. False if any could not be, so that the update must not be acknowledged."""
        reader = self.reader
        reader.start(data, position, len(data))
        heading = reader.get_wide(TICK_BITS)
        tick = self.tick = heading & ~BY_ID
        number, kind = -1, 0
        mirror = self.mirror(kind)
        stored, unsettled = True, []
        try:
            while not reader.at_end():
                number += reader.get_count()
                slot = self.slots.get(number, -1) if heading & BY_ID else number
                if self.class_bits and reader.get(1):
                    kind = reader.get(self.class_bits)
                    mirror = self.mirror(kind)
                # The record may have overtaken its actor's spawn, or be left from the slot's last holder.
                known = 0 <= slot < len(self.actors) and self.kinds[slot] == kind and self.spawned_at[slot] <= tick
                if known and not mirror.batch.count:
                    unsettled.append(mirror)
                stored &= mirror.read(reader, tick, self.places[slot] if known else -1)
            for mirror in unsettled:
                stored &= mirror.settle(tick)
        finally:
            for mirror in unsettled:
                mirror.batch.count = 0
        return stored
