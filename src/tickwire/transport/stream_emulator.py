"""Applies a `Network` to the frames of a stream, which are never duplicated or reordered."""

from __future__ import annotations

import random
from collections import deque

from tickwire.transport.emulator import Conditions, Lane
from tickwire.transport.network import Network
from tickwire.transport.stream import Frame, Listener, Stream

BUCKET_BYTES = 16 * 1024
"""What a link with limited bandwidth lets through at once after a pause."""
_ROUNDING_S = 1e-9


class StreamLane:
    """One direction of one stream, and the frames on their way. Each frame's fate is decided when it is sent."""

    def __init__(self, rng: random.Random, is_down: bool) -> None:
        self._rng = rng
        self._delays = Lane(rng, is_down)
        self._network: Network | None = None
        self._lossless: Network | None = None
        self._bucket_full_at = float("-inf")
        self._control: deque[Frame] = deque()
        self._frames: deque[tuple[float, Frame]] = deque()
        self.held_bytes = 0

    def put(self, network: Network | None, frame: Frame, now: float) -> None:
        if network is not None and network.tcp_mode == "blocked":
            return
        if frame.control:
            self._control.append(frame)
        elif (arrival := now if network is None else self._arrival(network, len(frame.data), now)) is not None:
            self._frames.append((arrival - _ROUNDING_S, frame))
        else:
            return
        self.held_bytes += len(frame.data)

    def take(self, now: float) -> Frame | None:
        """Only the first frame is looked at, so a late one blocks those behind it."""
        if self._control:
            frame = self._control.popleft()
        elif self._frames and self._frames[0][0] <= now:
            frame = self._frames.popleft()[1]
        else:
            return None
        self.held_bytes -= len(frame.data)
        return frame

    def _arrival(self, network: Network, size_bytes: int, now: float) -> float | None:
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
        if self._rng.random() >= (network.loss if network.tcp_loss is None else network.tcp_loss):
            return arrival
        return arrival + network.retransmit_ms / 1000 if network.tcp_mode == "late" else None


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
        while self._inner.has_room() and (frame := self._outgoing.take(now)) is not None:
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
        frame = self._incoming.take(now)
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
