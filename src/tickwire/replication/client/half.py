"""Replication's half on a client: it feeds the replica, and carries the client's calls and messages."""

from __future__ import annotations

from typing import Any

from tickwire.calls import RpcSender
from tickwire.protocol import TrackedChannel
from tickwire.replication import wire
from tickwire.replication.client.replica import Replica
from tickwire.session import ClientHalf, ClientSession
from tickwire.world import Catalog

_STREAM = wire.STREAM.name


class ReplicationClient(ClientHalf):
    def __init__(self, catalog: Catalog, session: ClientSession) -> None:
        self._session = session
        self.replica = replica = Replica(catalog, session.emit, session.guard, session.platform.entropy(16))
        self.store, self.world = replica.store, replica.world
        self.is_watching = False
        """Whether it is a spectator, and has been sent the world."""
        self.calls = RpcSender(session, self.store, replica.calls, replica.locals, self._post)
        replica.calls.drops, replica.calls.pending = session.drops, session.pending_events
        replica.calls.send_call = self.calls.call

    @property
    def progress(self) -> float:
        """How much of what this client should see has arrived, from 0 to 1."""
        population = self.replica.population
        if population.waiting:
            return len(population.known) / (len(population.known) + population.waiting)
        return float(self.is_watching or bool(self.replica.locals))

    def _post(self, letter: bytes, reliable: bool) -> None:
        if reliable:
            self._stream.send(letter)
        else:
            self._session.send(wire.EVENTS.name, letter)

    def on_connect(self) -> None:
        session = self._session
        assert session.channels is not None
        state = session.channels.named[wire.STATE.name]
        assert isinstance(state, TrackedChannel)
        state.accept, self._stream = self.replica.accept, session.channels.named[wire.STREAM.name]
        self.store.access.limits = session.limits
        self.calls.take_limits()

    def on_seat(self, local: int, player_id: int) -> None:
        if not self._session.is_spectator:
            self.store.local_ids[local] = player_id
        self.replica.unseated.discard(player_id)

    def on_leave(self, local: int) -> None:
        player_id = self.store.local_ids.pop(local, None)
        if self.replica.locals.pop(local, None) is None and player_id is not None:
            self.replica.unseated.add(player_id)
        self.calls.forget(local)

    def on_map(self) -> None:
        session, store = self._session, self.store
        store.map, store.map_name, store.settings = session.map, session.map_name, session.settings
        store.timers.clear()

    def on_message(self, channel: str, data: bytes) -> None:
        self.replica.receive(channel, data)
        if channel == _STREAM and data[0] == wire.JOINED and self._session.is_spectator:
            self.is_watching = True

    def receive(self) -> None:
        self.replica.apply()
        self.calls.send_early()

    def send(self) -> None:
        if not self.store.is_paused:
            self.store.run_timers()

    def on_restore(self) -> None:
        is_moving, self.is_watching = self._session.is_moving, False
        self.replica.calls.fail_requests("moved to another match" if is_moving else "the server restarted from a save")
        self.replica.clear()

    def on_disconnect(self) -> None:
        self.replica.calls.fail_requests(f"disconnected: {self._session.reason}")

    def stats(self) -> dict[str, Any]:
        return {"actors": len(self.store.actors), "waiting": self.replica.population.waiting}
