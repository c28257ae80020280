"""`Match`: one game on a server, with the door to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tickwire.errors import ConfigError, UsageError
from tickwire.matches.half import MatchService
from tickwire.matches.moving import everyone_in, move, travellers_for
from tickwire.protocol import Cause, Reason
from tickwire.replication import Replication
from tickwire.session import NewMatch, QuickMatch, ServerSession
from tickwire.spelling import SpellChecked
from tickwire.world import Player, World

if TYPE_CHECKING:
    from tickwire.game import Game
    from tickwire.matches.directory import Directory

G = TypeVar("G", bound="Game", covariant=True)


class Match(SpellChecked, Generic[G]):
    """A game's code has its own as `self.match`. A `MatchServer` lists them in `matches`.

    An actor reaches it as `self.world.game.match`, and a test as `sim.match_of(client)`.
    """

    __synonyms__ = dict.fromkeys(("is_open", "opened", "locked", "lock", "started", "joinable"), "open")

    def __init__(self, game: G, session: ServerSession, directory: Directory | None) -> None:
        self.game = game
        self.session = session
        """What services are given. A game has no need of it."""
        self._directory = directory
        self._empty_s = 0.0

    def __repr__(self) -> str:
        return f"<Match of {len(self.session.seats)} players>"  # Its code lets anyone in.

    @property
    def code(self) -> str:
        """Whoever has it can ask to join or to watch. On a `Server` it is `server.code`, or empty."""
        endpoint = self.session.endpoint
        if not self.session.code and endpoint.host is not None and not endpoint.has_updated:
            raise UsageError("the relay cannot have given a code yet; read match.code in on_tick, or show server.code")
        return self.session.whole_code

    @property
    def world(self) -> World:
        return self.session.service(Replication).world

    @property
    def players(self) -> list[Player]:
        """Those who have joined, oldest first."""
        return self.world.players

    @property
    def spectators(self) -> list[Player]:
        """They are not among `players`, and can own nothing."""
        return [seat.player for seat in self.session.seating.spectators.values() if seat.player is not None]

    @property
    def settings(self) -> Mapping[str, Any]:
        """The same as `world.settings`."""
        return self.session.settings

    @property
    def closed(self) -> bool:
        """Whether it has ended."""
        return self.session.closed

    @property
    def open(self) -> bool:
        """Whether newcomers may take its free seats. Set it to False when play begins, and to True for a replacement.

        Players who return, those whom the game moves or groups here, and spectators get in either way.

        So does the rest of a party. Anyone else who is still loading when it is unset never reaches `on_join`. They are
        taken to another match or, if they came by code, told that it takes no more players.
        """
        return self.session.seating.is_open

    @open.setter
    def open(self, is_open: bool) -> None:
        self.session.seating.is_open = bool(is_open)
        self._note_door()

    @property
    def private(self) -> bool:
        """Whether it is left out of quick match and of the list of matches."""
        return self.session.is_private

    @private.setter
    def private(self, is_private: bool) -> None:
        self.session.is_private = bool(is_private)
        self._note_door()

    @property
    def empty_s(self) -> float:
        """How long it lasts on a `MatchServer` with no player. It is 0 unless set; `math.inf` keeps it for good."""
        return self._empty_s

    @empty_s.setter
    def empty_s(self, seconds: float) -> None:
        if not (isinstance(seconds, (int, float)) and seconds >= 0):
            raise ConfigError(f"empty_s must be a number of seconds that is not negative, not {seconds!r}")
        self._empty_s = seconds
        self.session.wake()

    @property
    def free_seats(self) -> int:
        """Those that are not in use, nor held for someone who is away or on their way."""
        session = self.session
        held = sum(half.held_seats for half in session.halves.all)
        return max(session.blueprint.max_players - session.seating.taken - held, 0)

    def party_of(self, player: Player) -> str | None:
        """The same value for all who asked to play together, and None for a player who came alone."""
        return self.session.service(MatchService).parties.get(player.id)

    def move(self, players: Player | Iterable[Player], to: NewMatch | QuickMatch | Match[Any] | str) -> Match[G]:
        """Send players or spectators to one other match, and return it. `to` may also be a code.

        They leave after this tick, and arrive with their name, identity and `data`, and without `on_login`. Those who
        share a screen go together. Raises `Refused` if there is no room for all, and then nobody moves.

        A `NewMatch` is as private as this one unless it says otherwise. A `QuickMatch` finds another open public match
        that fits them all, or else starts one. A match or a code takes them even if that match is not open.

        They bring their party too, and `data` is as `on_leave` left it. They reach `on_join` about five round trips
        later. Their seats are held meanwhile, through an outage or a restart of either side. A player who restarts
        their program finds the new seat by a quick match, or by the code that they typed before. Those who share a
        screen go with the first of them who is moved. A kick overrules a move.
        """
        travellers = travellers_for(self, [players] if isinstance(players, Player) else list(players))
        return move(self, travellers, to, self._many())[0]

    def move_all(self, to: NewMatch | QuickMatch | Match[Any] | str) -> Match[G]:
        """`move` everyone, even those who are still loading or on their way here, and end this match: for a rematch.

        If `to` is a `NewMatch`, it has this match's settings and first map unless it names others, and this match's
        code and its reservations lead there from now on.

        The new match takes over the teams too. If this match was not open, quick match passes the new one over until
        its players have joined.
        """
        directory, half = self._many(), self.session.service(MatchService)
        if isinstance(to, NewMatch):
            zone = half.zone if to.map is None else to.map
            to = NewMatch(private=to.private, settings=half.first_settings | dict(to.settings), map=zone)
        target, ids = move(self, everyone_in(self), to, directory)
        if isinstance(to, NewMatch):
            directory.hand_down_codes(self, target)
            target.session.service(MatchService).is_rematch = not self.open
            self.session.announce("on_rematch", target.session, ids)
        self.open, half.is_spent = False, True
        return target

    def find(self, code: str) -> Match[G] | None:
        """Another match of this server. A game that is saved keeps a match's code, since it cannot keep the match."""
        return self._many().find(code)

    def _many(self) -> Directory:
        if self._directory is None:
            raise UsageError("a Server has no other match to move to; run the game in a tickwire.MatchServer")
        return self._directory

    def close(self, reason: str = "the match has ended") -> None:
        """Deliver what is queued and the reason, and end it. Closing twice is safe. On a `Server`, that closes too."""
        self.session.service(MatchService).is_spent = True
        self.session.close(Reason(str(reason), Cause.SHUTDOWN))

    def _note_door(self) -> None:
        if self._directory is not None:
            self._directory.note_door(self)
