"""The inspector, the terminal view and the metrics on a server with many matches."""

import json
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

import tickwire as tw
from tests.inspector.kit import figures, inspected, row
from tests.matches.games import Duel, Note, rush
from tickwire.cli import main
from tickwire.inspector import Inspector
from tickwire.testing import Simulation


def figures_of(match):
    return match.game.service(Inspector).stats()


def test_the_overview_has_totals_and_each_match_has_only_its_own_figures():
    sim = inspected(Duel)
    ada, bob = rush(sim, ["ada", "bob"])
    cat = sim.connect("cat", match=tw.NewMatch(private=True), network=tw.Network(latency_ms=100))
    watcher = sim.connect(code=ada.code, spectate=True)
    for _ in range(10):
        sim.match_of(ada).players[0].send(Note("x" * 1000))
        sim.run(1)
    overview, loud, quiet = figures(sim.server), figures_of(sim.match_of(ada)), figures_of(sim.match_of(cat))
    columns = [[each[name] for name in ("number", "code", "players", "spectators")] for each in overview["matches"]]
    assert columns == [[1, ada.code, 2, 1], [2, None, 1, 0]] and overview["actors"] == 5
    assert overview["matches"][1]["rtt_ms"] == pytest.approx(200, abs=30)
    assert [len(each["players"]) for each in (loud, quiet)] == [2, 1]
    assert row(loud["calls"], "Note")["count"] == 10 and quiet["calls"] == []
    assert loud["sent_bytes_s"] > 1000 > 200 > quiet["sent_bytes_s"] > 0
    assert overview["sent_bytes_s"] == pytest.approx(loud["sent_bytes_s"] + quiet["sent_bytes_s"], rel=0.25)
    sent = sum(channel["bytes"] for channel in loud["channels"] if channel["direction"] == "sent")
    assert sent == pytest.approx(sum(client.stats.bytes_received for client in (ada, bob, watcher)), rel=0.05)
    assert cat.code not in repr(sim.server.stats) + repr(quiet)


def test_the_table_is_bounded_and_an_ended_match_leaves_it():
    sim = inspected(Duel)
    matches = [sim.server.new_match() for _ in range(60)]
    assert len(figures(sim.server)["matches"]) == 50
    for match in matches[:-1]:
        match.close()
    assert [each["number"] for each in figures(sim.server)["matches"]] == [60]


def test_an_inspected_match_sleeps_and_its_rates_die_down():
    sim = inspected(Duel)
    match = sim.match_of(sim.connect())
    match.players[0].send(Note("x" * 20_000))
    sim.run(2)
    assert figures_of(match)["sent_bytes_s"] > 5000
    sim.run(60)
    found = figures_of(match)
    assert found["match"]["state"] == "asleep" and found["sent_bytes_s"] < 200
    assert row(found["calls"], "Note")["bytes_s"] == 0


def test_a_hook_that_turns_slow_after_a_long_sleep_is_noticed():
    class Slow(Duel):
        cost_s = 0.0

        def on_tick(self, dt):
            sim.hub.now += self.cost_s

    sim = inspected(Slow, frame_rate=20)
    match = sim.match_of(sim.connect())
    sim.run(300)
    match.game.cost_s = 0.02
    sim.run(10)
    (found,) = figures(sim.server)["matches"]
    assert (found["state"], found["load"]) == ("asleep", pytest.approx(0.2, abs=0.02))


def test_moves_and_a_restart_keep_the_figures_with_their_matches():
    sim = inspected(Duel)
    ada, _ = rush(sim, ["ada", "bob"])
    old = sim.match_of(ada)
    new = old.move(old.world.player(ada.player.id), tw.NewMatch())
    sim.run(until=lambda: new.players)
    sim.restart(sim.server.save())
    sim.run(15)
    assert [[each["name"] for each in figures_of(match)["players"]] for match in sim.server.matches] == [
        ["bob"],
        ["ada"],
    ]


