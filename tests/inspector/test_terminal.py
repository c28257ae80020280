import io
import json
import re
import socket
import subprocess
import sys

import pytest
from rich.console import Console

import tickwire as tw
from tests.inspector.kit import TOKEN, inspected
from tickwire.cli import main
from tickwire.inspector import terminal


def test_the_terminal_view_shows_the_figures_and_a_name_stays_text(match, capsys):
    match.join("[red]\x1b[2Jada")
    match.wait(lambda: match.server.tick > 30)
    assert main(["inspect", match.url]) == 0
    shown = capsys.readouterr().out
    assert "1 players, 1 actors" in shown and "Ship.name" in shown and "simulate" in shown
    assert "[red]\\x1b[2Jada" in shown and "\x1b" not in shown


def test_the_token_comes_from_the_url_a_flag_or_the_environment(start, capsys, monkeypatch):
    match = start(token=TOKEN)
    bare = f"127.0.0.1:{match.port}"
    assert main(["inspect", bare]) == 1
    assert "needs its token" in capsys.readouterr().err
    assert main(["inspect", match.url, "--json"]) == main(["inspect", bare, "--json", "--token", TOKEN]) == 0
    monkeypatch.setenv("TICKWIRE_INSPECT_TOKEN", TOKEN)
    assert main(["inspect", bare, "--json"]) == 0
    games = [json.loads(line)["services"]["inspector"]["game"] for line in capsys.readouterr().out.splitlines()]
    assert games == ["Arena"] * 3


def test_the_live_view_keeps_no_token_on_its_command_line(start, capsys, monkeypatch):
    match = start(token=TOKEN)
    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    assert main(["inspect", match.url]) == main(["inspect", f"127.0.0.1:{match.port}", "--token", TOKEN]) == 1
    assert capsys.readouterr().err.count("set TICKWIRE_INSPECT_TOKEN instead") == 2


def test_a_server_that_accepts_and_does_not_answer_is_not_said_to_lack_an_inspector(capsys, monkeypatch):
    monkeypatch.setattr("tickwire.inspector.remote.PATIENCE_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as suspended:
        assert main(["inspect", f"127.0.0.1:{suspended.getsockname()[1]}"]) == 1
    assert "may be suspended" in capsys.readouterr().err


def test_no_figure_is_cut_short_in_eighty_columns():
    sim = inspected(network=tw.Network(latency_ms=100), relay=True)
    sim.connect("w" * 60, network=tw.Network(jitter_ms=1)), sim.drop(sim.connect("bob"))
    sim.run(8)
    console = Console(width=80, record=True, file=io.StringIO())
    console.print(terminal.render(vars(sim.server.stats)))
    shown = console.export_text()
    assert "…" not in shown and "Nothing has come from bob" in shown and "shows trouble" not in shown
    assert re.search(r"bob +silent +(relayed|direct) +- +- ", shown)


def test_a_wrong_address_is_named(capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        assert main(["inspect", f"http://127.0.0.1:{port}"]) == main(["inspect", f"udp://127.0.0.1:{port}"]) == 1
    silent, wrong = capsys.readouterr().err.splitlines()
    assert "no inspector answers" in silent and "is not an inspector's address" in wrong


@pytest.mark.parametrize(
    "arguments",
    ["demo --headless --bots 1", "serve tickwire.demos.arena.game:Arena --listen udp://127.0.0.1:0 --inspect-port 0"],
)
def test_a_command_serves_the_inspector_when_asked(arguments):
    command = [sys.executable, "-m", "tickwire", *arguments.split(), "--inspect"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        try:
            url = next(line for line in server.stderr if line.startswith("inspector: ")).split()[1]
            assert main(["inspect", url]) == 0
        finally:
            server.kill()
