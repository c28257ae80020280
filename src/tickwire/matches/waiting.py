"""Those who wait at the entrance: for the rest of their party, or for the game to group them."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

import msgspec

from tickwire.errors import Refused, UsageError, refuse_false
from tickwire.matches.directory import Directory
from tickwire.matches.match import Match
from tickwire.matches.placement import Offer, Placement, seats_for
from tickwire.protocol import Cause, Reason
from tickwire.session import Login, NewMatch, QuickMatch, ServerSession, control
from tickwire.session.admission import refuse
from tickwire.session.control import SESSION
from tickwire.spelling import SpellChecked
from tickwire.transport.coroutines import AnyFuture

if TYPE_CHECKING:
    from tickwire.game import Game

GROUP_EVERY_S = 0.2
TELL_EVERY_S = 1.0
PARTY_S = 300.0
"""How long the first of a party waits for the last."""
SHARES = 16
"""Once half of `queued_clients` is in use, one address gets no more than this part of it."""
MAX_NOTE_LENGTH = 200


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


def _is_there(waiter: Waiter) -> bool:
    return all(login.peer.closing is None and login.peer.connection.reason is None for login in waiter.logins)


class Queue:
    """What `Game.on_queue` is given: all who asked for a quick match with the same `settings`."""

    def __init__(self, settings: dict[str, Any], waiters: dict[Waiter, None], directory: Directory) -> None:
        self.settings = settings
        self._waiters, self._directory = waiters, directory

    @property
    def waiting(self) -> list[Waiter]:
        """Those who have waited longest come first."""
        return list(filter(_is_there, self._waiters))

    @property
    def vacant(self) -> list[Match[Any]]:
        """The open public matches with these settings that have a free seat, the fullest first."""
        return [match for match in self._directory.vacancies(self.settings) if self._directory.can_take(match, 1)]

    def seat(
        self, waiters: Waiter | Iterable[Waiter], to: NewMatch | QuickMatch | Match[Any] | None = None
    ) -> Match[Any]:
        """Put them in one match, by default a new one, and return it. Its `on_login` still has its say on each.

        Raises `Refused` if there is no room, and then they all wait on.
        """
        group = [waiters] if isinstance(waiters, Waiter) else list(dict.fromkeys(waiters))
        if not group or not all(isinstance(each, Waiter) and each in self._waiters for each in group):
            raise UsageError(f"seat takes some of queue.waiting, and each only once, not {group!r:.200}")
        to = NewMatch() if to is None else to
        if isinstance(to, NewMatch | QuickMatch):
            to = dataclasses.replace(to, settings=self.settings | dict(to.settings))
        logins = [login for waiter in group for login in waiter.logins]
        match = self._directory.choose(to, seats_for(logins), 0, self._directory.origin_of(logins[0].peer))
        for waiter in group:
            del self._waiters[waiter]
        _go_on(logins)
        Placement(logins, iter([Offer(match, is_last=True, is_invited=True)]), self._directory)
        return match


def _go_on(logins: list[Login]) -> None:
    for login in logins:
        login.peer.deadline = login.peer.session.now + login.peer.session.limits.login_s


class _Party:
    """It may be of one. It is complete when all have come, and `on_enqueue` has answered for each."""

    def __init__(self, wish: control.Wish, now: float) -> None:
        self.wish, self.since = wish, now
        self.verdicts: dict[Login, AnyFuture] = {}


class WaitingList:
    def __init__(
        self,
        session: ServerSession,
        game: type[Game],
        is_grouped: bool,
        directory: Directory,
        place: Callable[[list[Login]], None],
    ) -> None:
        """`place` finds a match for a complete party, in a game that does not group its players itself."""
        self._session, self._game, self._is_grouped = session, game, is_grouped
        self._directory, self._place = directory, place
        self._parties: dict[Hashable, _Party] = {}
        self._queues: dict[bytes, tuple[dict[str, Any], dict[Waiter, None]]] = {}
        self._origins: dict[Login, Hashable] = {}
        """All who wait."""
        self._by_origin: Counter[Hashable] = Counter()
        self._told: dict[Login, tuple[control.Queued, float]] = {}
        self._due_at = -math.inf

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
        party = self._parties.get(wish.party or login) or _Party(wish, session.now)
        if (party.wish.size, party.wish.settings) != (wish.size, wish.settings):
            raise Refused("the others in that party asked for another party_size, or for other settings")
        if len(party.verdicts) == wish.size:
            raise Refused("that party is complete")
        if self._is_grouped:
            self._directory.check_allowance(origin)
        verdict = self._game.on_enqueue(login) if self._is_grouped else None
        party.verdicts[login] = session.platform.coroutines.future_of(verdict)
        self._parties[wish.party or login], self._origins[login] = party, origin
        self._by_origin[origin] += 1
        session.gate.waiting_room.leave(login.peer)
        login.peer.deadline = math.inf
        self._advance(wish.party or login, party)

    def refuse_all(self, reason: Reason) -> None:
        for login in self._origins:
            refuse(login, reason)

    def poll(self) -> None:
        if self._session.now < self._due_at or not self._origins:
            return
        self._due_at = self._session.now + GROUP_EVERY_S - 1e-6
        for key, party in list(self._parties.items()):
            self._advance(key, party)
        for settings, waiters in self._queues.values():
            self._group(settings, waiters)
        self._queues = {key: queue for key, queue in self._queues.items() if queue[1]}
        self._tell()

    def _advance(self, key: Hashable, party: _Party) -> None:
        for login, verdict in list(party.verdicts.items()):
            if (reason := self._why_out(login, verdict, party)) is not None:
                refuse(login, reason)
                party.verdicts.pop(login).cancel()
        is_complete = len(party.verdicts) == party.wish.size and all(each.done() for each in party.verdicts.values())
        if is_complete or not party.verdicts:
            del self._parties[key]
        if not is_complete:
            return
        logins, label = list(party.verdicts), self._session.platform.entropy(8).hex() if party.wish.party else None
        for login in logins:
            login.party = label
        if self._is_grouped:
            waiter = Waiter(logins, [each.result() for each in party.verdicts.values()], lambda: self._session.now)
            name = msgspec.msgpack.encode(party.wish.settings, order="sorted")
            self._queues.setdefault(name, (party.wish.settings, {}))[1][waiter] = None
        else:
            _go_on(logins)
            self._place(logins)

    def _why_out(self, login: Login, verdict: AnyFuture, party: _Party) -> Reason | None:
        waited_s = self._session.now - party.since
        if login.peer.closing is not None or login.peer.connection.reason is not None or verdict.cancelled():
            return login.peer.closing or login.peer.connection.reason or Reason("the login was cancelled", Cause.ERROR)
        if waited_s >= (PARTY_S if party.wish.party else self._session.limits.login_s):
            return Reason("the rest of the party did not come" if verdict.done() else "took too long", Cause.LIMIT)
        try:
            refuse_false(verdict.result() if verdict.done() else None, "on_enqueue")
        except Exception as error:
            return self._session.admission.refusal_for(error, "on_enqueue")
        return None

    def _group(self, settings: dict[str, Any], waiters: dict[Waiter, None]) -> None:
        for waiter in [waiter for waiter in waiters if not _is_there(waiter)]:
            del waiters[waiter]
            waiter.refuse("someone in the party has left")
        try:
            if waiters and self._game.on_queue(Queue(settings, waiters, self._directory)) is not None:
                raise UsageError("what on_queue returns or yields is not used; call queue.seat(waiters) for each group")
        except Refused:
            pass  # There was no room. They wait on.
        except Exception as error:
            self._session.guard.report(error, f"{self._game.__name__}.on_queue")

    def _tell(self) -> None:
        """And forget those who wait no longer."""
        news: dict[Login, control.Queued] = {}
        for party in self._parties.values():
            news |= dict.fromkeys(party.verdicts, control.Queued(0, 0, party.wish.size - len(party.verdicts), ""))
        for _, waiters in self._queues.values():
            for position, waiter in enumerate(waiters, 1):
                note = str(waiter.note)[:MAX_NOTE_LENGTH].encode(errors="replace").decode()
                news |= dict.fromkeys(waiter.logins, control.Queued(position, len(waiters), 0, note))
        self._origins = {login: self._origins[login] for login in news}
        self._by_origin = Counter(self._origins.values())
        self._told, now = {login: told for login, told in self._told.items() if login in news}, self._session.now
        for login, message in news.items():
            last, told_at = self._told.get(login, (None, -math.inf))
            if message != last and now >= told_at + TELL_EVERY_S and (message.position or message.missing):
                self._told[login] = message, now
                login.peer.send(SESSION.name, control.encode(message))
