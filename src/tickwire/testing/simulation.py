"""`Simulation`: a real server and real clients, on virtual time and without sockets."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

from tickwire.beacon import BeaconClient
from tickwire.client import Client
from tickwire.discovery import Discovery
from tickwire.errors import ConfigError, Refused, UsageError
from tickwire.game import Game
from tickwire.match_server import MatchServer
from tickwire.matches import Match
from tickwire.relay import RelayLimits
from tickwire.server import Server
from tickwire.session import Event
from tickwire.testing.convergence import differences
from tickwire.testing.relay import SimulatedRelay
from tickwire.transport import Hub, MemoryPlatform, Network
from tickwire.transport.routers import Router

G = TypeVar("G", bound=Game, covariant=True)
E = TypeVar("E", bound=Event)
PATIENCE_S = 60.0
MAX_DIFFERENCES_SHOWN = 20


class Simulation(Generic[G]):
    """The same seed and the same calls give the same bytes. An exception in the game's code is raised from `run`.

    The server and every client are updated `frame_rate` times a virtual second; by default a few times a tick, and at
    least 120. Other keywords, such as `limits` and `services`, go to the `Server`.

    Given the game's class in place of an instance, it runs a `MatchServer`.

    With `relay=True`, or a `router` for the server's home, the server has a code, and clients come through a relay.
    """

    def __init__(
        self,
        game: G | type[G],
        seed: int = 0,
        network: Network | None = None,
        frame_rate: float | None = None,
        *,
        relay: bool | RelayLimits = False,
        router: Router | None = None,
        **server_options: Any,
    ) -> None:
        if frame_rate is not None and not (isinstance(frame_rate, (int, float)) and 0 < frame_rate < math.inf):
            raise ConfigError(f"frame_rate must be a positive number, not {frame_rate!r}")
        self.seed = seed
        self.hub = Hub(seed)
        """The in-memory network. Its `taps` see every datagram."""
        self.network = network or Network()
        self._router, self._relay = router, None
        if relay or router is not None:
            self._relay = SimulatedRelay(self.hub, relay if isinstance(relay, RelayLimits) else None)
        self.server: Server[G] | Any = self._serve(game, server_options)
        self._game_class = game if isinstance(game, type) else type(game)
        self._server_options = server_options
        self.clients: list[Client] = []
        """Those that are running: not dropped, closed or disconnected."""
        self.each_frame: list[Callable[[], object]] = []
        """Called after every frame, as a game's drawing code would be."""
        tick_rate = self.server.session.blueprint.tick_rate
        self.frame_rate = frame_rate or tick_rate * math.ceil(120 / tick_rate)
        self._frames = 0
        self._events: dict[Client, list[Event]] = {}
        self._frozen_until: dict[Client, float] = {}

    def _serve(self, game: G | type[G], options: dict[str, Any]) -> Server[G] | MatchServer[G]:
        platform, urls = MemoryPlatform(self.hub, router=self._router), [self._relay.url] if self._relay else []
        urls += ["udp://0.0.0.0:7777"] if options.get("discoverable") else []
        if isinstance(game, type):
            return MatchServer(game, *urls, platform=platform, **options)
        return Server(game, *urls, platform=platform, **options)

    @property
    def relay(self) -> SimulatedRelay:
        """Its `url`, its `stats`, and `stop` and `start` for an outage."""
        if self._relay is None:
            raise UsageError("this simulation has no relay; write Simulation(game, relay=True)")
        return self._relay

    def _url_for(self, code: str | None) -> str:
        if self._relay is None:
            return self.server.urls[0]
        endpoint = self.server.session.endpoint
        self.run(until=lambda: endpoint.code is not None or self.server.relay_reason is not None)
        if endpoint.code is None:
            raise Refused(self.server.relay_reason)
        return self.server.urls[0] if code is None else self._relay.url

    @property
    def game(self) -> G:
        if isinstance(self.server, MatchServer):
            name = self._game_class.__name__
            raise UsageError(f"Simulation({name}) runs many matches, so use match_of(client).game, or write {name}()")
        return self.server.game

    def match_of(self, client: Client) -> Match[G]:
        """The match that a client was last given a seat in."""
        if not isinstance(self.server, MatchServer):
            assert self.game.__rules__ is not None
            return self.game.__rules__.match  # type: ignore[return-value]
        match: Match[G] | None = self.server.match(client.code or "")
        if match is None:
            raise UsageError("that client is in no match: it has no seat yet, or its match has ended")
        return match

    @property
    def now(self) -> float:
        """Virtual seconds since the start."""
        return self.hub.now

    @property
    def network(self) -> Network:
        """For every client that has no `network` of its own. Set it at any time."""
        return self.hub.conditions.default or Network()

    @network.setter
    def network(self, network: Network) -> None:
        self.hub.conditions.set(network)

    def connect(
        self,
        name: str = "",
        *,
        game: type[Game] | None = None,
        url: str | None = None,
        wait: bool = True,
        clock: Callable[[], float] | None = None,
        port: int = 0,
        router: Router | None = None,
        **client_options: Any,
    ) -> Client:
        """Make a client and run until it has joined; raise `Refused` if it is turned away.

        With `wait=False` it returns at once. `clock` is the client's own, for drift; `port` is the one it sends from.
        `router` is that of its home. Through a relay it joins the server's code, unless it is given another `code`.
        Other keywords, such as `token` and `network`, go to the `Client`.
        """
        if router is not None and self._relay is None:
            raise UsageError("routers matter only with a relay; write Simulation(game, relay=True)")
        url = url or self._url_for(client_options.get("code"))
        platform = MemoryPlatform(self.hub, clock, port, router)
        client = Client(game or self._game_class, url, name=name, platform=platform, **client_options)
        self.clients.append(client)
        self._events[client] = []
        if wait:
            self._wait_for(client, name)
        return client

    def _wait_for(self, client: Client, name: str) -> None:
        if self._advance(PATIENCE_S, lambda: client.player or client.spectating or client.reason is not None):
            if client.player is None and not client.spectating:
                raise Refused(client.reason)
            return
        who, when = repr(name) if name else "the client", f"after {PATIENCE_S:g} s (seed {self.seed})"
        if (queued := client.session.queued) is None:
            raise AssertionError(f"{who} has neither joined nor been refused {when}")
        raise AssertionError(
            f"{who} is still queued for {'the rest of its party' if queued.missing else 'a match'} {when}; "
            "write connect(..., wait=False), so that those it waits for can connect too"
        )

    def beacon(self, **options: Any) -> BeaconClient:
        """A beacon's connection to the server or, with `code=`, to one of its matches. It is updated every frame."""
        beacon = BeaconClient(self._url_for(options.get("code")), platform=MemoryPlatform(self.hub), **options)
        self.each_frame.append(beacon.update)
        return beacon

    def discovery(self, game: type[Game] | None = None, *, router: Router | None = None) -> Discovery:
        """A list of the `discoverable` servers in the home behind `router`. It is updated every frame."""
        discovery = Discovery(game or self._game_class, platform=MemoryPlatform(self.hub, router=router))
        self.each_frame.append(lambda: discovery.closed or discovery.update())
        return discovery

    def drop(self, client: Client) -> None:
        """End a client without a word, as a crash would. The server learns of it by the timeout."""
        self._check_running(client)
        self.clients.remove(client)
        client.session.abandon()

    def restart(self, save: bytes, game: G | type[G] | None = None) -> None:
        """Kill the server without a word, unless it is closed, and start another from a save. Clients run on.

        `game` is a new instance; by default one of the same class, made without arguments. With many matches, it
        is a class.
        """
        if not self.server.closed:
            self.server.session.endpoint.abandon()
        self.run(until=lambda: not self.hub.lingering)  # Until the goodbyes are said and the port is free.
        options: dict[str, Any] = self._server_options | {"restore": save}
        game = game or (self._game_class if isinstance(self.server, MatchServer) else self._game_class())
        self.server, self._game_class = self._serve(game, options), game if isinstance(game, type) else type(game)

    def freeze(self, client: Client, seconds: float) -> None:
        """Leave a client without updates for the next `seconds`, as a debugger or a sleeping laptop would."""
        self._check_running(client)
        self._frozen_until[client] = self.now + seconds

    def change_address(self, client: Client) -> None:
        """Move a client to another port, as a NAT or a change of network does."""
        self._check_running(client)
        transport: Any = client.session.dialer.transport
        machine: Any = client.session.dialer.guest and client.session.platform.machine
        if machine is None:
            transport.rebind()
        else:
            machine.change_address()

    def reboot(self, router: Router) -> None:
        """Make a router forget its mappings."""
        self.hub.internet.reboot(router)

    def _check_running(self, client: Client) -> None:
        if client not in self.clients:
            raise UsageError("that client is not running in this simulation")

    @overload
    def events(self, client: Client) -> list[Event]: ...
    @overload
    def events(self, client: Client, cls: type[E]) -> list[E]: ...
    def events(self, client: Client, cls: type[Event] = Event) -> list[Any]:
        """All that the client's updates have returned so far, or those of one class."""
        if client not in self._events:
            raise UsageError("that client is not part of this simulation")
        return [event for event in self._events[client] if isinstance(event, cls)]

    def run(
        self, seconds: float | None = None, *, ticks: int | None = None, until: Callable[[], object] | None = None
    ) -> None:
        """Advance by `seconds` or `ticks`, or until a condition holds.

        With `until`, they are the most that it may take (by default a minute) before an `AssertionError`.
        """
        if (seconds is not None and ticks is not None) or (seconds is None and ticks is None and until is None):
            raise UsageError("run takes seconds= or ticks=, or until= with at most one of them")
        if until is not None and not callable(until):
            raise UsageError(f"until= takes a function, as in until=lambda: ..., not {until!r}")
        if ticks is not None:
            seconds = ticks * self.server.session.tick_s
        seconds = PATIENCE_S if seconds is None else seconds
        if not (isinstance(seconds, (int, float)) and 0 <= seconds < math.inf):
            raise ConfigError(f"run needs a length of time that is not negative, not {seconds!r}")
        if not self._advance(seconds, (lambda: False) if until is None else until) and until is not None:
            raise AssertionError(f"the condition did not hold within {seconds:g} s (seed {self.seed})")

    def _advance(self, seconds: float, until: Callable[[], object]) -> bool:
        """Return whether the condition came to hold."""
        for _ in range(math.ceil(seconds * self.frame_rate - 1e-6)):
            if until():
                return True
            self._frame()
        return bool(until())

    def _frame(self) -> None:
        self._frames += 1
        self.hub.now = self._frames / self.frame_rate
        try:
            if not self.server.closed:
                self.server.update()
            self.hub.run_lingering()
            self._update_relay()
            for client in list(self.clients):
                if self._frozen_until.get(client, 0.0) <= self.now:
                    self._events[client] += client.update()
                    if client.reason is not None:
                        self._events[client] += client.update()
                        self.clients.remove(client)
            for callback in self.each_frame:
                callback()
            self._update_relay()
        except Exception as error:
            error.add_note(f"in a Simulation with seed {self.seed}, at tick {self.server.tick}")
            raise

    def _update_relay(self) -> None:
        """After each side, so that it adds no delay of its own."""
        if self._relay is not None:
            self._relay.update()

    def assert_converged(self) -> None:
        """Raise `AssertionError` unless each running client holds exactly what it should see at this moment.

        Time does not advance, so over a slow link let the world come to rest first, or heal the link.
        """
        found = [line for client in self.clients if not client.reason for line in differences(self.server, client)]
        if found:
            shown = "\n  ".join(found[:MAX_DIFFERENCES_SHOWN])
            raise AssertionError(f"{len(found)} differences at tick {self.server.tick} (seed {self.seed}):\n  {shown}")

    def close(self) -> None:
        """Close the clients and the server. Only services that write files need this."""
        for client in self.clients:
            client.close()
        self.server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
