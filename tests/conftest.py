import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TICKWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture
def data():
    """The folder of third-party traces and vectors, which are not ours to distribute."""
    if not DATA.is_dir():
        pytest.skip("set TICKWIRE_DATA to a folder with the traces and vectors that docs/contributing.md lists")
    return DATA
