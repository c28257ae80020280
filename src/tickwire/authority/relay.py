"""Followers' inputs on their way to the host, which cannot wait for them to be forwarded with the next update."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tickwire.authority import wire
from tickwire.authority.referee import Lease
from tickwire.errors import FieldError, ProtocolError
from tickwire.physics import RigidBody
from tickwire.prediction import PredictionClient
from tickwire.prediction.presses import Presses
from tickwire.replication.inbound.publisher import Lookup
from tickwire.replication.inbound.world import ClientWorld
from tickwire.replication.outbound.post import Sight
from tickwire.schema import Input, pack, unpack
from tickwire.session import Peer

INTERVAL_S = 1 / 30
REPEATS = 3
FRESH_S = 0.5
"""After this long, replication has brought the same controls, or newer ones that the relay lost."""


class Outbox:
    """On the server."""

    def __init__(self, tick_s: float, inputs: Iterable[type[Input]]) -> None:
        has_presses = any(field.options.press for cls in inputs for field in cls.__kind__.fields)
        self._every = 1 if has_presses else max(round(INTERVAL_S / tick_s), 1)
        """A press lasts for one tick, so none may be passed over."""
        self._last: dict[Lease, tuple[Input, Any, int]] = {}
        """The controls, their wire form, and how often they have been sent."""

    def send(self, leases: Iterable[Lease], tick: int) -> None:
        if tick % self._every:
            return
        batches: dict[Peer, list[tuple[int, Any]]] = {}
        last, self._last = self._last, {}
        for lease in leases:
            actor: Any = lease.twin.actor
            driver, controls = actor.driver, actor.net.controls
            if driver is None or controls is None or driver.id == actor.host_id:
                continue
            before, values, sent = last.get(lease, (None, None, 0))
            if before is not controls and before != controls:
                kind, world = controls.__kind__, actor.world
                sight = Sight(actor.host.viewer, world._pipeline, world) if kind.has_references else None
                values, sent = kind.to_wire(controls, sight), 0
            self._last[lease] = controls, values, sent + 1
            if sent < REPEATS:
                batches.setdefault(lease.peer, []).append((actor.id, values))
        for peer, batch in batches.items():
            peer.send(wire.INPUTS.name, pack(batch))


class Inbox:
    """On a host."""

    def __init__(self, world: ClientWorld, prediction: PredictionClient, tick_s: float) -> None:
        self._world, self._prediction, self._fresh_ticks = world, prediction, FRESH_S / tick_s
        self._presses = {cls: Presses(cls) for cls in world._catalog.inputs}
        self._relayed: dict[RigidBody, tuple[Input, int]] = {}

    def receive(self, data: bytes) -> None:
        batch = unpack(data)
        for row in batch if isinstance(batch, list) else [None]:
            match row:
                case [int(id), values]:
                    actor = self._world.get(id, RigidBody)
                    if actor is not None and actor.__spec__.controls is not None:
                        self._store(actor, self._presses[actor.__spec__.controls], values)
                case _:
                    raise ProtocolError("relayed malformed inputs")

    def _store(self, actor: RigidBody, presses: Presses, values: Any) -> None:
        try:
            controls = presses.kind.from_wire(values, Lookup(self._world))
        except FieldError as error:
            raise ProtocolError(f"relayed a wrong input: {error}") from None
        if actor in self._relayed:
            controls = presses.added(controls, presses.of(self._relayed[actor][0]))
        self._relayed[actor] = controls, self._world.tick

    def controls_at(self, actor: RigidBody, tick: int) -> Input | None:
        if actor in self._relayed and actor.driver is not None and self._world._local_of(actor) is None:
            return self._relayed[actor][0]
        return self._prediction.controls_at(actor, tick)

    def end_tick(self, tick: int) -> None:
        if self._relayed:
            self._relayed = {
                actor: (self._presses[type(controls)].released(controls), came_at)
                for actor, (controls, came_at) in self._relayed.items()
                if tick - came_at < self._fresh_ticks and actor.alive
            }
