"""From a `Config` to a running server."""

from __future__ import annotations

import dataclasses
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, overload

from tickwire import logs
from tickwire.beacon import Beacon
from tickwire.errors import ConfigError
from tickwire.game import Game, blueprint_of
from tickwire.hosting.agones import Agones
from tickwire.hosting.autosave import Autosave, Saving, SavingMatchServer, SavingServer
from tickwire.hosting.config import SECRETS, Config, refuse_unread_secret
from tickwire.hosting.lifecycle import Lifecycle
from tickwire.hosting.occupancy import beacon_of
from tickwire.hosting.operating import check_url_file, draining_on, publish, signals
from tickwire.hosting.tokens import JoinTokens
from tickwire.hosting.workload import Workload
from tickwire.limits import Limits
from tickwire.match_server import MatchServer
from tickwire.replay import Recorder
from tickwire.schema.scope import signature_of
from tickwire.server import Server
from tickwire.session import Service
from tickwire.transport import Network, secrecy

G = TypeVar("G", bound=Game)
log = logs.get_logger("tickwire.hosting")


@overload
def host(game: G, config: Config, services: Sequence[Service[Any, Any]] = (), **server_options: Any) -> Server[G]: ...
@overload
def host(
    game: type[G], config: Config, services: Sequence[Service[Any, Any]] = (), **server_options: Any
) -> Server[G] | MatchServer[G]: ...
def host(
    game: G | type[G], config: Config, services: Sequence[Service[Any, Any]] = (), **server_options: Any
) -> Server[G] | MatchServer[G]:
    """A listening server with what `config` asks for. Other keywords go to the server.

    With `matches` in the config it is a `MatchServer`, which needs the game's class and not an instance.

    For the inspector, pass `services=[tickwire.inspector.Inspector()]`, to which the config's `inspect_` settings
    apply. It raises `ConfigError` if `TICKWIRE_TOKEN_SECRET`, or the file that `TICKWIRE_CONFIG` names, sets a token
    secret and `config` has none.
    """
    blueprint = blueprint_of(type(game) if isinstance(game, Game) else game)
    game = _fitted(game, config)
    if config.url_file is not None:
        check_url_file(Path(config.url_file))  # Before a recorder takes its file.
    for secret in filter(None, (getattr(config, name) for name in SECRETS)):
        secrecy.keep(secret)
    own: list[Service[Any, Any]] = [Lifecycle(drain_s=config.drain_s, idle_s=config.idle_s), Workload()]
    declared = blueprint.services
    if not any(isinstance(service, Beacon) for service in (*declared, *services)):
        if config.beacon:
            # The game never asked for reservations, so strangers must not be able to hold its seats.
            own.append(Beacon(reservations=config.reserve_secret is not None))
        elif config.reserve_secret is not None:
            raise ConfigError("reserve_secret needs a beacon; leave out beacon = false")
    if config.token_secret is not None:
        own.append(JoinTokens(config.token_secret))
    elif not any(isinstance(service, JoinTokens) for service in (*declared, *services)):
        refuse_unread_secret(config)
    if config.record is not None:
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", config.name or blueprint.name)
        path = config.record.replace("{time}", time.strftime("%Y%m%d-%H%M%S", time.gmtime())).replace("{name}", name)
        own.append(Recorder(path, config.overwrite))
    if config.inspect and not any(service.name == "inspector" for service in services):
        raise ConfigError("inspect is set; give host() services=[Inspector(...)], as tickwire serve does")
    if config.agones:
        own.append(Agones() if config.idle_s is None else Agones(idle_s=config.idle_s))
    make: Callable[..., Server[G] | MatchServer[G]] = Server if config.matches is None else MatchServer
    if config.save is not None:
        make = SavingServer if config.matches is None else SavingMatchServer
        make = partial(make, save=config.save, every_s=config.save_every_s)
    limits = dict(config.limits)
    if config.matches is not None:
        make, limits["matches"] = partial(make, code_prefix=config.code_prefix), config.matches
    server = make(
        game,
        *config.urls(),
        services=[*own, *(_inspector(s, config) if s.name == "inspector" else s for s in services)],
        network=Network.parse(config.network) if config.network else None,
        limits=Limits(**limits),
        key=bytes.fromhex(config.key) if config.key else None,
        key_file=config.key_file,
        map=config.map,
        settings=config.settings,
        **{"discoverable": config.discoverable} | server_options,
    )
    if (beacon := beacon_of(server.session)) is not None:
        beacon.configure(config.name, config.reserve_secret)
    if isinstance(server, Saving):
        server.start_saving()
    return server


def _fitted(game: G | type[G], config: Config) -> G | type[G]:
    """The class for many matches, and an instance for one."""
    if not isinstance(game, type):
        if config.matches is not None:
            raise ConfigError(f"matches is set, so host() takes the class {type(game).__name__}, and not an instance")
        return game
    try:
        signature_of(game).bind()
    except TypeError as error:
        raise ConfigError(f"{game.__name__}() is {error}; serve a subclass that needs no arguments") from None
    if config.matches is None:
        return game()
    # Or the first player would find the mistake. A trial match could find more, but on_start may have side effects.
    try:
        game.load_map(config.map)
    except Exception as error:
        error.add_note(f"in load_map({config.map!r})" + ("" if config.map else "; name a map with the setting map"))
        raise
    return game


def _inspector(given: Any, config: Config) -> Any:
    """The caller makes the inspector, and the config's settings for it must hold all the same."""
    settings = {name: getattr(config, f"inspect_{name}") for name in ("host", "port", "token", "controls")}
    changed = {name: value for name, value in settings.items() if value != getattr(Config(), f"inspect_{name}")}
    return dataclasses.replace(given, **changed)


def run(server: Server[Any] | MatchServer[Any], config: Config) -> None:
    """Run a server from `host` until it ends. SIGTERM drains it; Ctrl+C or a second SIGTERM closes it at once.

    On Windows, Ctrl+Break drains it, and everywhere so does the appearance of the `drain_file`. A close waits for the
    current tick to end. Either way, `tickwire serve` exits with 0.
    """
    lifecycle = server.service(Lifecycle)
    with server, signals(lifecycle.drain, lambda: lifecycle.draining is not None, server.stop):
        run_without_signals(server, config)


def run_without_signals(server: Server[Any] | MatchServer[Any], config: Config) -> None:
    with server, draining_on(config.drain_file, server.service(Lifecycle).drain):
        _announce(server, config)
        if config.token_secret is not None:
            log.info("join tokens must name this server: %s", server.service(JoinTokens).server_key)
        if config.static is not None:
            from tickwire.transport.web import page_url

            log.info("its page is at %s", page_url(server.urls))
        server.run(config.seconds)
    publish([], config.url_file)
    log.info("closed at tick %d", server.tick)
    if isinstance(server, Saving) and (error := server.service(Autosave).final_error) is not None:
        raise error


def _announce(server: Server[Any] | MatchServer[Any], config: Config) -> None:
    """A relay's URL leads here only with the code in it, so that one is told when the relay has answered."""
    name, host = config.name or server.session.blueprint.name, server.session.endpoint.host

    def tell() -> None:
        urls = [url for url in server.pinned_urls if server.code or not url.startswith("relay:")]
        for url in urls:
            log.info("%s is listening on %s", name, url)
        if server.code:
            log.info("its code is %s", server.code)
        if urls:
            publish(urls, config.url_file)

    if host is not None:
        host.on_code = partial(server.session.guard, tell)
    tell()
