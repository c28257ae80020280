"""What a mode does for one body."""

from typing import NamedTuple, Protocol

from tickwire.physics.state import BodyState


class Timing(NamedTuple):
    """How old an authoritative state is, and how such states arrive."""

    age_s: float
    """From the state's moment to the moment that the local body is at."""
    rtt_s: float
    interval_s: float


class Corrector(Protocol):
    snaps: int
    """How often it has given up and moved the body at once."""

    @property
    def target(self) -> BodyState | None:
        """Where it is taking the body, if anywhere."""

    def aim(self, state: BodyState, timing: Timing) -> None:
        """An authoritative state has arrived."""

    def correct(self) -> None:
        """Runs before each tick's physics."""
