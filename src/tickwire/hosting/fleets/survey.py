"""Asks all of a fleet's matches for their status at once."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterable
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
    name: str
    state: State
    url: str | None
    """It pins the match's key."""
    status: Status | None
    """None unless it answered."""
    note: str
    """Where it runs, what it waits for, or why it failed."""


class Survey:
    """A scheduler learns of a crash late and of a hang never, so only an answer from the pinned key counts as ready."""

    def __init__(self, placements: Iterable[Placement], config: Config, answer_s: float) -> None:
        self.placements = {placement.name: placement for placement in sorted(placements, key=lambda p: p.serial)}
        self.beacons: dict[str, BeaconClient] = {}
        for name, placement in self.placements.items():
            if placement.beacon_url is not None:
                with contextlib.suppress(TransportError):
                    self.beacons[name] = BeaconClient(placement.beacon_url, secret=placement.reserve_secret)
        replies = {name: beacon.status() for name, beacon in self.beacons.items()}
        give_up_at = time.monotonic() + answer_s
        while (waiting := [name for name in replies if not replies[name].done()]) and time.monotonic() < give_up_at:
            time.sleep(_POLL_S)
            for name in waiting:
                self.beacons[name].update()
        answers = {name: reply.result() for name, reply in replies.items() if reply.done() and not reply.exception()}
        self.matches = [_match(placement, answers.get(name), config) for name, placement in self.placements.items()]

    def count(self, *states: State) -> int:
        return sum(match.state in states for match in self.matches)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for beacon in self.beacons.values():
            beacon.close()


def _match(placement: Placement, status: Status | None, config: Config) -> Match:
    state = placement.state if status is None else State.DRAINING if status.draining else State.READY
    note = placement.note
    if state is State.READY and (missing := guards.missing(placement.reserve_secret, config)):
        state, note = State.OUTDATED, f"it was started without this config's {', '.join(missing)}"
    return Match(placement.name, state, next(iter(placement.urls), None), status, note)
