"""The player's side: `discover`, and `Discovery` for a menu."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, NamedTuple, Self

import msgspec

from tickwire import logs
from tickwire.beacon import Status
from tickwire.discovery import wire
from tickwire.discovery.neighbours import Ip, Neighbours
from tickwire.errors import ConfigError, TransportError, UsageError
from tickwire.game import Game, blueprint_of
from tickwire.protocol import Cause, Reason
from tickwire.session.control import MAX_VERSION_LENGTH, WIRE_VERSION, Hello
from tickwire.session.versions import why_incompatible
from tickwire.transport import Platform, SystemPlatform, Url, waiting
from tickwire.transport.hosts import ip_of

FIRST_PAUSES_S = 0.1, 0.15, 0.25
"""Wi-Fi does not repeat a lost broadcast, so the first questions follow each other quickly."""
PAUSE_S = 0.75
WAIT_S = 0.75
"""Long enough for the answers to four questions."""
MISSED_QUESTIONS = 4
"""A server is dropped after so many. Counted in questions, so that a menu which has stalled loses none."""
MAX_SERVERS = 256
MAX_SERVERS_OF_ONE = 32
"""Of one address."""
MAX_URLS = 16
READ_PER_UPDATE = 2048
_MAX_COUNT = 2**40
_OTHER_BUILD = Reason("The server has another build of the game. You both need the same one.", Cause.SCHEMA)


@dataclass(frozen=True)
class Discovered:
    """A server on this network. All of it is that server's own claim.

    The URL prefers UDP to WebSocket, and IPv4 to IPv6. The status has no `details` if they would take the answer past
    1,200 bytes.
    """

    url: str
    """For `Client`. It pins no key, since anyone on the network could have answered."""
    status: Status
    """As a beacon gives it. Its names are safe to draw and print."""
    reason: Reason | None
    """Why this build of the game cannot join it, in words for a player. None if it can."""


class _Route(NamedTuple):
    rank: tuple[bool, bool, bool]
    """The lowest is best: UDP, then loopback, then IPv4."""
    heard_in: int
    """The number of the last question that was answered with it."""


@dataclass
class _Server:
    origin: Ip
    status: Status
    reason: Reason | None
    routes: dict[str, _Route] = field(default_factory=dict)
    """By URL. Of equals the oldest is shown, so that the URL does not change from frame to frame."""


class Discovery:
    """A list of `game`'s servers on this network that keeps itself current, for a menu. With None, of any game's.

    A new server is listed within a second, and one that has closed goes after about four. The list holds 256 servers,
    and 32 from one address. Games are told apart by the names of their classes, and a subclass and its base list each
    other.

    A server offers those of its `udp://` and `ws://` URLs that the asker can reach. A discoverable server with neither
    raises `ConfigError`. One on loopback is listed only on its own machine, and logs that. On a link with only IPv6,
    listen on `udp://[::]:7777`. If its game declares no `Beacon`, it gets one that takes no reservations.

    A server answers only addresses on its own networks, never with more bytes than it was sent, and at most 30 times a
    second for one address and 500 in all. `tickwire.discovery.wire` gives the format of the datagrams.
    """

    def __init__(self, game: type[Game] | None, *, platform: Platform | None = None) -> None:
        self._blueprint = None if game is None else blueprint_of(game)
        self._names = [] if game is None else wire.names_of(game)
        self._platform = platform = platform or SystemPlatform()
        self._neighbours = Neighbours(platform)
        self._ports = {4: platform.machine.open_local_port(Url("udp", "0.0.0.0", 0))}
        with contextlib.suppress(TransportError):  # This machine has no IPv6.
            self._ports[6] = platform.machine.open_local_port(Url("udp", "::", 0))
        self._asked: dict[bytes, tuple[int, float]] = {}
        """The number and time of each recent question, by its nonce."""
        self._questions, self._ask_at = 0, -math.inf
        self._servers: dict[bytes, _Server] = {}

    @property
    def closed(self) -> bool:
        return not self._ports

    @property
    def servers(self) -> list[Discovered]:
        """As of the last `update`: each server once, in the order in which they were found."""
        return [
            Discovered(min(server.routes.items(), key=lambda item: item[1].rank)[0], server.status, server.reason)
            for server in self._servers.values()
        ]

    def update(self) -> list[Discovered]:
        """Ask and listen. Call it once a frame; it never blocks. Returns `servers`."""
        if self.closed:
            raise UsageError("this Discovery is closed; make a new one")
        now = self._platform.clock()
        self._neighbours.refresh(now)
        origins = Counter(server.origin for server in self._servers.values())
        for port in self._ports.values():
            for datagram, address in port.receive(now)[:READ_PER_UPDATE]:
                self._hear(datagram, address, origins, now)
        if now >= self._ask_at:
            self._forget_the_silent()
            self._ask(now)
        return self.servers

    def _ask(self, now: float) -> None:
        self._ask_at = now + (*FIRST_PAUSES_S, PAUSE_S)[min(self._questions, len(FIRST_PAUSES_S))]
        self._questions += 1
        self._asked = dict(list(self._asked.items())[-MISSED_QUESTIONS:])
        self._asked[nonce := self._platform.entropy(8)] = self._questions, now
        question = wire.question_of(nonce, self._names)
        for address in self._neighbours.everyone():
            if (port := self._ports.get(6 if ":" in address[0] else 4)) is not None:
                port.send([question], address, now)

    def _forget_the_silent(self) -> None:
        oldest = self._questions - MISSED_QUESTIONS
        for server in self._servers.values():
            server.routes = {url: route for url, route in server.routes.items() if route.heard_in > oldest}
        self._servers = {key: server for key, server in self._servers.items() if server.routes}

    def _hear(self, datagram: bytes, address: Any, origins: Counter[Ip], now: float) -> None:
        answer = wire.read_answer(datagram)
        if answer is None or answer.nonce not in self._asked or not _is_plausible(answer.status):
            return
        source, (number, asked_at) = ip_address(address[0]), self._asked[answer.nonce]
        urls = [url for door in answer.doors if (url := self._url_of(door, source, address[3:]))]
        if not (urls and self._neighbours.is_near(source)):
            return
        status = _shown(answer.status, 1000 * (now - asked_at))
        if (server := self._servers.get(answer.server)) is None:
            if len(self._servers) >= MAX_SERVERS or origins[source] >= MAX_SERVERS_OF_ONE:
                return
            origins[source] += 1
            server = self._servers[answer.server] = _Server(source, status, None)
        if all(number > route.heard_in for route in server.routes.values()):
            server.status, server.reason = status, self._why_not(answer, status.version)
        for url in urls:
            known = server.routes.get(str(url))
            if known is not None or len(server.routes) < MAX_URLS:
                rank = url.scheme != "udp", not ip_address(url.host).is_loopback, ":" in url.host
                server.routes[str(url)] = _Route(rank, number if known is None else max(number, known.heard_in))

    def _url_of(self, door: wire.Door, source: Ip, scope: tuple[int, ...]) -> Url | None:
        """None for one that would send the player to another network, or to their own machine."""
        ip, near = ip_of(door.host) if door.host else source, self._neighbours
        if ip is None or door.scheme not in wire.SCHEMES or "%" in door.host:
            return None
        if near.is_own(source):
            is_fair = near.is_own(ip)
        else:
            is_fair = not near.is_own(ip) and (
                near.is_near(ip) if ip.version == 6 else near.share_a_network(ip, source)
            )
        needs_scope = ip.version == 6 and ip.is_link_local
        if not is_fair or (needs_scope and not any(scope)):
            return None
        return Url(door.scheme, f"{ip}%{scope[0]}" if needs_scope else str(ip), door.port)

    def _why_not(self, answer: wire.Answer, version: str) -> Reason | None:
        if (ours := self._blueprint) is None:
            return None
        hello = Hello(WIRE_VERSION, ours.fingerprint, game_version=ours.version)
        reason = why_incompatible(hello, version, answer.wire_version)
        return reason or (None if answer.fingerprint == ours.fingerprint else _OTHER_BUILD)

    def close(self) -> None:
        """Free its sockets. Closing twice is safe."""
        while self._ports:
            self._ports.popitem()[1].close()
        self._platform.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def discover(game: type[Game] | None, seconds: float = WAIT_S) -> list[Discovered]:
    """The discoverable servers of `game` on this network, or with None of any game. It waits `seconds` for them.

    A `Server` that this thread updates cannot answer meanwhile. In a frame loop, use a `Discovery`.
    """
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise ConfigError(f"discover needs a time above 0 seconds, not {seconds!r}")
    platform = SystemPlatform()
    with Discovery(game, platform=platform) as discovery:
        end = platform.clock() + seconds
        while (now := platform.clock()) < end:
            discovery.update()
            waiting.wait(list(discovery._ports.values()), min(end - now, 0.02))
        return discovery.update()


def _is_plausible(status: Status) -> bool:
    counts = status.players, status.max_players, status.reserved, status.barred, status.matches, status.max_matches
    return all(0 <= (count or 0) < _MAX_COUNT for count in counts) and len(status.version) <= MAX_VERSION_LENGTH


def _shown(status: Status, ping_ms: float) -> Status:
    """A zero makes pygame raise as it draws, and other control characters drive a terminal."""
    texts = {name: _safe(getattr(status, name)) for name in ("name", "game", "map", "version", "code")}
    teams = {_safe(team): free for team, free in status.teams.items()}
    return msgspec.structs.replace(status, **texts, teams=teams, ping_ms=ping_ms)


def _safe(text: str) -> str:
    return logs.escape(text)[: wire.MAX_TEXT_LENGTH]
