"""Rapier's parameters, as tickwire chooses them. Lengths are for bodies of about a metre, and scale with `length_unit`.

These were tried and left as they are:
- Full warm starting. With 0.8, a body sinks through one that is a hundred times lighter.
- The simplified friction model. Coulomb's lets a crate creep further on a shaking deck.
- Four substeps, with one pass of each kind. With four stabilisation passes, a stack of 20 falls.
- Gyroscopic forces, contact clustering, and the speed at which overlapping bodies part (3 m/s).
- The mean as the rule for two frictions, or two restitutions.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from tickwire.errors import ConfigError
from tickwire.physics.shapes import BodySpec, Box, Mesh, Sphere

try:
    import rapier3d as rapier3d
except ImportError:
    if not TYPE_CHECKING:
        rapier3d = None

SLEEP_SPEED = 0.02
"""A body sleeps when none of its points has moved faster than this for half a second. Rapier's own is 0.1."""
_SKIN, _SKIN_SHARE = 0.005, 0.02
_SOFT_ENOUGH = 300
_NO_LIMIT = float(np.finfo(np.float32).max)


def tune(world: rapier3d.PhysicsWorld) -> None:
    world.set_num_threads(1)  # Waking a pool of threads costs more than it saves, even with 300 bodies.
    parameters = world.integration_parameters
    parameters.friction_in_bias_pass = True  # Or a crate on a floating raft rocks for ever, and walks 2 cm a second.
    parameters.normalized_max_linear_velocity = _NO_LIMIT  # It would be 400.
    # A contact that is made 2 cm early, or kept for 5 cm, trips a body on the seam between two level boxes.
    # With less than two skins, a crate on a car's roof keeps losing its contacts, and rattles.
    parameters.normalized_prediction_distance = 2.4 * _SKIN
    parameters.contact_recycling = False
    # A sweep stops a fast body this far from what it hits. It has to be well within the skin.
    parameters.normalized_allowed_linear_error = 0.001
    parameters.max_ccd_substeps = 4  # With 1, a fast body that hits something loses the rest of its step.


@contextmanager
def contacts_for(parameters: rapier3d.IntegrationParameters, thicknesses_per_s: float) -> Iterator[None]:
    """Contacts are damped springs, which a body enters by about a four-thousandth of what it travels in a second.

    That would take a bullet through a plank. So they are made harder, for as long as some body moves so many times its
    own thickness in a second. Stacks are steadier on the soft ones.
    """
    if thicknesses_per_s <= _SOFT_ENOUGH:
        yield
        return
    factor, springs = math.sqrt(thicknesses_per_s / _SOFT_ENOUGH), ("contact_softness", "static_contact_softness")
    usual = {name: getattr(parameters, name) for name in springs}
    for name, spring in usual.items():
        harder = rapier3d.SpringCoefficients(spring.natural_frequency * factor, spring.damping_ratio * factor)
        setattr(parameters, name, harder)
    try:
        yield
    finally:
        for name, spring in usual.items():
            setattr(parameters, name, spring)


def length_unit(shapes: Sequence[Box | Sphere]) -> float:
    """1, unless even the thinnest body is thicker than 2, or even the thickest is thinner than 0.2."""
    sizes = [shape.thickness for shape in shapes] or [1.0]
    return max(min(sizes) / 2, min(max(sizes) * 5, 1.0))


def skin_of(shape: Box | Sphere, length_unit: float) -> float:
    """A body's collider is this much smaller than its shape, and collides this much further out.

    Sweeps see only the collider. Without the gap, a fast body that slides on a floor would hit each next triangle, and
    lose the rest of its step.
    """
    return min(_SKIN * length_unit, _SKIN_SHARE * shape.thickness)


def body_builder(spec: BodySpec) -> rapier3d.RigidBodyBuilder:
    if spec.kinematic:
        builder = rapier3d.RigidBody.kinematic_velocity_based()
    else:
        builder = rapier3d.RigidBody.dynamic().linear_damping(spec.linear_damping).angular_damping(spec.angular_damping)
    return builder.allow_fast_rotation(True)  # Spin would be capped at 45° a step.


def body_collider(spec: BodySpec, skin: float) -> rapier3d.ColliderBuilder:
    shape, mass = spec.shape, spec.mass_kg
    if isinstance(shape, Sphere):
        inertia = [0.4 * mass * shape.radius**2] * 3
    else:
        x, y, z = shape.length**2, shape.height**2, shape.width**2
        inertia = [mass * squares / 12 for squares in (y + z, x + z, x + y)]
    builder = collider(shape, skin).mass_properties(rapier3d.MassProperties(mass=mass, principal_inertia=inertia))
    builder = builder.active_events(rapier3d.ActiveEvents.COLLISION_EVENTS)
    return builder.contact_skin(skin).friction(spec.friction).restitution(spec.restitution)


def collider(shape: Box | Sphere | Mesh, inset: float = 0.0) -> rapier3d.ColliderBuilder:
    match shape:
        case Box(length, height, width):
            return rapier3d.Collider.cuboid(length / 2 - inset, height / 2 - inset, width / 2 - inset)
        case Sphere(radius):
            return rapier3d.Collider.ball(radius - inset)
        case Mesh():
            return _mesh(np.array(shape.vertices, np.float32), np.array(shape.triangles, np.uint32))


def _mesh(vertices: np.ndarray, triangles: np.ndarray) -> rapier3d.ColliderBuilder:
    a, b, c = vertices[triangles.T]
    triangles = triangles[np.cross(b - a, c - a).any(axis=1)]  # One with no area has no normal for its neighbours.
    if not len(triangles):
        raise ConfigError("a Mesh needs at least one triangle that has an area")
    # Inner edges are no obstacles, and both sides of a triangle collide, so the winding does not matter.
    flags = rapier3d.TriMeshFlags
    chosen = flags.FIX_INTERNAL_EDGES_TWO_SIDED | flags.MERGE_DUPLICATE_VERTICES | flags.DELETE_DUPLICATE_TRIANGLES
    return rapier3d.Collider.trimesh(vertices, triangles, chosen)
