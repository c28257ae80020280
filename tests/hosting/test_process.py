"""`ServerProcess`, with real processes."""

import logging
import os
import signal
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager

import psutil
import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, ROOT, wait_for
from tickwire.hosting.process import parent
from tickwire.relay import Relay
from tickwire.testing import Simulation


class Say(tw.Message):
    text: str


class Board(tw.Actor):
    count: int = 0
    label: str = ""


class NoLevel(Exception):
    def __init__(self, name, number):
        super().__init__(f"{name} has no level {number}")
        self.number = number


class Counting(tw.Game, actors=[Board], messages=[Say], tick_rate=20):
    def __init__(self, label="plain"):
        self.label = label

    @classmethod
    def load_map(cls, name):
        if name == "missing":
            raise NoLevel("the cave", 3)

    def on_start(self):
        self.board = self.world.spawn(Board(label=self.label))

    def on_tick(self, dt):
        self.board.count += 1

    def on_message(self, player, message):
        match message.text:
            case "exit":
                os._exit(7)
            case "hang":
                print("hanging")
                while True:
                    pass
            case "talk":
                print("printed é")
                logging.getLogger("cave").debug("too quiet")
                logging.getLogger("cave").info("logged %d", 5)
                raise ValueError("a bug in the rules")
            case "spoil":
                self.spoilt = lambda: None
            case "flood":
                for number in range(30_000):
                    print(number, "x" * 40)
        self.board.label = message.text


@contextmanager
def joined(url, game=Counting, **options):
    with tw.Client(game, url, **options) as client:
        wait_for(lambda: client.player or client.reason, [client])
        assert client.reason is None
        yield client


def board(client):
    return wait_for(lambda: client.world.all(Board), [client])[0]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_serves_an_instance_saves_and_tells_its_guests_why_it_closes():
    key = bytes(range(32))
    with tw.ServerProcess(Counting("given"), ANY_PORT, key=key) as server, joined(server.pinned_urls[0]) as client:
        assert server.pid != os.getpid() and board(client).label == "given"
        assert (server.code, server.relay_reason, server.closed) == (None, None, False)
        process = psutil.Process(server.pid)
        assert key.hex() not in str([process.cmdline(), process.environ()])
        seen, saving = board(client).count, server.request_save()
        server.stop("time for bed")
        assert wait_for(lambda: client.reason, [client]) == "time for bed"
        assert client.reason.cause is tw.Cause.SHUTDOWN
    assert server.closed and server.error is None and has_ended(server.pid)
    assert Simulation(Counting(), restore=saving.result(0)).server.game.board.count >= seen
    with pytest.raises(tw.UsageError, match="closed"):
        server.save()
    tw.Server(Counting(), server.urls[0]).close()


def test_its_code_and_its_trouble_with_the_relay_reach_the_parent():
    with Relay(ANY_PORT) as relay, tw.ServerProcess(Counting, relay.url) as server:
        assert "does not answer" in wait_for(lambda: server.relay_reason) and server.code is None
        with tw.Client(Counting, relay.url, code=wait_for(lambda: server.code, [relay])) as guest:
            assert server.relay_reason is None and server.code in server.urls[0]
            wait_for(lambda: guest.player, [guest, relay])
    assert server.code is None


def test_it_runs_many_matches():
    with tw.ServerProcess(Counting, ANY_PORT, matches=1) as server, joined(server.urls[0]) as first:
        with joined(server.urls[0], code=first.code) as friend:
            assert friend.code == first.code
        with tw.Client(Counting, server.urls[0], match=tw.NewMatch()) as third:
            assert wait_for(lambda: third.reason, [third, first]) and third.player is None


def test_what_fails_at_the_start_is_raised_as_a_server_raises_it():
    with tw.Server(Counting(), ANY_PORT) as other:
        for urls, options in [(other.urls, {}), ([ANY_PORT], {"restore": b"junk"}), ([ANY_PORT], {"map": "missing"})]:
            with pytest.raises(Exception) as expected:
                tw.Server(Counting(), *urls, **options)
            with pytest.raises(expected.type) as raised:
                tw.ServerProcess(Counting, *urls, **options)
            assert (raised.type, str(raised.value)) == (expected.type, str(expected.value))
    assert raised.value.number == 3 and "in load_map" in str(raised.value.__cause__)


def test_what_cannot_reach_another_process_is_refused():
    class Local(Counting):
        pass

    with pytest.raises(tw.UsageError, match=r"game=.*Local has no name there; define it at the top of a module"):
        tw.ServerProcess(Local, ANY_PORT)
    with pytest.raises(tw.UsageError, match="cannot send settings="):
        tw.ServerProcess(Counting, ANY_PORT, settings={"lock": threading.Lock()})
    with pytest.raises(tw.ConfigError, match="takes no clock="):
        tw.ServerProcess(Counting, ANY_PORT, clock=float)
    with pytest.raises(tw.UsageError, match="takes the class Counting"):
        tw.ServerProcess(Counting(), ANY_PORT, matches=2)


