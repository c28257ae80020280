"""Writes a site's folder."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tickwire.errors import ConfigError
from tickwire.site import runtime
from tickwire.site.contents import MARKER, Contents, contents_of, root_of

LOADER = "tickwire-site.js"
_PAGE = Path(__file__).with_name("page")


class _Manifest(msgspec.Struct):
    """What the loader reads."""

    digest: str
    """Tells a page that is open whether there is a newer build."""
    module: str
    function: str
    pyodide: str
    imports: list[str]
    """For Pyodide to find among its own packages."""
    wheels: list[str]
    size_bytes: int
    files: list[str]
    """All that was written, which the next build replaces."""


@dataclass(frozen=True)
class Site:
    folder: Path
    """The game's."""
    contents: Contents
    size_bytes: int


def build(
    entry: Path, function: str, out: Path, *, pyodide: Path | None, include: Sequence[str], page: Path | None
) -> Site:
    """Nothing is written unless all of it can be."""
    if not (entry.is_file() and entry.suffix == ".py" and entry.stem.isidentifier()):
        raise ConfigError(f"{entry} should be a Python file that can be imported, such as game/main.py")
    entry, out = entry.parent.resolve() / entry.name, out.resolve()
    try:
        earlier = _earlier_files(out)
        contents = contents_of(entry, function, include, [out, *([pyodide.resolve()] if pyodide else [])])
        files = _files(entry, function, contents, pyodide) | {"index.html": _page(page, root_of(entry).name)}
        for name in earlier - files.keys():
            (out / name).unlink(missing_ok=True)
        for name, data in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(data)
    except OSError as error:
        raise ConfigError(f"cannot use {error.filename}: {error.strerror}") from None
    return Site(root_of(entry), contents, sum(map(len, files.values())))


def _earlier_files(out: Path) -> set[str]:
    if not out.exists() or not any(out.iterdir()):
        return set()
    try:
        listed = msgspec.json.decode((out / MARKER).read_bytes(), type=_Manifest).files
    except (FileNotFoundError, msgspec.DecodeError):
        raise ConfigError(f"{out} holds other files than a site's; name a new folder with --out") from None
    return {name for name in listed if (out / name).resolve().is_relative_to(out)}


def _files(entry: Path, function: str, contents: Contents, pyodide: Path | None) -> dict[str, bytes]:
    game = {path.relative_to(root_of(entry)).as_posix(): path.read_bytes() for path in contents.files}
    wheel_name, wheel = runtime.own_wheel()
    files, wheels = {"game.zip": runtime.zipped(game), wheel_name: wheel}, [wheel_name]
    source, imports, more_bytes = runtime.MAKERS_URL, [*runtime.NEEDS, *sorted(contents.packages)], runtime.MAKERS_BYTES
    if pyodide is not None:
        local = runtime.runtime_in(pyodide, contents.packages)
        files |= {f"pyodide/{path.name}": path.read_bytes() for path in (*local.files, *local.wheels)}
        source, imports, more_bytes = "pyodide/", [], 0
        wheels += [f"pyodide/{path.name}" for path in local.wheels]
    # The browser loads modules itself, where the progress bar cannot count them.
    size_bytes = more_bytes + sum(len(data) for name, data in files.items() if not name.endswith(".mjs"))
    module = ".".join(entry.relative_to(root_of(entry)).with_suffix("").parts)
    digest = hashlib.sha256(files["game.zip"] + wheel).hexdigest()
    manifest = _Manifest(digest, module, function, source, imports, wheels, size_bytes, list(files))
    return {MARKER: msgspec.json.encode(manifest), LOADER: (_PAGE / LOADER).read_bytes()} | files


def _page(own: Path | None, title: str) -> bytes:
    if own is None:
        return (_PAGE / "index.html").read_bytes().replace(b"{title}", html.escape(title).encode(errors="replace"))
    if LOADER.encode() not in (data := own.read_bytes()):
        raise ConfigError(f'{own} must be UTF-8 and hold <script type="module" src="{LOADER}"></script>')
    return data
