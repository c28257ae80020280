"""A copy of the server's world, built from what a viewer is sent. It knows nothing of sockets or sessions."""

from __future__ import annotations

import inspect
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from tickwire.errors import FieldError, ProtocolError, Refused, UsageError
from tickwire.limits import Limits
from tickwire.protocol.wire import Reader
from tickwire.replication import wire
from tickwire.replication.events import Joined, PlayerJoined, PlayerLeft, Received
from tickwire.replication.inbound.population import Population
from tickwire.replication.inbound.publisher import Lookup, Publisher
from tickwire.replication.inbound.world import ClientWorld
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.calls import Call, call_of
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.schema import Message, unpack
from tickwire.session import Event, Guard
from tickwire.session.reply import Reply, RequestFailed

MAX_EARLY_EVENTS = 256
EARLY_TICKS = 60


class Replica:
    """Hand it messages with `receive`; they take effect, and the game's code runs, in `apply`."""

    def __init__(self, catalog: Catalog, emit: Callable[[Event], None], guard: Guard, seed: object = 0) -> None:
        self.world = ClientWorld(catalog, Limits(), guard, seed)
        self.publisher = Publisher(self.world)
        self.population = Population(self.world, self.publisher, emit)
        self.decoder = self.population.decoder
        self.muted = False
        """Skips calls and messages, for a replay that is seeking."""
        self.locals: dict[int, Player] = {}
        """This client's players, once they have joined."""
        self.unseated: set[int] = set()
        """The ids of those whose seats are gone, while the stream may yet say that they joined."""
        self._call_handlers: list[tuple[Call, Callable[..., object]]] = []
        self._event_handlers: list[tuple[type, Callable[[Any], object]]] = []
        self.replies: dict[int, tuple[Call, Reply[Any]]] = {}
        self.drops: Counter[str] = Counter()
        self.newest_tick = -1
        self.on_state: Callable[[int], None] | None = None
        """Told the tick of each update that is newer than all before it."""
        self.pending: Callable[[], list[Event]] = list
        """The events that will be given to `deliver` next."""
        self.catching_up = False
        self._heard = 0
        """How many of them have had their handlers run."""
        self._catalog, self._emit, self._guard = catalog, emit, guard
        self._stream: deque[bytes] = deque()
        self._position = 0
        self._events: deque[tuple[int, int, bytes]] = deque()
        """Unreliable calls and messages: their place in the stream, when they came, and themselves."""

    def on(self, what: Any, handler: Callable[..., object]) -> None:
        if not callable(handler) or inspect.iscoroutinefunction(handler):
            raise UsageError(f"on needs a function to call, and not an async one; got {handler!r}")
        if isinstance(what, type) and issubclass(what, (Event, Message)):
            self._event_handlers.append((what, handler))
        elif (call := call_of(what)) is not None and not call.to_server:
            self._call_handlers.append((call, handler))
        else:
            raise UsageError(
                f"on takes an rpc.owner or rpc.multicast method, or a class of event or message; not {what!r}"
            )

    def deliver(self, events: list[Event]) -> None:
        """Run the handlers that `on` was given for events and messages."""
        heard, self._heard = self._heard, 0
        for event in events[heard:] if self._event_handlers else ():
            self._run_handlers(event)

    def _catch_up(self) -> None:
        """A call, a reply or a despawn must not overtake the handlers of what came before it."""
        events, self.catching_up = self.pending(), True
        while self._heard < len(events):
            self._heard += 1
            self._run_handlers(events[self._heard - 1])
        self.catching_up = False

    def _run_handlers(self, event: Event) -> None:
        for cls, handler in self._event_handlers:
            if isinstance(event, cls):
                self._guard(handler, event)
            elif isinstance(event, Received) and isinstance(event.message, cls):
                self._guard(handler, event.message)

    def receive(self, channel: str, data: bytes) -> bool:
        """False if an update could not be stored in full. Raises `ProtocolError`."""
        if channel == wire.STATE.name:
            return self.store(data)
        if not data:
            raise ProtocolError("sent an empty message")
        if channel == wire.STREAM.name:
            self._stream.append(data)
        else:
            reader = Reader(data)
            self._events.append((reader.varint(), self.world.tick, data[reader.position :]))
        return True

    def store(self, update: bytes) -> bool:
        stored = self.decoder.read(update, 0)
        if self.decoder.tick > self.newest_tick:
            self.newest_tick = self.decoder.tick
            if self.on_state is not None:
                self.on_state(self.newest_tick)
        return stored

    def apply(self) -> None:
        while self._stream:
            while self._events and self._events[0][0] <= self._position:
                self._handle(self._events.popleft()[2])
            self._position += 1
            self._handle(self._stream.popleft())
        self.publisher.flush()
        for _ in range(len(self._events)):
            event = position, came_at, data = self._events.popleft()
            # It overtook part of the stream. It waits only if that part holds an actor that it names.
            fresh = self.world.tick - came_at < EARLY_TICKS and len(self._events) < MAX_EARLY_EVENTS
            if not self._handle(data, may_wait=position > self._position and fresh):
                self._events.append(event)

    def _handle(self, data: bytes, may_wait: bool = False) -> bool:
        kind = data[0] if data else None
        if kind == wire.SPAWN:
            self.population.read_spawns(data)
            return True
        if kind == wire.UPDATE:
            if not self.decoder.read(data, 1):
                raise ProtocolError("sent a large update against a state that the client does not hold")
            return True
        if kind == wire.DESPAWN:
            self.publisher.flush()
            self._catch_up()
            self.population.read_despawns(data)
            return True
        try:
            return self._handle_packed(kind, unpack(data[1:]), may_wait)
        except FieldError as error:
            raise ProtocolError(f"sent a wrong value: {error}") from None

    def _handle_packed(self, kind: int | None, body: Any, may_wait: bool) -> bool:
        messages = self._catalog.messages.choices
        if kind != wire.PLAYERS_CAME:
            self.publisher.flush()
        match kind, body:
            case wire.MESSAGE, [int(number), fields] if 0 <= number < len(messages):
                lookup = Lookup(self.world) if messages[number].has_references else None
                message = messages[number].from_wire(fields, lookup)
                if may_wait and lookup and lookup.missed:
                    return False
                if not self.muted:
                    self._emit(Received(message))
            case wire.CALL, [int(actor_id), int(number), arguments]:
                return self._run_call(self.population.known.get(actor_id), number, arguments, may_wait)
            case wire.REPLY, [int(request), int(outcome), value] if request in self.replies:
                self._settle(request, outcome, value)
            case wire.PLAYERS_CAME, list(players):
                for entry in players:
                    self._add_player(entry)
            case wire.PLAYERS_LEFT, list(ids):
                for id in ids:
                    self._remove_player(id)
            case wire.JOINED, [int(local), int(id)]:
                if (player := self.world.player(id)) is not None and id not in self.unseated:
                    self.locals[local] = player
                    self.world._local_ids[local] = id
                    self._emit(Joined(player))
            case _:
                raise ProtocolError("sent a malformed message")
        return True

    def _run_call(self, actor: Actor | None, number: int, arguments: Any, may_wait: bool) -> bool:
        if actor is None:
            self.drops["call_on_missing_actor"] += not may_wait
            return not may_wait
        calls, lookup = actor.__spec__.calls, Lookup(self.world)
        if not 0 <= number < len(calls) or calls[number].to_server:
            raise ProtocolError(f"called something that is not a client RPC of {type(actor).__name__}")
        call = calls[number]
        values = call.arguments.from_wire(arguments, lookup)
        if may_wait and lookup.missed:
            return False
        if not self.muted:
            self._catch_up()
            self.world._running = call
            self._guard(call.body, actor, *values)
            self.world._running = None
            for declared, handler in self._call_handlers:
                if declared.name == call.name and declared.declared_on and isinstance(actor, declared.declared_on):
                    self._guard(handler, actor, *values)
        return True

    def _settle(self, request: int, outcome: int, value: Any) -> None:
        call, reply = self.replies[request]
        result = call.result.from_wire(value, Lookup(self.world)) if outcome == wire.ANSWERED and call.result else None
        del self.replies[request]
        error = (
            None if outcome == wire.ANSWERED else (Refused if outcome == wire.REFUSED else RequestFailed)(str(value))
        )
        self._catch_up()
        reply._settle(result, error, self._guard)

    def _add_player(self, entry: Any) -> None:
        match entry:
            case [int(id), str(name)]:
                if self.world.player(id) is None:
                    player = self.world._players[id] = Player(id, name, self.world._access)
                    self.publisher.came_or_went(True, id)
                    self._emit(PlayerJoined(player))
            case _:
                raise ProtocolError("sent a malformed player")

    def _remove_player(self, id: Any) -> None:
        player = self.world._players.pop(id, None) if isinstance(id, int) else None
        if player is not None:
            player.alive = False
            self.unseated.discard(id)
            self.publisher.came_or_went(True, id)
            self._emit(PlayerLeft(player))
