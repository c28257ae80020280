"""`tickwire serve --reload`, in real processes. Each step waits for what the server logs, or for what a client sees."""

import os
import signal
import subprocess
import sys
import threading
import types
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, wait_for
from tickwire.cli import main

GAME = """
import tickwire as tw
import rules

class Counter(tw.Actor):
    total: int = 0

    @tw.rpc.request(anyone=True)
    def add(self) -> int:
        self.total += rules.STEP
        return self.total

    @tw.rpc.request(anyone=True)
    def spoil(self) -> None:
        self.world.after(600, lambda: None)

    @tw.rpc.request(anyone=True)
    def hang(self) -> None:
        print("stuck", flush=True)
        while True:
            __import__("time").sleep(1)

class Tally(tw.Game, actors=[Counter], max_players=2, tick_rate=20):
    def on_start(self):
        self.world.spawn(Counter())
"""


class Project:
    """A folder with a game in it, and a server that watches it."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.clients, self.lines, self._read = folder, stack, [], [], 0
        self.write("game.py", GAME)
        self.write("rules.py", "STEP = 1")
        self.module = types.ModuleType("game")
        exec(GAME.replace("import rules", ""), vars(self.module))

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def start(self, *arguments):
        words = "serve", "game:Tally", "--reload", "--listen", ANY_PORT, "--url-file", "urls", *map(str, arguments)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
        self.process = self.stack.enter_context(
            subprocess.Popen([sys.executable, "-m", "tickwire", *words], cwd=self.folder, **options)
        )
        self._reader = threading.Thread(target=lambda: [self.lines.append(line) for line in self.process.stdout])
        self._reader.start()
        self.stack.callback(self._kill)

    def _kill(self):
        for process in [*self.children(), self.process]:
            process.kill()
        self._reader.join()

    def children(self):
        return [] if self.process.poll() is not None else psutil.Process(self.process.pid).children(recursive=True)

    def serve(self, *arguments):
        self.start(*arguments)
        self.expect("watching")
        return self.urls()

    def urls(self):
        file = self.folder / "urls"
        return wait_for(lambda: file.exists() and file.read_text().split(), self.clients)

    def inspector(self, restarts):
        """Its URL. One with a token is in a file, for as long as that server runs."""
        lines = wait_for(
            lambda: [line for line in self.lines if line.startswith("inspector:")][restarts:], self.clients
        )
        shown = lines[0].strip().removeprefix("inspector: ").rpartition(" is in ")[2]
        return shown if shown.startswith("http://") else Path(shown).read_text().strip()

    def expect(self, text):
        """Return what has been logged since the last call, up to a line with that text."""

        def find():
            is_over = not self._reader.is_alive()
            ends = [at + 1 for at, line in enumerate(self.lines) if at >= self._read and text in line]
            assert ends or not is_over, "".join(self.lines)
            return ends

        start, self._read = self._read, wait_for(find, self.clients)[0]
        return "".join(self.lines[start : self._read])

    def join(self, url, **options):
        client = self.stack.enter_context(tw.Client(self.module.Tally, url, **options))
        client.restarts = []
        client.on(tw.Resumed, lambda event: client.restarts.append(event))
        self.clients.append(client)
        wait_for(lambda: client.player, self.clients)
        return client

    def call(self, client, name="add", restarts=0):
        wait_for(lambda: client.reason or (len(client.restarts) >= restarts and client.player), self.clients)
        assert (client.reason, len(client.restarts)) == (None, restarts)
        reply = getattr(client.world.one(self.module.Counter), name)()
        wait_for(reply.done, self.clients)
        return reply.result()

    @contextmanager
    def ending(self, code):
        """The log's pipe ends only when every process that was started has."""
        yield
        wait_for(lambda: not self._reader.is_alive(), self.clients)
        assert self.process.wait(PATIENCE_S) == code, "".join(self.lines)


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        yield Project(tmp_path, stack)


