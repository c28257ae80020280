import logging
import subprocess
import sys

import pytest

import tickwire as tw
from tests.arena import Arena, Chat
from tickwire import logs
from tickwire.testing import Simulation

NASTY = "a\nERROR forged\r\x1b[2J\x9b\u202e\u2028\x00z"


def is_clean(text):
    return all(character.isprintable() or character == "\n" for character in text)


def test_only_control_characters_are_escaped():
    assert logs.escape(NASTY) == r"a\nERROR forged\r\x1b[2J\x9b\u202e\u2028\x00z"
    assert logs.escape("Zoë 世界 مرحبا 👩‍🚀") == "Zoë 世界 مرحبا 👩‍🚀"


def test_a_players_comings_and_goings_take_one_line_each(caplog):
    caplog.set_level(logging.INFO, "tickwire")
    sim = Simulation(Arena())
    sim.connect(NASTY)
    with pytest.raises(tw.Refused):
        sim.connect("mallory")
    sim.server.players[0].kick(NASTY)
    sim.run(1)
    joined, refused, left = caplog.text.splitlines()
    assert "logged in" in joined and "refused 'mallory': not you" in refused and r"left: a\nERROR" in left
    assert is_clean(caplog.text)


def test_a_players_text_in_an_exception_cannot_pass_for_a_log_line(caplog):
    class Fussy(Arena):
        def on_message(self, player, message):
            raise ValueError(message.text)

    sim = Simulation(Fussy())
    sim.connect().send(Chat(text=NASTY))
    with pytest.raises(ValueError):
        sim.run(1)
    first, *rest = caplog.text.splitlines()
    assert "on_message raised" in first and "Traceback" in rest[0]
    assert all(line.startswith("  ") for line in rest) and is_clean(caplog.text)


def test_configure_covers_the_games_own_loggers():
    program = f"import logging, tickwire.logs as l; l.configure(); logging.getLogger('game').info('%s', {NASTY!a})"
    (line,) = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()
    assert line.endswith(f"INFO game: {logs.escape(NASTY)}")
    with pytest.raises(tw.ConfigError, match="no log level 'loud'"):
        logs.configure("loud")
