"""Which files a game is made of, and what each held when it was imported."""

from __future__ import annotations

import hashlib
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

Report = Callable[[str, bytes], None]


def digest_of(path: str) -> bytes:
    try:
        return hashlib.sha256(Path(path).read_bytes()).digest()
    except OSError:
        return b""


def are_current(digests: Mapping[str, bytes]) -> bool:
    return all(digest_of(path) == digest for path, digest in digests.items())


class _Loader(SourceFileLoader):
    """It skips the cached bytecode, which misses an edit that keeps the size and comes within the same second."""

    report: Report

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self.report(os.path.realpath(self.path), hashlib.sha256(source).digest())
        return self.source_to_code(source, self.path)


class SourceFinder:
    """Goes first in `sys.meta_path`. The game is its own package, and every module that is not installed."""

    def __init__(self, game: str, report: Report) -> None:
        self._package, self._report = game.partition(".")[0].partition(":")[0], report
        folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
        # On Windows, one of the folders is the whole environment, in which a project may be kept too.
        self._installed = [Path(folder).resolve() for folder in folders if folder != sys.prefix]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and type(spec.loader) is SourceFileLoader and self._is_the_games(name, spec.loader.path):
            spec.loader = loader = _Loader(name, spec.loader.path)
            loader.report = self._report
        return spec

    def _is_the_games(self, name: str, file: str) -> bool:
        package = name.partition(".")[0]
        is_library = package == "tickwire" or any(map(Path(file).resolve().is_relative_to, self._installed))
        return package == self._package or not is_library
