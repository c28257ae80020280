"""A token goes only to a server that has proved who it is, and shows in no repr or log."""

import logging

import pytest

import tickwire as tw
from tests.arena import Arena
from tickwire.beacon import Beacon, BeaconClient
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform

SECRET = "s3cr3t-of-the-account"


class Accounts(Arena, services=[Beacon()]):
    def on_login(self, login):
        self.login = login
        return login.token


def url_of(sim, pattern):
    address, _, key = sim.server.pinned_urls[0].partition("#key=")
    return pattern.format(port=address.rpartition(":")[2], key=key)


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        ("udp://game.invalid:{port}", "pinned_urls"),
        ("udp://192.0.2.7:{port}", "pinned_urls"),
        ("udp://localhost.invalid:{port}", "pinned_urls"),
        ("udp://127.0.0.1.invalid:{port}", "pinned_urls"),
        ("ws://game.invalid:{port}", "wss://"),
        ("ws://game.invalid:{port}#key={key}", "wss://"),
        ("steam://192.0.2.7:{port}", "Steam id"),
    ],
)
def test_no_secret_goes_to_a_server_that_proves_nothing(url, fix):
    sim, sent = Simulation(Accounts()), []
    url = url_of(sim, url)
    sim.hub.taps.append(lambda *datagram: sent.append(datagram))
    attempts = [
        lambda: sim.connect(url=url, token=SECRET),
        lambda: BeaconClient(url, secret=SECRET, platform=MemoryPlatform(sim.hub)),
        lambda: BeaconClient(url, platform=MemoryPlatform(sim.hub)).reserve(token=SECRET),
        lambda: sim.connect(url=url, wait=False).add_player(token=SECRET),
        lambda: sim.connect(url=url, options={"reservation": SECRET}),
        lambda: sim.connect(url=url, wait=False).add_player(options={"reservation": SECRET}),
    ]
    for attempt in attempts:
        with pytest.raises(tw.ConfigError, match=f"{fix}.*#key=any") as error:
            attempt()
        assert SECRET not in str(error.value)
    assert not sent


@pytest.mark.parametrize(
    "url",
    [
        "udp://game.invalid:{port}#key={key}",
        "udp://game.invalid:{port}#key=any",
        "ws://game.invalid:{port}#key=any",
        "wss://game.invalid:{port}",
        "udp://localhost:{port}",
        "udp://127.8.0.1:{port}",
        "udp://0.0.0.0:{port}",
        "udp://[::1]:{port}",
    ],
)
def test_a_token_goes_to_a_proved_or_local_server(url):
    sim = Simulation(Accounts())
    sim.connect(url=url_of(sim, url), token=SECRET)
    assert sim.game.login.token == SECRET


def test_no_repr_or_log_shows_a_secret(caplog):
    caplog.set_level(logging.DEBUG)
    sim, parties = Simulation(Accounts()), []
    server = sim.server.service(Beacon)
    server.on_reserve = parties.append
    reply = sim.beacon().reserve(2, token=SECRET)
    sim.run(until=reply.done)
    seats = reply.result()
    ada = sim.connect("ada", token=SECRET, options=seats.options(0) | {"password": SECRET})
    shown = repr([ada, sim.game.login, sim.server.session.seats, sim.server.players, parties, seats, reply])
    for secret in (SECRET, seats.key, *seats.tickets):
        assert secret not in shown + caplog.text
