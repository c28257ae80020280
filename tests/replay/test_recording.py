import sqlite3
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import tickwire as tw
from tests.replay.kit import Joust, Knight, Melee, brawl, played, recording
from tickwire.replay import Finished, Playback, Recorder, Replay, ReplayError, mark
from tickwire.testing import Simulation

ROOT = Path(__file__).parents[2]


def python(script, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_killed_recorder_leaves_a_file_that_plays_and_seeks(path):
    script = """
        import sys, tickwire as tw
        from tests.replay.kit import Joust, Knight
        from tickwire.replay import Recorder

        class Counting(Joust):
            def on_tick(self, dt):
                knight = next(iter(self.world.all(Knight)), None) or self.world.spawn(Knight())
                knight.aim = self.world.tick
                print(self.world.tick, self.service(Recorder).stats()["saved_tick"], flush=True)

        tw.Server(Counting(), "udp://127.0.0.1:0", services=[Recorder(sys.argv[1], checkpoint_s=1)]).run(120)
    """
    with python(script, path) as server:
        for line in server.stdout:
            tick, saved = map(int, line.split())
            if saved > 30 and tick > saved:
                break
        server.kill()
    with Playback(Joust, path) as playback:
        assert playback.advance(999)[-1] == Finished(complete=False)
        assert playback.world.one(Knight).aim == playback.replay.last_tick >= saved
        playback.seek(0)
        assert playback.world.one(Knight).aim == playback.replay.first_tick


def test_the_file_is_never_more_than_half_a_second_behind(path):
    with recording(path) as sim:
        sim.run(ticks=10)
        for _ in range(25):
            sim.run(ticks=1)
            with Replay(path) as replay:
                assert not replay.complete and 0 <= sim.server.tick - replay.last_tick < 10
    with Replay(path) as replay:
        assert replay.complete and replay.last_tick == sim.server.tick


def test_a_kill_in_the_middle_of_a_write_is_undone(melee, path):
    path.write_bytes(melee.read_bytes())
    script = """
        import psutil, sqlite3, sys
        database = sqlite3.connect(sys.argv[1])
        database.execute("PRAGMA cache_size = 1")
        database.execute("UPDATE blocks SET data = zeroblob(50000)")
        psutil.Process().kill()
    """
    python(script, path).communicate()
    assert path.read_bytes() != melee.read_bytes()
    assert played(path)[0].finished


def test_a_full_file_stops_the_recording_and_not_the_match(path, caplog):
    with recording(path, Melee(), max_bytes=65536) as sim:
        ada = sim.connect("ada")
        brawl(sim, 16, 1000)
        recorder = sim.server.service(Recorder)
        assert not recorder.recording and "the disk is full" in recorder.error
        assert sim.server.stats.services["recorder"]["error"] == recorder.error
        assert sim.server.stats.services["replication"]["viewers"] == 17
        assert ada.connected
    assert caplog.text.count("has stopped, and the match goes on") == 1
    playback, events = played(path)
    assert events[-1] == Finished(complete=False) and 5 < playback.time_s < 50


@pytest.mark.unix
def test_a_disk_that_refuses_a_write_does_not_stop_a_real_server(path):
    script = """
        import os, resource, sys, time, tickwire as tw
        from tests.replay.kit import Joust, Knight
        from tickwire.replay import Recorder

        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        now = 0.0
        with tw.Server(Joust(), "udp://127.0.0.1:0", clock=lambda: now, services=[Recorder(sys.argv[1])]) as server:
            knight, recorder = server.world.spawn(Knight()), server.service(Recorder)
            while recorder.recording and server.tick < 50_000:
                now += 0.05
                knight.name = os.urandom(1000).hex()
                server.update()
            now += 0.05
            print(server.update(), recorder.error, server.stats.failures)
    """
    out, err = python(script, path).communicate(timeout=120)
    assert out == "1 disk I/O error 0\n", err
    assert len(played(path)[0].world.one(Knight).name) == 2000


def test_an_existing_file_is_replaced_only_when_asked(path):
    path.write_text("the final")
    with pytest.raises(ReplayError, match="already exists"):
        recording(path)
    assert path.read_text() == "the final"
    with recording(path, overwrite=True) as sim:
        sim.run(ticks=3)
    assert played(path)[0].replay.complete


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no/match.twr", "there is no folder"), (".", "it is a folder"), ("x" * 300, "cannot record to")],
)
def test_a_path_that_cannot_be_written_is_explained(tmp_path, name, cause):
    with pytest.raises(ReplayError, match=cause):
        recording(tmp_path / name, overwrite=True)


def test_a_server_that_fails_to_start_leaves_no_file(path):
    class Broken(Joust):
        def on_start(self):
            raise RuntimeError("no level")

    with pytest.raises(RuntimeError):
        recording(path, Broken())
    assert not path.exists()


