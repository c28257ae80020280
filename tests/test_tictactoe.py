"""Plays examples/tictactoe.py in a simulation, and examples/tictactoe_player.py as a user would."""

import importlib
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, ROOT, served, wait_for
from tests.matches.games import BAD, refusal, settle
from tickwire.testing import Simulation

EXAMPLES = ROOT / "examples"
WIN, DRAW = (0, 3, 1, 4, 2), (0, 1, 2, 4, 3, 5, 7, 6, 8)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module("tictactoe")


@pytest.fixture(params=range(3))
def sim(example, request):
    return Simulation(example.TicTacToe, seed=request.param, network=BAD, frame_rate=30)


def board(client):
    (only,) = client.world.all()
    return only


def answer(sim, reply):
    sim.run(until=reply.done)
    return reply.result()


def mover(sim, pair):
    """The one whose turn it is, by their own screen."""
    cells = sim.match_of(pair[0]).game.board.cells
    sim.run(until=lambda: all(each.player and board(each).turn and board(each).cells == cells for each in pair))
    (found,) = [each for each in pair if board(each).turn is each.player]
    return found


def play(sim, pair, cells):
    for cell in cells:
        answer(sim, board(mover(sim, pair)).mark(cell))


def test_the_server_has_40_lines():
    assert len((EXAMPLES / "tictactoe.py").read_text().splitlines()) <= 40


def test_a_quick_match_is_won_while_a_private_one_is_drawn_and_watched(sim):
    eve = sim.connect("eve", match=tw.NewMatch(private=True))
    quick = sim.connect("ada"), sim.connect("bob")
    private = eve, sim.connect("fay", code=eve.code.lower())
    watcher = sim.connect("max", code=eve.code, spectate=True)
    assert quick[0].code == quick[1].code != eve.code and refusal(sim, code=eve.code).cause is tw.Cause.FULL
    play(sim, quick, WIN[:2])
    play(sim, private, DRAW)
    play(sim, quick, WIN[2:])
    settle(sim)
    assert {(board(each).cells, board(each).result) for each in quick} == {("XXXOO....", "X wins")}
    assert {(board(each).cells, board(each).result) for each in (*private, watcher)} == {("XOXXOOOXX", "a draw")}


def test_a_move_out_of_turn_or_off_the_board_is_refused(sim):
    pair = sim.connect("ada"), sim.connect("bob")
    play(sim, pair, [4])
    due = mover(sim, pair)
    for client, cell in (pair[pair[0] is due], 0), (due, 4), (due, 9), (due, -1):
        with pytest.raises(tw.Refused, match="cannot play there"):
            answer(sim, board(client).mark(cell))
    assert sim.match_of(due).game.board.cells == "....X...."


def test_a_rematch_needs_both_players_and_takes_the_spectator_along(sim):
    ada = sim.connect("ada", match=tw.NewMatch(private=True))
    bob, watcher = sim.connect("bob", code=ada.code), sim.connect("max", code=ada.code, spectate=True)
    first = sim.match_of(ada)
    answer(sim, board(bob).rematch())  # Too soon to count.
    play(sim, (ada, bob), WIN)
    answer(sim, board(ada).rematch())
    sim.run(seconds=2)
    assert sim.server.matches == [first]
    board(bob).rematch()
    sim.run(until=lambda: all(sim.events(each, tw.Moved) for each in (ada, bob, watcher)))
    play(sim, (ada, bob), DRAW)
    settle(sim)
    assert first.closed and [(match.code, match.private) for match in sim.server.matches] == [(ada.code, True)]
    assert board(watcher).result == "a draw"


@pytest.mark.parametrize("says_goodbye", [True, False])
def test_a_leaver_ends_the_game_and_the_one_who_stays_gets_a_new_opponent(sim, says_goodbye):
    ada, bob = sim.connect("ada"), sim.connect("bob")
    play(sim, (ada, bob), WIN[:3])
    bob.close() if says_goodbye else sim.drop(bob)
    sim.run(until=lambda: board(ada).result == "bob left")
    board(ada).rematch()
    sim.run(until=lambda: sim.events(ada, tw.Moved))
    cat = sim.connect("cat")
    play(sim, (ada, cat), WIN)
    settle(sim)
    assert board(cat).result == "X wins" and len(sim.server.matches) == 1


class Terminal:
    def __init__(self, stack, url, *arguments):
        self.process = stack.enter_context(
            subprocess.Popen(
                [sys.executable, EXAMPLES / "tictactoe_player.py", *arguments],
                env=os.environ | {"TICTACTOE_URL": url},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        self.lines = []
        reader = threading.Thread(target=lambda: [self.lines.append(line.strip()) for line in self.process.stdout])
        reader.start()
        stack.callback(reader.join)
        stack.callback(self.process.kill)

    def shows(self, text):
        return bool(self.lines) and text in self.lines[-1]

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)


def test_two_people_play_and_a_third_watches_from_their_terminals(tmp_path):
    arguments = f"{EXAMPLES / 'tictactoe.py'}:TicTacToe", "--listen", ANY_PORT, "--matches", 1000, "--drain-s", 0
    with served(tmp_path, *arguments) as (server, url), ExitStack() as stack:
        ada = Terminal(stack, url, "ada", "new")
        wait_for(lambda: ada.shows("The code is"))
        code = re.search(r"is (\w+)", ada.lines[-1])[1]
        bob, watcher = Terminal(stack, url, "bob", "join", code.lower()), Terminal(stack, url, "max", "watch", code)
        first, second = wait_for(lambda: [a for a in ((ada, bob), (bob, ada)) if a[0].shows("Type a cell")])[0]
        wait_for(lambda: second.shows("Waiting for " + ("ada" if first is ada else "bob")))
        second.type(5)
        wait_for(lambda: second.shows("you cannot play there now"))
        for turn, cell in enumerate(WIN):
            due, other = (second, first) if turn % 2 else (first, second)
            wait_for(lambda due=due, other=other: due.shows("Type a cell") and not other.shows("Type a cell"))
            due.type(cell + 1)
        wait_for(lambda: all(each.shows("X wins.") for each in (ada, bob, watcher)))
        assert watcher.lines[-4:] == ["X X X", "O O 6", "7 8 9", "X wins."]
        ada.type("again")
        bob.type("Again")
        wait_for(lambda: (ada.shows("Type a cell") or bob.shows("Type a cell")) and watcher.shows("Waiting for"))
        assert watcher.lines[-4:-1] == ["1 2 3", "4 5 6", "7 8 9"]
        server.terminate()
        for each in ada, bob, watcher:
            wait_for(lambda each=each: each.shows("the server is shutting down"))
            assert each.process.wait(PATIENCE_S) == 0
