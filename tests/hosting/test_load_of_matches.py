"""Load tests of a server with many matches."""

import json

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, served
from tests.matches.games import Duel
from tickwire.cli import main
from tickwire.hosting import Bot, LoadTest, Report, tables
from tickwire.hosting.load.swarm import Swarm
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform


def simulate(sim, game=Duel, **options):
    test = LoadTest(game, sim.server.urls[0], **{"seconds": 2} | options)
    swarm, began = Swarm(test, range(test.count), lambda: MemoryPlatform(sim.hub)), sim.now
    sim.each_frame.append(lambda: swarm.frame(sim.now - began))
    sim.run(until=lambda: swarm.finished)
    sim.each_frame.pop()
    swarm.close()
    assert swarm.tally.playing == swarm.tally.queued == 0
    return Report.of(swarm.tally, sim.now, 1)


class Rematching(Duel):
    def on_start(self):
        super().on_start()
        self.world.after(2, lambda: self.match.move(self.match.players, tw.NewMatch()))


class Brief(Duel):
    def on_start(self):
        super().on_start()
        self.world.after(2, self.match.close)


class Paired(Duel):
    @classmethod
    def on_queue(cls, queue):
        if len(queue.waiting) >= 2 and queue.waiting[1].waited_s >= 1:
            queue.seat(queue.waiting[:2])


def test_bots_take_quick_matches_with_the_settings_that_they_are_given():
    sim = Simulation(Duel)
    report = simulate(sim, count=7, settings={"mode": "blitz"})
    assert (report.joined, report.matches, report.failures, report.advice) == (7, 4, {}, [])
    assert [match.settings for match in sim.server.matches] == [{"mode": "blitz"}] * 4
    assert simulate(Simulation(Duel()), count=2).matches is None


def test_bots_join_a_code_unless_they_have_a_wish_of_their_own():
    class Mixed(Bot):
        def login(self):
            return [{}, {}, {"spectate": True}, {"match": tw.NewMatch()}][self.number]

    sim = Simulation(Duel)
    match = sim.server.new_match(private=True)
    report = simulate(sim, count=4, code=match.code, bot=Mixed)
    assert (report.joined, report.matches, report.failures) == (4, 2, {})
    assert (len(match.players), len(match.spectators)) == (2, 1)


@pytest.mark.parametrize("seconds", [6.9, 7.1, 7.3, 7.5])
def test_bots_follow_moves_and_their_bytes_are_counted_across_them(seconds):
    sim, sizes = Simulation(Rematching, network=tw.Network(latency_ms=50)), []
    sim.hub.taps.append(lambda data, source, _: sizes.append(len(data)) if source == 7777 and sim.now > 0.6 else None)
    report = simulate(sim, Rematching, count=2, seconds=seconds - 0.6)
    assert (report.joined, report.failures, report.outages) == (2, {}, 0)
    assert report.matches in (3, 4) and report.moves >= 4
    assert report.down_bytes_per_bot_s == pytest.approx(sum(sizes) / 2 / (sim.now - 0.6), rel=0.3)


def test_a_bot_whose_match_ends_asks_for_another_but_a_server_that_closes_is_a_failure():
    report = simulate(Simulation(Brief), Brief, count=4, seconds=5)
    assert (report.bots, report.joined, report.matches, report.rejoins, report.failures) == (4, 4, 6, 8, {})
    sim = Simulation(Duel)
    sim.each_frame.append(lambda: sim.now > 1 and sim.server.close())
    assert sum(simulate(sim, count=2, seconds=5).failures.values()) == 2


def test_bots_wait_in_a_queue():
    report = simulate(Simulation(Paired), Paired, count=5, seconds=3)
    assert (report.joined, report.matches) == (4, 2) and report.join_ms.p50 > 1000
    assert report.failures == {"unfinished: still in the queue when the test ended": 1}


@pytest.mark.parametrize(
    ("game", "limit"), [(Duel, "matches_per_address"), (Duel, "new_matches_per_min"), (Paired, "queued_clients")]
)
def test_a_limit_that_stops_the_bots_is_named_with_a_fix_that_works(game, limit):
    report = simulate(Simulation(game, limits=tw.Limits(**{limit: 2})), game, count=8, seconds=3)
    (advice,) = report.advice
    assert report.failures and limit in advice
    fixed = tw.Limits(**{limit: 2} | tables.limits(advice.partition("--limits ")[2]))
    assert simulate(Simulation(game, limits=fixed), game, count=8, seconds=3).failures == {}


def test_a_full_server_and_a_wrong_code_are_explained():
    assert "--matches" in simulate(Simulation(Duel, limits=tw.Limits(matches=1)), count=3).advice[0]
    assert "Check the code" in simulate(Simulation(Duel), count=25, code="XXXX").advice[0]
    with pytest.raises(tw.ConfigError, match="a code or settings, not both"):
        LoadTest(Duel, ANY_PORT, code="XXXX", settings={"mode": "blitz"})


def test_the_command_reports_the_matches_and_the_limit_that_it_met(tmp_path, capsys):
    game = "tests.matches.games:Duel"
    arguments = game, "--listen", ANY_PORT, "--matches", 9, "--limits", "matches_per_address=2"
    with served(tmp_path, *arguments) as (_, url):
        assert main(["bots", game, url, "--count", "4", "--seconds", "3", "--settings", "mode=blitz", "--json"]) == 0
        report = json.loads(capsys.readouterr().out)
        assert (report["matches"], report["tick_budget_ms"]) == (2, 100)
    (tmp_path / "again").mkdir()
    with served(tmp_path / "again", *arguments) as (_, url):  # Those matches may not have ended yet.
        assert main(["bots", game, url, "--count", "6", "--seconds", "3"]) == 1
    shown = capsys.readouterr().out
    assert "matches     2;" in shown and "--limits matches_per_address=" in shown
