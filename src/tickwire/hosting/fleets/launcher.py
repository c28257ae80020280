"""Starts a fleet's processes, and waits for them."""

from __future__ import annotations

import secrets
import time

from tickwire.beacon import NoRoom
from tickwire.errors import TickwireError
from tickwire.hosting.config import Config
from tickwire.hosting.fleets import guards
from tickwire.hosting.fleets.prefixes import prefix_of
from tickwire.hosting.fleets.scheduler import Scheduler, State
from tickwire.hosting.fleets.survey import Overview

KEPT_RECORDS = 10
"""Of processes that are over, so that a crash can still be looked into."""
LOOK_AGAIN_S = 0.2


class FleetError(TickwireError):
    """A process failed to start, or did not start in time."""


class Launcher:
    def __init__(self, name: str, scheduler: Scheduler, config: Config, most: int) -> None:
        self.name, self.scheduler, self.config, self.most = name, scheduler, config, most
        self.limit = f"{'max_matches' if config.matches is None else 'max_processes'}={most}"
        """As the user would write it."""

    def start(self, overview: Overview, count: int) -> list[str]:
        """Return the names of those that no other program started first. Raises `NoRoom` if they would be too many."""
        over = [placement for placement in overview.placements.values() if placement.state.is_over]
        if count <= 0:
            return []
        if len(overview.matches) - len(over) + count > self.most:
            why = "".join(f"; {m.name} is outdated: {m.note}" for m in overview.matches if m.state is State.OUTDATED)
            raise NoRoom(f"the fleet {self.name} has no room, and is at its {self.limit}{why}")
        # Programs that race choose the same names, and the scheduler lets one of them have each.
        serials = range(overview.newest + 1, overview.newest + 1 + count)
        started = [f"{self.name}-{serial}" for serial in serials if self._start(serial)]
        for placement in over[:-KEPT_RECORDS]:
            self.scheduler.forget(placement.name)
        return started

    def _start(self, serial: int) -> bool:
        name, config = f"{self.name}-{serial}", self.config
        if config.matches is not None:
            config = config.replace(code_prefix=config.code_prefix + prefix_of(serial))
        secret = guards.new_reserve_secret(config)
        return self.scheduler.start(name, config.replace(name=name, key=secrets.token_hex(32), reserve_secret=secret))


class Wait:
    """One call's wait for the processes that it has `started`, or that others have."""

    def __init__(self, timeout_s: float) -> None:
        self.started: list[str] = []
        self._timeout_s, self._give_up_at = timeout_s, time.monotonic() + timeout_s

    def check(self, overview: Overview) -> None:
        """Raise if one that it started is over, which another would be too."""
        for match in overview.matches:
            if match.name in self.started and match.state.is_over:
                raise FleetError(f"{match.name} {match.state} before it was used: {match.note or 'raise idle_s'}")

    def check_time(self, overview: Overview) -> None:
        if time.monotonic() >= self._give_up_at:
            late = [f"; {m.name} is {m.state} {m.note}".rstrip() for m in overview.matches if m.state is State.STARTING]
            raise FleetError(f"no match was ready in {self._timeout_s:g} s{''.join(late)}")

    def pause(self, overview: Overview) -> None:
        self.check_time(overview)
        time.sleep(LOOK_AGAIN_S)
