"""`tickwire serve`."""

import dataclasses
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, MatchServer, Server, Service, logs
from tickwire.cli.loading import load_config, load_game
from tickwire.cli.secret_flags import refuse_flag
from tickwire.hosting import Config, host, run, tables, values
from tickwire.hosting.config import KEYS, SECRETS


def _flag(key: dataclasses.Field[Any]) -> Any:
    """Flags stay text, so that `Config` reads them exactly as it reads the file and the environment."""
    read, help = key.metadata["read"], key.metadata["help"]
    if key.name in SECRETS:
        return Annotated[str | None, Parameter(show=False)]  # Taken only to say where it goes.
    if read is values.truth:
        return Annotated[bool | None, Parameter(help=help, show_default=False)]
    if read in (values.urls, tables.table, tables.limits):
        return Annotated[list[str] | None, Parameter(help=help, negative="", json_list=False)]
    return Annotated[str | None, Parameter(help=help)]


Flags: Any = dataclasses.make_dataclass(
    "Flags", [(name, _flag(key), None) for name, key in KEYS.items() if name != "game"], kw_only=True
)
Flags.__module__ = __name__  # cyclopts does not look inside a class that seems to be the standard library's.


def serve(
    game: str | None = None,
    *,
    config: Annotated[str | None, Parameter(env_var="TICKWIRE_CONFIG")] = None,
    flags: Annotated[Flags, Parameter(name="*")] = None,
) -> None:
    """Run a game's server.

    Each option is also a key of the config file (drain_s) and a variable (TICKWIRE_DRAIN_S). Flags win over
    variables, and those over the file. Secrets have no flag, since other users can read a command line: set
    TICKWIRE_KEY, TICKWIRE_TOKEN_SECRET, TICKWIRE_RESERVE_SECRET and TICKWIRE_INSPECT_TOKEN, or use the file.

    Args:
        game: The game, as module:Class or path/to/file.py:Class.
        config: A TOML file.
    """
    for name in SECRETS:
        refuse_flag(f"--{name.replace('_', '-')}", getattr(flags, name, None), f"TICKWIRE_{name.upper()}")
    settings = load_config(config, {"game": game, **(vars(flags) if flags else {})})
    if settings.game is None:
        raise ConfigError("name the game to serve, as in: tickwire serve arena:Arena")
    logs.configure(settings.log_level)
    server = host(load_game(settings.game), settings, _services(settings))
    with _inspector_shown(server, settings):
        run(server, settings)


@contextmanager
def _inspector_shown(server: Server[Any] | MatchServer[Any], config: Config) -> Iterator[None]:
    """Its URL may hold a token that was made up just now. Unless stderr is a terminal, it is somebody's log."""
    with ExitStack() as stack:
        if config.inspect and config.inspect_token is None:
            from tickwire.inspector import Inspector

            shown = str(server.service(Inspector).url)
            if "?token=" in shown and not sys.stderr.isatty():
                file = stack.enter_context(tempfile.NamedTemporaryFile("w", prefix=".tickwire-inspector-"))
                print(shown, file=file, flush=True)
                shown = f"its address, with the token, is in {file.name}"
            print(f"inspector: {shown}", file=sys.stderr, flush=True)
        yield


def _services(config: Config) -> list[Service[Any, Any]]:
    if not config.inspect:
        return []
    from tickwire.inspector import Inspector

    return [Inspector()]


def register(app: App) -> None:
    app.command(serve)
