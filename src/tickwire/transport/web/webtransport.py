"""WebTransport: each datagram is one QUIC datagram, so a lost one holds up no other."""

from __future__ import annotations

import dataclasses
import itertools
import os
import ssl
from collections.abc import Sequence
from typing import Any

from tickwire.transport.web.quic import Session, configuration  # isort: skip  # First, to explain a missing aioquic.

from aioquic.buffer import Buffer  # type: ignore[attr-defined, unused-ignore]  # Only some versions export it.
from aioquic.h3.connection import H3Connection
from aioquic.quic import events, packet
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.connection import QuicConnection
from aioquic.quic.retry import QuicRetryTokenHandler
from cryptography.hazmat.primitives import hashes

from tickwire.transport.base import Address, Transport
from tickwire.transport.names import SocketAddress
from tickwire.transport.resolving import open_when_found
from tickwire.transport.udp import UdpTransport
from tickwire.transport.url import Url
from tickwire.transport.web import certificates
from tickwire.transport.web.framing import WebAddress
from tickwire.transport.web.links import PAYLOAD_BYTES
from tickwire.transport.web.origins import Origins

CERTIFICATE_DAYS = 13
"""Browsers pin only a certificate that lasts under two weeks."""
OPENING_S = 5.0
MAX_STRANGERS = 256
"""Connections on which the server has never spoken. When one more comes, the oldest makes way."""
MAX_HANDSHAKES = 8
"""Begun in one update. The rest are retried by their clients."""


class WebTransport(Transport):
    encrypted = True
    max_payload_bytes = PAYLOAD_BYTES
    _udp: UdpTransport

    @classmethod
    def listen(cls, url: Url) -> WebTransport:
        return _Listener(url)

    @classmethod
    def connect(cls, url: Url) -> Transport:
        trusted = certificates.authorities(url.options("ca"))
        return open_when_found(url, cls, lambda address: _Dialled(url, address, trusted))

    def filenos(self) -> list[int]:
        return [fileno for fileno in self._udp.filenos() if fileno >= 0]


class _Guest(Session):
    def __init__(self, quic: QuicConnection, listener: _Listener, address: WebAddress) -> None:
        super().__init__(quic, listener._udp)
        self._listener, self.address = listener, address
        self.ids: set[bytes] = set()

    def answer_to(self, connection_id: bytes) -> None:
        self.ids.add(connection_id)
        self._listener.by_id[connection_id] = self

    def on_quic_event(self, event: events.QuicEvent) -> None:
        if isinstance(event, events.ConnectionIdIssued):
            self.answer_to(event.connection_id)
        elif isinstance(event, events.ConnectionIdRetired):
            self.ids.discard(event.connection_id)
            self._listener.by_id.pop(event.connection_id, None)

    def on_headers(self, http: H3Connection, stream_id: int, headers: dict[bytes, str]) -> None:
        if (headers.get(b":method"), headers.get(b":protocol")) != ("CONNECT", "webtransport"):
            http.send_headers(stream_id, [(b":status", b"400")], end_stream=True)
            self.end("this port speaks only WebTransport")
        elif refusal := self._listener.origins.refusal(headers.get(b"origin"), headers.get(b":authority", "")):
            http.send_headers(stream_id, [(b":status", b"403")], end_stream=True)
            self.end(refusal)
        else:
            http.send_headers(stream_id, [(b":status", b"200"), (b"sec-webtransport-http3-draft", b"draft02")])
            self.stream_id = stream_id


