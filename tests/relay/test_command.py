"""`tickwire relay` as a real process, on loopback."""

import dataclasses
import json
import os
import re
import signal
import socket
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, command, wait_for
from tests.relay.game import Count, Echoing
from tests.web.browsers import Nginx
from tests.web.kit import write_certificate
from tickwire.cli import main
from tickwire.transport import Url
from tickwire.transport.machine import SystemMachine

KEY = "5e" * 32


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


@pytest.fixture
def printed(capsys):
    """The URL of a relay that ends at once."""

    def run(*arguments, listen=(ANY_PORT,)):
        code = main(["relay", "--seconds", "0", *(f"--listen={url}" for url in listen), *map(str, arguments)])
        out, err = capsys.readouterr()
        if code:
            raise tw.ConfigError(err)
        (line,) = out.splitlines()
        return Url.parse(line)

    return run


@contextmanager
def relay(*arguments, **options):
    with command("relay", "--listen", ANY_PORT, *arguments, **options) as process:
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        yield process, url


@contextmanager
def playing(url, **options):
    with tw.Server(Echoing(), url) as server:
        code = wait_for(lambda: server.code, [server])
        with tw.Client(Echoing, url, code=code, **options) as client:
            wait_for(lambda: client.player, [server, client])
            yield server, client


def echo(server, client, number):
    back = []
    client.on(Count, lambda message: back.append(message.number))
    client.send(Count(number=number))
    return wait_for(lambda: back, [server, client])


def scrape(process, token):
    site = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+/", line)))
    with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
        urllib.request.urlopen(f"{site}metrics")
    refusal.value.close()

    def read():
        request = urllib.request.Request(f"{site}metrics", headers={"Authorization": f"Bearer {token}"})
        with urllib.request.urlopen(request) as reply:
            rows = [line.split() for line in reply.read().decode().splitlines() if not line.startswith("#")]
        return {name.removeprefix("tickwire_relay_"): float(value) for name, value in rows}

    return read


def test_a_game_plays_through_it_and_on_through_a_drain(tmp_path):
    urls, drain, token = tmp_path / "relay.url", tmp_path / "drain", "t" * 16
    flags = "--url-file", urls, "--drain-file", drain, "--drain-s", 600, "--metrics-port", 0, "--game", "game:Echoing"
    with relay(*flags, env=os.environ | {"TICKWIRE_METRICS_TOKEN": token}) as (process, url):
        assert urls.read_text() == f"{url}\n"
        metrics = scrape(process, token)
        with playing(url, direct=False) as (server, client):
            assert (echo(server, client, 1), client.stats.path) == ([1], "relayed")
            before = metrics()
            assert (before["hosts"], before["guests"], before["draining"]) == (1, 1, 0)
            drain.touch()
            wait_for(lambda: metrics()["draining"], [server, client])
            with tw.Server(Echoing(), url) as late:
                wait_for(lambda: 'drops_total{reason="refused"}' in metrics(), [late, server, client])
                assert late.code is None
            assert echo(server, client, 2) == [2]
            assert metrics()["forwarded_bytes_total"] > before["forwarded_bytes_total"] > 0
        assert process.wait(60) == 0
    assert urls.read_text() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="no process can send another SIGTERM")
def test_sigterm_drains_and_a_second_one_ends_it():
    with relay("--drain-s", 600) as (process, url), playing(url, direct=False) as (server, client):
        process.send_signal(signal.SIGTERM)
        for number in range(10):
            assert echo(server, client, number) == [number]
        assert process.poll() is None
        process.send_signal(signal.SIGTERM)
        wait_for(lambda: process.poll() is not None, [server, client])
        assert process.returncode == 0


def test_the_key_outlasts_a_restart_from_any_folder(printed, home, monkeypatch):
    first = printed()
    monkeypatch.chdir(home / ".tickwire")
    assert printed().key == first.key != printed("--key-file", "other.key").key
    assert sys.platform == "win32" or (home / ".tickwire/relay.key").stat().st_mode & 0o77 == 0


def test_the_key_may_come_from_a_variable_or_the_config_file(printed, home, monkeypatch):
    (home / "relay.key").write_text(f"tickwire-secret-key-1 {KEY}")
    (home / "relay.toml").write_text(f'key = "{KEY}"\n[limits]\nbytes_per_s = 9000\n')
    key = printed("--key-file", home / "relay.key").key
    assert printed("--config", home / "relay.toml").key == key
    monkeypatch.setenv("TICKWIRE_KEY", KEY)
    assert printed().key == key
    assert not (home / ".tickwire").exists()


