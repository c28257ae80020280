"""How many voices one link has room for, once the game has had its share.

Congestion control cannot say: its rate rises only while it is used up, and it lets a queue stand for a round or two.
So voices are let in one by one, and go at the first sign of a queue, before state has waited long behind them.
"""

from __future__ import annotations

import itertools
import math
from collections import deque

from tickwire.protocol import Connection

FRAME_OVERHEAD_BYTES = 40
"""At worst a frame travels in a datagram of its own."""
MEASURE_S = 0.25
LINGER_S = 0.3
"""A speaker keeps their place for this long after a frame."""
FIRST_VOICES = 2
STEP_S, LONGEST_STEP_S = 0.5, 30.0
"""The wait before one more voice is tried. It grows with each queue."""
RECENT_S, FLOOR_S = 0.12, 3.0
QUEUE_S, QUEUE_JITTERS = 0.035, 4
"""There is a queue if the least recent round trip is this far above the least in `FLOOR_S`."""
LONE_QUEUE_S = 0.1
"""The only voice is given up less readily."""
CREEP_S = 0.15
"""For a queue that grows too slowly to stand out: how far above the round trip before anyone spoke."""
PROOF_S = 3.0
STALL_S = 0.15
"""Acks that stop for this long show a stall, and for twice as long after it their round trips show no queue."""
STRAIN_S = 0.3
HEADROOM = 1.5
"""Frames come in bunches."""


class Room:
    """Whole speakers are left out, latest first, since one clear voice is worth more than three broken ones."""

    def __init__(self, max_speakers: int, voice_bytes_s: float, tick_s: float, now: float) -> None:
        self._max_speakers, self._voice_bytes_s, self._tick_s = max_speakers, voice_bytes_s, tick_s
        self._heard_at: dict[int, float] = {}
        """By speaker, in the order in which they began."""
        self._allowed = FIRST_VOICES
        self._carried = 0
        """The most voices at once since the last queue."""
        self._step_s = STEP_S
        self._measured_at = self._changed_at = self._at_ease_at = now
        self._accounted_bytes = 0
        self._game_bytes_s = 0.0
        self._rtts: deque[float] = deque(maxlen=math.ceil(FLOOR_S / tick_s) + 1)
        self._queued = False
        self._quiet_rtt_s = math.inf
        self._largest_acked, self._answered_at, self._stalled_at = -1, now, -math.inf

    @property
    def is_quiet(self) -> bool:
        return not self._heard_at

    def forget_round_trips(self) -> None:
        """After a time without `measure`, the old ones could make a link that has slowed look like a queue."""
        self._rtts.clear()
        self._queued = False

    def measure(self, connection: Connection, now: float) -> None:
        """Once a tick."""
        if not self._is_stalled(connection, now) or not self._rtts:
            self._rtts.appendleft(connection.recovery.rtt.latest_s)
        if not connection.congestion.held_back:
            self._at_ease_at = now
        if now - self._measured_at >= MEASURE_S:
            self._game_bytes_s = max(connection.bytes_sent - self._accounted_bytes, 0) / (now - self._measured_at)
            self._measured_at, self._accounted_bytes = now, connection.bytes_sent
            self._heard_at = {speaker: at for speaker, at in self._heard_at.items() if now - at < LINGER_S}
        if self._queued:
            self._queued = self._excess_s(connection) > -QUEUE_S / 2
        elif self._heard_at and self._carried and self._excess_s(connection) > 0:
            self._on_queue(now)
        if not self._heard_at or (self._queued and now - self._changed_at > FLOOR_S):
            self._quiet_rtt_s = connection.recovery.rtt.smoothed_s

    def _is_stalled(self, connection: Connection, now: float) -> bool:
        recovery = connection.recovery
        if recovery.largest_acked > self._largest_acked or not recovery.flight_bytes:
            self._largest_acked, self._answered_at = recovery.largest_acked, now
        elif now - self._answered_at > connection.congestion.base_rtt_s + STALL_S:
            self._stalled_at = now
        return now - self._stalled_at < 2 * STALL_S

    def _excess_s(self, connection: Connection) -> float:
        """How much longer the queue is than can be tolerated."""
        recent = min(itertools.islice(self._rtts, math.ceil(RECENT_S / self._tick_s)))
        tolerated = min(self._rtts) + (LONE_QUEUE_S if len(self._heard_at) == 1 else QUEUE_S)
        tolerated = min(tolerated, self._quiet_rtt_s + CREEP_S)
        return recent - tolerated - QUEUE_JITTERS * connection.recovery.rtt.jitter_s

    def _on_queue(self, now: float) -> None:
        # Wireless links stall now and then whatever they carry, so voice is blamed only just after it was let in.
        if now - self._changed_at < PROOF_S:
            self._allowed = min(self._carried, len(self._heard_at)) - 1
            self._step_s = min(3 * self._step_s, LONGEST_STEP_S)
        self._queued, self._carried, self._changed_at = True, 0, now

    def refusal(self, connection: Connection, speaker_id: int, size_bytes: int, now: float) -> str | None:
        """Why a frame may not be sent. If it may, it is counted as sent."""
        self._heard_at[speaker_id] = now
        voices = list(self._heard_at).index(speaker_id) + 1
        if voices > self._max_speakers:
            return "too_many_speakers"
        # A frame that had to wait would count as contention, and take a share of the rate from state.
        if not self._fits(connection, voices, now) or connection.budget_bytes(self._tick_s, now) < size_bytes:
            return "no_room"
        self._accounted_bytes += size_bytes + FRAME_OVERHEAD_BYTES
        return None

    def _fits(self, connection: Connection, voices: int, now: float) -> bool:
        if self._queued or voices > self._allowed + (now - self._changed_at >= self._step_s):
            return False
        congestion = connection.congestion
        needed_bytes_s = (self._game_bytes_s + voices * self._voice_bytes_s) * HEADROOM
        if needed_bytes_s > congestion.rate_bytes_s:
            if now - self._at_ease_at > STRAIN_S:
                return False  # The game wants all that there is.
            congestion.rate_bytes_s = needed_bytes_s
        if voices == self._carried == len(self._heard_at) and now - self._changed_at > PROOF_S:
            self._step_s = STEP_S  # Everyone has been heard for a while.
        if voices > self._carried:
            self._allowed, self._carried, self._changed_at = max(self._allowed, voices), voices, now
        return True
