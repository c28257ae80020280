"""Frames as flat records of plain data."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from tickwire.replay.cursor import Cursor, difference
from tickwire.replay.decoder import Decoder, Entity, Frame
from tickwire.replay.file import ReplayFile
from tickwire.replay.format import CALL, MESSAGE, OWNER_SHIFT, STEP
from tickwire.replay.values import plain, plain_fields, wire_of
from tickwire.schema import unpack


class Record(TypedDict):
    tick: int
    time_s: float
    event: Literal["map", "marker", "join", "spawn", "update", "call", "message", "command", "despawn", "leave"]
    name: str
    """Of the map, marker, player, class, message or command; for a call, `Class.method`."""
    id: int | None
    """Of the actor or player."""
    values: dict[str, Any]
    """Fields, arguments or settings. An update has only those that changed, and None for one that became hidden.

    References are ids, enums are names, and a dict whose keys are not text is a list of pairs.
    """


class Transcript:
    def __init__(self, file: ReplayFile) -> None:
        self._file, self._schema = file, file.header.schema
        self._known: dict[int, dict[str, Any]] = {}

    def records(
        self, cursor: Cursor, first: int, last: int, notes: list[tuple[int, str, str, dict[str, Any]]]
    ) -> Iterator[Record]:
        noted = [self._record(tick, event, name, None, values) for tick, event, name, values in notes]
        noted.sort(key=lambda record: record["tick"])
        return heapq.merge(noted, self._played(cursor, first, last), key=lambda record: record["tick"])

    def _played(self, cursor: Cursor, first: int, last: int) -> Iterator[Record]:
        if first > self._file.first_tick:
            cursor = cursor.at(first - 1)
            yield from self._told(difference(Decoder(self._schema), cursor.state, first), cursor.state)
        for frame in cursor.advance(last):
            yield from self._told(frame, cursor.state)

    def _told(self, frame: Frame, state: Decoder) -> list[Record]:
        with self._file.reading(frame.tick):
            return [self._record(frame.tick, *happening) for happening in self._happenings(frame, state)]

    def _record(self, tick: int, event: Any, name: str, id: int | None, values: dict[str, Any]) -> Record:
        return Record(
            tick=tick, time_s=round(self._file.time_of(tick), 6), event=event, name=name, id=id, values=values
        )

    def _happenings(self, frame: Frame, state: Decoder) -> Iterator[tuple[str, str, int | None, dict[str, Any]]]:
        actors = self._schema.actors
        for id, name in frame.came:
            yield "join", name, id, {}
        for entity in frame.spawned:
            self._known[entity.id] = self._values(entity, entity.shown)
            yield "spawn", actors[entity.kind].name, entity.id, dict(self._known[entity.id])
        for entity in frame.updated:
            known = self._known[entity.id]
            values = self._values(entity, entity.changed)
            if news := {name: value for name, value in values.items() if name not in known or known[name] != value}:
                known.update(news)
                yield "update", actors[entity.kind].name, entity.id, news
        for kind, body in frame.letters:
            if kind == MESSAGE:
                message = self._schema.messages[body[0]]
                yield "message", message["name"], None, plain(message, body[1])
            elif kind == CALL:
                entity = state.entities.get(body[0]) or {entity.id: entity for entity in frame.despawned}[body[0]]
                cls = actors[entity.kind]
                call = cls.calls[body[1]]
                yield "call", f"{cls.name}.{call.name}", entity.id, plain_fields(call.arguments, body[2])
            elif kind == STEP and self._schema.commands is not None:
                for player, command in unpack(body)[2]:
                    ((name, values),) = plain(self._schema.commands, unpack(command)).items()
                    yield "command", name, player, values
        for entity in frame.despawned:
            del self._known[entity.id]
            yield "despawn", actors[entity.kind].name, entity.id, {}
        for id, name in frame.left:
            yield "leave", name, id, {}

    def _values(self, entity: Entity, parts: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if parts & 1:
            link, parent = entity.values[0]
            # No field can have these names: `owner` is Actor's own, and the other has a dot.
            values = {"owner": link >> OWNER_SHIFT or None, "net.parent": parent or None}
        for part, field in enumerate(self._schema.actors[entity.kind].fields, 1):
            if parts >> part & 1:
                shown = entity.shown >> part & 1
                values[field.name] = plain(field.type, wire_of(field, entity.values[part])) if shown else None
        return values
