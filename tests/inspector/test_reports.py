"""What clients tell an inspector: the fields that were corrected."""

import pytest
from rich.console import Console

import tickwire as tw
from tests.inspector.kit import figures, findings, inspected
from tests.web.node import Page
from tests.web.test_client import as_on_the_web, node  # noqa: F401
from tickwire.inspector import Inspector, terminal
from tickwire.schema import pack
from tickwire.testing import Simulation

# ruff: noqa: F811

CHANNEL = "inspector.reports"


class Pad(tw.Input):
    run: int = 0


class Ball(tw.Actor):
    height: int = tw.field(predicted=True)

    def step(self, dt):
        self.height += 1


class Hero(tw.Actor):
    name: str = ""
    x: int = tw.field(predicted=True)
    fuel: int = tw.field(predicted=True)

    def simulate(self, controls: Pad, dt):
        self.x += controls.run


class Yard(tw.Game, actors=[Ball, Hero]):
    def on_start(self):
        self.ball = self.world.spawn(Ball())

    def on_join(self, player):
        self.world.spawn(Hero(), owner=player)


def corrections(host):
    keys = "class", "field", "actor", "is_own", "player", "count"
    return {tuple(row[key] for key in keys) for row in host.game.service(Inspector).stats()["corrections"]}


def meddle(sim, host, times):
    """The server changes one field of the pawn and one of the ball, which no client can foresee."""
    for _ in range(times):
        host.players[0].pawn.fuel += 1
        host.game.ball.height += 100
        sim.run(1)
    sim.run(3)


@pytest.mark.parametrize("is_many", [False, True])
def test_the_server_learns_which_fields_of_which_actors_were_corrected_despite_loss(is_many):
    sim = inspected(Yard if is_many else Yard(), network=tw.Network(latency_ms=40, loss=0.1), seed=2)
    ada = sim.connect("ada")
    host = sim.match_of(ada) if is_many else sim.server
    sim.run(3)
    before = {row[:2]: row[-1] for row in corrections(host)}
    meddle(sim, host, 5)
    assert corrections(host) == {
        ("Hero", "fuel", host.players[0].pawn.id, True, ada.player.id, 5),
        ("Ball", "height", host.game.ball.id, False, ada.player.id, 5 + before.get(("Ball", "height"), 0)),
    }
    ada.close()
    sim.clients.remove(ada)
    sim.run(1)
    assert is_many or corrections(host) == set()


def test_a_page_reports_the_same(node):
    sim = inspected(Yard(), network=tw.Network(latency_ms=40))
    page = Page(node, sim)
    page("client.predict('Hero', (me, pad) => { me.x += pad.run })")
    page("client.predict('Ball', { step: (ball) => { ball.height++ } })")
    sim.run(3)
    assert corrections(sim.server) == set()
    meddle(sim, sim.server, 4)
    (player,) = sim.server.players
    assert corrections(sim.server) == {
        ("Hero", "fuel", player.pawn.id, True, player.id, 4),
        ("Ball", "height", sim.game.ball.id, False, player.id, 4),
    }


def test_frequent_corrections_name_their_field_in_the_findings_and_the_terminal(capsys):
    sim = inspected(Yard())
    sim.connect("ada")
    for _ in range(30):
        sim.server.players[0].pawn.fuel += 1
        sim.run(0.25)
    (text,) = findings(sim.server, "warning")
    assert text.startswith("Prediction is often corrected for ada") and text.endswith("most often in Hero.fuel.")
    Console(width=80).print(terminal.render(vars(sim.server.stats)))
    assert any("Hero.fuel" in line and "own" in line for line in capsys.readouterr().out.splitlines())


def test_a_match_is_not_charged_the_corrections_that_a_player_had_in_the_one_before():
    sim = inspected(Yard)
    ada = sim.connect("ada")
    old = sim.match_of(ada)
    sim.run(1)
    meddle(sim, old, 15)
    new = old.move(old.players[0], tw.NewMatch())
    sim.run(until=lambda: new.players)
    sim.run(2)
    meddle(sim, new, 1)
    assert new.game.service(Inspector).stats()["players"][0]["corrections"] == 1


def test_without_an_inspector_there_is_not_even_a_channel():
    sim = Simulation(Yard())
    ada = sim.connect("ada")
    meddle(sim, sim.server, 2)
    assert ada.stats.services["prediction"]["corrections"] and CHANNEL not in ada.stats.channel_bytes_sent


@pytest.mark.parametrize(
    "report",
    [
        b"\xc1",
        pack([False, [["<b>", "\x1b[2J", True, 1, 1]]]),
        pack([False, [[9, 2, True, 1, 1]]]),
        pack([False, [[1, 1, True, 1, 1]]]),
        pack([False, [[1, 2, True, -1, 1]]]),
        pack([False, [[1, 2, True, 1, 2**40]]]),
        pack([False, [[1, 2, True, 1, 1]] * 33]),
    ],
)
def test_a_report_of_anything_but_the_games_predicted_fields_closes_its_sender(report):
    sim = inspected(Yard())
    eve, ada = sim.connect("eve"), sim.connect("ada")
    eve.session.send(CHANNEL, report)
    sim.run(1)
    assert eve.reason.cause is tw.Cause.PROTOCOL and ada.reason is None
    assert figures(sim.server)["corrections"] == []


def test_a_client_that_names_many_actors_has_one_row_for_the_field():
    sim = inspected(Yard())
    eve = sim.connect("eve")
    for first in range(0, 320, 32):
        eve.session.send(CHANNEL, pack([False, [[1, 2, True, first + n, 1] for n in range(32)]]))
        sim.run(0.2)
    assert corrections(sim.server) == {("Hero", "x", 319, True, eve.player.id, 320)}
