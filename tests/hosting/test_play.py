"""`tickwire play`, with a script that has no window."""

import json
import signal
import subprocess

import psutil
import pytest

from tests.hosting.kit import PATIENCE_S, ROOT, SMALL, command, wait_for
from tests.systems import IS_WINDOWS
from tickwire.cli import main

SCRIPT = f"""
import json, os, signal, subprocess, sys, time
from pathlib import Path

sys.path.insert(0, {str(ROOT)!r})
import tickwire as tw
from tests.hosting.games import Small

manner, url, *rest = sys.argv[1:]
folder, ids = Path(__file__).parent, [os.getpid()]
with tw.Client(Small, url) as client:

    def play_until(condition):
        while not (condition() or client.reason):
            client.update()
            time.sleep(0.01)

    play_until(lambda: client.player and client.stats.rtt_ms)
    assert client.player, client.reason
    if manner == "stuck":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        ids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"]).pid)
    draft = folder / f"{{client.player.id}}.draft"
    draft.write_text(json.dumps({{"ids": ids, "rest": rest, "rtt_ms": client.stats.rtt_ms}}))
    draft.replace(draft.with_suffix(".json"))
    if manner == "stuck":
        time.sleep(200)
    play_until((folder / "leave").exists)
    os.write(1, f"window: {{client.reason}};".encode())  # In one piece, since all share the stream.
sys.exit(3 if rest == ["--crash=2"] else 0)
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "a window.py").write_text(SCRIPT, encoding="utf-8")
    return tmp_path / "a window.py"


def joined(play, script, count):
    wait_for(lambda: len(list(script.parent.glob("*.json"))) == count or play.poll() is not None)
    assert play.poll() is None, play.stderr.read()
    return [json.loads(path.read_text()) for path in script.parent.glob("*.json")]


def processes_of(windows):
    return [psutil.Process(id) for window in windows for id in window["ids"]]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_window_joins_over_the_chosen_network_and_the_server_ends_with_the_last(script):
    with command("play", SMALL, script, "--players", 3, "--network", "latency_ms=150") as play:
        windows = joined(play, script, 3)
        (script.parent / "leave").touch()
        said, logged = play.communicate(timeout=PATIENCE_S)
    assert play.returncode == 0, logged
    assert min(window["rtt_ms"] for window in windows) > 250
    assert said.count("window: None") == 3


def test_windows_get_their_own_arguments_and_one_that_fails_is_named(script):
    with command("play", SMALL, script, "--", "join", "{url}", "--crash={number}") as play:
        windows = joined(play, script, 2)
        (script.parent / "leave").touch()
        logged = play.communicate(timeout=PATIENCE_S)[1]
    assert sorted(window["rest"] for window in windows) == [["--crash=1"], ["--crash=2"]]
    assert play.returncode == 1
    assert "window 2 ended with the exit code 3" in logged and "window 1" not in logged


@pytest.mark.unix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_server_and_each_window_hears_why(script, number):
    with command("play", SMALL, script, start_new_session=True) as play:
        windows = processes_of(joined(play, script, 2))
        for process in [play, *windows] if number == signal.SIGINT else [play]:  # A terminal sends Ctrl+C to all.
            process.send_signal(number)
        said, logged = play.communicate(timeout=PATIENCE_S)
    assert play.returncode == 0 and "Traceback" not in logged, logged
    assert said.count("window: the server is") == 2
    assert all(map(has_ended, windows))


@pytest.mark.parametrize("interrupts", [0] if IS_WINDOWS else [0, 2])
def test_a_stuck_window_is_ended_with_what_it_started(script, interrupts):
    drain, config = script.parent / "drain", script.parent / "server.toml"
    config.write_text(f"drain_file = '{drain}'", encoding="utf-8")
    with command("play", SMALL, script, "--config", config, "--players", 1, "--", "stuck", "{url}") as play:
        processes = processes_of(joined(play, script, 1))
        play.send_signal(signal.SIGINT) if interrupts else drain.touch()
        if interrupts:
            assert any("closed at tick" in line for line in play.stderr)
            play.send_signal(signal.SIGINT)
        logged = play.communicate(timeout=PATIENCE_S)[1]
    assert play.returncode == 0 and "Traceback" not in logged, logged
    assert len(processes) == 2
    wait_for(lambda: all(map(has_ended, processes)))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--players", "0"], "--players must be from 1 to 16"),
        (["--players", "17"], "tickwire bots"),
        (["--network", "6g"], "no network is named '6g'"),
        (["--", "join"], "where the server's URL goes"),
    ],
)
def test_a_mistake_opens_no_window(script, words, advice, capsys, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert main(["play", SMALL, str(script), *words]) == 1
    assert advice in capsys.readouterr().err


def test_a_missing_script_is_named(capsys):
    assert main(["play", SMALL, "mian.py"]) == 1
    assert "there is no file mian.py" in capsys.readouterr().err
