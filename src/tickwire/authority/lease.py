"""One client's right to simulate one body."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from tickwire.physics import RigidBody
from tickwire.physics.server import ServerTwin
from tickwire.physics.state import Push
from tickwire.session import Peer


class OrderedPush(NamedTuple):
    number: int
    push: Push
    time_s: float


class Lease:
    """Times are the server's `time_s`."""

    def __init__(self, twin: ServerTwin, peer: Peer, now: float) -> None:
        self.twin, self.actor, self.peer = twin, twin.actor, peer
        self.betters: list[RigidBody] = []
        """Other hosts' vehicles that it could reach before the next plan, and that it gives way to."""
        self._begin_epoch(now)

    def _begin_epoch(self, now: float) -> None:
        self.epoch = self.actor.epoch
        self.served_at = now
        """The moment of its last good upload; or when it began, or was last seen to need none."""
        self.is_new = True
        self.judged_tick = 0
        """Of the last upload that was checked for collisions."""
        self.colliding_since: int | None = None
        """The tick of the first upload that put it inside one of its betters, if every one since has too."""
        self.pushes: deque[OrderedPush] = deque()
        """Those that no upload has included yet."""
        self.last_push = self.sent_push = 0

    def take_edits(self, tick: int, now: float) -> None:
        """If the game has overruled the host, the host starts afresh from there."""
        self.twin.take_edits(tick)
        if self.epoch != self.actor.epoch:
            self._begin_epoch(now)
