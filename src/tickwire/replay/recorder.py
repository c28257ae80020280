"""`Recorder`: the service that writes replays."""

from __future__ import annotations

import datetime
import json
import math
import os
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from tickwire.errors import ConfigError, LimitError, UsageError
from tickwire.replay.describing import describe
from tickwire.replay.format import Header
from tickwire.replay.recording import Recording
from tickwire.replay.writer import Writer
from tickwire.schema import pack
from tickwire.session import ClientSession, ServerHalf, ServerSession, Service
from tickwire.transport import SystemPlatform

StrPath = str | os.PathLike[str]
MAX_MARKER_BYTES = 64 * 1024
MIN_FILE_BYTES = 64 * 1024


class Recorder(Service["RecorderServer", Any]):
    """Records what a spectator would be sent. Give it to a `Server`: `services=[Recorder("match.twr")]`.

    Args:
        path: The file. With None, nothing is recorded until `start` is called on the server half.
        overwrite: Replace a file that exists, instead of raising `ReplayError`. A restored server does neither: it
            goes on in `match.2.twr`, or the next number that is free.
        checkpoint_s: The time between whole states. A seek reads at most this much of the match.
        groups: The teams that the spectator is in, for `When.GROUP_ONLY` and `Relevancy.GROUP`.
        metadata: Anything to keep with the match, as JSON.
        max_bytes: Stop recording when the file is this large.
    """

    name = "recorder"
    optional = True

    def __init__(
        self,
        path: StrPath | None,
        overwrite: bool = False,
        *,
        checkpoint_s: float = 30.0,
        groups: Iterable[Hashable] = (),
        metadata: Mapping[str, Any] | None = None,
        max_bytes: int | None = None,
    ) -> None:
        if type(checkpoint_s) not in (int, float) or not 0 < checkpoint_s < math.inf:
            raise ConfigError(f"Recorder: checkpoint_s must be a positive number, not {checkpoint_s!r}")
        if max_bytes is not None and (type(max_bytes) is not int or max_bytes < MIN_FILE_BYTES):
            raise ConfigError(f"Recorder: max_bytes must be a whole number from {MIN_FILE_BYTES}, not {max_bytes!r}")
        self.path = None if path is None else checked_path(path)
        self.overwrite, self.checkpoint_s, self.max_bytes = overwrite, checkpoint_s, max_bytes
        self.groups = (groups,) if isinstance(groups, str) else tuple(groups)
        self.metadata = _checked_metadata(metadata)

    def server(self, session: ServerSession) -> RecorderServer:
        return RecorderServer(self, session)

    def client(self, session: ClientSession) -> None:
        if session.blueprint is None or self not in session.blueprint.services:
            raise UsageError("only a server records; give the Recorder to the Server")


