"""`Replay`: what a file says about its match, and its contents as plain data. It needs none of the game's code."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from tickwire.errors import ConfigError
from tickwire.replay.cursor import Cursor
from tickwire.replay.file import ReplayFile
from tickwire.replay.naming import checked_path
from tickwire.replay.records import Record, Transcript
from tickwire.schema import unpack
from tickwire.session import Event


@dataclass(frozen=True)
class Marker(Event):
    """A moment that the game marked. Playback gives it as an event when it passes."""

    tick: int
    time_s: float
    name: str
    data: Any


@dataclass(frozen=True)
class MapChange:
    tick: int
    time_s: float
    name: str
    settings: dict[str, Any]


class Replay:
    """Times count from the first recorded tick. Ticks are the server's own.

    It needs none of the game's code. It also has the recording's `markers`, `players`, `maps` and `metadata`. A file
    that is still being recorded can be opened, and is seen as it was at that moment.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        file = self._file = ReplayFile(checked_path(path))
        header = file.header
        self.path, self.format_version = file.path, file.version
        self.game, self.tick_rate, self.metadata = header.game, header.tick_rate, header.metadata
        self.recorded_at = header.recorded_at
        """In ISO 8601, UTC. None for a match on virtual time."""
        self.first_tick, self.last_tick = file.first_tick, file.last_tick
        self.duration_s = file.time_of(file.last_tick)
        self.complete = file.complete
        """False if it was cut short, or is still being recorded."""
        try:
            self._read_tables()
        except BaseException:
            file.close()
            raise

    def _read_tables(self) -> None:
        file = self._file

        def table(name: str, row: Any) -> list[Any]:
            return file.rows(f"SELECT * FROM {name} WHERE tick <= ? ORDER BY tick, rowid", row, file.last_tick)

        self.players: dict[int, str] = {id: name for _, id, name in table("players", tuple[int, int, str])}
        """The name of everyone who took part, by id."""
        with file.reading("in its markers"):
            self.markers = [
                Marker(tick, file.time_of(tick), name, msgspec.json.decode(data))
                for tick, name, data in table("markers", tuple[int, str, str])
            ]
        with file.reading("in its maps"):
            self.maps = [
                MapChange(tick, file.time_of(tick), name, dict(unpack(settings)))
                for tick, name, settings in table("maps", tuple[int, str, bytes])
            ]

    @property
    def schema(self) -> dict[str, Any]:
        """The recorded game's actors, fields, calls and messages, as JSON."""
        return dict(msgspec.to_builtins(self._file.header.schema))

    def tick_at(self, time_s: float) -> int:
        """The recorded tick that is nearest to a time."""
        if not isinstance(time_s, (int, float)) or math.isnan(time_s):
            raise ConfigError(f"a time in a replay is a number of seconds, not {time_s!r}")
        return self.first_tick + round(min(max(time_s, 0), self.duration_s) * self.tick_rate)

    def records(self, start_s: float = 0, end_s: float = math.inf) -> Iterator[Record]:
        """All that happened, in order. If it starts late, the players and actors of that moment come first."""
        first, last = self.tick_at(start_s), self.tick_at(end_s)
        if end_s < start_s:
            raise ConfigError(f"the end, {end_s:g} s, is before the start, {start_s:g} s")
        maps = [change for change in self.maps if change.tick < first][-1:]
        maps += [change for change in self.maps if first <= change.tick <= last]
        markers = [marker for marker in self.markers if first <= marker.tick <= last]
        notes = [(max(change.tick, first), "map", change.name, change.settings) for change in maps]
        notes += [(marker.tick, "marker", marker.name, {"data": marker.data}) for marker in markers]
        return Transcript(self._file).records(Cursor(self._file), first, last, notes)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
