"""The service that every match has: what the directory needs to know of it, its end, and its part of a save."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from tickwire.matches.moving import MOVED, as_guest
from tickwire.protocol import Cause, Reason
from tickwire.replication import Replication
from tickwire.session import ClientHalf, Seat, ServerHalf, ServerSession, Service
from tickwire.session.absentees import HashedIdentity, digest_of_identity
from tickwire.session.promises import Guest, longest_silence_s

if TYPE_CHECKING:
    from tickwire.matches.directory import Directory
    from tickwire.matches.match import Match


class MatchHalf(ServerHalf):
    """Keeps the directory up to date, ends a match that stands empty, and saves its door."""

    def __init__(self, match: Match[Any], directory: Directory | None) -> None:
        self._match, self._session, self._directory = match, match.session, directory
        self.parties: dict[int, str] = {}
        """By player id."""
        self.zone: str | None = None
        """The map that it was started for, unless that was the server's."""
        self.first_settings: dict[str, Any] = {}
        """What quick match takes it to have, where `change_map` has left them out."""
        self.former_codes: list[str] = []
        self.sources: list[str] = []
        """The codes of the matches that its players have come through."""
        self.hosts: dict[bytes, list[Any]] = {}
        """By the digest of an identity that asked for a `NewMatch`: whether it was to be private, and its settings."""
        self.is_spent = False
        """Whether it ends with this tick: it was closed, or everyone was moved."""
        self.is_rematch = False
        """Whether it follows a match that was shut, until the players of that one have joined."""
        self.awaited_until = -math.inf
        """For a match that the server's own code has made, until its first player comes."""
        self._used_at = self._session.now

    @property
    def is_over(self) -> bool:
        """Whether it has stood empty for as long as it may."""
        session = self._session
        if self.is_spent:
            return True
        if session.seats or self._match.free_seats < session.blueprint.max_players:
            self._used_at = session.now
            return False
        return session.now >= max(self._used_at + self._match.empty_s, self.awaited_until)

    @property
    def is_gathering(self) -> bool:
        """Whether it is a rematch whose game has yet to see who is coming, and so to say if it wants more."""
        if self.is_rematch and all(guest.is_spectator for guest in self._session.seating.promises.guests):
            self.is_rematch = any(seat.login.is_awaited and not seat.joins for seat in self._session.seats.values())
        return self.is_rematch

    @property
    def may_sleep(self) -> bool:
        return not self.is_spent and (bool(self._session.seats) or self._match.empty_s == math.inf)

    def settle(self) -> None:
        if self._directory is not None and (self.is_spent or not self._session.seats) and self.is_over:
            deciding = self._session.admission.undecided.values()
            if all(application.login.is_spectator for application in deciding):
                self._match.close()

    def on_seat(self, seat: Seat) -> None:
        self.awaited_until = -math.inf
        if seat.login.party is not None:
            self.parties[seat.id] = seat.login.party
        if seat.login.wish.is_new and self._directory is not None:
            self._directory.note_host(self._match, seat.login)
        self._note_seats()

    def on_resume(self, seat: Seat) -> None:
        self._note_seats()

    def on_leave(self, seat: Seat) -> None:
        self._used_at = self._session.now
        is_moved = seat.leaving is not None and seat.leaving.cause is Cause.MOVED
        if seat.login.is_awaited and not (seat.joins or is_moved or self._session.closed):
            # Overdue at once, so that all who never arrive take one way to `on_no_show`.
            self._session.seating.promises.make(as_guest(seat, self._match), self._session.now)
        self.parties.pop(seat.id, None)
        self._note_seats()

    def on_no_show(self, guest: Guest) -> None:
        self.parties = {id: party for id, party in self.parties.items() if self._session.seating.knows(id)}
        if guest.party is not None:
            self.parties[guest.id] = guest.party

    def _note_seats(self) -> None:
        if self._directory is not None:
            self._directory.note_seats(self._match)

    def on_close(self) -> None:
        if self._directory is not None:
            self._directory.remove(self._match)

    def save(self) -> dict[str, Any] | None:
        match, seating = self._match, self._session.seating
        seats = [*seating.seats.values(), *seating.spectators.values()] if self._directory else []
        # A save knows only of players who have joined, so the others are saved as still on their way.
        loading = [s for s in seats if (s.is_spectator or not s.joins) and not (s.absentee or s.peer.closing)]
        leaving = {id: absentee.leaving for id, absentee in seating.absentees.leaving.items()}
        leaving |= {
            id: seat.peer.closing if seat.leaving is None else seat.leaving for id, seat in seating.seats.items()
        }
        reasons = {id: reason for id, reason in leaving.items() if reason is not None}
        state = {
            "is_shut": not match.open,
            "is_private": match.private,
            "empty_s": match.empty_s,
            "awaited_s": max(self.awaited_until - self._session.now, 0),
            "zone": [] if self.zone is None else [self.zone],
            "first_settings": self.first_settings,
            "former_codes": self.former_codes,
            "sources": self.sources,
            "hosts": self.hosts,
            "is_spent": self.is_spent and self._directory is not None,
            "is_rematch": self.is_gathering,
            "parties": self.parties,
            "guests": list(map(self._saved, [*seating.promises.guests, *(as_guest(seat, match) for seat in loading)])),
            "moved": [id for id, reason in reasons.items() if reason.cause is Cause.MOVED],
            "kicked": {id: [str(why), int(why.cause)] for id, why in reasons.items() if why.cause is not Cause.MOVED},
        }
        return {name: value for name, value in state.items() if value} or None

    def _saved(self, guest: Guest) -> dict[str, Any]:
        salt, (name, data) = self._session.seating.absentees.salt, guest.luggage()
        digests = [None if each is None else digest_of_identity(each, salt) for each in guest.identities]
        kept = "ticket", "ids", "is_vouched_for", "is_spectator", "party", "sought", "is_moving", "is_awaited", "id"
        return {key: getattr(guest, key) for key in kept} | {"name": name, "data": data, "identities": digests}

    def restore(self, state: dict[str, Any] | None) -> None:
        match, session, state = self._match, self._session, state or {}
        match.open, match.private = not state.get("is_shut"), state.get("is_private", False)
        match.empty_s, self.parties = state.get("empty_s", 0.0), state.get("parties", {})
        self.zone, self.former_codes = next(iter(state.get("zone", ())), None), state.get("former_codes", [])
        self.first_settings, self.sources = state.get("first_settings", {}), state.get("sources", [])
        self.hosts, self.is_spent = state.get("hosts", {}), state.get("is_spent", False)
        self.awaited_until = session.now + state.get("awaited_s", 0)
        self.is_rematch, absentees = state.get("is_rematch", False), session.seating.absentees
        for saved in state.get("guests", ()):
            guest = Guest(**saved)
            guest.id = guest.id or session.seating.new_id()
            guest.identities = [each and HashedIdentity(absentees.salt, each) for each in guest.identities]
            session.seating.promises.make(guest, session.now + longest_silence_s(session.limits))
        for id in state.get("moved", ()):
            if id in absentees.by_id:
                absentees.dismiss(absentees.by_id[id], MOVED)
        for id, (text, cause) in state.get("kicked", {}).items():
            session.seating.kick_absentee(id, Reason(text, Cause.of(cause)))
        for absentee in absentees.leaving.values():
            absentee.player.kick()

    def finish_moves(self) -> None:
        """Once every match is restored: run `on_leave` for those who were about to go, so that they bring its work."""
        assert self._directory is not None
        for absentee in list(self._session.seating.absentees.leaving.values()):
            if absentee.leaving is MOVED and absentee.player.alive and not self._session.closed:
                for match in self._directory.expecting(absentee.ticket):
                    for guest in match.session.seating.promises.guests:
                        if guest.is_moving and guest.ticket == absentee.ticket and guest.ids[0] == absentee.id:
                            guest.player = absentee.player
                self._session.service(Replication).expel(absentee.player)


class MatchService(Service[MatchHalf, ClientHalf]):
    name = "match"

    def __init__(self, match: Match[Any], directory: Directory | None) -> None:
        self._match, self._directory = match, directory

    def server(self, session: ServerSession) -> MatchHalf:
        return MatchHalf(self._match, self._directory)
