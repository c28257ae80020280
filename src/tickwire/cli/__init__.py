"""The `tickwire` command. Each module in `commands` adds its own part with `register(app)`."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

from cyclopts import App

from tickwire import TickwireError, __version__
from tickwire.cli import commands


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A player's name may be outside the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    app = App(
        name="tickwire",
        help="Multiplayer networking for Python games and simulations.",
        version=__version__,
        result_action="return_int_as_exit_code_else_zero",
    )
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    try:
        return int(app(arguments))
    except TickwireError as error:
        print(f"tickwire: {error}", file=sys.stderr)
        return 1
