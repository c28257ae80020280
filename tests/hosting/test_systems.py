"""Files and processes, where Windows differs from Unix. CI runs these on both."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import tickwire as tw
from tests.arena import Chat
from tests.hosting.games import Small
from tests.hosting.kit import ANY_PORT, PATIENCE_S, ROOT, SECRET, SMALL, command, served, wait_for
from tests.systems import IS_WINDOWS, is_private, open_to_all
from tickwire.hosting import Config, Fleet, LocalProcesses, State, host, run
from tickwire.replay import Recorder, Replay
from tickwire.testing import Simulation


def serve_briefly(**settings):
    config = Config(listen=ANY_PORT, seconds=0.3, **settings)
    run(host(Small(), config), config)


@contextmanager
def local_match(folder, monkeypatch, **settings):
    monkeypatch.chdir(ROOT)
    scheduler = LocalProcesses(folder)
    assert scheduler.start("small-1", Config(game=SMALL, **settings))
    try:
        yield scheduler, wait_for(lambda: scheduler.placement("small", "small-1").urls)[0]
    finally:
        scheduler.forget("small-1")


def test_what_a_server_writes_is_private(tmp_path):
    (tmp_path / "plain").touch()
    open_to_all(tmp_path / "plain")
    serve_briefly(**{name: tmp_path / name for name in ("key_file", "url_file", "save", "record")})
    private = {path.name: is_private(path) for path in tmp_path.iterdir()}
    assert private == dict.fromkeys(["key_file", "url_file", "save", ".save.lock", "record"], True) | {"plain": False}


def test_the_journal_of_a_replay_is_private(tmp_path, monkeypatch):
    class Watched(sqlite3.Connection):
        def commit(self):
            seen.append(is_private(tmp_path / "match.twr-journal"))
            super().commit()

    seen, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **named: connect(*given, **named, factory=Watched))
    serve_briefly(record=tmp_path / "match.twr")
    assert seen == [True]


def test_a_secret_that_everyone_may_read_is_closed(tmp_path, caplog):
    key, config = tmp_path / "key", tmp_path / "server.toml"
    serve_briefly(key_file=key)
    serve_briefly(key_file=key)
    assert "other users" not in caplog.text
    config.write_text(f'token_secret = "{SECRET}"')
    open_to_all(key), open_to_all(config)
    Config.load(config), serve_briefly(key_file=key)
    assert is_private(key) and is_private(config) and caplog.text.count("was open to other users") == 2


@pytest.mark.parametrize("name", ["save", "url_file"])
def test_a_file_is_replaced_although_a_reader_had_it_open(name, tmp_path, monkeypatch):
    """On Windows, the reader lets go only once it has been in the way."""
    path, sleep = tmp_path / name, time.sleep
    serve_briefly(**{name: path})
    before = path.stat().st_ino
    with path.open("rb") as reader:
        patient = type("time", (), {"monotonic": time.monotonic, "sleep": lambda s: (reader.close(), sleep(s))})
        monkeypatch.setattr("tickwire.hosting.busy_files.time", patient)
        config = Config(listen=ANY_PORT, seconds=0, **{name: path})
        run(host(Small(), config), config)
        assert reader.closed if IS_WINDOWS else path.stat().st_ino != before


@pytest.mark.parametrize("flags", [[], ["--reload"]])
def test_a_server_drains_once_its_drain_file_exists(flags, tmp_path):
    arguments = SMALL, "--listen", ANY_PORT, "--drain-s", 600, *flags
    with served(tmp_path, *arguments) as (server, url):
        with tw.Client(Small, url) as ada:
            ada.on(Chat, (heard := []).append)
            wait_for(lambda: ada.player, [ada])
            (tmp_path / "drain").touch()
            assert wait_for(lambda: heard, [ada]) == [Chat("closing in 600 s")]
        assert "the drain_file" in server.communicate(timeout=PATIENCE_S)[1] and server.returncode == 0


@pytest.mark.windows
def test_ctrl_break_drains(caplog):
    class Interrupted(Small):
        def on_tick(self, dt):
            if self.world.tick == 2:
                signal.raise_signal(signal.SIGBREAK)

    caplog.set_level("INFO")
    config = Config(listen=ANY_PORT, seconds=PATIENCE_S)
    run(host(Interrupted(), config), config)
    assert "draining 0 players" in caplog.text


def test_a_local_match_drains_when_it_is_stopped(tmp_path, monkeypatch):
    with local_match(tmp_path, monkeypatch, drain_s=600) as (scheduler, url):
        with tw.Client(Small, url) as ada:
            ada.on(Chat, (heard := []).append)
            wait_for(lambda: ada.player, [ada])
            scheduler.stop("small-1")
            assert wait_for(lambda: heard, [ada]) == [Chat("closing in 600 s")]
        wait_for(lambda: scheduler.placement("small", "small-1").state is State.ENDED)
    assert list(tmp_path.iterdir()) == []


def test_a_match_that_is_killed_leaves_nothing_behind(tmp_path, monkeypatch):
    with local_match(tmp_path, monkeypatch):
        assert all(map(is_private, (tmp_path / "small-1").iterdir()))
        process = psutil.Process(json.loads((tmp_path / "small-1" / "match.json").read_text())["pid"])
    assert list(tmp_path.iterdir()) == []
    wait_for(lambda: not process.is_running())


def test_a_log_that_somebody_is_reading_does_not_stop_a_fleet_going_down(tmp_path, monkeypatch):
    with local_match(tmp_path, monkeypatch) as (scheduler, _):
        (tmp_path / "small-1" / "log").rename(tmp_path / "old.log")
        with (tmp_path / "small-1" / "log").open("w"):
            assert Fleet(SMALL, scheduler, name="small").down() == 1
    assert [path.name for path in tmp_path.iterdir()] == ["old.log"]


_START_IN_A_TERMINAL = f"""
import ctypes, json, os, sys, time
from tickwire.hosting import Config, LocalProcesses

