"""`tickwire ping`."""

from collections.abc import Sequence
from json import dumps
from typing import Annotated

import msgspec
from cyclopts import App, Parameter

from tickwire import Cause, ConfigError, Discovered, RequestFailed, discover, logs
from tickwire.beacon import BeaconClient, Listing, Status
from tickwire.discovery.asking import WAIT_S
from tickwire.discovery.wire import PORT
from tickwire.relay.survey import survey
from tickwire.transport import Url

MOST_PAGES = 1000
"""So that a server cannot keep it asking for ever."""


def ping(
    url: str | None = None,
    *,
    lan: Annotated[bool, Parameter(negative="")] = False,
    code: str | None = None,
    limit: int = 20,
    timeout_s: float | None = None,
    json: Annotated[bool, Parameter(negative="")] = False,
) -> int:
    """Print a server's status, without joining it. The exit code is 1 if it does not answer.

    Args:
        url: The server, such as udp://127.0.0.1:7777. For a relay, it also shows what the routers allow.
        code: The host's code at a relay. On a server with many matches, the match to ask.
        lan: In place of a URL: list the discoverable servers on this network, of any game.
        limit: The most public matches to list.
        timeout_s: How long to wait for each answer. Default 5, or 0.75 with --lan.
        json: Print one JSON object.
    """
    if (url is not None) == lan or (lan and code is not None):
        raise ConfigError("give a server's URL, or --lan alone to list those on this network")
    if timeout_s is None:
        timeout_s = WAIT_S if lan else 5.0
    if not timeout_s > 0:
        raise ConfigError(f"--timeout-s must be above 0, not {timeout_s}")
    if url is None:
        return _print_discovered(discover(None, timeout_s), json)
    if limit < 0:
        raise ConfigError(f"--limit must be 0 or more, not {limit}")
    route = survey(url, code, timeout_s) if Url.parse(url).scheme == "relay" else None
    if route is not None and not json:
        _show(route.rows())
    if route is not None and route.host_router is None:
        if json:
            print(dumps(route.figures()))
        return 0
    with BeaconClient(url, code=code) as beacon:
        try:
            status = beacon.wait(beacon.status(), timeout_s)
        except RequestFailed:
            if route is None or beacon.game is None or not (beacon.reason and beacon.reason.cause is Cause.CLOSED):
                raise
            # A player's game seldom has a beacon, and the way to it is what was asked.
            print(dumps(route.figures() | {"game": beacon.game})) if json else _show([("game", beacon.game)])
            return 0
        listed = _listed(beacon, limit + 1, timeout_s) if status.matches and limit else []
    if json:
        many: dict[str, object] = {} if status.matches is None else {"room": status.room, "public": listed[:limit]}
        many |= {} if route is None else route.figures()
        print(dumps(msgspec.to_builtins(msgspec.structs.asdict(status) | {"free": status.free} | many, str_keys=True)))
        return 0
    rows = [*_rows(status), *((match.code, _described(match, status)) for match in listed[:limit])]
    _show([*rows, *[("...", "there are more; raise --limit")] * (len(listed) > limit)])
    return 0


def _show(rows: Sequence[tuple[str, object]]) -> None:
    for name, value in rows:
        print(logs.escape(f"{name:<10} {value}"))


def _print_discovered(servers: list[Discovered], json: bool) -> int:
    if json:
        rows = [msgspec.structs.asdict(each.status) | {"free": each.status.free, "url": each.url} for each in servers]
        for row in rows:
            del row["details"]  # A stranger's may not be JSON.
        print(dumps({"servers": rows}))
    elif not servers:
        print("no server answered; one must be discoverable, and its firewall must let in UDP port", PORT)
    for server in [] if json else servers:
        status = server.status
        cells = status.name, f"{status.game} {status.version}".strip(), f"{status.players}/{status.max_players}"
        print(server.url, *filter(None, (*cells, status.map)), sep="  ")
    return 0 if servers else 1


def _listed(beacon: BeaconClient, count: int, timeout_s: float) -> list[Listing]:
    listed: list[Listing] = []
    after = ""
    for _ in range(MOST_PAGES):
        page = beacon.wait(beacon.matches(after=after), timeout_s)
        listed += page.matches
        if page.next is None or len(listed) >= count:
            break
        after = page.next
    return listed


def _rows(status: Status) -> list[tuple[str, object]]:
    return [
        ("name", status.name),
        ("game", status.game),
        *((name, value) for name in ("version", "code") if (value := getattr(status, name))),
        ("map", status.map or "-"),
        *([] if status.matches is None else [("matches", f"{status.matches}/{status.max_matches}")]),
        ("players", f"{status.players}/{status.max_players}, {status.reserved} reserved"),
        *((f"team {team}", f"{free} free") for team, free in status.teams.items()),
        *status.details.items(),
        *([] if status.open else [("state", "not open")]),
        *(("state", state) for state in ("draining", "overloaded") if getattr(status, state)),
        ("ping", f"{status.ping_ms:.1f} ms"),
    ]


def _described(match: Listing, server: Status) -> str:
    cells = [
        f"{match.players} playing, " + (f"{match.free} free" if match.open else "not open"),
        f"{match.spectators} watching" if match.spectators else "",
        match.name if match.name != server.name else "",
        match.map,
        " ".join(f"{name:.40}={value!s:.40}" for name, value in (match.settings | match.details).items()),
    ]
    return "  ".join(filter(None, cells))


def register(app: App) -> None:
    app.command(ping)
