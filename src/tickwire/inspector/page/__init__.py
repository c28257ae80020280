"""The page, put together as one document, so that one token check covers it and it needs nothing else."""

from __future__ import annotations

import base64
import functools
import hashlib
from importlib import resources

from tickwire.inspector.web import Response

_SCRIPTS = ("dom.js", "contact.js", "chart.js", "map.js", "matches.js", "overview.js", "player.js", "main.js")


def _read(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@functools.cache
def response() -> Response:
    style, script = _read("style.css"), "\n".join(map(_read, _SCRIPTS))
    html = _read("index.html").replace("/* style */", style).replace("/* script */", script)
    # The browser itself then refuses any other script, any other host, and any string as markup.
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return Response(html.encode(), "text/html; charset=utf-8", policy=policy)