LocalProcesses(sys.argv[1]).start("small-1", Config(game="{SMALL}", idle_s=600))
pid = json.load(open(os.path.join(sys.argv[1], "small-1", "match.json")))["pid"]
while not os.path.exists(os.path.join(sys.argv[1], "small-1", "urls")):
    time.sleep(0.05)
if sys.platform == "win32":
    pids = (ctypes.c_ulong * 64)()
    assert ctypes.windll.kernel32.GetConsoleProcessList(pids, 64)
    print(os.getpid() in pids, pid in pids)
else:
    print(os.getsid(0) == os.getpid(), os.getsid(pid) == os.getpid())
"""


def test_a_local_match_is_not_in_the_terminal_that_started_it(tmp_path):
    terminal = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
    words = [sys.executable, "-c", _START_IN_A_TERMINAL, tmp_path]
    try:
        said = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE_S, **terminal)
        assert said.stdout.split() == ["True", "False"], said.stderr
        assert LocalProcesses(tmp_path).placement("small", "small-1").urls
    finally:
        LocalProcesses(tmp_path).forget("small-1")


def record(path, ticks):
    with Simulation(Small(), services=[Recorder(path)]) as sim:
        sim.connect("ada")
        sim.run(seconds=1)
        for tick in range(ticks):
            for player in sim.server.world.players:
                player.send(Chat(f"line {tick} " * 9))
            sim.run(ticks=1)


@pytest.mark.parametrize("form", [r"\\localhost\{}${}", r"\\?\{}:{}"] if IS_WINDOWS else ["/{}{}"])
def test_a_replay_is_written_and_read_on_a_path_that_starts_like_a_host(form, tmp_path):
    plain = tmp_path / "50% of #1 \u00e9.twr"
    path = Path(form.format(plain.drive[:1], str(plain).removeprefix(plain.drive)))
    record(path, 20)
    with Replay(path) as replay, Replay(plain) as same:
        assert replay.complete and replay.duration_s == same.duration_s > 0


def test_an_export_ends_quietly_when_its_reader_stops(tmp_path):
    record(tmp_path / "match.twr", 1000)
    with command("replay", "export", tmp_path / "match.twr") as export:
        assert export.stdout.readline()
        export.stdout.close()
        assert (export.stderr.read(), export.wait(PATIENCE_S)) == ("", 0)
