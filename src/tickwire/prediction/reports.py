"""Tells a server's inspector what only a client knows. A server without one has no such channel, and is told nothing.

A report is `[emulating, [[class, part, own, actor, count], ...]]`: whether the client emulates a network, and how often
each predicted field was corrected since the last report. `own` marks a local player's pawn, and `actor` is the last id.
"""

from __future__ import annotations

import itertools
import math

from tickwire.prediction.predictor import Verdict
from tickwire.protocol import ChannelSpec
from tickwire.schema import pack
from tickwire.session import ClientSession

REPORTS = ChannelSpec("inspector.reports")
INTERVAL_S = 0.5
MAX_ROWS = 32
MAX_COUNT = 2**16 - 1


class Reporter:
    def __init__(self, session: ClientSession) -> None:
        self._session, self._told_at = session, -math.inf
        self._was_emulating = False
        self._untold: dict[tuple[int, int, bool], tuple[int, int]] = {}

    def note(self, verdicts: list[Verdict]) -> None:
        for track, _, errors in verdicts:
            if errors and track.first < track.last and track.handle.id > 0:
                for part in track.handle.spec.layout.predicted:
                    if errors & part.bit:
                        key = track.plan.table.number, part.number, track.controller is not None
                        self._untold[key] = track.handle.id, min(self._untold.get(key, (0, 0))[1] + 1, MAX_COUNT)

    def send(self) -> None:
        session = self._session
        if session.now < self._told_at + INTERVAL_S or not session.player_ids or session.channels is None:
            return
        self._told_at, network = session.now, session.platform.conditions.default
        is_emulating = network is not None and network != type(network)()
        # One at a time, so that they cannot pile up behind a bad link.
        if (self._untold or is_emulating != self._was_emulating) and session.channels.named[REPORTS.name].is_flushed():
            rows = [(*key, *self._untold.pop(key)) for key in list(itertools.islice(self._untold, MAX_ROWS))]
            session.send(REPORTS.name, pack((is_emulating, rows)))
            self._was_emulating = is_emulating
