"""The server's side of hello, login and resume."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tickwire.errors import ProtocolError, Refused, UsageError, refuse_false
from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.schema import check_values
from tickwire.session import control
from tickwire.session.control import CONTROL, SESSION, WIRE_VERSION
from tickwire.session.peer import Login, Peer
from tickwire.transport.coroutines import AnyFuture

if TYPE_CHECKING:
    from tickwire.session.server import ServerSession

_FULL = Reason("the server is full", Cause.FULL)
_log = get_logger("tickwire.session")


class Reception:
    def __init__(self, session: ServerSession, admit: Callable[[Login], Any]) -> None:
        """`admit` is the game's say: it raises `Refused`, or returns the seat's data or a future of it."""
        self._session, self._seating, self._admit = session, session.seating, admit
        self._undecided: dict[tuple[Peer, int], tuple[Login, AnyFuture]] = {}

    def on_message(self, peer: Peer, data: bytes) -> None:
        check_values(data, self._session.limits)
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
            case control.Resume(nonce=peer.nonce) if not peer.seats and (peer, 0) not in self._undecided:
                self._resume(peer, message.ticket)
            case control.NetSpeed(bytes_s=bytes_s):
                peer.net_speed_bytes_s = min(max(bytes_s, 1000), self._session.limits.net_speed_bytes_s)
            case control.Loaded(serial=serial) if peer.seats:
                self._seating.on_loaded(peer, serial)
            case control.Unseated(local=local):
                if local in peer.seats:
                    peer.seats[local].kick(Reason("left"))
                elif local and (peer, local) in self._undecided:
                    login, future = self._undecided.pop((peer, local))
                    future.cancel()
                    self._refuse(login, Reason("left"))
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
        if peer is None or peer.closing is not None:
            newcomer.close(peer.closing if peer and peer.closing else Reason("the seat is gone", Cause.SEAT_LOST))
            return
        self._seating.suspend(peer)
        self._session.gate.transfer(newcomer, peer, self._session.now)
        self._seating.dismiss(newcomer, Reason("resumed"))
        peer.send(CONTROL.name, control.encode(control.Resumed()))
        self._seating.resume(peer)

    def _log_in(self, peer: Peer, message: control.LogIn) -> None:
        local = message.local
        if local in peer.seats or (peer, local) in self._undecided or (local and 0 not in peer.seats):
            raise ProtocolError("logged in out of turn")
        identity = (message.name, message.token) if message.name and message.token else None
        login = Login(message.name, message.token, message.options, peer, local, identity, self._seating.seats)
        if not self._seating.has_room(login) and not self._seating.any_identity():
            self._refuse(login, _FULL)
            return
        try:
            for half in self._session.halves.all:
                half.on_login(login)
            future = self._session.platform.coroutines.future_of(self._admit(login))
        except Exception as error:
            self._fail(login, error)
            return
        self._undecided[peer, local] = login, future
        self.poll()

    def poll(self) -> None:
        """Act on the logins that the game has decided."""
        for key, (login, future) in list(self._undecided.items()):
            if login.peer.closing is not None or (login.local and 0 not in login.peer.seats):
                del self._undecided[key]
                future.cancel()
            elif future.done():
                del self._undecided[key]
                error = Refused("the login was cancelled") if future.cancelled() else future.exception()
                if error is not None:
                    self._fail(login, error)
                else:
                    self._admit_with(login, future.result())

    def _admit_with(self, login: Login, data: Any) -> None:
        try:
            refuse_false(data, "on_login")
        except UsageError as error:
            self._fail(login, error)
            return
        if not self._seating.seat(login, data):
            self._refuse(login, _FULL)

    def _fail(self, login: Login, error: BaseException) -> None:
        if isinstance(error, Refused):
            self._refuse(login, Reason(str(error) or "refused", Cause.REFUSED))
        else:
            self._session.guard.report(error, "on_login")
            self._refuse(login, Reason("the server failed while checking the login", Cause.ERROR))

    def _refuse(self, login: Login, reason: Reason) -> None:
        _log.info("refused %.64r: %.200s", login.name, reason)
        if login.local == 0:
            login.peer.close(reason)
        else:
            login.peer.send(SESSION.name, control.encode(control.Unseated(login.local, reason.cause, str(reason))))
