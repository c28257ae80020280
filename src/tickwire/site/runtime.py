"""Pyodide and the wheels that a site needs: from the makers' own site as the page loads, or copied from a folder."""

from __future__ import annotations

import base64
import hashlib
import io
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

import tickwire
from tickwire.errors import ConfigError

VERSION = "314.0.8"
MAKERS_URL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
MAKERS_BYTES = 17_000_000
"""About what a page fetches from there, for the progress bar."""
NEEDS = "numpy", "msgspec", "xxhash"
LOCK = "pyodide-lock.json"
_CORE = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", LOCK
_NOT_FOR_PAGES = {"cli", "demos", "site", "_pyinstaller"}


class _Package(msgspec.Struct):
    imports: list[str] = []
    depends: list[str] = []


class _Info(msgspec.Struct):
    abi_version: str


class _Lock(msgspec.Struct):
    info: _Info
    packages: dict[str, _Package]


@dataclass
class Runtime:
    files: list[Path] = field(default_factory=list)
    wheels: list[Path] = field(default_factory=list)


def runtime_in(folder: Path, imports: dict[str, bool]) -> Runtime:
    """`imports` says of each name whether the game needs it, or would only use it if it were there."""
    if missing := [name for name in _CORE if not (folder / name).is_file()]:
        raise ConfigError(
            f"{folder} has no {missing[0]}; name a folder with Pyodide {VERSION}, and the wheels beside it"
        )
    try:
        lock = msgspec.json.decode((folder / LOCK).read_bytes(), type=_Lock)
    except msgspec.DecodeError as error:
        raise ConfigError(f"{folder / LOCK} is not Pyodide's: {error}") from None
    tags = "-none-any", f"_{lock.info.abi_version}_wasm32"
    wheels = {_project(path.name): path for path in sorted(folder.glob("*.whl")) if path.stem.endswith(tags)}
    packages = {_project(name): package for name, package in lock.packages.items()}
    projects = {name: project for project, package in packages.items() for name in package.imports}
    waiting, chosen = list((imports | dict.fromkeys(NEEDS, True)).items()), dict[str, Path]()
    while waiting:
        name, is_needed = waiting.pop()
        project = projects.get(name, _project(name))
        if project not in wheels and is_needed:
            raise ConfigError(
                f"the client needs {name}, and {folder} has no wheel of {project} for pyemscripten_"
                f"{lock.info.abi_version}_wasm32. If only the desktop needs it, import it under "
                'if sys.platform != "emscripten":'
            )
        if project in wheels and project not in chosen:
            chosen[project] = wheels[project]
            waiting += [(each, True) for each in packages[project].depends] if project in packages else []
    return Runtime([folder / name for name in _CORE], sorted(chosen.values()))


def _project(name: str) -> str:
    return (name.partition("-")[0] if name.endswith(".whl") else name).lower().replace("_", "-")


def own_wheel() -> tuple[str, bytes]:
    """This very tickwire, without its kernels, so that the page and the server agree."""
    package, stem = Path(tickwire.__file__).parent, f"tickwire-{tickwire.__version__}"
    sources = (path.relative_to(package) for path in sorted(package.rglob("*.py")))
    files = {
        f"tickwire/{p.as_posix()}": (package / p).read_bytes() for p in sources if p.parts[0] not in _NOT_FOR_PAGES
    }
    info = f"{stem}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: tickwire\nVersion: {tickwire.__version__}\n".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: tickwire\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def zipped(files: dict[str, bytes]) -> bytes:
    """With no dates, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
