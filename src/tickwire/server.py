"""`Server`: runs a game for clients."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from tickwire.errors import UsageError
from tickwire.game import Game
from tickwire.limits import Limits
from tickwire.matches import Match
from tickwire.prediction import Prediction
from tickwire.replication import Outlet, Replication
from tickwire.runner import Runner
from tickwire.saves import Restoration, freeze
from tickwire.schema import Input
from tickwire.session import ServerSession, Service
from tickwire.transport import Network, Platform
from tickwire.world import Player, World

G = TypeVar("G", bound=Game, covariant=True)


class Server(Runner, Generic[G]):
    """It listens as soon as it is made. Drive it with `run`, with `await serve()`, or with `update` in your own loop.

    `clock` returns seconds. `network` makes every link as bad as it says. `services` are local ones, such as a
    recorder. `key_file` keeps the server's key across restarts, so that clients can pin it; a missing one is made.
    `key` is the secret itself, for where there are no files. `restore` takes what `save` gave, and the game goes on
    from there, with the save's map and settings.

    With a relay's URL it has a `code`. `direct=False` keeps its guests on the relay, so that none learns its address.
    `map_port=True` asks the home's router to open a port, so that more guests go direct. It needs the extra `upnp`.
    `discoverable` lets `discover` list it on the local network; in place of True, it takes the name to be listed by.

    A new key file can be read only by its owner. A UDP server keeps no state and does no key work until a client has
    returned a cookie, which proves its address, and no reply before then is larger than its request. The handshake uses
    X25519, ChaCha20-Poly1305 and SHA-256 from the `cryptography` package. Packets are sealed with AES-256-GCM, or with
    ChaCha20-Poly1305 for a 32-bit client, whose processor may lack instructions for AES. Those that are altered or
    replayed are counted in `stats.drops`. A client that resumes makes fresh keys, accepts only the server key that it
    first saw, and shows its resume secret only after the handshake.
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
        direct: bool = True,
        map_port: bool = False,
        discoverable: bool | str = False,
        platform: Platform | None = None,
    ) -> None:
        if not isinstance(game, Game):
            hint = f"; write {game.__name__}()" if isinstance(game, type) else ""
            raise UsageError(f"Server takes an instance of a tickwire.Game, not {game!r}{hint}")
        if game.__rules__ is not None:
            raise UsageError(f"this {type(game).__name__} has been given to a Server before; make a new one")
        self.game = game
        restoration = None if restore is None else Restoration(restore, type(game))
        super().__init__(
            type(game),
            urls,
            clock=clock,
            network=network,
            services=services,
            limits=limits,
            key_file=key_file,
            key=key,
            saved_key=None if restoration is None else restoration.save.key,
            direct=direct,
            map_port=map_port,
            discoverable=discoverable,
            platform=platform,
        )
        self.session = ServerSession(self._endpoint, game.on_login, game.load_map)
        self._endpoint.open(self.session)
        with self._starting():
            self._launch(Match(game, self.session, None), map, dict(settings or {}), restoration, None)
        self.session.start_clock()

    @property
    def world(self) -> World:
        """The game's world."""
        return self.game.world

    @property
    def players(self) -> list[Player]:
        """Those who have joined, oldest first."""
        return self.world.players

    def add_stand_in(self, name: str = "", outlet: Outlet | None = None) -> Player:
        """Join a player who has no socket and acknowledges everything: for load tests. `kick` removes it.

        It costs the server a client's replication work, without encryption or sending.
        """
        player = self.service(Replication).add_stand_in(name, outlet or Outlet())
        self.session.guard(self.game.on_join, player)
        self.session.guard.raise_pending()
        return player

    def steer(self, stand_in: Player, controls: Input) -> None:
        """Set a stand-in's controls, as `client.controls` would."""
        self.service(Prediction).steer(stand_in, controls)

    def begin_save(self) -> Callable[[], bytes]:
        """The quick part of `save`. Call what it returns for the rest, on any thread, while the game goes on."""
        return freeze(self.session)
