"""`tickwire ping`."""

from json import dumps
from typing import Annotated

import msgspec
from cyclopts import App, Parameter

from tickwire import ConfigError, logs
from tickwire.beacon import BeaconClient


def ping(url: str, *, timeout_s: float = 5.0, json: Annotated[bool, Parameter(negative="")] = False) -> None:
    """Print a server's status, without joining it. The exit code is 1 if it does not answer.

    Args:
        url: The server, such as udp://127.0.0.1:7777.
        timeout_s: How long to wait.
        json: Print one JSON object.
    """
    if not timeout_s > 0:
        raise ConfigError(f"--timeout-s must be above 0, not {timeout_s}")
    with BeaconClient(url) as beacon:
        status = beacon.wait(beacon.status(), timeout_s)
    if json:
        print(dumps(msgspec.to_builtins(status, str_keys=True) | {"free": status.free}))
        return
    rows = [
        ("name", status.name),
        ("game", status.game),
        ("map", status.map or "-"),
        ("players", f"{status.players}/{status.max_players}, {status.reserved} reserved"),
        *((f"team {team}", f"{free} free") for team, free in status.teams.items()),
        *status.details.items(),
        *(("state", state) for state in ("draining", "overloaded") if getattr(status, state)),
        ("ping", f"{status.ping_ms:.1f} ms"),
    ]
    for name, value in rows:
        print(logs.escape(f"{name:<10} {value}"))


def register(app: App) -> None:
    app.command(ping)
