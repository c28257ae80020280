"""The server's side of hello, login and resume."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

from tickwire.errors import ProtocolError
from tickwire.protocol import Cause, Reason
from tickwire.session import control
from tickwire.session.admission import Admission
from tickwire.session.control import CONTROL, SESSION, WIRE_VERSION
from tickwire.session.peer import Login, Peer

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

CHILD_LOGINS_PER_S = 20
"""A split-screen login is a small message, but the game and every other client have work with it."""


class Reception:
    def __init__(self, session: ServerSession, admission: Admission) -> None:
        self._session, self._seating, self._admission = session, session.seating, admission

    def on_message(self, peer: Peer, data: bytes) -> None:
        self._session.intake.count_values(peer, CONTROL.name, data)
        message = control.decode(data)
        if not peer.calls.allow(self._session.now):
            raise ProtocolError("sent too many login messages")
        if not peer.nonce:
            if not isinstance(message, control.Hello):
                raise ProtocolError("did not start with a hello")
            self._greet(peer, message)
            return
        match message:
            case control.LogIn(nonce=peer.nonce):
                self._log_in(peer, message)
            case control.Resume(nonce=peer.nonce) if not peer.seats and not self._admission.is_deciding(peer, 0):
                self._resume(peer, message.ticket)
            case control.NetSpeed(bytes_s=bytes_s):
                peer.net_speed_bytes_s = min(max(bytes_s, 1000), self._session.limits.net_speed_bytes_s)
            case control.Loaded(serial=serial) if peer.seats:
                self._seating.on_loaded(peer, serial)
            case control.Unseated(local=local):
                if local in peer.seats:
                    peer.seats[local].kick(Reason("left"))
                elif local and self._admission.is_deciding(peer, local):
                    self._admission.withdraw(peer, local)
            case _:
                raise ProtocolError(f"sent {type(message).__name__} out of turn")

    def _greet(self, peer: Peer, hello: control.Hello) -> None:
        session, blueprint = self._session, self._session.blueprint
        if hello.version != WIRE_VERSION:
            text = f"the server speaks wire version {WIRE_VERSION} and the client {hello.version}; update the older"
            peer.close(Reason(text, Cause.VERSION))
            return
        matches = hello.fingerprint == blueprint.fingerprint
        peer.nonce = session.platform.entropy(16)
        challenge = control.Challenge(
            peer.nonce,
            blueprint.name,
            blueprint.tick_rate,
            session.time_s,
            dataclasses.asdict(session.limits),
            [(spec.name, spec.delivery, spec.priority, spec.before_login) for spec in blueprint.channels],
            None if matches else blueprint.description,
        )
        peer.send(CONTROL.name, control.encode(challenge))
        session.announce("on_connect", peer)
        if not matches and hello.fingerprint is not None:
            # The client has both schemas now, so it is the one that names the difference.
            peer.close(Reason("the client was built from other declarations than the server", Cause.SCHEMA))

    def _resume(self, newcomer: Peer, ticket: bytes) -> None:
        peer = self._seating.tickets.find(ticket)
        reason = self._seating.tickets.why_revoked(ticket) if peer is None else peer.closing
        if peer is None and reason is None and self._seating.is_restored:
            newcomer.send(CONTROL.name, control.encode(control.Restarted()))
            return
        if peer is None or reason is not None:
            # A client takes a timeout for the link's, and would dial again.
            if reason is None or reason.cause is Cause.TIMEOUT:
                reason = Reason("the seat is gone", Cause.SEAT_LOST)
            newcomer.close(reason)
            return
        self._seating.suspend(peer)
        self._session.gate.transfer(newcomer, peer, self._session.now)
        self._seating.dismiss(newcomer, Reason("resumed"))
        peer.send(CONTROL.name, control.encode(control.Resumed()))
        self._seating.resume(peer)

    def _log_in(self, peer: Peer, message: control.LogIn) -> None:
        local, session = message.local, self._session
        if local in peer.seats or self._admission.is_deciding(peer, local) or (local and 0 not in peer.seats):
            raise ProtocolError("logged in out of turn")
        if local:
            session.intake.charge(peer, SESSION.name, session.limits.values_per_s / CHILD_LOGINS_PER_S)
        login = Login(message.name, message.token, message.options, peer, local, self._seating)
        if message.former is None or not self._seating.readmit(login, *message.former):
            self._admission.begin(login)
