"""The names of replays' files."""

from __future__ import annotations

import os
from pathlib import Path

from tickwire.errors import ConfigError
from tickwire.replay.format import ReplayError

PLACEHOLDER = "{code}"


def checked_path(path: object) -> Path:
    if not isinstance(path, (str, os.PathLike)) or not os.fspath(path) or "\0" in os.fsdecode(path):
        raise ConfigError(f"a replay needs the path of a file, not {path!r}")
    return Path(path)


def first_free(path: Path) -> Path:
    free, number = path, 1
    while os.path.isfile(free):
        number += 1
        free = path.with_name(f"{path.stem}.{number}{path.suffix}")
    return free


def check_folder(path: Path) -> None:
    """For a server that will make its files later, when a mistake could only be logged."""
    if PLACEHOLDER in str(path.parent):
        raise ReplayError(f"cannot record to {path}: {PLACEHOLDER} belongs in the file's name, not in a folder's")
    if os.path.isdir(path):
        raise ReplayError(f"cannot record to {path}: it is a folder; add a name, such as {PLACEHOLDER}.twr")
    if not os.path.isdir(path.parent):
        raise ReplayError(f"cannot record to {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise ReplayError(f"cannot record to {path}: this user may not write to {path.parent}")


def of_match(path: Path, label: str) -> Path:
    name = path.name.replace(PLACEHOLDER, label) if PLACEHOLDER in path.name else f"{path.stem}-{label}{path.suffix}"
    return path.parent / name
