"""`tickwire replay`."""

from __future__ import annotations

import errno
import io
import math
import os
import stat
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

from cyclopts import App, Parameter

from tickwire import ConfigError
from tickwire.logs import escape
from tickwire.transport import secrecy

if TYPE_CHECKING:
    from rich.console import RenderableType

    from tickwire.replay import Record, Replay

Flag = Annotated[bool, Parameter(negative="")]
REFRESH_S = 0.1
MAX_ACTORS, MAX_EVENTS = 14, 6


def register(app: App) -> None:
    replay = App(name="replay", help="Look into a recorded match. None of the game's code is needed.")
    for command in (info, play, export):
        replay.command(command)
    app.command(replay)


def info(file: Path, /, *, game: str | None = None, json: Flag = False) -> None:
    """Say what a replay holds.

    Args:
        file: The replay.
        game: As module:Game. Also list how that game differs from the recorded one.
        json: Print one JSON object, with the schema too.
    """
    from tickwire.cli.loading import load_game
    from tickwire.replay import Playback, Replay
    from tickwire.replay.exporting import as_json

    changes = None
    if game is not None:
        with Playback(load_game(game), file) as playback:
            changes = playback.changes
    with Replay(file) as replay:
        if json:
            names = "game format_version recorded_at tick_rate first_tick last_tick duration_s complete metadata"
            facts = {name: getattr(replay, name) for name in [*names.split(), "players", "maps", "markers", "schema"]}
            print(as_json(facts if changes is None else facts | {"changes": changes}))
            return
        ending = "" if replay.complete else "; cut short, or still being recorded"
        lines = {
            "game": [f"{replay.game}, {replay.tick_rate:g} ticks a second"],
            "length": [f"{_clock(replay.duration_s)}, ticks {replay.first_tick} to {replay.last_tick}{ending}"],
            "recorded": [replay.recorded_at or "on virtual time"],
            "file": [f"{file.stat().st_size / 1000:,.0f} kB, format {replay.format_version}"],
            "metadata": [as_json(replay.metadata)] if replay.metadata else [],
            "actors": [", ".join(cls["name"] for cls in replay.schema["actors"]) or "none"],
            "players": [", ".join(name or f"#{id}" for id, name in replay.players.items()) or "none"],
            "maps": [f"{_clock(change.time_s)} {change.name}" for change in replay.maps if change.name],
            "markers": [
                f"{_clock(marker.time_s)} {marker.name} {'' if marker.data is None else as_json(marker.data)}"
                for marker in replay.markers
            ],
            "changes": [] if changes is None else changes or ["none"],
        }
    for heading, texts in lines.items():
        for row, text in enumerate(texts):
            print(f"{'' if row else heading:10}{escape(text)}".rstrip())


def play(file: Path, /, *, start: float = 0, end: float = math.inf, speed: float = 1) -> None:
    """Play a replay as text: a live table on a terminal, and otherwise a line for each event.

    Args:
        file: The replay.
        start: Seconds from its beginning.
        end: Seconds from its beginning.
        speed: 1 is as it happened, and inf is at once.
    """
    from rich.live import Live

    from tickwire.replay import Replay

    if not speed > 0:
        raise ConfigError(f"--speed must be above 0, not {speed:g}")
    with Replay(file) as replay, _quiet_pipe(), suppress(KeyboardInterrupt):
        records = replay.records(start, end)
        start, end = (min(max(time_s, 0), replay.duration_s) for time_s in (start, end))
        if sys.stdout.isatty():
            screen = _Screen(replay)
            with Live(auto_refresh=False) as live:
                for record in _paced(records, start, end, speed, lambda now: live.update(screen.at(now), refresh=True)):
                    screen.note(record)
        else:
            for record in _paced(records, start, end, speed, lambda now: sys.stdout.flush()):
                if record["event"] != "update":
                    print(_line(record))
        if not replay.complete and end == replay.duration_s:
            print(f"The recording was cut short at {_clock(end)}.")


