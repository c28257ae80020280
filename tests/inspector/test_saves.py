"""The inspector on a server that was restored from a save, and in a pause."""

import pytest

import tickwire as tw
from tests.inspector.kit import figures, findings, inspected, row
from tickwire.inspector import Inspector


class Controls(tw.Input):
    push: int = 0


class Cart(tw.Actor, relevant_within=50.0):
    position: tw.Vec2 = tw.field(step=0.01, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += (controls.push * dt, 0)


class Yard(tw.Game, actors=[Cart], tick_rate=20):
    def on_join(self, player):
        self.world.spawn(Cart(), owner=player)


def test_a_restored_server_counts_from_its_own_start_and_shows_who_is_not_back():
    with inspected(Yard(), frame_rate=20) as sim:
        sim.connect("ada"), sim.connect("bob")
        sim.run(seconds=20)
        save = sim.server.save()
    with inspected(Yard(), frame_rate=20, restore=save) as sim:
        server, inspector = sim.server, sim.server.service(Inspector)
        assert [player["state"] for player in figures(server)["players"]] == ["away", "away"]
        sim.connect("ada")
        sim.run(seconds=2.5)
        now, bob = figures(server), server.world.players[1]
        assert 2.5 <= now["uptime_s"] < 3.5
        assert now["sent_bytes_s"] == pytest.approx(server.stats.bytes_sent / now["uptime_s"])
        assert [row(now["players"], name)["state"] for name in ("ada", "bob")] == ["playing", "away"]
        assert findings(server, "warning") == []
        assert "Restored from the save, and not back yet: bob." in findings(server, "note")
        assert inspector.history()[0]["time_s"] > 21 and inspector.history(bob)
        verdicts = [inspector.explain(cart, bob) for cart in server.world.all(Cart)]
        assert [verdict.sent for verdict in verdicts] == [False, False]
        assert all("not come back" in verdict.delivery for verdict in verdicts)


def test_a_pause_is_a_note_and_no_trouble():
    with inspected(Yard(), network=tw.Network(latency_ms=40)) as sim:
        sim.connect("ada").controls = Controls(push=1)
        sim.run(seconds=7)
        for is_paused in (True, False):
            sim.server.world.paused = is_paused
            for _ in range(6):
                sim.run(seconds=1)
                assert findings(sim.server, "warning") == []
                assert ("The game is paused." in findings(sim.server, "note")) == is_paused
