"""What bodies and scenery are made of, in terms that any engine can build."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from tickwire.errors import ConfigError
from tickwire.physics.checks import require_not_negative, require_positive, require_share


@dataclass(frozen=True, slots=True)
class Box:
    """Whole sizes along x, y and z."""

    length: float
    height: float
    width: float

    def __post_init__(self) -> None:
        require_positive(self, "length", "height", "width")

    @property
    def radius(self) -> float:
        """Of the smallest sphere around it."""
        return math.hypot(self.length, self.height, self.width) / 2

    @property
    def thickness(self) -> float:
        return min(self.length, self.height, self.width)


@dataclass(frozen=True, slots=True)
class Sphere:
    radius: float

    def __post_init__(self) -> None:
        require_positive(self, "radius")

    @property
    def thickness(self) -> float:
        return 2 * self.radius


@dataclass(frozen=True, slots=True)
class Mesh:
    """Triangles, for scenery only. Each is three indices into `vertices`."""

    vertices: Sequence[Sequence[float]]
    triangles: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        if not len(self.triangles):
            raise ConfigError("a Mesh needs at least one triangle")
        for vertex in self.vertices:
            if len(vertex) != 3 or not all(map(math.isfinite, vertex)):
                raise ConfigError(f"a Mesh vertex must be three finite numbers, not {vertex!r}")
        for triangle in self.triangles:
            if len(triangle) != 3 or not all(0 <= index < len(self.vertices) for index in triangle):
                raise ConfigError(f"a Mesh triangle must be three indices below {len(self.vertices)}, not {triangle!r}")


@dataclass(frozen=True, slots=True)
class Fixture:
    """A piece of scenery. It never moves, and every peer builds its own."""

    shape: Box | Sphere | Mesh
    position: Sequence[float] = (0.0, 0.0, 0.0)
    rotation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)
    _: KW_ONLY
    friction: float = 1.0
    """It scales the grip of tyres too."""
    restitution: float = 0.0

    def __post_init__(self) -> None:
        require_not_negative(self, "friction")
        require_share(self, "restitution")
        for name, size in (("position", 3), ("rotation", 4)):
            value = getattr(self, name)
            if len(value) != size or not all(map(math.isfinite, value)):
                raise ConfigError(f"Fixture.{name} must be {size} finite numbers, not {value!r}")


@dataclass(frozen=True, slots=True)
class BodySpec:
    """What a body is made of."""

    shape: Box | Sphere
    _: KW_ONLY
    mass_kg: float = 1.0
    friction: float = 0.5
    restitution: float = 0.0
    linear_damping: float = 0.0
    angular_damping: float = 0.1
    kinematic: bool = False
    """It keeps the velocities that it is given: no gravity, damping, impulse or contact changes them.

    Use it for any deck that carries a load. If an ordinary body is dragged over the ground by assigning its velocity, a
    crate on it can creep a few centimetres a second.
    """

    def __post_init__(self) -> None:
        if not isinstance(self.shape, Box | Sphere):
            raise ConfigError(f"BodySpec.shape must be a Box or a Sphere, not {type(self.shape).__name__}")
        require_positive(self, "mass_kg")
        require_not_negative(self, "friction", "linear_damping", "angular_damping")
        require_share(self, "restitution")
