"""The choices that a game makes about client-hosted physics."""

from dataclasses import dataclass
from typing import Literal

from tickwire.authority.policy import Clustering
from tickwire.errors import ConfigError
from tickwire.physics.checks import require_not_negative, require_positive


@dataclass(frozen=True, kw_only=True)
class Settings(Clustering):
    replan_s: float = 0.5
    """How often clusters and hosts are worked out again. A host that fails is replaced at once."""
    incumbency: float = 0.3
    """What a host adds to its score. With no less than `1 - ping_weight`, jostling alone never changes the host."""
    quiet_s: float = 0.5
    """A host that is not heard from for this long is replaced. So is one that keeps taking this long to respond.

    A player whose round trip is longer than this never hosts.
    """
    bench_s: float = 3.0
    """How long a client that was unfit must be well before it may host. It doubles, up to four times, for a host that
    fails again within two minutes.
    """
    unhosted: Literal["server", "freeze"] = "server"
    """What becomes of a body that no player has: the server simulates it, or with "freeze" it waits as it is and
    ignores impulses. A body that only unfit players have is always simulated by the server.
    """
    max_speed: float = 100.0
    max_spin: float = 400.0
    """In metres and radians a second. Hosts keep to them, and the server refuses an upload that does not."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "replan_s", "quiet_s", "max_speed", "max_spin")
        require_not_negative(self, "incumbency", "bench_s")
        if self.unhosted not in ("server", "freeze"):
            raise ConfigError(f"{type(self).__name__}.unhosted must be 'server' or 'freeze', not {self.unhosted!r}")
