"""Plays the programs in examples/ as they are printed, without a display and over loopback."""

import collections
import re
import runpy
import subprocess
import sys
import time
from pathlib import Path

import pygame
import pytest

import tickwire as tw

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
PATIENCE_S = 60


class Person:
    """Holds keys and watches the screen. `script` is a generator of conditions, each awaited frame by frame."""

    def __init__(self, monkeypatch):
        self.held = collections.defaultdict(bool)
        self.each_frame = []
        self._monkeypatch = monkeypatch
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
        monkeypatch.syspath_prepend(EXAMPLES)
        monkeypatch.setattr(pygame.key, "get_pressed", lambda: self.held)

    def sees(self, colour):
        """The middle of what is drawn in this colour, or None."""
        mask = pygame.mask.from_threshold(pygame.display.get_surface(), colour, (1, 1, 1))
        return mask.centroid() if mask.count() else None

    def play(self, script, program, *arguments):
        deadline, awaited = time.monotonic() + PATIENCE_S, next(script)

        def flip():
            nonlocal awaited
            assert time.monotonic() < deadline, f"stuck at line {script.gi_frame and script.gi_frame.f_lineno}"
            for callback in self.each_frame:
                callback()
            if awaited is not None and awaited() and (awaited := next(script, None)) is None:
                pygame.event.post(pygame.event.Event(pygame.QUIT))

        self._monkeypatch.setattr(pygame.display, "flip", flip)
        self._monkeypatch.setattr(sys, "argv", [program, *arguments])
        runpy.run_path(str(EXAMPLES / program), run_name="__main__")
        assert awaited is None, "the program ended by itself"


@pytest.fixture
def person(monkeypatch):
    yield Person(monkeypatch)
    pygame.quit()


def test_the_readme_opens_with_hello_in_at_most_60_lines():
    first = re.search(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    assert first == (EXAMPLES / "hello.py").read_text(encoding="utf-8")
    assert len(first.splitlines()) <= 60


def test_hello_hosts_and_the_arrow_keys_move_the_dot(person):
    def script():
        yield lambda: person.sees("gold")
        person.held[pygame.K_RIGHT] = person.held[pygame.K_UP] = True
        yield lambda: person.sees("gold")[0] > 380 and person.sees("gold")[1] < 220

    person.play(script(), "hello.py", "host", "udp://127.0.0.1:0")


def test_hello_joins_and_each_player_sees_the_other_move(person):
    hello = runpy.run_path(str(EXAMPLES / "hello.py"))
    with (
        tw.Server(hello["Hello"](), "udp://127.0.0.1:0") as server,
        tw.Client(hello["Hello"], server.urls[0]) as friend,
    ):

        def script():
            friend.controls = hello["Controls"](move=(-1, 0))
            yield lambda: person.sees("gold") and (person.sees("teal") or (300,))[0] < 200
            person.held[pygame.K_DOWN] = True
            yield lambda: any(dot.position.y > 400 for dot in friend.world.all(hello["Dot"]))

        person.each_frame += [server.update, friend.update]
        person.play(script(), "hello.py", "join", server.urls[0])


@pytest.mark.parametrize(
    ("program", "game", "key", "axis"),
    [("pong.py", "Pong", pygame.K_DOWN, 1), ("fighter.py", "Fight", pygame.K_RIGHT, 0)],
)
def test_a_duel_joins_a_host_and_an_arrow_key_moves_the_player(person, program, game, key, axis):
    game = runpy.run_path(str(EXAMPLES / program))[game]
    with tw.Server(game(), "udp://127.0.0.1:0") as server:

        def script():
            yield lambda: person.sees("gold")
            before, person.held[key] = person.sees("gold")[axis], True
            yield lambda: person.sees("gold")[axis] > before + 50

        person.each_frame.append(server.update)
        person.play(script(), program, "join", server.urls[0])


def test_the_arenas_client_plays_on_its_server(person):
    from arena import Arena, Ship

    command = [sys.executable, EXAMPLES / "arena_server.py", "udp://127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            with tw.Client(Arena, url, name="bob") as bob:

                def script():
                    yield lambda: person.sees("teal") and bob.player
                    for health in (75, 50, 25, 100):
                        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
                        yield lambda health=health: bob.world.mine(Ship).health == health
                    person.held[pygame.K_DOWN] = True
                    yield lambda: any(ship.position.y > 3 for ship in bob.world.all(Ship))

                told = []
                bob.on(Ship.whisper, lambda ship, text: told.append(text))
                person.each_frame.append(bob.update)
                person.play(script(), "arena_client.py", "ada", url)
        finally:
            server.terminate()
    assert told == ["ada got you"]


def test_the_arenas_own_tests_pass():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "test_arena.py"]
    result = subprocess.run(command, cwd=EXAMPLES, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
