"""A replay for each match."""

import math
import os
import sqlite3
import threading
import time
from contextlib import closing

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, served, wait_for
from tests.lockstep.kit import Heal, game, half
from tests.matches.games import Duel, Table, refusal, rush
from tests.matches.tour import Tour
from tickwire.replay import Playback, Recorder, Replay, ReplayError, mark
from tickwire.testing import Simulation


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def facts(path, game=Duel):
    """Whether it is complete, who played, and the count at its end."""
    with Playback(game, path) as playback:
        playback.seek(playback.replay.duration_s)
        return playback.replay.complete, sorted(playback.replay.players.values()), playback.world.one(Table).count


@pytest.mark.parametrize(
    ("path", "name"), [("duel.twr", "duel-{}.twr"), ("{code}.twr", "{}.twr"), ("duel", "duel-{}"), ("{x}", "{{x}}-{}")]
)
def test_each_match_has_a_file_that_is_finished_when_it_ends(tmp_path, path, name):
    with Simulation(Duel, services=[Recorder(tmp_path / path)]) as sim:
        for player in "ada", "bob", "cat":
            sim.connect(player)
        first, second = sim.server.matches
        first.game.table.count, second.game.table.count = 1, 2
        sim.run(2)
        first.close()
        assert names(tmp_path) == sorted(name.format(match.code) for match in (first, second))
        assert facts(tmp_path / name.format(first.code)) == (True, ["ada", "bob"], 1)
        assert facts(tmp_path / name.format(second.code)) == (False, ["cat"], 2)
    assert facts(second.session.service(Recorder).path) == (True, ["cat"], 2)


class Secretive(Duel):
    def on_start(self):
        super().on_start()
        self.match.private = True
        mark(self, "dealt")


@pytest.mark.parametrize(("game", "wish"), [(Duel, tw.NewMatch(private=True)), (Secretive, tw.QuickMatch())])
def test_a_private_code_is_inside_the_file_and_not_in_its_name_even_after_a_restart(tmp_path, game, wish):
    with Simulation(game, services=[Recorder(tmp_path / "{code}.twr")]) as sim:
        ada = sim.connect(match=wish)
        sim.run(2)
        path = sim.match_of(ada).game.service(Recorder).path
        sim.restart(sim.server.save())
        sim.run(2)
    assert names(tmp_path) == [f"{path.stem}.2.twr", path.name] and ada.code not in path.name
    with Replay(path) as replay:
        assert replay.metadata == {"code": ada.code}
        assert [marker.name for marker in replay.markers] == ["dealt"] * (game is Secretive)


def test_lockstep_battles_are_recorded_apart_through_moves_and_a_restart(tmp_path):
    skirmish = game()
    with Tour(skirmish, services=[Recorder(tmp_path / "{code}.twr", overwrite=True)]) as sim:
        for _ in sim.stages():
            half(sim.bob).issue(Heal(0)), half(sim.dan).issue(Heal(1))
            sim.run(2)
        old, young = sim.old.code, sim.young.code
    healths = {f"{old}.twr": [103, 100], f"{old}.2.twr": [104, 100]}
    healths |= {f"{young}.twr": [100, 103], f"{young}.2.twr": [100, 104]}
    assert names(tmp_path) == sorted(healths)
    for name, health in healths.items():
        with Playback(skirmish, tmp_path / name) as playback:
            playback.seek(playback.replay.duration_s)
            assert half(playback).state.units.health[:2].tolist() == health


def test_a_recorded_match_sleeps_and_what_wakes_it_is_recorded_at_its_time(tmp_path):
    with Simulation(Duel, services=[Recorder(tmp_path / "duel.twr", checkpoint_s=5)]) as sim:
        ada, _ = rush(sim, ["ada", "bob"])
        match, ticks = sim.match_of(ada), []
        recorder = match.game.service(Recorder)
        for count in range(1, 5):
            sim.run(12)
            assert match.session.is_asleep and facts(recorder.path)[2] == count - 1
            match.game.table.count = count
            ticks.append(match.session.tick + 1)
        sim.run(12)
        mark(match.game, "yawn")
        ticks.append(match.session.tick + 1)
        sim.run(12)
    with Playback(Duel, recorder.path) as playback:
        replay = playback.replay
        assert replay.tick_at(replay.markers[0].time_s) == ticks.pop() and replay.duration_s > 72
        for count, tick in reversed(list(enumerate(ticks, 1))):
            for offset_s, expected in (0.25, count), (-0.25, count - 1):
                playback.seek((tick - replay.first_tick) / 10 + offset_s)
                assert playback.world.one(Table).count == expected


