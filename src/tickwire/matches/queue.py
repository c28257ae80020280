"""What a game that groups its own players is given."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

from tickwire.errors import Refused, UsageError
from tickwire.matches.directory import Directory
from tickwire.matches.group import GroupPlacement
from tickwire.matches.match import Match
from tickwire.matches.placement import seats_for
from tickwire.protocol import Cause, Reason
from tickwire.session import Login, NewMatch, QuickMatch
from tickwire.session.admission import refusal_of, refuse
from tickwire.spelling import SpellChecked

QUIET_S = 3.0
"""A client that has been silent for this long may have crashed, so nobody is grouped with it."""
_FAILED = Reason("the server failed while starting the match", Cause.ERROR)


class Waiter(SpellChecked):
    """A player, or a whole party, in the queue."""

    def __init__(self, logins: list[Login], party_data: list[Any], now: Callable[[], float]) -> None:
        self.logins = logins
        """One for each client, in the order in which they came."""
        self.party_data = party_data
        """What `Game.on_enqueue` returned for each of them."""
        self.note = ""
        """Set it to tell them how they stand. It arrives in the event `Queued`."""
        self._now, self._since = now, now()

    def __repr__(self) -> str:
        return f"<Waiter {', '.join(repr(login.name) for login in self.logins)}>"

    @property
    def data(self) -> Any:
        """What `Game.on_enqueue` returned for the player, or for the first of the party."""
        return self.party_data[0]

    @property
    def size(self) -> int:
        """How many seats they need."""
        return seats_for(self.logins)

    @property
    def waited_s(self) -> float:
        return self._now() - self._since

    def refuse(self, reason: str) -> None:
        """Turn them away, with words to show."""
        for login in self.logins:
            refuse(login, Reason(str(reason), Cause.REFUSED))


def has_left(login: Login) -> bool:
    return login.peer.closing is not None or login.peer.connection.reason is not None


def are_there(logins: Iterable[Login]) -> bool:
    return not any(has_left(each) or each.peer.session.now - each.peer.connection.heard_at > QUIET_S for each in logins)


class Queue:
    """What `Game.on_queue` is given: all who asked for a quick match with the same `settings`.

    Each set of settings that clients ask for has a queue of its own. `settings` is that set, with the server's
    defaults. Clients that ask for a new match, or give a code, do not pass through a queue.

    A client that has been silent for three seconds is left out of `waiting`. After an outage or a redeploy, it logs in
    again by itself and waits anew. Its join token stays good for that, however old it is.
    """

    def __init__(
        self,
        settings: dict[str, Any],
        waiters: dict[Waiter, None],
        directory: Directory,
        put_back: Callable[[list[Waiter]], None],
    ) -> None:
        self.settings = settings
        self._waiters, self._directory, self._put_back = waiters, directory, put_back

    @property
    def waiting(self) -> list[Waiter]:
        """Those who have waited longest come first."""
        return [waiter for waiter in self._waiters if are_there(waiter.logins)]

    @property
    def vacant(self) -> list[Match[Any]]:
        """The open public matches with these settings that have a free seat, the fullest first."""
        return [match for match in self._directory.vacancies(self.settings) if self._directory.can_take(match, 1)]

    def seat(
        self, waiters: Waiter | Iterable[Waiter], to: NewMatch | QuickMatch | Match[Any] | None = None
    ) -> Match[Any]:
        """Put them in one match, by default a new one, and return it.

        Raises `Refused` if there is no room, and then they all wait on; or if `on_start` does, and then they are told.
        If `on_login` refuses one, the rest wait on.

        The match's `on_login` runs afterwards, and nobody of a group is seated until it has passed them all. Those who
        wait on keep their places. An uncaught `Refused` ends this call of `on_queue`.
        """
        group = [waiters] if isinstance(waiters, Waiter) else list(dict.fromkeys(waiters))
        if not group or not all(isinstance(each, Waiter) and each in self._waiters for each in group):
            raise UsageError(f"seat takes some of queue.waiting, and each only once, not {group!r:.200}")
        to = NewMatch() if to is None else to
        if isinstance(to, NewMatch | QuickMatch):
            to = dataclasses.replace(to, settings=self.settings | dict(to.settings))
        logins = [login for waiter in group for login in waiter.logins]
        if seats_for(logins) > (most := logins[0].peer.session.blueprint.max_players):
            raise UsageError(
                f"{group!r:.200} need {seats_for(logins)} seats, and a match has {most}; count waiter.size"
            )
        match = self._match_for(logins, to)
        for waiter in group:
            del self._waiters[waiter]
        go_on(logins)
        GroupPlacement(logins, match, lambda: self._put_back(group))
        return match

    def _match_for(self, logins: list[Login], to: object) -> Match[Any]:
        """Only a lack of room can pass. After any other failure, they would wait for ever."""
        try:
            return self._directory.choose(to, seats_for(logins), 0, self._directory.origin_of(logins[0].peer))
        except Exception as error:
            reason = refusal_of(error) if isinstance(error, Refused) else _FAILED
            for login in logins if reason.cause in (Cause.REFUSED, Cause.ERROR) else ():
                refuse(login, reason)
            raise


def go_on(logins: list[Login]) -> None:
    """Their wait is over, and their login has its usual time from now."""
    for login in logins:
        login.is_awaited = True
        login.peer.deadline = login.peer.session.now + login.peer.session.limits.login_s
