"""The matches of a server: making them within the limits, and finding them without a search."""

from __future__ import annotations

import copy
import hmac
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from tickwire import codes
from tickwire.errors import ConfigError, Refused, UsageError
from tickwire.matches.half import MatchHalf, MatchService
from tickwire.matches.match import Match
from tickwire.protocol import Cause, Reason
from tickwire.rate import Rations
from tickwire.session import Endpoint, Login, NewMatch, Peer, QuickMatch
from tickwire.session.absentees import digest_of_identity
from tickwire.session.promises import Guest
from tickwire.session.reception import has_settings
from tickwire.transport.hosts import origin_of

FORMER_CODES = 8
"""A match answers to the first code of a series of rematches, and to so many of the latest."""
SOURCES = 16
"""Of the matches that its players have come through, it remembers so many of the first, and of the last."""
WORD_DIGITS = 16
"""A party's label starts with so many of its word's digest."""
Launch = Callable[[str, str, dict[str, Any], bool], Match[Any]]
"""Starts a game with a code, a map and settings, and says whether it is private."""
NO_SUCH_MATCH = Reason("no match has that code; it may have ended", Cause.NO_MATCH)
_TOO_MANY_CODES = Reason("too many wrong codes were tried from this address; wait a minute", Cause.LIMIT)
_TOO_MANY_MATCHES = Reason("too many matches were started from this address; wait a minute", Cause.LIMIT)
_FULL = Reason("the server has no room for another match", Cause.FULL)


@dataclass
class _Entry:
    origin: Hashable
    """Whose allowance it counts against."""
    keys: set[bytes] = field(default_factory=set)
    """The digests of the identities, tickets and parties' words that lead to it."""
    half: MatchHalf = field(kw_only=True)
    refusals: int = 0
    """How many logins in a row it has refused that another match then took."""


def _asked_for(login: Login) -> list[Any]:
    return [login.wish.is_private, dict(login.wish.settings)]


