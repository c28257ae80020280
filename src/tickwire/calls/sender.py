"""Sends a client's calls and messages, within its limits."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection
from typing import Any

from tickwire.calls import wire
from tickwire.calls.declaring import Call, Route
from tickwire.calls.receiver import RpcReceiver
from tickwire.errors import LimitError, UsageError
from tickwire.schema import Message, check_values, pack
from tickwire.schema.census import most_values
from tickwire.session import ClientSession, Reply
from tickwire.session.rate import call_limit
from tickwire.world import Actor, ClientStore, Lookup

_CALL, _MESSAGE = bytes([wire.CALL]), bytes([wire.MESSAGE])


class RpcSender:
    def __init__(
        self,
        session: ClientSession,
        store: ClientStore,
        receiver: RpcReceiver,
        joined: Collection[int],
        post: Callable[[bytes, bool], None],
    ) -> None:
        """`joined` has the local numbers of the players who are in the game. `post` is told whether it is reliable."""
        self._session, self._store, self._receiver, self._joined, self._post = session, store, receiver, joined, post
        self.on_sent: Callable[[], None] = lambda: None
        self._request_ids = itertools.count(1)
        self._early: dict[int, list[bytes]] = {}
        """By local number: reliable letters from players who have not joined yet."""
        self.take_limits()

    def take_limits(self) -> None:
        self._allowance = call_limit(self._session.limits, self._session.now, is_server=False)

    def send_message(self, local: int, message: Message, reliable: bool) -> None:
        catalog = self._store.catalog
        message = catalog.checked_message(message, self._session.limits, True, reliable)
        kind = message.__kind__
        fields = kind.to_wire(message, Lookup(self._store) if kind.has_references else None)
        self._send(local, _MESSAGE + pack((local, catalog.messages.positions[kind.cls], fields)), reliable)

    def call(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Reply[Any] | None:
        local = self._store.local_of(actor)
        # A request's reply says so. An actor that has gone was perhaps this player's when the game last looked.
        if local is None and not call.anyone and call.route is not Route.REQUEST and actor.alive:
            self._session.guard.complain(
                UsageError(
                    f"a client called {call.label} of an actor that its player does not own, so the server drops the "
                    "call; declare it with anyone=True, or spawn the actor with owner=player"
                )
            )
        local = local or 0
        request = next(self._request_ids) if call.route is Route.REQUEST else 0
        values = call.arguments.to_wire(arguments, Lookup(self._store))
        number = actor.__spec__.call_numbers[call.name]
        self._send(local, _CALL + pack((local, actor.id, number, values, request)), call.reliable)
        if not request:
            return None
        reply = Reply[Any](lambda: self._session.update_count)
        self._receiver.replies[request] = call, reply
        return reply

    def _send(self, local: int, letter: bytes, reliable: bool) -> None:
        session, limits = self._session, self._session.limits
        if session.reason is not None:
            raise UsageError(f"the client is not connected: {session.reason}")
        if session.is_spectator:
            raise UsageError("a spectator sends no calls or messages")
        if len(letter) > most_values(limits):
            check_values(letter, limits, 1, LimitError)
        if not self._allowance.allow(session.now) and not self._allowance.allow(session.platform.clock()):
            raise LimitError(
                f"{self._allowance.ceiling:.0f} calls in a burst is over the limit calls_per_s={limits.calls_per_s}"
            )
        if local in self._joined and local not in self._early:
            if reliable or session.connected:
                self._post(letter, reliable)
                self.on_sent()
        elif reliable:
            size_bytes = len(letter) + sum(map(len, self._early.get(local, ())))
            if size_bytes > limits.reliable_to_server_bytes:
                most = limits.reliable_to_server_bytes
                raise LimitError(f"{size_bytes} bytes before joining is over the limit reliable_to_server_bytes={most}")
            self._early.setdefault(local, []).append(letter)

    def send_early(self) -> None:
        for local in sorted(local for local in self._early if local in self._joined):
            for letter in self._early.pop(local):
                self._post(letter, True)

    def forget(self, local: int) -> None:
        self._early.pop(local, None)
