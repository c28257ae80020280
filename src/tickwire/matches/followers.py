"""The rest of a party, once a match has passed its leader."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial

from tickwire.errors import Refused
from tickwire.protocol import Cause, Reason
from tickwire.session import Login

REPLACED = Reason("this player logged in from somewhere else", Cause.REPLACED)


class Followers:
    """Nobody sits down until `on_login` has had its say on each, since it may find that two of them are one player."""

    def __init__(self, leader: Login, logins: Sequence[Login], wait_again: Callable[[Login], None]) -> None:
        """`wait_again` is given each who is sent back, at the entrance and as they came."""
        self._session, self._wait_again = leader.peer.session, wait_again
        self._leader, self._undecided, self._passed = leader, set(logins), set[Login]()
        self._in_order = [leader, *logins]
        self._may_sit: bool | None = None
        for login in logins:
            if login.peer.closing is not None:
                self._undecided.remove(login)
                self._session.seating.promises.withdraw((login.peer, 0))
                continue
            as_it_came = copy.copy(login)
            as_it_came.options, as_it_came.silent = dict(login.options), {}
            login.is_invited = True
            login.before_seat = partial(self._before_seat, login)
            login.on_verdict = partial(self._on_verdict, login, as_it_came)
            self._session.adopt(login.peer)
            self._session.admission.begin(login)

    def are_ready(self) -> bool:
        """For the leader's `before_seat`. Raises `Refused` if the party is not complete after all."""
        if self._undecided:
            self._leader.peer.deadline = math.inf  # Another's slow login is not this one's fault.
            return False
        passed = [login for login in self._in_order if login is self._leader or login in self._passed]
        former = [login for at, login in enumerate(passed) if any(_are_one(login, each) for each in passed[at + 1 :])]
        for login in former:
            login.peer.close(REPLACED)
        if former:
            raise Refused("two of the party are one player")
        return True

    def conclude(self, may_sit: bool) -> None:
        """They follow the leader into the match, or back to the entrance, in the match's next turn."""
        self._may_sit = may_sit
        self._session.wake()

    def _before_seat(self, login: Login) -> bool:
        self._undecided.discard(login)
        self._passed.add(login)
        login.peer.deadline = math.inf
        if self._may_sit is False:
            raise Refused("the party must wait again")
        return bool(self._may_sit)

    def _on_verdict(self, login: Login, as_it_came: Login, refusal: Reason | None) -> bool:
        is_sent_back = self._may_sit is False and login in self._passed and login.peer.closing is None
        self._undecided.discard(login)
        self._passed.discard(login)
        login.on_verdict, login.before_seat = as_it_came.on_verdict, as_it_came.before_seat
        if is_sent_back:
            vars(login).update(vars(as_it_came))
            self._session.endpoint.entrance.adopt(login.peer)
            self._wait_again(login)
        return is_sent_back


def _are_one(login: Login, other: Login) -> bool:
    """Two players may share a name and a password, but not an identity that the server has set."""
    is_vouched_for = login.is_vouched_for or other.is_vouched_for
    return is_vouched_for and login.identity is not None and login.identity == other.identity
