"""`tickwire new`, and the games that it writes, played in real windows."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from tests.hosting.kit import PATIENCE_S, wait_for
from tickwire.cli import main

FILES = ["README.md", "game.py", "main.py", "test_game.py"]
FIRST, SECOND, GOLD = (80, 200, 255), (255, 110, 130), (255, 205, 60)
PATHS = [*filter(None, [os.environ.get("TICKWIRE_ENGINES"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)])]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "game"),
    [("coin-rush", "CoinRush"), ("games/my_RPG2", "MyRPG2"), ("coin", "CoinGame"), ("none", "NoneGame")],
)
def test_a_new_game_is_named_after_its_folder_and_passes_its_test(name, game, capsys):
    assert main(["new", name]) == 0
    assert sorted(os.listdir(name)) == FILES
    assert f"tickwire play game:{game} main.py" in capsys.readouterr().out
    assert f"class {game}(tw.Game" in Path(name, "game.py").read_text()
    assert not any(re.search("MyGame|PACKAGE", Path(name, file).read_text()) for file in FILES)
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=name, capture_output=True, text=True)
    assert "1 passed" in tested.stdout, tested.stdout


@pytest.mark.parametrize("name", ["", ".", "..", "2048", "my game", "game.py", "a'b", "café", "NUL", "a" * 41])
def test_a_bad_name_is_refused(name, capsys):
    assert main(["new", name]) == 1
    assert f"{name!r} cannot name a game" in capsys.readouterr().err
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["folder", "file", "file/inside"])
def test_nothing_is_overwritten(name, capsys):
    Path("folder").mkdir()
    mine = [Path("file"), Path("folder/game.py")]
    for path in mine:
        path.write_text("mine")
    assert main(["new", name]) == 1
    assert re.search("exists already|cannot write", capsys.readouterr().err)
    assert {path: path.read_text() for path in Path().rglob("*") if path.is_file()} == dict.fromkeys(mine, "mine")


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    """An X server with one player's window on it."""

    def __init__(self, server):
        self.name = f":{int(server.stdout.readline())}"
        self.environment = os.environ | {"DISPLAY": self.name, "PYTHONPATH": os.pathsep.join(PATHS)}
        self.environment["SDL_VIDEODRIVER"] = "x11"

    def run(self, *arguments):
        return started(sys.executable, "main.py", *arguments, cwd="coin-rush", env=self.environment)

    def do(self, *words):
        subprocess.run(["xdotool", *words], env=self.environment, check=True, timeout=PATIENCE_S)

    def find(self, colour):
        """The middle of what has that colour in any light, with y pointing up."""
        pixels = np.asarray(ImageGrab.grab(xdisplay=self.name), float)
        brightest = pixels.max(axis=2, keepdims=True)
        matches = (abs(pixels * 255 - brightest * colour) < 12 * brightest) & (brightest > 120)
        rows, columns = np.nonzero(matches.all(axis=2))
        return (columns.mean(), -rows.mean()) if len(rows) > 100 else None


@contextmanager
def screen():
    flags = "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "900x700x24"
    with subprocess.Popen(["Xvfb", *flags], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Screen(server)
        finally:
            server.terminate()


@pytest.mark.unix
@pytest.mark.parametrize("engine", ["pygame", "arcade", "panda3d"])
def test_a_guest_sees_the_host_move_and_leaves_when_the_host_does(engine):
    is_there = shutil.which("Xvfb") and shutil.which("xdotool") and PathFinder.find_spec(engine, [*PATHS, *sys.path])
    if not (is_there or os.environ.get("CI")):
        pytest.skip(f"needs Xvfb, xdotool and {engine}")
    assert main(["new", "coin-rush", "--engine", engine]) == 0
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        url = f"udp://127.0.0.1:{free.getsockname()[1]}"

    def seen(where, process, colour):
        assert process.poll() is None, process.stdout.read()
        return where.find(colour)

    with screen() as home, screen() as away, home.run("host", url) as host:
        wait_for(lambda: seen(home, host, FIRST))
        with away.run("join", url) as guest:
            wait_for(lambda: seen(home, host, SECOND) and seen(away, guest, SECOND) and away.find(GOLD))
            x, y = wait_for(lambda: away.find(FIRST))
            home.do("search", "--onlyvisible", ".", "windowfocus", "--sync", "keydown", "Left", "Up")
            for where, process in (away, guest), (home, host):
                wait_for(lambda w=where, p=process: (at := seen(w, p, FIRST)) and at[0] < x - 80 and at[1] > y + 80)
            if folder := os.environ.get("TICKWIRE_SCREENSHOTS"):
                ImageGrab.grab(xdisplay=away.name).save(Path(folder, f"{engine}.png"))
            home.do("key", "Escape")
            said = [process.communicate(timeout=PATIENCE_S)[0] for process in (host, guest)]
    assert (host.returncode, guest.returncode) == (0, 0), said
    assert "the server is shutting down" in said[1]
    assert "Traceback" not in "".join(said)
