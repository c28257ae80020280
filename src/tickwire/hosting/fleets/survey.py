"""The state of each of a fleet's processes, and the survey that asks them all at once."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from tickwire.beacon import BeaconClient, Status
from tickwire.errors import TransportError
from tickwire.hosting.config import Config
from tickwire.hosting.fleets import guards
from tickwire.hosting.fleets.scheduler import Placement, State

_POLL_S = 0.002


@dataclass(frozen=True)
class Match:
    """One of a fleet's processes. It holds many matches if its status counts `matches`."""

    name: str
    state: State
    url: str | None
    """It pins the match's key."""
    status: Status | None
    """None unless it answered."""
    note: str
    """Where it runs, what it waits for, or why it failed."""


class Overview:
    """A scheduler learns of a crash late and of a hang never, so only an answer from the pinned key counts as ready."""

    def __init__(self, placements: Iterable[Placement], answers: Mapping[str, Status], config: Config) -> None:
        self.placements = {placement.name: placement for placement in sorted(placements, key=lambda p: p.serial)}
        self.matches = [_match(placement, answers.get(name), config) for name, placement in self.placements.items()]

    @property
    def newest(self) -> int:
        return max((placement.serial for placement in self.placements.values()), default=0)

    def count(self, *states: State) -> int:
        return sum(match.state in states for match in self.matches)


class Survey(Overview):
    def __init__(self, placements: list[Placement], config: Config, answer_s: float) -> None:
        self.beacons: dict[str, BeaconClient] = {}
        for placement in placements:
            if placement.beacon_url is not None:
                with contextlib.suppress(TransportError):
                    self.beacons[placement.name] = BeaconClient(placement.beacon_url, secret=placement.reserve_secret)
        replies = {name: beacon.status() for name, beacon in self.beacons.items()}
        give_up_at = time.monotonic() + answer_s
        while (waiting := [name for name in replies if not replies[name].done()]) and time.monotonic() < give_up_at:
            time.sleep(_POLL_S)
            for name in waiting:
                self.beacons[name].update()
        answers = {name: reply.result() for name, reply in replies.items() if reply.done() and not reply.exception()}
        super().__init__(placements, answers, config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for beacon in self.beacons.values():
            beacon.close()


def _match(placement: Placement, status: Status | None, config: Config) -> Match:
    state = placement.state if status is None else State.DRAINING if status.draining else State.READY
    note = placement.note
    missing = guards.missing(placement.reserve_secret, config)
    missing += ["matches"] * (config.matches is not None and status is not None and status.matches is None)
    if state is State.READY and missing:
        state, note = State.OUTDATED, f"it was started without this config's {', '.join(missing)}"
    return Match(placement.name, state, next(iter(placement.urls), None), status, note)
