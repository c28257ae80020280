"""What must act on a hosted body exactly once: the server's impulses, and the presses in a follower's controls.

Both travel reliably. A push is also numbered, and the server keeps it until an upload includes it, so that it can go
to the next host if this one is replaced first.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tickwire.authority import wire
from tickwire.authority.lease import Lease
from tickwire.authority.relay import decode_controls, encode_controls, is_steered_from_afar
from tickwire.authority.roster import Roster
from tickwire.errors import ProtocolError
from tickwire.physics import RigidBody
from tickwire.physics.server import OrderedPush
from tickwire.physics.state import Push
from tickwire.prediction.presses import Presses
from tickwire.schema import Input, Vec3, pack, unpack
from tickwire.session import ServerSession
from tickwire.world import ClientStore

PATIENCE_S = 3.0
"""How long a push is kept: longer than it takes to replace a host. One that moves nothing is never confirmed."""
MAX_WAITING_PUSHES = 4096
MAX_WAITING_PRESSES = 64


class Dispatcher:
    """On the server."""

    def __init__(self, session: ServerSession, roster: Roster, inputs: Iterable[type[Input]]) -> None:
        self._session, self._roster = session, roster
        self._presses = {cls: Presses(cls) for cls in inputs if any(f.options.press for f in cls.__kind__.fields)}
        self._pushed: dict[Lease, None] = {}

    def collect(self, leases: Iterable[Lease]) -> None:
        """Take the impulses that the game has applied."""
        for lease in leases:
            if (push := lease.twin.take_push()) is not None and lease.actor.alive and not lease.twin.kinematic:
                now = self._session.time_s
                lease.take_edits(self._session.tick, now)  # After `place`, it belongs to the new epoch.
                lease.last_push += 1
                lease.pushes.append(OrderedPush(lease.last_push, push, now))
                lease.twin.mark_owed()
                self._pushed[lease] = None

    def confirm(self, lease: Lease, number: int) -> None:
        while lease.pushes and lease.pushes[0].number <= number:
            lease.pushes.popleft()

    def recall(self, lease: Lease) -> None:
        """The lease is over. What its host never got round to is for whoever simulates the body next."""
        while lease.pushes:
            lease.actor.__physics__.add_push(lease.pushes.popleft().push)

    def send(self, steered: Iterable[Lease]) -> None:
        for lease in list(self._pushed):
            self._send_pushes(lease)
        for lease in steered if self._presses else ():
            if is_steered_from_afar(lease, self._roster):
                controls = lease.twin.controls
                if type(controls) in self._presses and self._presses[type(controls)].of(controls):
                    lease.peer.send(wire.ORDERS.name, pack((lease.actor.id, encode_controls(controls, lease))))

    def _send_pushes(self, lease: Lease) -> None:
        pushes, actor = lease.pushes, lease.actor
        while pushes and self._session.time_s - pushes[0].time_s > PATIENCE_S:
            pushes.popleft()
        if not (pushes and actor.alive):
            del self._pushed[lease]
        elif lease.sent_push < lease.last_push and self._roster.has(lease.peer, actor):
            for number, (impulse, angular_impulse), _ in pushes:
                if number > lease.sent_push:
                    lease.peer.send(wire.ORDERS.name, pack((actor.id, lease.epoch, number, *impulse, *angular_impulse)))
            lease.sent_push = lease.last_push


class _Waiting(NamedTuple):
    id: int
    epoch: int
    number: int
    push: Push
    came_at: float


class Orders:
    """On a host."""

    def __init__(self, store: ClientStore, presses: Mapping[type[Input], Presses]) -> None:
        self._store, self._presses = store, presses
        self._waiting: deque[_Waiting] = deque(maxlen=MAX_WAITING_PUSHES)
        self._applied: dict[RigidBody, tuple[int, int]] = {}
        """The epoch and the number of the last push."""
        self._pressed: dict[RigidBody, deque[dict[str, Any]]] = {}

    def receive(self, data: bytes, now: float) -> None:
        match unpack(data):
            case [int(id), values]:
                actor = self._store.world.get(id, RigidBody)
                if actor is not None and (cls := actor.__spec__.controls) is not None:
                    pressed = self._presses[cls].of(decode_controls(values, cls, self._store))
                    self._pressed.setdefault(actor, deque(maxlen=MAX_WAITING_PRESSES)).append(pressed)
            case [int(id), int(epoch), int(number), *parts] if len(parts) == 6 and all(
                type(part) is float and math.isfinite(part) for part in parts
            ):
                self._waiting.append(_Waiting(id, epoch, number, Push(Vec3(parts[:3]), Vec3(parts[3:])), now))
            case _:
                raise ProtocolError("sent a malformed push or press")

    def apply_pushes(self, now: float) -> None:
        """A push waits for the update that begins its epoch, which would wipe it out if that were a `place`."""
        for _ in range(len(self._waiting)):
            order = self._waiting.popleft()
            actor = self._store.world.get(order.id, RigidBody)
            if actor is None or actor.epoch < order.epoch:
                if now - order.came_at < PATIENCE_S:
                    self._waiting.append(order)
            elif actor.epoch == order.epoch:
                actor.__physics__.add_push(order.push)
                self._applied[actor] = order.epoch, order.number

    def last_push(self, actor: RigidBody) -> int:
        epoch, number = self._applied.get(actor, (0, 0))
        return number if epoch == actor.epoch else 0

    def with_press(self, actor: RigidBody, controls: Input) -> Input:
        waiting = self._pressed.get(actor)
        return self._presses[type(controls)].added(controls, waiting[0]) if waiting else controls

    def end_tick(self) -> None:
        if self._pressed:
            for waiting in self._pressed.values():
                waiting.popleft()
            self._pressed = {actor: waiting for actor, waiting in self._pressed.items() if waiting}
        if self._applied:
            self._applied = {a: last for a, last in self._applied.items() if a.alive and a.epoch == last[0]}
