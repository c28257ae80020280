"""`Fleet`: finds or starts a match with room for a party."""

from __future__ import annotations

import contextlib
import re
import secrets
import time
from collections.abc import Generator
from dataclasses import dataclass, field

from tickwire.beacon import BeaconClient, NoRoom, Reservation, wire
from tickwire.errors import ConfigError, TickwireError
from tickwire.hosting.config import Config, refuse_unread_secret
from tickwire.hosting.fleets import guards
from tickwire.hosting.fleets.local import LocalProcesses
from tickwire.hosting.fleets.scheduler import KILL_MARGIN_S, Scheduler, State
from tickwire.hosting.fleets.survey import Match, Survey
from tickwire.session import RequestFailed
from tickwire.transport import Url

IDLE_S = 60.0
KEPT_RECORDS = 10
"""Of matches that are over, so that a crash can still be looked into."""
_LOOK_AGAIN_S = 0.2
_RESERVE_S = 10.0
"""Longer than for a status, since the game's `on_reserve` may call its backend."""


class FleetError(TickwireError):
    """A match failed to start, or did not start in time."""


@dataclass(frozen=True)
class Allocation:
    match: str
    urls: tuple[str, ...]
    """One for each that the config listens on. Those for udp:// pin the match's key."""
    reservation: Reservation = field(repr=False)

    @property
    def url(self) -> str:
        return self.urls[0]

    @property
    def tickets(self) -> list[str]:
        return self.reservation.tickets