def test_a_game_that_names_a_file_for_each_round_gets_one_in_each_match(tmp_path):
    class Rounds(Duel):
        def on_start(self):
            super().on_start()
            self.service(Recorder).start(tmp_path / "round-1.twr")
            self.world.after(5, self.service(Recorder).stop)

    with Simulation(Rounds, services=[Recorder(None)]) as sim:
        codes = [sim.connect(name, match=tw.NewMatch()).code for name in ("ada", "bob")]
        sim.run(6)
        assert [facts(tmp_path / f"round-1-{code}.twr", Rounds)[:2] for code in codes] == [
            (True, ["ada"]),
            (True, ["bob"]),
        ]


def test_a_stranger_who_is_turned_away_leaves_no_file(tmp_path):
    class Club(Duel):
        def on_login(self, login):
            raise tw.Refused("members only")

    with Simulation(Club, services=[Recorder(tmp_path / "club.twr")]) as sim:
        assert refusal(sim) == "members only"
        sim.run(2)
        assert names(tmp_path) == []


def test_a_file_that_is_full_gone_or_cannot_be_made_costs_only_its_own_recording(tmp_path, caplog):
    with Simulation(Duel, services=[Recorder(tmp_path / "{code}.twr", max_bytes=65536)]) as sim:
        blocked = sim.server.new_match()
        (tmp_path / f"{blocked.code}.twr").mkdir()
        sim.connect(code=blocked.code)
        full, gone, sound = (sim.match_of(sim.connect("ada", match=tw.NewMatch())) for _ in range(3))
        gone.game.service(Recorder).path.unlink()
        for count in range(1, 6):
            mark(full.game, "noise", os.urandom(20_000).hex())
            gone.game.table.count = sound.game.table.count = count
            sim.run(1)
        errors = [match.game.service(Recorder).error for match in (blocked, full, gone, sound)]
        assert "is a folder" in errors[0] and "full" in errors[1] and errors[2] and errors[3] is None
        assert sim.server.stats.services["recorder"]["failed"] == len(caplog.records) == 3
        assert all(client.player for client in sim.clients)
    assert facts(tmp_path / f"{sound.code}.twr") == (True, ["ada"], 5)


@pytest.mark.parametrize(
    ("path", "cause"), [("none/duel.twr", "no folder"), ("{code}/duel.twr", "file's name"), (".", "is a folder")]
)
def test_a_path_that_no_match_could_use_stops_the_server(tmp_path, path, cause):
    with pytest.raises(ReplayError, match=cause):
        Simulation(Duel, services=[Recorder(tmp_path / path)])


def test_tickwire_serve_records_each_match(tmp_path):
    (folder := tmp_path / "replays").mkdir()
    flags = "--listen", ANY_PORT, "--matches", 5, "--drain-s", 0, "--record", folder / "{name}-{code}.twr"
    with (
        served(tmp_path, "tests.matches.games:Duel", *flags) as (server, url),
        tw.Client(Duel, url, name="ada", match=tw.NewMatch()) as ada,
        tw.Client(Duel, url, name="bob", match=tw.NewMatch()) as bob,
    ):
        wait_for(lambda: ada.player and bob.player, [ada, bob])
        server.terminate()
        wait_for(lambda: ada.reason and bob.reason, [ada, bob])
        assert server.wait(PATIENCE_S) == 0
    found = [facts(folder / f"Duel-{client.code}.twr") for client in (ada, bob)]
    assert found == [(True, ["ada"], 0), (True, ["bob"], 0)]


def test_real_matches_share_a_few_threads_and_a_locked_file_holds_up_no_other(tmp_path):
    threads = threading.active_count()
    with tw.MatchServer(Duel, "udp://127.0.0.1:0", services=[Recorder(tmp_path / "{code}.twr")]) as server:

        def run(until):
            deadline = time.monotonic() + 60
            while not until():
                assert time.monotonic() < deadline
                server.update(), time.sleep(0.005)

        matches = [server.new_match() for _ in range(20)]
        for match in matches:
            match.empty_s = math.inf
        recorders = [match.game.service(Recorder) for match in matches]
        run(lambda: all(recorder.stats()["saved_tick"] for recorder in recorders))
        with closing(sqlite3.connect(recorders[0].path, timeout=60)) as reader:
            reader.execute("BEGIN EXCLUSIVE")
            tick = max(match.session.tick for match in matches)
            for match in matches:
                match.game.table.count = 7
            run(lambda: all(match.session.tick > tick for match in matches))
            matches[0].close(), matches[1].close()
            run(lambda: recorders[1].stats()["saved_tick"] > tick)
            assert recorders[0].stats()["saved_tick"] <= tick and recorders[0].error is None
        assert threading.active_count() <= threads + 4
    assert [facts(recorder.path) for recorder in recorders] == [(True, [], 7)] * 20
    assert threading.active_count() <= threads
