"""Loads what a command line names: the object that `module:name` stands for, or a config file."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from typing import Any

from tickwire import ConfigError, Game
from tickwire.hosting.config import FILE_VARIABLE, Config


def load(reference: str) -> Any:
    """The module may be in the current folder, or be given as a path: `games/arena.py:Arena`."""
    module_name, _, name = reference.rpartition(":")
    if not module_name or not name:
        raise ConfigError(f"{reference!r} should be module:name, such as arena:Arena")
    folder = os.getcwd()
    if module_name.endswith(".py"):
        folder, module_name = str(Path(module_name).resolve().parent), Path(module_name).stem
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # The module is there, and one of its own imports is not.
        raise ConfigError(f"{reference}: there is no module {module_name!r} in {folder} or installed") from None
    if not hasattr(module, name):
        games = [key for key, value in vars(module).items() if _is_game(value)]
        raise ConfigError(f"{module_name} has no {name!r}" + (f"; its games are {', '.join(games)}" if games else ""))
    return getattr(module, name)


def load_game(reference: str) -> type[Game]:
    game: type[Game] = load(reference)
    if not _is_game(game):
        raise ConfigError(f"{reference} is not a subclass of tickwire.Game")
    return game


def load_config(file: str | None, flags: dict[str, Any] | None = None) -> Config:
    if file is not None and FILE_VARIABLE in os.environ:
        os.environ[FILE_VARIABLE] = file  # The flag wins, so the variable's file is not one that was overlooked.
    return Config.load(file, os.environ, flags)


def _is_game(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Game) and value is not Game
