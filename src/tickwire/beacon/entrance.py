"""The beacon of a whole `MatchServer`."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from tickwire.beacon import wire
from tickwire.beacon.answering import Answering, Work
from tickwire.beacon.census import PAGE_BYTES, Census, search_values
from tickwire.beacon.ledger import FOREIGN_TICKET, check_possible
from tickwire.beacon.server import TICKET_NEEDED, BeaconServer
from tickwire.errors import Refused
from tickwire.matches import Match, Matchmaking
from tickwire.matches.directory import NO_SUCH_MATCH
from tickwire.protocol.reliable import ReliableChannel
from tickwire.session import Login, NewMatch, Peer, RequestFailed, ServerSession
from tickwire.session.control import MAX_CODE_LENGTH
from tickwire.session.credentials import TICKET_OPTION

if TYPE_CHECKING:
    from tickwire.beacon.service import Beacon

UNREAD_BYTES = 8 * PAGE_BYTES
"""An asker that has not acknowledged this much gets no further page, or the server would have to keep them all."""


class EntranceBeacon(Answering):
    def __init__(self, session: ServerSession, settings: Beacon) -> None:
        super().__init__(session, settings)
        self._directory = session.service(Matchmaking).directory
        self._census = Census(self._directory, self._beacon_of)
        self._loads = itertools.count()

    def _beacon_of(self, match: Match[Any]) -> BeaconServer:
        return match.session.service(type(self._settings))

    @property
    def status(self) -> wire.Status:
        session, count = self._session, self._census.count
        return wire.Status(
            name=self.name,
            game=session.blueprint.name,
            map=session.map_name,
            players=count.players,
            max_players=session.blueprint.max_players * session.limits.matches,
            reserved=self.reserved,
            teams={},
            details=self.details,
            draining=self._draining,
            overloaded=self.overloaded,
            version=session.blueprint.version,
            matches=len(self._directory.matches),
            max_matches=session.limits.matches,
            barred=count.barred,
        )

    @property
    def reserved(self) -> int:
        return self._held.total()

    def _tell_of_matches(self, peer: Peer, question: wire.ListMatches | wire.AskLoad) -> object:
        if isinstance(question, wire.AskLoad):
            if not self._holds_secret(question.secret):
                raise Refused("only this server's matchmaker may ask for its load; it needs the reserve_secret")
            vacancies: Any = self._census.vacancies()
            return wire.Load(self.status, next(self._loads), self._session.settings, vacancies)
        channel = peer.channels.named[wire.CHANNEL.name]
        if isinstance(channel, ReliableChannel) and channel.queued_offset - channel.delivered_offset() > UNREAD_BYTES:
            raise RequestFailed("too many pages are on their way; wait for one before asking for the next")
        page, values = self._census.page(question)
        self._session.intake.charge(peer, wire.CHANNEL.name, values)
        return page

    def on_login(self, login: Login) -> None:
        """A ticket stands for its match's code. Whether it is good is for that match to say."""
        ticket = login.options.get(TICKET_OPTION)
        if ticket is None:
            if self._settings.reservation_required:
                raise Refused(TICKET_NEEDED)
        elif login.wish.code is None and not login.local:
            if not 0 < len(code := wire.code_in(ticket)) <= MAX_CODE_LENGTH:
                raise Refused(FOREIGN_TICKET)
            login.wish = msgspec.structs.replace(login.wish, code=code)

    def reserve(self, size: int = 1, team: str | None = None, token: str = "") -> wire.Reservation:
        """Reserve in a quick match, from the server's own code."""
        party = wire.party(size, team, token)
        self._check_party(party)
        match = self._vacancy(party, wire.Where()) or self._start(wire.Where())
        return self._beacon_of(match).reserve(size, team, token)

    def _cancel(self, key: str) -> int:
        match = self._directory.find(wire.code_in(key))
        return 0 if match is None else self._beacon_of(match)._cancel(key)

    def _begin_reserving(self, peer: Peer, question: wire.Reserve) -> Work:
        self._check_asker(question)
        self._check_party(question.party)
        if self.secret is None:
            beacon = self._beacon_of(self._match_for_stranger(peer, question))
            beacon._check_asker(question)  # The match may have a secret of its own.
            return beacon._vet(peer, question.party)
        party, where = question.party, question.where
        if where.code is None:
            found = None if where.is_new else self._vacancy(party, where)
        elif (found := self._directory.find(where.code)) is None:
            raise Refused(NO_SUCH_MATCH)
        match = found or self._start(where)

        def undo() -> None:
            if found is None and match.free_seats == self._session.blueprint.max_players:
                match.close()

        try:
            work = self._beacon_of(match)._vet(peer, party, is_invited=found is None)
        except Exception:
            undo()
            raise
        return work._replace(release=self._keep_seats(match, party.size), undo=undo)

    def _check_party(self, party: wire.Party) -> None:
        check_possible(party, self._settings.teams, self._session.blueprint.max_players)
        self._check_running()

    def _match_for_stranger(self, peer: Peer, question: wire.Reserve) -> Match[Any]:
        where = question.where
        if where.code is not None:
            return self._directory.look_up(where.code, self._directory.origin_of(peer))
        why = "only a holder of the server's reserve_secret may start a match through its beacon"
        if where.is_new:
            raise Refused(why)
        self._session.intake.charge(
            peer, wire.CHANNEL.name, 2 * search_values(len(self._directory.unfilled), where.settings)
        )
        if (match := self._vacancy(question.party, where)) is None:
            raise wire.NoRoom(f"no public match has room, and {why}")
        return match

    def _vacancy(self, party: wire.Party, where: wire.Where) -> Match[Any] | None:
        """The fullest, counting its reserved seats."""
        directory = self._directory
        fitting = (m for m in directory.vacancies(where.settings, where.map) if directory.can_take(m, party.size))
        for match in sorted(fitting, key=lambda match: match.free_seats):
            teams = self._beacon_of(match).status.teams
            if not teams or (max(teams.values()) if party.team is None else teams[party.team]) >= party.size:
                return match
        return None

    def _start(self, where: wire.Where) -> Match[Any]:
        self._directory.check_settings(where.settings)
        if len(self._directory.matches) >= self._session.limits.matches:
            raise wire.NoRoom("the server has no room for another match")
        return self._directory.create(NewMatch(private=where.is_private, settings=where.settings, map=where.map), None)

    def _keep_seats(self, match: Match[Any], size: int) -> Callable[[], None]:
        """While `on_reserve` decides, the match must neither fill nor end for being empty. Returns what frees them."""
        promises, keys = match.session.seating.promises, [object() for _ in range(min(size, match.free_seats))]
        for key in keys:
            promises.make(key, self._session.now + self._session.limits.login_s)
        match.session.wake()

        def release() -> None:
            for key in keys:
                promises.withdraw(key)

        return release
