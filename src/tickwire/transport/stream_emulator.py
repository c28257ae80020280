"""Applies a `Network` to the frames of a stream, which are never duplicated or reordered."""

from __future__ import annotations

import random
from collections import deque
from dataclasses import dataclass

from tickwire.transport.emulator import Conditions, Lane
from tickwire.transport.network import Network
from tickwire.transport.stream import Frame, Listener, Stream

BUCKET_BYTES = 16 * 1024
"""What a link with limited bandwidth lets through at once after a pause."""
_ROUNDING_S = 1e-9


@dataclass(slots=True)
class _Sent:
    frame: Frame
    arrival: float
    """Unless it is lost or held up."""
    retry_at: float | None
    """When its next try would arrive. None if the first try got through."""


class StreamLane:
    """One direction of one stream, and the frames on their way.

    A lost frame is tried again every `retransmit_ms` until it gets through. The frames that it held up then have their
    own tries, so stalls add up. Each try meets the network of its own moment, so a stream outlasts an outage.
    """

    def __init__(self, rng: random.Random, is_down: bool) -> None:
        self._rng = rng
        self._delays = Lane(rng, is_down)
        self._network: Network | None = None
        self._lossless: Network | None = None
        self._bucket_full_at = float("-inf")
        self._control: deque[Frame] = deque()
        self._frames: deque[_Sent] = deque()
        self._stalled_until = float("-inf")
        self.held_bytes = 0

    def put(self, network: Network | None, frame: Frame, now: float) -> None:
        if network is not None and network.tcp_mode == "blocked":
            return
        if frame.control:
            self._control.append(frame)
        elif network is None:
            self._frames.append(_Sent(frame, now, None))
        else:
            arrival, is_lost = self._arrival(network, len(frame.data), now), self._loses(network)
            if is_lost and network.tcp_mode == "discard":
                return
            self._frames.append(_Sent(frame, arrival, _retry_after(arrival, network) if is_lost else None))
        self.held_bytes += len(frame.data)

    def take(self, network: Network | None, now: float) -> Frame | None:
        """Only the first frame is looked at, so a late one blocks those behind it."""
        if self._control:
            frame = self._control.popleft()
        elif self._frames and self._has_arrived(self._frames[0], network, now + _ROUNDING_S):
            frame = self._frames.popleft().frame
        else:
            return None
        self.held_bytes -= len(frame.data)
        return frame

    def _has_arrived(self, first: _Sent, network: Network | None, now: float) -> bool:
        if first.arrival < self._stalled_until:
            first.arrival = first.retry_at = self._stalled_until
        while first.retry_at is not None and first.retry_at <= now:
            if network is None or network.tcp_mode == "discard" or not self._loses(network):
                self._stalled_until = first.retry_at
                return True
            first.retry_at = _retry_after(first.retry_at, network)
        return first.retry_at is None and first.arrival <= now

    def _loses(self, network: Network) -> bool:
        share = network.loss if network.tcp_loss is None else network.tcp_loss
        return self._rng.random() < share or network.tcp_mode == "blocked"

    def _arrival(self, network: Network, size_bytes: int, now: float) -> float:
        if network is not self._network:
            self._network, self._bucket_full_at = network, now
            self._lossless = network.replace(
                loss=0, duplicate=0, reorder=0, bandwidth_kbps=None, mtu_bytes=None, queue_bytes=10**15
            )
        departure = now
        if network.bandwidth_kbps is not None:
            bytes_s = network.bandwidth_kbps * 125
            self._bucket_full_at = max(self._bucket_full_at, now) + size_bytes / bytes_s
            departure = max(now, self._bucket_full_at - BUCKET_BYTES / bytes_s)
        (arrival,) = self._delays.arrivals(self._lossless, size_bytes, departure)
        return arrival


def _retry_after(lost_at: float, network: Network) -> float:
    # Tries that took no time would never end on a link that loses everything.
    return lost_at + max(network.retransmit_ms, 1) / 1000


class ImpairedStream(Stream):
    """A real stream behind an emulated network, in both directions."""

    def __init__(self, inner: Stream, conditions: Conditions, buffer_bytes: int, is_server: bool) -> None:
        self._inner, self._conditions, self._buffer_bytes = inner, conditions, buffer_bytes
        rng = random.Random()
        self._outgoing, self._incoming = StreamLane(rng, is_server), StreamLane(rng, not is_server)

    def send(self, frame: Frame, now: float) -> None:
        self._outgoing.put(self._conditions.of(self.partner), frame, now)
        self.flush(now)

    def has_room(self) -> bool:
        return self._outgoing.held_bytes < self._buffer_bytes and self._inner.has_room()

    def flush(self, now: float) -> None:
        self._inner.flush(now)
        network = self._conditions.of(self.partner)
        while self._inner.has_room() and (frame := self._outgoing.take(network, now)) is not None:
            self._inner.send(frame, now)

    def receive(self, now: float) -> Frame | None:
        network = self._conditions.of(self.partner)
        self._inner.max_frame_bytes = self.max_frame_bytes
        # A control frame may change what length is allowed, so nothing is read past one.
        room_bytes = self._buffer_bytes - self._incoming.held_bytes
        while room_bytes > 0 and (frame := self._inner.receive(now)) is not None:
            self._incoming.put(network, frame, now)
            room_bytes -= len(frame.data) + 64
            if frame.control or network is None:
                break
        frame = self._incoming.take(network, now)
        if frame is None:
            self.ended = self._inner.ended
        return frame

    def close(self, why: str = "closed") -> None:
        self._inner.close(why)
        self.ended = self._inner.ended


class ImpairedListener(Listener):
    def __init__(self, inner: Listener, conditions: Conditions, buffer_bytes: int) -> None:
        self._inner, self._conditions, self._buffer_bytes = inner, conditions, buffer_bytes
        self.port = inner.port

    def accept(self) -> Stream | None:
        stream = self._inner.accept()
        return stream and ImpairedStream(stream, self._conditions, self._buffer_bytes, is_server=True)

    def close(self) -> None:
        self._inner.close()
