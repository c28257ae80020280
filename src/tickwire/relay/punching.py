"""Getting a first datagram through both routers.

A round has three steps. Both ends take them alike.

1. **Open.** Send towards the other's public address, with so few hops to live that it passes this home's routers and
   dies before the other's. If it arrived before the other had opened, a Linux router would remember it, and give the
   other's own datagram a new port. Nobody knows how many hops that is. So each end sends three times, each time
   further, and only once the other has done the time before. `Offer.opened_for` is the serial and then that count.
2. **Greet.** Once the other says that it has opened too, send to all its addresses. Local ones and IPv6 do not wait.
3. **Guess.** A router that picks a new port for each destination has opened one that nobody knows. So an end whose
   router does not keep ports opens 128, and the other tries 2,048 at random. They meet 98 times in 100.

An end can be told any address by its peer. So it sends little to each, and guesses only at one that the relay has seen.
"""

from __future__ import annotations

import math
import random
from typing import TYPE_CHECKING, NamedTuple

from tickwire.rate import RateLimit
from tickwire.relay.notes import MAX_PLACES, Hello, Offer
from tickwire.relay.wire import Place, Seen
from tickwire.transport.base import Port
from tickwire.transport.hosts import ip_of

if TYPE_CHECKING:
    from tickwire.relay.paths import Paths

OFFER_S = 0.15
LONGEST_OFFER_S = 2.0
UNHEARD_OFFERS = 20
"""Then the other is taken to want no direct path."""
OPENINGS = 3
FEWEST_HOPS = 2
"""It passes one router."""
GREET_S = 0.1
GREETINGS = 15
GUESS_AFTER_S = 0.5
GUESSES = 2048


class Round(NamedTuple):
    at_s: float
    """Since the pair came to need the relay."""
    hops: int
    guesses: bool


ROUNDS = (
    Round(0, 4, True),
    Round(7, 4, False),
    Round(14, 4, False),
    Round(54, 4, True),  # By now a router has forgotten a datagram that came too early.
    Round(94, 8, False),  # A carrier's router may be far,
    Round(134, 2, False),  # and a neighbour's near.
    Round(174, 4, False),
)
THEN_EVERY_S = 60.0
SKEW_S = 3.0
"""The two ends may begin to count this far apart."""
GUESSING_ROUNDS = 2
"""In five minutes, however often the other starts a round."""
ROUNDS_PER_S = 0.5


