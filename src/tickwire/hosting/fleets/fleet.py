"""`Fleet`: finds or starts a match with room for a party."""

from __future__ import annotations

import contextlib
import re
import threading
import time
import weakref
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from tickwire import codes
from tickwire.beacon import BeaconClient, NoRoom, Reservation, wire
from tickwire.errors import ConfigError, Refused
from tickwire.hosting.config import Config, refuse_unread_secret
from tickwire.hosting.fleets import guards, prefixes
from tickwire.hosting.fleets.allocator import RESERVE_S, Allocator, reserve
from tickwire.hosting.fleets.launcher import LOOK_AGAIN_S, FleetError, Launcher, Wait
from tickwire.hosting.fleets.local import LocalProcesses
from tickwire.hosting.fleets.scheduler import KILL_MARGIN_S, Placement, Scheduler, State
from tickwire.hosting.fleets.survey import Match, Survey
from tickwire.hosting.fleets.watch import Watch
from tickwire.matches.directory import NO_SUCH_MATCH
from tickwire.session import NewMatch, QuickMatch, RequestFailed
from tickwire.session.wishes import wish_of
from tickwire.transport import Url

IDLE_S = 60.0
MOST_PROCESSES = 32


@dataclass(frozen=True)
class Allocation:
    match: str
    """The name of its process."""
    urls: tuple[str, ...]
    """One for each that the config listens on. Those for udp:// pin the process's key."""
    reservation: Reservation = field(repr=False)

    @property
    def url(self) -> str:
        return self.urls[0]

    @property
    def code(self) -> str:
        """The match's, if its process holds many."""
        return self.reservation.code

    @property
    def tickets(self) -> list[str]:
        return self.reservation.tickets


