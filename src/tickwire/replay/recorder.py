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
from tickwire.replay.disk import Disk
from tickwire.replay.entrance import RecorderEntrance
from tickwire.replay.format import Header
from tickwire.replay.naming import checked_path, first_free, of_match
from tickwire.replay.recording import Recording
from tickwire.replay.writer import Writer
from tickwire.replication import Replication
from tickwire.schema import pack
from tickwire.session import ClientSession, ServerHalf, ServerSession, Service
from tickwire.transport import SystemPlatform

StrPath = str | os.PathLike[str]
MAX_MARKER_BYTES = 64 * 1024
MIN_FILE_BYTES = 64 * 1024


class Recorder(Service["RecorderServer", Any]):
    """Records what a spectator would be sent. Give it to a `Server`: `services=[Recorder("match.twr")]`.

    It records every public actor, at any distance, in any room, whatever `visible_to` says. It records public fields
    and those with `When.REPLAY_ONLY` or `REPLAY_OR_OWNER`; multicasts, reliable or not, and `world.broadcast`; players,
    maps and markers; and lockstep's commands and snapshots. It leaves out actors with `Relevancy.OWNER` or `SHOWN`,
    fields with `When.SKIP_REPLAY` or `OWNER_ONLY`, `rpc.owner` calls and `player.send`.

    If the disk is full, fails, or is 64 MiB behind, the recording stops, with one logged error and
    `stats.services["recorder"]["error"]`. What was written still plays. Half a second is written at a time.

    On a `MatchServer`, or with `tickwire serve --matches N --record PATH`, each file is finished when its match ends.

    - With the path `duel.twr`, a public match writes `duel-7KQ2M9XH.twr`, and after a restart `duel-7KQ2M9XH.2.twr`.
      Each file starts at 0 s and plays by itself. A path that is given to `start` gets the code in the same way.
    - A private match writes `duel-private-5f0c1e9ab37d2c48.twr`, since folder listings and the log show the name. Its
      code is inside the file, as `replay.metadata["code"]`.
    - A folder that is missing or cannot be written stops the server as it starts. Any later failure is logged, ends
      only that recording, and is counted in `stats.services["recorder"]["failed"]`. `max_bytes` is for each file.
    - Four threads write all the files, and none is kept open between writes. A match waits for the disk only in
      `start()`, which makes its file at once so that it can raise. Closing the server waits for every file.
    - Each busy match syncs its file twice a second. A disk that cannot keep up gets several blocks in one write, so a
      crash can then cost more than half a second.
    - A match that nobody ever got into leaves no file, unless it has an `empty_s`.
    - A match that sleeps writes nothing, and its checkpoints wait until it wakes.

    Args:
        path: The file. With None, nothing is recorded until `start` is called on the server half. On a `MatchServer`,
            each match has a file, with its code in place of `{code}` or else before the suffix.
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
        disk = session.endpoint.entrance.halves.find(Recorder).disk if session.code else None
        return RecorderServer(self, session, disk)

    def entrance(self, session: ServerSession) -> RecorderEntrance:
        return RecorderEntrance(self.path)

    def client(self, session: ClientSession) -> None:
        if session.blueprint is None or self not in session.blueprint.services:
            raise UsageError("only a server records; give the Recorder to the Server")


class RecorderServer(ServerHalf):
    """`game.service(Recorder)`. For a file for each round, pass `Recorder(None)`, and call `start` in each round."""

    def __init__(self, settings: Recorder, session: ServerSession, disk: Disk | None = None) -> None:
        self._settings, self._session, self._disk = settings, session, disk
        self._unnamed: Writer | None = None
        """A match's first. Its file waits for the first tick, since `on_start` may make the match private."""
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

    @property
    def path(self) -> Path | None:
        """The file of the latest recording. On a `MatchServer`, it is None until just after the first tick."""
        return self._latest.writer.path if self._latest else None

    def start(self, path: StrPath, overwrite: bool = False, metadata: Mapping[str, Any] | None = None) -> None:
        """Record to a new file from now on, and finish the last. If this raises, the last goes on."""
        if self._session.closed:
            raise UsageError("the server is closed")
        writer, path = self._new_writer(metadata), self._own(checked_path(path))
        for other in (*self._finishing, *(recording.writer for recording in self._recordings)):
            if overwrite and other.path is None:
                other.background.wait()  # It may be about to make this very file.
            if overwrite and other.path is not None and other.path.resolve() == path.resolve():
                other.abandon()
        writer.open(path, overwrite)
        self._begin(writer)

    def _own(self, path: Path) -> Path:
        return of_match(path, self._session.label) if self._session.code else path

    @property
    def _match(self) -> Any:
        return self._session.service(Replication).world.game.match

    def _new_writer(self, metadata: Mapping[str, Any] | None) -> Writer:
        settings, session = self._settings, self._session
        live = isinstance(session.platform, SystemPlatform)
        header = Header(
            game=session.blueprint.name,
            tick_rate=session.blueprint.tick_rate,
            recorded_at=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds") if live else None,
            metadata=({"code": session.code} if session.code else {}) | settings.metadata | _checked_metadata(metadata),
            schema=describe(session.blueprint, session.limits.collection_items),
        )
        return Writer(header, settings.max_bytes, live, self._disk)

    def _begin(self, writer: Writer) -> None:
        settings, schema = self._settings, writer.header.schema
        self.stop()
        self._current = self._latest = Recording(self._session, writer, schema, settings.checkpoint_s, settings.groups)
        self._recordings.append(self._current)
        self.on_map()

    def stop(self) -> None:
        """Finish the file: now, or if a tick is running, once that is recorded too.

        One of many matches records one more tick, and never waits for the disk.
        """
        self._current = None
        if self._disk is not None:
            self._session.wake()
        elif not self._in_tick:
            self._retire()
            while self._finishing:
                self._finishing.pop().background.wait()

    def mark(self, name: str, data: Any = None) -> None:
        """Put a marker at this moment, such as "goal", with any JSON as its `data`."""
        text = _checked_marker(name, data)
        if self._current is not None:
            self._current.note("markers", name, text)
            if self._disk is not None:
                self._session.wake()

    def _retire(self) -> None:
        self._finishing = [writer for writer in self._finishing if writer.background.has_jobs]
        for recording in [recording for recording in self._recordings if recording is not self._current]:
            self._recordings.remove(recording)
            recording.finish()
            self._finishing.append(recording.writer)

    @property
    def may_sleep(self) -> bool:
        return all(recording is self._current and recording.is_flushed for recording in self._recordings)

    def on_start(self) -> None:
        if self._settings.path is None:
            return
        writer = self._new_writer(None)
        if self._disk is None:
            self._open_first(writer)
        else:
            self._unnamed = writer
        self._begin(writer)

    def _open_first(self, writer: Writer) -> None:
        assert self._settings.path is not None
        path = self._own(self._settings.path)
        is_restored = self._session.seating.is_restored  # Then what is there is the earlier part of this game.
        overwrite = self._settings.overwrite and not is_restored

        def choose() -> Path:
            return first_free(path) if is_restored else path

        if self._disk is None:
            writer.open(choose(), overwrite)
        else:
            writer.open_later(choose, overwrite)

    def on_map(self) -> None:
        if self._current is not None:
            self._current.note("maps", self._session.map_name, pack(self._session.settings))

    def input(self) -> None:
        self._in_tick = True

    def capture(self) -> None:
        writer, self._unnamed = self._unnamed, None
        if self._current is not None and writer is self._current.writer:
            self._open_first(writer)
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
        # Or each stranger whom `on_login` turns away would leave a file behind.
        if self._disk is not None and self._current and not (self._session.seating.last_id or self._match.empty_s):
            self._current.writer.is_wanted = False
        self.stop()
        self._retire()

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
