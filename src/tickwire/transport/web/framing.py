"""WebSocket messages on a stream."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import Protocol, State

from tickwire.transport.tcp_socket import READ_BYTES, TcpSocket

MAX_UNSENT_BYTES = 1024 * 1024
"""Beyond this, messages are dropped. A session's own window stops it sending long before."""


class WebAddress(NamedTuple):
    """What `login.address` is on WebSocket and WebTransport."""

    host: str
    """Behind one of the listener's `proxies`, the client's own."""
    port: int
    serial: int
    """Tells apart two links that came from one port."""


class WebSocket:
    def __init__(self, stream: TcpSocket, protocol: Protocol) -> None:
        self.stream, self.protocol = stream, protocol
        self._parts = bytearray()

    @property
    def is_open(self) -> bool:
        return self.protocol.state is State.OPEN and self.stream.fault is None

    def read(self, most_bytes: int = READ_BYTES) -> list[bytes]:
        """The messages that have arrived whole."""
        self.protocol.receive_data(self.stream.read(most_bytes))
        messages = []
        for frame in self.protocol.events_received():
            if isinstance(frame, Frame) and frame.opcode in (Opcode.BINARY, Opcode.TEXT, Opcode.CONT):
                self._parts += frame.data
                if frame.fin:
                    messages.append(bytes(self._parts))
                    self._parts.clear()
        if self.is_open and len(self.stream.unsent) > 2 * MAX_UNSENT_BYTES:
            self.protocol.fail(CloseCode.POLICY_VIOLATION, "pings are sent, but their answers are not read")
        self.flush()
        return messages

    def send(self, messages: Iterable[bytes]) -> None:
        if self.is_open and len(self.stream.unsent) < MAX_UNSENT_BYTES:
            for message in messages:
                self.protocol.send_binary(message)
        self.flush()

    def say_goodbye(self) -> None:
        if self.is_open:
            self.protocol.send_close(CloseCode.NORMAL_CLOSURE)
        self.flush()

    def flush(self) -> None:
        self.stream.write(b"".join(self.protocol.data_to_send()))
        self.stream.flush()