def test_a_second_inspector_is_refused_at_the_start():
    with pytest.raises(tw.DeclarationError, match="'inspector' twice"):
        Simulation(Duel, services=[Inspector(serve=False), Inspector(serve=False)])


def test_one_port_leads_into_each_match_by_number_or_code_and_impairs_only_there(many):
    live, ada, cat = many
    for key, name in ("1", "ada"), (ada.code, "ada"), ("2", "cat"), (cat.code.lower(), "cat"):
        status, view = live.ask(f"/api/view?match={key}&player=1")
        assert (status, [each["name"] for each in view["stats"]["services"]["inspector"]["players"]]) == (200, [name])
        assert 0 < view["stats"]["bytes_sent"] < live.ask("/api/stats")[1]["bytes_sent"]
    assert live.server.match(cat.code).game.service(Inspector).url == live.url + "#match=2"
    assert live.ask("/api/view?match=9")[0] == live.ask("/api/impair", {"player": 1, "network": "4g"})[0] == 404
    assert live.ask("/api/view?order=luck")[0] == 400
    assert live.ask("/api/impair", {"player": 1, "match": 2, "network": {"latency_ms": 150}})[0] == 200
    assert [match.players[0].network for match in live.server.matches] == [None, tw.Network(latency_ms=150)]


def test_the_match_that_takes_the_time_or_raises_is_first_even_while_it_sleeps(many):
    live, *_ = many

    def order(key):
        found = live.ask(f"/api/view?order={key}")[1]["stats"]["services"]["inspector"]
        return [each["number"] for each in found["matches"]], " ".join(each["text"] for each in found["findings"])

    with live.lock:
        match = live.server.matches[1]
        match.game.on_tick = lambda dt: time.sleep(0.04)
        match.world.after(0, int, "x")
        match.game.table.count = 1
    live.wait(lambda: match.session.guard.failures)
    assert order("failures")[0] == [2, 1] and "int raised ValueError in the match #2" in order("failures")[1]
    live.wait(lambda: "time goes to the match #2 (private)" in str(figures(live.server)["findings"]))
    assert order("load")[0] == [2, 1] and order("age_s")[0] == [1, 2]


def test_the_metrics_count_matches_in_a_fixed_set_of_series(many):
    live, ada, cat = many

    def scrape(path="/metrics"):
        status, text = live.ask(path)
        assert status == 200 and ada.code not in text and cat.code not in text
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return {
            (s.name.removeprefix("tickwire_"), *s.labels.values()): s.value for s in samples if "drops" not in s.name
        }

    before = scrape()
    with live.lock:
        live.server.new_match(), live.server.new_match().close()
    live.join("max", code=ada.code, spectate=True), live.join("dan", match=tw.NewMatch())
    live.wait(lambda: live.server.stats.services["matches"]["asleep"])
    after = scrape()
    assert after.keys() == before.keys() == scrape("/metrics?match=nonsense").keys()
    assert after["matches", "running"] + after["matches", "asleep"] == 4
    assert [after[name,] for name in ("matches_started_total", "players", "spectators", "queued")] == [5, 3, 1, 0]


def test_the_terminal_shows_the_matches_and_looks_into_one(many, capsys):
    live, ada, cat = many
    assert main(["inspect", live.url]) == 0
    shown = capsys.readouterr().out
    assert "2 matches" in shown and f"#1 {ada.code}" in shown and "#2 (private)" in shown and cat.code not in shown
    assert main(["inspect", live.url, "--match", "2"]) == 0
    assert "match #2 (private)" in (shown := capsys.readouterr().out) and "1 cat" in shown
    assert main(["inspect", live.url + "#match=1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["services"]["inspector"]["match"]["code"] == ada.code
    assert main(["inspect", live.url, "--match", "9"]) == 1
    assert "may have ended" in capsys.readouterr().err
