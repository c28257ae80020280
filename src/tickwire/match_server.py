"""`MatchServer`: runs many matches of one game behind the same ports."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from tickwire import codes
from tickwire.collector import time_collections
from tickwire.errors import ConfigError, DeclarationError, SaveError, UsageError
from tickwire.game import Game, blueprint_of
from tickwire.limits import Limits
from tickwire.matches import Directory, Match, Matchmaking, MatchService
from tickwire.runner import Runner
from tickwire.saves import Restoration, freeze
from tickwire.saves.bundle import Bundler, restore_entrance
from tickwire.saves.format import SavedMatches
from tickwire.schema.scope import signature_of
from tickwire.session import NewMatch, ServerSession, Service
from tickwire.transport import Network, Platform

G = TypeVar("G", bound=Game, covariant=True)
T = TypeVar("T")
FIRST_PLAYER_S = 60.0
MAX_PREFIX_LENGTH = 8


class MatchServer(Runner, Generic[G]):
    """It takes the game's class, and makes an instance for each match. It is driven and set up as a `Server` is.

    `map` and `settings` are those of every match that asks for no others. Each code starts with `code_prefix`, by
    which a fleet knows its server. `restore` takes what `save` gave, and brings back every match with its code.

    Case, spaces and dashes in a code do not matter, and no two of its characters look alike. Behind a relay, the
    server's own code goes in front. There are 25 billion codes, and one address may try 20 wrong ones a minute. With
    2,000 matches running, it would find one in about a year.

    Matches share Python's globals. Changing a list, dict or set of a game's or an actor's class is reported as a
    mistake, unless it is annotated `ClassVar`. That is the way to share an object, and it comes back from a save as one
    object. Any other object that two matches hold comes back as two, and the save warns of it.

    Matches also share one thread, its garbage collector, and the `Limits` on matches, codes and queued clients. A match
    that takes longer than a tick gets at most half of the time. An exception is logged with its match's code or, for a
    private match, with `match.session.label`.

    A match in which nothing changes *sleeps*: only its timers and `on_tick` run, until something does change. A pawn,
    an actor with a `step`, a `visible_to` filter, a writable column or a service that works in every tick keeps it
    awake.
    """

    def __init__(
        self,
        game: type[G],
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
        code_prefix: str = "",
        direct: bool = True,
        map_port: bool = False,
        discoverable: bool | str = False,
        platform: Platform | None = None,
    ) -> None:
        _check_game(game)
        is_prefix = isinstance(code_prefix, str) and len(code_prefix) <= MAX_PREFIX_LENGTH
        if not is_prefix or set(code_prefix) - set(codes.ALPHABET):
            raise ConfigError(f"code_prefix takes up to {MAX_PREFIX_LENGTH} of {codes.ALPHABET}, not {code_prefix!r}")
        saved = None if restore is None else SavedMatches.decode(restore)
        super().__init__(
            game,
            urls,
            clock=clock,
            network=network,
            services=services,
            limits=limits,
            key_file=key_file,
            key=key,
            saved_key=None if saved is None else saved.key,
            direct=direct,
            map_port=map_port,
            discoverable=discoverable,
            platform=platform,
        )
        self._game, endpoint = game, self._endpoint
        with self._starting():
            self._directory = Directory(endpoint, self._new_game, map, settings or {}, code_prefix)
            self.session = ServerSession(endpoint, lambda login: None, lambda name: None)
            endpoint.open(self.session)
            self._bundler = Bundler(self.session, game)
            everything = [Matchmaking(game, _overrides(game, "on_queue"), self._directory), *self._services]
            restoring = None if saved is None else partial(restore_entrance, self.session, saved)
            makers = [(service, service.entrance) for service in everything]
            self.session.start(makers, map, dict(settings or {}), restoring)
            if saved is not None:
                self._restore(saved)
        time_collections()
        self.session.start_clock()

    def _blank_match(self, code: str) -> Match[G]:
        game = self._game()
        return Match(game, ServerSession(self._endpoint, game.on_login, game.load_map, code), self._directory)

    def _new_game(self, code: str, map: str, settings: dict[str, Any], is_private: bool) -> Match[G]:
        match = self._blank_match(code)
        match.private = is_private
        self._launch(match, map, settings, None, self._directory)
        return match

    def _restore(self, saved: SavedMatches) -> None:
        """All or nothing, so that new code which does not fit one match can be mended with the save intact."""
        matches: list[Match[G]] = []
        try:
            self._bundler.restore(saved, lambda misfit: self._game().on_migrate(misfit))
            for code, data in saved.matches.items():
                match = self._blank_match(code)
                restoration = _for_match(code, Restoration, data, self._game)
                _for_match(code, self._launch, match, "", {}, restoration, self._directory)
                matches.append(match)
        except BaseException:
            for session in (*(match.session for match in matches), self.session):
                session.abort()
            raise
        for match in matches:
            if not match.closed:
                self._directory.add(match)
        for match in self.matches:
            match.session.service(MatchService).finish_moves()

    @property
    def matches(self) -> list[Match[G]]:
        """Oldest first."""
        return list(self._directory.matches.values())

    def match(self, code: str) -> Match[G] | None:
        """The match with this code, however it was typed."""
        return self._directory.find(code)

    def new_match(
        self, *, private: bool = False, settings: Mapping[str, Any] | None = None, map: str | None = None
    ) -> Match[G]:
        """Start one from the server's own code. It waits a minute for a first player; its `empty_s` can be longer.

        Raises `Refused` if the server holds as many as it may.
        """
        if self._endpoint.host is not None and self.code is None and self.relay_reason is None:
            raise UsageError("a match's code begins with the server's, so update until server.code is not None")
        match: Match[G] = self._directory.create(NewMatch(private=private, settings=settings or {}, map=map), None)
        match.session.service(MatchService).awaited_until = match.session.now + FIRST_PLAYER_S
        return match

    def begin_save(self) -> Callable[[], bytes]:
        """The quick part of `save`. Call what it returns for the rest, on any thread, while the game goes on.

        The save holds every match with its code, its settings, whether it is open or private, and the players who are
        on their way to it. Spectators log in again. Queues and unfinished parties are not saved. The class variables of
        the game and its actors are saved even if no match is running, and are back before any `on_restore`.

        The save is of one moment. `SaveError` names the code of the first match that cannot be saved. A restore is all
        or nothing too, so you can mend your code with the save intact. It takes every match, even beyond
        `Limits.matches`. A match to which nobody returns within `Limits.resume_s` ends. After `close`, this raises
        `UsageError`.

        An autosave takes up to four matches in each update. If players move meanwhile, both of their matches are taken
        again, so nobody is saved twice. Class variables are taken last, so they may be newer than a match. The save at
        shutdown is of one moment.
        """
        if self.closed and not self._endpoint.is_in_last_tick:
            raise UsageError(
                "the server is closed, and its matches have ended; save before close(), as `tickwire serve --save` "
                "does. run() and serve() close it, so use update() in a loop of your own"
            )
        frozen = {match.session.code: _for_match(match.code, freeze, match.session) for match in self.matches}
        bundle = self._bundler.begin()
        return lambda: bundle(
            {code: _for_match(code, each) for code, each in frozen.items()},
            {code: each.mutables for code, each in frozen.items()},
        )


def _for_match(code: str, work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    except SaveError as error:
        raise SaveError(f"in the match {code}, {error}") from error


def _overrides(game: type[Game], hook: str) -> bool:
    return inspect.getattr_static(game, hook) is not inspect.getattr_static(Game, hook)


def _check_game(game: type[Game]) -> None:
    blueprint_of(game)
    try:
        signature_of(game).bind()
    except TypeError as error:
        raise UsageError(f"{game.__name__}() is {error}; serve a subclass that needs no arguments") from None
    for hook in "on_enqueue", "on_queue":
        if not isinstance(inspect.getattr_static(game, hook), (classmethod, staticmethod)):
            raise DeclarationError(f"{game.__name__}.{hook} runs before there is a match, so it needs @classmethod")
    if inspect.iscoroutinefunction(game.on_queue):
        raise DeclarationError(f"{game.__name__}.on_queue cannot be async; fetch what it needs in on_enqueue")
    if _overrides(game, "on_enqueue") and not _overrides(game, "on_queue"):
        raise DeclarationError(f"{game.__name__}.on_enqueue would never run, since the game has no on_queue")
