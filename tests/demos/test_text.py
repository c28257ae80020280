"""Whatever a player types is drawn and printed as text."""

import pygame
import pytest

from tickwire.demos.arena.game import Arena
from tickwire.demos.kit import Demo, Options, play, window


@pytest.mark.parametrize(
    "text",
    ["", "\u200b", "\u00ad\u034f", "\u0301", "a\0b", "\ud800", "\U0001f600", "\U000e0001", "a\n" * 50, "W" * 100_000],
    ids=lambda text: ascii(text[:4]),
)
def test_any_text_is_drawn_as_one_short_line(text):
    drawn = window.label(text)
    assert drawn.width < 2000 and drawn.height < 30
    window.panel(pygame.Surface((100, 100)), [text])


def test_the_terminal_shows_markup_and_escapes_as_text(capsys):
    class Marked(Demo):
        def __init__(self):
            super().__init__(Arena(), options)
            self.connect("[/b]ada")

        def columns(self, client):
            return {"said": "\x1b[2J"}

        def figures(self):
            return {"winner": "\u202eada"}

    options = Options(seconds=0.1, headless=True)
    play(Marked, options)
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("[/b]ada", "\\x1b[2J", "\\u202eada"))