class RecorderServer(ServerHalf):
    def __init__(self, settings: Recorder, session: ServerSession) -> None:
        self._settings, self._session = settings, session
        self._current: Recording | None = None
        self._latest: Recording | None = None
        self._recordings: list[Recording] = []
        """The current one, and those that were stopped in this tick."""
        self._finishing: list[Writer] = []
        self._in_tick = False

    @property
    def recording(self) -> bool:
        return self._current is not None and self.error is None

    @property
    def error(self) -> str | None:
        """Why the latest recording stopped by itself, if it did."""
        return self._latest.writer.error if self._latest else None

    def start(self, path: StrPath, overwrite: bool = False, metadata: Mapping[str, Any] | None = None) -> None:
        """Record to a new file from now on, and finish the last. If this raises, the last goes on."""
        settings, session = self._settings, self._session
        if session.closed:
            raise UsageError("the server is closed")
        live = isinstance(session.platform, SystemPlatform)
        header = Header(
            game=session.blueprint.name,
            tick_rate=session.blueprint.tick_rate,
            recorded_at=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds") if live else None,
            metadata=settings.metadata | _checked_metadata(metadata),
            schema=describe(session.blueprint, session.limits.collection_items),
        )
        path = checked_path(path)
        for writer in (*self._finishing, *(recording.writer for recording in self._recordings)):
            if overwrite and writer.path.resolve() == path.resolve():
                writer.abandon()
        writer = Writer(path, header, overwrite, settings.max_bytes, live)
        self.stop()
        self._current = self._latest = Recording(session, writer, header.schema, settings.checkpoint_s, settings.groups)
        self._recordings.append(self._current)
        self.on_map()

    def stop(self) -> None:
        """Finish the file: now, or if a tick is running, once that is recorded too."""
        self._current = None
        if not self._in_tick:
            self._retire()
            while self._finishing:
                self._finishing.pop().background.wait()

    def mark(self, name: str, data: Any = None) -> None:
        """Put a marker at this moment, such as "goal", with any JSON as its `data`."""
        text = _checked_marker(name, data)
        if self._current is not None:
            self._current.note("markers", name, text)

    def _retire(self) -> None:
        self._finishing = [writer for writer in self._finishing if writer.background.has_jobs]
        for recording in [recording for recording in self._recordings if recording is not self._current]:
            self._recordings.remove(recording)
            recording.finish()
            self._finishing.append(recording.writer)

    def on_start(self) -> None:
        path = self._settings.path
        if path is not None and self._session.seating.is_restored:
            self.start(_first_free(path))  # What is there is the earlier part of this game.
        elif path is not None:
            self.start(path, self._settings.overwrite)

    def on_map(self) -> None:
        if self._current is not None:
            self._current.note("maps", self._session.map_name, pack(self._session.settings))

    def input(self) -> None:
        self._in_tick = True

    def capture(self) -> None:
        for recording in self._recordings:
            recording.capture(self._session.tick)

    def send(self) -> None:
        self._in_tick = False
        for recording in self._recordings:
            recording.send(self._session.tick)
        if not self.recording:
            self._current = None
        if len(self._recordings) > (self._current is not None):
            self._retire()

    def on_close(self) -> None:
        self.stop()

    def stats(self) -> dict[str, Any]:
        recording = self._latest
        return {
            "recording": self.recording,
            "saved_tick": recording.writer.saved_tick if recording else 0,
            "bytes": recording.writer.size_bytes if recording else 0,
            "error": self.error,
        }


class HasServices(Protocol):
    def service(self, cls: type[Recorder]) -> RecorderServer: ...


def mark(game: HasServices, name: str, data: Any = None) -> None:
    """Put a marker in the replay of a `Game` or a `Server`, if one is being recorded."""
    try:
        recorder = game.service(Recorder)
    except UsageError:
        _checked_marker(name, data)  # So that a mistake does not wait for the first recorded match.
    else:
        recorder.mark(name, data)


def _first_free(path: Path) -> Path:
    free, number = path, 1
    while os.path.isfile(free):
        number += 1
        free = path.with_name(f"{path.stem}.{number}{path.suffix}")
    return free


def checked_path(path: object) -> Path:
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path) or "\0" in os.fsdecode(path):
        raise ConfigError(f"a replay needs the path of a file, not {path!r}")
    return Path(path)


def _as_json(value: Any, what: str) -> str:
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        pack(json.loads(text))
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ConfigError(f"{what} must be plain data that JSON can hold: {error}") from None
    return text


def _checked_metadata(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(metadata, Mapping | None):
        raise ConfigError(f"a replay's metadata is a dict, not {metadata!r}")
    return dict(json.loads(_as_json(dict(metadata or {}), "a replay's metadata")))


def _checked_marker(name: str, data: Any) -> str:
    if not isinstance(name, str):
        raise ConfigError(f"a marker's name is a str, not {name!r}")
    text = _as_json(data, f"the data of the marker {name!r}")
    if (size_bytes := len((_as_json(name, "a marker's name") + text).encode())) > MAX_MARKER_BYTES:
        raise LimitError(f"the marker {name[:40]!r} is {size_bytes} bytes, over the limit of {MAX_MARKER_BYTES}")
    return text
