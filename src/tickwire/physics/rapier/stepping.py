"""Into how many of Rapier's steps a tick is split."""

from __future__ import annotations

import math

import numpy as np

from tickwire.physics.rapier.body import RapierBody
from tickwire.physics.shapes import Sphere
from tickwire.physics.state import BodyState

MOST = 24
# Rapier's contacts are tuned for this rate. At half of it, a stack rocks for ever.
_STEPS_PER_S = 60
_SOLVER_SUBSTEPS = 4
_MOST_TURN = 0.5


def usual(dt: float) -> int:
    return max(math.ceil(dt * _STEPS_PER_S - 0.25), 1)


def for_rolling(awake: dict[RapierBody, BodyState], dt: float) -> int:
    """Through the solver's own substeps, a contact turns with its body, so a fast ball would sink into the ground.

    Whole steps find their contacts afresh, so they take the substeps' place.
    """
    steps = least = usual(dt)
    for body, state in awake.items():
        if isinstance(body.shape, Sphere) and (turn := state.angular_velocity.length() * dt) > least * _MOST_TURN / 2:
            wanted = max(math.ceil(turn / _MOST_TURN), least * _SOLVER_SUBSTEPS)
            if wanted > steps and body.touching():
                steps = wanted
    return steps


def prepare_sweeps(awake: dict[RapierBody, BodyState], dt: float) -> int:
    """Keeps fast bodies from passing through others, and returns the steps that this needs.

    Rapier sweeps every fast body against scenery. It sweeps a "bullet" against other bodies too, but as if they stood
    still, and never against another bullet. So of two moving bodies that could cross, the slower is no bullet and moves
    only a little in each step, and the faster gets its contacts a step early.
    """
    fast = {body for body, state in awake.items() if state.velocity.length() * dt > body.shape.thickness / 2}
    slower, faster, steps = _crossings(awake, fast, dt) if fast and len(awake) > 1 else ((), (), 1)
    for body in awake:
        body.set_sweep(body in fast and body not in slower, body in faster)
    return steps


def _crossings(
    awake: dict[RapierBody, BodyState], fast: set[RapierBody], dt: float
) -> tuple[set[RapierBody], set[RapierBody], int]:
    """Of the pairs whose bounding spheres meet in this tick, closing by more than half their thickness."""
    bodies = list(awake)
    rows = np.array([(*s.position, *s.velocity, b.shape.radius, b.shape.thickness / 2) for b, s in awake.items()])
    start, move, radius, half = rows[:, :3], rows[:, 3:6] * dt, rows[:, 6], rows[:, 7]
    length = np.linalg.norm(move, axis=1)
    first = np.array([index for index, body in enumerate(bodies) if body in fast])
    gap, travel, depth = start[first, None] - start, move[first, None] - move, half[first, None] + half
    squared = (travel * travel).sum(axis=2)
    nearest = np.clip(-(gap * travel).sum(axis=2) / np.maximum(squared, 1e-12), 0, 1)
    miss = np.linalg.norm(gap + travel * nearest[..., None], axis=2) - radius[first, None] - radius
    slower, faster, steps = set(), set(), 1
    for row, other in np.argwhere((squared > depth * depth) & (miss < 0)).tolist():
        slow, quick = sorted((first[row], other), key=lambda index: (length[index], index))
        slower.add(bodies[slow])
        faster.add(bodies[quick])
        steps = max(steps, math.ceil(2 * length[slow] / depth[row, other]))
    return slower, faster, steps
