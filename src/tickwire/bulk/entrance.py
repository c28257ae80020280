"""The bulk channel at the entrance of a `MatchServer`: one TCP port, and the timers of every match's links."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NamedTuple

from tickwire.bulk.acceptor import Acceptor
from tickwire.bulk.link import check_limits
from tickwire.bulk.scheduler import STALLED_S, SWEEP_S, LinkScheduler
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.slot import Slot
from tickwire.session import Peer, ServerHalf, ServerSession

MATCHES_PER_SWEEP = 16
"""An upload or a heartbeat on an idle socket wakes nobody, so matches take turns to have their sockets read."""


class _Links(NamedTuple):
    scheduler: LinkScheduler[Slot]
    serve: Callable[[], None]


class BulkEntrance(ServerHalf):
    """It is also the `Waker` of all the matches. One with a waker of its own would have a turn in every update."""

    def __init__(self, settings: BulkSettings, session: ServerSession) -> None:
        self._session = session
        self.acceptor: Acceptor[Slot] = Acceptor(settings, session.platform, session.drops)
        self._matches: OrderedDict[ServerSession, _Links] = OrderedDict()
        """The one that was swept longest ago comes first."""
        self._busy: dict[ServerSession, LinkScheduler[Slot]] = {}
        self._swept_at = -math.inf

    @property
    def ports(self) -> list[int]:
        return [listener.port for listener in self.acceptor.listeners.values()]

    def add(self, match: ServerSession, scheduler: LinkScheduler[Slot], serve: Callable[[], None]) -> None:
        self._matches[match] = _Links(scheduler, serve)

    def remove(self, match: ServerSession) -> None:
        self._matches.pop(match, None)
        self._busy.pop(match, None)

    def wake_when_due(self, match: ServerSession) -> None:
        if match in self._matches:
            self._busy[match] = self._matches[match].scheduler

    def filenos(self) -> list[int]:
        return []

    def next_due(self) -> float:
        due_at = self._session.now + STALLED_S if self.acceptor.strangers else math.inf
        return min([due_at, *(scheduler.next_due() for scheduler in self._busy.values())])

    def on_start(self) -> None:
        check_limits(self._session.limits)
        self.acceptor.start(self._session.gate.transports)
        self._session.wakers.append(self)

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        """A peer here has no link yet, or none any more."""

    def receive(self) -> None:
        now = self._session.now
        for slot, socket in self.acceptor.poll(now):
            match = slot.peer.session
            match.wake()
            slot.attach(socket)
            self._matches[match].scheduler.add(slot, now)
        if now - self._swept_at >= SWEEP_S:
            self._swept_at = now
            self._sweep(now)
        for match, scheduler in list(self._busy.items()):
            if scheduler.next_due() <= now:
                match.wake()
            elif scheduler.next_due() < math.inf:
                continue
            del self._busy[match]

    def _sweep(self, now: float) -> None:
        for _ in range(min(len(self._matches), MATCHES_PER_SWEEP)):
            match, links = next(iter(self._matches.items()))
            self._matches.move_to_end(match)
            if match.is_asleep:  # The others read theirs in every turn.
                match.now = now
                match.guard(links.serve)

    def on_close(self) -> None:
        self.acceptor.close()

    def stats(self) -> dict[str, Any]:
        return {"ports": self.ports, "pending_sockets": len(self.acceptor.strangers)}
