"""`tickwire serve`."""

from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, logs
from tickwire.cli.inspecting import inspector_for, inspector_shown
from tickwire.cli.loading import load_config, load_game
from tickwire.cli.setting_flags import flags_for, given
from tickwire.hosting import host, run
from tickwire.hosting.config import KEYS

Flags: Any = flags_for(key for key in KEYS.values() if key.name != "game")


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

    With --reload, a new process imports the game and restores a trial save while the old one serves on. So on_restore
    and on_close run once more, on a server that nobody can join. The old code runs on if the new code does not import,
    if the game cannot be saved, or if the save does not fit; add was= or on_migrate, or stop the server to start
    afresh. If the new code passes the trial and then does not start, the old code is restored. Clients whose
    declarations differ are disconnected with Cause.SCHEMA.

    It watches each .py file that the server has imported, apart from installed libraries, and acts once changed content
    has been left alone for 0.2 s. It does not watch maps, other data or the config. The ports and the key stay the
    same, but a self-made certificate does not, so give --cert for players on wss:// or wt://. With --record, each
    version gets its own replay.

    Args:
        game: The game, as module:Class or path/to/file.py:Class.
        config: A TOML file.
        reload: Restart from a save whenever the game's source changes. Players stay in. This one is only a flag.
    """
    settings = load_config(config, {"game": game, **given(flags, KEYS)})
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
