"""Runs the calls, messages and replies that a client is sent, and the game's handlers for them and for events."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from tickwire.calls import wire
from tickwire.calls.declaring import Call, call_of
from tickwire.errors import ProtocolError, Refused, UsageError
from tickwire.schema import Message, RecordKind
from tickwire.schema.scope import signature_of
from tickwire.session import Event, Reply, RequestFailed
from tickwire.world import Actor, ClientStore, Lookup, Messenger

Handlers = list[tuple[type, Callable[[Any], object]]]


@dataclass(frozen=True)
class Received(Event):
    """The server sent one of the game's `messages`."""

    message: Message


@dataclass(frozen=True)
class ActorEvent(Event):
    actor: Actor


def check_handler(label: str, handler: Any, *parameters: str) -> None:
    if not callable(handler) or inspect.iscoroutinefunction(handler):
        raise UsageError(f"{label} needs a function to call, and not an async one; got {handler!r}")
    if parameters and (inspect.isfunction(handler) or inspect.ismethod(handler)):
        try:
            signature_of(handler).bind(*parameters)
        except TypeError:
            raise UsageError(f"the handler of {label} takes ({', '.join(parameters)})") from None


class RpcReceiver(Messenger):
    def __init__(self, store: ClientStore, known: Mapping[int, Actor], emit: Callable[[Event], None]) -> None:
        """`known` has the actors that the server counts on the client to hold."""
        self._store, self._known, self.emit = store, known, emit
        self.send_call: Callable[[Actor, Call, tuple[Any, ...]], Any] | None = None
        self.replies: dict[int, tuple[Call, Reply[Any]]] = {}
        """Those that are awaited, by the number of their request."""
        self.drops: Counter[str] = Counter()
        self.muted = False
        """Skips calls and messages, for a replay that is seeking."""
        self.pending: Callable[[], list[Event]] = list
        """The events that will be given to `deliver` next."""
        self.catching_up = False
        self._heard = 0
        """How many of them have had their handlers run."""
        self._is_running_a_call = False
        self._call_handlers: list[tuple[Call, Callable[..., object], bool]] = []
        self._event_handlers: Handlers = []
        self.drawn_handlers: Handlers = []

    def invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if self._store.access.predicting:
            # The server runs this same line, and its call is the one that counts.
            return Reply() if call.is_request else None
        if call.to_server and self.send_call is not None:
            return self.send_call(actor, call, arguments)
        if self._is_running_a_call and not call.to_server:
            return call.body(actor, *arguments)  # One handler calling another, or its base class's.
        return super().invoke(actor, call, arguments)

    def holds(self, actor: Actor) -> bool:
        """Whether the server counts on the client to hold it, although predicted code may have despawned it."""
        return self._known.get(actor.id) is actor

    def on(self, what: Any, handler: Callable[..., object], drawn: bool) -> None:
        check_handler("on", handler)
        if isinstance(what, type) and issubclass(what, (Event, Message)):
            if drawn and not issubclass(what, (ActorEvent, Received, Message)):
                raise UsageError(
                    f"drawn=True is for RPCs, messages, Spawned and Despawned; {what.__name__} is not drawn"
                )
            (self.drawn_handlers if drawn else self._event_handlers).append((what, handler))
        elif (call := call_of(what)) is not None and not call.to_server:
            self._call_handlers.append((call, handler, drawn))
        else:
            raise UsageError(
                f"on takes an rpc.owner or rpc.multicast method, or a class of event or message; not {what!r}"
            )

    def await_picture(self, event: ActorEvent | Received) -> None:
        """For an event that has just been emitted. An actor's wait for that spawn or despawn in the picture."""
        handle, tick = (None, self._store.message_tick) if isinstance(event, Received) else (event.actor.__handle__, 0)
        self._store.picture.when_drawn(handle, tick, partial(self._run_handlers, event, self.drawn_handlers))

    def run_drawn(self, event: ActorEvent) -> None:
        """For an event that has waited for the picture elsewhere."""
        self._run_handlers(event, self.drawn_handlers)

    def deliver(self, events: list[Event]) -> None:
        """Run the handlers that `on` was given for events and messages."""
        heard, self._heard = self._heard, 0
        for event in events[heard:] if self._event_handlers else ():
            self._run_handlers(event, self._event_handlers)

    def catch_up(self) -> None:
        """A call, a reply or a despawn must not overtake the handlers of what came before it."""
        events, self.catching_up = self.pending(), True
        while self._heard < len(events):
            self._heard += 1
            self._run_handlers(events[self._heard - 1], self._event_handlers)
        self.catching_up = False

    def _run_handlers(self, event: Event, handlers: Handlers) -> None:
        for cls, handler in handlers:
            if isinstance(event, cls):
                self._store.guard(handler, event)
            elif isinstance(event, Received) and isinstance(event.message, cls):
                self._store.guard(handler, event.message)

    def receive(self, kind: int | None, body: Any, may_wait: bool) -> bool:
        """False if it names an actor that has not arrived, and `may_wait` for it. Raises `ProtocolError`."""
        # A `match` would say this better, and take as long as all the rest.
        if type(body) is list and len(body) == 3 and isinstance(body[0], int) and isinstance(body[1], int):
            first, second, value = body
            if kind == wire.CALL:
                return self._run_call(self._known.get(first), second, value, may_wait)
            if kind == wire.REPLY and first in self.replies:
                self._settle(first, second, value)
                return True
        elif type(body) is list and len(body) == 2 and kind == wire.MESSAGE:
            number, messages = body[0], self._store.catalog.messages.choices
            if isinstance(number, int) and 0 <= number < len(messages):
                return self._emit_message(messages[number], body[1], may_wait)
        raise ProtocolError("sent a malformed message")

    def _emit_message(self, kind: RecordKind, fields: Any, may_wait: bool) -> bool:
        lookup = Lookup(self._store) if kind.has_references else None
        message = kind.code.from_wire(fields, lookup)
        if may_wait and lookup and lookup.missed:
            return False
        if not self.muted:
            self.emit(event := Received(message))
            if self.drawn_handlers:
                self.await_picture(event)
        return True

    def _run_call(self, actor: Actor | None, number: int, arguments: Any, may_wait: bool) -> bool:
        if actor is None:
            self.drops["call_on_missing_actor"] += not may_wait
            return not may_wait
        calls, guard = actor.__spec__.calls, self._store.guard.__call__
        if not 0 <= number < len(calls) or calls[number].to_server:
            raise ProtocolError(f"called something that is not a client RPC of {type(actor).__name__}")
        call: Call = calls[number]
        lookup = Lookup(self._store) if call.code.has_references else None
        values = call.code.from_wire(arguments, lookup)
        if may_wait and lookup and lookup.missed:
            return False
        if not self.muted:
            self.catch_up()
            self._is_running_a_call = True
            guard(call.body, actor, *values)
            self._is_running_a_call = False
            for declared, handler, drawn in self._call_handlers:
                if declared.name != call.name or not (declared.declared_on and isinstance(actor, declared.declared_on)):
                    continue
                if drawn:
                    tick = self._store.message_tick
                    self._store.picture.when_drawn(actor.__handle__, tick, partial(handler, actor, *values))
                else:
                    guard(handler, actor, *values)
        return True

    def _settle(self, request: int, outcome: int, value: Any) -> None:
        call, reply = self.replies[request]
        result = error = None
        if outcome != wire.ANSWERED:
            error = (Refused if outcome == wire.REFUSED else RequestFailed)(str(value))
        elif (kind := call.result) is not None:
            result = kind.from_wire(value, Lookup(self._store) if kind.has_references else None)
        del self.replies[request]
        self.catch_up()
        reply.settle(result, error, self._store.guard)

    def fail_requests(self, why: str) -> None:
        replies, self.replies = self.replies, {}
        for _, reply in replies.values():
            reply.settle(None, RequestFailed(why), self._store.guard)
