"""On loopback, with real sockets."""

import json
import threading
from contextlib import ExitStack, contextmanager

import pytest

import tickwire as tw
from tests.relay.game import Count, Echoing
from tickwire.cli import main
from tickwire.hosting import Config, host
from tickwire.hosting.serving import run_without_signals
from tickwire.relay import Relay
from tickwire.relay.address import RelayAddress
from tickwire.transport import Url, waiting

PATIENCE = 60_000


def until(condition, *parts):
    for _ in range(PATIENCE):
        for part in parts:
            part.update()
        if condition():
            return
        waiting.wait([], 0.001)
    raise AssertionError("it did not happen")


@contextmanager
def running(thing, run):
    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield thing
    finally:
        thing.stop()
        thread.join()


@pytest.fixture
def relay():
    relay = Relay("udp://127.0.0.1:0")
    with running(relay, relay.run):
        yield relay


def without_udp(relay, stack):
    """The same relay, by a URL whose UDP port leads to nobody."""
    url, deaf = Url.parse(relay.url), stack.enter_context(tw.Server(Echoing(), "udp://127.0.0.1:0"))
    return str(
        Url("relay", url.host, Url.parse(deaf.urls[0]).port, "", (("ws", str(RelayAddress.of(url).web_url)),), url.key)
    )


@pytest.mark.parametrize("blocked", ["nobody", "host", "guest"])
@pytest.mark.parametrize("direct", [True, False])
def test_a_game_is_played_by_its_code(relay, direct, blocked):
    with ExitStack() as stack:
        urls = {end: without_udp(relay, stack) if end == blocked else relay.url for end in ("host", "guest")}
        server = stack.enter_context(tw.Server(Echoing(), urls["host"], direct=direct))
        until(lambda: server.code, server)
        ada, back = stack.enter_context(tw.Client(Echoing, urls["guest"], code=server.code, token="secret")), []
        ada.on(Count, lambda message: back.append(message.number))
        for number in range(1000):  # Enough to fill datagrams.
            ada.send(Count(number=number))
        until(lambda: ada.reason or (len(back) == 1000 and (ada.stats.path == "direct") == direct), server, ada)
        assert back == list(range(1000)) and ada.reason is None
        assert {port.local[0] for port in server.session.endpoint.host.ports._watched()} == {"127.0.0.1"}


def test_serve_publishes_its_code_and_ping_shows_the_way(relay, tmp_path, capsys):
    config = Config(listen=relay.url, url_file=str(tmp_path / "url"))
    server = host(Echoing(), config)
    with running(server, lambda: run_without_signals(server, config)):
        until((tmp_path / "url").exists)
        url = (tmp_path / "url").read_text().strip()
        assert url == server.urls[0] and Url.parse(url).path == f"/{server.code}"

        assert main(["ping", relay.url, "--code", server.code.lower(), "--timeout-s", "60"]) == 0
        rows = dict(line.split(None, 1) for line in capsys.readouterr().out.splitlines())
        assert rows["relay"].endswith("by UDP") and rows["here"].startswith("the router keeps ports")
        assert rows["path"].startswith("relayed until the login") and rows["game"] == "Echoing"

        assert main(["ping", url, "--json", "--timeout-s", "60"]) == 0
        assert json.loads(capsys.readouterr().out).items() >= {"router": "keeps_ports", "players": 0}.items()
    assert main(["ping", url, "--timeout-s", "60"]) == 1
    assert capsys.readouterr().err == "tickwire: the host has gone\n"


def test_ping_reaches_a_host_that_has_no_beacon(relay, capsys):
    server = tw.Server(Echoing(), relay.url)
    with running(server, server.run):
        until(lambda: server.code)
        assert main(["ping", relay.url, "--code", server.code, "--json", "--timeout-s", "60"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"game": "Echoing", "host_router": "keeps_ports"}.items()


def test_ping_tries_a_relay_alone(relay, capsys):
    with ExitStack() as stack:
        assert main(["ping", without_udp(relay, stack), "--timeout-s", "60"]) == 0
    assert "by WebSocket" in (shown := capsys.readouterr().out) and "lets no UDP" in shown


def test_ping_says_when_the_relay_does_not_answer(capsys):
    with Relay("udp://127.0.0.1:0") as never_updated:
        assert main(["ping", never_updated.url, "--timeout-s", "0.1"]) == 1
    assert "does not answer" in capsys.readouterr().err
