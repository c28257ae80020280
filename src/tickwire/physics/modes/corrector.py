"""What a mode does for one body."""

from typing import NamedTuple, Protocol

from tickwire.physics.state import BodyState, Drift
from tickwire.schema import Vec3


class Timing(NamedTuple):
    """How old an authoritative state is, and how such states arrive."""

    age_s: float
    """From the state's moment to the moment that the local body is at."""
    rtt_s: float
    interval_s: float


class Corrector(Protocol):
    snaps: int
    """How often it has given up and moved the body at once."""
    drift: Drift

    @property
    def target(self) -> BodyState | None:
        """Where it is taking the body, if anywhere."""

    def aim(self, state: BodyState, timing: Timing, ground: Vec3 | None = None) -> None:
        """An authoritative state has arrived. `ground` is the way up, if it and the local body are both on wheels."""

    def release(self) -> None:
        """Forget the target."""

    def correct(self) -> None:
        """Runs before each tick's physics."""
