"""The recorded versions of some actors around the moment that is shown, for a service that draws them itself."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tickwire.replay.cursor import Cursor
from tickwire.replay.decoder import Entity
from tickwire.replay.file import ReplayFile
from tickwire.replay.format import TELEPORT_BITS, ReplayError
from tickwire.replay.lookahead import interval_of
from tickwire.replay.values import plain, wire_of


class Version(NamedTuple):
    tick: int
    """When the server made it."""
    teleports: int
    """It differs from that of the version before if the actor jumped."""
    interval: int
    values: list[Any]
    """As `plain` gives them."""


class Window:
    """It depends on the file alone, so it holds the same after a seek as after playing."""

    def __init__(self, file: ReplayFile, base: str, fields: Sequence[str], behind_s: float, ahead_s: float) -> None:
        """For the subclasses of `base`. It reaches `ahead_s` beyond the next version that is due."""
        self.versions: dict[int, deque[Version]] = {}
        """By actor id, oldest first. The first is the one that held `behind_s` ago."""
        self._file = file
        self._cursor: Cursor | None = None
        self._behind, self._ahead = (round(seconds * file.header.tick_rate) for seconds in (behind_s, ahead_s))
        self._longest_interval = 1
        self._parts = {}
        for kind, cls in enumerate(file.header.schema.actors):
            parts = {field.name: (part, field) for part, field in enumerate(cls.fields, 1)}
            if base in (cls.name, *cls.bases) and parts.keys() >= set(fields):
                self._parts[kind] = [parts[name] for name in fields]
        self._made: deque[tuple[int, int]] = deque()
        """The tick and the actor of each version, and of each despawn with its id negated, until it is forgotten."""

    def jump(self, tick: int) -> None:
        self.versions, self._made, self._cursor = {}, deque(), None
        for start in (max(tick - self._behind, self._file.first_tick), tick):
            with suppress(ReplayError):  # What lies just before a checkpoint may be damaged.
                cursor = Cursor(self._file).at(start)
                self._add(cursor.state.entities.values(), start)
                self._cursor = cursor
                break
        self.advance(tick)

    def advance(self, tick: int) -> None:
        while self._made and self._made[0][0] <= tick - self._behind:
            made_at, id = self._made.popleft()
            if id < 0:
                self.versions.pop(-id, None)
            elif versions := self.versions.get(id):
                while len(versions) > 1 and versions[1].tick <= made_at:
                    versions.popleft()
        try:
            while (cursor := self._cursor) is not None and cursor.tick < (end := self._end(tick)):
                for frame in cursor.advance(end):
                    self._add(frame.spawned + [entity for entity in frame.updated if entity.changed], frame.tick)
                    self._made += [(frame.tick, -entity.id) for entity in frame.despawned if entity.kind in self._parts]
        except ReplayError:  # Playing reports the damage when it gets there.
            self._cursor = None

    def _end(self, tick: int) -> int:
        return min(tick + self._longest_interval + self._ahead, self._file.last_tick)

    def _add(self, entities: Iterable[Entity], tick: int) -> None:
        with self._file.reading(tick):
            for entity in entities:
                parts = self._parts.get(entity.kind)
                if parts and all(entity.shown >> part & 1 for part, _ in parts):
                    values = [plain(field.type, wire_of(field, entity.values[part])) for part, field in parts]
                    version = Version(entity.made_at, entity.values[0][0] & TELEPORT_BITS, interval_of(entity), values)
                    self.versions.setdefault(entity.id, deque()).append(version)
                    self._made.append((tick, entity.id))
                    self._longest_interval = max(self._longest_interval, version.interval)