def test_another_freezer_is_refused_since_it_would_open_the_game_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(tw.UsageError, match="freeze it with PyInstaller"):
        tw.ServerProcess(Counting, ANY_PORT)


def test_its_output_its_log_and_its_crash_reach_the_parent(capsys, caplog):
    caplog.set_level(logging.INFO, "cave")
    with tw.ServerProcess(Counting, ANY_PORT) as server, joined(server.urls[0]) as client:
        client.send(Say("talk"))
        wait_for(lambda: "ValueError: a bug in the rules" in caplog.text, [client])
        assert "logged 5" in caplog.messages and "too quiet" not in caplog.messages
        assert capsys.readouterr().out == "printed é\n"
        client.send(Say("exit"))
        wait_for(lambda: server.closed, [client])
    assert str(server.error) == "the server's process ended with the exit code 7"
    assert f"the server has crashed: {server.error}" in caplog.messages


def test_a_stuck_server_is_killed_when_it_is_closed(monkeypatch, capsys):
    with tw.ServerProcess(Counting, ANY_PORT) as server, joined(server.urls[0]) as client:
        client.send(Say("hang"))
        wait_for(lambda: "hanging" in capsys.readouterr().out, [client])
        saving = server.request_save()
        monkeypatch.setattr(parent, "CLOSE_S", 0.5)
        server.stop()
        wait_for(lambda: server.closed)
    assert "was killed" in str(server.error) and isinstance(saving.exception(0), tw.UsageError)


def test_the_host_is_in_the_last_save_although_its_client_closes_first(tmp_path):
    with tw.ServerProcess(Counting, ANY_PORT, save=tmp_path / "game.save") as server:
        with tw.Client(Counting, server.urls[0], name="host") as client:
            wait_for(lambda: client.player, [client])
        for _ in range(3):  # Each takes a turn of the server's loop.
            server.save()
    restored = Simulation(Counting(), restore=(tmp_path / "game.save").read_bytes())
    assert [player.name for player in restored.server.players] == ["host"]


def test_a_save_that_fails_raises_in_the_parent(tmp_path):
    server = tw.ServerProcess(Counting, ANY_PORT, save=tmp_path / "game.save")
    with joined(server.urls[0]) as client:
        client.send(Say("spoil"))
        wait_for(lambda: board(client).label == "spoil", [client])
        with pytest.raises(tw.SaveError, match="spoilt"):
            server.save()
        with pytest.raises(tw.SaveError, match=r"game\.save.*spoilt"):
            server.close()
    server.close()


