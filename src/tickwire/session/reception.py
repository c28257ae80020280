"""The server's side of hello, login and resume."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

import msgspec

from tickwire.codes import tidied
from tickwire.errors import ProtocolError
from tickwire.protocol import Cause, Reason
from tickwire.relay.registry import NO_SUCH_CODE
from tickwire.session import control
from tickwire.session.admission import refuse
from tickwire.session.control import CONTROL, SESSION
from tickwire.session.peer import Login, Peer, Seat
from tickwire.session.promises import longest_silence_s
from tickwire.session.versions import usual_hellos, why_incompatible

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

CHILD_LOGINS_PER_S = 20
"""A split-screen login is a small message, but the game and every other client have work with it."""
_ONE_MATCH = Reason("this server runs a single match, so it has no codes, parties or new matches", Cause.NO_MATCH)


class Usher(Protocol):
    """Stands at the entrance of a server with many matches."""

    def log_in(self, login: Login, former: tuple[int, bytes] | None) -> None:
        """Take a login to a match, now or later, or refuse it."""

    def visit(self, peer: Peer, code: str) -> None:
        """Take a peer that wants no seat to a match, or close it."""

    def has_moved(self, ticket: bytes) -> bool:
        """Whether the holder of this ticket is expected in another match."""

    def hold_seats(self, ticket: bytes, until: float) -> None:
        """Set how long the holder of this ticket is expected, wherever that is."""

    def find_another(self, seat: Seat) -> bool:
        """A match has closed its doors while this player was loading. False if they wanted no other."""


class Reception:
    def __init__(self, session: ServerSession) -> None:
        self._session, self._seating, self._admission = session, session.seating, session.admission

    def on_message(self, peer: Peer, data: bytes) -> None:
        session = self._session
        session.intake.count_values(peer, CONTROL.name, data)
        message = control.decode(data)
        if not peer.calls.allow(session.now):
            raise ProtocolError("sent too many login messages")
        if not peer.nonce:
            if not isinstance(message, control.Hello):
                raise ProtocolError("did not start with a hello")
            self._greet(peer, message)
            return
        match message:
            case control.Hello() if peer.owes_hello and data in usual_hellos(session.gate.hello):
                peer.owes_hello = False
            case control.LogIn(nonce=peer.nonce):
                self._log_in(peer, message)
            case control.Resume(nonce=peer.nonce) if not peer.has_applied and not session.code:
                self._resume(peer, message.ticket)
            case control.Visit(code=code) if not peer.has_applied and not session.code:
                peer.has_applied = True  # Or it could take a seat that only the usher may give.
                if session.usher is None:
                    peer.close(_ONE_MATCH)
                else:
                    session.usher.visit(peer, code)
            case control.NetSpeed(bytes_s=bytes_s):
                peer.net_speed_bytes_s = min(max(bytes_s, 1000), session.limits.net_speed_bytes_s)
            case control.Loaded(serial=serial) if peer.seats:
                self._seating.on_loaded(peer, serial)
            case control.Unseated(local=local):
                if local in peer.seats:
                    peer.seats[local].kick(Reason("left"))
                elif local and (peer, local) in self._admission.undecided:
                    self._admission.withdraw(peer, local)
            case _:
                raise ProtocolError(f"sent {type(message).__name__} out of turn")

    def _greet(self, peer: Peer, hello: control.Hello) -> None:
        session, blueprint = self._session, self._session.blueprint
        if (reason := why_incompatible(hello, blueprint.version)) is not None:
            peer.close(reason)
            return
        matches = hello.fingerprint == blueprint.fingerprint
        peer.nonce = session.platform.entropy(16)
        challenge = control.Challenge(
            peer.nonce,
            blueprint.name,
            blueprint.tick_rate,
            None if session.usher else session.time_s,
            {field.name: getattr(session.limits, field.name) for field in dataclasses.fields(session.limits)},
            [(spec.name, spec.delivery, spec.priority, spec.before_login) for spec in blueprint.channels],
            None if matches else blueprint.description if hello.fingerprint else blueprint.description_for_learners,
            blueprint.version,
        )
        peer.send(CONTROL.name, control.encode(challenge))
        session.announce("on_connect", peer)
        if not matches and hello.fingerprint is not None:
            # The client has both schemas now, so it is the one that names the difference.
            peer.close(Reason("the client was built from other declarations than the server", Cause.SCHEMA))

    def _resume(self, newcomer: Peer, ticket: bytes) -> None:
        session, tickets = self._session, self._session.endpoint.tickets
        peer = tickets.find(ticket)
        reason = tickets.why_revoked(ticket) if peer is None else None if peer.is_delivering else peer.closing
        is_move = session.usher is not None and session.usher.has_moved(ticket)
        if is_move or (peer is None and reason is None and self._seating.is_restored):
            newcomer.former_ticket = ticket
            if session.usher is not None:
                session.usher.hold_seats(ticket, session.now + longest_silence_s(session.limits))
            newcomer.send(CONTROL.name, control.encode(control.Restarted(is_move)))
            return
        if peer is None or reason is not None:
            # For these, a client would dial again.
            if reason is None or reason.cause in (Cause.TIMEOUT, Cause.MOVED):
                reason = Reason("the seat is gone; the server may have restarted", Cause.SEAT_LOST)
            newcomer.close(reason)
            return
        peer.session.wake()
        peer.session.seating.suspend(peer)
        session.departures.part_with(newcomer, Reason("resumed"))
        session.gate.transfer(newcomer, peer, session.now)
        peer.send(CONTROL.name, control.encode(control.Resumed()))
        if not peer.is_delivering:
            peer.session.seating.resume(peer)

    def _log_in(self, peer: Peer, message: control.LogIn) -> None:
        local, session = message.local, self._session
        is_due = 0 in peer.seats if local else not peer.has_applied
        if local in peer.seats or (peer, local) in self._admission.undecided or not is_due:
            raise ProtocolError("logged in out of turn")
        if local:
            session.intake.charge(peer, SESSION.name, session.limits.values_per_s / CHILD_LOGINS_PER_S)
        peer.has_applied, wish = True, control.Wish() if local else message.wish
        if wish.code is not None and tidied(wish.code) == session.endpoint.code:
            wish = msgspec.structs.replace(wish, code=None)  # It names the server, and no match.
        login = Login(message.name, message.token, message.options, peer, local, wish)
        if not local and message.former is not None and (seat := self._held_for(*message.former)) is not None:
            seat.peer.session.wake()
            seat.peer.session.adopt(peer)
            seat.peer.session.seating.hand_back(seat, login)
        elif message.former is not None and (reason := self._why_removed(*message.former)) is not None:
            refuse(login, reason)
        elif session.usher is not None:
            session.usher.log_in(login, message.former)
        elif peer.is_spectator:
            refuse(login, Reason("a spectator's client takes no players", Cause.REFUSED))
        elif wish.code is not None and session.endpoint.code is not None:
            refuse(login, NO_SUCH_CODE)
        elif wish.code is not None or wish.is_new or wish.party:
            refuse(login, _ONE_MATCH)
        elif not has_settings(session.settings, wish.settings):
            refuse(login, Reason("this server's match has other settings", Cause.NO_MATCH))
        elif message.former is not None and self._seating.readmit(login, *message.former):
            pass
        elif message.former is not None and local and peer.seats[0].login.former_ids and not self._seating.is_restored:
            refuse(login, Reason("this player was not moved with the others", Cause.KICKED))
        else:
            login.is_invited = local > 0 and (peer, local) in self._seating.promises.until
            self._admission.begin(login)

    def _why_removed(self, id: int, ticket: bytes) -> Reason | None:
        reason, usher = self._seating.tickets.take_why_removed(id, ticket), self._session.usher
        return None if reason is None or (usher is not None and usher.has_moved(ticket)) else reason

    def _held_for(self, id: int, ticket: bytes) -> Seat | None:
        holder = self._session.endpoint.tickets.find(ticket)
        seat = None if holder is None else holder.seats.get(0)
        return seat if seat is not None and seat.id == id and not (seat.is_ending or seat.is_spectator) else None


def has_settings(settings: Mapping[str, object], wanted: Mapping[str, object]) -> bool:
    return all(name in settings and settings[name] == value for name, value in wanted.items())