@pytest.mark.parametrize("saving", [(), ("--save", "tally.save")], ids=["memory", "file"])
@pytest.mark.parametrize("many", [(), ("--matches", 5)], ids=["one", "many"])
def test_players_ride_through_each_edit_with_their_state(project, many, saving):
    urls = project.serve("--listen", "ws://127.0.0.1:0", *many, *saving)
    ada = project.join(urls[0], name="ada")
    bob = project.join(urls[1], name="bob", match=tw.NewMatch(private=True) if many else None)
    codes = ada.code, bob.code
    assert project.call(ada) == 1
    stamp = (project.folder / "rules.py").stat()
    project.write("rules.py", "STEP = 5")
    os.utime(project.folder / "rules.py", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))  # As if in the same second.
    assert "rules.py changed" in project.expect("reloaded")
    assert (project.call(ada, restarts=1), project.call(bob, restarts=1)) == (6, 5 if many else 11)
    project.write("game.py", GAME.replace("+= rules", "-= rules"))
    project.expect("reloaded")
    assert project.call(ada, restarts=2) == (1 if many else 6)
    assert (project.urls(), (ada.code, bob.code)) == (urls, codes)
    assert "ERROR" not in "".join(project.lines)


def test_the_old_server_runs_on_until_the_new_code_works(project):
    ada = project.join(project.serve()[0])
    mistakes = [
        (GAME + "def oops(:", "does not load", 'game.py", line 26'),
        (GAME[: len(GAME) // 3], "does not load", "game"),
        (GAME.replace("total: int", "total: object"), "does not load", "Counter.total"),
        (GAME + "raise SystemExit(3)", "does not load", "SystemExit"),
        (GAME + "__import__('os')._exit(3)", "does not load", "ended with code 3"),
        (GAME.replace("total", "sum"), "does not fit the new code", "total"),
        (GAME + "    def on_restore(self): 1 / 0", "does not fit the new code", "in on_restore"),
        (GAME + "import extras", "does not load", "No module named 'extras'"),
    ]
    for count, (source, trouble, detail) in enumerate(mistakes, 1):
        project.write("game.py", source)
        shown = project.expect("reloaded")
        assert "The old code runs on" in shown and trouble in shown and detail in shown and "importlib" not in shown
        assert project.call(ada) == count
    project.write("extras.py", "import rules; rules.STEP = 100")
    assert "not reloaded" not in project.expect("reloaded")
    assert project.call(ada, restarts=1) == 108


def test_the_old_code_takes_over_again_if_the_new_one_passes_its_trial_and_then_fails(project):
    ada = project.join(project.serve()[0])
    project.call(ada)
    project.write("game.py", GAME + "    def on_restore(self, seen=[]): seen.append(1); assert len(seen) < 2")
    project.expect("the new code did not start: AssertionError")
    assert project.call(ada, restarts=1) == 2


def test_an_import_that_hangs_is_overtaken_by_the_next_edit(project):
    ada = project.join(project.serve()[0])
    project.write("rules.py", "print('importing', flush=True)\nwhile True: __import__('time').sleep(1)")
    project.expect("importing")
    project.write("rules.py", "STEP = 7")
    assert "not reloaded" not in project.expect("reloaded")
    assert project.call(ada, restarts=1) == 7


def test_a_game_that_cannot_be_saved_is_not_given_up(project):
    ada = project.join(project.serve("--matches", 2)[0])
    project.call(ada, "spoil")
    project.write("rules.py", "STEP = 2")
    shown = project.expect("reloaded")
    assert f"cannot be saved, and has to be started afresh: in the match {ada.code}" in shown
    assert project.call(ada) == 1


@pytest.mark.parametrize("many", [(), ("--matches", 5, "--overwrite")], ids=["one", "many"])
def test_only_an_edit_of_the_game_restarts_it_and_each_version_has_its_own_replay(project, many):
    options = "--save", "tally.save", "--save-every-s", 0.05, "--record", "tally.twr", "--inspect", "--inspect-port", 0
    ada = project.join(project.serve(*options, *many)[0])
    page = project.inspector(0)
    for name in ".game.py.swp", "game.py~", ".#game.py", "4913", "player.py":
        project.write(name, "not Python")
    (project.folder / "game.py").replace(project.folder / "game.py~")
    project.write("game.py", GAME)
    project.write("draft", "STEP = 3")
    (project.folder / "draft").replace(project.folder / "rules.py")
    assert "ERROR" not in project.expect("reloaded")
    assert project.call(ada, restarts=1) == 3
    assert project.inspector(1) == page
    wait_for(lambda: len(list(project.folder.glob("tally*.twr"))) == 2, [ada])
    assert sum("changed" in line for line in project.lines) == 1


def test_a_token_that_the_inspector_made_up_outlasts_a_reload(project):
    off_linux = "from tickwire.inspector import local_user\nlocal_user.can_tell = lambda: False\n"
    project.write("rules.py", off_linux + "STEP = 1")
    project.serve("--inspect", "--inspect-port", 0)
    page = project.inspector(0)
    project.write("rules.py", off_linux + "STEP = 2")
    assert "?token=" in page and project.inspector(1) == page


def test_a_client_of_the_old_schema_is_told_what_differs(project):
    ada = project.join(project.serve()[0])
    project.write("game.py", GAME.replace("total: int = 0", "total: int = 0\n    best: int = 0"))
    assert "not reloaded" not in project.expect("reloaded")
    reason = wait_for(lambda: ada.reason, [ada])
    assert reason.cause is tw.Cause.SCHEMA and "best" in reason


@pytest.mark.unix
@pytest.mark.parametrize("kill", [os.kill, getattr(os, "killpg", None)], ids=["alone", "with its workers"])
def test_sigterm_drains_and_ctrl_c_closes(project, kill):
    ada = project.join(project.serve("--drain-s", 600)[0])
    kill(project.process.pid, signal.SIGTERM)
    project.expect("draining")
    assert project.call(ada) == 1
    with project.ending(0):
        kill(project.process.pid, signal.SIGINT)
    assert ada.reason.cause is tw.Cause.SHUTDOWN and "Traceback" not in "".join(project.lines)
    assert (project.folder / "urls").read_text() == ""


@pytest.mark.unix
def test_ctrl_c_during_a_reload_saves_and_leaves_no_process(project):
    ada = project.join(project.serve("--save", "tally.save")[0])
    project.call(ada)
    project.write("rules.py", "print('importing', flush=True)\nwhile True: __import__('time').sleep(1)")
    project.expect("importing")
    with project.ending(0):
        os.killpg(project.process.pid, signal.SIGINT)
    with tw.Server(project.module.Tally(), ANY_PORT, restore=(project.folder / "tally.save").read_bytes()) as server:
        assert server.world.one(project.module.Counter).total == 1


@pytest.mark.unix
def test_one_more_signal_ends_a_tick_that_is_stuck(project):
    ada = project.join(project.serve()[0])
    ada.world.one(project.module.Counter).hang()
    project.expect("stuck")
    with project.ending(1):
        project.process.send_signal(signal.SIGINT)
        project.process.send_signal(signal.SIGTERM)


def test_the_server_closes_if_its_supervisor_is_killed(project):
    ada = project.join(project.serve()[0])
    project.process.kill()
    with project.ending(project.process.wait(PATIENCE_S)):
        assert wait_for(lambda: ada.reason, [ada]).cause is tw.Cause.SHUTDOWN


def test_a_server_that_closes_by_itself_ends_the_command(project):
    with project.ending(0):
        project.start("--idle-s", 0.1)


def test_a_game_that_is_broken_from_the_start_is_an_error(project):
    project.write("rules.py", "STEP = STEPS")
    with project.ending(1):
        project.start()
    assert 'rules.py", line 1' in project.expect("NameError")


def test_what_reloading_needs_is_named(monkeypatch, capsys):
    assert main(["serve", "game:Tally", "--reload", "--agones"]) == 1
    assert "--reload cannot be used with agones" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    assert main(["serve", "game:Tally", "--reload"]) == 1
    assert "pip install 'tickwire[reload]'" in capsys.readouterr().err