@contextmanager
def program(folder, source, *arguments, **options):
    (folder / "game.py").write_text(textwrap.dedent(source))
    path = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words, environment = [sys.executable, "-u", *(arguments or ["game.py"])], os.environ | {"PYTHONPATH": path}
    with subprocess.Popen(words, cwd=folder, env=environment, text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def run(folder, source, *arguments):
    with program(folder, source, *arguments) as process:
        return process.communicate(timeout=PATIENCE_S)


HOST = """
    import os, sys, time
    import tickwire as tw
    from tests.hosting.test_process import Counting

    server = tw.ServerProcess(Counting, "udp://127.0.0.1:0", save="game.save")
    if sys.argv[1:] == ["fork"] and not os.fork():
        sys.stdin.read()
        os._exit(0)
    try:
        print(server.urls[0], server.pid, os.getpid())
        sys.stdin.readline()
    except KeyboardInterrupt:
        print("saved", len(server.save()))
        server.close("the host pressed Ctrl+C")
"""
"""It has no guard, and needs none, since the game is not in it."""
FORKS = [pytest.param("fork")] if hasattr(os, "fork") else []


@pytest.mark.parametrize("ending", ["return", "kill", *FORKS])
def test_it_ends_with_its_parent_saves_and_tells_its_guests(tmp_path, ending):
    with program(tmp_path, HOST, "game.py", ending) as host:
        url, pid, host_pid = host.stdout.readline().split()
        with joined(url) as guest:
            guest.send(Say("kept"))
            wait_for(lambda: board(guest).label == "kept", [guest])
            if ending == "return":
                host.stdin.close()
            else:
                psutil.Process(int(host_pid)).kill()
            assert wait_for(lambda: guest.reason, [guest]).cause is tw.Cause.SHUTDOWN
        wait_for(lambda: has_ended(int(pid)))
    with tw.Server(Counting(), ANY_PORT, restore=(tmp_path / "game.save").read_bytes()) as again:
        assert again.game.board.label == "kept"


if sys.platform != "win32":

    def test_ctrl_c_is_the_parents_to_handle(tmp_path):
        default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
        with program(tmp_path, HOST, start_new_session=True, preexec_fn=default) as host:
            with joined(host.stdout.readline().split()[0]) as guest:
                os.killpg(host.pid, signal.SIGINT)
                assert wait_for(lambda: guest.reason, [guest]) == "the host pressed Ctrl+C"
            output, errors = host.communicate(timeout=PATIENCE_S)
        assert output.startswith("saved") and "Traceback" not in errors


def test_the_game_goes_on_while_the_parent_is_frozen_however_much_it_prints(tmp_path):
    with program(tmp_path, HOST) as host:
        url, _, host_pid = host.stdout.readline().split()
        with joined(url) as guest:
            psutil.Process(int(host_pid)).suspend()
            guest.send(Say("flood"))
            wait_for(lambda: board(guest).label == "flood", [guest])
            count = board(guest).count
            wait_for(lambda: board(guest).count > count + 5, [guest])
            psutil.Process(int(host_pid)).resume()
        output, errors = host.communicate(timeout=PATIENCE_S)
    assert output.startswith("0 xxx") and "of the server's output were dropped" in errors


ONE_FILE = """
    import dataclasses, os, sys
    import tickwire as tw

    print("window on", os.environ.get("SDL_VIDEODRIVER", "the screen"), sys.argv[1:])

    @dataclasses.dataclass
    class Chest:
        gold: int

    class Cursed(Exception):
        pass

    class Cave(tw.Game):
        opened = 0

        def on_start(self):
            if self.world.settings.get("cursed"):
                raise Cursed("keep out")
            self.chest = Chest(GOLD)
            Cave.opened = 4

        def on_restore(self):
            print("restored", self.chest, Cave.opened)

    GOLD = 12

    def main():
        with tw.ServerProcess(Cave, "udp://127.0.0.1:0") as server:
            data = server.save()
        with tw.Server(Cave(), "udp://127.0.0.1:0", restore=data) as server:
            data = server.save()
        tw.ServerProcess(Cave, "udp://127.0.0.1:0", restore=data).close()
        try:
            tw.ServerProcess(Cave, settings={"cursed": True}, *["udp://127.0.0.1:0"])
        except Cursed as error:
            print("caught", error)
"""


LAUNCHES = {"file": ["game.py"], "module": ["-m", "game"], "as IDLE does": ["-c", "exec(open('game.py').read())"]}


@pytest.mark.parametrize("how", LAUNCHES.values(), ids=LAUNCHES)
def test_a_game_in_one_file_opens_one_window_and_shares_its_saves_and_errors(tmp_path, monkeypatch, how):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    output, errors = run(tmp_path, ONE_FILE + '\n    if __name__ == "__main__":\n        main()\n', *how, "easy")
    hidden, restored = "window on dummy ['easy']", "restored Chest(gold=12) 4"
    expected = ["window on the screen ['easy']", hidden, restored, hidden, restored, hidden, "caught keep out"]
    assert output.splitlines() == expected, errors


def test_a_game_in_one_file_without_a_guard_is_told_the_fix_before_it_runs_twice(tmp_path):
    output, errors = run(tmp_path, ONE_FILE + "\n    main()\n")
    assert output.count("window on") == 1
    assert 'would play it from the top; put the code that plays under `if __name__ == "__main__":`' in errors


GAME = "import tickwire as tw\nclass Cave(tw.Game): pass\n"
START = 'tw.ServerProcess(Cave, "udp://127.0.0.1:0")\n'
GUARD = 'if __name__ == "__main__":\n    '
MISTAKES = {
    "and that starts a ServerProcess": f"{GAME}{GUARD}pass\n{START}",
    "does not find Late in __main__; define it at the top": (
        f"{GAME}{GUARD}class Late(Cave): pass\n    {START.replace('Cave', 'Late')}"
    ),
    "and that reads the keyboard": f"{GAME}if __name__ != '__main__': input()\n{GUARD}{START}",
    "was still at line 5 of": (
        f"{GAME}from tickwire.hosting.process import parent\nparent.LOAD_S = 1\n"
        f"while __name__ != '__main__': pass\n{GUARD}{START}"
    ),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_guard_that_does_not_cover_enough_is_told_the_fix(tmp_path, words):
    last_line = run(tmp_path, MISTAKES[words])[1].splitlines()[-1]
    assert last_line.startswith("tickwire.errors.UsageError") and words in last_line and "__main__" in last_line


def test_a_module_that_hosts_as_it_is_imported_is_told_the_fix(tmp_path):
    assert "importing it starts a ServerProcess" in run(tmp_path, GAME + START, "-c", "import game")[1]


def test_a_game_that_was_typed_in_is_told_to_move(tmp_path):
    with program(tmp_path, "", "-i") as python:
        assert "move it to a module" in python.communicate(f"{GAME}\n{START}", PATIENCE_S)[1]
