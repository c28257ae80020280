"""Seats those whom a game has grouped: all of them, or none."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tickwire.errors import Refused, UsageError
from tickwire.matches.followers import REPLACED
from tickwire.matches.match import Match
from tickwire.matches.placement import promises_for
from tickwire.protocol import Reason
from tickwire.session import Login
from tickwire.session.admission import refuse


class GroupPlacement:
    """Nobody sits down until the match's `on_login` has passed them all, so nobody is left in half a group."""

    def __init__(self, logins: Sequence[Login], match: Match[Any], on_failure: Callable[[], None]) -> None:
        """`on_failure` is called if one is refused or leaves, once the others are back at the entrance as they were."""
        self._session, self._entrance, self._on_failure = match.session, logins[0].peer.session, on_failure
        self._as_they_came = {login: copy.copy(login) for login in logins}
        """Those who have yet to be seated or turned away, in order."""
        self._unchecked, self._sent_back = set(logins), set[Login]()
        self._has_failed, self._game_name = False, type(match.game).__name__
        for key in promises_for(logins):
            self._session.seating.promises.make(key, self._entrance.now + self._session.limits.login_s)
        for login in logins:
            self._as_they_came[login].options, self._as_they_came[login].silent = dict(login.options), {}
            login.is_invited = True
            login.before_seat, login.on_verdict = partial(self._may_sit, login), partial(self._on_verdict, login)
            self._session.adopt(login.peer)
            self._session.admission.begin(login)

    def _may_sit(self, login: Login) -> bool:
        login.peer.deadline = math.inf  # Another's slow login is not this one's fault.
        if login in self._unchecked:
            self._unchecked.remove(login)
            self._check_identity(login)
        if self._has_failed:
            self._sent_back.add(login)
            raise Refused("another of the group was turned away")
        return not self._unchecked and login is next(iter(self._as_they_came))

    def _check_identity(self, login: Login) -> None:
        """The queue could not know of one that `on_login` has only just set."""
        if login.identity is None or login.identity == self._as_they_came[login].identity:
            return
        self._session.guard.complain(
            UsageError(
                f"{self._game_name}.on_login sets login.identity after the queue, so a player who restarts would "
                "wait as a newcomer and lose their seat; set the same login.identity in on_enqueue too"
            )
        )
        passed = (each for each in self._as_they_came if each not in self._unchecked)
        doubles = [each for each in passed if each.identity == login.identity]
        if len(doubles) > 1:
            self._has_failed = True
            min(doubles, key=lambda each: each.peer.connection.heard_at).peer.close(REPLACED)

    def _on_verdict(self, login: Login, refusal: Reason | None) -> bool:
        as_it_came = self._as_they_came.pop(login)
        login.on_verdict, login.before_seat = as_it_came.on_verdict, as_it_came.before_seat
        if refusal is not None:
            self._has_failed = True
            for key in promises_for([login]):
                self._session.seating.promises.withdraw(key)
            vars(login).update(vars(as_it_came))
            self._entrance.adopt(login.peer)
            if login not in self._sent_back:
                refuse(login, refusal)
        if self._has_failed and not self._as_they_came:
            self._on_failure()
        return True
