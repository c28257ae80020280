"""A client's half of client-hosted physics: it uploads what it hosts, and says that it could host more."""

from __future__ import annotations

import math
from typing import Any

from tickwire.authority import wire
from tickwire.authority.relay import Inbox
from tickwire.authority.settings import Settings
from tickwire.errors import ProtocolError
from tickwire.physics import BodyState, Physics, RigidBody
from tickwire.physics.follower import Follower
from tickwire.physics.state import Push
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.schema import Vec3, unpack
from tickwire.session import ClientHalf, ClientSession

BEATS_PER_QUIET = 6
"""So many signs of life in a row must be lost before a host is taken to be gone."""
STILL, STILL_S = 0.01, 2.0
"""A hosted body that stays within so many metres and radians for so long is put to sleep."""
# A step's gravity and contacts come on top of the speed that it starts with.
_SHARE_OF_LIMIT = 0.95


class HostingClient(ClientHalf):
    def __init__(self, settings: Settings, session: ClientSession) -> None:
        self._settings, self._session = settings, session
        self._physics, self._world = session.service(Physics), session.service(Replication).world
        self._inbox = Inbox(self._world, session.service(Prediction), session.tick_s)
        self._physics.controls_at = self._inbox.controls_at
        self._physics.on_step.append(self._after_step)
        self._sent_at = -math.inf
        self._uploads = 0
        self._still: dict[Follower, tuple[BodyState, int]] = {}
        """For each hosted body that is awake: a pose that it has kept, and since which tick."""

    @property
    def hosted(self) -> list[RigidBody]:
        """The bodies that this client simulates for everyone."""
        return [follower.actor for follower in self._physics.scene.twins.values() if follower.hosted_here]

    def on_message(self, channel: str, data: bytes) -> None:
        if channel == wire.INPUTS.name:
            self._inbox.receive(data)
            return
        match unpack(data):
            case [int(id), *numbers] if len(numbers) == 6 and all(
                type(n) is float and math.isfinite(n) for n in numbers
            ):
                if (actor := self._world.get(id, RigidBody)) is not None:
                    actor._add_push(Push(Vec3(numbers[:3]), Vec3(numbers[3:])))
            case _:
                raise ProtocolError("sent a malformed push")

    def _after_step(self, tick: int) -> None:
        self._inbox.end_tick(tick)
        self._still = {f: since for f, since in self._still.items() if f.hosted_here and f.actor.alive}
        entries = []
        for id, follower in self._physics.scene.twins.items():
            if follower.hosted_here:
                self._govern(follower)
                self._lull(follower, tick)
                actor, state = follower.actor, follower.body.state
                if not tick % follower.interval_ticks and _is_news(state, actor.authoritative_state):
                    entries.append(wire.Entry(id, actor.epoch, state, follower.packed_vehicle()))
        for first in range(0, len(entries), wire.ENTRIES_PER_UPLOAD):
            self._upload(tick, entries[first : first + wire.ENTRIES_PER_UPLOAD])

    def _govern(self, follower: Follower) -> None:
        """Keep to the limits, so that a body in free fall does not make an honest host look like a cheat."""
        state = follower.body.state
        speed, spin = self._settings.max_speed * _SHARE_OF_LIMIT, self._settings.max_spin * _SHARE_OF_LIMIT
        if state.velocity.length() > speed or state.angular_velocity.length() > spin:
            follower.body.set_velocities(state.velocity.clamped(speed), state.angular_velocity.clamped(spin))

    def _lull(self, follower: Follower, tick: int) -> None:
        """Correcting a body keeps all that touch it awake, so bodies of two hosts could keep each other up for ever."""
        state, kept = follower.body.state, self._still.get(follower)
        if state.asleep:
            self._still.pop(follower, None)
        elif kept is None or not state.is_near(kept[0], STILL):
            self._still[follower] = state, tick
        elif (tick - kept[1]) * self._session.tick_s > STILL_S:
            follower.body.state = state._replace(asleep=True)
            del self._still[follower]

    def _upload(self, tick: int, entries: list[wire.Entry]) -> None:
        if self._session.connected:
            self._session.send(wire.UPLOADS.name, wire.encode_upload(tick, entries))
            self._sent_at = self._session.now
            self._uploads += len(entries)

    def send(self) -> None:
        if self._physics.scene.twins and self._session.now - self._sent_at >= self._settings.quiet_s / BEATS_PER_QUIET:
            self._upload(self._physics.tick, [])

    def stats(self) -> dict[str, Any]:
        return {"hosted": len(self.hosted), "uploads": self._uploads}


def _is_news(state: BodyState, known: BodyState) -> bool:
    """The last state of a body that falls asleep is repeated until it comes back from the server."""
    if state.asleep or not known.asleep:
        return not state.rests_at(known)
    # Merely waking is not news. It would have other hosts correct the body, which wakes theirs, and so on for ever.
    return not state.is_near(known, STILL)
