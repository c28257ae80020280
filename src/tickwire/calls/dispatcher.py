"""The server's calls and messages: those that it sends, and those that it is sent."""

from __future__ import annotations

import functools
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Protocol

from tickwire.calls import wire
from tickwire.calls.declaring import Call
from tickwire.errors import FieldError, ProtocolError, Refused
from tickwire.schema import Directory, Kind, Message, check_message_size, pack, unpack
from tickwire.schema.containers import TupleKind
from tickwire.schema.generated import Code
from tickwire.session import Peer, Reply, RequestFailed
from tickwire.transport.coroutines import AnyFuture, Coroutines
from tickwire.world import Actor, Messenger, Player, ServerStore

MOST_UNANSWERED = 256
"""The `async` requests that one player may have running."""
ALWAYS_ALLOWED_BYTES = 128
"""A letter of at most this size passes every limit."""
_CALL, _MESSAGE, _REPLY = bytes([wire.CALL]), bytes([wire.MESSAGE]), bytes([wire.REPLY])
_MALFORMED = "sent a malformed call or message"
_NOTHING = TupleKind("nothing", ())
_PLAIN = frozenset({bool, int, float, str, bytes, list, tuple, dict})
"""Results that need no slow test for being awaitable."""

Answer = Callable[[Any, BaseException | None], None]
"""Takes a request's result, or why there is none."""


class Recipient(Directory, Protocol):
    """One client, or a recording. As a directory, it has the references that it can know at this moment."""

    def reveal(self, actor: Actor) -> bool:
        """If it should see the actor, make sure that it will have it before what is posted next."""

    def check_size(self, size_bytes: int, reliable: bool) -> None: ...
    def post(self, letter: bytes, reliable: bool) -> None: ...


class Audience(Protocol):
    def everyone(self) -> Sequence[Recipient]: ...
    def recipient_of(self, player: Player) -> Recipient | None: ...


