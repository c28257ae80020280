"""The inspector of a served game. It is imported only where it is asked for."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from tickwire import Service
from tickwire.hosting import Config
from tickwire.runner import Runner
from tickwire.transport import secrecy


def inspector_for(config: Config, token: str | None = None) -> list[Service[Any, Any]]:
    if not config.inspect:
        return []
    from tickwire.inspector import Inspector

    return [Inspector(token=token)]


def _url_of(server: Runner) -> str:
    from tickwire.inspector import Inspector

    return str(server.service(Inspector).url)


def inspector_port(server: Runner) -> int | None:
    return urlsplit(_url_of(server)).port


def inspector_token(server: Runner) -> str | None:
    return next(iter(parse_qs(urlsplit(_url_of(server)).query).get("token", ())), None)


@contextmanager
def inspector_shown(server: Runner, config: Config) -> Iterator[None]:
    """Its URL may hold a token that was made up just now. Unless stderr is a terminal, it is somebody's log."""
    with ExitStack() as stack:
        if config.inspect and config.inspect_token is None:
            shown = _url_of(server)
            if "?token=" in shown and not sys.stderr.isatty():
                # Not a NamedTemporaryFile, which no other program can open on Windows.
                folder = tempfile.TemporaryDirectory(prefix=".tickwire-inspector-", ignore_cleanup_errors=True)
                path = Path(stack.enter_context(folder), "url")
                with open(path, "x", encoding="utf-8", opener=secrecy.open_private) as file:
                    print(shown, file=file)
                shown = f"its address, with the token, is in {path}"
            sys.stderr.write(f"inspector: {shown}\n")  # In one piece, since a supervisor may be logging too.
        yield