def export(
    file: Path,
    /,
    *,
    format: Literal["jsonl", "csv"] | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    overwrite: Flag = False,
    start: float = 0,
    end: float = math.inf,
) -> None:
    """Write everything that happened, as JSON Lines or CSV.

    In JSON Lines, bytes are base64. CSV has a row for each value, and alters text that a spreadsheet could take for a
    formula, so use JSON Lines for the exact text. A CSV file starts with a byte-order mark, so that Excel shows its
    accents. CSV in a pipe has none.

    Args:
        file: The replay.
        format: The default is jsonl, or csv for an output that ends in .csv.
        output: A file to write, instead of standard output.
        overwrite: Replace the output if it exists.
        start: Seconds from the replay's beginning.
        end: Seconds from the replay's beginning.
    """
    from tickwire.replay import Replay, write_csv, write_json_lines

    is_csv = format == "csv" or (format is None and output is not None and output.suffix.lower() == ".csv")
    with Replay(file) as replay:
        records = replay.records(start, end)
        if output is not None and output.exists() and output.samefile(file):
            raise ConfigError(f"{output} is the replay itself")
        with _opened(output, overwrite) as out:
            if _keep_private(out) and is_csv:
                out.write("\ufeff")  # Without it Excel takes the file for the local code page. A pipe needs none.
            (write_csv if is_csv else write_json_lines)(records, out)
        if not replay.complete:
            print(escape(f"tickwire: {file} was cut short at {_clock(replay.duration_s)}"), file=sys.stderr)


@contextmanager
def _opened(path: Path | None, overwrite: bool) -> Iterator[TextIO]:
    try:
        if path is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            with _quiet_pipe():
                yield sys.stdout
        else:
            if overwrite and path.is_file():
                path = path.resolve()
                path.unlink()  # Whoever has the old file open could read what is written into it.
            mode: Literal["w", "x"] = "w" if overwrite and path.exists() else "x"
            with open(path, mode, encoding="utf-8", newline="", opener=secrecy.open_private) as out:
                yield out
    except FileExistsError:
        raise ConfigError(f"{path} already exists; add --overwrite to replace it") from None
    except OSError as error:
        raise ConfigError(f"cannot write {path or 'the output'}: {error.strerror}") from None


def _keep_private(out: TextIO) -> bool:
    """If the output is an empty file, such as one that a shell's `>` made, close it to others and return True."""
    try:
        status = os.fstat(out.fileno())
    except io.UnsupportedOperation:
        return False
    if not stat.S_ISREG(status.st_mode) or status.st_size:
        return False
    with suppress(OSError):  # Another user's file, or a disk that has no permissions.
        secrecy.make_private(out.fileno())
    return True


@contextmanager
def _quiet_pipe() -> Iterator[None]:
    """A reader such as `head` may stop early."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if error.errno != errno.EPIPE and (sys.platform, error.errno) != ("win32", errno.EINVAL):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _paced(
    records: Iterator[Record], start_s: float, end_s: float, speed: float, show: Callable[[float], object]
) -> Iterator[Record]:
    began = time.perf_counter()
    shown_at = -math.inf

    def wait_for(time_s: float) -> None:
        nonlocal shown_at
        while True:
            now = time.perf_counter() - began
            left_s = (time_s - start_s) / speed - now
            if now - shown_at >= REFRESH_S:
                show(time_s - left_s * speed if left_s > 0 else time_s)
                shown_at = now
            if left_s <= 0:
                return
            time.sleep(min(left_s, REFRESH_S))

    for record in records:
        wait_for(record["time_s"])
        yield record
    wait_for(end_s)
    show(end_s)


class _Screen:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._actors: dict[int | None, Record] = {}
        self._events: deque[str] = deque(maxlen=MAX_EVENTS)

    def note(self, record: Record) -> None:
        match record["event"]:
            case "spawn":
                self._actors[record["id"]] = record
            case "update":
                self._actors[record["id"]]["values"].update(record["values"])
            case "despawn":
                del self._actors[record["id"]]
            case _:
                self._events.append(_line(record))

    def at(self, time_s: float) -> RenderableType:
        from rich.text import Text

        replay, actors = self._replay, list(self._actors.values())
        title = f"{replay.game}  {_clock(time_s)} of {_clock(replay.duration_s)}  {len(actors)} actors"
        lines = [escape(f"{a['id']:6} {a['name']} {_values(a['values'])}") for a in actors[:MAX_ACTORS]]
        return Text("\n".join([escape(title), "", *lines, "", *self._events]), no_wrap=True, overflow="ellipsis")


def _line(record: Record) -> str:
    id = "" if record["id"] is None else f" #{record['id']}"
    text = f"{_clock(record['time_s'])} {record['event']:8}{record['name']}{id} {_values(record['values'])}"
    return escape(text).rstrip()


def _values(values: dict[str, Any]) -> str:
    return " ".join(f"{name}={_brief(value)}" for name, value in values.items() if value is not None)


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
