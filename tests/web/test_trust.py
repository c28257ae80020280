"""Which authorities a wss:// client believes."""

import datetime
import ipaddress
import ssl
import threading

import pytest
import truststore
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.web.kit import write_certificate

PEM = serialization.Encoding.PEM


@pytest.fixture(autouse=True)
def _no_variables(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)


def issue(folder, host="127.0.0.1"):
    """An authority with no key usage, as `openssl req -x509` makes, and a certificate from it with no key ids."""
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    ca, server = (x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]) for name in ("ca", "server"))
    for file, name, own, extension in [
        ("ca.crt", ca, ca_key, x509.BasicConstraints(True, None)),
        ("server.crt", server, key, x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(host))])),
    ]:
        builder = x509.CertificateBuilder(ca, name, own.public_key(), x509.random_serial_number(), now - day, now + day)
        signed = builder.add_extension(extension, name is ca).sign(ca_key, hashes.SHA256())
        (folder / file).write_bytes(signed.public_bytes(PEM))
    (folder / "server.key").write_bytes(
        key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return f"wss://127.0.0.1:0?cert={folder / 'server.crt'}&cert_key={folder / 'server.key'}"


def test_a_home_made_authority_is_believed_on_every_python(bench, tmp_path):
    url = bench.serve(issue(tmp_path)).urls[0]
    bench.assert_playing(bench.join(f"{url}?ca={tmp_path / 'ca.crt'}"))


def test_a_certificate_that_is_turned_down_says_what_to_do(bench, tmp_path):
    url = bench.serve(issue(tmp_path, host="127.0.0.2")).urls[0]
    assert "subjectAltName=" in bench.refusal(f"{url}?ca={tmp_path / 'ca.crt'}")
    assert "of its authority in ?ca=" in bench.refusal(f"{url}?ca={write_certificate(tmp_path, 'other')[0]}")


def test_openssls_variable_names_the_authorities(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
    bench.assert_playing(bench.join(bench.serve(issue(tmp_path)).urls[0]))


def test_the_system_does_not_know_a_home_made_authority(bench, tmp_path):
    client = bench.dial(bench.serve(issue(tmp_path)).urls[0])
    bench.until(lambda: client.session.dialer.fault, step_s=0)
    assert client.session.dialer.fault.startswith("TLS failed: ")


def test_the_system_judges_by_default_and_holds_up_no_frame(bench, tmp_path, monkeypatch):
    """As on macOS, where OpenSSL has no roots, and the system may fetch from the network before it answers."""
    url, is_asked, may_answer = bench.serve(issue(tmp_path)).urls[0], threading.Event(), threading.Event()

    class Slow(ssl.SSLObject):
        def do_handshake(self):
            super().do_handshake()
            is_asked.set()
            assert threading.current_thread() is not threading.main_thread() and may_answer.wait(60)

    def keychain(protocol):
        context = ssl.SSLContext(protocol)
        context.load_verify_locations(tmp_path / "ca.crt")
        context.sslobject_class = Slow
        return context

    monkeypatch.setattr(truststore, "SSLContext", keychain)
    client = bench.dial(url)
    bench.until(is_asked.is_set, step_s=0)
    for _ in range(100):
        bench.update()
    assert client.player is None
    may_answer.set()
    bench.until(lambda: client.player, step_s=0.0001)
    bench.assert_playing(client)
