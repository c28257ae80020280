"""Sends a client's calls and messages, within its limits."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection
from typing import Any

from tickwire.calls import wire
from tickwire.calls.declaring import Call
from tickwire.calls.receiver import RpcReceiver
from tickwire.errors import LimitError, UsageError
from tickwire.schema import Message, check_values, pack
from tickwire.schema.census import most_values
from tickwire.session import ClientSession, Reply
from tickwire.session.rate import call_limit
from tickwire.world import Actor, ClientStore, Lookup

_CALL, _MESSAGE = bytes([wire.CALL]), bytes([wire.MESSAGE])
_UNKNOWN: Any = (0, lambda message: math.inf, None)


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
        self._lookup, self._is_spectator = Lookup(store), session.is_spectator
        self._messages = {
            kind.cls: (number, kind.code.text_length, kind.code.to_wire)
            for number, kind in enumerate(store.catalog.messages.choices)
        }
        self._request_ids = itertools.count(1)
        self._early: dict[int, list[tuple[bytes, object]]] = {}
        """By local number: reliable letters from players who have not joined yet. One that may name an actor or a
        player is kept with the session's challenge, which is another once a move or a restore has reused their ids."""
        store.has_ended = lambda: session.reason is not None
        self.take_limits()

    def take_limits(self) -> None:
        self._limits = limits = self._session.limits
        self._allowance = call_limit(limits, self._session.now, is_server=False)
        self._most_values = most_values(limits)

    def send_message(self, local: int, message: Message, reliable: bool) -> None:
        number, text_length, to_wire = self._messages.get(type(message), _UNKNOWN)
        if text_length(message) > (
            self._limits.reliable_to_server_bytes if reliable else self._limits.unreliable_bytes
        ):
            # It has a collection, or is too large, or is no message of this game.
            message = self._store.catalog.checked_message(message, self._limits, True, reliable)
        self._lookup.has_named = False
        self._send(local, _MESSAGE + pack((local, number, to_wire(message, self._lookup))), reliable)

    def call(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Reply[Any] | None:
        local, handle = self._store.local_of(actor), actor.__handle__
        # A request's reply says so. An actor that has gone was perhaps this player's when the game last looked.
        if local is None and not call.anyone and not call.is_request and actor.alive:
            self._session.guard.complain(
                UsageError(
                    f"a client called {call.label} of an actor that its player does not own, so the server drops the "
                    "call; declare it with anyone=True, or spawn the actor with owner=player"
                )
            )
        local = local or 0
        request = next(self._request_ids) if call.is_request else 0
        # The id of one that has gone may be another's by now. No actor has 0, so the server answers that it is gone.
        id = handle.id if self._session.player_ids and (actor.alive or self._receiver.holds(actor)) else 0
        values = call.code.to_wire(arguments, self._lookup)
        self._lookup.has_named = id != 0
        number = handle.spec.call_numbers[call.name]
        self._send(local, _CALL + pack((local, id, number, values, request)), call.reliable)
        if not request:
            return None
        reply: Reply[Any] = Reply(self._count_updates)
        self._receiver.replies[request] = call, reply
        return reply

    def _count_updates(self) -> int:
        return self._session.update_count

    def _send(self, local: int, letter: bytes, reliable: bool) -> None:
        session, limits = self._session, self._limits
        if session.reason is not None:
            raise UsageError(f"the client is not connected: {session.reason}")
        if self._is_spectator:
            raise UsageError("a spectator sends no calls or messages")
        if len(letter) > self._most_values:
            check_values(letter, limits, 1, LimitError)
        if not self._allowance.allow(session.now) and not self._allowance.allow(session.platform.clock()):
            raise LimitError(
                f"{self._allowance.ceiling:.0f} calls in a burst is over the limit calls_per_s={limits.calls_per_s}"
            )
        if local in self._joined and local not in self._early and session.player_ids:
            if reliable or session.connected:
                self._post(letter, reliable)
                self.on_sent()
        elif reliable:
            size_bytes = len(letter) + sum(len(each) for each, _ in self._early.get(local, ()))
            if size_bytes > limits.reliable_to_server_bytes:
                most = limits.reliable_to_server_bytes
                raise LimitError(f"{size_bytes} bytes before joining is over the limit reliable_to_server_bytes={most}")
            self._early.setdefault(local, []).append((letter, session.challenge if self._lookup.has_named else None))

    def send_early(self) -> None:
        for local in sorted(local for local in self._early if local in self._joined):
            for letter, challenge in self._early.pop(local):
                if challenge is None or challenge is self._session.challenge:
                    self._post(letter, True)

    def forget(self, local: int) -> None:
        self._early.pop(local, None)