class Directory:
    def __init__(
        self, endpoint: Endpoint, launch: Launch, map: str, settings: Mapping[str, Any], code_prefix: str
    ) -> None:
        self._endpoint, self._launch, self._map, self._prefix = endpoint, launch, map, code_prefix
        self._settings = NewMatch(settings=settings).settings
        self.matches: dict[str, Match[Any]] = {}
        """By code, oldest first."""
        self.started = 0
        self._by_former_code: dict[str, Match[Any]] = {}
        self._entries: dict[Match[Any], _Entry] = {}
        self.unfilled: dict[Match[Any], None] = {}
        """Open and public, with a seat that nobody sits in."""
        self._by_key: dict[bytes, dict[Match[Any], None]] = {}
        self._keys_by_holder: WeakKeyDictionary[Login | Guest, set[bytes]] = WeakKeyDictionary()
        """So that each identity is hashed once."""
        self._by_origin: Counter[Hashable] = Counter()
        self._new_matches = Rations(endpoint.limits.new_matches_per_min)
        self._wrong_codes = Rations(endpoint.limits.wrong_codes_per_min)

    @property
    def now(self) -> float:
        return self._endpoint.now

    @staticmethod
    def origin_of(peer: Peer) -> Hashable:
        return origin_of(peer.connection.path.address)

    # Making.

    def check_allowance(self, origin: Hashable) -> None:
        """Raise `Refused` if that address may not have another match started."""
        has_its_share = self._by_origin[origin] >= self._endpoint.limits.matches_per_address
        if has_its_share or not self._new_matches.has_left(origin, self.now):
            raise Refused(_TOO_MANY_MATCHES)

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        """For a client's. A game that compares one with a number should not meet a str."""
        for name in settings.keys() & self._settings.keys():
            given, usual = type(settings[name]), type(self._settings[name])
            if given is not usual and (given, usual) != (int, float) and self._settings[name] is not None:
                raise Refused(f"the setting {name} takes a value like {self._settings[name]!r:.80}")

    def with_defaults(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """So that to ask for a default is the same as not to ask."""
        return {**self._settings, **settings}

    def create(self, wish: NewMatch, origin: Hashable) -> Match[Any]:
        """Raises `Refused` if the server is full, and whatever the game's `on_start` raises."""
        if self._endpoint.entrance.closed:
            raise UsageError("the server is closed")
        if len(self.matches) >= self._endpoint.limits.matches:
            raise Refused(_FULL)
        self._new_matches.spend(origin, self.now)
        prefix = (self._endpoint.code or "") + self._prefix
        while self.find(code := prefix + codes.code_from(self._endpoint.platform.entropy(16))) is not None:
            pass
        settings = self.with_defaults(wish.settings)
        match = self._launch(code, self._map if wish.map is None else wish.map, settings, bool(wish.private))
        half = match.session.service(MatchService)
        half.zone, half.first_settings = None if wish.map == self._map else wish.map, copy.deepcopy(settings)
        self.add(match, origin)
        return match

    def add(self, match: Match[Any], origin: Hashable = None) -> None:
        if match.closed:
            raise Refused("the match ended as it began")
        match.session.start_clock()
        self._endpoint.matches.add(match.session)
        entry = self._entries[match] = _Entry(origin, half=match.session.service(MatchService))
        self.matches[match.session.code] = match
        self._by_former_code |= dict.fromkeys(entry.half.former_codes, match)
        self._by_origin[origin] += 1
        self.started += 1
        self.note_seats(match)

    def remove(self, match: Match[Any]) -> None:
        if match in self._entries:
            self._index(match, set())
            self.unfilled.pop(match, None)
            del self.matches[match.session.code]
            self._forget_former_codes(match)
            origin = self._entries.pop(match).origin
            self._by_origin[origin] -= 1
            if not self._by_origin[origin]:
                del self._by_origin[origin]

    def founder_of(self, match: Match[Any]) -> Hashable:
        """The address against whose allowance it counts, as do the matches that it makes."""
        return self._entries[match].origin if match in self._entries else None

    def note_move(self, source: Match[Any], target: Match[Any]) -> None:
        half, earlier = self._entries[target].half, source.session.service(MatchService)
        codes = list(dict.fromkeys([*earlier.former_codes[:1], *earlier.sources, *half.sources, source.session.code]))
        half.sources = codes[:SOURCES] + codes[SOURCES:][-SOURCES:]
        for match in source, target:
            match.session.wake()
            self.note_seats(match)
        keys = self._entries[target].keys
        half.hosts = {key: wish for key, wish in (half.hosts | earlier.hosts).items() if key in keys}

    def note_host(self, match: Match[Any], login: Login) -> None:
        """They asked for it as a `NewMatch`, which is what their program will ask for again after a crash."""
        if match in self._entries:
            self._entries[match].half.hosts |= dict.fromkeys(self._keys_of(login), _asked_for(login))

    def new_party(self, word: str) -> str:
        """A label that no other party has, and by which the word finds their match."""
        return self._digest_of_word(word) + self._endpoint.platform.entropy(8).hex()

    def _digest_of_word(self, word: str) -> str:
        return hmac.digest(self._endpoint.salt, b"party " + word.encode(), "sha256").hex()[:WORD_DIGITS]

    def hand_down_codes(self, source: Match[Any], heir: Match[Any]) -> None:
        first, *later = *self._entries[source].half.former_codes, source.session.code
        self._forget_former_codes(source)
        kept = self._entries[heir].half.former_codes = [first, *later[-FORMER_CODES:]]
        self._by_former_code |= dict.fromkeys(kept, heir)

    def _forget_former_codes(self, match: Match[Any]) -> None:
        half = self._entries[match].half
        for code in half.former_codes:
            self._by_former_code.pop(code, None)
        half.former_codes = []

    # Keeping track.

    def note_door(self, match: Match[Any]) -> None:
        """Whether it is open, private or full may have changed."""
        if match not in self._entries or match.closed:
            return
        self._entries[match].refusals = 0
        if match.open and not match.private and len(match.session.seats) < match.session.blueprint.max_players:
            self.unfilled[match] = None
        else:
            self.unfilled.pop(match, None)

    def note_seats(self, match: Match[Any]) -> None:
        """Who holds them, or is expected, has changed."""
        if match not in self._entries or match.closed:
            return
        self.note_door(match)
        seating = match.session.seating
        holders: list[Login | Guest] = [*(seat.login for seat in seating.seats.values()), *seating.promises.guests]
        for holder in holders:
            if holder not in self._keys_by_holder:
                self._keys_by_holder[holder] = self._keys_of(holder)
        keys = set[bytes]().union(*(self._keys_by_holder[holder] for holder in holders))
        for absentee in seating.absentees.by_id.values():
            keys |= {absentee.ticket} if absentee.identity is None else {absentee.ticket, absentee.identity.digest}
        labels = *self._entries[match].half.parties.values(), *(guest.party for guest in seating.promises.guests)
        self._index(match, keys | {label[:WORD_DIGITS].encode() for label in labels if label})

    def _keys_of(self, holder: Login | Guest) -> set[bytes]:
        if isinstance(holder, Login):
            return self._digests((holder.claimed, holder.identity))
        return {holder.ticket, *self._digests(() if holder.is_spectator else holder.identities)}

    def _digests(self, identities: Iterable[Any]) -> set[bytes]:
        digests = (digest_of_identity(each, self._endpoint.salt) for each in identities if each is not None)
        return set(filter(None, digests))

    def _index(self, match: Match[Any], keys: set[bytes]) -> None:
        entry = self._entries[match]
        for key in entry.keys - keys:
            del self._by_key[key][match]
            if not self._by_key[key]:
                del self._by_key[key]
        for key in keys - entry.keys:
            self._by_key.setdefault(key, {})[match] = None
        entry.keys = keys

    def note_refusal(self, match: Match[Any]) -> None:
        if match in self._entries:
            self._entries[match].refusals += 1

    # Finding.

    def find(self, typed: str) -> Match[Any] | None:
        # One that began before the relay answered lacks the server's code, which its guests put in front.
        whole = codes.tidied(typed)
        forms = whole, whole.removeprefix(self._endpoint.code or "")
        return next(filter(None, (self._by_former_code.get(code) or self.matches.get(code) for code in forms)), None)

    def look_up(self, typed: str, origin: Hashable) -> Match[Any]:
        """For a stranger, who may be guessing. Raises `Refused`."""
        if not self._wrong_codes.has_left(origin, self.now):
            raise Refused(_TOO_MANY_CODES)
        if (match := self.find(typed)) is None:
            self._wrong_codes.spend(origin, self.now)
            raise Refused(NO_SUCH_MATCH)
        return match

    def expecting(self, ticket_digest: bytes) -> list[Match[Any]]:
        """A match that has just lost them to another may have been saved with them, so that other comes first."""
        return sorted(self._by_key.get(ticket_digest, ()), key=lambda match: not match.session.seating.promises.guests)

    def homes_of(self, identity: Any, moved_from: str | None = None) -> list[Match[Any]]:
        """The matches in which someone with this identity has a seat, or those of them that a code has led to."""
        found = (match for key in self._digests([identity]) for match in self._by_key.get(key, ()))
        return [match for match in found if moved_from is None or moved_from in self._entries[match].half.sources]

    def homes_of_party(self, word: str) -> list[Match[Any]]:
        return list(self._by_key.get(self._digest_of_word(word).encode(), ()))

    def hosted_by(self, login: Login) -> list[Match[Any]]:
        """The matches that this identity asked for as this login does, and has not left."""
        keys, found = self._digests([login.identity]), []
        for match in self.homes_of(login.identity):
            hosts, seats = self._entries[match].half.hosts, match.session.seats.values()
            # A goodbye frees its seat only with the next tick.
            ends = (seat.peer.connection.reason for seat in seats if not keys.isdisjoint(self._keys_of(seat.login)))
            has_left = any(end is not None and end.cause is Cause.CLOSED for end in ends)
            if not has_left and any(hosts.get(key) == _asked_for(login) for key in keys):
                found.append(match)
        return found

    def public(self, settings: Mapping[str, Any]) -> list[Match[Any]]:
        return [m for m in self.matches.values() if not m.private and has_settings(m.settings, dict(settings))]

    def vacancies(self, settings: Mapping[str, Any], map: str | None = None) -> list[Match[Any]]:
        """The open public matches that may have room, the fullest first and those that refuse everyone last.

        What the server has set holds unless it is asked for otherwise, so nobody lands in a stranger's variant.
        """
        wanted, zone = self.with_defaults(settings), None if map == self._map else map
        halves = ((match, self._entries[match].half) for match in self.unfilled)
        found = [
            m for m, half in halves if half.zone == zone and has_settings({**half.first_settings, **m.settings}, wanted)
        ]
        return sorted(found, key=lambda match: (self._entries[match].refusals, -match.session.seating.taken))

    @staticmethod
    def can_take(match: Match[Any], players: int, spectators: int = 0) -> bool:
        """For one of the `vacancies`. One that has just been left is about to end, and its game is over."""
        has_room = match.free_seats >= players and match.session.seating.free_for_spectators >= spectators
        half = match.session.service(MatchService)
        return has_room and match.open and not (match.closed or half.is_over or half.is_gathering)

    def choose(
        self, to: object, players: int, spectators: int, origin: Hashable, unless: Match[Any] | None = None
    ) -> Match[Any]:
        """The match that the game's own code means, with room for so many. Raises `Refused` if there is none."""
        if players > self._endpoint.blueprint.max_players:
            raise Refused(f"{players} players do not fit in a match of {self._endpoint.blueprint.max_players}")
        if isinstance(to, QuickMatch):
            fits = (m for m in self.vacancies(to.settings, to.map) if self.can_take(m, players, spectators))
            to = next((m for m in fits if m is not unless), None) or NewMatch(
                private=False, settings=to.settings, map=to.map
            )
        match = self.create(to, origin) if isinstance(to, NewMatch) else self.find(to) if isinstance(to, str) else to
        if not isinstance(match, Match | None):
            hint = f"; write {to.__name__}()" if isinstance(to, type) else ""
            raise ConfigError(f"to= takes a NewMatch, a QuickMatch, a match or a code, not {to!r:.80}{hint}")
        if match is None:
            raise Refused(Reason(f"{NO_SUCH_MATCH}. For a map, write tickwire.QuickMatch(map=...)", Cause.NO_MATCH))
        if match not in self._entries or self._entries[match].half.is_spent:
            raise Refused(Reason("that match has ended", Cause.NO_MATCH))
        if match is unless:
            raise Refused("they are in that match already")
        if match.free_seats < players or match.session.seating.free_for_spectators < spectators:
            raise Refused(Reason("the match has no room for them all", Cause.FULL))
        return match
