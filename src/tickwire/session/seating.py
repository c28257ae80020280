"""The life of seats on the server: taken, joined, suspended, resumed, freed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.session import control
from tickwire.session.absentees import Absentee, Absentees
from tickwire.session.control import SESSION
from tickwire.session.identities import Identities
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.promises import Guest, Promises
from tickwire.session.tickets import digest_of

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

MATCH_SPECTATORS = 16
"""What each match of a `MatchServer` takes unless the game says otherwise. A `Server` then takes none."""
_NEVER = float("inf")
_NOT_OPEN = Reason("the match takes no more players", Cause.FULL)
_log = get_logger("tickwire.session")


class Seating:
    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self.seats: dict[int, Seat] = {}
        self.spectators: dict[int, Seat] = {}
        self.identities = Identities()
        self.tickets = session.endpoint.tickets
        self.absentees = Absentees(session.endpoint.salt)
        self.promises = Promises()
        self.is_open = True
        """Whether it takes players who are neither invited nor returning."""
        self.is_restored = False
        self.last_id = 0
        self.map_serial = 0

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def may_return(self, login: Login) -> bool:
        """Whether `on_login` might find that a seat here is theirs."""
        return bool(self.absentees.by_id or self.identities or self.promises.guests) and not login.is_spectator

    def has_room(self, login: Login) -> bool:
        if login.is_spectator:
            return self.free_for_spectators > 0
        return (self.is_open or login.is_invited) and not login.only_returns and self._has_free_seat(login)

    def _has_free_seat(self, login: Login) -> bool:
        reserved = sum(half.reserved_seats(login) for half in self._session.halves.all)
        is_promised = (login.peer, login.local) in self.promises.until
        return self.taken - is_promised + reserved < self._session.blueprint.max_players

    def why_no_room(self, login: Login) -> Reason:
        what = "match" if self._session.code else "server"
        if login.is_spectator and self._most_spectators:
            return Reason(f"the {what} has no room for more spectators", Cause.FULL)
        if login.is_spectator:
            return Reason("this game takes no spectators; it needs max_spectators=", Cause.REFUSED)
        return Reason(f"the {what} is full", Cause.FULL) if self.is_open or login.is_invited else _NOT_OPEN

    @property
    def _most_spectators(self) -> int:
        most = self._session.blueprint.max_spectators
        return MATCH_SPECTATORS * bool(self._session.code) if most is None else most

    @property
    def free_for_spectators(self) -> int:
        return self._most_spectators - len(self.spectators) - self.promises.count(spectators=True)

    @property
    def taken(self) -> int:
        """The seats that are in use, held or promised."""
        held = self.absentees.by_id.keys() - self.seats.keys() if self._holds_for_absentees() else ()
        return len(self.seats) + len(held) + self.promises.count(spectators=False)

    def holds(self, id: int) -> bool:
        """Whether that player's seat is among those that are `taken`."""
        return self.knows(id) and (id in self.seats or id not in self.absentees.by_id or self._holds_for_absentees())

    def knows(self, id: int) -> bool:
        """Whether that player has a seat, or may yet come for one."""
        return id in self.seats or id in self.absentees.by_id or self.promises.expects(id)

    def _holds_for_absentees(self) -> bool:
        return self._session.now < self.absentees.held_until

    def _has_room_again(self, login: Login) -> bool:
        return self._holds_for_absentees() or self._has_free_seat(login)

    def expected(self, login: Login, id: int, ticket: bytes) -> Guest | Absentee | None:
        """Whom `readmit` would take this login for."""
        digest = digest_of(ticket)
        absentees = self.absentees.holding(digest) if self._holds_for_absentees() else ()
        holders: dict[Guest | Absentee, list[int]] = {g: g.ids for g in self.promises.guests if g.ticket == digest}
        holders |= {each: [each.id] for each in absentees if each.id not in self.seats}
        # A move since the save has given it another id, which matters only where several share the ticket.
        is_alone = len(holders) == 1 and not login.local
        return next((holder for holder, ids in holders.items() if is_alone or id in ids), None)

    def readmit(self, login: Login, id: int, ticket: bytes) -> bool:
        """Seat a client that comes from another match, or was connected when the save was made.

        As in any resume, its ticket is all the proof.
        """
        if (former := self.expected(login, id, ticket)) is None:
            return False
        login.is_invited = True
        if isinstance(former, Guest):
            login.identity, login.is_vouched_for = former.identities[0], former.is_vouched_for
            login.former_ids = [id]
            seat = self._seat_of(former, login)
        else:
            login.name, login.identity, login.is_vouched_for = former.name, former.identity, former.is_vouched_for
            login.wish = control.Wish()
            seat = Seat(former.id, login, None, absentee=former)
        # It keeps the ticket: the welcome may be lost, or the server be started from the same save again.
        self._sit(seat, ticket if self.tickets.find(ticket) is None else b"")
        return True

    def hand_back(self, seat: Seat, login: Login) -> None:
        """To a page that has been reloaded. Its ticket is all the proof, so `on_login` does not run again."""
        former = seat.login
        login.name, login.token, login.options, login.wish = former.name, former.token, former.options, former.wish
        login.identity, login.is_vouched_for, login.claimed = former.identity, former.is_vouched_for, former.claimed
        self._take_over(seat, login, None)
        self._sit(seat, b"")

    def _seat_of(self, guest: Guest, login: Login) -> Seat:
        self.promises.withdraw(guest)
        login.name, data = guest.luggage()
        login.party, login.is_invited, login.is_awaited = guest.party, guest.sought is None, guest.is_awaited
        login.wish = control.Wish(spectate=guest.is_spectator, settings=guest.sought or {})
        return Seat(guest.id, login, data)

    def kick_absentee(self, id: int, reason: Reason) -> None:
        """Their client is told why when it comes back. As for a seat, the first reason counts, but overrules a move."""
        absentee = self.absentees.by_id.get(id) or self.absentees.leaving.get(id)
        if absentee is None or (absentee.leaving is not None and absentee.cancel_move is None):
            return
        if absentee.cancel_move is not None:
            absentee.cancel_move()
            absentee.cancel_move = None
        self.absentees.dismiss(absentee, reason)
        if id in self.seats:
            self.seats[id].kick(reason)
            return
        self.tickets.note_revoked(absentee.ticket, reason, id)
        if not self.absentees.holding(absentee.ticket):  # Or those who share the screen may still come back.
            self.tickets.note_revoked(absentee.ticket, reason)

    def seat(self, login: Login, data: Any) -> bool:
        """Give an admitted login its old seat or a new one. False if there is none."""
        if (seat := login.held_seat) is not None:
            self._take_over(seat, login, data)
        elif (absentee := login.absentee) is not None and self._has_room_again(login):
            seat = Seat(absentee.id, login, data, absentee=absentee)
        elif (guest := login.guest) is not None:
            seat = self._seat_of(guest, login)
        elif self.has_room(login):
            seat = Seat(self.new_id(), login, data)
        else:
            return False
        self._sit(seat, b"")
        return True

    def _sit(self, seat: Seat, ticket: bytes) -> None:
        login, peer = seat.login, seat.peer
        login.silent.clear()
        login.was_to_replace = None
        among = self.spectators if seat.is_spectator else self.seats
        is_new = seat.id not in among
        among[seat.id] = peer.seats[login.local] = seat
        self.identities.file(seat)
        self.promises.withdraw((peer, login.local))
        if not peer.ticket:
            peer.ticket = self.tickets.issue(peer, ticket)
            peer.channels.mailroom.trusted, peer.is_spectator = True, seat.is_spectator
            peer.transport.admit(peer.connection.path.address, peer.ticket)
            self._session.gate.waiting_room.leave(peer)
            if self._session.code:
                self.tell_placed(peer)
            self._send_map(peer)
        peer.send(SESSION.name, control.encode(control.Welcome(login.local, seat.id, peer.ticket)))
        if is_new:
            self._note(seat, "logged in")
            self._session.announce_seat("on_seat", seat)
        if peer.loaded:
            self._arrive(seat)

    def tell_placed(self, peer: Peer) -> None:
        placed = control.Placed(self._session.whole_code, max(self._session.time_s, 0.0))
        peer.send(SESSION.name, control.encode(placed))

    def _note(self, seat: Seat, what: str) -> None:
        where = f" of the match {self._session.label}" if self._session.code else ""
        _log.info(
            "%s %d (%.64r)%s %.200s", "spectator" if seat.is_spectator else "player", seat.id, seat.name, where, what
        )

    def _take_over(self, seat: Seat, login: Login, data: Any) -> None:
        reason = Reason("this player logged in from somewhere else", Cause.REPLACED)
        self._suspend_seat(seat)
        del seat.peer.seats[seat.login.local]
        if seat.login.local == 0:
            self._replace(seat.peer, reason)
        else:
            self.tell_unseated(seat, reason)
        login.is_invited, login.party = login.is_invited or seat.login.is_invited, seat.login.party
        login.is_awaited, seat.login = seat.login.is_awaited, login
        if seat.data is None:
            seat.data = data

    def _replace(self, peer: Peer, reason: Reason) -> None:
        """Its children's seats are held as in an outage, if they too can be logged into."""
        if not any(seat.login.identity is not None for seat in peer.seats.values()):
            peer.close(reason)
            return
        self.tickets.revoke(peer.ticket, reason)
        peer.connection.close(reason, self._session.now, False)
        self.suspend(peer)

    def change_map(self) -> None:
        self.map_serial += 1
        for peer in self._session.peers:
            if peer.seats:
                self._send_map(peer)

    def _send_map(self, peer: Peer) -> None:
        session = self._session
        peer.loaded = False
        peer.deadline = session.now + session.limits.loading_s
        peer.send(SESSION.name, control.encode(control.Map(self.map_serial, session.map_name, session.settings)))

    def on_loaded(self, peer: Peer, serial: int) -> None:
        if serial == self.map_serial and not peer.loaded:
            peer.loaded, peer.deadline = True, _NEVER
            for seat in list(peer.seats.values()):
                self._arrive(seat)

    def _arrive(self, seat: Seat) -> None:
        self._resume_seat(seat)
        if not (self.is_open or seat.joins or seat.absentee or seat.login.is_invited or seat.is_spectator):
            # It was open when they logged in, a round trip ago.
            usher = self._session.endpoint.entrance.usher
            if seat.peer.closing is None and not (usher is not None and usher.find_another(seat)):
                seat.kick(_NOT_OPEN)
            return
        is_unwanted = seat.absentee is not None and seat.id not in self.absentees.by_id
        if seat.map_serial != self.map_serial and seat.peer.loaded and not is_unwanted:
            seat.map_serial = self.map_serial
            seat.joins += 1
            self.absentees.discard(seat.id)
            self._session.announce_seat("on_join", seat)
            seat.absentee = None

    def suspend(self, peer: Peer) -> None:
        if peer.connected:
            peer.connected = False
            peer.held_until = self._session.now + self._session.limits.resume_s
            for seat in list(peer.seats.values()):
                self._suspend_seat(seat)

    def resume(self, peer: Peer) -> None:
        peer.connected = True
        for seat in list(peer.seats.values()):
            self._resume_seat(seat)

    def _suspend_seat(self, seat: Seat) -> None:
        if not seat.suspended:
            seat.suspended = True
            self._note(seat, "lost the link")
            self._session.announce_seat("on_suspend", seat)

    def _resume_seat(self, seat: Seat) -> None:
        if seat.suspended:
            seat.suspended = False
            self._note(seat, "is back")
            self._session.announce_seat("on_resume", seat)

    def free(self, seat: Seat, reason: Reason) -> None:
        seat.leaving = reason
        self._note(seat, f"left: {reason}")
        del (self.spectators if seat.is_spectator else self.seats)[seat.id], seat.peer.seats[seat.login.local]
        self.identities.discard(seat)
        self._session.announce_seat("on_leave", seat, reverse=True)

    def tell_unseated(self, seat: Seat, reason: Reason) -> None:
        seat.peer.send(SESSION.name, control.encode(control.Unseated(seat.login.local, reason.cause, str(reason))))
