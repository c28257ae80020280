"""What uploads cost of a client's work budget, and how a host stays within it.

The server drops what a client cannot pay for. That would be the same last bodies in every tick, and the beats. So a
host that has too many moving bodies sends each of them less often instead. Those that have waited longest go first.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sized

from tickwire.authority.wire import ENTRIES_PER_UPLOAD, MAX_CONTACTS
from tickwire.limits import Limits
from tickwire.physics.follower import Follower
from tickwire.session import RateLimit
from tickwire.session.account import SAVINGS_S
from tickwire.session.rate import messages_per_s

STATE_VALUES = 20
"""The price of one body's state. Each of its contacts is one more."""
SHARE_OF_VALUES, SHARE_OF_MESSAGES = 0.5, 0.25
"""The rest is for inputs and calls, and for uploads that the network has bunched up."""
HEAD_START_S = 0.25
"""For a body that somebody drives, which followers cannot foresee as they can a falling crate."""


def price(contacts: Sized) -> int:
    return STATE_VALUES + min(len(contacts), MAX_CONTACTS)


def allowance_per_s(limits: Limits, tick_s: float) -> float:
    """The values that a host may spend on uploads."""
    entries_per_s = messages_per_s(limits, 1 / tick_s) * SHARE_OF_MESSAGES * ENTRIES_PER_UPLOAD
    return min(limits.values_per_s * SHARE_OF_VALUES, entries_per_s * STATE_VALUES)


def longest_wait_s(bodies: int, limits: Limits, tick_s: float) -> float:
    """For its turn, if a host has so many that move."""
    return bodies * (STATE_VALUES + MAX_CONTACTS) / allowance_per_s(limits, tick_s)


class Pacer:
    """On a host."""

    def __init__(self, limits: Limits, tick_s: float, now: float) -> None:
        per_s = allowance_per_s(limits, tick_s)
        self._allowance = RateLimit(per_s, max(per_s * SAVINGS_S, STATE_VALUES + MAX_CONTACTS), now)
        self._due_at: dict[Follower, float] = {}
        self._turns: dict[Follower, int] = {}
        """When each was last sent. Among those that became due together, the same ones must not always be first."""
        self._count = itertools.count(1)

    def __contains__(self, follower: Follower) -> bool:
        return follower in self._due_at

    def add(self, follower: Follower, now: float) -> None:
        self._due_at.setdefault(follower, now - HEAD_START_S * (follower.actor.driver is not None))

    def poll(self, contacts: Mapping[Follower, Sized], now: float) -> Iterator[Follower]:
        """The bodies to upload now. `contacts` has an item for each that is still hosted."""
        if len(self._turns) > 2 * len(contacts):
            self._turns = {follower: turn for follower, turn in self._turns.items() if follower in contacts}
        for follower in sorted(self._due_at, key=lambda each: (self._due_at[each], self._turns.get(each, 0))):
            if follower in contacts:
                if not self._allowance.allow(now, price(contacts[follower])):
                    return
                self._turns[follower] = next(self._count)
                yield follower
            del self._due_at[follower]
