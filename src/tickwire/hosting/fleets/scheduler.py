"""What a fleet needs of whatever runs its processes."""

from __future__ import annotations

import enum
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from tickwire.hosting.config import Config
from tickwire.protocol import KeyPair

KILL_MARGIN_S = 5.0
"""How long after its drain a process may take to exit."""


class State(enum.StrEnum):
    STARTING = "starting"
    """It waits for a node, or is loading."""
    READY = "ready"
    """It has just answered its beacon, with the right key. Only these are handed out."""
    OUTDATED = "outdated"
    """It plays on, but lacks a guard that the fleet's config has now, so it is not handed out.

    That is so if the config sets `token_secret`, `inspect_token`, `inspect_controls`, `origins`, `cert`, `cert_key`,
    `listen` or `limits`, and it was started without that value; or if it runs a single match and the config sets
    `matches`. Removing a setting, or changing any other, outdates nothing. It counts towards the limit until it ends,
    and `find` refuses its codes.
    """
    DRAINING = "draining"
    """It was told to stop."""
    UNREACHABLE = "unreachable"
    """Its process runs, but its beacon did not answer in `answer_s`. It counts towards the limit until it ends."""
    ENDED = "ended"
    FAILED = "failed"
    """It crashed. Like one that has ended, it is not restarted."""

    @property
    def is_over(self) -> bool:
        return self in (State.ENDED, State.FAILED)


@dataclass(frozen=True)
class Placement:
    """One process, as its scheduler knows it. A running one is STARTING or UNREACHABLE until its beacon says better."""

    name: str
    state: State
    note: str = ""
    urls: tuple[str, ...] = ()
    """Pinned, for players."""
    beacon_url: str | None = None
    """Pinned, for the fleet, which may be on a private network."""
    reserve_secret: str = field(default="", repr=False)

    @property
    def serial(self) -> int:
        return int(self.name.rpartition("-")[2])


class Scheduler(ABC):
    """It holds all of a fleet's state, so any number of programs can use one fleet.

    To use another scheduler than Nomad, implement `placements`, `start`, `stop` and `forget`.
    """

    @abstractmethod
    def placements(self, fleet: str) -> list[Placement]:
        """Of every process whose name `belongs` to the fleet, those that are over too."""

    def placement(self, fleet: str, name: str) -> Placement | None:
        """Override it where one costs less to learn of than all."""
        return next((placement for placement in self.placements(fleet) if placement.name == name), None)

    @abstractmethod
    def start(self, name: str, config: Config) -> bool:
        """Run `tickwire serve` with that config on free ports. False if the name is taken, even by a moment."""

    @abstractmethod
    def stop(self, name: str) -> None:
        """Begin its drain."""

    @abstractmethod
    def forget(self, name: str) -> None:
        """Remove its record, and end it if it still runs."""


def belongs(name: str, fleet: str) -> bool:
    return re.fullmatch(rf"{re.escape(fleet)}-[0-9]+", name) is not None


def public_key(secret_key: str) -> bytes:
    return KeyPair(bytes.fromhex(secret_key)).public