class _Listener(WebTransport):
    def __init__(self, url: Url) -> None:
        options = url.options("origins", *certificates.OPTIONS)
        self.origins = Origins(url, options.get("origins"))
        self._certificates = certificates.Certificates(options, CERTIFICATE_DAYS)
        self._udp = UdpTransport.listen(url.at_port(url.port))
        self._configuration = self._configure()
        self._tokens = QuicRetryTokenHandler()
        self.by_id: dict[bytes, _Guest] = {}
        self._guests: dict[WebAddress, _Guest] = {}
        self._strangers: dict[_Guest, float] = {}
        """With their deadlines, soonest first."""
        self._serials = itertools.count(1)
        self._handshakes_left = 0
        self._now = 0.0

    def _configure(self) -> QuicConfiguration:
        chain, key, pin = self._certificates.current
        self.url = str(dataclasses.replace(Url.parse(self._udp.url), key=pin))
        return configuration(is_client=False, certificate=chain[0], certificate_chain=chain[1:], private_key=key)

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        self._now, self._handshakes_left = now, MAX_HANDSHAKES
        if self._certificates.refresh(now):
            self._configuration = self._configure()
        busy: dict[_Guest, list[tuple[bytes, Any]]] = {}
        for datagram, source in self._udp.receive(now):
            if (guest := self._route(datagram, source)) is not None:
                busy.setdefault(guest, []).append((datagram, source))
        while self._strangers and (len(self._strangers) > MAX_STRANGERS or next(iter(self._strangers.values())) < now):
            oldest = next(iter(self._strangers))
            del self._strangers[oldest]
            oldest.end("the session was not used in time")
            busy[oldest] = []
        busy = {guest: [] for guest in self._guests.values() if guest.due_at <= now} | busy
        received: list[tuple[bytes, Address]] = []
        for guest, packets in busy.items():
            received += [(datagram, guest.address) for datagram in guest.advance(packets, now)]
            if guest.fault is not None:
                self.forget(guest.address)
                if guest.stream_id is not None:
                    received.append((b"", guest.address))
        return received

    def _route(self, datagram: bytes, source: Any) -> _Guest | None:
        try:
            header = packet.pull_quic_header(Buffer(data=datagram), self._configuration.connection_id_length)
        except ValueError:
            return None
        if header.destination_cid in self.by_id:
            return self.by_id[header.destination_cid]
        is_first = header.packet_type == packet.QuicPacketType.INITIAL and len(datagram) >= SMALLEST_MAX_DATAGRAM_SIZE
        if not is_first or header.version not in self._configuration.supported_versions:
            return None
        try:
            first_id = self._tokens.validate_token(
                address=source, destination_cid=header.destination_cid, token=header.token, now=self._now
            )
        except ValueError:
            self._challenge(header, source)
            return None
        return self._admit(first_id, header.destination_cid, source)

    def _challenge(self, header: Any, source: Any) -> None:
        """QUIC's Retry is its cookie: nothing is stored or signed until the address is proven."""
        new_id, first_id = os.urandom(self._configuration.connection_id_length), header.destination_cid
        token = self._tokens.create_token(
            address=source,
            original_destination_connection_id=first_id,
            retry_source_connection_id=new_id,
            now=max(self._now, 0.0),
        )
        retry = packet.encode_quic_retry(header.version, new_id, header.source_cid, first_id, token)
        self._udp.send([retry], source, self._now)

    def _admit(self, first_id: bytes, retry_id: bytes, source: Any) -> _Guest | None:
        if not self._handshakes_left:
            return None
        self._handshakes_left -= 1
        quic = QuicConnection(
            configuration=self._configuration,
            original_destination_connection_id=first_id,
            retry_source_connection_id=retry_id,
        )
        guest = _Guest(quic, self, WebAddress(source[0], source[1], next(self._serials)))
        guest.answer_to(retry_id)
        guest.answer_to(quic.host_cid)
        self._guests[guest.address], self._strangers[guest] = guest, self._now + 2 * OPENING_S
        return guest

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        if (guest := self._guests.get(address)) is not None:
            self._strangers.pop(guest, None)
            guest.send(datagrams, max(now, self._now))

    def forget(self, address: Any) -> None:
        if (guest := self._guests.pop(address, None)) is not None:
            self._strangers.pop(guest, None)
            for connection_id in guest.ids:
                self.by_id.pop(connection_id, None)
            guest.close(self._now)

    def next_due(self) -> float:
        return min((guest.due_at for guest in self._guests.values()), default=float("inf"))

    def close(self) -> None:
        for address in list(self._guests):
            self.forget(address)
        self._udp.close()


class _Request(Session):
    def __init__(self, quic: QuicConnection, udp: UdpTransport, url: Url) -> None:
        super().__init__(quic, udp)
        self._url = url

    def on_quic_event(self, event: events.QuicEvent) -> None:
        if not isinstance(event, events.HandshakeCompleted) or self.http is None:
            return
        url = self._url
        if url.key not in (None, self.quic.tls.peer_certificates[0].fingerprint(hashes.SHA256())):
            self.end(certificates.WRONG_PIN)
            return
        authority = str(Url("https", url.host, url.port)).removeprefix("https://")
        request = {"method": "CONNECT", "protocol": "webtransport", "scheme": "https", "authority": authority}
        headers = [
            (f":{name}".encode(), value.encode()) for name, value in (request | {"path": url.path or "/"}).items()
        ]
        self.http.send_headers(self.quic.get_next_available_stream_id(), headers)

    def on_headers(self, http: H3Connection, stream_id: int, headers: dict[bytes, str]) -> None:
        if headers.get(b":status") == "200":
            self.stream_id = stream_id
        else:
            self.end(f"the server refused the session with HTTP {headers.get(b':status')}")


class _Dialled(WebTransport):
    def __init__(self, url: Url, address: SocketAddress, trusted: bytes | None) -> None:
        self._udp = UdpTransport.towards(url, address)
        self.url, self.remote = str(url), self._udp.remote
        # A pin takes the place of an authority. It is checked before the session is asked for.
        checking = ssl.CERT_REQUIRED if url.key is None else ssl.CERT_NONE
        quic = QuicConnection(configuration=configuration(server_name=url.host, cadata=trusted, verify_mode=checking))
        self._session = _Request(quic, self._udp, url)
        self._deadline: float | None = None
        self._ended = False
        self._now = 0.0

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        session, self._now = self._session, now
        if self._ended:
            return []
        if self._deadline is None:
            self._deadline = now + OPENING_S
            session.quic.connect(self.remote, now)
        packets = self._udp.receive(now)
        if packets == [(b"", self.remote)]:
            session.end(self._udp.fault)
        datagrams = session.advance(packets, now)
        received: list[tuple[bytes, Address]] = [(datagram, self.remote) for datagram in datagrams]
        if session.stream_id is None and now > self._deadline:
            session.end(f"the session did not open within {OPENING_S:g} s")
        if session.fault is not None:
            self.fault = session.fault
            self.close()
            received.append((b"", self.remote))
        return received

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        self._session.send(datagrams, max(now, self._now))

    def next_due(self) -> float:
        return float("inf") if self._ended else self._now if self._deadline is None else self._session.due_at

    def close(self) -> None:
        if not self._ended and self._deadline is not None:
            self._session.close(self._now)
        self._ended = True
        self._udp.close()
