"""What `Server` and `MatchServer` have in common: an endpoint, the loop that drives it, and the start of a game."""

from __future__ import annotations

import dataclasses
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from tickwire import discovery
from tickwire.collector import FullCollections
from tickwire.errors import ConfigError
from tickwire.game import Game, blueprint_of
from tickwire.kernels import say_if_interpreted
from tickwire.limits import Limits
from tickwire.matches import Directory, Match, MatchService
from tickwire.protocol import Cause, Reason
from tickwire.relay.address import with_options
from tickwire.rules import RulesService
from tickwire.saves import Restoration
from tickwire.session import Endpoint, ServerHalf, ServerSession, ServerStats, Service
from tickwire.session.service import check_local
from tickwire.transport import Network, Platform, SystemPlatform, Url, keyfile, secrecy, waiting

G = TypeVar("G", bound=Game)
S = TypeVar("S", bound=ServerHalf)
DEFAULT_URL = "udp://127.0.0.1:7777"
LONGEST_WAIT_S = 0.05
"""So that `stop` is noticed, and pacing and resends go on, even at a low tick rate."""
GATHER_S = 5e-6
"""For each match, up to `LONGEST_GATHER_S`: a pause after an update, so that the next has more than one datagram."""
LONGEST_GATHER_S = 0.005


