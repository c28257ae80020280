"""`tickwire serve`."""

import dataclasses
import inspect
import os
import sys
from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, Game, Service, logs
from tickwire.cli.loading import load_game
from tickwire.hosting import Config, host, run, values
from tickwire.hosting.config import KEYS


def _flag(key: dataclasses.Field[Any]) -> Any:
    """Flags stay text, so that `Config` reads them exactly as it reads the file and the environment."""
    read, help = key.metadata["read"], key.metadata["help"]
    if read is values.truth:
        return Annotated[bool | None, Parameter(help=help, show_default=False)]
    if read in (values.urls, values.table, values.limits):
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
    variables, and those over the file.

    Args:
        game: The game, as module:Class or path/to/file.py:Class.
        config: A TOML file.
    """
    settings = Config.load(config, os.environ, {"game": game, **(vars(flags) if flags else {})})
    if settings.game is None:
        raise ConfigError("name the game to serve, as in: tickwire serve arena:Arena")
    logs.configure(settings.log_level)
    server = host(_make(load_game(settings.game)), settings, _services(settings))
    if settings.inspect and settings.inspect_token is None:
        from tickwire.inspector import Inspector

        # The URL may hold a token that was made up just now, and tokens are kept out of the log.
        print(f"inspector: {server.service(Inspector).url}", file=sys.stderr, flush=True)
    run(server, settings)


def _make(game: type[Game]) -> Game:
    try:
        inspect.signature(game).bind()
    except TypeError as error:
        raise ConfigError(f"{game.__name__}() is {error}; serve a subclass that needs no arguments") from None
    return game()


def _services(config: Config) -> list[Service[Any, Any]]:
    if not config.inspect:
        return []
    from tickwire.inspector import Inspector

    return [
        Inspector(
            host=config.inspect_host,
            port=config.inspect_port,
            token=config.inspect_token,
            controls=config.inspect_controls,
        )
    ]


def register(app: App) -> None:
    app.command(serve)
