"""How a peer's stay in a session ends: it leaves, is closed, runs out of time, or is moved to another match."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tickwire.protocol import Cause, Reason
from tickwire.session import control
from tickwire.session.peer import Peer
from tickwire.session.promises import Guest, longest_silence_s
from tickwire.transport.hosts import is_this_machine

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

_QUITS = (Cause.CLOSED, Cause.ERROR, Cause.TOO_SLOW)
"""The causes that a client gives when it ends of its own accord."""


class Departures:
    def __init__(self, session: ServerSession) -> None:
        self._session, self._seating = session, session.seating

    def push_out(self, peer: Peer) -> None:
        """End a peer that has lost its place in the waiting room, unless it has just logged in or resumed."""
        gate = self._session.gate
        if not peer.seats and peer in self._session.members:
            self.dismiss(peer, Reason("too many connections are waiting to log in", Cause.FULL))
            gate.flush(peer, self._session.now)
            gate.remove(peer)

    def is_settled(self) -> bool:
        """Whether no seat will change unless a client or the game does something."""
        for peer in self._session.members:
            if not (peer.loaded and peer.connected and peer.closing is None and peer.connection.reason is None):
                return False
            if len(peer.seats) > 1 and any(seat.leaving for seat in peer.seats.values()):
                return False
        return not self._seating.promises.until

    def sweep(self) -> None:
        """Carry out every ending. This runs between ticks, so that no seat vanishes under the game's feet."""
        now = self._session.now
        if self._seating.promises.until:
            self._let_promises_lapse(now)
        for peer in list(self._session.members):
            connection = peer.connection
            if peer.closing is None and connection.reason is None and now < peer.deadline and len(peer.seats) <= 1:
                continue
            if peer.is_delivering:
                self._go_on_delivering(peer, now)
            elif peer.is_dismissed:
                if connection.finished:
                    self._note_last_words(peer, now)
                    self._session.gate.remove(peer)
            elif (reason := self._verdict(peer, now)) is not None:
                self.dismiss(peer, reason)
            else:
                for seat in list(peer.seats.values()):
                    if seat.leaving is not None:
                        self._seating.tell_unseated(seat, seat.leaving)
                        self._seating.free(seat, seat.leaving)

    def _note_last_words(self, peer: Peer, now: float) -> None:
        """One who quits on the way to another match says so on the connection that they leave, or on the next."""
        ended, usher, limits = peer.connection.reason, self._session.usher, self._session.limits
        is_moved = peer.closing is not None and peer.closing.cause is Cause.MOVED
        ticket = peer.ticket if is_moved else peer.former_ticket
        if usher is None or ended is None or not ticket:
            return
        if ended.cause in _QUITS:
            usher.hold_seats(ticket, now)
        elif ended.cause is Cause.RELOADING and is_moved:
            usher.hold_seats(ticket, now + min(limits.reload_s, limits.resume_s))
        elif ended.cause is Cause.MOVED:
            usher.hold_seats(ticket, max(peer.held_until, peer.connection.heard_at + longest_silence_s(limits)))

    def _let_promises_lapse(self, now: float) -> None:
        promises = self._seating.promises
        for key in promises.overdue(now):
            # The game may move the next one while it is told of this.
            if key in promises.guests and isinstance(key, Guest) and key.is_awaited and not key.is_spectator:
                self._session.announce("on_no_show", key)
            promises.withdraw(key)

    def _verdict(self, peer: Peer, now: float) -> Reason | None:
        ended = peer.connection.reason
        if peer.closing is not None:
            return peer.closing
        if ended is None and now >= peer.deadline:
            late = "load the map" if peer.seats else "log in"
            return Reason(f"took too long to {late}", Cause.LIMIT)
        if ended is not None and ended.cause is Cause.RELOADING:
            if self._holds_for_reload(peer, now):
                return None
            ended = Reason(ended, Cause.CLOSED)
        if ended is not None and ended.cause is Cause.CLOSED and peer.seats and peer.account.waiting:
            return None  # The client was told that these had arrived.
        if ended is not None and ended.cause is Cause.CLOSED and peer.seats and self._may_be_the_host(peer, now):
            return None
        if ended is None or ended.cause not in (Cause.TIMEOUT, Cause.REPLACED) or not peer.seats:
            return ended
        self._seating.suspend(peer)
        return ended if now >= peer.held_until else None

    def _holds_for_reload(self, peer: Peer, now: float) -> bool:
        limits = self._session.limits
        if peer.seats and peer.connected and min(limits.reload_s, limits.resume_s) > 0:
            self._seating.suspend(peer)
            peer.held_until = min(peer.held_until, now + limits.reload_s)
        return now < peer.held_until

    def _may_be_the_host(self, peer: Peer, now: float) -> bool:
        address = peer.connection.path.address
        is_recent = now < peer.connection.heard_at + self._session.endpoint.host_lingers_s
        return is_recent and isinstance(address, tuple) and is_this_machine(str(address[0]))

    def dismiss(self, peer: Peer, reason: Reason) -> None:
        """Free a peer's seats, and have it say its goodbye at the entrance."""
        if not peer.is_dismissed:
            reason = reason if peer.closing is None else peer.closing
            for seat in peer.seats.values():
                if seat.leaving is not None and seat.login.local:
                    self._seating.tell_unseated(seat, seat.leaving)
            peer.is_delivering = reason.cause is Cause.MOVED and not peer.channels.is_flushed()
            peer.held_until = self._session.now + longest_silence_s(self._session.limits)
            self.part_with(peer, reason)
            self._session.endpoint.entrance.adopt(peer)
            if peer.is_delivering:
                return
        elif peer.is_delivering:
            peer.is_delivering = False
            self._seating.tickets.revoke(peer.ticket, peer.closing)
        peer.connection.close(reason, self._session.now, reason.cause not in (Cause.TOO_SLOW, Cause.PROTOCOL))

    def _go_on_delivering(self, peer: Peer, now: float) -> None:
        """Through an outage too, since it may resume."""
        ended = peer.connection.reason
        has_left = ended is not None and ended.cause is not Cause.TIMEOUT
        if ended is None and (usher := self._session.usher) is not None:
            usher.hold_seats(peer.ticket, peer.connection.heard_at + longest_silence_s(self._session.limits))
        if peer.closing is not None and (has_left or peer.channels.is_flushed() or now >= peer.held_until):
            self.dismiss(peer, peer.closing)

    def part_with(self, peer: Peer, reason: Reason) -> None:
        peer.close(reason)
        if not peer.is_delivering:
            # One who left will not ask why.
            self._seating.tickets.revoke(peer.ticket, None if reason.cause is Cause.CLOSED else reason)
        for seat in reversed(list(peer.seats.values())):
            self._seating.free(seat, reason)
        for local in range(control.MAX_CHILDREN + 1) if self._seating.promises.until else ():
            self._seating.promises.withdraw((peer, local))
        peer.connected = False
        if peer.is_introduced:
            self._session.announce("on_disconnect", peer, reverse=True)
        peer.is_dismissed = True
