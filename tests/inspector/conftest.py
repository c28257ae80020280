from contextlib import ExitStack, closing

import pytest

from tests.inspector.kit import Match


@pytest.fixture
def start():
    """Starts matches, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda *game, **options: stack.enter_context(closing(Match(*game, **options)))


@pytest.fixture
def match(start):
    return start()