@pytest.mark.parametrize(
    ("addresses", "host"),
    [
        (["10.0.0.5", "172.17.0.1", "93.184.216.34", "2a00::1"], "93.184.216.34"),
        (["10.0.0.5", "2a00::1"], "10.0.0.5"),
        ([], "127.0.0.1"),
    ],
)
def test_on_every_interface_it_prints_the_address_that_most_can_reach(printed, monkeypatch, caplog, addresses, host):
    monkeypatch.setattr(SystemMachine, "addresses", lambda machine: addresses)
    assert printed(listen=["udp://0.0.0.0:0"]).host == host
    assert ("--public-host" in caplog.text) == (host != "93.184.216.34")


def test_it_prints_the_public_names_that_it_is_given(printed):
    flags = "--public-host", "Relay.example", "--public-ws", "wss://relay.example/ws"
    url = printed(*flags, listen=[ANY_PORT, "ws://127.0.0.1:0?proxies=127.0.0.1"])
    assert (url.host, url.settings) == ("relay.example", (("ws", "wss://relay.example/ws"),))
    assert printed("--public-ws", "ws://relay.example/ws").settings == (("ws", "ws://relay.example:80/ws"),)
    assert printed("--public-host", "[2001:db8::1]").host == "2001:db8::1"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--key", KEY], "set TICKWIRE_KEY instead"),
        (["--metrics-token", KEY], "set TICKWIRE_METRICS_TOKEN instead"),
        (["--key-file", ""], "--key-file is empty"),
        (["--game", ""], "--game is empty"),
        (["--game", "arena.py"], "name of a game's class"),
        (["--limits", "byte_per_s=5"], "did you mean bytes_per_s"),
        (["--limits", "links=0"], "must be a positive whole number"),
        (["--public-host", "relay.example:7770"], "name or IP address alone"),
        (["--public-host", "0.0.0.0"], "name or IP address alone"),
        (["--public-ws", "https://relay.example"], "ws:// or wss:// URL"),
        (["--metrics-port", "0", "--metrics-host", "0.0.0.0"], "set TICKWIRE_METRICS_TOKEN"),
        (["--listen", "wss://127.0.0.1:0"], "needs cert"),
        (["--listen", "udp://0.0.0.0:0", "--listen", "ws://127.0.0.1:0"], "public_ws"),
    ],
)
def test_a_mistake_stops_it_and_names_the_fix(printed, arguments, words):
    with pytest.raises(tw.ConfigError, match=words) as error:
        printed(*arguments)
    assert KEY not in str(error.value)


@pytest.mark.parametrize("variable", ["TICKWIRE_GAME", "TICKWIRE_KEY", "TICKWIRE_KEYFILE", "TICKWIRE_TOKEN_SECRET"])
def test_an_empty_or_misspelt_guard_stops_it(printed, monkeypatch, variable):
    monkeypatch.setenv(variable, "")
    with pytest.raises(tw.ConfigError, match=variable):
        printed()


def without_udp(url, silent, cert):
    """Its UDP leads to a port that never answers, and its certificate is believed."""
    url, port = Url.parse(url), silent.getsockname()[1]
    web = dataclasses.replace(Url.parse(dict(url.settings)["ws"]), settings=(("ca", str(cert)),))
    return str(dataclasses.replace(url, port=port, settings=(("ws", str(web)),)))


@pytest.fixture
def silent():
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.bind(("127.0.0.1", 0))
        yield sock


def test_it_takes_wss_with_a_certificate(tmp_path, silent):
    cert, key = write_certificate(tmp_path)
    flags = "--listen", "wss://127.0.0.1:0", "--cert", cert, "--cert-key", key
    with relay(*flags) as (_, url), playing(without_udp(url, silent, cert)) as (server, client):
        assert echo(server, client, 1) == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs nginx")
def test_it_takes_wss_behind_nginx(tmp_path, silent):
    with Nginx(tmp_path) as nginx, socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))  # Not listening, so the relay can take it.
        inner = f"ws://127.0.0.1:{holder.getsockname()[1]}?proxies=127.0.0.1"
        with relay("--listen", inner, "--public-ws", f"wss://127.0.0.1:{nginx.port}/relay") as (_, url):
            nginx.start([inner])
            cert = dict(Url.parse(nginx.wss).settings)["ca"]
            with playing(without_udp(url, silent, cert)) as (server, client):
                assert echo(server, client, 1) == [1]


def test_origins_keep_other_sites_pages_out():
    with relay("--listen", "ws://127.0.0.1:0", "--origins", "https://game.example") as (_, url):
        listing = f"http{dict(Url.parse(url).settings)['ws'].removeprefix('ws')}/tickwire.json?origin=https://"
        with urllib.request.urlopen(f"{listing}game.example") as reply:
            assert json.load(reply) == {"webtransport": None}
        with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
            urllib.request.urlopen(f"{listing}other.example")
        refusal.value.close()
