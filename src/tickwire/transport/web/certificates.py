"""A server's TLS certificate: the user's files, or one that it makes for itself and that clients pin by its hash."""

from __future__ import annotations

import datetime
import os
import ssl
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from tickwire.errors import ConfigError
from tickwire.logs import get_logger
from tickwire.transport import secrecy

OPTIONS = ("cert", "cert_key")
CHECK_INTERVAL_S = 60.0
CLOCK_SLACK = datetime.timedelta(days=1)
"""A made certificate starts this early and is replaced this early, for clients whose clocks are wrong."""
WRONG_PIN = "the server's certificate is not the one that #key= pins"

_PEM = serialization.Encoding.PEM
_log = get_logger("tickwire.transport")


class Certificate(NamedTuple):
    chain: list[x509.Certificate]
    key: PrivateKeyTypes
    pin: bytes | None
    """The hash of one that no authority vouches for."""

    def ssl_context(self) -> ssl.SSLContext:
        # The ssl module reads only files, so the key passes through one, encrypted.
        password = os.urandom(32).hex().encode()
        key = self.key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(password)
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "server.pem")
            path.write_bytes(b"".join([key, *(link.public_bytes(_PEM) for link in self.chain)]))
            try:
                context.load_cert_chain(path, password=password)
            except ssl.SSLError as error:
                raise ConfigError(f"the certificate cannot be used: {error.reason}") from None
        return context


class Certificates:
    """Keeps `current` usable: files are read again when they change, and a made one is replaced before it ends."""

    def __init__(self, options: Mapping[str, str], lifetime_days: int) -> None:
        if "cert_key" in options and "cert" not in options:
            raise ConfigError("cert_key= needs cert=, the file with the certificate")
        for name in OPTIONS:
            if name in options and (not options[name].strip() or "-----BEGIN" in options[name]):
                raise ConfigError(f"{name}= takes the name of a PEM file; it is empty, or holds the file's text")
        self.files = [Path(options[name]).expanduser().absolute() for name in OPTIONS if name in options]
        self._lifetime = datetime.timedelta(days=lifetime_days)
        self._checked_at = float("-inf")
        self.current = _load(self.files[0], self.files[-1]) if self.files else _make(self._lifetime)
        if self.files:
            secrecy.tighten(self.files[-1])

    def refresh(self, now: float) -> bool:
        """True if `current` is new."""
        if now - self._checked_at < CHECK_INTERVAL_S:
            return False
        self._checked_at, old = now, self.current
        if self.files:
            try:
                self.current = _load(self.files[0], self.files[-1], is_renewal=True)
            except ConfigError as error:
                _log.warning("keeping the certificate in use: %s", error)
        elif _utc_now() > old.chain[0].not_valid_after_utc - CLOCK_SLACK:
            self.current = _make(self._lifetime)
        return self.current.chain != old.chain


def _utc_now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def _make(lifetime: datetime.timedelta) -> Certificate:
    key, start = ec.generate_private_key(ec.SECP256R1()), _utc_now() - CLOCK_SLACK
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "tickwire")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
    builder = builder.not_valid_before(start).not_valid_after(start + lifetime)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    certificate = builder.sign(key, hashes.SHA256())
    return Certificate([certificate], key, certificate.fingerprint(hashes.SHA256()))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None


def read_chain(path: Path) -> list[x509.Certificate]:
    data = _read(path)
    try:
        return x509.load_pem_x509_certificates(data)
    except ValueError:
        raise ConfigError(f"{path} holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)") from None


def _load(chain_path: Path, key_path: Path, is_renewal: bool = False) -> Certificate:
    chain, data = read_chain(chain_path), _read(key_path)
    try:
        # Validating an RSA key takes longer than a tick. It is still compared with the certificate's.
        key = serialization.load_pem_private_key(data, None, unsafe_skip_rsa_key_validation=is_renewal)
    except TypeError:
        raise ConfigError(f"the key in {key_path} is encrypted; a server needs it without a password") from None
    except ValueError:
        raise ConfigError(f"{key_path} holds no private key in PEM form; name the key's file in cert_key=") from None
    if key.public_key() != chain[0].public_key():
        raise ConfigError(f"the key in {key_path} does not belong to the first certificate in {chain_path}")
    return Certificate(chain, key, None)


def authorities(options: Mapping[str, str]) -> bytes | None:
    """What a client's `?ca=` file holds, as PEM. It is trusted in place of the usual authorities."""
    if "ca" not in options:
        return None
    return b"".join(link.public_bytes(_PEM) for link in read_chain(Path(options["ca"]).expanduser()))
