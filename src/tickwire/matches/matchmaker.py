"""The entrance of a server with many matches: it chooses which of them a login is offered to."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from tickwire.codes import tidied
from tickwire.errors import Refused
from tickwire.matches.apart import SharedStateCheck
from tickwire.matches.directory import Directory
from tickwire.matches.match import Match
from tickwire.matches.moving import move
from tickwire.matches.placement import Offer, Placement, seats_for
from tickwire.matches.waiting import WaitingList
from tickwire.protocol import Cause, Reason
from tickwire.session import ClientHalf, Login, NewMatch, Peer, QuickMatch, Seat, ServerHalf, ServerSession, Service
from tickwire.session.admission import refusal_of, refuse
from tickwire.session.tickets import digest_of

if TYPE_CHECKING:
    from tickwire.game import Game

MOST_REFUSALS = 4
"""After so many open matches have turned a quick match away, it gets a new one."""
MOST_HOMES = 2
"""Many players may share a name and a password, and asking whether one of them has gone takes a second."""


class Matchmaker(ServerHalf):
    """`server.service(Matchmaking)`."""

    def __init__(self, session: ServerSession, game: type[Game], is_grouped: bool, directory: Directory) -> None:
        self._session, self.game, self._is_grouped, self.directory = session, game, is_grouped, directory
        self._waiting = WaitingList(session, game, is_grouped, directory, self._quick_match, self._go_home)
        self._shared_state = SharedStateCheck(session.guard)
        session.usher = self

    def log_in(self, login: Login, former: tuple[int, bytes] | None) -> None:
        homes = [] if former is None else self.directory.expecting(digest_of(former[1]))
        for match in homes:
            if former is not None and match.session.seating.expected(login, *former):
                match.session.adopt(login.peer)
                match.session.seating.readmit(login, *former)
                return
        try:
            self._session.admission.screen(login)
            self.directory.check_settings(login.wish.settings)
            if homes:  # It is too late for the ticket to be proof, but the match may know them by name.
                Placement([login], _returns_to(homes), self.directory, otherwise=lambda: self._route(login))
            else:
                self._route(login)
        except Exception as error:
            refuse(login, self._session.admission.refusal_for(error, "on_login"))

    def _route(self, login: Login) -> None:
        wish, directory = login.wish, self.directory
        if wish.code is not None:
            Placement([login], self._by_code(login, wish.code), directory)
        elif wish.spectate:
            Placement([login], self._to_watch(login), directory)
        elif wish.is_new:
            Placement([login], self._as_host(login), directory, seeks_home=True)
        elif wish.party:
            self._go_home(login, lambda: self._rejoin_party(login))
        else:
            self._go_home(login, lambda: self._as_newcomer(login))

    def _by_code(self, login: Login, typed: str) -> Iterator[Offer]:
        """A player who restarts knows only the code that they typed, although the game may have moved them since."""
        homes = [] if login.is_spectator else self.directory.homes_of(login.identity, moved_from=tidied(typed))
        yield from _returns_to(homes)
        for _ in range(2):  # A rematch may take the code over while the first decides.
            try:
                match = self.directory.look_up(typed, self.directory.origin_of(login.peer))
            except Refused:
                # A neighbour's wrong codes must not cost a player their seat.
                own = (each for each in self.directory.homes_of(login.identity) if each is self.directory.find(typed))
                yield from [Offer(each, only_returns=True) for each in own]
                raise
            yield Offer(match, is_last=True)

    def _go_home(self, login: Login, otherwise: Callable[[], None]) -> None:
        """To a seat that is held for this login's identity."""
        homes = sorted(self.directory.homes_of(login.identity), key=lambda match: _last_heard(match, login))
        Placement([login], _returns_to(homes), self.directory, otherwise=otherwise)

    def _rejoin_party(self, login: Login) -> None:
        """Only the `on_login` of the party's match may be able to tell that this is one of them, restarted."""
        homes = sorted(self.directory.homes_of_party(login.wish.party), key=lambda match: _last_heard(match, None))
        Placement([login], _returns_to(homes), self.directory, True, lambda: self._as_newcomer(login))

    def _as_host(self, login: Login) -> Iterator[Offer]:
        """One who has restarted gets back the match that they asked for, in which their guests are waiting."""
        yield from _returns_to(sorted(self.directory.hosted_by(login), key=lambda match: _last_heard(match, login)))
        for _ in range(2):  # The first ends, being empty, if its `on_login` leads them to a seat that is then lost.
            yield from self._new_match(login, login.wish.is_private)

    def _as_newcomer(self, login: Login) -> None:
        try:
            if self._is_grouped or login.wish.party:
                self._waiting.enter(login)
            else:
                self._quick_match([login])
        except Exception as error:
            refuse(login, self._session.admission.refusal_for(error, "on_enqueue"))

    def _quick_match(self, logins: list[Login]) -> None:
        offers = self._open_matches(logins)
        Placement(logins, offers, self.directory, seeks_home=len(logins) == 1, wait_again=self._as_newcomer)

    def _open_matches(self, logins: list[Login]) -> Iterator[Offer]:
        """The list is made anew after each refusal, since the others who are logging in have not waited."""
        directory, seats, tried = self.directory, seats_for(logins), set[Match[Any]]()
        if seats > self._session.blueprint.max_players:
            raise Refused(f"a party of {seats} does not fit in a match")
        for _ in range(MOST_REFUSALS):
            untried = (match for match in directory.vacancies(logins[0].wish.settings) if match not in tried)
            if (match := next((match for match in untried if directory.can_take(match, seats)), None)) is None:
                break
            tried.add(match)
            yield Offer(match)
        yield from self._new_match(logins[0], False, is_quick=True)

    def _new_match(self, login: Login, is_private: bool, is_quick: bool = False) -> Iterator[Offer]:
        origin = self.directory.origin_of(login.peer)
        self.directory.check_allowance(origin)
        match = self.directory.create(NewMatch(private=is_private, settings=login.wish.settings), origin)
        yield Offer(match, is_last=True, is_invited=True, may_turn_back=is_quick and match.open)

    def _to_watch(self, login: Login) -> Iterator[Offer]:
        matches = sorted(self.directory.public(login.wish.settings), key=lambda match: -len(match.session.seats))
        watchable = (m for m in matches if m.session.seats and m.session.seating.free_for_spectators and not m.closed)
        yield from map(Offer, itertools.islice(watchable, MOST_REFUSALS))
        for match in matches:
            if match.session.seats and not (match.closed or match.session.seating.has_room(login)):
                raise Refused(match.session.seating.why_no_room(login))
        raise Refused(Reason("there is no public match to watch", Cause.NO_MATCH))

    def visit(self, peer: Peer, code: str) -> None:
        try:
            session = self.directory.look_up(code, self.directory.origin_of(peer)).session
        except Refused as refusal:
            peer.close(refusal_of(refusal))
        else:
            session.adopt(peer)
            session.seating.tell_placed(peer)

    def has_moved(self, ticket: bytes) -> bool:
        digest, peer = digest_of(ticket), self._session.endpoint.tickets.find(ticket)
        guests = (each for match in self.directory.expecting(digest) for each in match.session.seating.promises.guests)
        return (peer is None or (peer.closing is not None and not peer.is_delivering)) and any(
            guest.ticket == digest and guest.is_moving for guest in guests
        )

    def hold_seats(self, ticket: bytes, until: float) -> None:
        digest = digest_of(ticket)
        for match in self.directory.expecting(digest):
            promises = match.session.seating.promises
            for guest in [each for each in promises.guests if each.ticket == digest]:
                promises.make(guest, until)

    def find_another(self, seat: Seat) -> bool:
        wish = seat.login.wish
        if wish.code is not None or seat.login.local:
            return False
        source, seats = self.directory.matches[seat.peer.session.code], list(seat.peer.seats.values())
        try:
            move(source, seats, QuickMatch(settings=wish.settings), self.directory, wish.settings)
        except Refused:
            return False
        return True

    def input(self) -> None:
        self._waiting.poll()
        self._shared_state.poll(self.directory.matches, self._session.time_s)

    def on_drain(self, seconds: float) -> None:
        self._waiting.refuse_all(Reason("the server is shutting down", Cause.SHUTDOWN))
        for match in list(self.directory.matches.values()):
            match.session.wake()
            match.session.announce("on_drain", seconds)

    def stats(self) -> dict[str, int]:
        sessions = list(self._session.endpoint.matches)
        return {
            "matches": len(sessions),
            "asleep": sum(session.is_asleep for session in sessions),
            "started": self.directory.started,
            "queued": len(self._waiting),
            "spectators": sum(len(session.seating.spectators) for session in sessions),
        }


def _returns_to(homes: list[Match[Any]]) -> Iterator[Offer]:
    return (Offer(match, only_returns=True) for match in homes[:MOST_HOMES] if not match.closed)


def _last_heard(match: Match[Any], login: Login | None) -> float:
    """From the quietest of its seats, or of those with a login's identity."""
    everyone = match.session.seats.values()
    seats = [s for s in everyone if login is None or login.identity in (s.login.identity, s.login.claimed)]
    return min((seat.peer.connection.heard_at for seat in seats), default=-math.inf)


class Matchmaking(Service[Matchmaker, ClientHalf]):
    """Part of every `MatchServer`."""

    name = "matches"
    is_shared = True

    def __init__(self, game: type[Game], is_grouped: bool, directory: Directory) -> None:
        self._arguments = game, is_grouped, directory

    def server(self, session: ServerSession) -> Matchmaker:
        return Matchmaker(session, *self._arguments)
