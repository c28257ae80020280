"""Replication's half on a client: it feeds the replica, and sends the client's calls and messages."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from tickwire.errors import LimitError, UsageError
from tickwire.logs import get_logger
from tickwire.protocol import TrackedChannel
from tickwire.replication import wire
from tickwire.replication.inbound.publisher import Lookup
from tickwire.replication.inbound.replica import Replica
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.calls import Call, Route
from tickwire.replication.model.catalog import Catalog
from tickwire.schema import Message, check_values, pack
from tickwire.schema.census import most_values
from tickwire.session import ClientHalf, ClientSession
from tickwire.session.rate import call_limit
from tickwire.session.reply import Reply, RequestFailed

log = get_logger()
_CALL, _MESSAGE = bytes([wire.CALL]), bytes([wire.MESSAGE])


class ReplicationClient(ClientHalf):
    def __init__(self, catalog: Catalog, session: ClientSession) -> None:
        self._catalog, self._session = catalog, session
        self.replica = Replica(catalog, session.emit, session.guard, session.platform.entropy(16))
        self.replica.drops, self.replica.pending = session.drops, session.pending_events
        self.world = self.replica.world
        self.world._send_call = self._call
        self._calls = call_limit(session.limits, session.now, is_server=False)
        self.on_call: Callable[[], None] = lambda: None
        """Told of each call or message that is sent."""
        self._warned_of: set[Call] = set()
        self._request_ids = itertools.count(1)
        self._early: dict[int, list[bytes]] = {}
        """By local number: reliable messages from players who have not joined yet."""

    @property
    def progress(self) -> float:
        """How much of what this client should see has arrived, from 0 to 1."""
        population = self.replica.population
        if population.waiting:
            return len(population.known) / (len(population.known) + population.waiting)
        return float(bool(self.replica.locals))

    def send_message(self, local: int, message: Message, reliable: bool) -> None:
        message = self._catalog.checked_message(message, self._session.limits, True, reliable)
        kind = message.__kind__
        fields = kind.to_wire(message, Lookup(self.world) if kind.has_references else None)
        self._send(local, _MESSAGE + pack((local, self._catalog.messages.positions[kind.cls], fields)), reliable)

    def _call(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Reply[Any] | None:
        local = self.world._local_of(actor)
        if local is None and not call.anyone and call not in self._warned_of:
            self._warned_of.add(call)
            log.warning("the server will drop %s, since only the owner may call it; see anyone=True", call.label)
        local = local or 0
        request = next(self._request_ids) if call.route is Route.REQUEST else 0
        values = call.arguments.to_wire(arguments, Lookup(self.world))
        self._send(
            local,
            _CALL + pack((local, actor.id, actor.__spec__.call_numbers[call.name], values, request)),
            call.reliable,
        )
        if not request:
            return None
        self.replica.replies[request] = call, (reply := Reply[Any]())
        return reply

    def _send(self, local: int, data: bytes, reliable: bool) -> None:
        session, limits = self._session, self._session.limits
        if session.reason is not None:
            raise UsageError(f"the client is not connected: {session.reason}")
        if len(data) > most_values(limits):
            check_values(data, limits, 1, LimitError)
        if not self._calls.allow(session.now) and not self._calls.allow(session.platform.clock()):
            raise LimitError(
                f"{self._calls.ceiling:.0f} calls in a burst is over the limit calls_per_s={limits.calls_per_s}"
            )
        if local in self.replica.locals and local not in self._early:
            if reliable or session.connected:
                session.send((wire.STREAM if reliable else wire.EVENTS).name, data)
                self.on_call()
        elif reliable:
            size_bytes = len(data) + sum(map(len, self._early.get(local, ())))
            if size_bytes > limits.reliable_to_server_bytes:
                most = limits.reliable_to_server_bytes
                raise LimitError(f"{size_bytes} bytes before joining is over the limit reliable_to_server_bytes={most}")
            self._early.setdefault(local, []).append(data)

    def on_connect(self) -> None:
        session = self._session
        assert session.channels is not None
        state = session.channels.named[wire.STATE.name]
        assert isinstance(state, TrackedChannel)
        state.accept = self.replica.store
        self.world._access.limits = session.limits
        self._calls = call_limit(session.limits, session.now, is_server=False)

    def on_seat(self, local: int, player_id: int) -> None:
        self.world._local_ids[local] = player_id
        self.replica.unseated.discard(player_id)

    def on_leave(self, local: int) -> None:
        player_id = self.world._local_ids.pop(local, None)
        if self.replica.locals.pop(local, None) is None and player_id is not None:
            self.replica.unseated.add(player_id)
        self._early.pop(local, None)

    def on_map(self) -> None:
        session, world = self._session, self.world
        world.map, world.map_name, world.settings = session.map, session.map_name, session.settings
        world._timers.clear()

    def on_message(self, channel: str, data: bytes) -> None:
        self.replica.receive(channel, data)

    def receive(self) -> None:
        self.replica.apply()
        for local in sorted(self._early.keys() & self.replica.locals.keys()):
            for data in self._early.pop(local):
                self._session.send(wire.STREAM.name, data)

    def send(self) -> None:
        self.world._run_timers()

    def on_disconnect(self) -> None:
        replies, self.replica.replies = self.replica.replies, {}
        for _, reply in replies.values():
            reply._settle(None, RequestFailed(f"disconnected: {self._session.reason}"), self._session.guard)

    def stats(self) -> dict[str, Any]:
        return {"actors": len(self.world._actors), "waiting": self.replica.population.waiting}