def test_a_game_can_record_a_file_for_each_round(tmp_path):
    class Rounds(Joust):
        def on_start(self):
            self.knight = self.world.spawn(Knight())

        def on_tick(self, dt):
            tick = self.world.tick
            self.knight.shout(str(tick))
            if tick in (3, 6):
                self.service(Recorder).start(tmp_path / f"{tick}.twr", metadata={"round": tick // 3})
            if tick == 8:
                self.service(Recorder).stop()

    with recording(None, Rounds(), metadata={"cup": "spring"}) as sim:
        sim.run(ticks=12)
        for name, round, heard in (("3.twr", 1, ["4", "5", "6"]), ("6.twr", 2, ["7", "8"])):
            playback, _ = played(tmp_path / name)
            assert playback.world.one(Knight).heard == heard
            assert playback.replay.complete and playback.replay.metadata == {"cup": "spring", "round": round}


def test_a_recording_can_replace_the_one_that_is_running(path, caplog):
    with recording(path) as sim:
        for ticks in (0, 15, 3):
            sim.run(ticks=ticks)
            sim.server.service(Recorder).start(path, overwrite=True)
        sim.run(ticks=5)
    with Replay(path) as replay:
        assert (replay.first_tick, replay.complete, caplog.text) == (19, True, "")


def test_no_tick_packs_more_than_a_small_share_of_a_checkpoint(path):
    with recording(path, checkpoint_s=4) as sim:
        knights = sim.server.world.spawn_many(Knight, 3200, born=7)
        sim.run(ticks=1)
        packed = [sim.server.stats.services["replication"]["records_packed"]]
        for tick in range(85):
            knights[tick * 37].born, knights[-tick * 37].aim = 8, tick
            sim.run(ticks=1)
            packed.append(sim.server.stats.services["replication"]["records_packed"])
    assert packed[-1] - packed[0] > 3200 and max(np.diff(packed)) < 110
    with Playback(Joust, path) as playback:
        playback.seek(99)
        assert {k.id: (k.born, k.aim) for k in playback.world.all(Knight)} == {k.id: (7, k.aim) for k in knights}


def test_a_recording_that_stops_halfway_through_a_checkpoint_leaves_no_spectator(path):
    with recording(path, checkpoint_s=1) as sim:
        sim.run(ticks=15)
        assert sim.server.stats.services["replication"]["viewers"] == 2
        sim.server.service(Recorder).stop()
        assert sim.server.stats.services["replication"]["viewers"] == 0


def test_a_client_is_told_that_it_cannot_record(path):
    with pytest.raises(tw.UsageError, match="only a server records"):
        Simulation(Joust()).connect(services=[Recorder(path)])


def test_markers_have_the_tick_in_which_they_were_made(path):
    class Marking(Joust):
        def on_tick(self, dt):
            if self.world.tick == 21:
                mark(self, "goal", {"by": "ada"})

        def on_close(self):
            mark(self, "whistle")

    with recording(path, Marking()) as sim:
        sim.run(seconds=2)
    with Replay(path) as replay:
        markers = [(m.time_s, m.name, m.data) for m in replay.markers]
    assert markers == [(1.0, "goal", {"by": "ada"}), (2.0, "whistle", None)]


def test_a_wrong_marker_raises_whether_or_not_anything_records(path):
    for sim in (Simulation(Joust()), recording(path)):
        with sim:
            mark(sim.game, "fine", [1])
            for name, data in (("nan", float("nan")), ("set", {1}), (3, None), ("\ud800", None)):
                with pytest.raises(tw.ConfigError, match="marker"):
                    mark(sim.game, name, data)
            with pytest.raises(tw.LimitError):
                mark(sim.game, "long", "x" * 70_000)


@pytest.mark.parametrize("options", [{"checkpoint_s": 0}, {"max_bytes": 10}, {"metadata": [1]}, {"path": ""}])
def test_wrong_settings_are_named(options):
    with pytest.raises(tw.ConfigError, match=next(iter(options))):
        Recorder(**{"path": "a.twr"} | options)


def test_the_same_seed_gives_the_same_file(melee, path):
    with recording(path, Melee(), checkpoint_s=2, metadata={"cup": "spring"}) as sim:
        brawl(sim, 4, 200)
    assert path.read_bytes() == melee.read_bytes()


def test_markers_and_players_can_be_queried_with_sqlite_alone(melee):
    database = sqlite3.connect(melee)
    assert database.execute("SELECT name FROM players ORDER BY id LIMIT 1").fetchall() == [("knight 0",)]
    assert database.execute("SELECT DISTINCT name FROM markers").fetchall() == [("blow",)]
    database.close()
