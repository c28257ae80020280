"""A copy of the server's world, built from what a viewer is sent. It knows nothing of sockets or sessions."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from tickwire import collector
from tickwire.calls import RpcReceiver
from tickwire.calls.wire import CALL, MESSAGE, REPLY
from tickwire.errors import FieldError, ProtocolError
from tickwire.limits import Limits
from tickwire.protocol.wire import Reader
from tickwire.replication import wire
from tickwire.replication.client.population import Population
from tickwire.replication.client.publisher import Publisher
from tickwire.replication.events import Joined, PlayerJoined, PlayerLeft
from tickwire.replication.wire import AT, DESPAWN, SPAWN, UPDATE, VANISH
from tickwire.schema import unpack
from tickwire.session import Event, Guard
from tickwire.world import Actor, Catalog, ClientStore, Player
from tickwire.world.clock import Beat

MAX_EARLY_EVENTS = 256
EARLY_TICKS = 60
_STATE, _STREAM = wire.STATE.name, wire.STREAM.name
_MANY_DESPAWNS_BYTES = collector.MANY // 8
"""At a change of map, each slot takes one bit."""
_LETTERS = (CALL, MESSAGE, REPLY)


class Replica:
    """Hand it messages with `receive`; they take effect, and the game's code runs, in `apply`."""

    def __init__(self, catalog: Catalog, emit: Callable[[Event], None], guard: Guard, seed: object = 0) -> None:
        self.store = ClientStore(catalog, Limits(), guard, seed)
        self.world = self.store.world
        self.publisher = Publisher(self.store)
        known: dict[int, Actor] = {}
        self.calls = self.store.messenger = RpcReceiver(self.store, known, emit)
        self.population = Population(self.store, self.publisher, known, self.calls)
        self.decoder = self.population.decoder
        self.locals: dict[int, Player] = {}
        """This client's players, once they have joined."""
        self.unseated: set[int] = set()
        """The ids of those whose seats are gone, while the stream may yet say that they joined."""
        self.newest_tick = -1
        self.complete_tick = 0
        """The server has said that every spawn and despawn up to this tick is here. It says so only when asked."""
        self.on_state: Callable[[int], None] | None = None
        """Told the tick of each update that is newer than all before it."""
        self._emit = emit
        self._stream: deque[bytes] = deque()
        self._position = self._streams_tick = 0
        self._furthest = 0
        """The last place in the stream that an unreliable message has named."""
        self._events: deque[tuple[int, int, bytes]] = deque()
        """Unreliable calls and messages: their place in the stream, when they came, and themselves."""

    @property
    def is_stream_behind(self) -> bool:
        """Whether the server is known to have sent spawns, despawns or calls that are not here yet."""
        return self._furthest > self._position

    def receive(self, channel: str, data: bytes) -> bool:
        """False if an update could not be stored in full. Raises `ProtocolError`."""
        if channel == _STATE:
            return self.accept(data)
        if not data:
            raise ProtocolError("sent an empty message")
        if channel == _STREAM:
            self._stream.append(data)
        else:
            reader = Reader(data)
            self._events.append((reader.varint(), self.store.tick, data[reader.position :]))
            self._furthest = max(self._furthest, self._events[-1][0])
        return True

    def accept(self, update: bytes) -> bool:
        stored = self.decoder.read(update, 0)
        if self.decoder.tick > self.newest_tick:
            self.newest_tick = self.decoder.tick
            if self.on_state is not None:
                self.on_state(self.newest_tick)
        return stored

    def apply(self) -> None:
        while self._stream:
            while self._events and self._events[0][0] <= self._position:
                self._handle_event(self._events.popleft()[2], False, False)
            self._position += 1
            data = self._stream.popleft()
            if data[0] == AT:
                self._streams_tick, data = self.decoder.undated(data, self.newest_tick, self.store.tick)
            self.store.message_tick = self._streams_tick
            if data:
                self._handle(data, False)
        self.publisher.flush()
        if self._events:
            self._apply_events()

    def _apply_events(self) -> None:
        for _ in range(len(self._events)):
            event = position, came_at, data = self._events.popleft()
            # It overtook part of the stream. It waits only if that part holds an actor that it names.
            fresh = self.store.tick - came_at < EARLY_TICKS and len(self._events) < MAX_EARLY_EVENTS
            if not self._handle_event(data, position > self._position, position > self._position and fresh):
                self._events.append(event)

    def _handle_event(self, data: bytes, is_early: bool, may_wait: bool) -> bool:
        self.store.message_tick, data = self.decoder.undated(data, self.newest_tick, self.store.tick)
        if not data and self.store.message_tick:
            if not is_early:
                self.complete_tick = max(self.complete_tick, self.store.message_tick)
            return not may_wait
        if not data or data[0] not in (UPDATE, DESPAWN):
            return self._handle(data, may_wait)
        if is_early and data[0] == UPDATE:  # An echo, of a message that the stream has not brought yet.
            self.decoder.read(data, 1)
            self.publisher.flush()
        elif is_early:
            self.population.expect_despawns(data)
        return True

    def clear(self) -> None:
        """Despawn everything and forget the server, as if nothing had ever arrived."""
        self._stream.clear()
        self._events.clear()
        self._furthest = 0
        self.publisher.flush()
        self.store.message_tick = self._streams_tick = 0
        self.population.clear()
        for id in list(self.store.players):
            self._remove_player(id)
        self.publisher.flush()
        for known in self.locals, self.unseated, self.store.local_ids, self.store.timers:
            known.clear()
        self._position, self.newest_tick, self.complete_tick, self.store.beat = 0, -1, 0, Beat()

    def _handle(self, data: bytes, may_wait: bool) -> bool:
        kind = data[0] if data else -1
        if kind == SPAWN:
            self.population.read_spawns(data)
            return True
        if kind == UPDATE:
            if not self.decoder.read(data, 1):
                raise ProtocolError("sent a large update against a state that the client does not hold")
            return True
        if kind in (DESPAWN, VANISH):
            self.publisher.flush()
            self.calls.catch_up()
            if len(data) < _MANY_DESPAWNS_BYTES:
                self.population.read_despawns(data, kind == DESPAWN)
            else:
                with collector.put_off(collector.MANY):
                    self.population.read_despawns(data, kind == DESPAWN)
            return True
        try:
            body = unpack(data[1:])
            if kind != wire.PLAYERS_CAME:
                self.publisher.flush()
            if kind in _LETTERS:
                return self.calls.receive(kind, body, may_wait)
            self._handle_packed(kind, body)
            return True
        except FieldError as error:
            raise ProtocolError(f"sent a wrong value: {error}") from None

    def _handle_packed(self, kind: int, body: Any) -> None:
        match kind, body:
            case wire.PLAYERS_CAME, list(players):
                for entry in players:
                    self._add_player(entry)
            case wire.PLAYERS_STATUS, list(players):
                for entry in players:
                    self._restate_player(entry)
            case wire.PLAYERS_LEFT, list(ids):
                for id in ids:
                    self._remove_player(id)
            case wire.BEAT, [bool(is_paused), int(world_tick), int(network_tick)]:
                if network_tick >= self.store.beat.network_tick:  # Its echoes come in any order.
                    self.store.beat = Beat(is_paused, world_tick, network_tick)
            case wire.JOINED, [int(local), int(id)]:
                if (player := self.store.players.get(id)) is not None and id not in self.unseated:
                    self.locals[local] = player
                    self.store.local_ids[local] = id
                    self._emit(Joined(player))
            case _:
                raise ProtocolError("sent a malformed message")

    def _add_player(self, entry: Any) -> None:
        match entry:
            case [int(id), str(name)]:
                if id not in self.store.players:
                    player = self.store.add_player(id, name)
                    self.publisher.came_or_went(True, id)
                    self._emit(PlayerJoined(player))
            case _:
                raise ProtocolError("sent a malformed player")

    def _restate_player(self, entry: Any) -> None:
        match entry:
            case [int(id), str(name), bool(is_connected)]:
                self.store.restate_player(id, name, is_connected)
            case int(id):
                if (player := self.store.players.get(abs(id))) is not None:
                    self.store.restate_player(abs(id), player.name, id > 0)
            case _:
                raise ProtocolError("sent a malformed player")

    def _remove_player(self, id: Any) -> None:
        player = self.store.remove_player(id) if isinstance(id, int) else None
        if player is not None:
            self.unseated.discard(id)
            self.publisher.came_or_went(True, id)
            self._emit(PlayerLeft(player))
