"""The shared clock: each client's estimate of the server's time."""

from __future__ import annotations

import statistics
import struct
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.errors import ProtocolError
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.session.service import ClientHalf, ServerHalf, Service
from tickwire.session.slew import Slew, SlewedClock

if TYPE_CHECKING:
    from tickwire.session.client import ClientSession
    from tickwire.session.peer import Peer
    from tickwire.session.server import ServerSession

SAMPLES = 16
EAGER_SAMPLES = 6
EAGER_INTERVAL_S = 0.05
INTERVAL_S = 1.0
"""A little under the keep-alive's, whose place it takes."""
FAR_OFF_S = 0.25
SLEW = Slew(faster=0.02, slower=0.02, far_off=FAR_OFF_S, hurried=0.9, leap=FAR_OFF_S)

_CHANNEL = ChannelSpec("clock", Delivery.NEWEST, Priority.URGENT)
_ASK, _ANSWER = struct.Struct("<d"), struct.Struct("<dd")


class _Sample(NamedTuple):
    rtt_s: float
    offset_s: float


class ClockEstimate:
    """Never goes backwards. It trusts the quickest round trips, because a delay spike only ever adds time."""

    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque(maxlen=SAMPLES)
        self._target_s = 0.0
        self._clock = SlewedClock(SLEW)

    def __len__(self) -> int:
        return len(self._samples)

    def start(self, server_time_s: float, now: float) -> None:
        """The server's time when it sent something. That can only be too early, so samples need not turn it back."""
        self._target_s = server_time_s - now
        self._clock.set(now, self._target_s)

    def add(self, asked_at: float, server_time_s: float, now: float) -> None:
        sample = _Sample(now - asked_at, server_time_s - (asked_at + now) / 2)
        if abs(sample.offset_s - self._target_s) > sample.rtt_s / 2 + FAR_OFF_S:
            # No delay could explain this: one of the clocks has jumped, as when a laptop wakes.
            self._samples.clear()
        self._samples.append(sample)
        quickest = sorted(self._samples)[: max(len(self._samples) // 3, 1)]
        self._target_s = statistics.median(sample.offset_s for sample in quickest)
        if len(self._samples) == 1:
            self._clock.offset = max(self._clock.offset, self._target_s)

    def time_s(self, now: float) -> float:
        return self._clock.advance(now, self._target_s)


class ClockServer(ServerHalf):
    serves_spectators = True
    is_woken_by_messages = False

    def __init__(self, session: ServerSession) -> None:
        self._session = session

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if len(data) != _ASK.size:
            raise ProtocolError("sent a malformed clock request")
        peer.send(channel, data + _ASK.pack(self._session.time_s))


class ClockClient(ClientHalf):
    def __init__(self, session: ClientSession) -> None:
        self._session = session
        self._estimate = ClockEstimate()
        self._asked_at = float("-inf")
        self.is_set = False

    @property
    def time_s(self) -> float:
        """The server's `time_s` at the start of this update; 0 before it has answered."""
        return self._estimate.time_s(self._session.now) if self.is_set else 0.0

    @property
    def tick(self) -> float:
        """The same in ticks."""
        return self.time_s / self._session.tick_s

    def on_clock(self, time_s: float) -> None:
        self._estimate.start(time_s, self._session.now)
        self.is_set = True

    def on_restore(self) -> None:
        self._estimate, self.is_set = ClockEstimate(), False

    def on_message(self, channel: str, data: bytes) -> None:
        asked_at, server_time_s = _ANSWER.unpack(data) if len(data) == _ANSWER.size else (0.0, -1.0)
        if not (0 <= server_time_s < 1e12 and float("-inf") < asked_at <= self._session.now):
            raise ProtocolError("sent a malformed clock sample")
        self._estimate.add(asked_at, server_time_s, self._session.now)

    def send(self) -> None:
        session = self._session
        interval_s = EAGER_INTERVAL_S if len(self._estimate) < EAGER_SAMPLES else INTERVAL_S
        if session.connected and session.player_ids and session.now - self._asked_at >= interval_s:
            self._asked_at = session.now
            session.send(_CHANNEL.name, _ASK.pack(session.now))

    def stats(self) -> dict[str, Any]:
        return {"time_s": self.time_s}


class Clock(Service[ClockServer, ClockClient]):
    """Part of every game. On a client, `service(Clock).time_s` is the server's time."""

    name = "clock"
    channels = (_CHANNEL,)

    def server(self, session: ServerSession) -> ClockServer:
        return ClockServer(session)

    def client(self, session: ClientSession) -> ClockClient:
        return ClockClient(session)