class RpcDispatcher(Messenger):
    def __init__(self, store: ServerStore, audience: Audience, coroutines: Coroutines, drops: Counter[str]) -> None:
        self._store, self._audience, self._coroutines, self._drops = store, audience, coroutines, drops
        self._messages = [(kind.cls, kind.code.from_wire) for kind in store.catalog.messages.choices]
        self.handlers: dict[type[Any], list[Callable[[Player, Message], object]]] = {}
        """For each class of message that clients may send."""
        self.meter: Callable[[str, bool, int, int], None] | None = None
        """Told of each call and message: its name, whether it is outgoing, how many copies, and their bytes."""
        self._unanswered: dict[Player | None, list[tuple[AnyFuture, Answer]]] = {}
        """By caller."""

    # Sending.

    def send(self, player: Player | None, message: Message, reliable: bool) -> None:
        catalog = self._store.catalog
        checked = catalog.checked_message(message, self._store.access.limits, False, reliable)
        kind = checked.__kind__
        head = (catalog.messages.positions[kind.cls],)
        recipients = self._audience.everyone() if player is None else self._only(player)
        self._post(recipients, kind.cls.__name__, _MESSAGE, head, kind.code, checked, reliable)

    def invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if call.is_request:
            return self._store.call.aside(self._request_here, actor, call, arguments)
        if call.to_server:
            return self._store.call.aside(call.body, actor, *arguments)
        handle = actor.__handle__
        if call.is_multicast:
            recipients = [recipient for recipient in self._audience.everyone() if recipient.reveal(actor)]
        else:
            recipients = self._only(self._store.owner_of(handle))
            if not (recipients and recipients[0].reveal(actor)):
                self._drops["call_without_owner"] += 1
                recipients = []
        head = handle.id, handle.spec.call_numbers[call.name]
        self._post(recipients, call.label, _CALL, head, call.code, arguments, call.reliable)
        return None

    def _only(self, player: Player | None) -> list[Recipient]:
        recipient = None if player is None else self._audience.recipient_of(player)
        return [] if recipient is None else [recipient]

    def _post(
        self,
        recipients: Sequence[Recipient],
        name: str,
        prefix: bytes,
        head: tuple[int, ...],
        kind: Kind | Code,
        value: Any,
        reliable: bool,
    ) -> None:
        """To all of them, or raise and post to none."""
        if kind.has_references:
            letters = [(to, prefix + pack((*head, kind.to_wire(value, to)))) for to in recipients]
            for recipient, letter in letters:
                if len(letter) > ALWAYS_ALLOWED_BYTES:
                    recipient.check_size(len(letter), reliable)
            for recipient, letter in letters:
                recipient.post(letter, reliable)
            size_bytes = sum([len(letter) for _, letter in letters])
        else:
            letter = prefix + pack((*head, kind.to_wire(value, None)))
            if len(letter) > ALWAYS_ALLOWED_BYTES:
                for recipient in recipients:
                    recipient.check_size(len(letter), reliable)
            for recipient in recipients:
                recipient.post(letter, reliable)
            size_bytes = len(letter) * len(recipients)
        if self.meter is not None:
            self.meter(name, True, len(recipients), size_bytes)

    # Receiving.

    def receive(self, peer: Peer, sender: Recipient, players: Mapping[int, Player], letters: list[bytes]) -> None:
        """Run the calls and messages of a client with these local players, until it closes. Raises `ProtocolError`."""
        messages, meter, guard = self._messages, self.meter, self._store.guard.__call__
        try:
            for letter in letters:
                if peer.closing is not None:
                    return
                body = unpack(letter[1:])
                # A `match` would say this better, and take as long as all the rest.
                length = len(body) if type(body) is list else 0
                if length == 5 and letter[0] == wire.CALL:
                    self._receive_call(sender, players, body, len(letter))
                    continue
                if length != 3 or letter[0] != wire.MESSAGE:
                    raise ProtocolError(_MALFORMED)
                local, number, fields = body
                if not (isinstance(local, int) and isinstance(number, int) and 0 <= number < len(messages)):
                    raise ProtocolError(_MALFORMED)
                if local not in players:
                    self._drops["call_without_player"] += 1
                    continue
                cls, from_wire = messages[number]
                if meter is not None:
                    meter(cls.__name__, False, 1, len(letter))
                if cls not in self.handlers:
                    name = cls.__name__
                    raise ProtocolError(f"sent {name}, and the game has no method marked @on_message({name})")
                message = from_wire(fields, sender)
                for handler in self.handlers[cls]:
                    guard(handler, players[local], message)
        except FieldError as error:
            raise ProtocolError(str(error)) from None

    def _receive_call(self, sender: Recipient, players: Mapping[int, Player], body: list[Any], size_bytes: int) -> None:
        local, actor_id, number, arguments, request = body
        if not (
            isinstance(local, int)
            and isinstance(actor_id, int)
            and isinstance(number, int)
            and isinstance(request, int)
        ):
            raise ProtocolError(_MALFORMED)
        if (player := players.get(local)) is None:
            return self._drop(sender, request, "call_without_player", "the caller has left")
        store = self._store
        actor = store.actors.get(actor_id)
        is_owner = actor is not None and store.owner_of(actor.__handle__) is player
        # Any other answer would tell a client which ids are hidden actors, and of which class.
        if actor is None or not (is_owner or sender.find(actor_id, False) is not None):
            return self._drop(sender, request, "call_on_missing_actor", "the actor is gone")
        calls: list[Call] = actor.__spec__.calls
        if not 0 <= number < len(calls) or not (call := calls[number]).to_server:
            raise ProtocolError(f"called something that is not a server RPC of {type(actor).__name__}")
        if self.meter is not None:
            self.meter(call.label, False, 1, size_bytes)
        if not (is_owner or call.anyone):
            text = f"only the owner may call {call.label}, since it lacks anyone=True"
            return self._drop(sender, request, "call_not_owner", text)
        values = call.code.from_wire(arguments, sender)
        if call.required and (name := call.lacking(values)) is not None:
            return self._drop(sender, request, "call_on_missing_actor", f"the argument {name} of {call.label} is gone")
        if call.is_request and len(self._unanswered.get(player, ())) >= MOST_UNANSWERED:
            text = f"{MOST_UNANSWERED} earlier requests are still running"
            return self._drop(sender, request, "too_many_requests", text)
        store.caller, observer = player, store.guard.observer
        started = 0.0 if observer is None else observer.start()
        try:
            if call.validate is None or call.validate(actor, *values):
                result = call.body(actor, *values)
                if result is not None and _is_pending(result):
                    self._wait_for(result, player, functools.partial(self._reply, sender, call, request))
                elif request:
                    self._reply(sender, call, request, result, None)
                return None
        except Exception as error:
            return self._reply(sender, call, request, None, error)
        finally:
            store.caller = None
            if observer is not None:
                observer.stop(call.label, started)
        raise ProtocolError(f"a call to {call.label} failed its validator")

    def _drop(self, sender: Recipient, request: int, why: str, text: str) -> None:
        self._drops[why] += 1
        _fail(sender, request, wire.FAILED, text)

    def _reply(self, to: Recipient, call: Call, request: int, result: Any, error: BaseException | None) -> None:
        try:
            if error is not None:
                raise error
            if request:
                kind = call.result or _NOTHING
                check_message_size(kind, result, self._store.access.limits, False, True)
                value = kind.check(result) if call.result else ()
                self._post([to], call.label, _REPLY, (request, wire.ANSWERED), kind, value, True)
        except Refused as refusal:
            _fail(to, request, wire.REFUSED, str(refusal))
        except Exception as failure:
            self._store.guard.report(failure, call.label)
            _fail(to, request, wire.FAILED, f"{call.label} raised on the server")

    # Requests that take their time.

    def _request_here(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Reply[Any]:
        guard, reply = self._store.guard, Reply[Any]()

        def answer(result: Any, error: BaseException | None) -> None:
            if error is not None and not isinstance(error, Refused):
                guard.report(error, call.label)
                error = RequestFailed(f"{call.label} raised")
            reply.settle(result, error, guard)

        try:
            if _is_pending(result := call.body(actor, *arguments)):
                self._wait_for(result, self._store.caller, answer)
            else:
                answer(result, None)
        except Refused as refusal:
            answer(None, refusal)
        return reply

    def _wait_for(self, result: Any, caller: Player | None, answer: Answer) -> None:
        if inspect.iscoroutine(result):
            result = _OnBehalfOf(caller, self._store, result)
        self._unanswered.setdefault(caller, []).append((self._coroutines.future_of(result), answer))

    @property
    def has_unanswered(self) -> bool:
        return bool(self._unanswered)

    def poll(self) -> None:
        """Answer the requests that have finished."""
        for caller, waiting in list(self._unanswered.items()):
            for entry in [entry for entry in waiting if entry[0].done()]:
                waiting.remove(entry)
                future, answer = entry
                error = Refused("the request was cancelled") if future.cancelled() else future.exception()
                answer(None if error else future.result(), error)
            if not waiting:
                del self._unanswered[caller]


class _OnBehalfOf:
    """Runs a coroutine with `world.caller` set, after each of its awaits too."""

    def __init__(self, caller: Player | None, store: ServerStore, coroutine: Awaitable[Any]) -> None:
        self._caller, self._store, self._coroutine = caller, store, coroutine

    def __await__(self) -> Generator[Any, Any, Any]:
        steps = self._coroutine.__await__()
        step: Callable[[], Any] = steps.__next__
        while True:
            self._store.caller = self._caller
            try:
                awaited = step()
            except StopIteration as end:
                return end.value
            finally:
                self._store.caller = None
            try:
                step = functools.partial(steps.send, (yield awaited))
            except BaseException as error:
                step = functools.partial(steps.throw, error)


def _is_pending(result: Any) -> bool:
    return type(result) not in _PLAIN and (inspect.isawaitable(result) or isinstance(result, Future))


def _fail(to: Recipient, request: int, outcome: int, text: str) -> None:
    if request:
        to.post(_REPLY + pack((request, outcome, text[:1000].encode(errors="replace").decode())), True)
