import datetime
import json
import re
import subprocess
import sys

import pytest

import tickwire as tw
from tests.web.kit import write_certificate
from tests.web.zoo import Zoo
from tickwire.transport.web import certificates

secure = pytest.mark.parametrize("scheme", ["wss", "wt"])


@secure
def test_a_client_accepts_only_the_certificate_that_it_pins(bench, scheme, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(write_certificate(tmp_path)[0]))  # Each system has its own words.
    url = bench.serve(f"{scheme}://127.0.0.1:0").urls[0].partition("#")[0]
    assert "not the one that #key= pins" in bench.refusal(f"{url}#key={'ab' * 32}")
    assert re.search("self.signed", bench.refusal(url.replace("127.0.0.1", "localhost")))
    assert bench.server.stats.bytes_received == 0


@secure
def test_a_certificate_from_files_is_checked_against_an_authority_and_renewed_in_place(bench, scheme, tmp_path):
    cert, key = write_certificate(tmp_path)
    url = bench.serve(f"{scheme}://127.0.0.1:0?cert={cert}&cert_key={key}", limits=tw.Limits(timeout_s=999)).urls[0]
    assert "#" not in url
    bench.join(f"{url}?ca={cert}").close()
    key.write_text("half-written")
    bench.update(61)
    bench.join(f"{url}?ca={cert}").close()
    write_certificate(tmp_path)
    bench.update(61)
    bench.join(f"{url}?ca={cert}")


def test_a_made_certificate_is_replaced_before_it_ends_and_pages_are_told(bench, monkeypatch):
    server = bench.serve("ws://127.0.0.1:0", "wt://127.0.0.1:0")
    urls = []
    for days in (0, 10, 11.5):
        moment = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days)
        monkeypatch.setattr(certificates, "_utc_now", lambda moment=moment: moment)
        bench.update(61)
        urls.append(json.loads(bench.get("/tickwire.json").body)["webtransport"])
    assert urls[0] == urls[1] != urls[2] == server.urls[1]
    bench.join(urls[2])


@secure
def test_files_that_do_not_make_a_certificate_are_named(scheme, tmp_path):
    (cert, key), (_, other) = write_certificate(tmp_path), write_certificate(tmp_path, "other")
    for query, complaint in (
        (f"cert={cert}", "server.crt holds no private key"),
        (f"cert={key}&cert_key={cert}", "server.key holds no certificate"),
        (f"cert={cert}&cert_key={other}", "other.key does not belong to"),
    ):
        with pytest.raises(tw.ConfigError, match=complaint):
            tw.Server(Zoo(), f"{scheme}://127.0.0.1:0?{query}")


def test_a_private_key_is_never_served(tmp_path):
    cert, key = write_certificate(tmp_path)
    with pytest.raises(tw.ConfigError, match="is in the static folder"):
        tw.Server(Zoo(), f"wss://127.0.0.1:0?cert={cert}&cert_key={key}&static={tmp_path}")


def test_without_aioquic_the_web_is_websocket_alone_and_wt_says_what_to_install():
    script = """
import sys; sys.modules["aioquic"] = None
from tickwire.transport import SystemPlatform, Url, web
print(web.web_urls())
SystemPlatform().listen(Url.parse("wt://127.0.0.1:0"))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "['ws://127.0.0.1:8000']\n"
    assert "pip install 'tickwire[webtransport]'" in result.stderr
