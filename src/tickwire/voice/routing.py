"""Which clients are sent a speaker's frames, and how loud."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from tickwire.session import Peer, Seat, ServerSession
from tickwire.voice.audiences import Audience
from tickwire.voice.wire import FULL_GAIN

AUDIENCE_S = 0.1
"""How long an audience's answers are reused."""


class _Answer(NamedTuple):
    until: float
    gains: dict[Peer, int]
    groups: list[tuple[Seat, set[Hashable]]]
    """Of the speaker and of those who hear, as they were. A player who changes sides must not hear one frame more."""


class Routing:
    """Split-screen players share a microphone and loudspeakers, so it answers by client."""

    def __init__(self, session: ServerSession, routes: Sequence[Audience]) -> None:
        self._session, self.routes = session, routes
        self._muted: set[tuple[int, int | None]] = set()
        self._answers: dict[tuple[Peer, int], _Answer] = {}
        self._reported: set[tuple[Audience, type]] = set()

    def set_muted(self, speaker_id: int, listener_id: int | None, muted: bool) -> None:
        (self._muted.add if muted else self._muted.discard)((speaker_id, listener_id))
        self.reconsider()

    def save(self) -> list[dict[str, int | None]]:
        pairs = sorted(self._muted, key=lambda pair: (pair[0], pair[1] or 0))
        return [{"speaker": speaker, "listener": listener} for speaker, listener in pairs]

    def forget(self, player_id: int) -> None:
        self._muted = {pair for pair in self._muted if player_id not in pair}
        self.reconsider()

    def reconsider(self) -> None:
        self._answers.clear()

    def gains(self, speaker: Seat, route: int) -> dict[Peer, int]:
        answer = self._answers.get((speaker.peer, route))
        if (
            answer is None
            or self._session.now >= answer.until
            or any(seat.player.groups != groups for seat, groups in answer.groups)
        ):
            answer = self._answers[speaker.peer, route] = self._ask(speaker, self.routes[route])
        return answer.gains

    def _ask(self, speaker: Seat, audience: Audience) -> _Answer:
        answer = _Answer(self._session.now + AUDIENCE_S, {}, [(speaker, set(speaker.player.groups))])
        mouths = {seat.id for seat in speaker.peer.seats.values()}
        barred = {listener_id for speaker_id, listener_id in self._muted if speaker_id in mouths}
        if None in barred:
            return answer
        for seat in self._session.seats.values():
            peer = seat.peer
            if seat.joins and peer is not speaker.peer and barred.isdisjoint(each.id for each in peer.seats.values()):
                gain = self._gain(audience, speaker, seat)
                if gain > answer.gains.get(peer, 0):
                    answer.gains[peer] = gain
                    answer.groups.append((seat, set(seat.player.groups)))
        return answer

    def _gain(self, audience: Audience, speaker: Seat, listener: Seat) -> int:
        try:
            return round(min(float(audience(speaker.player, listener.player)), 1.0) * FULL_GAIN)
        except Exception as error:
            # It is asked ten times a second for each pair, which would flood the log.
            if (audience, type(error)) not in self._reported:
                self._reported.add((audience, type(error)))
                self._session.guard.report(error, "an audience of Voice(to=)")
            return 0
