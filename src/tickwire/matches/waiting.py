"""Those who wait at the entrance. Each is checked, then waits for the rest of their party, and then in a queue."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from tickwire.errors import Refused, UsageError, refuse_false
from tickwire.matches.directory import Directory
from tickwire.matches.followers import REPLACED
from tickwire.matches.queue import Queue, Waiter, are_there, go_on, has_left
from tickwire.protocol import Cause, Reason
from tickwire.session import Login, ServerSession, control
from tickwire.session.absentees import digest_of_identity
from tickwire.session.admission import refusal_of, refuse
from tickwire.session.control import SESSION
from tickwire.session.probe import LAST_WORDS_S, SILENCE_S, ping
from tickwire.transport.coroutines import AnyFuture
from tickwire.world.read_only import read_only

if TYPE_CHECKING:
    from tickwire.game import Game

GROUP_EVERY_S = 0.2
TELL_EVERY_S = 1.0
PARTY_S = 300.0
"""How long the first of a party waits for the last."""
SHARES = 16
"""Once half of `queued_clients` is in use, one address gets no more than this part of it."""
MAX_NOTE_LENGTH = 200
_COMPLETE = Reason("that party is complete", Cause.REFUSED)


@dataclass
class _Check:
    verdict: AnyFuture
    """Of `on_enqueue`."""
    identity: Any
    """The last for which a seat was looked for."""
    since: float
    double: Login | None = None
    """A login with the same identity that came before, and may be this player's old self."""


@dataclass
class _Party:
    wish: control.Wish
    since: float
    members: dict[Login, Any] = field(default_factory=dict)
    """With what `on_enqueue` returned."""
    asked_at: dict[Login, int] = field(default_factory=dict)
    """The first sequence that each was sent after the last member came. A program that crashed before cannot ack it."""

    def present(self) -> list[Login]:
        """One who has gone quiet keeps their place only until the party is complete without them."""
        return [login for login in self.members if are_there([login])]

    def have_answered(self, logins: list[Login], now: float) -> bool:
        """Until they have, the last to come may be the restart of one of them."""
        silent = [each for each in logins if each.peer.connection.recovery.largest_acked < self.asked_at.get(each, -1)]
        for login in silent:
            ping(login.peer, now)
        return not silent


