from contextlib import ExitStack, closing

import pytest

import tickwire as tw
from tests.inspector.kit import Match
from tests.matches.games import Duel


@pytest.fixture
def start():
    """Starts matches, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda *game, **options: stack.enter_context(closing(Match(*game, **options)))


@pytest.fixture
def match(start):
    return start()


@pytest.fixture
def many(start):
    """Ada is in the public match #1, and Cat in the private match #2."""
    live = start(Duel)
    return live, live.join("ada")[0], live.join("cat", match=tw.NewMatch(private=True))[0]
