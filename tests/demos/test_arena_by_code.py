"""`tickwire demo --relay`, as the host and as a guest."""

import contextlib
import json
import re
import socket

import pytest

import tickwire as tw
from tests.demos.kit import refusal_of, report_of
from tests.web.browsers import Background
from tickwire.cli import main
from tickwire.demos.arena import hosting
from tickwire.demos.arena.game import Arena, Controls, Roll, RollCall, Ship, Sighting
from tickwire.demos.arena.roll_call import OpenArena, Witness, sighting_of
from tickwire.demos.kit import Options
from tickwire.relay import Relay
from tickwire.testing import Simulation
from tickwire.transport import Url
from tickwire.transport.web import page_url


@pytest.fixture
def background():
    with Background() as background:
        yield background


@pytest.fixture
def relay(background):
    return background.add(Relay("udp://127.0.0.1:0", "ws://127.0.0.1:0"))


class Hosting(contextlib.ExitStack):
    """The host's demo, for a `Background` to run."""

    def __init__(self, relay=None, web=False, listen=None, **options):
        super().__init__()
        self.demo = hosting.HostedArena(Options(headless=True, **options), "host", web, listen, relay)
        self.enter_context(self.demo.resources)

    def update(self):
        self.demo.update()
        self.demo.frame(1 / 100)


@pytest.mark.parametrize(("option", "path"), [("", "direct"), ("&direct=false", "relayed")])
def test_a_guest_joins_by_the_code_that_the_host_prints_and_sees_what_the_host_has(
    capsys, background, relay, option, path
):
    host = background.add(Hosting(relay.url.replace("#", f"{option}#"), bots=2)).demo
    background.until(host.is_ready)
    code = re.fullmatch(r"friends join with the code (\w{8})\n", capsys.readouterr().out)[1]
    report = report_of(capsys, "--relay", relay.url, "--code", code.lower(), "--seconds", 3)
    assert (report["converged"], report["path"], report["clients"], report["errors"]) == (True, path, 1, 0)
    assert host.figures()["visitors"] == [path]


def test_the_hosts_report_has_its_code(capsys, relay):
    report = report_of(capsys, "--relay", relay.url, "--seconds", 0.1, "--bots", 0)
    assert (report["converged"], len(report["code"]), report["visitors"]) == (True, 8, [])


def test_a_guest_stops_when_the_host_ends_and_says_so(capsys, background, relay):
    class Brief(Hosting):
        def update(self):
            super().update()
            if self.demo.figures()["visitors"]:
                self.demo.server.world.after(1, self.demo.rest)

    host = background.add(Brief(relay.url, bots=0)).demo
    code = background.until(lambda: host.code)
    main(["demo", "--relay", relay.url, "--code", code, "--headless", "--json", "--seconds", "500"])
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["ended"] == "the host has ended the demo"


def test_a_failure_is_told_in_a_players_words(capsys, background, relay):
    assert (
        refusal_of(capsys, "--relay", relay.url, "--code", "XXXX") == "tickwire: cannot join: no game has that code\n"
    )
    with background.lock:  # The relay stands still.
        assert re.search(r"cannot host: the relay \S+ does not answer", refusal_of(capsys, "--relay", relay.url))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--code XXXX", "--code needs --relay"),
        ("--relay udp://127.0.0.1:1", "starts with relay://"),
        ("--relay relay://127.0.0.1:1 --code XXXX --web", "are for the host"),
    ],
)
def test_flags_that_do_not_fit_are_refused(capsys, arguments, cause):
    assert cause in refusal_of(capsys, *arguments.split())


def test_the_link_has_the_first_usual_port_that_is_free_at_each_start(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        first = taken.getsockname()[1]
        monkeypatch.setattr(hosting, "USUAL_PORTS", range(first, min(first + 10, 65_536)))
        links = []
        for _ in range(2):
            with Hosting(web=True, bots=0) as host:
                links.append(page_url(host.demo.server.urls))
    assert links[0] == links[1] and first < Url.parse(links[0]).port < first + 10


def test_the_network_flag_reaches_visitors_and_the_hosts_own_players_only_once(background):
    host = background.add(Hosting(listen="127.0.0.1:0", bots=0, network="latency_ms=150")).demo
    visitor = background.add(tw.Client(Arena, host.server.urls[1]))
    background.until(lambda: visitor.player and visitor.stats.rtt_ms > 280)
    with background.lock:
        assert [player.network for player in host.server.players if player.name == "host"] == [None]


@pytest.mark.parametrize("lie", [None, "position", "score", "missing", "extra"])
def test_a_guest_agrees_only_with_a_host_that_has_what_it_sees(lie):
    class Lying(OpenArena):
        @tw.on_message(RollCall)
        def answer(self, player, message):
            ships = {ship.id: vars(sighting_of(ship, ship.position)) for ship in self.world.all(Ship)}
            first = next(iter(ships))
            match lie:
                case "position":
                    ships[first] = ships[first] | {"position": (99, 99)}
                case "score":
                    ships[first] = ships[first] | {"score": 9}
                case "missing":
                    del ships[first]
                case "extra":
                    ships[99] = ships[first]
            player.send(Roll(ships={id: Sighting(**fields) for id, fields in ships.items()}))

    sim = Simulation(Lying() if lie else OpenArena(), seed=1, network=tw.Network.named("bad"))
    sim.connect("flier").controls = Controls(move=(0.2, 0.1))
    witness = Witness(sim.connect("guest"))
    sim.each_frame.append(witness.update)
    sim.run(5)
    assert witness.agrees is (lie is None)