class WaitingList:
    def __init__(
        self,
        session: ServerSession,
        game: type[Game],
        is_grouped: bool,
        directory: Directory,
        place: Callable[[list[Login]], None],
        go_home: Callable[[Login, Callable[[], None]], None],
    ) -> None:
        """`place` finds a match for a complete party, in a game that does not group its players itself."""
        self._session, self._game, self._is_grouped = session, game, is_grouped
        self._directory, self._place, self._go_home = directory, place, go_home
        self._checks: dict[Login, _Check] = {}
        self._parties: dict[Hashable, _Party] = {}
        self._queues: dict[bytes, tuple[dict[str, Any], dict[Waiter, None]]] = {}
        self._origins: dict[Login, Hashable] = {}
        """All who wait, and until the next poll those who did."""
        self._by_origin: Counter[Hashable] = Counter()
        self._by_identity: dict[bytes, Login] = {}
        """The last of each to pass its check."""
        self._told: dict[Login, tuple[control.Queued, float]] = {}
        self._due_at = -math.inf
        self._refusal: Reason | None = None
        """Set once nobody may wait any more."""

    def __len__(self) -> int:
        return len(self._origins)

    def enter(self, login: Login) -> None:
        """Raises `Refused`."""
        session, wish, origin = self._session, login.wish, self._directory.origin_of(login.peer)
        most = session.limits.queued_clients
        if len(self) >= most or (2 * len(self) >= most and self._by_origin[origin] >= max(most // SHARES, 1)):
            raise Refused(Reason("too many players are waiting for a match", Cause.FULL))
        if wish.size + wish.children > session.blueprint.max_players:
            raise Refused(f"a party of {wish.size + wish.children} does not fit in a match")
        if self._is_grouped:
            self._directory.check_allowance(origin)
        identity = login.identity
        verdict = session.platform.coroutines.future_of(self._game.on_enqueue(login) if self._is_grouped else None)
        session.gate.waiting_room.leave(login.peer)
        self._by_origin[origin] += 1
        self._begin_check(login, _Check(verdict, identity, session.now))

    def _begin_check(self, login: Login, check: _Check) -> None:
        self._checks[login], self._origins[login] = check, self._directory.origin_of(login.peer)
        self._check(login, check)

    def refuse_all(self, reason: Reason) -> None:
        self._refusal = reason
        for login in self._origins:
            if login.peer.session is self._session:
                refuse(login, reason)

    def poll(self) -> None:
        if self._session.now < self._due_at or not self._origins:
            return
        self._due_at = self._session.now + GROUP_EVERY_S - 1e-6
        for login, check in list(self._checks.items()):
            self._check(login, check)
        for key, party in list(self._parties.items()):
            self._gather(key, party)
        for settings, waiters in list(self._queues.values()):
            self._group(settings, waiters)
        self._queues = {key: queue for key, queue in self._queues.items() if queue[1]}
        self._tell()

    def _check(self, login: Login, check: _Check) -> None:
        try:
            if has_left(login) or check.verdict.cancelled():
                raise Refused("the login was cancelled")
            if not check.verdict.done():
                return
            refuse_false(check.verdict.result(), "on_enqueue")
            is_double_placed = check.double is not None and check.double.peer.session is not self._session
            if login.identity != check.identity or is_double_placed:
                del self._checks[login]
                check.identity, check.double = login.identity, None
                self._go_home(login, lambda: self._begin_check(login, check))
            elif self._has_no_double(login, check):
                self._join_party(login, check.verdict.result())
                del self._checks[login]
        except Exception as error:
            self._checks.pop(login, None)
            check.verdict.cancel()
            refuse(login, self._session.admission.refusal_for(error, "on_enqueue"))

    def _digest_of(self, login: Login) -> bytes | None:
        return None if login.identity is None else digest_of_identity(login.identity, self._session.endpoint.salt)

    def _has_no_double(self, login: Login, check: _Check) -> bool:
        """A player who has restarted must not be grouped with their old self. False until that is ruled out."""
        digest = self._digest_of(login)
        if digest is None:
            return True
        former = self._by_identity.get(digest)
        if former is not None and not has_left(former) and former.peer.session is self._session:
            heard_at = former.peer.connection.heard_at
            if login.is_vouched_for or self._session.now - heard_at >= SILENCE_S:
                former.peer.close(REPLACED)
            elif heard_at <= check.since + LAST_WORDS_S:
                check.double = former
                return False
        self._by_identity[digest] = login
        return True

    def _join_party(self, login: Login, data: Any) -> None:
        wish, key = login.wish, login.wish.party or login
        party = self._parties.get(key) or _Party(wish, self._session.now)
        party.members = {each: data for each, data in party.members.items() if not has_left(each)}
        in_full = self._directory.with_defaults
        if (party.wish.size, in_full(party.wish.settings)) != (wish.size, in_full(wish.settings)):
            raise Refused("the others in that party asked for another party_size, or for other settings")
        party.asked_at = {each: each.peer.connection.recovery.next_sequence() for each in party.members}
        self._parties[key], party.members[login], login.peer.deadline = party, data, math.inf
        self._gather(key, party)

    def _gather(self, key: Hashable, party: _Party) -> None:
        if self._session.now - party.since >= PARTY_S:
            for login in party.members:
                refuse(login, Reason("the rest of the party did not come", Cause.LIMIT))
        party.members = {login: data for login, data in party.members.items() if not has_left(login)}
        logins, now = party.present()[: party.wish.size], self._session.now
        is_complete = len(logins) == party.wish.size and party.have_answered(logins, now)
        if is_complete or not party.members:
            del self._parties[key]
        if not is_complete:
            return
        label = self._directory.new_party(party.wish.party) if party.wish.party else None
        for login in party.members:
            if login in logins:
                login.party = label
            else:
                refuse(login, _COMPLETE)
        if self._is_grouped:
            waiter = Waiter(logins, [party.members[login] for login in logins], lambda: self._session.now)
            self._queue_of(party.wish.settings)[waiter] = None
        else:
            go_on(logins)
            self._place(logins)

    def _queue_of(self, settings: dict[str, Any]) -> dict[Waiter, None]:
        settings = self._directory.with_defaults(settings)
        name = msgspec.msgpack.encode(settings, order="deterministic")
        return self._queues.setdefault(name, (read_only(settings), {}))[1]

    def _put_back(self, group: list[Waiter]) -> None:
        """In their old places. The next poll drops those who were refused or have left."""
        for login in (login for waiter in group for login in waiter.logins):
            self._origins[login] = self._directory.origin_of(login.peer)
            if (digest := self._digest_of(login)) is not None:
                self._by_identity.setdefault(digest, login)
            if self._refusal is not None:
                refuse(login, self._refusal)
        queue = self._queue_of(group[0].logins[0].wish.settings)
        everyone = sorted([*group, *queue], key=lambda waiter: -waiter.waited_s)
        queue.clear()
        queue.update(dict.fromkeys(everyone))

    def _group(self, settings: dict[str, Any], waiters: dict[Waiter, None]) -> None:
        for waiter in [waiter for waiter in waiters if any(map(has_left, waiter.logins))]:
            del waiters[waiter]
            self._wait_for_the_rest(waiter)
        queue = Queue(settings, waiters, self._directory, self._put_back)
        first_logins = [waiter.logins[0] for waiter in waiters]
        try:
            if waiters and self._session.guard.timed(self._game.on_queue, queue) is not None:
                raise UsageError("what on_queue returns or yields is not used; call queue.seat(waiters) for each group")
        except Refused as refusal:
            # If there was no room they wait on, and if their match would not start they have been told.
            if refusal_of(refusal).cause is Cause.REFUSED and not any(map(has_left, first_logins)):
                advice = "raised Refused, which reaches nobody; call waiter.refuse(why), or raise it in on_enqueue"
                self._session.guard.complain(UsageError(f"{self._game.__name__}.on_queue {advice}"))
        except Exception as error:
            self._session.guard.report(error, f"{self._game.__name__}.on_queue")

    def _wait_for_the_rest(self, waiter: Waiter) -> None:
        """One of its party has left, and may come back."""
        for login, data in zip(waiter.logins, waiter.party_data, strict=True):
            try:
                if not has_left(login):
                    self._join_party(login, data)
            except Refused as refusal:
                refuse(login, Reason(str(refusal), Cause.REFUSED))

    def _tell(self) -> None:
        """And forget those who wait no longer."""
        news: dict[Login, control.Queued] = {}
        for party in self._parties.values():
            missing = max(party.wish.size - len(party.present()), 0)
            news |= dict.fromkeys(party.members, control.Queued(0, 0, missing, ""))
        for _, waiters in self._queues.values():
            for position, waiter in enumerate(waiters, 1):
                note = str(waiter.note)[:MAX_NOTE_LENGTH].encode(errors="replace").decode()
                news |= dict.fromkeys(waiter.logins, control.Queued(position, len(waiters), 0, note))
        self._origins = {login: self._origins[login] for login in (*self._checks, *news)}
        self._by_origin = Counter(self._origins.values())
        self._by_identity = {digest: login for digest, login in self._by_identity.items() if login in news}
        self._told, now = {login: told for login, told in self._told.items() if login in news}, self._session.now
        for login, message in news.items():
            last, told_at = self._told.get(login, (None, -math.inf))
            if message != last and now >= told_at + TELL_EVERY_S and (message.position or message.missing):
                self._told[login] = message, now
                login.peer.send(SESSION.name, control.encode(message))
