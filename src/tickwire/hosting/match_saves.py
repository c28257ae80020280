"""The autosave of many matches: a few in each update, and each on its own, so that one cannot spoil the others.

So the matches in a save are of different moments. That matters only where they are tied together, by a move: were one
end taken before it and the other after, the players would be saved twice or not at all. A move therefore makes both
ends *stale*, and they are taken again. The last few are taken in a single update, and the save holds just the matches
of that moment, each as it was after its last move.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

from tickwire import logs
from tickwire.errors import SaveError
from tickwire.matches import Matchmaking
from tickwire.protocol import Cause
from tickwire.saves import freeze, freeze_in_steps
from tickwire.saves.bundle import Bundler
from tickwire.saves.format import SavedMatches
from tickwire.saves.freezing import Frozen
from tickwire.saves.values import Mutables, Steps
from tickwire.session import Seat, ServerSession
from tickwire.session.tickets import digest_of

MATCHES_PER_STEP = 4
STEP_S = 0.002
"""A step also ends once it has taken this long, at the next point where a match's save can pause."""
MOST_ROUNDS = 6
"""Then all that are still stale are taken at once, or a save might never end on a server with many moves."""
REMIND_S = 60.0
MOST_NAMED = 3
log = logs.get_logger("tickwire.hosting")


class MatchSaves:
    def __init__(self, entrance: ServerSession, restored: bytes | None) -> None:
        self._entrance = entrance
        self._saves = {} if restored is None else SavedMatches.decode(restored).matches
        """The last good one of each match, by code."""
        self._mutables: dict[str, Mutables] = {}
        """Of those that were saved since the last bundle."""
        self._bundler = Bundler(entrance, entrance.service(Matchmaking).game)
        self._errors: dict[str, Exception] = {}
        self._fresh: set[str] = set()
        self._logged_at = self._step_ends_at = -math.inf

    @property
    def unsaved(self) -> int:
        return len(self._errors)

    def on_leave(self, seat: Seat) -> None:
        if seat.leaving is not None and seat.leaving.cause is Cause.MOVED:
            targets = self._entrance.service(Matchmaking).directory.expecting(digest_of(seat.peer.ticket))
            self._fresh -= {seat.peer.session.code, *(match.code for match in targets)}

    def take(self) -> bytes:
        matches = list(self._entrance.endpoint.matches)
        for match in matches:
            for _ in self._save(match.code, self._freeze(match)):
                pass
        return self._bundle(matches)()

    def take_in_steps(self) -> Steps[Callable[[], bytes]]:
        self._fresh.clear()
        self._step_ends_at = time.perf_counter() + STEP_S
        for _ in range(MOST_ROUNDS):
            if len(stale := self._stale()) <= MATCHES_PER_STEP:
                break
            for count, match in enumerate(stale, 1):
                if not match.closed:
                    self._fresh.add(match.code)
                    yield from self._paced(self._save_in_steps(match))
                if count % MATCHES_PER_STEP == 0 or time.perf_counter() >= self._step_ends_at:
                    yield from self._pause()
        yield from self._pause()
        matches = list(self._entrance.endpoint.matches)
        # The newest is restored last, so the variables of its objects' classes count as they are in its save.
        frozen = {match.code: self._freeze(match) for match in dict.fromkeys([*self._stale(), *matches[-1:]])}
        for code, each in frozen.items():
            yield from self._pause()
            yield from self._paced(self._save(code, each))
        return self._bundle(matches)

    def _pause(self) -> Iterator[None]:
        yield
        self._step_ends_at = time.perf_counter() + STEP_S

    def _paced(self, steps: Iterator[None]) -> Iterator[None]:
        """A small match offers to pause far more often than it needs to."""
        for _ in steps:
            if time.perf_counter() >= self._step_ends_at:
                yield from self._pause()

    def _stale(self) -> list[ServerSession]:
        return [match for match in self._entrance.endpoint.matches if match.code not in self._fresh]

    def _freeze(self, match: ServerSession) -> Frozen | None:
        try:
            return freeze(match)
        except Exception as error:
            self._errors[match.code] = error
            return None

    def _save_in_steps(self, match: ServerSession) -> Iterator[None]:
        try:
            frozen = yield from freeze_in_steps(match)
        except Exception as error:
            self._errors[match.code] = error
        else:
            yield from self._save(match.code, frozen)

    def _save(self, code: str, frozen: Frozen | None) -> Iterator[None]:
        if frozen is not None:
            yield from frozen.steps()
            try:
                self._saves[code], self._mutables[code] = frozen(), frozen.mutables
            except Exception as error:
                self._errors[code] = error
            else:
                self._errors.pop(code, None)

    def _bundle(self, matches: list[ServerSession]) -> Callable[[], bytes]:
        """What it returns may run on any thread."""
        codes = [match.code for match in matches]
        self._saves = {code: self._saves[code] for code in codes if code in self._saves}
        self._errors = {code: self._errors[code] for code in codes if code in self._errors}
        now = self._entrance.now
        if self._errors and now >= self._logged_at + REMIND_S and not self._entrance.closed:
            self._logged_at = now
            surprise = next((each for each in self._errors.values() if not isinstance(each, SaveError)), None)
            log.error("%s", self.complaint(), exc_info=surprise)
        mutables, self._mutables = {code: self._mutables[code] for code in codes if code in self._mutables}, {}
        return partial(self._bundler.begin(), dict(self._saves), mutables)

    def complaint(self) -> str:
        """Empty if the last save has every match."""
        labels = {match.code: match.label for match in self._entrance.endpoint.matches}
        lines = [
            f"the match {labels.get(code, 'that has just ended')} was not saved "
            f"({'its last good save is kept' if code in self._saves else 'it has no earlier save'}): {error}"
            for code, error in list(self._errors.items())[:MOST_NAMED]
        ]
        more = len(self._errors) - len(lines)
        return ". Also, ".join(lines) + f". Nor were {more} more" * bool(more)
