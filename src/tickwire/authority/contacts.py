"""What hosted bodies touch, on the server.

A host's report is a round trip behind the game, comes for each body at its own time, and stops when a body sleeps. So
it is weighed against where the bodies are now, and against the impulses that are on their way to the host.
"""

from __future__ import annotations

import math
from typing import NamedTuple, cast

import numpy as np

from tickwire.authority import wire
from tickwire.authority.lease import Lease
from tickwire.authority.overlap import gap_between, reach_along
from tickwire.authority.roster import Roster, rtt_s
from tickwire.physics import BodyState, RigidBody
from tickwire.physics.scene import Scene
from tickwire.physics.server import ServerTwin
from tickwire.physics.state import axes
from tickwire.physics.twin import Twin
from tickwire.schema import Vec3
from tickwire.session import ServerSession

RESTING_GAP, REPORTED_GAP = 0.02, 0.1
"""The widest gap that is a contact, as a share of the thinner body: at rest, and if a host has reported it."""
RESTING_SPEED, PARTING_SPEED = 0.05, 0.5
MAX_CARRY_S = 0.25
FORGET_TICKS = 64


class Report(NamedTuple):
    heard_at: int
    """The server's tick."""
    lasting: list[ServerTwin | None]
    """None stands for scenery."""


class Contacts:
    def __init__(self, scene: Scene[ServerTwin], roster: Roster, session: ServerSession) -> None:
        self._scene, self._roster, self._session = scene, roster, session
        self._reports: dict[ServerTwin, Report] = {}
        self._met: dict[frozenset[ServerTwin | None], int] = {}
        """The tick of the last report of each pair."""
        self._coming: dict[ServerTwin, dict[ServerTwin | None, int]] = {}
        """Contacts that have begun, with the tick in which that was heard. They count in the next, over or not."""
        self._begun: dict[ServerTwin, dict[ServerTwin | None, int]] = {}
        self._index: tuple[list[ServerTwin], np.ndarray, np.ndarray] | None = None

    def hear(self, lease: Lease, entry: wire.Entry, tick: int) -> None:
        """Before the entry's state is published."""
        twin, now, lasting = lease.twin, self._session.tick, []
        since = max(lease.actor.state_tick, tick - FORGET_TICKS)
        for signed in dict.fromkeys(entry.contacts):
            id = max(signed, ~signed)
            other = self._scene.twins.get(id)
            # A host cannot have seen a contact with a body that it does not have.
            if id != wire.SCENERY and (other is None or other is twin or not self._roster.has(lease.peer, other.actor)):
                continue
            if signed == id:
                lasting.append(other)
            if other is not None and other.moved_at > twin.moved_at:
                known_at = other.moved_at + rtt_s(lease.peer) / self._session.tick_s + 2
                if since < known_at and _gap(twin, entry.state, other, other.actor.authoritative_state) > 1:
                    continue  # It met the other where that was before the game moved it.
            pair = frozenset((twin, other))
            if self._met.get(pair, -math.inf) < since:
                self._coming.setdefault(twin, {})[other] = now
                if other is not None:
                    self._coming.setdefault(other, {})[twin] = now
            self._met[pair] = max(tick, self._met.get(pair, tick))
        self._reports[twin] = Report(now, lasting)

    def begin_tick(self) -> None:
        self._begun, self._coming, self._index = self._coming, {}, None
        if not (tick := self._session.tick) % FORGET_TICKS:
            self._met = {pair: at for pair, at in self._met.items() if at >= tick - FORGET_TICKS}
            self._reports = {
                twin: report for twin, report in self._reports.items() if twin.actor.__physics__.twin is twin
            }

    def of(self, twin: ServerTwin) -> list[RigidBody | None]:
        stepped = Twin.touching(twin) if twin.simulated else []
        found = [actor for actor in stepped if actor is None or cast("ServerTwin", actor.__physics__.twin).simulated]
        if not twin.simulated and self._is_on_scenery(twin):
            found.append(None)
        for other in dict.fromkeys([*self._near(twin), *self._begun.get(twin, ())]):
            if other is None or other is twin or not other.actor.alive or (twin.simulated and other.simulated):
                continue
            if self._do_touch(*sorted((twin, other), key=lambda each: each.actor.id)):
                found.append(other.actor)
        return found

    def _near(self, twin: ServerTwin) -> list[ServerTwin]:
        if self._index is None:
            twins = list(self._scene.twins.values())
            centres = np.array([tuple(self._present(each).position) for each in twins]).reshape(-1, 3)
            self._index = twins, centres, np.array([each.shape.radius for each in twins])
        twins, centres, radii = self._index
        distances = np.linalg.norm(centres - tuple(self._present(twin).position), axis=1)
        return [twins[n] for n in np.flatnonzero(distances < (radii + twin.shape.radius) * (1 + REPORTED_GAP))]

    def _present(self, twin: ServerTwin) -> BodyState:
        age_s = (self._session.tick - twin.actor.state_tick) * self._session.tick_s
        return twin.actor.authoritative_state.carried(min(max(age_s, -MAX_CARRY_S), MAX_CARRY_S))

    def _has_begun(self, twin: ServerTwin, other: ServerTwin | None) -> bool:
        heard_at = self._begun.get(twin, {}).get(other)
        return heard_at is not None and heard_at > max(twin.moved_at, (other or twin).moved_at)

    def _is_reported(self, twin: ServerTwin, other: ServerTwin | None) -> bool:
        if twin.simulated:
            return other is not None and other.body in twin.body.touching()
        report = self._reports.get(twin)
        return report is not None and other in report.lasting and report.heard_at > twin.moved_at

    def _do_touch(self, first: ServerTwin, second: ServerTwin) -> bool:
        if first.kinematic and second.kinematic:
            return False
        one, two = self._present(first), self._present(second)
        gap, normal = gap_between(first.shape, one, second.shape, two)
        if _is_pushed(second, normal) or _is_pushed(first, -normal):
            return False
        if self._has_begun(first, second):
            return True
        thickness, relative = min(first.shape.thickness, second.shape.thickness), two.velocity - one.velocity
        if self._is_reported(first, second) or self._is_reported(second, first):
            return gap < REPORTED_GAP * thickness and relative.dot(normal) < PARTING_SPEED
        return gap < RESTING_GAP * thickness and relative.length() < RESTING_SPEED

    def _is_on_scenery(self, twin: ServerTwin) -> bool:
        state, gravity = twin.actor.authoritative_state, self._scene.engine.gravity
        has_begun = self._has_begun(twin, None)
        if not (has_begun or self._is_reported(twin, None)):
            rests = not twin.kinematic and state.velocity.length() < RESTING_SPEED
            normals = self._scenery_normals(twin, [gravity], RESTING_GAP) if rests else []
            return any(not _is_pushed(twin, normal) for normal in normals)
        ways = [gravity, -state.velocity, *(-order.push.impulse for order in list(twin.owed)[-1:])]
        normals = self._scenery_normals(twin, ways, REPORTED_GAP)
        leaves = [_is_pushed(twin, n) or (not has_begun and state.velocity.dot(n) > PARTING_SPEED) for n in normals]
        return not (leaves and all(leaves))

    def _scenery_normals(self, twin: ServerTwin, ways: list[Vec3], share: float) -> list[Vec3]:
        """Of the scenery that lies in those directions, no further from the body than that share of its thickness."""
        state, shape, normals = twin.actor.authoritative_state, twin.shape, []
        for way in [way.normalized() for way in ways if way.length() > RESTING_SPEED]:
            hit = self._scene.engine.cast_ray(state.position, way, 4 * shape.radius, twin.body)
            if hit is not None and hit.body is None:
                gap = -hit.distance * way.dot(hit.normal) - reach_along(shape, axes(state.rotation), hit.normal)
                if gap < share * shape.thickness:
                    normals.append(hit.normal)
        return normals


def _gap(twin: ServerTwin, at: BodyState, other: ServerTwin, other_at: BodyState) -> float:
    """In thicknesses of the thinner body."""
    return gap_between(twin.shape, at, other.shape, other_at)[0] / min(twin.shape.thickness, other.shape.thickness)


def _is_pushed(twin: ServerTwin, way: Vec3) -> bool:
    """Whether an impulse that its host has yet to apply will send it off that way."""
    return any(order.push.impulse.dot(way) > PARTING_SPEED * twin.body.mass_kg for order in twin.owed)
