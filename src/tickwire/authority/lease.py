"""One client's right to simulate one body."""

from __future__ import annotations

from tickwire.physics import RigidBody
from tickwire.physics.server import ServerTwin
from tickwire.session import Peer


class Lease:
    """Times are the server's `time_s`."""

    def __init__(self, twin: ServerTwin, peer: Peer, now: float) -> None:
        self.twin, self.actor, self.peer = twin, twin.actor, peer
        self.betters: list[RigidBody] = []
        """Other hosts' vehicles that it could reach before the next plan, and that it gives way to."""
        self.pushes, self.last_push = twin.owed, 0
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
        self.sent_push = 0 if self.pushes else self.last_push
        """The host starts from the fields, so it is sent again what they do not include."""

    def renew(self, now: float) -> None:
        """After a pause, which counts against neither the host nor the impulses that it has yet to confirm."""
        self.served_at, self.is_new, self.colliding_since = now, True, None
        for _ in range(len(self.pushes)):
            self.pushes.append(self.pushes.popleft()._replace(time_s=now))

    def take_edits(self, tick: int, now: float) -> None:
        """If the game has overruled the host, the host starts afresh from there."""
        self.twin.take_edits(tick)
        if self.epoch != self.actor.epoch:
            self._begin_epoch(now)
