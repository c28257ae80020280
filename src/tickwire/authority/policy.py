"""What clustering is given, how it is tuned, and what it returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tickwire.errors import ConfigError


class Occupant(NamedTuple):
    """A driver or passenger who could host."""

    player: int
    ping_ms: float
    bonus: float = 0.0
    """Added to the score, which is at most 1 without it. It is how a sitting host resists a small challenge."""


class Site(NamedTuple):
    """An occupied vehicle, as clustering sees it."""

    id: int
    position: Sequence[float]
    sync_range: float
    """A client that is further away than this does not have the vehicle."""
    occupants: Sequence[Occupant]
    former_cluster: int | None = None
    """Any label. Vehicles with the same one count as nearer than they are, by `Clustering.hysteresis`."""


class Cluster(NamedTuple):
    """The ids of the vehicles that one player simulates, in rising order."""

    host: int
    members: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Clustering:
    """How vehicles are grouped, and how each group's host is picked."""

    warning_range: float = 30.0
    """Vehicles this close should share a host. It may not exceed their sync range. Make it more than two vehicles can
    close in `replan_s` plus a round trip.
    """
    strategy: Literal["merge", "rounds", "score"] = "merge"
    """How vehicles are grouped.

    - "merge": each vehicle starts alone. The most crowded cluster joins its nearest neighbour in warning range that
      satisfies `reach`, with ties going to the larger, until nothing merges.
    - "rounds": the same in rounds of pairs, so a cluster merges at most once a round.
    - "score": in each group that is connected by warning range, the best scorer takes all within its reach, and the
      rest are grouped again. A candidate loses score for each vehicle that it would leave out.
    """
    reach: Literal["host", "mutual"] = "host"
    """The hard rule, which no cluster breaks. With "host", some occupant has every member within sync range. With
    "mutual", every member has every other, so any of them can take over.
    """
    ping_weight: float = 0.7
    """The share of a score that comes from ping quality. The rest comes from crowdedness.

    Crowdedness is the sum of 1/d² over the other vehicles within sync range. Both parts are relative to the best
    candidate.
    """
    hysteresis: float = 0.2
    """The share by which the distance between former cluster mates is discounted. The hard rule ignores it.

    The sitting host of an empty body also counts as this much nearer to it.
    """

    def __post_init__(self) -> None:
        owner = type(self).__name__
        for name, choices in (("strategy", ("merge", "rounds", "score")), ("reach", ("host", "mutual"))):
            if getattr(self, name) not in choices:
                raise ConfigError(f"{owner}.{name} must be one of {choices}, not {getattr(self, name)!r}")
        if not 0 < self.warning_range < math.inf:
            raise ConfigError(f"{owner}.warning_range must be a positive distance, not {self.warning_range!r}")
        if not 0 < self.ping_weight < 1:
            raise ConfigError(
                f"{owner}.ping_weight must be above 0 and below 1, so that both ping and crowdedness count, "
                f"not {self.ping_weight!r}"
            )
        if not 0 <= self.hysteresis < 1:
            raise ConfigError(f"{owner}.hysteresis must be at least 0 and below 1, not {self.hysteresis!r}")
