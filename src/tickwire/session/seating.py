"""The life of seats and peers on the server: taken, joined, suspended, resumed, freed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.session import control
from tickwire.session.absentees import Absentees
from tickwire.session.control import SESSION
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.tickets import Tickets, digest_of

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

_NEVER = float("inf")
_log = get_logger("tickwire.session")


class Seating:
    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self.seats: dict[int, Seat] = {}
        self.tickets: Tickets[Peer] = Tickets(session.platform.entropy)
        self.absentees = Absentees(session.platform.entropy(16))
        self.is_restored = False
        self.last_id = 0
        self.map_serial = 0
        self._dismissed: set[Peer] = set()
        """Those whose connections are still saying goodbye."""

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def push_out(self, peer: Peer) -> None:
        """End a peer that has lost its place in the waiting room, unless it has just logged in or resumed."""
        gate = self._session.gate
        if not peer.seats and gate.peers.get(peer.connection.id) is peer:
            self.dismiss(peer, Reason("too many connections are waiting to log in", Cause.FULL))
            gate.flush(peer, self._session.now)
            self._remove(peer)

    def anyone_may_return(self) -> bool:
        return bool(self.absentees.by_id) or any(seat.login.identity is not None for seat in self.seats.values())

    def has_room(self, login: Login) -> bool:
        reserved = sum(half.reserved_seats(login) for half in self._session.halves.all)
        return self.taken + reserved < self._session.blueprint.max_players

    @property
    def taken(self) -> int:
        """The seats that are in use or held."""
        held = self.absentees.by_id.keys() - self.seats.keys() if self._holds_for_absentees() else ()
        return len(self.seats) + len(held)

    def holds(self, id: int) -> bool:
        """Whether that player's seat is among those that are `taken`."""
        return id in self.seats or (id in self.absentees.by_id and self._holds_for_absentees())

    def _holds_for_absentees(self) -> bool:
        return self._session.now < self.absentees.held_until

    def _has_room_again(self, login: Login) -> bool:
        return self._holds_for_absentees() or self.has_room(login)

    def readmit(self, login: Login, id: int, ticket: bytes) -> bool:
        """Seat a client that was connected when the save was made. As in any resume, its ticket is all the proof."""
        absentee = self.absentees.by_id.get(id)
        if (
            absentee is None
            or id in self.seats
            or absentee.ticket != digest_of(ticket)
            or not self._holds_for_absentees()
        ):
            return False
        login.name, login.identity, login.is_vouched_for = absentee.name, absentee.identity, absentee.is_vouched_for
        # It keeps the ticket, since the server may be started from the same save again.
        is_free = self.tickets.find(ticket) is None
        self._sit(Seat(id, login, None, absentee=absentee), ticket if is_free else b"")
        return True

    def forget_absentee(self, id: int) -> None:
        """The game has kicked them."""
        self.absentees.discard(id)
        if id in self.seats:
            self.seats[id].kick(Reason("the seat is gone", Cause.SEAT_LOST))

    def seat(self, login: Login, data: Any) -> bool:
        """Give an admitted login its old seat or a new one. False if there is none."""
        if (seat := login.held_seat) is not None:
            self._take_over(seat, login, data)
        elif (absentee := login.absentee) is not None and self._has_room_again(login):
            seat = Seat(absentee.id, login, data, absentee=absentee)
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
        is_new = seat.id not in self.seats
        self.seats[seat.id] = peer.seats[login.local] = seat
        if not peer.ticket:
            peer.ticket = self.tickets.issue(peer, ticket)
            peer.channels.mailroom.trusted = True
            self._session.gate.waiting_room.leave(peer)
            self._send_map(peer)
        peer.send(SESSION.name, control.encode(control.Welcome(login.local, seat.id, peer.ticket)))
        if is_new:
            _log.info("player %d (%.64r) logged in", seat.id, seat.name)
            self._session.announce("on_seat", seat)
        if peer.loaded:
            self._arrive(seat)

    def _take_over(self, seat: Seat, login: Login, data: Any) -> None:
        reason = Reason("this player logged in from somewhere else", Cause.REPLACED)
        self._suspend_seat(seat)
        del seat.peer.seats[seat.login.local]
        if seat.login.local == 0:
            self._replace(seat.peer, reason)
        else:
            self._tell_unseated(seat, reason)
        seat.login = login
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
        is_unwanted = seat.absentee is not None and seat.id not in self.absentees.by_id
        if seat.map_serial != self.map_serial and seat.peer.loaded and not is_unwanted:
            seat.map_serial = self.map_serial
            seat.joins += 1
            self.absentees.discard(seat.id)
            self._session.announce("on_join", seat)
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
            _log.info("player %d (%.64r) lost the link", seat.id, seat.name)
            self._session.announce("on_suspend", seat)

    def _resume_seat(self, seat: Seat) -> None:
        if seat.suspended:
            seat.suspended = False
            _log.info("player %d (%.64r) is back", seat.id, seat.name)
            self._session.announce("on_resume", seat)

    def sweep(self) -> None:
        """Carry out every ending. This runs between ticks, so that no seat vanishes under the game's feet."""
        now = self._session.now
        for peer in list(self._session.gate.peers.values()):
            connection = peer.connection
            if peer.closing is None and connection.reason is None and now < peer.deadline and len(peer.seats) <= 1:
                continue
            if peer in self._dismissed:
                if connection.finished:
                    self._remove(peer)
            elif (reason := self._verdict(peer, now)) is not None:
                self.dismiss(peer, reason)
            else:
                for seat in list(peer.seats.values()):
                    if seat.leaving is not None:
                        self._tell_unseated(seat, seat.leaving)
                        self._free(seat, seat.leaving)

    def _verdict(self, peer: Peer, now: float) -> Reason | None:
        ended = peer.connection.reason
        if peer.closing is not None:
            return peer.closing
        if ended is None and now >= peer.deadline:
            late = "load the map" if peer.seats else "log in"
            return Reason(f"took too long to {late}", Cause.LIMIT)
        if ended is not None and ended.cause is Cause.CLOSED and peer.seats and peer.account.waiting:
            return None  # The client was told that these had arrived.
        if ended is None or ended.cause not in (Cause.TIMEOUT, Cause.REPLACED) or not peer.seats:
            return ended
        self.suspend(peer)
        return ended if now >= peer.held_until else None

    def dismiss(self, peer: Peer, reason: Reason) -> None:
        """Free a peer's seats and start its goodbye."""
        if peer in self._dismissed:
            return
        peer.close(reason)
        # One who left will not ask why.
        self.tickets.revoke(peer.ticket, None if reason.cause is Cause.CLOSED else reason)
        for seat in reversed(list(peer.seats.values())):
            self._free(seat, reason)
        peer.connected = False
        if peer.nonce:
            self._session.announce("on_disconnect", peer, reverse=True)
        if self._session.gate.peers.get(peer.connection.id) is peer:
            self._dismissed.add(peer)
            peer.connection.close(reason, self._session.now, reason.cause not in (Cause.TOO_SLOW, Cause.PROTOCOL))

    def _free(self, seat: Seat, reason: Reason) -> None:
        seat.leaving = reason
        _log.info("player %d (%.64r) left: %.200s", seat.id, seat.name, reason)
        del self.seats[seat.id], seat.peer.seats[seat.login.local]
        self._session.announce("on_leave", seat, reverse=True)

    def _tell_unseated(self, seat: Seat, reason: Reason) -> None:
        seat.peer.send(SESSION.name, control.encode(control.Unseated(seat.login.local, reason.cause, str(reason))))

    def _remove(self, peer: Peer) -> None:
        self._dismissed.discard(peer)
        self._session.gate.remove(peer)
