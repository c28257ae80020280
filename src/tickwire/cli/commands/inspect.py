"""`tickwire inspect`."""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Annotated

from cyclopts import App, Parameter

from tickwire.cli.secret_flags import refuse_flag
from tickwire.errors import TransportError

REFRESH_S = 1.0


def register(app: App) -> None:
    app.command(inspect)


def inspect(
    url: str = "http://127.0.0.1:7780",
    /,
    *,
    token: str | None = None,
    match: str | None = None,
    once: Annotated[bool, Parameter(negative="")] = False,
    as_json: Annotated[bool, Parameter(name="--json", negative="")] = False,
) -> int:
    """Watch a running server's inspector in the terminal.

    Parameters
    ----------
    url
        The address that the server printed.
    token
        The inspector's token, for --once and --json. The live view takes it only from TICKWIRE_INSPECT_TOKEN.
    match
        On a server with many matches, the number or the code of one to look into.
    once
        Print the figures and exit, as it does when the output is not a terminal.
    as_json
        Print the server's stats as one JSON object, and exit.
    """
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from tickwire.inspector import terminal
    from tickwire.inspector.remote import StalledError, fetch_stats

    console = Console()
    is_live = console.is_terminal and not (once or as_json)
    if is_live:  # The others are over as soon as a refusal would be.
        refuse_flag("--token, or a URL with ?token=,", url if "token=" in url else token, "TICKWIRE_INSPECT_TOKEN")
    token = token or os.environ.get("TICKWIRE_INSPECT_TOKEN")
    try:
        stats = fetch_stats(url, token, match)
    except StalledError as error:  # It holds a stack, whose lines are escaped one by one.
        print(f"tickwire: {error}", file=sys.stderr)
        return 1
    if as_json:
        print(json.dumps(stats))
    elif not is_live:
        console.print(terminal.render(stats))
    else:
        with suppress(KeyboardInterrupt), Live(terminal.render(stats), console=console, auto_refresh=False) as live:
            while True:
                live.refresh()
                time.sleep(REFRESH_S)
                try:
                    live.update(terminal.render(fetch_stats(url, token, match)))
                except TransportError as error:  # The server may go on, or come back.
                    live.update(Text(str(error), "red"))
    return 0