class Punching:
    def __init__(self, paths: Paths, now: float) -> None:
        self._paths, self._end = paths, paths.end
        self._rng = random.Random(self._end.entropy(16))
        self._serial = self._rng.randbytes(4)
        self._theirs: Offer | None = None
        self._openings = self._their_openings = 0
        """How many times each end has opened towards the other's present offer."""
        self._openers: list[Port] = []
        self._hops = FEWEST_HOPS
        self._offer_at, self._offers = math.inf if self._end.is_host else now, 0
        self._owes_answer = False
        self._rounds = RateLimit(ROUNDS_PER_S, 4, now)
        self._guessing_rounds = RateLimit(GUESSING_ROUNDS / 300, GUESSING_ROUNDS, now)
        self._relayed_since = now
        self._seen, self._their_mark = self._end.seen, paths.mark
        self._mapped = self._end.ports.mapped
        self._is_round_due = False
        self._greet_at = self._guess_at = self._retry_at = math.inf
        self._greetings = 0.0
        self._guesses: list[int] = []

    @property
    def _is_confirmed(self) -> bool:
        return self._their_openings >= OPENINGS

    def start_again(self, now: float) -> None:
        """Something has changed on the way, so the other must open again too."""
        self._serial, self._is_round_due = self._rng.randbytes(4), True
        self._openings = self._their_openings = 0
        self._offer_at, self._offers, self._retry_at = now if self._theirs else self._offer_at, 0, math.inf
        self._greet_at = self._guess_at = math.inf

    def on_offer(self, offer: Offer, now: float) -> None:
        if self._theirs is None or (offer.serial and offer.serial != self._theirs.serial):
            self._theirs, self._is_round_due = offer, True
            self._offer_at, self._offers, self._openings, self._their_openings = now, 0, 0, 0
            self._greet_at = self._guess_at = math.inf
        if offer.opened_for[:-1] == self._serial:
            self._their_openings = max(self._their_openings, offer.opened_for[-1])
        self._owes_answer |= offer.wants_answer

    def poll(self, now: float) -> None:
        if (self._seen, self._their_mark) != (self._end.seen, self._paths.mark) or now >= self._retry_at:
            self._relayed_since = self._relayed_since if now >= self._retry_at else now
            self._seen, self._their_mark = self._end.seen, self._paths.mark
            self.start_again(now)
        if self._mapped != (mapped := self._end.ports.mapped):
            self._mapped = mapped
            if mapped is not None and not self._paths.is_direct:
                self.start_again(now)
        theirs = self._theirs
        if theirs is not None and theirs.serial and self._is_round_due and self._rounds.allow(now):
            self._begin_round(theirs, now)
        if theirs is not None and not self._is_round_due:
            while self._openings < min(self._their_openings + 1, OPENINGS):
                self._open(theirs)
        if self._owes_answer or (now >= self._offer_at and not self._is_confirmed):
            self._offer(now)
        if theirs is not None and now >= self._greet_at:
            self._greet(theirs, now)
        if self._paths.is_direct:
            self._relayed_since, self._retry_at, self._guess_at, self._guesses = now, math.inf, math.inf, []
        elif theirs is not None and theirs.seen is not None and now >= self._guess_at:
            self._guess(theirs.seen, now)

    def _offer(self, now: float) -> None:
        offer = Offer(b"", b"", wants_answer=True)
        if self._theirs is not None:
            places = self._end.places(now)[:MAX_PLACES]
            opened_for = self._theirs.serial + bytes([self._openings])
            offer = Offer(self._serial, opened_for, not self._is_confirmed, places, self._seen, self._end.keeps_ports)
        self._paths.tell_relayed(offer, now)
        self._owes_answer, self._offers = False, self._offers + 1
        has_given_up = self._theirs is None and self._offers >= UNHEARD_OFFERS
        self._offer_at = math.inf if has_given_up else now + min(OFFER_S * max(self._offers - 5, 1), LONGEST_OFFER_S)

    def _begin_round(self, theirs: Offer, now: float) -> None:
        self._is_round_due, self._openers = False, []
        self._greet_at, self._greetings, self._guess_at, self._guesses = now, 0, math.inf, []
        begun = sum(each.at_s <= now - self._relayed_since + SKEW_S for each in ROUNDS)
        _, self._hops, guesses = ROUNDS[begun - 1]
        self._retry_at = self._relayed_since + ROUNDS[begun].at_s if begun < len(ROUNDS) else now + THEN_EVERY_S
        if theirs.seen is None or not self._is_sendable(theirs.seen.place):
            return
        end, place = self._end, theirs.seen.place
        ports = [end.ports.main(place[0])] * 2
        may_guess = guesses and not self._paths.is_direct and ":" not in place[0]
        may_guess &= theirs.seen.mark == self._their_mark
        if may_guess and self._seen is not None and not end.keeps_ports:
            ports += end.ports.spares(now)
        self._openers = list(filter(None, ports))
        if may_guess and not theirs.keeps_ports and self._guessing_rounds.allow(now):
            self._guesses = self._rng.sample(range(1024, 65_536), GUESSES)

    def _open(self, theirs: Offer) -> None:
        """The other's router may be as near as the relay is."""
        most = min(self._hops, self._end.link.hops or self._hops)
        hops = (FEWEST_HOPS, max(most - 1, FEWEST_HOPS), most)[self._openings]
        self._openings, self._owes_answer, self._offers = self._openings + 1, True, 0
        hello = self._paths.seal(Hello())
        # The other cannot open towards spare ports, so half hold back in case the last step reaches its router.
        count = len(self._openers) // 2 + 1 if self._openings == OPENINGS else None
        if theirs.seen is not None:
            for port in self._openers[:count]:
                port.send_short(hello, theirs.seen.place, hops)

    def _is_sendable(self, place: Place) -> bool:
        ip = ip_of(place[0])
        if ip is None or ip.is_multicast or ip.is_unspecified or ip.is_link_local or str(ip) != place[0]:
            return False
        return ip.is_loopback == self._end.ports.is_loopback

    def _greet(self, theirs: Offer, now: float) -> None:
        public = None if theirs.seen is None else theirs.seen.place
        places = [place for place in theirs.places if place != public]
        if self._is_confirmed and public is not None:
            places.append(public)
            self._guess_at = min(self._guess_at, now + GUESS_AFTER_S) if self._guesses else math.inf
        for place in filter(self._is_sendable, places):
            if not self._paths.leads_to(place) and (port := self._end.ports.main(place[0])) is not None:
                port.send([self._paths.seal(Hello())], place, now)
        # While the other has yet to open, greetings are slow, and more are to come.
        self._greetings += 1 if self._is_confirmed else 0.2
        self._greet_at = now + GREET_S if self._greetings < GREETINGS else math.inf

    def _guess(self, seen: Seen, now: float) -> None:
        port, hello = self._end.ports.main(seen.place[0]), self._paths.seal(Hello())
        while port is not None and self._guesses and self._end.ports.guesses.allow(now):
            port.send([hello], (seen.place[0], self._guesses.pop()), now)
        if not self._guesses:
            self._guess_at = math.inf
