import sys
import warnings
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "examples" / "dungeon"))


@pytest.fixture
def surface(monkeypatch):
    from emberdeep.window import open_window

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    warnings.filterwarnings("ignore", "no fast renderer")  # The dummy driver has none.
    return open_window()
