"""One QUIC connection that carries one WebTransport session. Only its datagrams are used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from tickwire.errors import MissingDependencyError
from tickwire.logs import get_logger
from tickwire.transport.udp import UdpTransport

try:
    from aioquic.buffer import Buffer  # type: ignore[attr-defined, unused-ignore]  # Only some versions export it.
    from aioquic.h3 import events as h3
    from aioquic.h3.connection import H3_ALPN, H3Connection
    from aioquic.h3.exceptions import H3Error
    from aioquic.quic import events
    from aioquic.quic.configuration import QuicConfiguration
    from aioquic.quic.congestion.base import QuicCongestionControl, register_congestion_control
    from aioquic.quic.connection import QuicConnection
    from aioquic.quic.packet_builder import QuicSentPacket
except ImportError:
    raise MissingDependencyError("wt:// needs aioquic: pip install 'tickwire[webtransport]'") from None

IDLE_S = 15.0
WINDOW_BYTES = 2 * 1024 * 1024
MAX_PENDING = 512
WT_MAX_SESSIONS = 0x14E9CD29, 0xC671706A
"""The setting, in draft 13 and in draft 7. Safari opens no session without it."""
CLOSE_SESSION = 0x2843
MAX_CAPSULE_BYTES = 2048

_log = get_logger("quic")  # aioquic's own, in which it repeats what peers say.


class _FixedWindow(QuicCongestionControl):
    """The session controls congestion. Reno beneath it would slow down at each random loss, and queue old state."""

    def __init__(self, *, max_datagram_size: int) -> None:
        self.congestion_window = WINDOW_BYTES

    def on_packet_sent(self, *, packet: QuicSentPacket) -> None:
        self.bytes_in_flight += packet.sent_bytes

    def on_packets_expired(self, *, packets: Iterable[QuicSentPacket]) -> None:
        self.bytes_in_flight -= sum(packet.sent_bytes for packet in packets)

    def on_packet_acked(self, *, now: float, packet: QuicSentPacket) -> None:
        self.on_packets_expired(packets=[packet])

    def on_packets_lost(self, *, now: float, packets: Iterable[QuicSentPacket]) -> None:
        self.on_packets_expired(packets=packets)

    def on_persistent_congestion(self) -> None:
        pass

    def on_rtt_measurement(self, *, now: float, rtt: float) -> None:
        pass


register_congestion_control("tickwire", _FixedWindow)


def configuration(**settings: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=H3_ALPN,
        congestion_control_algorithm="tickwire",
        idle_timeout=IDLE_S,
        max_data=64 * 1024,
        max_stream_data=16 * 1024,
        max_datagram_frame_size=1500,
        **settings,
    )


class _Http(H3Connection):
    def _get_local_settings(self) -> dict[int, int]:
        """aioquic announces WebTransport only as the early drafts do. More than one session would need flow control."""
        return super()._get_local_settings() | dict.fromkeys(WT_MAX_SESSIONS, 1)


def _goodbye_in(capsules: bytes) -> list[bytes]:
    """A browser drops its queued datagrams when a session closes, so a page gives its last as the reason, in hex."""
    buffer = Buffer(data=capsules)
    with suppress(ValueError):
        while True:
            kind, body = buffer.pull_uint_var(), buffer.pull_bytes(buffer.pull_uint_var())
            if kind == CLOSE_SESSION and (datagram := bytes.fromhex(body[4:].decode())):
                return [datagram]
    return []


class Session:
    """Subclasses open it, each from its own side."""

    def __init__(self, quic: QuicConnection, udp: UdpTransport) -> None:
        self.quic, self._udp = quic, udp
        self.http: H3Connection | None = None
        self.stream_id: int | None = None
        """Of the request that opened the session, once it is open."""
        self.fault: str | None = None
        """Why it has ended."""
        self.due_at = float("inf")
        self._capsules = b""

    def on_quic_event(self, event: events.QuicEvent) -> None:
        raise NotImplementedError

    def on_headers(self, http: H3Connection, stream_id: int, headers: dict[bytes, str]) -> None:
        raise NotImplementedError

    def advance(self, packets: Iterable[tuple[bytes, Any]], now: float) -> list[bytes]:
        """Take in UDP packets with their sources, and act on timers. Return the session's datagrams."""
        try:
            for packet, source in packets:
                self.quic.receive_datagram(packet, source, now)
            return self._advance(now)
        except Exception as error:  # A stranger's bytes must cost no more than their own connection.
            _log.warning("a QUIC connection failed: %r", error)
            self.end("QUIC failed")
            return []

    def _advance(self, now: float) -> list[bytes]:
        if now >= self.due_at:
            self.quic.handle_timer(now)
        datagrams = []
        while self.fault is None and (event := self.quic.next_event()) is not None:
            if isinstance(event, events.ProtocolNegotiated):
                self.http = _Http(self.quic, enable_webtransport=True)
            elif isinstance(event, events.ConnectionTerminated):
                self.fault = event.reason_phrase or "the connection was closed"
            self.on_quic_event(event)
            if self.http is not None:
                for found in self.http.handle_event(event):
                    if isinstance(found, h3.DatagramReceived) and found.stream_id == self.stream_id and found.data:
                        datagrams.append(found.data)
                    else:
                        self._on_http_event(self.http, found)
        if self._capsules and (self.fault is not None or self.quic.is_closing()):
            datagrams += _goodbye_in(self._capsules)
            self._capsules = b""
        if self.quic.is_closing() and self.fault is None:
            self.quic.handle_timer(float("inf"))  # The draining period would only delay the news.
            return datagrams + self._advance(now)
        self.transmit(now)
        return datagrams

    def _on_http_event(self, http: H3Connection, event: h3.H3Event) -> None:
        if isinstance(event, h3.HeadersReceived) and self.stream_id is None:
            try:
                self.on_headers(http, event.stream_id, {name: value.decode("latin-1") for name, value in event.headers})
            except H3Error as error:  # The peer has cancelled its request already.
                self.end(str(error))
        elif isinstance(event, h3.DataReceived):
            if event.stream_id == self.stream_id:
                self._capsules = (self._capsules + event.data)[:MAX_CAPSULE_BYTES]
            if event.stream_ended:
                self.end("the session was closed")
        elif not isinstance(event, h3.DatagramReceived):
            self.end("the session was closed, or used for more than datagrams")

    def send(self, datagrams: Sequence[bytes], now: float) -> None:
        if self.http is None or self.stream_id is None or self.fault is not None:
            return
        try:
            for datagram in datagrams:
                self.http.send_datagram(self.stream_id, datagram)
        except H3Error as error:
            self.end(str(error))
        pending = self.quic._datagrams_pending  # aioquic puts no bound on it.
        while len(pending) > MAX_PENDING:
            pending.popleft()
        self.transmit(now)

    def transmit(self, now: float) -> None:
        for datagram, address in self.quic.datagrams_to_send(now):
            self._udp.send([datagram], address, now)
        due_at = self.quic.get_timer()
        self.due_at = now if self.fault is not None else float("inf") if due_at is None else due_at

    def end(self, fault: str) -> None:
        self.fault = self.fault or fault

    def close(self, now: float) -> None:
        self.transmit(now + 1)  # Late enough that pacing holds nothing back.
        self.quic.close(reason_phrase=self.fault or "")
        self.transmit(now + 1)
        self.end("closed")
