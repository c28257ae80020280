"""`tickwire play`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, logs
from tickwire.cli.inspecting import inspector_for, inspector_shown
from tickwire.cli.loading import load_config, load_game
from tickwire.cli.player_programs import PlayerPrograms
from tickwire.cli.setting_flags import flags_for, given
from tickwire.hosting import host, run
from tickwire.hosting.config import KEYS
from tickwire.hosting.turns import Turns

MAX_PLAYERS = 16
_SETTINGS = "network", "map", "settings", "matches", "inspect", "record", "seconds", "log_level"
Flags: Any = flags_for(KEYS[name] for name in _SETTINGS)


def play(
    game: str,
    script: Path,
    /,
    *arguments: str,
    players: int = 2,
    config: Annotated[str | None, Parameter(env_var="TICKWIRE_CONFIG")] = None,
    flags: Annotated[Flags, Parameter(name="*")] = None,
) -> int:
    """Run a game's server and several windows of it on this machine.

    It ends with the last window, and Ctrl+C ends them all. That closes the server, so each client gets a reason. A
    window that is still there 3 seconds later is ended, with the processes that it started. The exit code is 1 if a
    window failed by itself.

    Args:
        game: The game, as module:Class or path/to/file.py:Class.
        script: The Python file that opens a player's window.
        arguments: What the script is given, after --. By default, join {url}. {number} counts the windows from 1.
        players: How many windows, from 1 to 16.
        config: A TOML file, as for serve. The server listens on loopback whatever it says.
    """
    arguments = arguments or ("join", "{url}")
    if not 1 <= players <= MAX_PLAYERS:
        raise ConfigError(f"--players must be from 1 to {MAX_PLAYERS}, not {players}; for more, use tickwire bots")
    if not script.is_file():
        raise ConfigError(f"there is no file {script}; name the script that opens a player's window")
    if not any("{url}" in word for word in arguments):
        raise ConfigError("the script's arguments must say where the server's URL goes, as in: -- --server {url}")
    own = {"game": game, "listen": ["udp://127.0.0.1:0"], "drain_s": "0"}
    settings = load_config(config, given(flags, KEYS) | own)
    logs.configure(settings.log_level)

    def stop_if_alone() -> None:
        if not programs.poll():
            server.stop()

    with closing(PlayerPrograms()) as programs:
        server = host(load_game(game), settings, [*inspector_for(settings), Turns(stop_if_alone)])
        with server, inspector_shown(server, settings):
            for number in range(1, players + 1):
                words = [word.replace("{number}", str(number)) for word in arguments]
                words = [word.replace("{url}", server.pinned_urls[0]) for word in words]
                programs.start([sys.executable, str(script.absolute()), *words])
            run(server, settings)
    return int(programs.has_failed)


def register(app: App) -> None:
    app.command(play)
