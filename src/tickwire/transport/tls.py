"""TLS on a TCP connection that never blocks, and whom a client trusts."""

from __future__ import annotations

import os
import socket
import ssl
import threading

from tickwire.transport.tcp_socket import PEER_CLOSED, READ_BYTES, TcpSocket

_ADVICE = {
    **dict.fromkeys((18, 19, 20), "; for a certificate of your own, name the file of its authority in ?ca="),
    **dict.fromkeys((62, 64), '; make it with -addext "subjectAltName=DNS:name" or "subjectAltName=IP:address"'),
}
"""By OpenSSL's X509_V_ERR code: an unknown issuer, and a certificate that is for another host."""


def trusting(authorities: str | None) -> ssl.SSLContext:
    """A client's context, which trusts these authorities in PEM form and no others, or with None the system's."""
    if authorities is None and not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        # OpenSSL alone finds no roots on macOS, nor those that Windows has yet to fetch. The import takes a while.
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Not `create_default_context`: from Python 3.13 it refuses an authority that `openssl req -x509` has made.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if authorities is None:
        context.load_default_certs()
    else:
        context.load_verify_locations(cadata=authorities)
    return context


class TlsSocket(TcpSocket):
    def __init__(self, sock: socket.socket, context: ssl.SSLContext | None, server_name: str | None = None) -> None:
        """`server_name` is given on the side that dials.

        With no `context`, the system judges the server. It may ask the network about that, so each step of the
        handshake then runs on a thread.
        """
        super().__init__(sock)
        self.established = False
        self.peer_certificate = b""
        self._context, self._server_name = context, server_name
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls: ssl.SSLObject | None = None
        self._step: threading.Thread | None = None
        """While it lives, it alone touches the three above."""
        self._has_shaken_hands = False

    def read(self, most_bytes: int = READ_BYTES) -> bytes:
        if self._step is not None and self._step.is_alive():
            return b""
        self._incoming.write(data := super().read(most_bytes))
        if not self._has_shaken_hands and (data or self._tls is None):
            if self._context is None:
                self._step = threading.Thread(None, self._shake_hands, "tickwire tls", daemon=True)
                self._step.start()
                return b""
            self._shake_hands()
        self.established = self._has_shaken_hands
        parts = []
        if self.established and self._tls is not None:
            try:
                while part := self._tls.read(READ_BYTES):
                    parts.append(part)
                self._end(PEER_CLOSED)
            except ssl.SSLError as error:
                self._on_tls_error(error)
        self.unsent += self._outgoing.read()
        return b"".join(parts)

    def _shake_hands(self) -> None:
        try:
            if self._tls is None:
                context, name = self._context or trusting(None), self._server_name
                self._tls = context.wrap_bio(self._incoming, self._outgoing, name is None, name)
            self._tls.do_handshake()
            self.peer_certificate = self._tls.getpeercert(binary_form=True) or b""
            self._has_shaken_hands = True
        except (OSError, ValueError) as error:
            self._on_tls_error(error)

    def _on_tls_error(self, error: Exception) -> None:
        if not isinstance(error, ssl.SSLWantReadError):
            cause = getattr(error, "verify_message", None) or getattr(error, "reason", None) or error
            self._end(f"TLS failed: {cause}{_ADVICE.get(getattr(error, 'verify_code', 0), '')}")

    def write(self, data: bytes) -> None:
        if data and self.fault is None and self.established and self._tls is not None:
            self._tls.write(data)
            super().write(self._outgoing.read())