class Runner(ABC):
    session: ServerSession
    """What services are given. A game has no need of it."""

    def __init__(
        self,
        game: type[Game],
        urls: Sequence[str],
        *,
        clock: Callable[[], float] | None,
        network: Network | None,
        services: Sequence[Service[Any, Any]],
        limits: Limits | None,
        key_file: str | os.PathLike[str] | None,
        key: bytes | None,
        saved_key: bytes | None,
        direct: bool,
        map_port: bool,
        discoverable: bool | str,
        platform: Platform | None,
    ) -> None:
        if not isinstance(limits, Limits | None):
            raise ConfigError(f"limits= takes a tickwire.Limits, not {limits!r}")
        if key is not None and (not isinstance(key, bytes) or len(key) != 32 or key_file is not None):
            raise ConfigError("key= takes the secret as 32 bytes, in place of key_file=")
        check_local(services)
        services = [*services, *discovery.services_for(game, services, urls, discoverable)]
        say_if_interpreted()
        platform = platform or SystemPlatform(clock)
        platform.conditions.set(network)
        if key_file is not None:
            key = keyfile.load_or_create(key_file)
        if (secret := key or saved_key) is not None:
            secrecy.keep(secret)
        blueprint, on_wire = blueprint_of(game), [service for service in services if service.channels]
        blueprint = dataclasses.replace(blueprint, services=(*blueprint.services, *on_wire))
        self._services = [*blueprint.services, *(service for service in services if not service.channels)]
        urls = with_options(urls or [DEFAULT_URL], direct, map_port)
        self._endpoint = Endpoint(blueprint, urls, platform, limits or Limits(), secret)
        self._endpoint.keeps_own_key = key is None
        self._stopping = False

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._endpoint.release()
            raise

    def _launch(
        self,
        match: Match[G],
        map: str,
        settings: dict[str, Any],
        restoration: Restoration | None,
        directory: Directory | None,
    ) -> None:
        game, session = match.game, match.session
        restoring = None if restoration is None else restoration.prepare(session, game.on_migrate)
        if restoration is not None:
            map, settings = restoration.save.map, restoration.save.settings
        services = [each for each in self._services if directory is None or not each.is_shared]
        services += [MatchService(match, directory), RulesService(match)]
        session.start([(service, service.server) for service in services], map, settings, restoring)

    @property
    def urls(self) -> list[str]:
        """Where it listens, with the real ports."""
        return list(dict.fromkeys(self.session.urls))

    @property
    def pinned_urls(self) -> list[str]:
        """The same with the server's public key. A client given one accepts no other server."""
        key = self.session.public_key
        bare = {link.url for link in self.session.gate.transports if not (link.encrypted or link.proves_addresses)}
        return [str(dataclasses.replace(Url.parse(url), key=key)) if url in bare else url for url in self.urls]

    @property
    def code(self) -> str | None:
        """What friends type to join through the relay. None until the relay has answered, and once closed."""
        return None if self.closed else self._endpoint.code

    @property
    def relay_reason(self) -> Reason | None:
        """Why nobody can join by the code just now, in words for a player. The server goes on trying."""
        return None if self._endpoint.host is None else self._endpoint.host.trouble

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

    def save(self) -> bytes:
        """The whole game, secrets included, for `restore=`. Raises `SaveError` that names what cannot be saved.

        Call it between updates. From the game's own code, use `Game.save`. A save holds:

        - The map's name and settings, `world.tick`, `world.paused` and the state of `world.random`. `load_map` runs
          again at a restore.
        - Actors with their ids, owners, parents and `net` options, and every field at full precision, including hidden
          ones.
        - Players with their `data`, groups, pawns and viewpoints, and what they were shown or hidden. It does not hold
          the tokens that they logged in with.
        - Timers, the state of services, and the plain attributes of the game, the world, actors and players.
          `SaveError` lists what those may contain.
        - Each class variable that differs from what it held when the process's first server began, so the others follow
          the code. This covers the game's class, its actors' classes, and its other classes that have an object in the
          save. A restore sets the variable on the class, which all servers in a process share.

        An object that was in two places is one object again, and a slice of an array is still a view of that array.

        A *constant* is an object of the game's classes that a module names in capitals, as `WHEAT` or as one of
        `CROPS`. It is saved by that name, and comes back as the very same object. It gets its saved attributes back
        unless it is a frozen dataclass, so freeze those whose values should follow the code. A struct, a NamedTuple, or
        a dataclass that is a field's type keeps its saved values. It is the constant again if it contains no collection
        and the constant has those values.
        """
        return self.begin_save()()

    @abstractmethod
    def begin_save(self) -> Callable[[], bytes]:
        """The quick part of `save`. Call what it returns for the rest, on any thread, while the game goes on.

        It copies everything that could change, and only that blocks the game. The save is of this tick, however late
        the function runs. It is the function that raises `SaveError` for a value.

        An autosave blocks for less time. Beforehand, it copies the attributes of actors and the arguments of timers,
        for a few milliseconds in each update. In the tick of the save, it compares those copies with the game, and
        copies again what has changed. Then it encodes in steps, which delays ticks less than a thread that competes for
        the interpreter.

        A field's collection of numbers, strings or structs needs no copy if the game has not touched it since the last
        tick. These are copied in the one tick, so many of them make it longer:

        - Other fields' collections, such as a dict of lists or a list of actors.
        - The attributes of the game, the world and players.
        - Sets, arrays, deques and objects with `__slots__` that attributes or timers hold.
        - The state of services, such as physics and movement.
        """

    def update(self) -> int:
        """Receive, run the ticks that are due, and send. It never blocks. Returns how many ticks ran."""
        return self._endpoint.update()

    def run(self, seconds: float | None = None) -> None:
        """Update until `stop`, Ctrl+C or `seconds`; then close."""
        try:
            for wakers, timeout_s in self._updates(seconds):
                waiting.wait(wakers, timeout_s)
        except KeyboardInterrupt:
            pass
        finally:
            self.close()

    async def serve(self, seconds: float | None = None) -> None:
        """`run` for asyncio. Cancelling it closes the server."""
        try:
            for wakers, timeout_s in self._updates(seconds):
                await waiting.wait_async(wakers, timeout_s)
        finally:
            self.close()

    def _updates(self, seconds: float | None) -> Iterator[tuple[Sequence[waiting.Waker], float]]:
        """What to wait for after each, and for how long at most."""
        with FullCollections(self._endpoint.now) as collections:
            for wait in self._waits(seconds):
                collections.poll(self._endpoint.now)
                yield wait

    def _waits(self, seconds: float | None) -> Iterator[tuple[Sequence[waiting.Waker], float]]:
        endpoint, clock = self._endpoint, self._endpoint.platform.clock
        end = math.inf if seconds is None else clock() + seconds
        while not (self._stopping or self.closed) and clock() < end:
            self.update()
            if self.closed:
                return
            due_at, gather_s = min(endpoint.next_due(), end), min(len(endpoint.matches) * GATHER_S, LONGEST_GATHER_S)
            if gather_s >= waiting.POLL_S / 4:
                left_s = max(due_at - clock(), 0.0)
                if left_s <= 1.25 * gather_s:  # Two updates so close together would cost twice, and gain nothing.
                    yield (), left_s
                    continue
                yield (), gather_s
            yield endpoint.wakers, min(max(due_at - clock(), 0.0), LONGEST_WAIT_S)

    def stop(self) -> None:
        """Make `run` or `serve` close the server and return. Any thread, and a signal handler, may call this."""
        self._stopping = True

    def close(self, reason: str = "the server is shutting down", *, restarting: bool = False) -> None:
        """Deliver what is queued and the reason, then free the ports. Closing twice is safe.

        With `restarting`, clients take it for an outage, and wait for a server that is started from a save.
        Nobody has left, so the game gets `on_close` but no `on_leave`.
        """
        self.session.close(Reason(reason, Cause.TIMEOUT if restarting else Cause.SHUTDOWN))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
