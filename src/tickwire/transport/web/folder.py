"""Serves the files in one folder, but nothing outside it and nothing that the server keeps to itself."""

from __future__ import annotations

import mimetypes
import os
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote

from websockets.http11 import Request

from tickwire.errors import ConfigError
from tickwire.logs import get_logger
from tickwire.transport.web.replies import Reply, header
from tickwire.transport.web.withheld import why_withheld

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}
"""Browsers insist on these, and the system's own table may have them wrong."""
_log = get_logger("tickwire.transport")


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.root = Path(path).expanduser().resolve()
        if not os.fspath(path) or not self.root.is_dir():
            raise ConfigError(f"cannot serve {os.fspath(path)!r}: there is no such folder")
        self._reported: set[Path] = set()

    def shows(self, path: Path) -> bool:
        """Whether it is inside, wherever links lead, and not hidden as `.git` and `.env` are."""
        path = path.resolve()
        return path.is_relative_to(self.root) and not any(n.startswith(".") for n in path.relative_to(self.root).parts)

    def reply(self, request: Request) -> Reply:
        target, mark, query = request.path.partition("?")
        names = [name for name in unquote(target).split("/") if name]
        # On Windows a backslash separates too, and a colon names a drive or a hidden stream.
        if any(name.startswith(".") or "\\" in name or ":" in name for name in names):
            return _not_found()
        try:
            path = self.root.joinpath(*names)
            is_folder = path.is_dir()
            path = path / "index.html" if is_folder else path
            if not (self.shows(path) and path.is_file()):
                return _not_found()
            if is_folder and names and not target.endswith("/"):  # Or the page's relative links would miss.
                moved = Reply.of("", 301)
                moved.headers["Location"] = f"/{quote('/'.join(names))}/{mark}{quote(query, '=&%+')}"
                return moved
            return self._file(path, request)
        except (OSError, ValueError, RuntimeError):  # Unreadable, too long, holding a NUL, or a loop of links.
            return _not_found()

    def _file(self, path: Path, request: Request) -> Reply:
        real = path.resolve()
        with ExitStack() as unless_served:
            file = unless_served.enter_context(real.open("rb"))
            if why := why_withheld(real.name, file):
                if real not in self._reported:
                    self._reported.add(real)
                    _log.warning("%s was asked for, and is not served: %s", real, why)
                return _not_found()
            unless_served.pop_all()
        return _reply_with(file, path, request)


def _reply_with(file: BinaryIO, path: Path, request: Request) -> Reply:
    status = os.fstat(file.fileno())
    tag = f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
    kind = _TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return Reply(304 if header(request, "If-None-Match") == tag else 200, file, status.st_size, kind, {"ETag": tag})


def _not_found() -> Reply:
    return Reply.of("there is no such file\n", 404)
