"""The spectator whose messages are recorded."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from tickwire.protocol.wire import Reader
from tickwire.replay.decoder import Decoder, despawned_slots
from tickwire.replay.format import DESPAWN, SPAWN, UPDATE, VANISH, Schema
from tickwire.replication import Outlet, wire
from tickwire.replication.server.half import ReplicationServer

ENTRY_BYTES = 60_000
_UPDATE, _STATE, _STREAM = bytes([UPDATE]), wire.STATE.name, wire.STREAM.name


class Tap(Outlet):
    """Nothing is lost or reordered on the way here, so the three channels become one list."""

    def __init__(self, replication: ReplicationServer, groups: Sequence[Hashable], schema: Schema) -> None:
        super().__init__(ENTRY_BYTES)
        self._replication, self.viewer = replication, replication.spectate(self, groups)
        self.entries: list[bytes] = []
        self.initial = InitialValues(schema)

    def write(self, channel: str, data: bytes) -> None:
        if channel == _STATE:
            data = _UPDATE + data
        elif channel != _STREAM:
            reader = Reader(data)
            reader.varint()
            data = data[reader.position :]
        self.entries.append(data)

    def add(self, kind: int, data: bytes) -> None:
        self.bytes_sent += len(data)
        self.entries.append(bytes([kind]) + data)

    def take_in(self, ticks: int) -> Iterator[None]:
        """Be sent the world in equal shares, one for each step."""
        for step in range(1, ticks):
            self.viewer.interest.widen(step / ticks)
            yield
        self.viewer.interest.widen(1.0)

    def take(self, predecessor: Tap | None = None) -> list[bytes]:
        """The entries since the last call. `predecessor` is the tap that this one is to replace."""
        entries, self.entries = self.entries, []
        self.initial.note(entries, predecessor.initial if predecessor else None)
        return entries

    def corrections(self) -> list[tuple[int, int, Any]]:
        """A checkpoint's `initial`. It leaves out a field that `set_when` or a group has made an ordinary one."""
        corrections: list[tuple[int, int, Any]] = []
        for id, values in self.initial.outdated.items():
            actor = self._replication.world.get(id)
            kept = 0 if actor is None else self.viewer.interest.kept_of(actor.__handle__.index)
            corrections += [(id, part, value) for part, value in values if kept >> part & 1]
        return corrections

    def close(self) -> None:
        self._replication.close_viewer(self.viewer)


class InitialValues:
    """Fields that are sent with the spawn alone. A new spectator is sent their present values instead."""

    def __init__(self, schema: Schema) -> None:
        self._parts = [[n for n, field in enumerate(cls.fields, 1) if field.initial] for cls in schema.actors]
        self._decoder = Decoder(schema) if any(self._parts) else None
        self._ids: dict[int, int] = {}
        """By slot."""
        self._values: dict[int, tuple[tuple[int, Any], ...]] = {}
        """By id: parts, and what the recording first had for them."""
        self.outdated: dict[int, tuple[tuple[int, Any], ...]] = {}
        """Those of them for which this spectator was sent something else."""

    def note(self, entries: list[bytes], earlier: InitialValues | None) -> None:
        """It takes over from `earlier` actor by actor, so that no tick has to deal with them all."""
        if self._decoder is None:
            return
        for entry in entries:
            for slot, entity in self._decoder.read_spawns(entry) if entry[0] == SPAWN else ():
                if parts := [part for part in self._parts[entity.kind] if entity.shown >> part & 1]:
                    sent = tuple((part, entity.values[part]) for part in parts)
                    first = earlier._values.pop(entity.id, sent) if earlier else sent
                    self._ids[slot], self._values[entity.id] = entity.id, first
                    if first != sent:
                        self.outdated[entity.id] = first
            for slot in despawned_slots(entry) if entry[0] in (DESPAWN, VANISH) else ():
                id = self._ids.pop(slot, 0)
                self._values.pop(id, None)
                self.outdated.pop(id, None)
