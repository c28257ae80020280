"""Streams inside one process, on virtual time and seeded randomness."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tickwire.errors import TransportError
from tickwire.transport.emulator import Conditions
from tickwire.transport.network import Network
from tickwire.transport.stream import Frame, Listener, Stream
from tickwire.transport.stream_emulator import StreamLane

if TYPE_CHECKING:
    from tickwire.transport.memory import Hub

_FIRST_FREE_PORT = 50_000


class MemoryStream(Stream):
    other: MemoryStream

    def __init__(self, hub: Hub, network: Callable[[], Network | None], buffer_bytes: int, is_server: bool) -> None:
        self._hub, self._network, self._buffer_bytes = hub, network, buffer_bytes
        self._incoming = StreamLane(hub.random(), not is_server)

    def send(self, frame: Frame, now: float) -> None:
        if self.ended is None and self.other.ended is None:
            self.other._incoming.put(self._network(), frame, self._hub.now)

    def has_room(self) -> bool:
        # The buffers of both ends.
        return self.ended is None and self.other._incoming.held_bytes < 2 * self._buffer_bytes

    def flush(self, now: float) -> None:
        pass

    def receive(self, now: float) -> Frame | None:
        frame = self._incoming.take(self._network(), self._hub.now) if self.ended is None else None
        if frame is None and self.other.ended is not None:
            self.close("closed by the peer")
        elif frame is not None and len(frame.data) > self.max_frame_bytes:
            self.close(f"a frame of {len(frame.data)} bytes is over the limit of {self.max_frame_bytes}")
            return None
        return frame

    def close(self, why: str = "closed") -> None:
        self.ended = self.ended or why


class MemoryListener(Listener):
    def __init__(self, hub: Hub, conditions: Conditions, ports: Sequence[int]) -> None:
        self._hub, self.conditions = hub, conditions
        wanted = (port for asked in ports for port in ([asked] if asked else itertools.count(_FIRST_FREE_PORT)))
        self.port = next((port for port in wanted if port not in hub.listeners), 0)
        if not self.port:
            raise TransportError(f"the TCP ports {list(ports)} are already in use")
        hub.listeners[self.port] = self
        self.waiting: deque[MemoryStream] = deque()

    def accept(self) -> Stream | None:
        return self.waiting.popleft() if self.waiting else None

    def close(self) -> None:
        while self.waiting:
            self.waiting.pop().close()
        if self._hub.listeners.get(self.port) is self:
            del self._hub.listeners[self.port]


def connect(hub: Hub, port: int, network: Callable[[Conditions], Network | None], buffer_bytes: int) -> Stream:
    """`network` is given the listener's conditions, and says which network is in force."""
    listener = hub.listeners.get(port)
    conditions = listener.conditions if listener else Conditions()
    near, far = (MemoryStream(hub, lambda: network(conditions), buffer_bytes, is_server) for is_server in (False, True))
    near.other, far.other = far, near
    if listener is None:
        near.close("Connection refused")
    else:
        listener.waiting.append(far)
    return near
