"""The server's calls and messages: those that it sends, and those that it is sent."""

from __future__ import annotations

import functools
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Protocol

from tickwire.calls import wire
from tickwire.calls.declaring import Call, Route
from tickwire.errors import FieldError, ProtocolError, Refused
from tickwire.schema import Directory, Kind, Message, check_message_size, pack, unpack
from tickwire.schema.containers import TupleKind
from tickwire.session import Reply, RequestFailed
from tickwire.transport.coroutines import AnyFuture, Coroutines
from tickwire.world import Actor, Messenger, Player, ServerStore

MOST_UNANSWERED = 256
"""The `async` requests that one player may have running."""
_CALL, _MESSAGE, _REPLY = bytes([wire.CALL]), bytes([wire.MESSAGE]), bytes([wire.REPLY])
_NOTHING = TupleKind("nothing", ())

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
        head = (catalog.messages.positions[type(message)],)
        recipients = self._audience.everyone() if player is None else self._only(player)
        self._post(recipients, type(message).__name__, _MESSAGE, head, checked.__kind__, checked, reliable)

    def invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if call.route is Route.SERVER:
            return self._store.call.aside(call.body, actor, *arguments)
        if call.route is Route.REQUEST:
            return self._store.call.aside(self._request_here, actor, call, arguments)
        recipients = self._audience.everyone() if call.route is Route.MULTICAST else self._only(actor.owner)
        recipients = [recipient for recipient in recipients if recipient.reveal(actor)]
        if not recipients and call.route is Route.OWNER:
            self._drops["call_without_owner"] += 1
        head = actor.id, actor.__spec__.call_numbers[call.name]
        self._post(recipients, call.label, _CALL, head, call.arguments, arguments, call.reliable)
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
        kind: Kind,
        value: Any,
        reliable: bool,
    ) -> None:
        """To all of them, or raise and post to none."""
        if kind.has_references:
            letters = [prefix + pack((*head, kind.to_wire(value, recipient))) for recipient in recipients]
        else:
            letters = [prefix + pack((*head, kind.to_wire(value)))] * len(recipients)
        for recipient, letter in zip(recipients, letters, strict=True):
            if len(letter) > 128:
                recipient.check_size(len(letter), reliable)
        for recipient, letter in zip(recipients, letters, strict=True):
            recipient.post(letter, reliable)
        if self.meter is not None:
            self.meter(name, True, len(letters), sum(map(len, letters)))

    # Receiving.

    def receive(self, sender: Recipient, players: Mapping[int, Player], letter: bytes) -> None:
        """Run one call or message from a client with these local players. Raises `ProtocolError`."""
        messages = self._store.catalog.messages.choices
        try:
            match letter[0] if letter else None, unpack(letter[1:]):
                case wire.MESSAGE, [int(local), int(number), fields] if 0 <= number < len(messages):
                    if local in players:
                        self._receive_message(sender, players[local], messages[number], fields, len(letter))
                    else:
                        self._drops["call_without_player"] += 1
                case wire.CALL, [int(local), int(actor_id), int(number), arguments, int(request)]:
                    self._receive_call(sender, players.get(local), actor_id, number, arguments, request, len(letter))
                case _:
                    raise ProtocolError("sent a malformed call or message")
        except FieldError as error:
            raise ProtocolError(str(error)) from None

    def _receive_message(self, sender: Recipient, player: Player, kind: Any, fields: Any, size_bytes: int) -> None:
        name = kind.cls.__name__
        if self.meter is not None:
            self.meter(name, False, 1, size_bytes)
        if kind.cls not in self.handlers:
            raise ProtocolError(f"sent {name}, and the game has no method marked @on_message({name})")
        message = kind.from_wire(fields, sender)
        for handler in self.handlers[kind.cls]:
            self._store.guard(handler, player, message)

    def _receive_call(
        self,
        sender: Recipient,
        player: Player | None,
        actor_id: int,
        number: int,
        arguments: Any,
        request: int,
        size_bytes: int,
    ) -> None:
        def drop(why: str, text: str) -> None:
            self._drops[why] += 1
            _fail(sender, request, wire.FAILED, text)

        if player is None:
            return drop("call_without_player", "the caller has left")
        actor = self._store.actors.get(actor_id)
        # Any other answer would tell a client which ids are hidden actors, and of which class.
        if actor is None or not (actor.owner is player or sender.find(actor_id, False) is not None):
            return drop("call_on_missing_actor", "the actor is gone")
        calls: list[Call] = actor.__spec__.calls
        if not 0 <= number < len(calls) or not calls[number].to_server:
            raise ProtocolError(f"called something that is not a server RPC of {type(actor).__name__}")
        call = calls[number]
        if self.meter is not None:
            self.meter(call.label, False, 1, size_bytes)
        if not (actor.owner is player or call.anyone):
            return drop("call_not_owner", f"only the owner may call {call.label}, since it lacks anyone=True")
        values = call.arguments.from_wire(arguments, sender)
        if (name := call.lacking(values)) is not None:
            return drop("call_on_missing_actor", f"the argument {name} of {call.label} is gone")
        if len(self._unanswered.get(player, ())) >= MOST_UNANSWERED and call.route is Route.REQUEST:
            return drop("too_many_requests", f"{MOST_UNANSWERED} earlier requests are still running")
        return self._run(actor, call, values, player, functools.partial(self._reply, sender, call, request))

    def _run(self, actor: Actor, call: Call, values: tuple[Any, ...], player: Player, answer: Answer) -> None:
        self._store.caller = player
        try:
            is_valid = call.validate is None or call.validate(actor, *values)
            if is_valid:
                self._finish(call.body(actor, *values), player, answer)
        except Exception as error:
            return answer(None, error)
        finally:
            self._store.caller = None
        if not is_valid:
            raise ProtocolError(f"a call to {call.label} failed its validator")
        return None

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
            self._finish(call.body(actor, *arguments), self._store.caller, answer)
        except Refused as refusal:
            answer(None, refusal)
        return reply

    def _finish(self, result: Any, caller: Player | None, answer: Answer) -> None:
        if inspect.iscoroutine(result):
            result = _OnBehalfOf(caller, self._store, result)
        if inspect.isawaitable(result) or isinstance(result, Future):
            self._unanswered.setdefault(caller, []).append((self._coroutines.future_of(result), answer))
        else:
            answer(result, None)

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


def _fail(to: Recipient, request: int, outcome: int, text: str) -> None:
    if request:
        to.post(_REPLY + pack((request, outcome, text[:1000].encode(errors="replace").decode())), True)
