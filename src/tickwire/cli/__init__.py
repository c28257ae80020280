"""The `tickwire` command. Each module in `commands` adds its own part with `register(app)`."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, CycloptsPanel
from rich.console import Console

from tickwire import TickwireError, __version__
from tickwire.cli import commands
from tickwire.cli.secret_flags import redact, refuse_variables
from tickwire.logs import escape


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A player's name may be outside the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    app = App(
        name="tickwire",
        help="Multiplayer networking for Python games and simulations.",
        version=__version__,
        result_action="return_int_as_exit_code_else_zero",
        print_error=False,
        exit_on_error=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        refuse_variables(arguments)
        return int(app(arguments))
    except CycloptsError as error:  # It quotes the arguments, which may be the names of other people's files.
        Console(stderr=True).print(CycloptsPanel("\n".join(map(escape, redact(str(error), arguments).split("\n")))))
        sys.exit(2)
    except TickwireError as error:
        print(f"tickwire: {escape(redact(str(error), arguments))}", file=sys.stderr)
        return 1
