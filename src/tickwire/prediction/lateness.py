"""Predicted spawns that the server made some ticks later than this client did, as when an input came late.

Putting such an actor back by those ticks would draw a part of its life twice, perhaps its end. So it stays that far
ahead: the server's word about a tick is compared with what the client had so many ticks before. One that lives on gives
the lead up little by little, since it must meet other predicted actors at the same moment as on the server.
"""

from __future__ import annotations

import math

from tickwire.prediction.track import Track
from tickwire.world import Actor

KEEP_S = 1.0
EASE_TICKS = 4
"""After that, it gives up one tick in so many."""


class Lateness:
    def __init__(self, tick_rate: float) -> None:
        self._keep_ticks = math.ceil(KEEP_S * tick_rate)
        self._leads: dict[Actor, tuple[Track, int, int]] = {}
        """The ticks that each is ahead, and the tick by which it is no longer."""

    def add(self, track: Track, ticks: int, now: int) -> None:
        if ticks > 0 and track.handle.spec.has_step and track.handle.spec.controls is None:
            self._leads[track.actor] = track, ticks, now + self._keep_ticks + EASE_TICKS * ticks

    def of(self, actor: Actor | None) -> int:
        return self._leads[actor][1] if actor in self._leads else 0

    def ease(self, track: Track, now: int, is_paused: bool) -> None:
        """Before a comparison. One that has ended keeps its lead, or it would come back for its last ticks."""
        if track.actor in self._leads and track.actor.alive:
            _, ticks, until = self._leads[track.actor]
            self._leads[track.actor] = track, 0 if is_paused else min(ticks, max(until - now, 0) // EASE_TICKS), until

    def prune(self) -> None:
        if self._leads:
            self._leads = {actor: lead for actor, lead in self._leads.items() if lead[0].is_active and lead[1]}
