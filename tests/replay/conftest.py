import logging

import pytest

from tests.replay.kit import Melee, brawl, recording


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.twr"


@pytest.fixture(scope="session")
def melee(tmp_path_factory):
    """Ten seconds with four knights, and a checkpoint every two. Copy it before changing it."""
    path = tmp_path_factory.mktemp("replays") / "melee.twr"
    with recording(path, Melee(), checkpoint_s=2, metadata={"cup": "spring"}) as sim:
        brawl(sim, 4, 200)
    return path


@pytest.fixture(autouse=True)
def no_callback_failed(caplog):
    """Playback logs an exception in the game's code and goes on, which must not hide one here."""
    yield
    assert [r.exc_info[1] for r in caplog.get_records("call") if r.levelno >= logging.ERROR and r.exc_info] == []
