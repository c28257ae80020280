"""`tickwire new`."""

import keyword
import re
import shutil
from importlib import resources
from pathlib import Path
from typing import Literal

from cyclopts import App

from tickwire import ConfigError, logs

PACKAGES = {"pygame": "pygame-ce", "arcade": "arcade", "panda3d": "panda3d"}
MAX_NAME_LENGTH = 40
_CLASS = "MyGame"
"""What the templates call the game."""
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def new(name: str, /, *, engine: Literal["pygame", "arcade", "panda3d"] = "pygame") -> None:
    """Write a small working game, with a test, into a new folder.

    The name starts with a letter, and has letters, digits, - and _. If something of that name exists, nothing is
    changed.

    Args:
        name: The folder, such as coin-rush. The game's class is named after it.
        engine: What draws it.
    """
    folder = Path(name)
    _check(folder.name or name)
    templates = resources.files("tickwire.cli") / "templates"
    sources = {"main.py": f"main_{engine}.py"} | {file: file for file in ("game.py", "test_game.py", "README.md")}
    texts = {file: (templates / source).read_text(encoding="utf-8") for file, source in sources.items()}
    texts["README.md"] = texts["README.md"].replace("PACKAGE", PACKAGES[engine])
    game = _class_name(folder.name, "".join(text for file, text in texts.items() if file.endswith(".py")))
    _write(folder, {file: text.replace(_CLASS, game) for file, text in texts.items()})
    print(logs.escape(f"wrote {', '.join(texts)} in {folder}. In that folder, run:"))
    print(f"  pip install {PACKAGES[engine]}\n  tickwire play game:{game} main.py --players 2")


def _check(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise ConfigError(
            f"{name!r} cannot name a game; start with a letter, and use at most {MAX_NAME_LENGTH} of a to z, "
            "digits, - and _, as in coin-rush"
        )
    if _DEVICE.fullmatch(name):
        raise ConfigError(f"{name!r} cannot name a game, since Windows allows no folder of that name; choose another")


def _class_name(name: str, code: str) -> str:
    """coin-rush is CoinRush, and coin is CoinGame, since the code has a Coin."""
    game = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    is_taken = keyword.iskeyword(game) or (game != _CLASS and re.search(rf"\b{game}\b", code))
    return f"{game}Game" if is_taken else game


def _write(folder: Path, texts: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True)
        try:
            for file, text in texts.items():
                (folder / file).write_text(text, encoding="utf-8")
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)  # Half a game would be in the way of the next try.
            raise
    except FileExistsError as error:
        raise ConfigError(f"{error.filename} exists already, and is left as it is; choose another name") from None
    except OSError as error:
        raise ConfigError(f"cannot write {folder}: {error.strerror}") from None


def register(app: App) -> None:
    app.command(new)
