"""`tickwire types`."""

import shutil
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from tickwire import ConfigError
from tickwire.cli.loading import load_game
from tickwire.cli.typescript import declarations
from tickwire.game import blueprint_of
from tickwire.transport.web import CLIENT_FOLDER


def types(
    game: str,
    /,
    *,
    out: Annotated[Path | None, Parameter(alias="-o")] = None,
    with_client: Annotated[bool, Parameter(negative="")] = False,
    client_module: str = "./tickwire.js",
) -> None:
    """Write a game's TypeScript declarations, for the browser client.

    Args:
        game: As module:Class.
        out: The file to write, such as web/game.d.ts. Without it they are printed.
        with_client: Copy tickwire.js and tickwire.d.ts into the same folder.
        client_module: Where the declarations import the client's types from.
    """
    if with_client and out is None:
        raise ConfigError("--with-client needs --out, to know the folder")
    blueprint = blueprint_of(load_game(game))
    text = declarations(blueprint.name, blueprint.description, client_module, blueprint.version)
    if out is None:
        print(text, end="")
        return
    if out.suffix not in (".ts", ".mts", ".cts") or out.name == "tickwire.d.ts":
        raise ConfigError(f"--out takes a TypeScript file of the game's own, such as web/game.d.ts, not {out}")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text, encoding="utf-8", newline="\n")
        for name in ("tickwire.js", "tickwire.d.ts") if with_client else ():
            shutil.copyfile(CLIENT_FOLDER / name, out.with_name(name))
    except OSError as error:
        raise ConfigError(f"cannot write {error.filename}: {error.strerror}") from None


def register(app: App) -> None:
    app.command(types)