class Fleet:
    """Its methods block, and any number of threads and programs may call them on the same fleet."""

    def __init__(
        self,
        game: str,
        scheduler: Scheduler | None = None,
        *,
        name: str | None = None,
        config: Config | None = None,
        max_matches: int = 32,
        answer_s: float = 2.0,
    ) -> None:
        """`game` is `module:Class`. `config` is for each match; the fleet sets its ports, name, key and secret.

        A match that takes longer than `answer_s` to answer is passed over.
        """
        if not isinstance(game, str) or ":" not in game:
            raise ConfigError(f"a fleet's game is text such as 'arena:Arena', which each match imports, not {game!r}")
        self.name = re.sub(r"[^a-z0-9]+", "-", game.lower()).strip("-") if name is None else name
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", self.name):
            raise ConfigError(f"a fleet's name may hold only letters, digits, - and _, not {self.name!r}")
        if type(max_matches) is not int or max_matches < 1:
            raise ConfigError(f"max_matches must be a whole number from 1 up, not {max_matches!r}")
        config = config or Config()
        refuse_unread_secret(config)
        if Url.parse(config.urls()[0]).scheme != "udp":
            raise ConfigError("the first URL in a fleet's listen must be udp://, where the fleet reaches its matches")
        if config.save is not None:
            raise ConfigError("a fleet cannot have save, because its matches would share the file")
        if config.record is not None and not ("{name}" in config.record and "{time}" in config.record):
            raise ConfigError("a fleet's record needs {name} and {time} in it, because its matches' names recur")
        idle_s = IDLE_S if config.idle_s is None else config.idle_s
        self._config = config.replace(game=game, idle_s=idle_s, beacon=True, key_file=None, url_file=None)
        self._scheduler, self._max_matches, self._answer_s = scheduler or LocalProcesses(), max_matches, answer_s

    def status(self) -> list[Match]:
        """Every match, oldest first, with the last few that are over."""
        with self._survey() as survey:
            return survey.matches

    def up(self, count: int = 1, timeout_s: float = 60.0) -> list[Match]:
        """Start matches until `count` are ready, and return those that are."""
        if type(count) is not int or not 1 <= count <= self._max_matches:
            raise ConfigError(f"count must be from 1 to max_matches={self._max_matches}, not {count!r}")
        started: list[str] = []
        with contextlib.closing(self._surveys(started, timeout_s)) as surveys:
            while (survey := next(surveys)).count(State.READY) < count:
                self._start(survey, count - survey.count(State.READY, State.STARTING), started)
        return [match for match in survey.matches if match.state is State.READY]

    def allocate(self, size: int = 1, team: str | None = None, token: str = "", timeout_s: float = 60.0) -> Allocation:
        """Reserve seats in the fullest match that has room, or else in a new one.

        Raises `NoRoom` if the fleet is full, and `Refused` if the game turns the party away.
        """
        party = wire.party(size, team, token)
        started: list[str] = []
        with contextlib.closing(self._surveys(started, timeout_s)) as surveys:
            while (allocation := self._reserve(survey := next(surveys), party)) is None:
                self._start(survey, 0 if survey.count(State.STARTING) else 1, started)
        return allocation

    def cancel(self, allocation: Allocation) -> int:
        """Free the seats that are not yet claimed, and tell how many."""
        for placement in self._scheduler.placements(self.name):
            if placement.urls == allocation.urls and placement.beacon_url is not None:
                with BeaconClient(placement.beacon_url, secret=placement.reserve_secret) as beacon:
                    return beacon.wait(beacon.cancel(allocation.reservation), self._answer_s)
        return 0

    def down(self) -> int:
        """Drain every match, wait for them to end and remove their records. Returns how many were running."""
        placements = self._scheduler.placements(self.name)
        running = {placement.name for placement in placements if not placement.state.is_over}
        for name in running:
            self._scheduler.stop(name)
        give_up_at = time.monotonic() + self._config.drain_s + KILL_MARGIN_S
        while time.monotonic() < give_up_at and any(
            placement.name in running and not placement.state.is_over
            for placement in self._scheduler.placements(self.name)
        ):
            time.sleep(_LOOK_AGAIN_S)
        for placement in placements:
            self._scheduler.forget(placement.name)
        return len(running)

    def _survey(self) -> Survey:
        return Survey(self._scheduler.placements(self.name), self._config, self._answer_s)

    def _surveys(self, started: list[str], timeout_s: float) -> Generator[Survey, None, None]:
        """One after another, until the time is up or a match in `started` is over, which another would be too."""
        give_up_at = time.monotonic() + timeout_s
        while True:
            with self._survey() as survey:
                for match in survey.matches:
                    if match.name in started and match.state.is_over:
                        raise FleetError(
                            f"{match.name} {match.state} before it was used: {match.note or 'raise idle_s'}"
                        )
                yield survey
            if time.monotonic() >= give_up_at:
                late = [
                    f"; {m.name} is {m.state} {m.note}".rstrip() for m in survey.matches if m.state is State.STARTING
                ]
                raise FleetError(f"no match was ready in {timeout_s:g} s{''.join(late)}")
            time.sleep(_LOOK_AGAIN_S)

    def _reserve(self, survey: Survey, party: wire.Party) -> Allocation | None:
        ready = {match.name: match.status for match in survey.matches if match.status and match.state is State.READY}
        # Filling the fullest first lets the others run empty and exit.
        for name in sorted(ready, key=lambda name: (ready[name].overloaded, ready[name].free)):
            if ready[name].free < party.size <= ready[name].max_players:
                continue
            beacon = survey.beacons[name]
            reply = beacon.reserve(party.size, party.team, party.token)
            try:
                return Allocation(name, survey.placements[name].urls, beacon.wait(reply, _RESERVE_S))
            except NoRoom:
                continue
            except RequestFailed as error:
                if reply.done() and beacon.reason is None:  # The game's code raised, as it would in any match.
                    raise FleetError(f"{name} could not reserve: {error}") from None
        return None

    def _start(self, survey: Survey, count: int, started: list[str]) -> None:
        over = [placement for placement in survey.placements.values() if placement.state.is_over]
        if count <= 0:
            return
        if len(survey.matches) - len(over) + count > self._max_matches:
            why = "".join(f"; {m.name} is outdated: {m.note}" for m in survey.matches if m.state is State.OUTDATED)
            raise NoRoom(f"the fleet {self.name} has no room, and is at its max_matches={self._max_matches}{why}")
        # Programs that race choose the same names, and the scheduler lets one of them have each.
        newest = max((placement.serial for placement in survey.placements.values()), default=0)
        for name in (f"{self.name}-{newest + number + 1}" for number in range(count)):
            reserve_secret = guards.new_reserve_secret(self._config)
            config = self._config.replace(name=name, key=secrets.token_hex(32), reserve_secret=reserve_secret)
            if self._scheduler.start(name, config):
                started.append(name)
        for placement in over[:-KEPT_RECORDS]:
            self._scheduler.forget(placement.name)
