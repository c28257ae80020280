"""The server's checks on an uploaded state."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tickwire.authority.lease import Lease
from tickwire.authority.neighbours import candidate_pairs
from tickwire.authority.overlap import overlaps
from tickwire.authority.planning import occupants_of
from tickwire.authority.roster import Roster
from tickwire.authority.settings import Settings
from tickwire.authority.wire import Entry
from tickwire.errors import ProtocolError
from tickwire.physics import BodyState, Vehicle
from tickwire.physics.vehicle.wire import packed_sizes

MAX_AHEAD_S = 0.5
"""A host runs ahead of the server so that its uploads arrive just in time, and never by this much."""
HANDOVER_SLACK_S = 0.25
"""A new host starts from its own copy, which is not quite where the last host's was."""
MAX_GAP_S = 2.0
"""A body that has slept for a minute may not wake a minute's drive away."""
MAX_CARRY_S = 0.25
COLLISION_DEPTH = 0.1
"""Bodies that only touch are a little inside each other too."""
GIVE_WAY_S = 0.5
"""Time enough for a host to learn of the other vehicle. If its own is still inside it then, that is where it is."""


class Referee:
    def __init__(self, settings: Settings, roster: Roster, tick_s: float) -> None:
        self._settings, self._roster, self._tick_s = settings, roster, tick_s

    def objection(self, lease: Lease, entry: Entry, tick: int, now: float) -> str | None:
        """Why an upload is refused, if it is. `now` is the server's clock, which is ahead of its tick in a stall."""
        actor, state, settings = lease.actor, entry.state, self._settings
        if len(entry.packed_vehicle) not in (packed_sizes(actor.vehicle) if isinstance(actor, Vehicle) else [0]):
            raise ProtocolError(f"uploaded a state that is not that of a {type(actor).__name__}")
        if entry.epoch != actor.epoch or tick <= max(actor.state_tick, lease.judged_tick):
            return "stale"
        distance = math.dist(state.position, actor.position)
        speed, spin, norm = state.velocity.length(), state.angular_velocity.length(), state.rotation.length()
        if not math.isfinite(distance + speed + spin + norm):
            return "not_finite"
        elapsed_s = min((tick - actor.state_tick) * self._tick_s, MAX_GAP_S) + HANDOVER_SLACK_S * lease.is_new
        too_fast = speed > settings.max_speed or spin > settings.max_spin or distance > settings.max_speed * elapsed_s
        if too_fast or abs(norm - 1) > 0.01 or tick * self._tick_s - now > MAX_AHEAD_S:
            return "impossible"
        lease.judged_tick = tick  # What follows is the costly part, so it is done once a tick at most.
        if not self._collides(lease, state, tick):
            lease.colliding_since = None
            return None
        lease.colliding_since = lease.colliding_since or tick
        return "collision" if (tick - lease.colliding_since) * self._tick_s < GIVE_WAY_S else None

    def _collides(self, lease: Lease, state: BodyState, tick: int) -> bool:
        actor, settings = lease.actor, self._settings
        for other in lease.betters:
            carry_s = min(max((tick - other.state_tick) * self._tick_s, -MAX_CARRY_S), MAX_CARRY_S)
            reach = actor.body.shape.radius + other.body.shape.radius + settings.max_speed * abs(carry_s)
            is_near = other.alive and math.dist(state.position, other.position) < reach
            # A refusal would tell the host where a vehicle is that is hidden from it.
            if is_near and self._roster.has(lease.peer, other):
                other_state = other.authoritative_state.carried(carry_s)
                if overlaps(actor.body.shape, state, other.body.shape, other_state, COLLISION_DEPTH):
                    return True
        return False

    def find_betters(self, leases: Sequence[Lease]) -> None:
        """An empty vehicle gives way to an occupied one, and otherwise a newer one to an older."""
        leases = [lease for lease in leases if isinstance(lease.actor, Vehicle)]
        for lease in leases:
            lease.betters = []
        if len({lease.peer for lease in leases}) < 2:
            return
        leases.sort(key=lambda lease: (not occupants_of(lease.actor), lease.actor.id))
        actors = [lease.actor for lease in leases]
        reach = 2 * (max(a.body.shape.radius for a in actors) + self._settings.max_speed * self._settings.replan_s)
        positions = np.array([tuple(actor.position) for actor in actors])
        left, right = candidate_pairs(positions, reach)
        near = (right < left) & (np.linalg.norm(positions[left] - positions[right], axis=1) < reach)
        for loser, winner in zip(left[near].tolist(), right[near].tolist(), strict=True):
            if leases[loser].peer is not leases[winner].peer:
                leases[loser].betters.append(actors[winner])