class Fleet:
    """Its methods block, and any number of threads and programs may call them on the same fleet.

    At most `max_processes` run at once, by default 32. Where each is one match, `max_matches` says the same. Callers
    that race to start a process start the same one, so the limit holds. `name` tells two fleets of one game apart.

    Each process has its own key and its own `reserve_secret`, so only the fleet can reserve its seats. The first URL in
    the config's `listen` must be `udp://`, and each gets a free port. With one match in each process, an allocation
    asks them all for their status, and waits out `answer_s` if one hangs.

    With `matches` in the config, an allocation asks only one process. From the first allocation until `close`, two
    threads ask each process for its load every second, and list the processes every two. A new `Fleet` needs nothing
    from the last one, and the matches play on meanwhile.

    - New matches go to the fullest process that has room and is not overloaded, so the others empty and exit.
    - A tenth of each process's `matches` is left unused, so that rematches find room. A move never leaves its process.
    - When an allocation leaves no more room than a fifth of one process, the next process is started ahead of need.
    - Loads are up to a second old. If one is wrong, the next process is asked. Within that second, two programs may
      start separate matches for two players who could have met.
    - While the scheduler cannot be reached, a running `Fleet` goes on with the processes that it knows.
    """

    def __init__(
        self,
        game: str,
        scheduler: Scheduler | None = None,
        *,
        name: str | None = None,
        config: Config | None = None,
        max_matches: int | None = None,
        max_processes: int | None = None,
        answer_s: float = 2.0,
    ) -> None:
        """`game` is `module:Class`. `config` is for each process; the fleet sets its ports, name, key and secret.

        With `matches` in the config, each process holds that many. At most `max_processes` run, by default 32; where
        each holds one match, `max_matches` says the same. One that takes longer than `answer_s` is passed over.
        """
        if not isinstance(game, str) or ":" not in game:
            raise ConfigError(f"a fleet's game is text such as 'arena:Arena', which each match imports, not {game!r}")
        self.name = re.sub(r"[^a-z0-9]+", "-", game.lower()).strip("-") if name is None else name
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", self.name):
            raise ConfigError(f"a fleet's name may hold only letters, digits, - and _, not {self.name!r}")
        config = config or Config()
        refuse_unread_secret(config)
        if Url.parse(config.urls()[0]).scheme != "udp":
            raise ConfigError("the first URL in a fleet's listen must be udp://, where the fleet reaches its matches")
        if config.save is not None:
            raise ConfigError("a fleet cannot have save, because its matches would share the file")
        if config.record is not None and not ("{name}" in config.record and "{time}" in config.record):
            raise ConfigError("a fleet's record needs {name} and {time} in it, because its matches' names recur")
        if len(config.code_prefix) > prefixes.MAX_OWN_LENGTH:
            raise ConfigError(f"a fleet's code_prefix can be {prefixes.MAX_OWN_LENGTH} long, since it adds its own")
        idle_s = IDLE_S if config.idle_s is None else config.idle_s
        self._config = config.replace(
            game=game, idle_s=idle_s, beacon=True, key_file=None, url_file=None, drain_file=None
        )
        self._scheduler, self._answer_s = scheduler or LocalProcesses(), answer_s
        self._launcher = Launcher(self.name, self._scheduler, self._config, _most(max_matches, max_processes, config))
        self._watch: Watch | None = None
        self._lock = threading.Lock()

    def status(self) -> list[Match]:
        """Every process, oldest first, with the last few that are over. It asks them all."""
        with self._survey() as survey:
            return survey.matches

    def up(self, count: int = 1, timeout_s: float = 60.0) -> list[Match]:
        """Start processes until `count` are ready, and return those that are."""
        if type(count) is not int or not 1 <= count <= self._launcher.most:
            raise ConfigError(f"count must be from 1 to {self._launcher.limit}, not {count!r}")
        with contextlib.closing(self._surveys(wait := Wait(timeout_s))) as surveys:
            while (survey := next(surveys)).count(State.READY) < count:
                wait.started += self._launcher.start(survey, count - survey.count(State.READY, State.STARTING))
        return [match for match in survey.matches if match.state is State.READY]

    def allocate(
        self,
        size: int = 1,
        team: str | None = None,
        token: str = "",
        timeout_s: float = 60.0,
        *,
        match: NewMatch | QuickMatch | None = None,
        code: str | None = None,
    ) -> Allocation:
        """Reserve seats in a match that has room, or else in a new one.

        Where each process holds many matches, `match` or `code` says which. Raises `NoRoom` if the fleet or that match
        is full, and `Refused` if the game turns the party away.

        It raises `FleetError`, with the cause, if a new process fails or none is ready in `timeout_s`. It raises
        `ApiError` if Nomad cannot be reached, or turns the request down.
        """
        party, where = wire.party(size, team, token), wire.where(match, code)
        ask = partial(BeaconClient.reserve, size=size, team=team, token=token, match=match, code=code)
        if where.code is not None:
            placement = self._home_of(where.code)
            if (reservation := reserve(placement, ask, self._answer_s, self._running_watch)) is None:
                raise FleetError(f"{placement.name}, which that code belongs to, did not answer")
        elif self._config.matches is not None:
            allocator = Allocator(self._launcher, self._started_watch(), self._answer_s)
            placement, reservation = allocator.allocate(ask, match or QuickMatch(), size, timeout_s)
        elif match is not None:
            raise ConfigError(
                "each process of this fleet is one match; to choose among matches, set matches in its config"
            )
        else:
            return self._allocate_process(party, timeout_s)
        return Allocation(placement.name, placement.urls, reservation)

    def find(self, code: str) -> tuple[str, ...]:
        """The URLs of the process that a code belongs to, however it was typed. Raises `Refused` if there is none.

        No process is asked, so only the client learns whether the match itself exists.

        A code starts with its process's number, in one letter for the first 19 and two up to 399. The config's
        `code_prefix`, of up to three letters, comes before that.
        """
        return self._home_of(wish_of(None, code, False).code or "").urls

    def cancel(self, allocation: Allocation) -> int:
        """Free the seats that are not yet claimed, and tell how many."""
        placement = self._scheduler.placement(self.name, allocation.match)
        if placement is None or placement.urls != allocation.urls or placement.beacon_url is None:
            return 0
        with BeaconClient(placement.beacon_url, secret=placement.reserve_secret) as beacon:
            return beacon.wait(beacon.cancel(allocation.reservation), self._answer_s)

    def down(self) -> int:
        """Drain every process, wait for them to end and remove their records. Returns how many were running."""
        self.close()
        placements = self._scheduler.placements(self.name)
        running = {placement.name for placement in placements if not placement.state.is_over}
        for name in running:
            self._scheduler.stop(name)
        give_up_at = time.monotonic() + self._config.drain_s + KILL_MARGIN_S
        while time.monotonic() < give_up_at and any(
            placement.name in running and not placement.state.is_over
            for placement in self._scheduler.placements(self.name)
        ):
            time.sleep(LOOK_AGAIN_S)
        for placement in placements:
            self._scheduler.forget(placement.name)
        return len(running)

    def close(self) -> None:
        """End this object's background threads, until it is next used. The processes run on."""
        if self._watch is not None:
            self._watch.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _running_watch(self) -> Watch | None:
        return watch if (watch := self._watch) is not None and watch.is_running else None

    def _started_watch(self) -> Watch:
        with self._lock:
            if (watch := self._running_watch) is None:
                self.close()
                watch = self._watch = Watch(partial(self._scheduler.placements, self.name), self._answer_s)
                weakref.finalize(self, watch.stop)
            return watch

    def _home_of(self, typed: str) -> Placement:
        if (serial := prefixes.serial_in(codes.tidied(typed), self._config.code_prefix)) is None:
            raise Refused(NO_SUCH_MATCH)
        name, watch = f"{self.name}-{serial}", self._running_watch
        known = (each for each in watch.look()[0] if each.name == name and each.urls) if watch else iter(())
        placement = next(known, None) or self._scheduler.placement(self.name, name)
        if placement is None or not placement.urls:
            raise Refused(NO_SUCH_MATCH)
        if missing := guards.missing(placement.reserve_secret, self._config):
            raise Refused(f"that match is outdated: it was started without this config's {', '.join(missing)}")
        return placement

    def _survey(self) -> Survey:
        return Survey(self._scheduler.placements(self.name), self._config, self._answer_s)

    def _surveys(self, wait: Wait) -> Generator[Survey, None, None]:
        while True:
            with self._survey() as survey:
                wait.check(survey)
                yield survey
            wait.pause(survey)

    def _allocate_process(self, party: wire.Party, timeout_s: float) -> Allocation:
        with contextlib.closing(self._surveys(wait := Wait(timeout_s))) as surveys:
            while (allocation := self._reserve(survey := next(surveys), party)) is None:
                wait.started += self._launcher.start(survey, 0 if survey.count(State.STARTING) else 1)
        return allocation

    def _reserve(self, survey: Survey, party: wire.Party) -> Allocation | None:
        ready = {match.name: match.status for match in survey.matches if match.status and match.state is State.READY}
        # Filling the fullest first lets the others run empty and exit.
        for name in sorted(ready, key=lambda name: (ready[name].overloaded, ready[name].free)):
            if ready[name].free < party.size <= ready[name].max_players:
                continue
            beacon = survey.beacons[name]
            reply = beacon.reserve(party.size, party.team, party.token)
            try:
                return Allocation(name, survey.placements[name].urls, beacon.wait(reply, RESERVE_S))
            except NoRoom:
                continue
            except RequestFailed as error:
                if reply.done() and beacon.reason is None:  # The game's code raised, as it would in any match.
                    raise FleetError(f"{name} could not reserve: {error}") from None
        return None


def _most(max_matches: int | None, max_processes: int | None, config: Config) -> int:
    if max_matches is not None and (max_processes is not None or config.matches is not None):
        raise ConfigError("max_matches is for a fleet with one match in each process; give only max_processes")
    name, most = ("max_processes", max_processes) if max_matches is None else ("max_matches", max_matches)
    if most is not None and (type(most) is not int or most < 1):
        raise ConfigError(f"{name} must be a whole number from 1 up, not {most!r}")
    return most or MOST_PROCESSES
