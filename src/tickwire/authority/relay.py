"""Followers' controls on their way to the host, which cannot wait for them to be forwarded with the next update.

Each message has all the controls that the host needs, so any one that arrives makes up for those that did not.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from tickwire.authority import wire
from tickwire.authority.lease import Lease
from tickwire.authority.roster import Roster, player_on
from tickwire.errors import FieldError, ProtocolError
from tickwire.physics import RigidBody
from tickwire.prediction.presses import Presses
from tickwire.schema import Input, pack, unpack
from tickwire.session import Peer
from tickwire.world import ClientStore, Lookup

INTERVAL_S = 1 / 30
REPEATS = 3
"""A change is sent this often in a row. While nothing changes, one message in so many is sent."""
FRESH_S = 1.0


def is_steered_from_afar(lease: Lease, roster: Roster) -> bool:
    driver = lease.actor.driver if lease.actor.alive else None
    return driver is not None and roster.peer_of(driver.id) is not lease.peer and roster.has(lease.peer, lease.actor)


def encode_controls(controls: Input, lease: Lease) -> Any:
    """A reference to an actor that the host may not see becomes None."""
    kind, recipient = controls.__kind__, None
    if kind.has_references:
        player = player_on(lease.peer)
        assert player is not None  # The host has the body.
        recipient = player.pipeline.recipients[player.viewer]
    return kind.to_wire(controls, recipient)


def decode_controls(values: Any, cls: type[Input], store: ClientStore) -> Input:
    try:
        controls: Input = cls.__kind__.from_wire(values, Lookup(store))
    except FieldError as error:
        raise ProtocolError(f"relayed a wrong input: {error}") from None
    return controls


class Outbox:
    """On the server."""

    def __init__(self, roster: Roster, tick_s: float) -> None:
        self._roster, self._every = roster, max(round(INTERVAL_S / tick_s), 1)
        self._last: dict[Peer, tuple[list[tuple[int, Any]], int]] = {}
        """The rows, and for how many intervals they have stayed the same."""

    def send(self, leases: Iterable[Lease], tick: int) -> None:
        if tick % self._every:
            return
        batches: dict[Peer, list[tuple[int, Any]]] = {}
        for lease in leases:
            if is_steered_from_afar(lease, self._roster):
                controls = lease.twin.controls
                values = None if controls is None else encode_controls(controls, lease)
                batches.setdefault(lease.peer, []).append((lease.actor.id, values))
        last, self._last = self._last, {}
        for peer, rows in batches.items():
            before, age = last.get(peer, (None, 0))
            age = age + 1 if rows == before else 0
            self._last[peer] = rows, age
            if age < REPEATS or not age % REPEATS:
                peer.send(wire.INPUTS.name, pack(rows))


class Inbox:
    """On a host."""

    def __init__(self, store: ClientStore, presses: Mapping[type[Input], Presses]) -> None:
        self._store, self._presses = store, presses
        self._controls: dict[RigidBody, Input | None] = {}
        self._came_at = -math.inf

    def receive(self, data: bytes, now: float) -> None:
        rows = unpack(data)
        self._controls, self._came_at = {}, now
        for row in rows if isinstance(rows, list) else [None]:
            match row:
                case [int(id), values]:
                    actor = self._store.world.get(id, RigidBody)
                    if actor is not None and (cls := actor.__spec__.controls) is not None:
                        self._controls[actor] = None if values is None else self._held(values, cls)
                case _:
                    raise ProtocolError("relayed malformed inputs")

    def _held(self, values: Any, cls: type[Input]) -> Input:
        """Presses come as orders."""
        return self._presses[cls].released(decode_controls(values, cls, self._store))

    def current(self, now: float) -> Mapping[RigidBody, Input | None]:
        return self._controls if now - self._came_at < FRESH_S else {}
