"""`Server`: runs a game for clients."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

from tickwire.errors import ConfigError, UsageError
from tickwire.game import Game, RulesService, blueprint_of
from tickwire.kernels import say_if_interpreted
from tickwire.limits import Limits
from tickwire.prediction import Prediction
from tickwire.protocol import Cause, Reason
from tickwire.replication import Outlet, Replication
from tickwire.saves import Restoration, freeze
from tickwire.schema import Input
from tickwire.session import ServerHalf, ServerSession, ServerStats, Service
from tickwire.session.service import check_local
from tickwire.transport import Network, Platform, SystemPlatform, Url, keyfile, secrecy, waiting
from tickwire.world import Player, World

G = TypeVar("G", bound=Game, covariant=True)
S = TypeVar("S", bound=ServerHalf)
DEFAULT_URL = "udp://127.0.0.1:7777"
LONGEST_WAIT_S = 0.05
"""So that `stop` is noticed, and pacing and resends go on, even at a low tick rate."""


class Server(Generic[G]):
    """It listens as soon as it is made. Drive it with `run`, with `await serve()`, or with `update` in your own loop.

    `clock` returns seconds. `network` makes every link as bad as it says. `services` are local ones, such as a
    recorder. `key_file` keeps the server's key across restarts, so that clients can pin it; a missing one is made.
    `key` is the secret itself, for where there are no files. `restore` takes what `save` gave, and the game goes on
    from there, with the save's map and settings.
    """

    def __init__(
        self,
        game: G,
        *urls: str,
        clock: Callable[[], float] | None = None,
        network: Network | None = None,
        services: Sequence[Service[Any, Any]] = (),
        limits: Limits | None = None,
        key_file: str | os.PathLike[str] | None = None,
        key: bytes | None = None,
        map: str = "",
        settings: Mapping[str, Any] | None = None,
        restore: bytes | None = None,
        platform: Platform | None = None,
    ) -> None:
        if not isinstance(game, Game):
            hint = f"; write {game.__name__}()" if isinstance(game, type) else ""
            raise UsageError(f"Server takes an instance of a tickwire.Game, not {game!r}{hint}")
        if game.__rules__ is not None:
            raise UsageError(f"this {type(game).__name__} has been given to a Server before; make a new one")
        if not isinstance(limits, Limits | None):
            raise ConfigError(f"limits= takes a tickwire.Limits, not {limits!r}")
        if key is not None and (not isinstance(key, bytes) or len(key) != 32 or key_file is not None):
            raise ConfigError("key= takes the secret as 32 bytes, in place of key_file=")
        check_local(services)
        say_if_interpreted()
        self.game = game
        restoration = None if restore is None else Restoration(restore, type(game))
        platform = platform or SystemPlatform(clock)
        platform.conditions.set(network)
        if key_file is not None:
            key = keyfile.load_or_create(key_file)
        is_given_a_key = key is not None
        if restoration is not None:
            key, map, settings = key or restoration.save.key, restoration.save.map, restoration.save.settings
        if key is not None:
            secrecy.keep(key)
        blueprint, limits = blueprint_of(type(game)), limits or Limits()
        on_wire = [service for service in services if service.channels]
        blueprint = dataclasses.replace(blueprint, services=(*blueprint.services, *on_wire))
        self.session = ServerSession(
            blueprint, urls or [DEFAULT_URL], platform, limits, key, game.on_login, game.load_map
        )
        """What services are given. A game has no need of it."""
        self.session.keeps_own_key = not is_given_a_key
        restoring = None if restoration is None else restoration.prepare(self.session, game.on_migrate)
        local_services = [*(service for service in services if not service.channels), RulesService(game)]
        self.session.start(local_services, map, dict(settings or {}), restoring)
        self._stopping = False

    @property
    def urls(self) -> list[str]:
        """Where it listens, with the real ports."""
        return self.session.urls

    @property
    def pinned_urls(self) -> list[str]:
        """The same with the server's public key. A client given one accepts no other server."""
        key = self.session.public_key
        return [
            link.url if link.encrypted else str(dataclasses.replace(Url.parse(link.url), key=key))
            for link in self.session.gate.transports
        ]

    @property
    def world(self) -> World:
        """The game's world."""
        return self.game.world

    @property
    def players(self) -> list[Player]:
        """Those who have joined, oldest first."""
        return self.world.players

    @property
    def tick(self) -> int:
        """The number of the tick that is running, or that ran last. Unlike `world.tick`, it counts on in a pause."""
        return self.session.tick

    @property
    def stats(self) -> ServerStats:
        """Totals since the start."""
        return self.session.stats

    @property
    def closed(self) -> bool:
        return self.session.closed

    @property
    def network(self) -> Network | None:
        """The emulated network of every link that has none of its own. It can be changed at any time."""
        return self.session.platform.conditions.default

    @network.setter
    def network(self, network: Network | None) -> None:
        self.session.platform.conditions.set(network)

    def service(self, cls: type[Service[S, Any]]) -> S:
        """The server half of a service."""
        return self.session.service(cls)

    def add_stand_in(self, name: str = "", outlet: Outlet | None = None) -> Player:
        """Join a player who has no socket and acknowledges everything: for load tests. `kick` removes it."""
        player = self.service(Replication).add_stand_in(name, outlet or Outlet())
        self.session.guard(self.game.on_join, player)
        self.session.guard.raise_pending()
        return player

    def steer(self, stand_in: Player, controls: Input) -> None:
        """Set a stand-in's controls, as `client.controls` would."""
        self.service(Prediction).steer(stand_in, controls)

    def save(self) -> bytes:
        """The whole game, secrets included, for `restore=`. Raises `SaveError` that names what cannot be saved."""
        return self.begin_save()()

    def begin_save(self) -> Callable[[], bytes]:
        """The quick part of `save`. Call what it returns for the rest, on any thread, while the game goes on."""
        return freeze(self.session)

    def update(self) -> int:
        """Receive, run the ticks that are due, and send. It never blocks. Returns how many ticks ran."""
        return self.session.update()

    def run(self, seconds: float | None = None) -> None:
        """Update until `stop`, Ctrl+C or `seconds`; then close."""
        try:
            for timeout_s in self._updates(seconds):
                waiting.wait(self.session.wakers, timeout_s)
        except KeyboardInterrupt:
            pass
        finally:
            self.close()

    async def serve(self, seconds: float | None = None) -> None:
        """`run` for asyncio. Cancelling it closes the server."""
        try:
            for timeout_s in self._updates(seconds):
                await waiting.wait_async(self.session.wakers, timeout_s)
        finally:
            self.close()

    def _updates(self, seconds: float | None) -> Iterator[float]:
        clock = self.session.platform.clock
        end = math.inf if seconds is None else clock() + seconds
        while not (self._stopping or self.closed) and clock() < end:
            self.update()
            if not self.closed:
                yield min(max(min(self.session.next_due(), end) - clock(), 0.0), LONGEST_WAIT_S)

    def stop(self) -> None:
        """Make `run` or `serve` close the server and return. Any thread, and a signal handler, may call this."""
        self._stopping = True

    def close(self, reason: str = "the server is shutting down", *, restarting: bool = False) -> None:
        """Deliver what is queued and the reason, then free the ports. Closing twice is safe.

        With `restarting`, clients take it for an outage, and wait for a server that is started from a save.
        """
        self.session.close(Reason(reason, Cause.TIMEOUT if restarting else Cause.SHUTDOWN))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
