"""Offers a login, or a group of them, to one match after another."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tickwire.errors import Refused
from tickwire.matches.directory import Directory
from tickwire.matches.followers import Followers
from tickwire.matches.match import Match
from tickwire.protocol import Cause, Reason
from tickwire.session import Login
from tickwire.session.admission import refuse

MOST_DETOURS = 4


class Offer(NamedTuple):
    match: Match[Any]
    is_last: bool = False
    """Whether its refusal is the answer."""
    only_returns: bool = False
    """Whether it is asked only because a seat there may be the login's own."""
    is_invited: bool = False
    may_turn_back: bool = False
    """Whether the invitation ends with the login, so that they get another match if this one starts without them."""


def seats_for(logins: Sequence[Login]) -> int:
    return sum(1 + login.wish.children for login in logins if not login.is_spectator)


def promises_for(logins: Sequence[Login]) -> list[tuple[object, int]]:
    """The keys under which their seats are promised."""
    return [(login.peer, local) for login in logins for local in range(seats_for([login]))]


class Placement:
    """The first of a group goes ahead, and the others follow into the match that takes it, so they never split."""

    def __init__(
        self,
        logins: Sequence[Login],
        offers: Iterator[Offer],
        directory: Directory,
        seeks_home: bool = False,
        otherwise: Callable[[], None] | None = None,
        wait_again: Callable[[Login], None] = lambda login: None,
    ) -> None:
        """`offers` may raise `Refused`. With `seeks_home`, an identity that `on_login` sets leads back to its seat.

        `wait_again` is for the members of a party that turns out not to be complete.
        """
        self._logins, self._offers, self._directory = list(logins), offers, directory
        self._seeks_home, self._otherwise, self._wait_again = seeks_home, otherwise, wait_again
        self._followers: Followers | None = None
        self._detour: list[Offer] = []
        self._visited: set[Match[Any]] = set()
        """Those that a detour has led to."""
        self._refusers: list[Match[Any]] = []
        self._refusal = Reason("no match took this login", Cause.NO_MATCH)
        self._entrance = logins[0].peer.session
        self._advance()

    def _advance(self) -> None:
        self._logins = [login for login in self._logins if login.peer.closing is None]
        if not self._logins:
            return
        try:
            offer = self._detour.pop() if self._detour else next(self._offers, None)
        except Exception as error:
            reason = self._entrance.admission.refusal_for(error, "the start of a match")
            for login in self._logins:
                refuse(login, reason)
            return
        if offer is None and self._otherwise is not None:
            self._otherwise()
            return
        if offer is None:
            for login in self._logins:
                refuse(login, self._refusal)
            return
        self._offer, session, leader = offer, offer.match.session, self._logins[0]
        # One who has a code may be returning to a full match, and is promised nothing.
        if not offer.only_returns and offer.match.free_seats >= seats_for(self._logins):
            for key in promises_for(self._logins):
                session.seating.promises.make(key, self._directory.now + session.limits.login_s)
        self._as_it_came = copy.copy(leader)
        self._as_it_came.options, self._as_it_came.silent = dict(leader.options), {}
        leader.only_returns, leader.is_invited = offer.only_returns, offer.is_invited
        leader.on_verdict, leader.before_seat = self._on_verdict, self._before_seat
        session.adopt(leader.peer)
        session.admission.begin(leader)

    def _home_elsewhere(self) -> Match[Any] | None:
        """Where the login's seat is, if the game has moved it from this match, or `on_login` has said who this is."""
        leader, here = self._logins[0], self._offer.match
        if len(self._logins) > 1 or leader.is_spectator or leader.held_seat or leader.absentee or leader.guest:
            return None
        is_news = self._seeks_home and leader.is_vouched_for and leader.identity != self._as_it_came.identity
        if is_news and leader.wish.is_new:
            homes = self._directory.hosted_by(leader)
        else:
            homes = self._directory.homes_of(leader.identity, moved_from=None if is_news else here.session.code)
        return next((home for home in homes if home is not here and home not in self._visited), None)

    def _before_seat(self) -> bool:
        if len(self._visited) < MOST_DETOURS and self._home_elsewhere() is not None:
            raise Refused("has a seat in another match")
        if len(self._logins) > 1 and self._followers is None:
            self._followers = Followers(self._logins[0], self._logins[1:], self._wait_again)
        return self._followers is None or self._followers.are_ready()

    def _on_verdict(self, refusal: Reason | None) -> bool:
        leader, offer = self._logins[0], self._offer
        if self._followers is not None:
            self._followers.conclude(refusal is None)
        if refusal is None:
            # The login lasts as long as its seat, and must not keep other matches in memory.
            leader.on_verdict, leader.before_seat = self._as_it_came.on_verdict, self._as_it_came.before_seat
            self._note_seated()
            return True
        for key in promises_for(self._logins):
            offer.match.session.seating.promises.withdraw(key)
        home, self._refusal = self._home_elsewhere(), refusal
        vars(leader).update(vars(self._as_it_came))
        self._entrance.adopt(leader.peer)
        if self._entrance.closed:
            for login in self._logins:
                refuse(login, refusal)
        elif self._followers is not None:
            if leader.peer.closing is None:
                self._wait_again(leader)
            return True
        elif home is not None and len(self._visited) < MOST_DETOURS:
            self._visited.add(home)
            self._detour += [offer, Offer(home, only_returns=True)]
        elif leader.peer.closing is not None or (offer.is_last and not offer.match.closed):
            refuse(self._logins.pop(0), refusal)
            self._detour = [offer]
        elif not offer.only_returns and refusal.cause is Cause.REFUSED:
            self._refusers.append(offer.match)
        self._detour = [each for each in self._detour if not each.match.closed]
        self._advance()
        return True

    def _note_seated(self) -> None:
        leader, is_alone = self._logins[0], len(self._logins) == 1
        leader.is_invited = not is_alone or (leader.is_invited and not self._offer.may_turn_back)
        for match in self._refusers:
            self._directory.note_refusal(match)
