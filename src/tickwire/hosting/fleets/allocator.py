"""Finds seats in a fleet whose processes each hold many matches."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from tickwire import logs
from tickwire.beacon import BeaconClient, Load, NoRoom, Reservation
from tickwire.errors import TickwireError, TransportError
from tickwire.hosting.fleets.launcher import FleetError, Launcher, Wait
from tickwire.hosting.fleets.scheduler import Placement, State
from tickwire.hosting.fleets.survey import Overview
from tickwire.hosting.fleets.watch import Watch
from tickwire.session import NewMatch, QuickMatch, Reply, RequestFailed
from tickwire.session.reception import has_settings

RESERVE_S = 10.0
"""Longer than for a status, since the game's `on_reserve` may call its backend."""
KEPT_SHARE = 0.1
"""Of a process's matches: the fleet starts none of these, so that a rematch finds room where its players are."""
LOW_SHARE = 0.2
"""With no more room in the whole fleet than this much of one process, the next one is started."""
MOST_MISSES = 2
"""A load does not say which team's seats are free. After so many refusals, only room for a new match counts."""
Ask = Callable[[BeaconClient], Reply[Reservation]]
log = logs.get_logger("tickwire.hosting")


@dataclass(frozen=True)
class _Ready:
    placement: Placement
    load: Load

    @property
    def room(self) -> int:
        status = self.load.status
        return max(status.room - int((status.max_matches or 0) * KEPT_SHARE), 0)

    def has_vacancy(self, wish: QuickMatch, size: int) -> bool:
        wanted = {**self.load.settings, **wish.settings}
        return any(
            free >= size and wish.map in (None, map) and has_settings(settings, wanted)
            for settings, map, free in self.load.vacancies
        )


class Allocator:
    def __init__(self, launcher: Launcher, watch: Watch, answer_s: float) -> None:
        self._launcher, self._watch, self._answer_s = launcher, watch, answer_s

    def allocate(
        self, ask: Ask, wish: NewMatch | QuickMatch, size: int, timeout_s: float
    ) -> tuple[Placement, Reservation]:
        wait, tried, is_fresh = Wait(timeout_s), set[str](), False
        while True:
            overview, ready = self._look()
            wait.check(overview)
            if (placement := _choose(ready, wish, size, tried)) is not None:
                tried.add(placement.name)
                with contextlib.suppress(NoRoom):
                    if (reservation := reserve(placement, ask, self._answer_s, self._watch)) is not None:
                        self._start_ahead()
                        return placement, reservation
                wait.check_time(overview)
                continue
            if is_fresh:  # Another program may have started one since the last list.
                wait.started += self._launcher.start(overview, 0 if overview.count(State.STARTING) else 1)
                wait.pause(overview)
                tried.clear()
            self._watch.relist()
            is_fresh = True

    def _look(self) -> tuple[Overview, list[_Ready]]:
        placements, by_url = self._watch.look()
        loads = {each.name: load for each in placements if (load := by_url.get(each.beacon_url or ""))}
        placements = [
            each if each.beacon_url in (None, *by_url) else dataclasses.replace(each, state=State.STARTING)
            for each in placements
        ]
        overview = Overview(placements, {name: load.status for name, load in loads.items()}, self._launcher.config)
        names = [match.name for match in overview.matches if match.state is State.READY]
        return overview, [_Ready(overview.placements[name], loads[name]) for name in names]

    def _start_ahead(self) -> None:
        """So that no party waits for a process to load. This one has its seats, so a failure is only logged."""
        overview, ready = self._look()
        room = sum(each.room for each in ready if not each.load.status.overloaded)
        if room <= LOW_SHARE * (self._launcher.config.matches or 0) and not overview.count(State.STARTING):
            try:
                self._launcher.start(overview, 1)
                self._watch.relist()
            except NoRoom:
                pass
            except (TickwireError, OSError) as error:
                log.warning("the fleet is nearly full, and cannot start another process: %s", error)


def _choose(
    ready: Iterable[_Ready], wish: NewMatch | QuickMatch, size: int, tried: Collection[str]
) -> Placement | None:
    """Players who wait come first. Then the fullest process, so that the others run empty and exit."""
    untried = [each for each in ready if each.placement.name not in tried]
    untried.sort(key=lambda each: (each.load.status.overloaded, each.load.status.room))
    found = None
    if isinstance(wish, QuickMatch) and len(tried) < MOST_MISSES:
        found = next((each for each in untried if each.has_vacancy(wish, size)), None)
    found = found or next((each for each in untried if each.room), None)
    return None if found is None else found.placement


def reserve(placement: Placement, ask: Ask, answer_s: float, watch: Watch | None) -> Reservation | None:
    """None if the process does not answer. Whatever it says, the watch learns its load from after that."""
    url, load = placement.beacon_url or "", None
    try:
        with BeaconClient(url, secret=placement.reserve_secret) as beacon:
            reply = ask(beacon)
            with contextlib.suppress(TickwireError):
                beacon.wait(reply, answer_s)
            if beacon.game is not None:
                with contextlib.suppress(TickwireError):
                    beacon.wait(reply, RESERVE_S)
            is_answered = reply.done() and (beacon.reason is None or reply.exception() is None)
            if is_answered and watch is not None:
                with contextlib.suppress(TickwireError):
                    load = beacon.wait(beacon.load(), answer_s)
    except TransportError:
        is_answered = False
    if watch is not None:
        watch.note(url, load)
    try:
        return reply.result() if is_answered else None
    except RequestFailed as error:  # The game's code raised, as it would in any process.
        raise FleetError(f"{placement.name} could not reserve: {error}") from None
