"""Which of a game's files go into its site."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tickwire.errors import ConfigError
from tickwire.site.modules import modules_of, server_code_in
from tickwire.transport.web.withheld import why_secret

MARKER = "tickwire-site.json"
MEDIA = {
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".svg", ".tga"),
    *(".ogg", ".wav", ".mp3", ".opus", ".flac", ".ttf", ".otf"),
}
MAX_FILES = 20_000
MAX_BYTES = 500 * 1024 * 1024
"""A page holds them all in memory."""
_NOT_THE_GAMES = {"__pycache__", "node_modules", "build", "dist"}


@dataclass(frozen=True)
class Contents:
    files: list[Path]
    left_out: list[Path]
    deferred: list[Path]
    """Of those left out, the modules that a page might import."""
    packages: dict[str, bool]


def root_of(entry: Path) -> Path:
    """The game's folder: the one that holds the client's file, or else its package."""
    return next(folder for folder in entry.parents if not (folder / "__init__.py").is_file() or folder == folder.parent)


def contents_of(entry: Path, function: str, include: Sequence[str], ignore: Sequence[Path]) -> Contents:
    folder = root_of(entry)
    packages = [each / "__init__.py" for each in reversed(entry.parents) if folder in each.parents]
    everything = sorted(_files_in(folder, ignore))
    named = {path for pattern in include for path in _matching(folder, pattern, everything)}
    modules = modules_of(folder, [*packages, entry, *(path for path in named if path.suffix == ".py")])
    _check_entry(entry, modules.trees[entry], function)
    for path, why in server_code_in(modules.trees):
        if path not in {folder / pattern.replace("\\", "/") for pattern in include}:
            name = path.relative_to(folder).as_posix()
            raise ConfigError(
                f"{name} would be public, but {why}. Keep that in a module of its own, and import it only inside the "
                f"function that hosts. If players may read it, add --include {name}"
            )
    files = sorted({*modules.trees, *named, *(path for path in everything if path.suffix.lower() in MEDIA)})
    if (size := sum(path.stat().st_size for path in files)) > MAX_BYTES:
        raise ConfigError(f"the game's files have {size >> 20} MiB, and a site takes at most {MAX_BYTES >> 20}")
    for path in files:
        if secret := why_secret(path):
            raise ConfigError(f"{path.relative_to(folder)} would be public, but {secret}; keep that out of the client")
    shipped = set(files)
    return Contents(
        files, [path for path in everything if path not in shipped], sorted(modules.deferred), modules.packages
    )


def _check_entry(entry: Path, tree: ast.Module, function: str) -> None:
    defined = (node for node in ast.walk(tree) if isinstance(node, ast.AsyncFunctionDef | ast.alias))
    if function not in (getattr(node, "asname", None) or node.name for node in defined):
        raise ConfigError(f"{entry.name} has no `async def {function}()`. A page may not block, so its loop is async")
    for node in tree.body:
        if isinstance(node, ast.Expr) and ast.unparse(node).startswith("asyncio.run("):
            raise ConfigError(f'{entry.name}, line {node.lineno}: put asyncio.run under if __name__ == "__main__":')


def _files_in(folder: Path, ignore: Sequence[Path]) -> Iterator[Path]:
    """Not what is hidden, a virtual environment, an earlier site, or outside the folder."""
    count = 0
    for place, folders, names in os.walk(folder):
        here = Path(place)
        if here != folder and (here in ignore or MARKER in names or "pyvenv.cfg" in names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_THE_GAMES]
        if (count := count + len(names)) > MAX_FILES:
            raise ConfigError(f"{folder} has over {MAX_FILES} files; give the game a folder of its own")
        paths = (here / name for name in names if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and path.resolve().is_relative_to(folder))


def _matching(folder: Path, pattern: str, everything: Sequence[Path]) -> list[Path]:
    try:
        hits = set(folder.glob(pattern.replace("\\", "/"))) if Path(pattern).parts else {folder}
    except (ValueError, NotImplementedError):
        hits = set()
    found = [path for path in everything if path in hits or not hits.isdisjoint(path.parents)]
    if not found:
        raise ConfigError(f"--include {pattern} matches no file; it is taken from {folder}")
    return found
