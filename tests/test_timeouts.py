"""No test outlives its timeout, whatever it is waiting for."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HANGS = {
    "test": "def test():\n    time.sleep(100)",
    "its clean-up": "def test():\n    try:\n        time.sleep(100)\n    finally:\n        time.sleep(100)",
    "a fixture after a failure": "@pytest.fixture\ndef f():\n    yield\n    time.sleep(100)\ndef test(f):\n    1 / 0",
}


@pytest.mark.parametrize("where", HANGS)
def test_a_hang_ends_and_shows_where_it_was(tmp_path, where):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_hang.py").write_text(f"import time, pytest\n{HANGS[where]}\n")
    command = [sys.executable, "-m", "pytest", "--timeout=1"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert ran.returncode == 1
    assert "Timeout" in ran.stdout + ran.stderr and "test_hang.py" in ran.stdout + ran.stderr
