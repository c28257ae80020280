"""`tickwire serve`."""

import dataclasses
from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, logs
from tickwire.cli.inspecting import inspector_for, inspector_shown
from tickwire.cli.loading import load_config, load_game
from tickwire.cli.secret_flags import refuse_flag
from tickwire.hosting import host, run, tables, values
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
    reload: Annotated[bool, Parameter(negative="")] = False,
    flags: Annotated[Flags, Parameter(name="*")] = None,
) -> int:
    """Run a game's server.

    Each option is also a key of the config file (drain_s) and a variable (TICKWIRE_DRAIN_S). Flags win over
    variables, and those over the file. Secrets have no flag, since other users can read a command line: set
    TICKWIRE_KEY, TICKWIRE_TOKEN_SECRET, TICKWIRE_RESERVE_SECRET and TICKWIRE_INSPECT_TOKEN, or use the file.

    Args:
        game: The game, as module:Class or path/to/file.py:Class.
        config: A TOML file.
        reload: Restart from a save whenever the game's source changes. Players stay in. This one is only a flag.
    """
    for name in SECRETS:
        refuse_flag(f"--{name.replace('_', '-')}", getattr(flags, name, None), f"TICKWIRE_{name.upper()}")
    settings = load_config(config, {"game": game, **(vars(flags) if flags else {})})
    if settings.game is None:
        raise ConfigError("name the game to serve, as in: tickwire serve arena:Arena")
    logs.configure(settings.log_level)
    if reload:
        from tickwire.cli.reloading import Supervisor

        return Supervisor(settings, config).run()
    server = host(load_game(settings.game), settings, inspector_for(settings))
    with inspector_shown(server, settings):
        run(server, settings)
    return 0


def register(app: App) -> None:
    app.command(serve)
